//! The functions of floats.
//!
//! Those with an exact definition fold in every format. The others fold for `f32` and `f64` through the `libm` crate
//! rather than the host's C library, so that the result is the same on every machine.

use terrace_arith::{FastMath, elementwise};
use terrace_ir::numeric::{Float, FloatFormat, Rounding};
use terrace_ir::prelude::*;

fn exactly<const N: usize>(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    function: fn([Float; N]) -> Float,
) -> Option<Folded> {
    elementwise::fold(ir, op, constants, |operands| Some(function(operands)))
}

/// Folds through `f64`. Outside the function's domain it declines, because targets differ in the NaN that they give.
fn closely<const N: usize>(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    function: fn([f64; N]) -> f64,
) -> Option<Folded> {
    elementwise::fold(ir, op, constants, |operands: [Float; N]| {
        let format =
            Some(operands[0].format()).filter(|format| matches!(format, FloatFormat::F32 | FloatFormat::F64))?;
        Some(Float::from_f64(format, function(operands.map(Float::to_f64)))).filter(|result| !result.is_nan())
    })
}

/// `libm` gives an infinity or a number for some negative operands, which are outside the domain.
fn acosh_or_nan(x: f64) -> f64 {
    if x < 1.0 { f64::NAN } else { libm::acosh(x) }
}

/// Defines ops whose operands and result have one type. The first arguments are the format and the operands.
macro_rules! functions {
    ($format:literal, $operands:tt, $($(#[$doc:meta])* $op:ident $name:literal $folder:ident $function:expr;)*) => {
        $(functions!(@one $format, $operands, $(#[$doc])* $op $name $folder $function);)*
    };
    (@one $format:literal, [$($operand:ident),*], $(#[$doc:meta])* $op:ident $name:literal $folder:ident $function:expr) => {
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, traits(Pure, Elementwise, SameOperandsAndResultType), format = $format,
             fold = |ir, op, constants| $folder(ir, op, constants, $function))]
        pub struct $op {
            $($operand: Operand<FloatLike>,)*
            #[attr(default)]
            fastmath: Flags<FastMath>,
            result: Output<FloatLike>,
        }
    };
}

functions! {
    "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    [operand],

    /// The magnitude.
    AbsF "math.absf" exactly |[x]| x.abs();
    /// The smallest integer that is not below the operand.
    Ceil "math.ceil" exactly |[x]| x.round_to_integer(Rounding::Up);
    /// The largest integer that is not above the operand.
    Floor "math.floor" exactly |[x]| x.round_to_integer(Rounding::Down);
    /// The nearest integer, and at a tie the one of larger magnitude.
    Round "math.round" exactly |[x]| x.round_to_integer(Rounding::NearestAway);
    /// The nearest integer, and at a tie the even one.
    RoundEven "math.roundeven" exactly |[x]| x.round_to_integer(Rounding::NearestEven);
    /// The integer part.
    Trunc "math.trunc" exactly |[x]| x.round_to_integer(Rounding::TowardZero);
    /// The square root.
    Sqrt "math.sqrt" closely |[x]| x.sqrt();
    /// The reciprocal of the square root.
    Rsqrt "math.rsqrt" closely |[x]| 1.0 / x.sqrt();
    /// The cube root.
    Cbrt "math.cbrt" closely |[x]| libm::cbrt(x);
    /// `e` to the power of the operand.
    Exp "math.exp" closely |[x]| libm::exp(x);
    /// Two to the power of the operand.
    Exp2 "math.exp2" closely |[x]| libm::exp2(x);
    /// `exp(x) - 1`, accurate near zero.
    ExpM1 "math.expm1" closely |[x]| libm::expm1(x);
    /// The natural logarithm.
    Log "math.log" closely |[x]| libm::log(x);
    /// The logarithm to base two.
    Log2 "math.log2" closely |[x]| libm::log2(x);
    /// The logarithm to base ten.
    Log10 "math.log10" closely |[x]| libm::log10(x);
    /// `log(1 + x)`, accurate near zero.
    Log1p "math.log1p" closely |[x]| libm::log1p(x);
    /// The sine.
    Sin "math.sin" closely |[x]| libm::sin(x);
    /// The cosine.
    Cos "math.cos" closely |[x]| libm::cos(x);
    /// The tangent.
    Tan "math.tan" closely |[x]| libm::tan(x);
    /// The inverse sine.
    Asin "math.asin" closely |[x]| libm::asin(x);
    /// The inverse cosine.
    Acos "math.acos" closely |[x]| libm::acos(x);
    /// The inverse tangent.
    Atan "math.atan" closely |[x]| libm::atan(x);
    /// The hyperbolic sine.
    Sinh "math.sinh" closely |[x]| libm::sinh(x);
    /// The hyperbolic cosine.
    Cosh "math.cosh" closely |[x]| libm::cosh(x);
    /// The hyperbolic tangent.
    Tanh "math.tanh" closely |[x]| libm::tanh(x);
    /// The inverse hyperbolic sine.
    Asinh "math.asinh" closely |[x]| libm::asinh(x);
    /// The inverse hyperbolic cosine.
    Acosh "math.acosh" closely |[x]| acosh_or_nan(x);
    /// The inverse hyperbolic tangent.
    Atanh "math.atanh" closely |[x]| libm::atanh(x);
    /// The error function.
    Erf "math.erf" closely |[x]| libm::erf(x);
    /// `1 - erf(x)`, accurate for large operands.
    Erfc "math.erfc" closely |[x]| libm::erfc(x);
}

functions! {
    "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    [lhs, rhs],

    /// The angle of the point whose coordinates are `x = rhs` and `y = lhs`.
    Atan2 "math.atan2" closely |[y, x]| libm::atan2(y, x);
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign "math.copysign" exactly |[x, sign]| x.with_sign(sign.is_negative());
    /// `lhs` to the power of `rhs`.
    PowF "math.powf" closely |[x, y]| libm::pow(x, y);
}

functions! {
    "$a `,` $b `,` $c (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    [a, b, c],

    /// `a * b + c`, rounded once.
    Fma "math.fma" exactly |[a, b, c]| a.mul_add(b, c);
}

functions! {
    "$value `to` ` ` `[` $min `,` $max `]` (`fastmath` `` $fastmath^)? attr-dict `:` type($result)",
    [value, min, max],

    /// The number from `min` to `max` that is nearest to `value`; poison if `min` is above `max`.
    ClampF "math.clampf" exactly |[value, min, max]| value.minimum(max).maximum(min);
}

/// The sine and the cosine.
#[derive(Op)]
#[op(
    name = "math.sincos",
    traits(Pure, Elementwise, SameOperandsAndResultType),
    format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($operand)"
)]
pub struct Sincos {
    operand: Operand<FloatLike>,
    #[attr(default)]
    fastmath: Flags<FastMath>,
    sin: Output<FloatLike>,
    cos: Output<FloatLike>,
}

/// A float to the power of a signed integer.
#[derive(Op)]
#[op(
    name = "math.fpowi",
    traits(Pure, Elementwise, SameOperandsAndResultShape),
    format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs) `,` type($rhs)"
)]
pub struct FPowI {
    lhs: Operand<FloatLike>,
    rhs: Operand<IntegerLike>,
    #[attr(default)]
    fastmath: Flags<FastMath>,
    #[type_of(lhs)]
    result: Output<FloatLike>,
}

macro_rules! classifications {
    ($($(#[$doc:meta])* $op:ident $name:literal $test:ident;)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, traits(Pure, Elementwise), format = "$operand attr-dict `:` type($operand)",
             fold = |ir, op, constants| elementwise::fold(ir, op, constants, |[x]: [Float; 1]| Some(x.$test())))]
        pub struct $op {
            operand: Operand<FloatLike>,
            #[attr(default)]
            fastmath: Flags<FastMath>,
            #[type_of(operand, via = bool_like)]
            result: Output<BoolLike>,
        }
    )*};
}

classifications! {
    /// Whether a float is neither an infinity nor a NaN.
    IsFinite "math.isfinite" is_finite;
    /// Whether a float is an infinity.
    IsInf "math.isinf" is_infinite;
    /// Whether a float is a NaN.
    IsNaN "math.isnan" is_nan;
    /// Whether a float is finite and neither zero nor subnormal.
    IsNormal "math.isnormal" is_normal;
}
