//! Correctly rounded arithmetic on [`Float`], to nearest with ties to even.
//!
//! An operation on a NaN gives its first NaN operand, made quiet, and an invalid one gives [`Float::nan`], whatever the
//! host does.

use std::cmp::Ordering;
use std::ops::{Add, Div, Mul, Neg, Rem, Sub};

use num_bigint::{BigInt, BigUint, Sign};

use super::round::Unrounded;
use super::{Class, Float, FloatFormat, Rounding};

/// A finite value, `significand * 2^exponent`, with no limit on its precision.
struct Exact {
    /// Kept apart from the significand for the sake of the negative zero.
    negative: bool,
    significand: BigUint,
    exponent: i64,
}

impl Exact {
    fn of(float: Float) -> Option<Exact> {
        let Class::Finite { significand, exponent } = float.class() else { return None };
        Some(Exact { negative: float.is_negative(), significand: significand.into(), exponent: exponent.into() })
    }

    /// The significand for a unit of `2^exponent`, which is at most the value's own.
    fn scaled(&self, exponent: i64) -> BigInt {
        let sign = if self.negative { Sign::Minus } else { Sign::Plus };
        BigInt::from_biguint(sign, &self.significand << (self.exponent - exponent))
    }

    fn plus(self, other: Exact) -> Exact {
        let exponent = self.exponent.min(other.exponent);
        let (sign, significand) = (self.scaled(exponent) + other.scaled(exponent)).into_parts();
        Exact { negative: sign == Sign::Minus || self.negative && other.negative, significand, exponent }
    }

    fn times(self, other: Exact) -> Exact {
        Exact {
            negative: self.negative != other.negative,
            significand: self.significand * other.significand,
            exponent: self.exponent + other.exponent,
        }
    }

    fn unrounded(&self) -> Unrounded {
        Unrounded::from_big(self.negative, &self.significand, self.exponent)
    }
}

impl Float {
    /// `self * factor + addend`, rounded once.
    pub fn mul_add(self, factor: Float, addend: Float) -> Float {
        Float::first_nan(&[self, factor, addend]).unwrap_or_else(|| {
            match (Exact::of(self), Exact::of(factor), Exact::of(addend)) {
                (Some(a), Some(b), Some(c)) => self.nearest(a.times(b).plus(c).unrounded()),
                _ => self.host_result(self.stand_in() * factor.stand_in() + addend.stand_in()),
            }
        })
    }

    /// The square root.
    pub fn sqrt(self) -> Float {
        Float::first_nan(&[self]).unwrap_or_else(|| match Exact::of(self) {
            Some(value) if !value.negative && !self.is_zero() => {
                // An even exponent, and a root of more bits than any format keeps.
                let scale = 240 + (value.exponent & 1);
                let square = value.significand << scale;
                let root = square.sqrt();
                let mut unrounded = Unrounded::from_big(false, &root, (value.exponent - scale) / 2);
                unrounded.sticky |= &root * &root != square;
                self.nearest(unrounded)
            }
            _ => self.host_result(self.stand_in().sqrt()),
        })
    }

    /// The integer that `rounding` picks, as a float with the same sign.
    pub fn round_to_integer(self, rounding: Rounding) -> Float {
        match self.class() {
            Class::Finite { significand, exponent } if exponent < 0 => {
                let negative = self.is_negative();
                let (integer, _) = Unrounded::exact(negative, significand, exponent.into()).in_units(0, rounding);
                self.nearest(Unrounded::exact(negative, integer, 0))
            }
            _ => Float::first_nan(&[self]).unwrap_or(self),
        }
    }

    /// The smaller operand, where -0 is below +0; NaN if either is.
    pub fn minimum(self, other: Float) -> Float {
        Float::first_nan(&[self, other]).unwrap_or_else(|| self.pick(other, Ordering::Less))
    }

    /// The larger operand, where -0 is below +0; NaN if either is.
    pub fn maximum(self, other: Float) -> Float {
        Float::first_nan(&[self, other]).unwrap_or_else(|| self.pick(other, Ordering::Greater))
    }

    /// The smaller operand, where -0 is below +0; the other one if one is a NaN.
    pub fn min_num(self, other: Float) -> Float {
        self.pick(other, Ordering::Less)
    }

    /// The larger operand, where -0 is below +0; the other one if one is a NaN.
    pub fn max_num(self, other: Float) -> Float {
        self.pick(other, Ordering::Greater)
    }

    fn pick(self, other: Float, wanted: Ordering) -> Float {
        match self.compare(other) {
            Some(order) if order.then(other.is_negative().cmp(&self.is_negative())) == wanted => self,
            None if !self.is_nan() => self,
            _ => other,
        }
    }

    fn first_nan(operands: &[Float]) -> Option<Float> {
        assert!(operands.iter().all(|operand| operand.format == operands[0].format), "the floats differ in format");
        operands.iter().find_map(|operand| match operand.class() {
            Class::Nan { payload } => {
                Some(Float::nan_with_payload(operand.format, payload).with_sign(operand.is_negative()))
            }
            _ => None,
        })
    }

    fn nearest(self, value: Unrounded) -> Float {
        value.round(self.format, Rounding::NearestEven).0
    }

    /// A host float of the same sign and class: all that matters when an operand is infinite or a divisor is zero.
    fn stand_in(self) -> f64 {
        let magnitude = if self.is_infinite() { f64::INFINITY } else { f64::from(!self.is_zero()) };
        if self.is_negative() { -magnitude } else { magnitude }
    }

    fn host_result(self, result: f64) -> Float {
        if result.is_nan() { Float::nan(self.format) } else { Float::from_f64(self.format, result) }
    }

    /// Applies a basic operation. `exact` may decline, if `host` gives the result from the classes of the operands.
    fn binary(self, other: Float, host: fn(f64, f64) -> f64, exact: fn(Exact, Exact) -> Option<Unrounded>) -> Float {
        if let Some(nan) = Float::first_nan(&[self, other]) {
            return nan;
        }
        // Rounding a basic operation twice is harmless if the first precision is over twice the second (Figueroa).
        if self.format.width() <= FloatFormat::F64.width() {
            return self.host_result(host(self.to_f64(), other.to_f64()));
        }
        match Exact::of(self).zip(Exact::of(other)).and_then(|(a, b)| exact(a, b)) {
            Some(value) => self.nearest(value),
            None => self.host_result(host(self.stand_in(), other.stand_in())),
        }
    }
}

impl Neg for Float {
    type Output = Float;
    fn neg(self) -> Float {
        self.with_sign(!self.is_negative())
    }
}

impl Add for Float {
    type Output = Float;
    fn add(self, other: Float) -> Float {
        self.binary(other, f64::add, |a, b| Some(a.plus(b).unrounded()))
    }
}

impl Sub for Float {
    type Output = Float;
    fn sub(self, other: Float) -> Float {
        self.binary(other, f64::sub, |a, b| Some(a.plus(Exact { negative: !b.negative, ..b }).unrounded()))
    }
}

impl Mul for Float {
    type Output = Float;
    fn mul(self, other: Float) -> Float {
        self.binary(other, f64::mul, |a, b| Some(a.times(b).unrounded()))
    }
}

impl Div for Float {
    type Output = Float;
    fn div(self, other: Float) -> Float {
        self.binary(other, f64::div, quotient)
    }
}

/// The remainder of the division rounded toward zero, as C's `fmod`. It is exact.
impl Rem for Float {
    type Output = Float;
    fn rem(self, other: Float) -> Float {
        if self.is_finite() && other.is_infinite() { self } else { self.binary(other, f64::rem, remainder) }
    }
}

fn quotient(a: Exact, b: Exact) -> Option<Unrounded> {
    (b.significand != BigUint::ZERO)
        .then(|| Unrounded::quotient(a.negative != b.negative, &a.significand, &b.significand, a.exponent - b.exponent))
}

fn remainder(a: Exact, b: Exact) -> Option<Unrounded> {
    let exponent = a.exponent.min(b.exponent);
    (b.significand != BigUint::ZERO)
        .then(|| Unrounded::from_big(a.negative, (a.scaled(exponent) % b.scaled(exponent)).magnitude(), exponent))
}
