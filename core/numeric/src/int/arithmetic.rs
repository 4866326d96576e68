//! Arithmetic, logic and comparisons on [`Int`].
//!
//! Results wrap. Where the mathematical result can be lost, an `overflowing_` method also says whether it was, and a
//! division that has no result gives `None`.

use std::cmp::Ordering;

use num_bigint::{BigInt, Sign};

use super::Signedness::{Signed, Unsigned};
use super::{Int, Signedness};

impl Int {
    /// The wrapping sum.
    pub fn add(&self, other: &Int) -> Int {
        let mut carry = false;
        self.zip_words(other, |a, b| {
            let sum;
            (sum, carry) = a.carrying_add(b, carry);
            sum
        })
    }

    /// The wrapping difference.
    pub fn sub(&self, other: &Int) -> Int {
        let mut borrow = false;
        self.zip_words(other, |a, b| {
            let difference;
            (difference, borrow) = a.borrowing_sub(b, borrow);
            difference
        })
    }

    /// The wrapping product.
    pub fn mul(&self, other: &Int) -> Int {
        self.check_width(other);
        match (self.to_u64(), other.to_u64()) {
            (Some(a), Some(b)) => Int::from_u128(self.width, u128::from(a) * u128::from(b)),
            _ if self.width <= 128 => {
                let wide = |int: &Int| u128::from(int.words[1]) << 64 | u128::from(int.words[0]);
                Int::from_u128(self.width, wide(self).wrapping_mul(wide(other)))
            }
            _ => Int::from_big(self.width, &(self.to_big(Unsigned) * other.to_big(Unsigned))),
        }
    }

    /// The wrapping negation.
    pub fn neg(&self) -> Int {
        Int::zero(self.width).sub(self)
    }

    /// The magnitude of the signed value. The smallest value is its own magnitude, which is right if read as unsigned.
    pub fn abs(&self) -> Int {
        if self.is_negative() { self.neg() } else { self.clone() }
    }

    /// The wrapping sum, and whether it wrapped.
    pub fn overflowing_add(&self, other: &Int, signedness: Signedness) -> (Int, bool) {
        let sum = self.add(other);
        let wrapped = match signedness {
            Signed => self.is_negative() == other.is_negative() && sum.is_negative() != self.is_negative(),
            Unsigned => sum.compare(self, Unsigned).is_lt(),
        };
        (sum, wrapped)
    }

    /// The wrapping difference, and whether it wrapped.
    pub fn overflowing_sub(&self, other: &Int, signedness: Signedness) -> (Int, bool) {
        let difference = self.sub(other);
        let wrapped = match signedness {
            Signed => self.is_negative() != other.is_negative() && difference.is_negative() != self.is_negative(),
            Unsigned => self.compare(other, Unsigned).is_lt(),
        };
        (difference, wrapped)
    }

    /// The wrapping product, and whether it wrapped.
    pub fn overflowing_mul(&self, other: &Int, signedness: Signedness) -> (Int, bool) {
        let product = self.full_product(other, signedness);
        (product.zext(self.width), !product.fits(self.width, signedness))
    }

    /// The upper half of the product at twice the width.
    pub fn mul_high(&self, other: &Int, signedness: Signedness) -> Int {
        self.full_product(other, signedness).lshr(self.width).zext(self.width)
    }

    /// The quotient rounded toward zero; `None` if `other` is zero or the quotient does not fit.
    pub fn div(&self, other: &Int, signedness: Signedness) -> Option<Int> {
        self.checked_div_rem(other, signedness).map(|(quotient, _)| quotient)
    }

    /// The quotient rounded down; `None` if `other` is zero or the quotient does not fit.
    pub fn floor_div(&self, other: &Int, signedness: Signedness) -> Option<Int> {
        let (quotient, remainder) = self.checked_div_rem(other, signedness)?;
        let rounded_up = !remainder.is_zero() && self.signs_differ(other, signedness);
        Some(if rounded_up { quotient.sub(&Int::one(self.width)) } else { quotient })
    }

    /// The quotient rounded up; `None` if `other` is zero or the quotient does not fit.
    pub fn ceil_div(&self, other: &Int, signedness: Signedness) -> Option<Int> {
        let (quotient, remainder) = self.checked_div_rem(other, signedness)?;
        let rounded_down = !remainder.is_zero() && !self.signs_differ(other, signedness);
        Some(if rounded_down { quotient.add(&Int::one(self.width)) } else { quotient })
    }

    /// The remainder, which has the sign of `self`; `None` if `other` is zero.
    pub fn rem(&self, other: &Int, signedness: Signedness) -> Option<Int> {
        self.wrapping_div_rem(other, signedness).map(|(_, remainder)| remainder)
    }

    /// The wrapping power, for an exponent read as unsigned. It takes two products per bit of the exponent.
    pub fn pow(&self, exponent: &Int) -> Int {
        (0..exponent.active_bits()).rev().fold(Int::one(self.width), |power, index| {
            let square = power.mul(&power);
            if exponent.bit(index) { square.mul(self) } else { square }
        })
    }

    /// Every bit flipped.
    pub fn not(&self) -> Int {
        self.zip_words(self, |a, _| !a)
    }

    /// The bits set in both.
    pub fn and(&self, other: &Int) -> Int {
        self.zip_words(other, |a, b| a & b)
    }

    /// The bits set in either.
    pub fn or(&self, other: &Int) -> Int {
        self.zip_words(other, |a, b| a | b)
    }

    /// The bits set in exactly one.
    pub fn xor(&self, other: &Int) -> Int {
        self.zip_words(other, |a, b| a ^ b)
    }

    /// Shifts left. An amount of the width or more gives zero.
    pub fn shl(&self, amount: u32) -> Int {
        self.window(-i64::from(amount))
    }

    /// Shifts right, filling with zeros. An amount of the width or more gives zero.
    pub fn lshr(&self, amount: u32) -> Int {
        self.window(amount.into())
    }

    /// Shifts right, filling with the top bit. An amount of the width or more leaves only copies of it.
    pub fn ashr(&self, amount: u32) -> Int {
        if self.is_negative() { self.not().lshr(amount).not() } else { self.lshr(amount) }
    }

    /// Shifts left, and says whether that changed the value by other than a factor of `2^amount`.
    pub fn overflowing_shl(&self, amount: u32, signedness: Signedness) -> (Int, bool) {
        (self.shl(amount), !self.fits(self.width.saturating_sub(amount), signedness))
    }

    /// The value as the amount of a shift at this width; `None` if it is the width or more.
    pub fn shift_amount(&self) -> Option<u32> {
        self.to_u64().filter(|&amount| amount < self.width.into()).map(|amount| amount as u32)
    }

    /// Orders the two values.
    pub fn compare(&self, other: &Int, signedness: Signedness) -> Ordering {
        self.check_width(other);
        let by_sign = match signedness {
            Signed => other.is_negative().cmp(&self.is_negative()),
            Unsigned => Ordering::Equal,
        };
        by_sign.then_with(|| self.words.iter().rev().cmp(other.words.iter().rev()))
    }

    /// The smaller of the two.
    pub fn minimum(&self, other: &Int, signedness: Signedness) -> Int {
        if self.compare(other, signedness).is_le() { self.clone() } else { other.clone() }
    }

    /// The larger of the two.
    pub fn maximum(&self, other: &Int, signedness: Signedness) -> Int {
        if self.compare(other, signedness).is_ge() { self.clone() } else { other.clone() }
    }

    fn check_width(&self, other: &Int) {
        assert_eq!(self.width, other.width, "the two integers differ in width");
    }

    /// Combines the words pairwise, lowest first.
    fn zip_words(&self, other: &Int, mut combine: impl FnMut(u64, u64) -> u64) -> Int {
        self.check_width(other);
        let words = self.words.iter().zip(&other.words).map(|(&a, &b)| combine(a, b)).collect();
        Int { width: self.width, words }.clear_unused_bits()
    }

    /// The `width` bits from position `start` up, with zeros outside the value.
    fn window(&self, start: i64) -> Int {
        let word = |index: i64| usize::try_from(index).ok().and_then(|index| self.words.get(index)).map_or(0, |w| *w);
        let (first, offset) = (start.div_euclid(64), start.rem_euclid(64) as u32);
        let words = (first..first + self.words.len() as i64)
            .map(|index| word(index) >> offset | word(index + 1).unbounded_shl(64 - offset))
            .collect();
        Int { width: self.width, words }.clear_unused_bits()
    }

    fn full_product(&self, other: &Int, signedness: Signedness) -> Int {
        self.resize(2 * self.width, signedness).mul(&other.resize(2 * other.width, signedness))
    }

    fn signs_differ(&self, other: &Int, signedness: Signedness) -> bool {
        signedness == Signed && self.is_negative() != other.is_negative()
    }

    fn checked_div_rem(&self, other: &Int, signedness: Signedness) -> Option<(Int, Int)> {
        let overflows = signedness == Signed && other.is_all_ones() && *self == Int::min_value(self.width, Signed);
        self.wrapping_div_rem(other, signedness).filter(|_| !overflows)
    }

    fn wrapping_div_rem(&self, other: &Int, signedness: Signedness) -> Option<(Int, Int)> {
        self.check_width(other);
        if other.is_zero() {
            return None;
        }
        if signedness == Signed {
            let (quotient, remainder) = self.abs().wrapping_div_rem(&other.abs(), Unsigned)?;
            let quotient = if self.signs_differ(other, Signed) { quotient.neg() } else { quotient };
            return Some((quotient, if self.is_negative() { remainder.neg() } else { remainder }));
        }
        if let (Some(a), Some(b)) = (self.to_u128(), other.to_u128()) {
            return Some((Int::from_u128(self.width, a / b), Int::from_u128(self.width, a % b)));
        }
        let quotient = self.to_big(Unsigned).magnitude() / other.to_big(Unsigned).magnitude();
        let quotient = Int::from_big(self.width, &BigInt::from_biguint(Sign::Plus, quotient));
        let remainder = self.sub(&quotient.mul(other));
        Some((quotient, remainder))
    }
}
