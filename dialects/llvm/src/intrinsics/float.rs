//! Functions of floats, which work lane by lane on vectors.

use terrace_ir::prelude::*;

use super::{generic_intrinsics, intrinsics};
use crate::{Bools, FastMath, Floats, Ints, StructType};

intrinsics! {
    [SameOperandsAndResultType] {
        input: Operand<Floats>,
        result: Output<Floats>,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// The square root.
    Sqrt "llvm.intr.sqrt" sqrt;
    /// The magnitude.
    FAbs "llvm.intr.fabs" fabs;
    /// Rounds up.
    Ceil "llvm.intr.ceil" ceil;
    /// Rounds down.
    Floor "llvm.intr.floor" floor;
    /// Rounds towards zero.
    FTrunc "llvm.intr.trunc" ftrunc;
    /// Rounds to the nearest integer, ties away from zero.
    Round "llvm.intr.round" round;
    /// Rounds to the nearest integer, ties to even.
    RoundEven "llvm.intr.roundeven" roundeven;
    /// Rounds in the current mode.
    Rint "llvm.intr.rint" rint;
    /// Rounds in the current mode, raising no exception.
    NearbyInt "llvm.intr.nearbyint" nearbyint;
    /// e to a power.
    Exp "llvm.intr.exp" exp;
    /// 2 to a power.
    Exp2 "llvm.intr.exp2" exp2;
    /// 10 to a power.
    Exp10 "llvm.intr.exp10" exp10;
    /// The natural logarithm.
    Log "llvm.intr.log" log;
    /// The logarithm to base 2.
    Log2 "llvm.intr.log2" log2;
    /// The logarithm to base 10.
    Log10 "llvm.intr.log10" log10;
    /// The sine.
    Sin "llvm.intr.sin" sin;
    /// The cosine.
    Cos "llvm.intr.cos" cos;
    /// The tangent.
    Tan "llvm.intr.tan" tan;
    /// The inverse sine.
    Asin "llvm.intr.asin" asin;
    /// The inverse cosine.
    Acos "llvm.intr.acos" acos;
    /// The inverse tangent.
    Atan "llvm.intr.atan" atan;
    /// The hyperbolic sine.
    Sinh "llvm.intr.sinh" sinh;
    /// The hyperbolic cosine.
    Cosh "llvm.intr.cosh" cosh;
    /// The hyperbolic tangent.
    Tanh "llvm.intr.tanh" tanh;
}

intrinsics! {
    [SameOperandsAndResultType] {
        lhs: Operand<Floats>,
        rhs: Operand<Floats>,
        result: Output<Floats>,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// `lhs` to the power `rhs`.
    Pow "llvm.intr.pow" pow;
    /// The angle of the point (`rhs`, `lhs`).
    Atan2 "llvm.intr.atan2" atan2;
    /// The magnitude of `lhs` with the sign of `rhs`.
    CopySign "llvm.intr.copysign" copysign;
    /// The lesser, ignoring a NaN.
    MinNum "llvm.intr.minnum" minnum;
    /// The greater, ignoring a NaN.
    MaxNum "llvm.intr.maxnum" maxnum;
    /// The lesser, or NaN if either is. -0 is less than 0.
    Minimum "llvm.intr.minimum" minimum;
    /// The greater, or NaN if either is. -0 is less than 0.
    Maximum "llvm.intr.maximum" maximum;
}

intrinsics! {
    [SameOperandsAndResultType] {
        lhs: Operand<Floats>,
        rhs: Operand<Floats>,
        addend: Operand<Floats>,
        result: Output<Floats>,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// `lhs * rhs + addend`, rounded once.
    Fma "llvm.intr.fma" fma;
    /// `lhs * rhs + addend`, rounded once or twice, whichever is faster.
    FMulAdd "llvm.intr.fmuladd" fmuladd;
}

intrinsics! {
    [] {
        input: Operand<Floats>,
        power: Operand<SignlessInteger>,
        #[type_of(input)] result: Output<Floats>,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// `input` to an integer power, multiplied in any order.
    PowI "llvm.intr.powi" powi;
    /// `input` times 2 to a power.
    LdExp "llvm.intr.ldexp" ldexp;
}

intrinsics! {
    [] {
        input: Operand<Floats>,
        result: Output<StructType>,
        #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath>,
    }
    /// The fraction and the exponent.
    FrExp "llvm.intr.frexp" frexp;
    /// The sine and the cosine.
    SinCos "llvm.intr.sincos" sincos;
}

intrinsics! {
    [] {
        input: Operand<Floats>,
        result: Output<Ints>,
    }
    /// The nearest `long`, ties away from zero.
    LRound "llvm.intr.lround" lround;
    /// The nearest `long long`, ties away from zero.
    LLRound "llvm.intr.llround" llround;
    /// Rounds to a `long` in the current mode.
    LRint "llvm.intr.lrint" lrint;
    /// Rounds to a `long long` in the current mode.
    LLRint "llvm.intr.llrint" llrint;
}

generic_intrinsics! {
    [] {
        input: Operand<Floats>,
        #[attr(name = "bit")] classes: i32,
        #[type_of(input, via = bool_like)] result: Output<Bools>,
    }
    /// Whether a float is in one of `classes`: from bit 0, the two kinds of NaN, then the values in order.
    IsFpClass "llvm.intr.is.fpclass" is_fpclass;
}
