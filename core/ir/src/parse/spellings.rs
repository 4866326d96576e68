//! Remembers what recent spellings of types and attributes stood for, since a file repeats a few of them many times.
//!
//! A spelling here ends with the `>` that closes it, and aliases cannot be redefined, so the same bytes always read as
//! the same thing.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Parser;
use super::dialect::Sigil;
use super::lexer::Lexer;
use super::limits::Extent;
use crate::Result;

/// The longest spelling that is kept.
const LONGEST: usize = 256;
const MOST_ENTRIES: usize = 4096;

/// The latest spelling for each hash.
#[derive(Clone)]
pub(super) struct Spellings<'s, H>(Vec<Option<(&'s [u8], H, Extent)>>);

impl<H: Copy> Spellings<'_, H> {
    pub(super) fn new(text_length: usize) -> Self {
        Self(vec![None; (text_length / 128).next_power_of_two().min(MOST_ENTRIES)])
    }

    pub(super) fn clear(&mut self) {
        self.0.fill(None);
    }

    /// Where the spelling at the start of `text` belongs. Its end is not known yet, so its first `>` stands in.
    #[inline]
    fn position(&self, text: &[u8]) -> usize {
        let mut end = 0;
        while let Some(distance) = memchr::memchr(b'>', &text[end..]) {
            end += distance + 1;
            if !text[..end].ends_with(b"->") {
                break;
            }
        }
        FixedState::default().hash_one(&text[..end]) as usize & (self.0.len() - 1)
    }
}

impl<'s> Parser<'s, '_> {
    /// Reads `name<...>` with `read`, unless the same text has been read lately.
    #[inline]
    pub(super) fn remembered<H: Sigil>(&mut self, read: fn(&mut Self) -> Result<H>) -> Result<H> {
        let start = self.lexer.offset();
        let text = self.lexer.raw(start, self.lexer.len().min(start + LONGEST));
        let spellings = &H::symbols(self).spellings;
        let position = spellings.position(text);
        match spellings.0[position] {
            Some((spelling, value, extent)) if text.starts_with(spelling) => {
                self.include(extent, start)?;
                self.lexer.bump(spelling.len());
                Ok(value)
            }
            _ => self.remember(position, read),
        }
    }

    fn remember<H: Sigil>(&mut self, position: usize, read: fn(&mut Self) -> Result<H>) -> Result<H> {
        let before = self.lexer;
        let (value, extent) = self.measured(read)?;
        if let Some(spelling) = spelling_between(before, self.lexer.offset()) {
            H::symbols(self).spellings.0[position] = Some((spelling, value, extent));
        }
        Ok(value)
    }
}

/// The text from the cursor to the token at `next`, if it is short, on one line, has no comment and ends with `>`.
fn spelling_between<'s>(lexer: Lexer<'s>, next: usize) -> Option<&'s [u8]> {
    let text = lexer.raw(lexer.offset(), next).trim_ascii_end();
    (text.len() <= LONGEST && text.ends_with(b">") && memchr::memchr2(b'\n', b'/', text).is_none()).then_some(text)
}
