//! Compiled code before it has an address: sections, the symbols defined in them, and relocations.
//!
//! The code is position-independent, and the relocations are those of the System V ELF ABI.

use std::borrow::Cow;

use indexmap::IndexMap;
use terrace_ir::{Diagnostic, Loc, Result};

use crate::Target;
use crate::machine::{Anchor, Assembled, pad_with_nops};
use crate::ssa::{Function, Symbol};

/// The alignment of every section.
pub(crate) const PAGE: usize = 4096;
/// Any two places must be within reach of a 32-bit displacement, with room for an offset.
const MAX_BYTES: usize = 3 << 29;

/// The machine code and the data of a module.
pub struct Code {
    pub(crate) target: Target,
    /// The module's location.
    pub(crate) loc: Loc,
    /// The bytes of each section but [`Section::Zeroed`].
    pub(crate) contents: [Vec<u8>; 3],
    pub(crate) zeroed: usize,
    pub(crate) definitions: IndexMap<String, Definition>,
    pub(crate) relocations: Vec<Relocation>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Section {
    Text,
    ReadOnly,
    Data,
    Zeroed,
}

#[derive(Clone, Copy)]
pub(crate) struct Place {
    pub(crate) section: Section,
    pub(crate) offset: usize,
}

pub(crate) struct Definition {
    pub(crate) start: Place,
    pub(crate) size: usize,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum RelocationKind {
    /// `R_X86_64_PC32`.
    Relative,
    /// `R_X86_64_GOTPCREL`: relative, to a table entry that holds the address.
    TableEntry,
    /// `R_X86_64_64`.
    Absolute,
}

pub(crate) enum Referent {
    /// An offset in [`Section::ReadOnly`].
    Constant(usize),
    /// A symbol, and a place that names it.
    Symbol(Symbol, Loc),
}

pub(crate) struct Relocation {
    pub(crate) at: Place,
    pub(crate) kind: RelocationKind,
    pub(crate) referent: Referent,
    pub(crate) addend: i64,
}

/// The definition of a global variable.
pub(crate) struct Global<'a> {
    pub(crate) size: u64,
    pub(crate) align: u64,
    pub(crate) constant: bool,
    /// The initial value, or nothing for zeros.
    pub(crate) bytes: Cow<'a, [u8]>,
    pub(crate) pointers: Vec<Pointer>,
}

/// An address in the initial value of a global.
pub(crate) struct Pointer {
    pub(crate) offset: usize,
    pub(crate) symbol: Symbol,
    pub(crate) addend: i64,
}

/// Refuses a global that no module has room for.
pub(crate) fn check_size(loc: Loc, size: u64) -> Result<usize> {
    let message = || format!("the module's code and globals take more than {} MiB", MAX_BYTES >> 20);
    usize::try_from(size).ok().filter(|&size| size <= MAX_BYTES).ok_or_else(|| Diagnostic::error(loc, message()))
}

impl Code {
    pub(crate) fn new(target: Target, loc: Loc) -> Code {
        let (definitions, relocations) = Default::default();
        Code { target, loc, contents: Default::default(), zeroed: 0, definitions, relocations }
    }

    pub(crate) fn size(&self, section: Section) -> usize {
        self.contents.get(section as usize).map_or(self.zeroed, Vec::len)
    }

    fn append(&mut self, section: Section, bytes: &[u8], align: usize) -> Place {
        let contents = &mut self.contents[section as usize];
        let offset = contents.len().next_multiple_of(align);
        if section == Section::Text {
            pad_with_nops(contents, offset - contents.len());
        }
        contents.resize(offset, 0);
        contents.extend_from_slice(bytes);
        Place { section, offset }
    }

    pub(crate) fn add_function(&mut self, name: &str, function: &Function, assembled: &Assembled) {
        let start = self.append(Section::Text, &assembled.bytes, Assembled::ALIGN);
        self.definitions.insert(name.to_owned(), Definition { start, size: assembled.bytes.len() });
        let mut pooled = vec![None; function.constants.len()];
        for reference in &assembled.references {
            let (kind, referent) = match reference.anchor {
                Anchor::Constant(index) => {
                    let bytes = &function.constants[index as usize];
                    let pool = || self.append(Section::ReadOnly, bytes, bytes.len()).offset;
                    (RelocationKind::Relative, Referent::Constant(*pooled[index as usize].get_or_insert_with(pool)))
                }
                Anchor::Symbol(index) => {
                    let (symbol, &loc) = function.symbols.get_index(index as usize).expect("the function names it");
                    let kind = if symbol.external { RelocationKind::TableEntry } else { RelocationKind::Relative };
                    (kind, Referent::Symbol(symbol.clone(), loc))
                }
                _ => unreachable!("the frame's addresses need no relocation"),
            };
            let at = Place { offset: start.offset + reference.offset, ..start };
            self.relocations.push(Relocation { at, kind, referent, addend: reference.addend });
        }
    }

    pub(crate) fn add_global(&mut self, name: &str, loc: Loc, global: Global) -> Result<()> {
        if global.align > PAGE as u64 {
            return Err(Diagnostic::error(loc, format!("cannot align a global to more than {PAGE} bytes")));
        }
        let total = self.contents.iter().map(Vec::len).sum::<usize>() + self.zeroed;
        check_size(loc, global.size.saturating_add(total as u64))?;
        let (size, align) = (global.size as usize, global.align as usize);
        let start = if global.bytes.is_empty() {
            let offset = self.zeroed.next_multiple_of(align);
            self.zeroed = offset + size;
            Place { section: Section::Zeroed, offset }
        } else {
            self.append(if global.constant { Section::ReadOnly } else { Section::Data }, &global.bytes, align)
        };
        self.definitions.insert(name.to_owned(), Definition { start, size });
        for Pointer { offset, symbol, addend } in global.pointers {
            let (at, referent) = (Place { offset: start.offset + offset, ..start }, Referent::Symbol(symbol, loc));
            self.relocations.push(Relocation { at, kind: RelocationKind::Absolute, referent, addend });
        }
        Ok(())
    }
}
