//! Floats of every format, held as their bits.
//!
//! Every operation takes a value apart into a [`Class`], computes exactly, and rounds once in `round.rs`. Host floats
//! stand in only where they are known to give the same bits.

mod arithmetic;
mod convert;
mod format;
mod parse;
mod print;
mod round;

use std::cmp::Ordering;

pub use format::FloatFormat;
use format::Specials;
pub use round::{Rounding, Status};

/// A value of some [`FloatFormat`]. `==` compares the format and the bits; [`Float::compare`] compares numbers.
///
/// Operations on several floats panic if their formats differ.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Float {
    format: FloatFormat,
    /// Two words rather than a `u128`, whose alignment would make the struct a third larger.
    words: [u64; 2],
}

/// What a float is, apart from its sign.
#[derive(Clone, Copy)]
enum Class {
    /// `significand * 2^exponent`.
    Finite {
        significand: u128,
        exponent: i32,
    },
    Infinite,
    /// The payload is aligned to the top, so that its highest bit is the quiet bit.
    Nan {
        payload: u128,
    },
}

const QUIET: u128 = 1 << 127;

/// The lowest `count` bits.
fn low_bits(count: u32) -> u128 {
    u128::MAX.unbounded_shr(128 - count)
}

impl Float {
    /// The value with this encoding. Bits above the format's width are ignored.
    #[inline]
    pub fn from_bits(format: FloatFormat, bits: u128) -> Float {
        let bits = bits & low_bits(format.width());
        Float { format, words: [bits as u64, (bits >> 64) as u64] }
    }

    /// The encoding.
    #[inline]
    pub fn bits(self) -> u128 {
        u128::from(self.words[1]) << 64 | u128::from(self.words[0])
    }

    /// The format.
    #[inline]
    pub fn format(self) -> FloatFormat {
        self.format
    }

    /// Positive zero, or the smallest value of a format without zero.
    pub fn zero(format: FloatFormat) -> Float {
        Float::from_bits(format, 0)
    }

    /// One.
    pub fn one(format: FloatFormat) -> Float {
        Float::from_f64(format, 1.0)
    }

    /// An infinity. A format without them gives NaN, or failing that its largest value.
    pub fn infinity(format: FloatFormat, negative: bool) -> Float {
        match format.layout().specials {
            Specials::Ieee => Float::with_top_exponent(format, 0).with_sign(negative),
            Specials::None => Float::largest(format, negative),
            _ => Float::nan(format).with_sign(negative),
        }
    }

    /// The positive quiet NaN without payload. A format without NaN gives zero.
    pub fn nan(format: FloatFormat) -> Float {
        Float::nan_with_payload(format, QUIET)
    }

    /// The least positive value that is not subnormal.
    pub fn smallest_normal(format: FloatFormat) -> Float {
        let explicit_bit = u128::from(format == FloatFormat::F80) << 63;
        Float::from_bits(format, u128::from(format.has_sign()) << format.fraction_bits() | explicit_bit)
    }

    /// The finite value of the largest magnitude.
    pub fn largest(format: FloatFormat, negative: bool) -> Float {
        let all_ones = low_bits(format.width()) & !format.sign_mask();
        let bits = match format.layout().specials {
            Specials::Ieee => all_ones - (1 << format.fraction_bits()),
            Specials::NanIsAllOnes => all_ones - 1,
            Specials::NanIsNegativeZero | Specials::None => all_ones,
        };
        Float::from_bits(format, bits).with_sign(negative)
    }

    /// Whether this is a zero of either sign.
    pub fn is_zero(self) -> bool {
        matches!(self.class(), Class::Finite { significand: 0, .. })
    }

    /// Whether this is exactly one.
    pub fn is_one(self) -> bool {
        self == Float::one(self.format)
    }

    /// Whether this is a NaN.
    pub fn is_nan(self) -> bool {
        matches!(self.class(), Class::Nan { .. })
    }

    /// Whether this is an infinity of either sign.
    pub fn is_infinite(self) -> bool {
        matches!(self.class(), Class::Infinite)
    }

    /// Whether this is neither an infinity nor a NaN.
    pub fn is_finite(self) -> bool {
        matches!(self.class(), Class::Finite { .. })
    }

    /// Whether this is finite and neither zero nor subnormal.
    pub fn is_normal(self) -> bool {
        matches!(self.class(), Class::Finite { significand, .. } if significand >> (self.format.precision() - 1) == 1)
    }

    /// Whether the sign bit is set, as it is for the negative zero.
    pub fn is_negative(self) -> bool {
        self.bits() & self.format.sign_mask() != 0
    }

    /// The same magnitude with the given sign, if the format has such a value; otherwise the value unchanged.
    pub fn with_sign(self, negative: bool) -> Float {
        let sign = self.format.sign_mask();
        let magnitude = self.bits() & !sign;
        if magnitude == 0 && !self.format.has_negative_zero() {
            return self;
        }
        Float::from_bits(self.format, if negative { magnitude | sign } else { magnitude })
    }

    /// The value with its sign cleared.
    pub fn abs(self) -> Float {
        self.with_sign(false)
    }

    /// Orders the two numbers; `None` if either is a NaN. The two zeros are equal.
    ///
    /// # Panics
    /// If the formats differ.
    pub fn compare(self, other: Float) -> Option<Ordering> {
        assert_eq!(self.format, other.format, "the two floats differ in format");
        let key = |float: Float| {
            let magnitude = match float.class() {
                Class::Finite { significand: 0, .. } => return Some((0, 0)),
                Class::Finite { significand, exponent } => (i128::from(exponent) + (1 << 20), significand as i128),
                Class::Infinite => (i128::MAX, 0),
                Class::Nan { .. } => return None,
            };
            Some(if float.is_negative() { (-magnitude.0, -magnitude.1) } else { magnitude })
        };
        Some(key(self)?.cmp(&key(other)?))
    }

    #[inline]
    fn class(self) -> Class {
        let (format, layout) = (self.format, self.format.layout());
        let magnitude = self.bits() & !format.sign_mask();
        let biased = (magnitude >> format.fraction_bits()) as i32;
        let leading_bit = 1 << (layout.precision - 1);
        let fraction = magnitude & (leading_bit - 1);
        // The x87 treats a stored leading bit that contradicts the exponent as invalid.
        let unnormal = format == FloatFormat::F80 && biased != 0 && magnitude & leading_bit == 0;
        match layout.specials {
            Specials::Ieee if unnormal || biased == (1 << layout.exponent_bits) - 1 => {
                return match fraction {
                    0 if !unnormal => Class::Infinite,
                    _ => Class::Nan { payload: fraction << (129 - layout.precision) },
                };
            }
            Specials::NanIsAllOnes if magnitude == low_bits(layout.exponent_bits + format.fraction_bits()) => {
                return Class::Nan { payload: QUIET };
            }
            Specials::NanIsNegativeZero if self.bits() == format.sign_mask() => return Class::Nan { payload: QUIET },
            _ => {}
        }
        let (significand, top) = match biased {
            0 if format.has_sign() => (magnitude, format.min_exponent()),
            _ => (fraction | leading_bit, biased - layout.bias),
        };
        Class::Finite { significand, exponent: top - (layout.precision as i32 - 1) }
    }

    /// The positive quiet NaN that keeps as much of a top-aligned payload as fits.
    fn nan_with_payload(format: FloatFormat, payload: u128) -> Float {
        match format.layout().specials {
            Specials::Ieee => Float::with_top_exponent(format, (payload | QUIET) >> (129 - format.precision())),
            Specials::NanIsAllOnes => Float::from_bits(format, !format.sign_mask()),
            Specials::NanIsNegativeZero => Float::from_bits(format, format.sign_mask()),
            Specials::None => Float::zero(format),
        }
    }

    fn with_top_exponent(format: FloatFormat, fraction: u128) -> Float {
        Float::from_bits(format, (!low_bits(format.precision() - 1) | fraction) & !format.sign_mask())
    }
}
