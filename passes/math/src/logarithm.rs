//! Logarithms. Each writes its argument as `2^e (1 + f)`, with `1 + f` between `sqrt(1/2)` and `sqrt(2)`.

use std::f64::consts::{FRAC_1_SQRT_2, LOG2_E, LOG10_2, LOG10_E};

use terrace_arith::FloatPredicate::{Oeq, Olt, Uge};
use terrace_arith::{addf, addi, andi, cmpf, divf, mulf, ori, select, shrui, subf};
use terrace_ir::prelude::{Value, nested};
use terrace_math::{copysign, fma};

use crate::coefficients::LOG;
use crate::exponential::LOG_OF_2;
use crate::lanes::Lanes;

/// The logarithm of a positive, finite number is `e log(2) + f + tail`.
struct Parts {
    e: Value,
    f: Value,
    tail: Value,
}

impl Parts {
    fn of(b: &mut Lanes, x: Value) -> Self {
        let coefficients = b.choose(LOG.single, LOG.double);
        Self::with(b, x, coefficients)
    }

    fn with(b: &mut Lanes, x: Value, coefficients: &[f64]) -> Self {
        let (least, coarse) = (b.choose(f32::MIN_POSITIVE.into(), f64::MIN_POSITIVE), b.first_coarse());
        let (is_subnormal, raised) = (cmpf(b, Olt, x, least), mulf(b, x, coarse));
        let normal = select(b, is_subnormal, raised, x);

        // The sum carries into the exponent at `sqrt(2)`.
        let (root, one, width, bits) = (b.bits_of(FRAC_1_SQRT_2), b.bits_of(1.0), b.fraction_bits(), b.bits(normal));
        let moved = addi(b, bits, one - root);
        let fraction = andi(b, moved, (1_i64 << width) - 1);
        let fraction = addi(b, fraction, root);
        let near_one = b.float(fraction);
        let f = subf(b, near_one, 1.0);

        // The exponent becomes a float as the low bits of a coarse one.
        let (exponent, high_bits) = (shrui(b, moved, width), b.bits_of(coarse));
        let exponent = ori(b, exponent, high_bits);
        let (exponent, zero) = (b.float(exponent), coarse + b.bias() as f64);
        let zero_if_normal = b.constant(zero);
        let zero = select(b, is_subnormal, zero + width as f64, zero_if_normal);
        let e = subf(b, exponent, zero);

        let (polynomial, square) = (b.horner(coefficients, f), mulf(b, f, f));
        Self { e, f, tail: mulf(b, polynomial, square) }
    }

    fn natural(&self, b: &mut Lanes) -> Value {
        let [high, low] = b.parts(LOG_OF_2);
        let tail = fma(b, self.e, low, self.tail);
        let sum = addf(b, tail, self.f);
        fma(b, self.e, high, sum)
    }

    /// `(f + tail) factor`.
    fn fraction_times(&self, b: &mut Lanes, factor: [f64; 2]) -> Value {
        let [high, low] = b.parts(factor);
        let tail = mulf(b, self.tail, high);
        let tail = fma(b, self.f, low, tail);
        fma(b, self.f, high, tail)
    }
}

/// `result` where `x` is positive and finite, and what any logarithm of `x` is elsewhere.
fn with_special_cases(b: &mut Lanes, x: Value, result: Value) -> Value {
    let result = b.pick((x, Uge, f64::INFINITY), x, result);
    let result = b.pick((x, Oeq, 0.0), f64::NEG_INFINITY, result);
    b.pick((x, Olt, 0.0), f64::NAN, result)
}

pub(crate) fn log(b: &mut Lanes, x: Value) -> Value {
    let result = Parts::of(b, x).natural(b);
    with_special_cases(b, x, result)
}

/// The logarithm as a sum of two, of which the first has half the bits; and the rounded sum, which alone is right for
/// zero, infinity and NaNs. It is `2 atanh(s)` for `s = f / (2 + f)`, in which only the first term needs care.
pub(crate) fn extended_log(b: &mut Lanes, x: Value) -> ([Value; 2], Value) {
    let Parts { e, f, .. } = Parts::with(b, x, &[0.0]);
    let (below, [f_high, f_low]) = (addf(b, f, 2.0), b.split(f));
    let s = divf(b, f, below);
    let [s_high, _] = b.split(s);
    let twice = addf(b, s_high, s_high);
    let rest = nested!(subf(b, subf(b, subf(b, f, twice), mulf(b, s_high, f_high)), mulf(b, s_high, f_low)));
    let series: Vec<f64> = (1..=b.choose(5, 12)).map(|term| 2.0 / f64::from(2 * term + 1)).collect();
    let (square, of_two) = (mulf(b, s, s), b.short_parts(&LOG_OF_2, 1, 12));
    let tail = nested!(mulf(b, mulf(b, b.horner(&series, square), square), s));
    let small = nested!(fma(b, e, of_two[1], fma(b, divf(b, rest, below), 2.0, tail)));
    let large = mulf(b, e, of_two[0]);
    let sum = nested!(addf(b, large, addf(b, twice, small)));
    let [high, _] = b.split(sum);
    let low = nested!(addf(b, addf(b, subf(b, large, high), twice), small));
    ([high, low], with_special_cases(b, x, sum))
}

pub(crate) fn log2(b: &mut Lanes, x: Value) -> Value {
    let coefficients = b.choose(LOG.single, LOG.double);
    log2_with(b, x, coefficients)
}

pub(crate) fn log2_with(b: &mut Lanes, x: Value, coefficients: &[f64]) -> Value {
    let parts = Parts::with(b, x, coefficients);
    let fraction = parts.fraction_times(b, [LOG2_E, 2.0355273740931033e-17]);
    let result = addf(b, fraction, parts.e);
    with_special_cases(b, x, result)
}

pub(crate) fn log10(b: &mut Lanes, x: Value) -> Value {
    let parts = Parts::of(b, x);
    let fraction = parts.fraction_times(b, [LOG10_E, 1.098319650216765e-17]);
    let of_two = b.parts([LOG10_2, -2.8037281277851704e-18]);
    let result = of_two.into_iter().rev().fold(fraction, |sum, part| fma(b, parts.e, part, sum));
    with_special_cases(b, x, result)
}

pub(crate) fn log1p(b: &mut Lanes, x: Value) -> Value {
    let sum = addf(b, x, 1.0);
    // What the sum has rounded away adds to the logarithm in proportion.
    let kept = subf(b, sum, 1.0);
    let lost = subf(b, x, kept);
    let (correction, mut parts) = (divf(b, lost, sum), Parts::of(b, sum));
    parts.tail = addf(b, parts.tail, correction);
    let result = parts.natural(b);
    let result = copysign(b, result, x);
    with_special_cases(b, sum, result)
}
