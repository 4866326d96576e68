//! Compiled code before it has an address: sections, the symbols defined in them, and relocations.
//!
//! The code is position-independent, and the relocations are those of the System V ELF ABI.

use std::fmt;

use indexmap::IndexMap;
use terrace_ir::{Diagnostic, Loc, Result};
use terrace_llvm::Visibility;

use crate::Architecture;
use crate::sections::Span;

/// The greatest alignment within a section.
pub(crate) const PAGE: usize = 4096;
/// Any two places must be within reach of a 32-bit displacement, with room for an offset.
const MAX_BYTES: usize = 3 << 29;

/// The machine code and the data of a module.
pub struct Image {
    pub(crate) architecture: Architecture,
    /// The module's location.
    pub(crate) loc: Loc,
    /// The bytes of each section but [`Section::Zeroed`].
    pub(crate) contents: [Vec<u8>; 4],
    pub(crate) zeroed: usize,
    pub(crate) alignments: [usize; 5],
    pub(crate) definitions: IndexMap<String, Definition>,
    pub(crate) relocations: Vec<Relocation>,
    /// The parts of named sections, in the order of their places.
    pub(crate) spans: Vec<Span>,
    /// What a debugger needs of each function, with the function's position among the definitions.
    pub(crate) functions: Vec<(usize, Function)>,
    /// The functions that run before any other, in order.
    pub(crate) constructors: Vec<(Symbol, Loc)>,
    /// The functions that run at the end, the last one first.
    pub(crate) destructors: Vec<(Symbol, Loc)>,
}

impl fmt::Debug for Image {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Image")
            .field("architecture", &self.architecture)
            .field("symbols", &self.definitions.keys())
            .finish_non_exhaustive()
    }
}

/// A part of an image whose pages have the same rights.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Section {
    /// Code.
    Text,
    /// Constants.
    ReadOnly,
    /// Constants that hold addresses, which the loader writes.
    Relocated,
    /// Variables.
    Data,
    /// Variables that start as zeros, and so take no room in a file.
    Zeroed,
}

/// An address within an image.
#[derive(Clone, Copy, Debug)]
pub struct Place {
    /// The section.
    pub section: Section,
    /// The distance from its start.
    pub offset: usize,
}

impl Place {
    /// The place `bytes` further on.
    pub fn after(self, bytes: usize) -> Place {
        Place { offset: self.offset + bytes, ..self }
    }
}

/// Who sees a definition.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Binding {
    /// Only its own object file.
    Local,
    /// The linker.
    Global(Visibility),
    /// The linker, which prefers any other definition of the name.
    Weak(Visibility),
}

/// A function or a global of an image.
#[derive(Clone, Copy, Debug)]
pub struct Definition {
    /// Where it starts.
    pub start: Place,
    /// The number of bytes.
    pub size: usize,
    /// Who sees it.
    pub binding: Binding,
    /// Its source.
    pub loc: Loc,
}

/// A name that the linker resolves.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Symbol {
    /// The name.
    pub name: String,
    /// Whether the definition is outside the module.
    pub external: bool,
    /// Whether code must read its address from a table, as it is external or may be replaced by one that is.
    pub indirect: bool,
    /// Whether its address is null if nothing defines it.
    pub optional: bool,
}

impl Symbol {
    /// A function of the C library or of the compiler's runtime.
    pub fn library(name: &str) -> Symbol {
        Symbol { name: name.to_owned(), external: true, indirect: true, optional: false }
    }
}

/// How a field is computed from the address of its referent plus the addend.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum RelocationKind {
    /// 32 bits: less the field's own address.
    Relative,
    /// The same, as a call instruction holds it. The linker may send the call through a stub.
    Call,
    /// The same, as the instructions that make an address hold it: `lea`, `adrp` and `add`, `auipc` and `addi`, or `larl`.
    Address,
    /// As `Relative`, to a table entry that holds the address. Only x86-64 has this.
    TableEntry,
    /// 64 bits.
    Absolute,
}

/// What a relocation refers to.
#[derive(Clone, Debug)]
pub enum Referent {
    /// A place that has no name.
    Place(Place),
    /// A symbol, and a source location that names it.
    Symbol(Symbol, Loc),
}

/// A field that the linker or the loader fills in.
#[derive(Clone, Debug)]
pub struct Relocation {
    /// Where the field is.
    pub at: Place,
    /// How it is computed.
    pub kind: RelocationKind,
    /// Whose address it is computed from.
    pub referent: Referent,
    /// What is added to that address.
    pub addend: i64,
}

/// A change in how to find the caller's frame. Registers have their DWARF numbers.
#[derive(Clone, Copy, Debug)]
pub enum FrameRule {
    /// The caller's stack pointer (on s390x, 160 bytes above it) is this register plus this offset.
    Base(u16, i32),
    /// The caller's value of this register is saved at this offset from the caller's stack pointer.
    Saved(u16, i32),
    /// This register is as it was at the function's start.
    Unchanged(u16),
}

/// What a debugger or a profiler needs of a function. Offsets ascend from the function's start.
#[derive(Default)]
pub struct Function {
    /// The source of the code from each offset on.
    pub lines: Vec<(u32, Loc)>,
    /// Where the prologue ends.
    pub body: u32,
    /// The rules that hold from each offset on.
    pub frame: Vec<(u32, FrameRule)>,
}

impl Image {
    pub(crate) fn new(architecture: Architecture, loc: Loc) -> Image {
        let (contents, definitions, relocations, functions, constructors, destructors) = Default::default();
        let (zeroed, alignments) = (0, [1; 5]);
        Image {
            architecture,
            loc,
            contents,
            zeroed,
            alignments,
            definitions,
            relocations,
            spans: Vec::new(),
            functions,
            constructors,
            destructors,
        }
    }

    /// The instruction set of its code.
    pub fn architecture(&self) -> Architecture {
        self.architecture
    }

    /// The location of the module.
    pub fn loc(&self) -> Loc {
        self.loc
    }
}

/// What the back ends read and fill an image with. It is no part of the API.
#[doc(hidden)]
impl Image {
    /// The contents of a section; nothing for [`Section::Zeroed`].
    pub fn bytes(&self, section: Section) -> &[u8] {
        self.contents.get(section as usize).map_or(&[], Vec::as_slice)
    }

    /// The functions, in the order of their code.
    pub fn functions(&self) -> impl Iterator<Item = (&str, &Definition, &Function)> {
        self.functions.iter().map(|(index, function)| {
            let (name, definition) = self.definitions.get_index(*index).expect("nothing is removed");
            (name.as_str(), definition, function)
        })
    }

    /// The relocations of all sections.
    pub fn relocations(&self) -> &[Relocation] {
        &self.relocations
    }

    /// Appends `bytes` at a multiple of `align`, which is at most 4,096.
    ///
    /// # Panics
    /// If the section is [`Section::Zeroed`].
    pub fn append(&mut self, section: Section, bytes: &[u8], align: usize) -> Place {
        let start = self.reserve(section, 0, align);
        self.contents[section as usize].extend_from_slice(bytes);
        start
    }

    /// Records a field to be filled in.
    pub fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }

    /// Names code that has been appended.
    pub fn define_function(&mut self, name: &str, definition: Definition, function: Function) {
        let index = self.definitions.insert_full(name.to_owned(), definition).0;
        self.functions.push((index, function));
    }

    pub(crate) fn size(&self, section: Section) -> usize {
        self.contents.get(section as usize).map_or(self.zeroed, Vec::len)
    }

    /// Appends `size` zeros.
    pub(crate) fn reserve(&mut self, section: Section, size: usize, align: usize) -> Place {
        // On s390x, code can only name even addresses.
        let align = if self.architecture == Architecture::S390x { align.max(2) } else { align };
        let offset = self.size(section).next_multiple_of(align);
        self.alignments[section as usize] = self.alignments[section as usize].max(align);
        match self.contents.get_mut(section as usize) {
            // The gaps between functions trap, as zeros do on the other machines.
            Some(code) if section == Section::Text && self.architecture == Architecture::X86_64 => {
                code.resize(offset + size, 0xcc)
            }
            Some(data) => data.resize(offset + size, 0),
            None => self.zeroed = offset + size,
        }
        Place { section, offset }
    }

    /// Refuses a global that there is no room for.
    pub(crate) fn check_room(&self, loc: Loc, size: u64, align: u64) -> Result<()> {
        let taken = self.contents.iter().map(Vec::len).sum::<usize>() + self.zeroed;
        if align > PAGE as u64 {
            Err(Diagnostic::error(loc, format!("cannot align a global to more than {PAGE} bytes")))
        } else if size.saturating_add(taken as u64) > MAX_BYTES as u64 {
            Err(Diagnostic::error(loc, format!("the module's code and globals take more than {} MiB", MAX_BYTES >> 20)))
        } else {
            Ok(())
        }
    }
}
