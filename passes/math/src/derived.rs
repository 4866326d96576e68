//! The functions that are made of others, for code that has no C library to call.

use std::f64::consts::{LN_2, PI};

use terrace_arith::FloatPredicate::{Oeq, Oge, Ogt, Olt, Ueq};
use terrace_arith::{IntPredicate, addf, cmpf, cmpi, divf, minimumf, mulf, negf, select, subf};
use terrace_ir::prelude::*;
use terrace_math::{absf, copysign, sqrt};

use crate::exponential::{erf, exp, exp_of_sum, exp2};
use crate::lanes::Lanes;
use crate::logarithm::{log1p, log2};
use crate::trigonometric::atan;

pub(crate) fn asin(b: &mut Lanes, x: Value) -> Value {
    nested!(atan(b, divf(b, x, sqrt(b, mulf(b, subf(b, 1.0, x), addf(b, x, 1.0))))))
}

pub(crate) fn acos(b: &mut Lanes, x: Value) -> Value {
    nested!(mulf(b, atan(b, sqrt(b, divf(b, subf(b, 1.0, x), addf(b, x, 1.0)))), 2.0))
}

pub(crate) fn atan2(b: &mut Lanes, y: Value, x: Value) -> Value {
    let (rise, run) = (absf(b, y), absf(b, x));
    // Two infinities lie on the diagonal, and two zeros on the axis.
    let (quotient, is_even, one) = (divf(b, rise, run), cmpf(b, Oeq, rise, run), b.constant(1.0));
    let slope = nested!(select(b, is_even, b.pick((rise, Oeq, 0.0), 0.0, one), quotient));
    let (angle, bits) = (atan(b, slope), b.bits(x));
    nested!(copysign(b, select(b, cmpi(b, IntPredicate::Slt, bits, 0), subf(b, PI, angle), angle), y))
}

/// `log(1 + near)`, or `log(2 magnitude)` where that is the same and `near` may have overflowed.
fn inverse_hyperbolic(b: &mut Lanes, magnitude: Value, near: Value) -> Value {
    let (limit, zero) = (b.choose(1e9, 1e18), b.constant(0.0));
    let is_far = cmpf(b, Ogt, magnitude, limit);
    nested!(addf(b, log1p(b, select(b, is_far, magnitude, near)), select(b, is_far, LN_2, zero)))
}

pub(crate) fn asinh(b: &mut Lanes, x: Value) -> Value {
    let (magnitude, square) = (absf(b, x), mulf(b, x, x));
    let near = nested!(addf(b, magnitude, divf(b, square, addf(b, sqrt(b, addf(b, square, 1.0)), 1.0))));
    nested!(copysign(b, inverse_hyperbolic(b, magnitude, near), x))
}

pub(crate) fn acosh(b: &mut Lanes, x: Value) -> Value {
    let excess = subf(b, x, 1.0);
    let near = nested!(addf(b, excess, sqrt(b, mulf(b, excess, addf(b, x, 1.0)))));
    let result = inverse_hyperbolic(b, x, near);
    b.pick((x, Olt, 1.0), f64::NAN, result)
}

pub(crate) fn atanh(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let ratio = nested!(divf(b, addf(b, magnitude, magnitude), subf(b, 1.0, magnitude)));
    nested!(copysign(b, mulf(b, log1p(b, ratio), 0.5), x))
}

/// A step of Newton's method removes what the logarithm has lost.
pub(crate) fn cbrt(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let guess = nested!(exp2(b, mulf(b, log2(b, magnitude), 1.0 / 3.0)));
    let excess = nested!(subf(b, guess, divf(b, magnitude, mulf(b, guess, guess))));
    let root = nested!(subf(b, guess, mulf(b, excess, 1.0 / 3.0)));
    let root = b.pick((magnitude, Ueq, f64::INFINITY), magnitude, root);
    nested!(copysign(b, b.pick((magnitude, Oeq, 0.0), 0.0, root), x))
}

/// Away from zero it is an integral over a Gaussian, which the trapezoidal rule with the step `h` gives to within
/// `exp(-(pi/h)^2)`, once the term for the integrand's poles is added.
pub(crate) fn erfc(b: &mut Lanes, x: Value) -> Value {
    let (h, terms, end) = b.choose((0.7_f64, 6, 10.2), (0.5, 12, 27.3));
    let (near, x) = (nested!(subf(b, 1.0, erf(b, x))), minimumf(b, x, end));
    let (square, [high, low]) = (mulf(b, x, x), b.split(x));
    let term = |b: &mut Lanes, n: i32| {
        let node = (f64::from(n) * h).powi(2);
        nested!(divf(b, if n == 0 { 0.5 } else { libm::exp(-node) }, addf(b, square, node)))
    };
    let sum = (0..terms).rev().fold(term(b, terms), |sum, n| nested!(addf(b, sum, term(b, n))));
    let exponent = [nested!(negf(b, mulf(b, high, high))), nested!(negf(b, mulf(b, low, addf(b, x, high))))];
    let main = nested!(mulf(b, mulf(b, mulf(b, x, 2.0 * h / PI), sum), exp_of_sum(b, exponent)));
    let poles = nested!(divf(b, 2.0, subf(b, 1.0, exp(b, mulf(b, x, 2.0 * PI / h)))));
    let whole = addf(b, main, poles);
    let far = b.pick((x, Oge, PI / h), main, whole);
    b.pick((x, Olt, 0.5), near, far)
}
