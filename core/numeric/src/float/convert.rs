//! Conversions between float formats, host floats and integers.

use num_bigint::{BigInt, Sign};

use super::round::Unrounded;
use super::{Class, Float, FloatFormat, QUIET, Rounding, Status};
use crate::{Int, Signedness};

impl Float {
    /// The value of `format` nearest to `value`.
    #[inline]
    pub fn from_f64(format: FloatFormat, value: f64) -> Float {
        match format {
            FloatFormat::F64 => Float::from_bits(format, value.to_bits().into()),
            FloatFormat::F32 if !value.is_nan() => Float::from_bits(format, (value as f32).to_bits().into()),
            _ => Float::from_bits(FloatFormat::F64, value.to_bits().into()).convert(format, Rounding::NearestEven).0,
        }
    }

    /// The nearest `f64`. Exact for every format but `F80` and `F128`.
    #[inline]
    pub fn to_f64(self) -> f64 {
        let single = f32::from_bits(self.words[0] as u32);
        match self.format {
            FloatFormat::F32 if !single.is_nan() => single.into(),
            _ => f64::from_bits(self.convert(FloatFormat::F64, Rounding::NearestEven).0.words[0]),
        }
    }

    /// Rounds to another format. A NaN becomes quiet and keeps the top of its payload.
    pub fn convert(self, format: FloatFormat, rounding: Rounding) -> (Float, Status) {
        if format == self.format {
            return (self, Status::Exact);
        }
        let negative = self.is_negative();
        match self.class() {
            Class::Finite { significand, exponent } => {
                Unrounded::exact(negative, significand, exponent.into()).round(format, rounding)
            }
            Class::Infinite => {
                let status = if format.has_infinity() { Status::Exact } else { Status::Unrepresentable };
                (Float::infinity(format, negative), status)
            }
            Class::Nan { payload } => {
                let nan = Float::nan_with_payload(format, payload).with_sign(negative);
                let status = match nan.class() {
                    Class::Nan { payload: kept } if kept == payload && payload & QUIET != 0 => Status::Exact,
                    Class::Nan { .. } => Status::Inexact,
                    _ => Status::Unrepresentable,
                };
                (nan, status)
            }
        }
    }

    /// The value of `format` nearest to an integer.
    pub fn from_int(format: FloatFormat, int: &Int, signedness: Signedness) -> (Float, Status) {
        let negative = signedness == Signedness::Signed && int.is_negative();
        let magnitude = if negative { int.neg() } else { int.clone() };
        let value = match magnitude.to_u128() {
            Some(small) => Unrounded::exact(negative, small, 0),
            None => Unrounded::from_big(negative, magnitude.to_big(Signedness::Unsigned).magnitude(), 0),
        };
        value.round(format, Rounding::NearestEven)
    }

    /// The integer part, if the value is finite and that fits `width` bits.
    pub fn to_int(self, width: u32, signedness: Signedness) -> Option<Int> {
        let Class::Finite { significand, exponent } = self.class() else { return None };
        let magnitude = BigInt::from(significand.unbounded_shr(exponent.min(0).unsigned_abs())) << exponent.max(0);
        let value = if self.is_negative() { -magnitude } else { magnitude };
        if signedness == Signedness::Unsigned && value.sign() == Sign::Minus {
            return None;
        }
        let wide = Int::from_big(value.bits() as u32 + 1, &value);
        wide.fits(width, signedness).then(|| wide.resize(width, signedness))
    }

    /// The encoding, as an integer of the format's width.
    pub fn to_int_bits(self) -> Int {
        Int::from_u128(self.format.width(), self.bits())
    }

    /// The value encoded by the low bits of `bits`.
    pub fn from_int_bits(format: FloatFormat, bits: &Int) -> Float {
        let word = |index| bits.words().get(index).map_or(0, |&word| u128::from(word));
        Float::from_bits(format, word(1) << 64 | word(0))
    }
}
