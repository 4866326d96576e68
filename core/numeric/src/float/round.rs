//! Rounding an exact result into a format: the one place where precision is lost.

use num_bigint::BigUint;

use super::{Float, FloatFormat, low_bits};

/// Which neighbour an inexact result becomes.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Rounding {
    /// The nearer one, and at a tie the even one.
    #[default]
    NearestEven,
    /// The nearer one, and at a tie the one of larger magnitude.
    NearestAway,
    /// The one of smaller magnitude.
    TowardZero,
    /// The larger one.
    Up,
    /// The smaller one.
    Down,
}

/// What a conversion did to the value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Status {
    /// The value is unchanged.
    Exact,
    /// The value was rounded, or a NaN or a zero lost some of its bits.
    Inexact,
    /// The magnitude was beyond the largest finite value.
    Overflow,
    /// The format has nothing like the value: no infinity, no NaN, no zero or no negative numbers.
    Unrepresentable,
}

/// `significand * 2^exponent`. If `sticky`, the true magnitude is larger by less than `2^exponent`, and the significand
/// has more bits than any format keeps.
#[derive(Clone, Copy)]
pub(super) struct Unrounded {
    pub(super) negative: bool,
    pub(super) significand: u128,
    pub(super) exponent: i64,
    pub(super) sticky: bool,
}

/// The bits kept of a long result: enough to round to any format, and few enough for a `u128`.
const KEPT_BITS: u64 = 120;

impl Unrounded {
    pub(super) fn exact(negative: bool, significand: u128, exponent: i64) -> Unrounded {
        Unrounded { negative, significand, exponent, sticky: false }
    }

    /// `magnitude * 2^exponent`.
    pub(super) fn from_big(negative: bool, magnitude: &BigUint, exponent: i64) -> Unrounded {
        let dropped = magnitude.bits().saturating_sub(KEPT_BITS);
        Unrounded {
            negative,
            significand: u128::try_from(magnitude >> dropped).expect("the kept bits fit"),
            exponent: exponent + dropped as i64,
            sticky: magnitude.trailing_zeros().is_some_and(|zeros| zeros < dropped),
        }
    }

    /// `numerator / denominator * 2^exponent`, for a denominator other than zero.
    pub(super) fn quotient(negative: bool, numerator: &BigUint, denominator: &BigUint, exponent: i64) -> Unrounded {
        let scale = (KEPT_BITS + denominator.bits()).saturating_sub(numerator.bits());
        let scaled = numerator << scale;
        let quotient = &scaled / denominator;
        let mut value = Unrounded::from_big(negative, &quotient, exponent - scale as i64);
        value.sticky |= quotient * denominator != scaled;
        value
    }

    /// Rounds the magnitude to a multiple of `2^unit`. Gives the multiplier, which must fit, and whether it is inexact.
    pub(super) fn in_units(self, unit: i64, rounding: Rounding) -> (u128, bool) {
        if unit <= self.exponent {
            return (self.significand << (self.exponent - unit), self.sticky);
        }
        let dropped = (unit - self.exponent).min(129) as u32;
        let kept = self.significand.unbounded_shr(dropped);
        let half = self.significand.unbounded_shr(dropped - 1) & 1 == 1;
        let below_half = self.sticky || self.significand & low_bits(dropped - 1) != 0;
        let inexact = half || below_half;
        let away = match rounding {
            Rounding::NearestEven => half && (below_half || kept & 1 == 1),
            Rounding::NearestAway => half,
            Rounding::TowardZero => false,
            Rounding::Up => inexact && !self.negative,
            Rounding::Down => inexact && self.negative,
        };
        (kept + u128::from(away), inexact)
    }

    /// The value of `format` that `rounding` picks.
    pub(super) fn round(self, format: FloatFormat, rounding: Rounding) -> (Float, Status) {
        if self.significand == 0 {
            let zero = Float::zero(format).with_sign(self.negative);
            let status = if zero.is_negative() == self.negative { Status::Exact } else { Status::Inexact };
            return (zero, if format.has_sign() { status } else { Status::Unrepresentable });
        }
        if self.negative && !format.has_sign() {
            return (Float::nan(format), Status::Unrepresentable);
        }
        let layout = format.layout();
        let last = i64::from(layout.precision - 1);
        let mut top = (self.exponent + i64::from(self.significand.ilog2())).max(format.min_exponent().into());
        let (mut significand, inexact) = self.in_units(top - last, rounding);
        if significand >> layout.precision != 0 {
            significand >>= 1;
            top += 1;
        }
        let biased = if significand >> last == 0 { 0 } else { top + i64::from(layout.bias) };
        let bits = (biased as u128) << format.fraction_bits() | significand & low_bits(format.fraction_bits());
        if biased >> layout.exponent_bits != 0 || bits > Float::largest(format, false).bits() {
            return (self.overflowed(format, rounding), Status::Overflow);
        }
        (Float::from_bits(format, bits).with_sign(self.negative), if inexact { Status::Inexact } else { Status::Exact })
    }

    fn overflowed(self, format: FloatFormat, rounding: Rounding) -> Float {
        let saturates = match rounding {
            Rounding::NearestEven | Rounding::NearestAway => false,
            Rounding::TowardZero => true,
            Rounding::Up => self.negative,
            Rounding::Down => !self.negative,
        };
        if saturates { Float::largest(format, self.negative) } else { Float::infinity(format, self.negative) }
    }
}
