//! The cursor over the text, which reads tokens on demand.
//!
//! Invariant: between calls the cursor rests on the first byte of a token, or at the end. No token is
//! built ahead of time. The parser says what it hopes to see, so most tests are one byte comparison,
//! and `4x0xf32` is never mistaken for a number and an identifier.

use std::borrow::Cow;

const STARTS_WORD: u8 = 1;
const IN_WORD: u8 = 2;
const IN_NAME: u8 = 4;

/// What each byte may be part of. A word is a bare identifier; a name follows `%`, `^`, `#` or `!`.
static CLASSES: [u8; 256] = {
    let mut classes = [0; 256];
    let mut byte = 0;
    while byte < 128 {
        classes[byte] = match byte as u8 {
            b'a'..=b'z' | b'A'..=b'Z' | b'_' => STARTS_WORD | IN_WORD | IN_NAME,
            b'0'..=b'9' | b'$' | b'.' => IN_WORD | IN_NAME,
            b'-' => IN_NAME,
            _ => 0,
        };
        byte += 1;
    }
    classes
};

#[inline(always)]
pub(super) fn starts_word(byte: u8) -> bool {
    byte.is_ascii_alphabetic() || byte == b'_'
}

#[inline(always)]
pub(super) fn continues_word(byte: u8) -> bool {
    CLASSES[usize::from(byte)] & IN_WORD != 0
}

/// The powers of ten that an `f64` holds exactly.
static POWERS_OF_TEN: [f64; 23] = {
    let (mut powers, mut exponent) = ([1.0; 23], 1);
    while exponent < powers.len() {
        powers[exponent] = powers[exponent - 1] * 10.0;
        exponent += 1;
    }
    powers
};

/// The value of each hexadecimal digit, and 255 for any other byte.
static HEX_DIGITS: [u8; 256] = {
    let mut values = [u8::MAX; 256];
    let mut byte = 0;
    while byte < 128 {
        if let Some(value) = (byte as u8 as char).to_digit(16) {
            values[byte] = value as u8;
        }
        byte += 1;
    }
    values
};

/// The bytes that a string of the form `0x0A1B...` spells.
pub(super) fn decode_hex(text: &[u8]) -> Option<Vec<u8>> {
    let (pairs, []) = text.strip_prefix(b"0x")?.as_chunks::<2>() else { return None };
    let mut seen = 0;
    let decode = |&[high, low]: &[u8; 2]| {
        let (high, low) = (HEX_DIGITS[usize::from(high)], HEX_DIGITS[usize::from(low)]);
        seen |= high | low;
        high << 4 | low
    };
    let bytes = pairs.iter().map(decode).collect();
    (seen < 16).then_some(bytes)
}

/// A malformed token: the offset of the fault, and what it is.
pub(super) struct LexError(pub(super) usize, pub(super) &'static str);

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum NumberKind {
    Decimal,
    Hex,
    Float,
}

/// A numeric literal without its sign.
#[derive(Clone, Copy)]
pub(super) struct Number<'s> {
    pub(super) kind: NumberKind,
    pub(super) text: &'s str,
    /// The value of an integer that fits.
    pub(super) small: Option<u64>,
    /// The value of a float that is short enough to be found at once.
    pub(super) nearest: Option<f64>,
    pub(super) offset: usize,
}

#[derive(Clone, Copy)]
pub(super) struct Lexer<'s> {
    bytes: &'s [u8],
    /// `bytes`, with whatever is not UTF-8 replaced byte for byte.
    text: &'s str,
    offset: usize,
    /// The byte at `offset`, or 0 at the end. A NUL in the text is white space.
    next: u8,
    line: u32,
    line_start: usize,
}

impl<'s> Lexer<'s> {
    pub(super) fn new(bytes: &'s [u8], text: &'s str, first_line: u32) -> Self {
        let mut lexer = Self { bytes, text, offset: 0, next: 0, line: first_line, line_start: 0 };
        lexer.skip_blanks(0);
        lexer
    }

    /// A cursor that sees only the whole lines in `range`, the first of which has the number `line`.
    pub(super) fn lines(&self, range: std::ops::Range<usize>, line: u32) -> Self {
        let (bytes, text) = (&self.bytes[..range.end], &self.text[..range.end]);
        let mut lexer = Self { bytes, text, offset: 0, next: 0, line, line_start: range.start };
        lexer.skip_blanks(range.start);
        lexer
    }

    /// Moves to the token that another cursor over the same text is at.
    pub(super) fn catch_up_with(&mut self, other: &Self) {
        *self = Self { bytes: self.bytes, text: self.text, ..*other };
    }

    /// Moves to the first token on a later line.
    pub(super) fn skip_line(&mut self) {
        let rest = &self.bytes[self.offset..];
        self.skip_blanks(self.offset + memchr::memchr(b'\n', rest).unwrap_or(rest.len()));
    }

    #[inline(always)]
    pub(super) fn offset(&self) -> usize {
        self.offset
    }

    /// The first byte of the next token, or 0 at the end.
    #[inline(always)]
    pub(super) fn peek(&self) -> u8 {
        self.next
    }

    #[inline(always)]
    pub(super) fn byte_at(&self, offset: usize) -> u8 {
        self.bytes.get(offset).copied().unwrap_or(0)
    }

    /// The eight bytes at `offset`, the first lowest, with zeros past the end.
    #[inline(always)]
    pub(super) fn word_at(&self, offset: usize) -> u64 {
        match self.bytes[offset..].first_chunk() {
            Some(&bytes) => u64::from_le_bytes(bytes),
            None => self.bytes[offset..].iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte)),
        }
    }

    /// The byte `distance` past the start of the next token.
    #[inline(always)]
    pub(super) fn ahead(&self, distance: usize) -> u8 {
        self.byte_at(self.offset + distance)
    }

    #[inline(always)]
    pub(super) fn slice(&self, start: usize, end: usize) -> &'s str {
        &self.text[start..end]
    }

    #[inline(always)]
    pub(super) fn raw(&self, start: usize, end: usize) -> &'s [u8] {
        &self.bytes[start..end]
    }

    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    /// Moves to the first token at or after `offset`. No line may end between the cursor and `offset`.
    #[inline(always)]
    pub(super) fn advance_to(&mut self, mut offset: usize) {
        let mut byte = self.byte_at(offset);
        if byte == b' ' {
            offset += 1;
            byte = self.byte_at(offset);
        }
        if byte > b' ' && byte != b'/' {
            (self.offset, self.next) = (offset, byte);
        } else {
            self.skip_blanks(offset);
        }
    }

    /// Moves past `length` bytes of the next token.
    #[inline(always)]
    pub(super) fn bump(&mut self, length: usize) {
        self.advance_to(self.offset + length);
    }

    /// Moves to the first token at or after `offset`, which may be lines ahead.
    pub(super) fn jump_to(&mut self, offset: usize) {
        let start = self.offset;
        for index in memchr::memchr_iter(b'\n', &self.bytes[start..offset]) {
            self.start_line(start + index + 1);
        }
        self.advance_to(offset);
    }

    #[inline(always)]
    fn start_line(&mut self, offset: usize) {
        self.line = self.line.wrapping_add(1);
        self.line_start = offset;
    }

    #[inline(never)]
    fn skip_blanks(&mut self, mut offset: usize) {
        let bytes = self.bytes;
        self.next = loop {
            let Some(&byte) = bytes.get(offset) else { break 0 };
            match byte {
                b'\n' => {
                    offset += 1;
                    self.start_line(offset);
                    // Indentation is a fifth of a typical file, so it is measured eight bytes at a time.
                    while let Some(chunk) = bytes[offset..].first_chunk::<8>() {
                        let spaces = (u64::from_le_bytes(*chunk) ^ u64::from_le_bytes([b' '; 8])).trailing_zeros() / 8;
                        offset += spaces as usize;
                        if spaces < 8 {
                            break;
                        }
                    }
                }
                b'/' if bytes.get(offset + 1) == Some(&b'/') => {
                    offset = memchr::memchr2(b'\n', b'\r', &bytes[offset..]).map_or(bytes.len(), |end| offset + end);
                }
                b' ' | b'\t' | b'\r' | 0 => offset += 1,
                _ => break byte,
            }
        };
        self.offset = offset;
    }

    /// Whether the next token is the punctuation or keyword `token`.
    #[inline(always)]
    pub(super) fn at(&self, token: &str) -> bool {
        match *token.as_bytes() {
            [] => false,
            [b'-'] => self.next == b'-' && self.ahead(1) != b'>',
            [b'{'] => self.next == b'{' && (self.ahead(1) != b'-' || self.ahead(2) != b'#'),
            [first] => self.next == first && !(starts_word(first) && continues_word(self.ahead(1))),
            [first, second, ..] => {
                self.next == first
                    && self.ahead(1) == second
                    && self.bytes[self.offset..].starts_with(token.as_bytes())
                    && !(starts_word(first) && continues_word(self.ahead(token.len())))
            }
        }
    }

    #[inline(always)]
    pub(super) fn eat(&mut self, token: &str) -> bool {
        let found = self.at(token);
        if found {
            self.bump(token.len());
        }
        found
    }

    #[inline(always)]
    fn end_of_class(&self, mut offset: usize, class: u8) -> usize {
        while self.bytes.get(offset).is_some_and(|&byte| CLASSES[usize::from(byte)] & class != 0) {
            offset += 1;
        }
        offset
    }

    #[inline(always)]
    fn end_of_digits(&self, mut offset: usize) -> usize {
        while self.bytes.get(offset).is_some_and(u8::is_ascii_digit) {
            offset += 1;
        }
        offset
    }

    /// The end of the bare identifier at `offset`, which is `offset` if there is none.
    #[inline(always)]
    pub(super) fn end_of_word(&self, offset: usize) -> usize {
        let starts = CLASSES[usize::from(self.byte_at(offset))] & STARTS_WORD != 0;
        if starts { self.end_of_class(offset + 1, IN_WORD) } else { offset }
    }

    /// The next token if it is a bare identifier, and otherwise the empty string.
    #[inline(always)]
    pub(super) fn peek_word(&self) -> &'s str {
        self.slice(self.offset, self.end_of_word(self.offset))
    }

    /// The end of the name after the sigil at `offset`: digits only, or any name that starts otherwise.
    #[inline(always)]
    pub(super) fn end_of_name(&self, offset: usize) -> usize {
        if self.byte_at(offset + 1).is_ascii_digit() {
            self.end_of_digits(offset + 2)
        } else {
            self.end_of_class(offset + 1, IN_NAME)
        }
    }

    /// The value and the end of the decimal digits at `start`. The value is `None` if it needs over 64 bits.
    #[inline(always)]
    pub(super) fn decimal_at(&self, start: usize) -> (Option<u64>, usize) {
        let (mut value, mut end) = (0u64, start);
        while let Some(digit) = self.bytes.get(end).map(|byte| byte.wrapping_sub(b'0')).filter(|&digit| digit < 10) {
            value = value.wrapping_mul(10).wrapping_add(digit.into());
            end += 1;
        }
        (if end - start < 20 { Some(value) } else { self.slice(start, end).parse().ok() }, end)
    }

    /// Reads a number, if one is next.
    #[inline]
    pub(super) fn number(&mut self) -> Option<Number<'s>> {
        if !self.next.is_ascii_digit() {
            return None;
        }
        let offset = self.offset;
        let (mut small, mut end) = self.decimal_at(offset);
        let (mut kind, mut nearest) = (NumberKind::Decimal, None);
        match self.byte_at(end) {
            b'.' => {
                (nearest, end) = self.fraction_at(end, small.take());
                kind = NumberKind::Float;
            }
            b'x' if end == offset + 1 && self.next == b'0' && self.byte_at(end + 1).is_ascii_hexdigit() => {
                let start = end + 1;
                kind = NumberKind::Hex;
                end = start + self.bytes[start..].iter().take_while(|byte| byte.is_ascii_hexdigit()).count();
                small = u64::from_str_radix(self.slice(start, end), 16).ok();
            }
            _ => {}
        }
        self.advance_to(end);
        Some(Number { kind, text: self.slice(offset, end), small, nearest, offset })
    }

    /// The end of the float whose point is at `point` and follows `whole`, and its value if that is easy to find.
    fn fraction_at(&self, point: usize, whole: Option<u64>) -> (Option<f64>, usize) {
        let (fraction, mut end) = self.decimal_at(point + 1);
        let (decimals, mut exponent) = (end - point - 1, Some(0));
        if matches!(self.byte_at(end), b'e' | b'E') {
            let sign = self.byte_at(end + 1);
            let digits = end + 1 + usize::from(matches!(sign, b'+' | b'-'));
            if let (magnitude, after) = self.decimal_at(digits)
                && after > digits
            {
                exponent =
                    magnitude.filter(|&it| it < 100).map(|it| if sign == b'-' { -(it as i64) } else { it as i64 });
                end = after;
            }
        }
        // If the digits and the power of ten are both exact as floats, one operation on them rounds correctly.
        let nearest = || {
            let scale = *POWERS_OF_TEN[..16].get(decimals)? as u64;
            let digits = whole?.checked_mul(scale)?.checked_add(fraction?).filter(|&it| it < 1 << 53)? as f64;
            let exponent = exponent? - decimals as i64;
            let power = POWERS_OF_TEN.get(exponent.unsigned_abs() as usize)?;
            Some(if exponent < 0 { digits / power } else { digits * power })
        };
        (nearest(), end)
    }

    /// The content of the string whose opening quote is at `quote`, and the offset after its closing quote.
    pub(super) fn string_at(&self, quote: usize) -> Result<(Cow<'s, [u8]>, usize), LexError> {
        const UNTERMINATED: &str = "expected '\"' in string literal";
        let (mut decoded, mut start) = (Vec::new(), quote + 1);
        loop {
            let rest = &self.bytes[start..];
            let length = memchr::memchr3(b'"', b'\\', b'\n', rest).ok_or(LexError(self.len(), UNTERMINATED))?;
            let stop = start + length;
            match rest[length] {
                b'\n' => return Err(LexError(stop, UNTERMINATED)),
                b'"' if start == quote + 1 => return Ok((Cow::Borrowed(&rest[..length]), stop + 1)),
                b'"' => {
                    decoded.extend_from_slice(&rest[..length]);
                    return Ok((Cow::Owned(decoded), stop + 1));
                }
                _ => decoded.extend_from_slice(&rest[..length]),
            }
            let (byte, length) = match self.byte_at(stop + 1) {
                byte @ (b'"' | b'\\') => (byte, 2),
                b'n' => (b'\n', 2),
                b't' => (b'\t', 2),
                high => match [high, self.byte_at(stop + 2)].map(|digit| HEX_DIGITS[usize::from(digit)]) {
                    [high @ ..16, low @ ..16] => (high << 4 | low, 3),
                    _ => return Err(LexError(stop, "unknown escape in string literal")),
                },
            };
            decoded.push(byte);
            start = stop + length;
        }
    }

    /// The offset of the next `>` outside strings and comments.
    pub(super) fn find_closing_angle(&self) -> Option<usize> {
        let mut offset = self.offset;
        loop {
            offset += memchr::memchr3(b'>', b'"', b'/', &self.bytes[offset..])?;
            offset = match self.bytes[offset] {
                b'>' => return Some(offset),
                b'"' => self.string_at(offset).ok()?.1,
                _ => offset + memchr::memchr(b'\n', &self.bytes[offset..])?,
            };
        }
    }

    /// The offset after the `>` that matches the `<` at `open`. Between them brackets must balance,
    /// outside strings and but for the `>` of an arrow.
    pub(super) fn end_of_angle_brackets(&self, open: usize) -> Result<usize, LexError> {
        let (mut closers, mut offset) = (smallvec::SmallVec::<[u8; 16]>::new(), open);
        let unbalanced = |closer: Option<u8>| {
            let message = match closer {
                Some(b')') => "unbalanced '(' character in pretty dialect name",
                Some(b']') => "unbalanced '[' character in pretty dialect name",
                Some(b'}') => "unbalanced '{' character in pretty dialect name",
                _ => "unbalanced '<' character in pretty dialect name",
            };
            LexError(open, message)
        };
        loop {
            let Some(&byte) = self.bytes.get(offset) else { return Err(unbalanced(closers.pop())) };
            offset += 1;
            match byte {
                b'<' => closers.push(b'>'),
                b'(' => closers.push(b')'),
                b'[' => closers.push(b']'),
                b'{' => closers.push(b'}'),
                b'-' if self.byte_at(offset) == b'>' => offset += 1,
                b'"' => offset = self.string_at(offset - 1)?.1,
                b'>' | b')' | b']' | b'}' => match closers.pop() {
                    closer if closer != Some(byte) => return Err(unbalanced(closer)),
                    _ if closers.is_empty() => return Ok(offset),
                    _ => {}
                },
                _ => {}
            }
        }
    }

    /// The line and column of `offset`, from 1. It takes time in proportion to the distance from the cursor.
    #[inline]
    pub(super) fn line_and_column(&self, offset: usize) -> (u32, u32) {
        let on_this_line = (self.line_start..=self.offset).contains(&offset);
        let (line, start) = if on_this_line { (self.line, self.line_start) } else { self.line_of(offset) };
        (line, (offset - start + 1) as u32)
    }

    /// The number and the start of the line that holds `offset`.
    #[cold]
    fn line_of(&self, offset: usize) -> (u32, usize) {
        let breaks = |from, to| memchr::memchr_iter(b'\n', &self.bytes[from..to]).count() as u32;
        let line = match offset < self.offset {
            true => self.line.wrapping_sub(breaks(offset, self.offset)),
            false => self.line.wrapping_add(breaks(self.offset, offset)),
        };
        (line, memchr::memrchr(b'\n', &self.bytes[..offset]).map_or(0, |end| end + 1))
    }

    /// Where a missing token belongs: just after the previous token, even if that is lines back.
    #[cold]
    pub(super) fn end_of_previous_token(&self) -> usize {
        let mut before = &self.bytes[..self.offset];
        loop {
            let start = memchr::memrchr(b'\n', before).map_or(0, |end| end + 1);
            let mut line = &before[start..];
            if before.len() < self.offset || self.next == 0 {
                line = &line[..start_of_comment(line)];
            }
            match (line.trim_ascii_end().len(), start) {
                (0, 0) => return self.offset,
                (0, _) => before = &before[..start - 1],
                (length, _) => return start + length,
            }
        }
    }

    /// The next token in words, for an error message.
    #[cold]
    pub(super) fn describe_next(&self) -> String {
        let end = match self.next {
            0 => return "the end of the input".into(),
            b'"' => return "a string".into(),
            b'%' | b'^' | b'#' | b'!' | b'@' => self.end_of_name(self.offset),
            b'-' if self.ahead(1) == b'>' => self.offset + 2,
            byte if continues_word(byte) => self.end_of_class(self.offset, IN_WORD),
            _ => {
                let character = self.text[self.offset..].chars().next().unwrap_or_default();
                return match self.next {
                    byte if character == '?' && byte != b'?' => format!("the byte 0x{byte:02X}, which is not UTF-8"),
                    byte if byte.is_ascii_graphic() => format!("'{character}'"),
                    _ => format!("the character U+{:04X}", u32::from(character)),
                };
            }
        };
        format!("'{}'", self.slice(self.offset, end.min(self.offset + 40)))
    }
}

/// The offset of the `//` that starts a comment in `line`, or its length.
fn start_of_comment(line: &[u8]) -> usize {
    let (mut in_string, mut offset) = (false, 0);
    while offset < line.len() {
        match line[offset..] {
            [b'\\', ..] if in_string => offset += 1,
            [b'"', ..] => in_string = !in_string,
            [b'/', b'/', ..] if !in_string => return offset,
            _ => {}
        }
        offset += 1;
    }
    line.len()
}
