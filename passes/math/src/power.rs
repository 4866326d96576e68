//! `powf` and `fpowi`.

use terrace_arith::FloatPredicate::{Oeq, Ogt, Olt, One};
use terrace_arith::{self as arith, IntPredicate, andi, cmpf, mulf, select};
use terrace_ir::prelude::*;
use terrace_math::{self as math, absf, copysign, floor};

use crate::coefficients::{SHORT_EXP2, SHORT_LOG};
use crate::exponential::{exp_of_sum, normal_exp2};
use crate::lanes::Lanes;
use crate::logarithm::{extended_log, log2_with};

/// Builds the power `op` by multiplying, if its exponent is a constant from -1 to 4.
pub(crate) fn by_multiplication(b: &mut Builder, op: Op) -> Option<Value> {
    let &[x, exponent] = op.operands(b) else { return None };
    let exponent = exponent.constant(b)?.unsplat(b);
    let exponent = match op.def(b) {
        def if def == math::FPowIOp::DEF => exponent.as_i64(b)?,
        def if def == math::PowFOp::DEF => exponent.as_f64(b).filter(|it| it.fract() == 0.0)? as i64,
        _ => return None,
    };
    Some(match exponent {
        -1 => arith::divf(b, 1.0, x),
        0 => arith::const_float(b, x.ty(b), 1.0),
        1..=4 => (1..exponent).fold(x, |power, _| mulf(b, power, x)),
        _ => return None,
    })
}

/// `2^(y log2(x))`, for an `x` narrower than a double. Doubles keep the error of the product small.
pub(crate) fn in_doubles(b: &mut Builder, x: Value, y: Value) -> Value {
    let (narrow, ty) = (x.ty(b), x.ty(b).with_element(b, Type::F64));
    let b = &mut Lanes::new(b, ty, false);
    let is_float = y.ty(b).element(b).is_float(b);
    let exponent = if is_float { arith::extf(b, y, ty) } else { arith::sitofp(b, y, ty) };
    let magnitude = absf(b, x);
    let wide = arith::extf(b, magnitude, ty);
    let logarithm = log2_with(b, wide, SHORT_LOG);
    let product = mulf(b, logarithm, exponent);
    let product = b.clamp(product, -200.0, 200.0);
    let power = normal_exp2(b, product, SHORT_EXP2);
    let power = arith::truncf(b, power, narrow);
    with_special_cases(b, [x, y, magnitude], power)
}

/// `e^(y log(x))`, in the type of `x`. The logarithm and the product are sums of two, which keeps their errors small.
pub(crate) fn in_pairs(b: &mut Lanes, x: Value, y: Value) -> Value {
    let (ty, magnitude) = (b.ty, absf(b, x));
    let exponent = if y.ty(b) == ty { y } else { arith::sitofp(b, y, ty) };
    let (([high, low], logarithm), [y_high, y_low]) = (extended_log(b, magnitude), b.split(exponent));
    let (rough, exact) = (mulf(b, exponent, logarithm), mulf(b, y_high, high));
    let rest = nested!(math::fma(b, y_low, high, mulf(b, exponent, low)));
    let is_moderate = nested!(cmpf(b, Olt, absf(b, rough), 1000.0));
    let product = [select(b, is_moderate, exact, rough), select(b, is_moderate, rest, 0.0)];
    let power = exp_of_sum(b, product);
    with_special_cases(b, [x, y, magnitude], power)
}

/// The power of `x`, given that of its `magnitude`.
fn with_special_cases(b: &mut Builder, [x, y, magnitude]: [Value; 3], mut power: Value) -> Value {
    // These are one even if the other operand is infinite or a NaN, but for -1 to the power of a NaN.
    let is_unit = cmpf(b, Oeq, magnitude, 1.0);
    power = select(b, is_unit, 1.0, power);
    let (is_zero, is_odd);
    if y.ty(b).element(b).is_float(b) {
        let (whole, half) = (floor(b, y), mulf(b, y, 0.5));
        let (whole_half, is_integer) = (floor(b, half), cmpf(b, Oeq, whole, y));
        let even = arith::addf(b, whole_half, whole_half);
        let differs = cmpf(b, One, even, y);
        (is_zero, is_odd) = (cmpf(b, Oeq, y, 0.0), andi(b, is_integer, differs));
        let (is_negative, is_finite) = (cmpf(b, Olt, x, 0.0), cmpf(b, Ogt, x, f64::NEG_INFINITY));
        let (has_no_root, if_negative) = (andi(b, is_negative, is_finite), select(b, is_integer, power, f64::NAN));
        power = select(b, has_no_root, if_negative, power);
    } else {
        let lowest = andi(b, y, 1);
        (is_zero, is_odd) = (arith::cmpi(b, IntPredicate::Eq, y, 0), arith::cmpi(b, IntPredicate::Ne, lowest, 0));
    }
    let signed = copysign(b, power, x);
    power = select(b, is_odd, signed, power);
    select(b, is_zero, 1.0, power)
}
