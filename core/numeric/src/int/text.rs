//! Reading and writing [`Int`] in decimal and hexadecimal.

use std::fmt::{self, Write};

use num_bigint::BigUint;

use super::{Int, Signedness};

impl Int {
    /// Reads an unsigned literal: decimal digits, or `0x` and hexadecimal digits. Gives `None` if the text is malformed
    /// or the value needs more than `width` bits.
    pub fn parse(width: u32, text: &str) -> Option<Int> {
        let (digits, radix) = text.strip_prefix("0x").map_or((text, 10), |digits| (digits, 16));
        if digits.is_empty() || !digits.chars().all(|digit| digit.is_digit(radix)) {
            return None;
        }
        if let Ok(value) = u64::from_str_radix(digits, radix) {
            return (64 - value.leading_zeros() <= width).then(|| Int::from_u64(width, value));
        }
        // Each digit adds at least three bits. Checking that first bounds the quadratic conversion.
        let digits = digits.trim_start_matches('0');
        if digits.len() > width as usize / 3 + 1 {
            return None;
        }
        let value = BigUint::parse_bytes(digits.as_bytes(), radix)?;
        (value.bits() <= width.into()).then(|| Int::from_words(width, &value.to_u64_digits()))
    }

    /// Reads the literal of an integer attribute: [`Int::parse`], negated if a minus sign came before it.
    ///
    /// The value must be in the range of `signedness`. `None` stands for a signless type, which takes both ranges.
    pub fn parse_literal(width: u32, signedness: Option<Signedness>, negative: bool, text: &str) -> Option<Int> {
        let magnitude = Int::parse(width, text)?;
        if negative {
            let value = magnitude.neg();
            return (signedness != Some(Signedness::Unsigned) && value.is_negative()).then_some(value);
        }
        (signedness != Some(Signedness::Signed) || !magnitude.is_negative()).then_some(magnitude)
    }

    /// Appends the value in decimal.
    pub fn write_decimal(&self, signedness: Signedness, out: &mut String) {
        if signedness == Signedness::Signed && self.is_negative() {
            out.push('-');
            return self.neg().write_decimal(Signedness::Unsigned, out);
        }
        match self.to_u64() {
            Some(value) => write!(out, "{value}"),
            None => write!(out, "{}", self.to_big(Signedness::Unsigned)),
        }
        .expect("writing to a string cannot fail");
    }

    /// The value in decimal.
    pub fn to_decimal(&self, signedness: Signedness) -> String {
        let mut text = String::new();
        self.write_decimal(signedness, &mut text);
        text
    }

    /// Appends `0x` and the bits in upper-case hexadecimal, without leading zeros.
    pub fn write_hex(&self, out: &mut String) {
        out.push_str("0x");
        let nibble = |index: u32| self.words[index as usize / 16] >> (index % 16 * 4) & 15;
        let count = self.active_bits().div_ceil(4).max(1);
        out.extend((0..count).rev().map(|index| char::from(b"0123456789ABCDEF"[nibble(index) as usize])));
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{} : i{}", self.to_decimal(Signedness::Signed), self.width)
    }
}
