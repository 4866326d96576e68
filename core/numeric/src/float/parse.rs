//! Reading floats from decimal text.

use num_bigint::BigUint;

use super::round::Unrounded;
use super::{Float, FloatFormat, Rounding};

/// No value of any format, and no midpoint between two, has more significant digits. Later digits only break ties.
const MAX_DIGITS: usize = 12_000;

/// Every format overflows above `10^5000` and underflows below its inverse.
const MAX_MAGNITUDE: i64 = 5_000;

impl Float {
    /// Reads a decimal literal such as `-1.5e3` as mlir-opt does: to the nearest `f64`, and from there to `format`.
    ///
    /// The formats wider than `f64` are read directly. mlir-opt drops their extra digits, so that it cannot read back
    /// what it prints.
    #[inline]
    pub fn parse(format: FloatFormat, text: &str) -> Option<Float> {
        if format.width() > FloatFormat::F64.width() {
            return Float::parse_decimal(format, text);
        }
        // The standard parser also takes `inf` and `nan`.
        let ends_like_number = matches!(text.as_bytes().last(), Some(b'0'..=b'9' | b'.'));
        text.parse().ok().filter(|_| ends_like_number).map(|value| Float::from_f64(format, value))
    }

    /// Reads a decimal number such as `-1.5e3` to the nearest value of `format`, rounding once.
    pub fn parse_decimal(format: FloatFormat, text: &str) -> Option<Float> {
        let approximation = Float::parse(FloatFormat::F64, text)?;
        let negative = approximation.is_negative();
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        // The syntax is already checked, so only its size can keep the exponent from parsing.
        let huge = if exponent.starts_with('-') { i64::MIN } else { i64::MAX };
        let exponent = exponent.parse().unwrap_or(huge);
        let decimals = mantissa.split_once('.').map_or(0, |(_, fraction)| fraction.len());
        let mut digits: Vec<u8> = mantissa.bytes().filter(u8::is_ascii_digit).skip_while(|&d| d == b'0').collect();
        let magnitude = exponent.saturating_add(digits.len() as i64 - decimals as i64);
        if digits.len() > MAX_DIGITS {
            let sticky = digits.drain(MAX_DIGITS..).any(|digit| digit != b'0');
            digits.push(b'0' + u8::from(sticky));
        }
        let integer = BigUint::parse_bytes(&digits, 10).unwrap_or_default();
        let power = magnitude.clamp(-MAX_MAGNITUDE, MAX_MAGNITUDE) - digits.len() as i64;
        let fives = BigUint::from(5u8).pow(power.unsigned_abs() as u32);
        let value = match power {
            0.. => Unrounded::from_big(negative, &(integer * fives), power),
            _ => Unrounded::quotient(negative, &integer, &fives, power),
        };
        Some(value.round(format, Rounding::NearestEven).0)
    }
}
