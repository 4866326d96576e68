//! Writing floats as mlir-opt prints them.
//!
//! The first of three spellings that reads back is used: six significant digits in scientific form; enough digits for
//! any value of the format, if that text has a decimal point; the bits in hexadecimal.
//!
//! The digits are not always the correctly rounded ones. mlir-opt first cuts the exact decimal expansion to a length
//! that it estimates from the expansion's size in bits, and rounds half up only if that left too many digits. So
//! matching it takes the size of the expansion, which the fast path finds without computing the expansion.

use std::fmt;

use num_bigint::BigUint;

use super::{Class, Float, FloatFormat};

const SHORT_DIGITS: u32 = 6;

/// The most zeros that the long spelling puts before its digits, counting the one before the point.
const MAX_LEADING_ZEROS: i32 = 3;

/// Every power of five that fits a `u128`.
static FIVES: [u128; 56] = {
    let mut powers = [1; 56];
    let mut index = 1;
    while index < powers.len() {
        powers[index] = powers[index - 1] * 5;
        index += 1;
    }
    powers
};

/// `digits * 10^exponent`, without trailing zeros. The digits are ASCII, in `buffer[start..end]`.
struct Decimal {
    buffer: [u8; 40],
    start: usize,
    end: usize,
    exponent: i32,
}

impl Decimal {
    /// At most `count` digits of `significand * 2^exponent`.
    fn new(significand: u128, exponent: i32, count: u32) -> Decimal {
        let mut decimal = Decimal { buffer: [b'0'; 40], start: 39, end: 40, exponent: 0 };
        if significand != 0 {
            let zeros = significand.trailing_zeros();
            let (odd, exponent) = (significand >> zeros, exponent + zeros as i32);
            let (digits, power) = cut_quickly(odd, exponent, count).unwrap_or_else(|| cut(odd, exponent, count));
            decimal.exponent = power;
            decimal.set_digits(digits);
            decimal.round_half_up(count as usize);
        }
        decimal
    }

    fn set_digits(&mut self, mut wide: u128) {
        self.start = self.end;
        while wide > u64::MAX.into() {
            self.prepend((wide % 10) as u8);
            wide /= 10;
        }
        let mut narrow = wide as u64;
        while narrow != 0 {
            self.prepend((narrow % 10) as u8);
            narrow /= 10;
        }
    }

    fn prepend(&mut self, digit: u8) {
        self.start -= 1;
        self.buffer[self.start] = b'0' + digit;
    }

    fn round_half_up(&mut self, count: usize) {
        let mut end = self.end.min(self.start + count);
        let up = end < self.end && self.buffer[end] >= b'5';
        let vanishing = if up { b'9' } else { b'0' };
        while end > self.start && self.buffer[end - 1] == vanishing {
            end -= 1;
        }
        if end == self.start {
            self.prepend(0);
        }
        self.buffer[end - 1] += u8::from(up);
        self.exponent += (self.end - end) as i32;
        self.end = end;
    }

    fn digits(&self) -> &str {
        str::from_utf8(&self.buffer[self.start..self.end]).expect("digits are ASCII")
    }

    /// The power of ten of the first digit.
    fn magnitude(&self) -> i32 {
        self.exponent + (self.end - self.start) as i32 - 1
    }

    /// Whether the nearest value of its format is `float`, whose sign is ignored.
    fn reads_back_as(&self, float: Float) -> bool {
        // Six digits tell apart all values of up to 11 bits of precision, with room to spare.
        if float.format.precision() <= 11 {
            return true;
        }
        let digits = self.buffer[self.start..self.end].iter().fold(0, |sum, digit| sum * 10 + u32::from(digit - b'0'));
        let power = self.exponent.unsigned_abs() as usize;
        // While the digits and the power of ten are exact, one host operation rounds correctly.
        let scaled = || {
            let ten_to_the_power = FIVES[power] as u64 as f64 * (1u32 << power) as f64;
            if self.exponent < 0 { f64::from(digits) / ten_to_the_power } else { f64::from(digits) * ten_to_the_power }
        };
        let text = || format!("{digits}e{}", self.exponent);
        let read = match float.format {
            FloatFormat::F32 if power <= 10 => Some(Float::from_f64(float.format, scaled())),
            FloatFormat::F64 if power <= 22 => Some(Float::from_f64(float.format, scaled())),
            FloatFormat::F32 => text().parse::<f32>().ok().map(|read| Float::from_f64(float.format, read.into())),
            _ => Float::parse(float.format, &text()),
        };
        read == Some(float.abs())
    }

    fn write_scientific(&self, min_decimals: usize, marker: char, min_exponent_digits: u32, out: &mut String) {
        let (first, rest) = self.digits().split_at(1);
        out.push_str(first);
        out.push('.');
        out.push_str(rest);
        (rest.len()..min_decimals).for_each(|_| out.push('0'));
        out.push(marker);
        out.push(if self.magnitude() < 0 { '-' } else { '+' });
        let power = self.magnitude().unsigned_abs();
        for place in (0..min_exponent_digits.max(power.max(1).ilog10() + 1)).rev() {
            out.push(char::from(b'0' + (power / 10u32.pow(place) % 10) as u8));
        }
    }

    /// Writes the long spelling for `count` digits, unless it would look like an integer.
    fn write_long(&self, count: u32, out: &mut String) -> bool {
        let (digits, magnitude) = (self.digits(), self.magnitude());
        if self.exponent > MAX_LEADING_ZEROS || magnitude >= count as i32 || magnitude < -MAX_LEADING_ZEROS {
            self.write_scientific(1, 'E', 1, out);
        } else if self.exponent >= 0 {
            return false;
        } else if magnitude >= 0 {
            let (whole, fraction) = digits.split_at(magnitude as usize + 1);
            out.extend([whole, ".", fraction]);
        } else {
            out.extend([&"0.00"[..(1 - magnitude) as usize], digits]);
        }
        true
    }
}

/// How many digits mlir-opt cuts from an expansion of `bits` bits to leave at least `count`. It takes 196/59 for the
/// bits in a digit.
fn digits_to_cut(bits: u32, count: u32) -> u32 {
    bits.saturating_sub((count * 196).div_ceil(59)) * 59 / 196
}

/// The leading digits of `odd * 2^exponent`, and the power of ten of the last one.
fn cut(odd: u128, exponent: i32, count: u32) -> (u128, i32) {
    let expansion = match exponent {
        0.. => BigUint::from(odd) << exponent,
        _ => BigUint::from(5u8).pow(exponent.unsigned_abs()) * odd,
    };
    let cut = digits_to_cut(expansion.bits() as u32, count);
    let digits = expansion / BigUint::from(10u8).pow(cut);
    (u128::try_from(digits).expect("at most 38 digits are left"), exponent.min(0) + cut as i32)
}

/// [`cut`] without long arithmetic, for values that are not extreme.
fn cut_quickly(odd: u128, exponent: i32, count: u32) -> Option<(u128, i32)> {
    let bits = match exponent {
        0.. => odd.ilog2() + 1 + exponent as u32,
        _ => expansion_bits(u64::try_from(odd).ok()?, exponent.unsigned_abs())?,
    };
    let power = exponent.min(0) + digits_to_cut(bits, count) as i32;
    // The digits are `odd * 2^(exponent - power) / 5^power`, rounded down.
    let fives = *FIVES.get(power.unsigned_abs() as usize)?;
    let scaled = if power < 0 { odd.checked_mul(fives)? } else { odd };
    let shifted = match exponent - power {
        left @ 0.. => (scaled.leading_zeros() >= left as u32).then(|| scaled << left)?,
        right => scaled.checked_shr(right.unsigned_abs())?,
    };
    Some((if power > 0 { shifted / fives } else { shifted }, power))
}

/// The size in bits of `odd * 5^power`, unless it is too near a power of two for an estimate to tell.
fn expansion_bits(odd: u64, power: u32) -> Option<u32> {
    const MARGIN: u64 = 1 << 12;
    const FRACTION: u64 = (1 << 52) - 1;
    let estimate = (power <= 200).then(|| (odd as f64 * 5f64.powi(power as i32)).to_bits())?;
    (MARGIN..FRACTION - MARGIN).contains(&(estimate & FRACTION)).then(|| (estimate >> 52) as u32 - 1022)
}

impl Float {
    /// Appends the literal that mlir-opt prints for this value. Returns whether it is hexadecimal, in which case the
    /// type must follow even where it is usually left out.
    pub fn write_literal(self, out: &mut String) -> bool {
        if let Class::Finite { significand, exponent } = self.class() {
            let start = out.len();
            if self.is_negative() {
                out.push('-');
            }
            let short = Decimal::new(significand, exponent, SHORT_DIGITS);
            if short.reads_back_as(self) {
                short.write_scientific(SHORT_DIGITS as usize, 'e', 2, out);
                return false;
            }
            let count = 2 + self.format.precision() * 59 / 196;
            if Decimal::new(significand, exponent, count).write_long(count, out) {
                return false;
            }
            out.truncate(start);
        }
        self.to_int_bits().write_hex(out);
        true
    }
}

/// The text of [`Float::write_literal`].
impl fmt::Display for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut text = String::new();
        self.write_literal(&mut text);
        formatter.write_str(&text)
    }
}

impl fmt::Debug for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{self} : {}", self.format.name())
    }
}
