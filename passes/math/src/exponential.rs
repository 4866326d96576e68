//! Exponentials, and what is made of them. Each writes its argument as `n log(2) + r`, with an integer `n`.

use std::f64::consts::{LN_2, LOG2_E};

use terrace_arith::FloatPredicate::Olt;
use terrace_arith::{addf, divf, minimumf, mulf, shli, shrui, subf, subi};
use terrace_ir::Value;
use terrace_math::{absf, copysign, fma};

use crate::coefficients::{ERF, ERF_TAIL, EXP, EXP2, EXPM1, SINH};
use crate::lanes::Lanes;

/// `log(2)` to 106 bits.
pub(crate) const LOG_OF_2: [f64; 2] = [LN_2, 2.3190468138462996e-17];

/// Gives `r`, and an integer whose low bits are `n + offset`.
fn reduce(b: &mut Lanes, x: Value, offset: i64) -> (Value, Value) {
    let rounder = b.rounder() + offset as f64;
    let shifted = fma(b, x, LOG2_E, rounder);
    let n = subf(b, shifted, rounder);
    (b.minus_multiple(x, n, LOG_OF_2, 12), b.bits(shifted))
}

/// The number whose biased exponent is in the low bits of `exponent`.
fn power_of_two(b: &mut Lanes, exponent: Value) -> Value {
    let distance = b.fraction_bits();
    let bits = shli(b, exponent, distance);
    b.float(bits)
}

/// `x 2^n`, given `n` plus twice the bias. It takes two steps, so that it can overflow and be subnormal.
fn scale_widely(b: &mut Lanes, x: Value, exponent: Value) -> Value {
    let half = shrui(b, exponent, 1);
    [half, subi(b, exponent, half)].into_iter().fold(x, |x, exponent| {
        let factor = power_of_two(b, exponent);
        mulf(b, x, factor)
    })
}

/// `e^x 2^shift`, for an `x` at most a little beyond where that is zero or infinite.
fn shifted_exp(b: &mut Lanes, x: Value, shift: i64) -> Value {
    let offset = 2 * b.bias() + shift;
    let (r, exponent) = reduce(b, x, offset);
    scaled_exp(b, r, exponent)
}

/// `e^r 2^n` for a reduced `r`, given `n` plus twice the bias.
fn scaled_exp(b: &mut Lanes, r: Value, exponent: Value) -> Value {
    let tail = b.polynomial(&EXP, r);
    let tail = fma(b, tail, r, 1.0);
    let near_one = fma(b, tail, r, 1.0);
    scale_widely(b, near_one, exponent)
}

pub(crate) fn exp(b: &mut Lanes, x: Value) -> Value {
    let x = within_range(b, x);
    shifted_exp(b, x, 0)
}

fn within_range(b: &mut Lanes, x: Value) -> Value {
    let (low, high) = b.choose((-105.0, 89.0), (-746.0, 710.0));
    b.clamp(x, low, high)
}

/// `e^(high + low)`, with no rounding of the sum. `low` is the smaller one.
pub(crate) fn exp_of_sum(b: &mut Lanes, [high, low]: [Value; 2]) -> Value {
    let sum = addf(b, high, low);
    let (kept, x, offset) = (subf(b, sum, high), within_range(b, sum), 2 * b.bias());
    let ((r, exponent), lost, magnitude) = (reduce(b, x, offset), subf(b, low, kept), absf(b, sum));
    let mended = addf(b, r, lost);
    let r = b.pick((magnitude, Olt, 1000.0), mended, r);
    scaled_exp(b, r, exponent)
}

/// Gives `2^r` for `x = n + r`, and an integer whose low bits are `n + offset`.
fn split_exp2(b: &mut Lanes, x: Value, offset: i64, coefficients: &[f64]) -> (Value, Value) {
    let rounder = b.rounder() + offset as f64;
    let shifted = addf(b, x, rounder);
    let n = subf(b, shifted, rounder);
    let r = subf(b, x, n);
    let tail = b.horner(coefficients, r);
    (fma(b, tail, r, 1.0), b.bits(shifted))
}

/// `2^x`, where that is a normal number.
pub(crate) fn normal_exp2(b: &mut Lanes, x: Value, coefficients: &[f64]) -> Value {
    let bias = b.bias();
    let (near_one, exponent) = split_exp2(b, x, bias, coefficients);
    let factor = power_of_two(b, exponent);
    mulf(b, near_one, factor)
}

pub(crate) fn exp2(b: &mut Lanes, x: Value) -> Value {
    let (bias, (low, high, coefficients)) =
        (b.bias(), b.choose((-151.0, 128.0, EXP2.single), (-1076.0, 1024.0, EXP2.double)));
    let x = b.clamp(x, low, high);
    let (near_one, exponent) = split_exp2(b, x, 2 * bias, coefficients);
    scale_widely(b, near_one, exponent)
}

/// `(e^x - 1) 2^shift`, where `2^(n + shift)` is a normal number.
fn shifted_expm1(b: &mut Lanes, x: Value, shift: i32) -> Value {
    let offset = b.bias() + i64::from(shift);
    let (r, exponent) = reduce(b, x, offset);
    let (tail, square) = (b.polynomial(&EXPM1, r), mulf(b, r, r));
    let (near_zero, factor) = (fma(b, tail, square, r), power_of_two(b, exponent));
    let base = subf(b, factor, 2_f64.powi(shift));
    fma(b, factor, near_zero, base)
}

pub(crate) fn expm1(b: &mut Lanes, x: Value) -> Value {
    let high = b.choose(89.0, 710.0);
    let clamped = b.clamp(x, -40.0, high);
    let half = shifted_expm1(b, clamped, -1);
    let (whole, magnitude) = (addf(b, half, half), absf(b, x));
    // Halving would lose the last bit of a subnormal number, and the sum the sign of a zero.
    b.pick((magnitude, Olt, 1e-20), x, whole)
}

pub(crate) fn tanh(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let clamped = minimumf(b, magnitude, 20.0);
    let twice = addf(b, clamped, clamped);
    let above = shifted_expm1(b, twice, 0);
    let below = addf(b, above, 2.0);
    let quotient = divf(b, above, below);
    copysign(b, quotient, x)
}

/// `e^x / 2` and `e^-x / 2`, for an `x` that is not negative.
fn halves(b: &mut Lanes, x: Value) -> (Value, Value) {
    let high = b.choose(90.0, 711.0);
    let clamped = minimumf(b, x, high);
    let rising = shifted_exp(b, clamped, -1);
    (rising, divf(b, 0.25, rising))
}

pub(crate) fn cosh(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let (rising, falling) = halves(b, magnitude);
    addf(b, rising, falling)
}

pub(crate) fn sinh(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let (rising, falling) = halves(b, magnitude);
    let (near, far) = (b.odd_polynomial(&SINH, magnitude), subf(b, rising, falling));
    let result = b.pick((magnitude, Olt, 1.0), near, far);
    copysign(b, result, x)
}

pub(crate) fn erf(b: &mut Lanes, x: Value) -> Value {
    let (magnitude, (end, coefficients)) = (absf(b, x), b.choose((4.0, EXP2.single), (6.0, EXP2.double)));
    let clamped = minimumf(b, magnitude, end);
    let square = mulf(b, clamped, clamped);
    let tail = b.polynomial(&ERF, square);
    let near = fma(b, tail, clamped, clamped);
    let beyond = subf(b, clamped, 1.0);
    let exponent = b.polynomial(&ERF_TAIL, beyond);
    let complement = normal_exp2(b, exponent, coefficients);
    let far = subf(b, 1.0, complement);
    let result = b.pick((magnitude, Olt, 1.0), near, far);
    copysign(b, result, x)
}
