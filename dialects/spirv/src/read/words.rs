//! Cutting a binary into instructions. Every read is checked, and its error names the place.

use std::fmt::Display;

use terrace_ir::parse::FileKind;
use terrace_ir::prelude::*;

use crate::MAX_ID_BOUND;
use crate::enums::Kind;
use crate::spec::{MAGIC_NUMBER, Op as Opcode};

/// The words before the first instruction.
const HEADER: usize = 5;

/// An instruction, of which the operands are taken one by one.
#[derive(Clone, Copy)]
pub(super) struct Raw<'w> {
    pub(super) opcode: Opcode,
    /// In words, from the start of the binary.
    pub(super) offset: u32,
    /// The operands that are left.
    pub(super) words: &'w [u32],
    pub(super) loc: Loc,
}

pub(super) fn error_at(offset: usize, message: impl Display) -> Diagnostic {
    Diagnostic::error(Loc::UNKNOWN, format!("at word {offset}: {message}"))
}

/// The words of a binary file. Their byte order does not matter to [`deserialize`](super::deserialize).
pub fn words_of(bytes: &[u8]) -> Result<Vec<u32>> {
    if ![MAGIC_NUMBER.to_le_bytes(), MAGIC_NUMBER.to_be_bytes()].iter().any(|magic| bytes.starts_with(magic)) {
        let is_text = str::from_utf8(bytes).is_ok_and(|text| !text.contains('\0'));
        let unknown = || {
            (if bytes.is_empty() {
                "empty"
            } else if is_text {
                "text"
            } else {
                "of an unknown kind"
            })
            .into()
        };
        let kind = FileKind::of(bytes).map_or_else(unknown, |kind| kind.to_string());
        return Err(error_at(0, format!("the input is {kind}, not a SPIR-V binary")));
    }
    let (words, rest) = bytes.as_chunks();
    match rest {
        [] => Ok(words.iter().map(|&word| u32::from_le_bytes(word)).collect()),
        _ => Err(error_at(words.len(), "the binary ends inside a word")),
    }
}

/// The minor version, and the instructions.
pub(super) fn split(words: &[u32]) -> Result<(i32, Vec<Raw<'_>>)> {
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err(error_at(0, "expected the magic number of SPIR-V"));
    }
    if words.len() < HEADER {
        return Err(error_at(words.len(), "the binary ends inside its header"));
    }
    if u32::try_from(words.len()).is_err() {
        return Err(error_at(0, "the binary has more than 2^32 words"));
    }
    let [_, major, minor, _] = words[1].to_be_bytes();
    if major != 1 || i32::from(minor) > crate::NEWEST_MINOR_VERSION {
        return Err(error_at(1, format!("unknown version {major}.{minor}")));
    }
    if words[3] > MAX_ID_BOUND {
        return Err(error_at(3, format!("the id bound is limited to {MAX_ID_BOUND}, and this one is {}", words[3])));
    }
    let (mut all, mut offset) = (Vec::with_capacity(words.len() / 3), HEADER);
    while let Some(&first) = words.get(offset) {
        let (length, number) = ((first >> 16) as usize, first & 0xffff);
        let opcode = Opcode::from_u32(number).ok_or_else(|| error_at(offset, format!("unknown opcode {number}")))?;
        let raw = Raw { opcode, offset: offset as u32, words: &[], loc: Loc::UNKNOWN };
        let Some(operands) = words.get(offset + 1..offset + length) else {
            return Err(raw.error(format!("has a length of {length} words, and {} are left", words.len() - offset)));
        };
        all.push(Raw { words: operands, ..raw });
        offset += length;
    }
    Ok((minor.into(), all))
}

impl<'w> Raw<'w> {
    #[cold]
    pub(super) fn error(&self, message: impl Display) -> Diagnostic {
        error_at(self.offset as usize, format_args!("Op{:?} {message}", self.opcode))
    }

    #[inline]
    pub(super) fn take(&mut self, count: usize) -> Result<&'w [u32]> {
        self.words.split_off(..count).ok_or_else(|| self.error("has too few operands"))
    }

    #[inline]
    pub(super) fn word(&mut self) -> Result<u32> {
        Ok(self.take(1)?[0])
    }

    pub(super) fn rest(&mut self) -> &'w [u32] {
        std::mem::take(&mut self.words)
    }

    /// Takes a word that must be a case of `kind`.
    pub(super) fn case(&mut self, kind: &Kind) -> Result<u32> {
        let word = self.word()?;
        if kind.has(word) { Ok(word) } else { Err(self.error(format!("has the unknown {} {word}", kind.name()))) }
    }

    pub(super) fn string(&mut self, ctx: &Context) -> Result<Name> {
        let bytes: Vec<u8> = self.words.iter().flat_map(|word| word.to_le_bytes()).take_while(|&it| it != 0).collect();
        self.take(bytes.len() / 4 + 1).map_err(|_| self.error("has a string without an end"))?;
        Ok(Name::from_bytes(ctx, &bytes))
    }

    /// Checks that all operands have been taken.
    #[inline]
    pub(super) fn finish(&self) -> Result<()> {
        if self.words.is_empty() { Ok(()) } else { Err(self.error("has too many operands")) }
    }
}
