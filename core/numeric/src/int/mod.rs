//! Two's-complement integers of a fixed width: storage, conversions and bit queries.
//!
//! Invariant: an `Int` has `max(1, ceil(width / 64))` words and every bit at or above `width` is clear, so equality and
//! hashing can be derived. Only `from_words` and `clear_unused_bits` establish it.

mod arithmetic;
mod text;

use num_bigint::{BigInt, BigUint, Sign};
use smallvec::{SmallVec, smallvec};

/// How an operation reads the bits of an [`Int`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Signedness {
    /// The top bit has negative weight.
    Signed,
    /// Every bit has positive weight.
    Unsigned,
}

/// A bit pattern of 0 to [`Int::MAX_WIDTH`] bits. It has no sign of its own: operations say how they read it.
///
/// Values of up to 128 bits are stored inline, and arithmetic on up to 64 bits never allocates. Operations on two
/// integers panic if their widths differ.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Int {
    width: u32,
    words: SmallVec<[u64; 2]>,
}

impl Int {
    /// The widest integer that terrace accepts in its input.
    pub const MAX_WIDTH: u32 = 65_536;

    /// Zero.
    #[inline]
    pub fn zero(width: u32) -> Int {
        Int::from_u64(width, 0)
    }

    /// One (which is zero at width 0).
    pub fn one(width: u32) -> Int {
        Int::from_u64(width, 1)
    }

    /// All bits set: -1, or the largest unsigned value.
    pub fn all_ones(width: u32) -> Int {
        Int::from_i64(width, -1)
    }

    /// The smallest value of this width.
    pub fn min_value(width: u32, signedness: Signedness) -> Int {
        match signedness {
            Signedness::Signed => Int::one(width).shl(width.saturating_sub(1)),
            Signedness::Unsigned => Int::zero(width),
        }
    }

    /// The largest value of this width.
    pub fn max_value(width: u32, signedness: Signedness) -> Int {
        Int::min_value(width, signedness).not()
    }

    /// The one-bit integer for `value`.
    pub fn from_bool(value: bool) -> Int {
        Int::from_u64(1, value.into())
    }

    /// Takes little-endian words, zero-extended or truncated to `width`.
    #[inline]
    pub fn from_words(width: u32, words: &[u64]) -> Int {
        Int::extended(width, words, 0)
    }

    /// Zero-extends or truncates `value` to `width`.
    #[inline]
    pub fn from_u64(width: u32, value: u64) -> Int {
        Int::extended(width, &[value], 0)
    }

    /// Sign-extends or truncates `value` to `width`.
    #[inline]
    pub fn from_i64(width: u32, value: i64) -> Int {
        Int::extended(width, &[value as u64], (value >> 63) as u64)
    }

    /// Zero-extends or truncates `value` to `width`.
    pub fn from_u128(width: u32, value: u128) -> Int {
        Int::extended(width, &[value as u64, (value >> 64) as u64], 0)
    }

    /// Takes little-endian bytes, zero-extended or truncated to `width`.
    pub fn from_le_bytes(width: u32, bytes: &[u8]) -> Int {
        let mut int = Int::zero(width);
        for (word, chunk) in int.words.iter_mut().zip(bytes.chunks(8)) {
            *word = chunk.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
        }
        int.clear_unused_bits()
    }

    /// Appends `ceil(width / 8)` little-endian bytes.
    pub fn write_le_bytes(&self, out: &mut Vec<u8>) {
        let end = out.len() + self.width.div_ceil(8) as usize;
        for word in &self.words {
            out.extend_from_slice(&word.to_le_bytes());
        }
        out.truncate(end);
    }

    /// The number of bits.
    #[inline]
    pub fn width(&self) -> u32 {
        self.width
    }

    /// The little-endian words: at least one, with the bits above the width clear.
    #[inline]
    pub fn words(&self) -> &[u64] {
        &self.words
    }

    /// The value read as signed, if it fits. A set one-bit integer is -1.
    #[inline]
    pub fn to_i64(&self) -> Option<i64> {
        match self.width {
            0 => Some(0),
            1..=64 => Some((self.words[0] << (64 - self.width)) as i64 >> (64 - self.width)),
            _ => self.fits(64, Signedness::Signed).then(|| self.words[0] as i64),
        }
    }

    /// The value read as unsigned, if it fits.
    #[inline]
    pub fn to_u64(&self) -> Option<u64> {
        self.words[1..].iter().all(|&word| word == 0).then(|| self.words[0])
    }

    /// The value read as unsigned, if it fits.
    pub fn to_u128(&self) -> Option<u128> {
        let high = self.words.get(1).copied().unwrap_or(0);
        (self.active_bits() <= 128).then(|| u128::from(high) << 64 | u128::from(self.words[0]))
    }

    /// Whether no bit is set.
    #[inline]
    pub fn is_zero(&self) -> bool {
        self.words.iter().all(|&word| word == 0)
    }

    /// Whether only the lowest bit is set.
    pub fn is_one(&self) -> bool {
        self.to_u64() == Some(1)
    }

    /// Whether every bit is set.
    pub fn is_all_ones(&self) -> bool {
        self.count_ones() == self.width
    }

    /// Whether the top bit is set.
    #[inline]
    pub fn is_negative(&self) -> bool {
        self.width > 0 && self.bit(self.width - 1)
    }

    /// Whether exactly one bit is set.
    pub fn is_power_of_two(&self) -> bool {
        self.count_ones() == 1
    }

    /// The bit of weight `2^index`; clear above the width.
    #[inline]
    pub fn bit(&self, index: u32) -> bool {
        self.words.get(index as usize / 64).is_some_and(|word| word >> (index % 64) & 1 == 1)
    }

    /// The number of set bits.
    pub fn count_ones(&self) -> u32 {
        self.words.iter().map(|word| word.count_ones()).sum()
    }

    /// The position above the highest set bit; 0 for zero.
    pub fn active_bits(&self) -> u32 {
        let top = self.words.iter().rposition(|&word| word != 0);
        top.map_or(0, |index| 64 * (index as u32 + 1) - self.words[index].leading_zeros())
    }

    /// The number of clear bits above the highest set one; the width for zero.
    pub fn leading_zeros(&self) -> u32 {
        self.width - self.active_bits()
    }

    /// The number of clear bits below the lowest set one; the width for zero.
    pub fn trailing_zeros(&self) -> u32 {
        let lowest = self.words.iter().position(|&word| word != 0);
        lowest.map_or(self.width, |index| 64 * index as u32 + self.words[index].trailing_zeros())
    }

    /// Whether resizing to `width` keeps the value.
    pub fn fits(&self, width: u32, signedness: Signedness) -> bool {
        match signedness {
            Signedness::Unsigned => self.active_bits() <= width,
            Signedness::Signed if self.is_negative() => self.not().active_bits() < width,
            Signedness::Signed => self.is_zero() || self.active_bits() < width,
        }
    }

    /// Extends or truncates to `width`.
    pub fn resize(&self, width: u32, signedness: Signedness) -> Int {
        match signedness {
            Signedness::Signed if self.is_negative() => Int::from_words(width, &self.not().words).not(),
            _ => Int::from_words(width, &self.words),
        }
    }

    /// Zero-extends or truncates to `width`.
    pub fn zext(&self, width: u32) -> Int {
        self.resize(width, Signedness::Unsigned)
    }

    /// Sign-extends or truncates to `width`.
    pub fn sext(&self, width: u32) -> Int {
        self.resize(width, Signedness::Signed)
    }

    #[inline]
    fn extended(width: u32, low: &[u64], fill: u64) -> Int {
        if width <= 64 {
            let word = low.first().copied().unwrap_or(fill) & u64::MAX.unbounded_shr(64 - width);
            return Int { width, words: SmallVec::from_buf_and_len([word, 0], 1) };
        }
        let mut words: SmallVec<_> = smallvec![fill; width.div_ceil(64) as usize];
        words.iter_mut().zip(low).for_each(|(word, &given)| *word = given);
        Int { width, words }.clear_unused_bits()
    }

    fn clear_unused_bits(mut self) -> Int {
        let last = self.words.len() - 1;
        self.words[last] &= u64::MAX.unbounded_shr(64 * (last as u32 + 1) - self.width);
        self
    }

    /// Wraps `value` to `width` bits.
    pub(crate) fn from_big(width: u32, value: &BigInt) -> Int {
        let magnitude = Int::from_words(width, &value.magnitude().to_u64_digits());
        if value.sign() == Sign::Minus { magnitude.neg() } else { magnitude }
    }

    pub(crate) fn to_big(&self, signedness: Signedness) -> BigInt {
        if signedness == Signedness::Signed && self.is_negative() {
            return -self.neg().to_big(Signedness::Unsigned);
        }
        BigUint::new(self.words.iter().flat_map(|&word| [word as u32, (word >> 32) as u32]).collect()).into()
    }
}
