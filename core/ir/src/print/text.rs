//! Words, numbers, strings and lists.

use std::fmt::Write as _;

use super::Printer;

const HEX_DIGITS: &[u8; 16] = b"0123456789ABCDEF";

#[inline]
pub(super) fn push_ascii(out: &mut String, byte: u8) {
    // The mask tells the compiler that the character takes one byte.
    out.push(char::from(byte & 0x7f));
}

/// Appends `value` in decimal.
#[inline]
pub(super) fn push_decimal(out: &mut String, mut value: u64) {
    if value < 10 {
        return push_ascii(out, b'0' + value as u8);
    }
    let mut digits = [0; 20];
    let mut start = digits.len();
    while value != 0 {
        start -= 1;
        digits[start] = b'0' + (value % 10) as u8;
        value /= 10;
    }
    digits[start..].iter().for_each(|&digit| push_ascii(out, digit));
}

/// Hands `bytes` to `sink` as pairs of hexadecimal digits, a piece at a time.
pub(super) fn hex_pieces<E>(bytes: &[u8], mut sink: impl FnMut(&str) -> Result<(), E>) -> Result<(), E> {
    // Arithmetic, unlike a table, lets the loop be vectorized.
    let digit = |nibble: u8| nibble + if nibble < 10 { b'0' } else { b'A' - 10 };
    let mut buffer = [[0; 2]; 8192];
    for piece in bytes.chunks(buffer.len()) {
        for (pair, byte) in buffer.iter_mut().zip(piece) {
            *pair = [digit(byte >> 4), digit(byte & 15)];
        }
        sink(str::from_utf8(buffer[..piece.len()].as_flattened()).expect("digits are ASCII"))?;
    }
    Ok(())
}

/// Appends `name`, changed so that it can follow a sigil. `punctuation` lists what may stay beside letters and digits.
pub(super) fn push_identifier(out: &mut String, name: &str, punctuation: &[u8]) {
    if name.starts_with(|first: char| first.is_ascii_digit()) {
        out.push('_');
    }
    for byte in name.bytes() {
        match byte {
            _ if byte.is_ascii_alphanumeric() || punctuation.contains(&byte) => push_ascii(out, byte),
            b' ' => out.push('_'),
            _ => write!(out, "{byte:X}").expect("a string takes any text"),
        }
    }
}

/// Whether `text` reads as one bare word.
pub(super) fn is_keyword(text: &str) -> bool {
    text.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_')
        && text.bytes().all(|byte| byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'.'))
}

impl Printer<'_> {
    /// Writes `text` as it is.
    #[inline]
    pub fn text(&mut self, text: &str) -> &mut Self {
        self.out.push_str(text);
        self
    }

    /// Writes `text` if `condition` holds.
    #[inline]
    pub fn text_if(&mut self, condition: bool, text: &str) -> &mut Self {
        if condition { self.text(text) } else { self }
    }

    /// Writes a signed number.
    pub fn int(&mut self, value: i64) -> &mut Self {
        self.text_if(value < 0, "-").uint(value.unsigned_abs())
    }

    /// Writes an unsigned number.
    pub fn uint(&mut self, value: u64) -> &mut Self {
        push_decimal(&mut self.out, value);
        self
    }

    /// Writes a size, stride or offset: a number, or `?` if it is dynamic.
    pub fn size(&mut self, value: i64) -> &mut Self {
        if value == crate::DYNAMIC { self.text("?") } else { self.int(value) }
    }

    /// Writes `[1, 2]`.
    pub fn int_list(&mut self, values: &[i64]) -> &mut Self {
        self.text("[").list(values, |p, &value| p.int(value)).text("]")
    }

    /// Writes a string in quotes, with escapes.
    pub fn string(&mut self, bytes: impl AsRef<[u8]>) -> &mut Self {
        self.out.push('"');
        for &byte in bytes.as_ref() {
            match byte {
                b'\\' => self.out.push_str("\\\\"),
                b' '..=b'~' if byte != b'"' => push_ascii(&mut self.out, byte),
                _ => {
                    let escape = [b'\\', HEX_DIGITS[usize::from(byte >> 4)], HEX_DIGITS[usize::from(byte & 15)]];
                    escape.into_iter().for_each(|byte| push_ascii(&mut self.out, byte));
                }
            }
        }
        self.text("\"")
    }

    /// Writes `text` bare if it is one word, and else in quotes.
    pub fn keyword_or_string(&mut self, text: &str) -> &mut Self {
        if is_keyword(text) { self.text(text) } else { self.string(text) }
    }

    /// Writes `name` bare if it is one word, and else in quotes.
    pub fn name(&mut self, name: crate::Name) -> &mut Self {
        match name.attr().as_str(self.ctx) {
            Some(text) => self.keyword_or_string(text),
            None => self.string(name.bytes(self.ctx)),
        }
    }

    /// Writes `@name`.
    pub fn symbol(&mut self, name: crate::Name) -> &mut Self {
        self.text("@").name(name)
    }

    /// Writes each of `items` with `each`, and `, ` between them.
    #[inline]
    pub fn list<T>(
        &mut self,
        items: impl IntoIterator<Item = T>,
        mut each: impl FnMut(&mut Self, T) -> &mut Self,
    ) -> &mut Self {
        for (position, item) in items.into_iter().enumerate() {
            each(self.text_if(position != 0, ", "), item);
        }
        self
    }

    /// Starts a new line, at the indentation of the op being printed.
    pub fn newline(&mut self) -> &mut Self {
        const BREAK: &str = "\n                                                                ";
        let first = self.indent.min(BREAK.len() - 1);
        self.out.push_str(&BREAK[..first + 1]);
        (first..self.indent).for_each(|_| self.out.push(' '));
        self
    }

    /// Runs `write` with new lines indented one step further.
    pub fn indented(&mut self, write: impl FnOnce(&mut Self) -> &mut Self) -> &mut Self {
        self.indent += 2;
        write(self);
        self.indent -= 2;
        self
    }
}
