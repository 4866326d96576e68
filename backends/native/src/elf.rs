//! Writes an image as a relocatable ELF object.

use foldhash::HashMap;
use object::write::{self, Object, SectionId, SymbolId, SymbolSection};
use object::{BinaryFormat, Endianness, RelocationFlags, SectionFlags, SectionKind, SymbolFlags, SymbolKind, elf};
use terrace_ir::{Context, Diagnostic, Result};
use terrace_llvm::Visibility;

use crate::image::{Binding, Place, Referent, RelocationKind, Section, Symbol};
use crate::sections::Span;
use crate::{Architecture, Image};

const SECTIONS: [(Section, &str, SectionKind); 5] = [
    (Section::Text, ".text", SectionKind::Text),
    (Section::ReadOnly, ".rodata", SectionKind::ReadOnlyData),
    (Section::Relocated, ".data.rel.ro", SectionKind::ReadOnlyDataWithRel),
    (Section::Data, ".data", SectionKind::Data),
    (Section::Zeroed, ".bss", SectionKind::UninitializedData),
];

impl Architecture {
    /// The relocation of a field, or of its first instruction if it spans two.
    fn relocation_type(self, kind: RelocationKind) -> elf::RelocationType {
        let [relative, call, address, absolute] = match self {
            Architecture::X86_64 => [elf::R_X86_64_PC32, elf::R_X86_64_PLT32, elf::R_X86_64_PC32, elf::R_X86_64_64],
            Architecture::AArch64 => {
                [elf::R_AARCH64_PREL32, elf::R_AARCH64_CALL26, elf::R_AARCH64_ADR_PREL_PG_HI21, elf::R_AARCH64_ABS64]
            }
            Architecture::RiscV64 => {
                [elf::R_RISCV_32_PCREL, elf::R_RISCV_CALL_PLT, elf::R_RISCV_PCREL_HI20, elf::R_RISCV_64]
            }
            Architecture::S390x => [elf::R_390_PC32, elf::R_390_PLT32DBL, elf::R_390_PC32DBL, elf::R_390_64],
        };
        match kind {
            RelocationKind::Relative => relative,
            RelocationKind::Call => call,
            RelocationKind::Address => address,
            RelocationKind::TableEntry => elf::R_X86_64_GOTPCREL,
            RelocationKind::Absolute => absolute,
        }
    }
}

impl Image {
    /// The image as an ELF object, with DWARF line tables and unwinding rules. `ctx` is that of its module, and
    /// `directory` is where a debugger looks for source files whose names are relative.
    pub fn object_file(&self, ctx: &Context, directory: &str) -> Result<Vec<u8>> {
        let failed = |error| Diagnostic::error(self.loc, format!("cannot write an object file: {error}"));
        let mut writer = Writer::new(self);
        let written = writer.add_relocations().and_then(|()| writer.add_hooks());
        written
            .and_then(|()| writer.add_dwarf(ctx, directory))
            .and_then(|()| Ok(writer.object.write()?))
            .map_err(failed)
    }
}

/// Adds the section for `span`. As for an assembler, some names decide its type.
fn add_span<'a>(object: &mut Object<'a>, image: &'a Image, span: &Span) -> SectionId {
    let (section, range) = (span.start.section, span.start.offset..span.start.offset + span.size);
    let is_patched = || image.relocations.iter().any(|it| it.at.section == section && range.contains(&it.at.offset));
    let kind = match section {
        Section::Relocated if !is_patched() => SectionKind::ReadOnlyData,
        _ => SECTIONS[section as usize].2,
    };
    let id = object.add_section(Vec::new(), span.name.clone(), kind);
    match section {
        Section::Zeroed => drop(object.append_section_bss(id, span.size as u64, span.align as u64)),
        _ => object.set_section_data(id, &image.bytes(section)[range], span.align as u64),
    }
    let types = [
        (".preinit_array", elf::SHT_PREINIT_ARRAY),
        (".init_array", elf::SHT_INIT_ARRAY),
        (".fini_array", elf::SHT_FINI_ARRAY),
        (".note", elf::SHT_NOTE),
    ];
    if let Some((name, sh_type)) = types.into_iter().find(|it| span.is(it.0)) {
        let sh_flags = if name == ".note" { elf::SHF_ALLOC } else { elf::SHF_ALLOC | elf::SHF_WRITE };
        *object.section_flags_mut(id) = SectionFlags::Elf { sh_type, sh_flags };
    }
    id
}

/// What `object` or `gimli` refuses.
pub(crate) type Refusal = Box<dyn std::error::Error>;

pub(crate) struct Writer<'a> {
    pub(crate) image: &'a Image,
    pub(crate) object: Object<'a>,
    pub(crate) sections: [SectionId; 5],
    /// The section of each span.
    named: Vec<SectionId>,
    /// The symbol of each definition.
    defined: Vec<SymbolId>,
    undefined: HashMap<&'a str, SymbolId>,
}

impl<'a> Writer<'a> {
    fn new(image: &'a Image) -> Self {
        let endian = if image.architecture.is_big_endian() { Endianness::Big } else { Endianness::Little };
        let architecture = match image.architecture {
            Architecture::X86_64 => object::Architecture::X86_64,
            Architecture::AArch64 => object::Architecture::Aarch64,
            Architecture::RiscV64 => object::Architecture::Riscv64,
            Architecture::S390x => object::Architecture::S390x,
        };
        let mut object = Object::new(BinaryFormat::Elf, architecture, endian);
        if image.architecture == Architecture::RiscV64 {
            let e_flags = elf::EF_RISCV_RVC | elf::EF_RISCV_FLOAT_ABI_DOUBLE;
            object.flags = object::FileFlags::Elf { os_abi: elf::ELFOSABI_NONE, abi_version: 0, e_flags };
        }
        let sections = SECTIONS.map(|(section, name, kind)| {
            let id = object.add_section(Vec::new(), name.into(), kind);
            let align = image.alignments[section as usize] as u64;
            // Named globals come last. A named function amid others leaves unused bytes behind.
            let mut size = image.size(section);
            for span in image.spans.iter().rev().filter(|span| span.start.section == section) {
                if section != Section::Text || span.start.offset + span.size == size {
                    size = span.start.offset;
                }
            }
            match section {
                Section::Zeroed => drop(object.append_section_bss(id, size as u64, align)),
                _ => object.set_section_data(id, &image.bytes(section)[..size], align),
            }
            id
        });
        let named = image.spans.iter().map(|span| add_span(&mut object, image, span)).collect();
        // Without this section, the linker makes the stack executable.
        object.add_section(Vec::new(), ".note.GNU-stack".into(), SectionKind::Other);
        let mut writer = Writer { image, object, sections, named, defined: Vec::new(), undefined: HashMap::default() };
        for (name, definition) in &image.definitions {
            let id = writer.add_symbol(name, Some(definition.start), definition.size, definition.binding);
            writer.defined.push(id);
        }
        writer
    }

    fn add_symbol(&mut self, name: &str, start: Option<Place>, size: usize, binding: Binding) -> SymbolId {
        let (weak, visibility) = match binding {
            Binding::Local => (false, None),
            Binding::Global(visibility) => (false, Some(visibility)),
            Binding::Weak(visibility) => (true, Some(visibility)),
        };
        let located = start.map(|start| self.locate(start));
        let id = self.object.add_symbol(write::Symbol {
            name: name.into(),
            value: located.map_or(0, |(_, offset)| offset as u64),
            size: size as u64,
            kind: match start.map(|start| start.section) {
                None => SymbolKind::Unknown,
                Some(Section::Text) => SymbolKind::Text,
                Some(_) => SymbolKind::Data,
            },
            scope: match visibility {
                None => object::SymbolScope::Compilation,
                Some(Visibility::Hidden) => object::SymbolScope::Linkage,
                Some(_) => object::SymbolScope::Dynamic,
            },
            weak,
            section: located.map_or(SymbolSection::Undefined, |(section, _)| SymbolSection::Section(section)),
            flags: SymbolFlags::None,
        });
        if visibility == Some(Visibility::Protected)
            && let SymbolFlags::Elf { st_other, .. } = self.object.symbol_flags_mut(id)
        {
            *st_other = elf::STV_PROTECTED.into();
        }
        id
    }

    /// The symbol that a relocation of `kind` names for `symbol`, and what it adds to that.
    fn resolve(&mut self, symbol: &'a Symbol, kind: RelocationKind) -> (SymbolId, i64) {
        // A call of the C library does not go to a local function that happens to have the name.
        let found = self.image.definitions.get_full(&symbol.name);
        match found.filter(|(_, _, definition)| !symbol.external || definition.binding != Binding::Local) {
            // In a shared library, the linker refuses a distance to a name that another library may take over.
            Some((_, _, definition)) if matches!(kind, RelocationKind::Relative | RelocationKind::Address) => {
                self.place(definition.start)
            }
            Some((index, ..)) => (self.defined[index], 0),
            None if let Some(&id) = self.undefined.get(symbol.name.as_str()) => (id, 0),
            None => {
                let binding = if symbol.optional { Binding::Weak } else { Binding::Global };
                let id = self.add_symbol(&symbol.name, None, 0, binding(Visibility::Default));
                self.undefined.insert(&symbol.name, id);
                (id, 0)
            }
        }
    }

    pub(crate) fn place(&mut self, place: Place) -> (SymbolId, i64) {
        let (section, offset) = self.locate(place);
        (self.object.section_symbol(section), offset as i64)
    }

    /// The section of the file that holds `place`, and the offset in that.
    fn locate(&self, place: Place) -> (SectionId, usize) {
        match self.image.span_at(place) {
            Some(span) => (self.named[span], place.offset - self.image.spans[span].start.offset),
            None => (self.sections[place.section as usize], place.offset),
        }
    }

    fn relocate(
        &mut self,
        section: SectionId,
        offset: usize,
        r_type: elf::RelocationType,
        to: (SymbolId, i64),
    ) -> Result<(), Refusal> {
        let flags = RelocationFlags::Elf { r_type };
        let relocation = write::Relocation { offset: offset as u64, symbol: to.0, addend: to.1, flags };
        Ok(self.object.add_relocation(section, relocation)?)
    }

    fn add_relocations(&mut self) -> Result<(), Refusal> {
        for relocation in &self.image.relocations {
            let (symbol, offset) = match &relocation.referent {
                Referent::Place(place) => self.place(*place),
                Referent::Symbol(symbol, _) => self.resolve(symbol, relocation.kind),
            };
            let (at, addend) = (relocation.at, relocation.addend.wrapping_add(offset));
            let ((section, offset), architecture) = (self.locate(at), self.image.architecture);
            self.relocate(section, offset, architecture.relocation_type(relocation.kind), (symbol, addend))?;
            match (architecture, relocation.kind) {
                (Architecture::AArch64, RelocationKind::Address) => {
                    self.relocate(section, offset + 4, elf::R_AARCH64_ADD_ABS_LO12_NC, (symbol, addend))?
                }
                // The second instruction names the first. Tools hide a label of this name.
                (Architecture::RiscV64, RelocationKind::Address) => {
                    let first = self.add_symbol(".L0 ", Some(at), 0, Binding::Local);
                    self.object.symbol_mut(first).kind = SymbolKind::Label;
                    self.relocate(section, offset + 4, elf::R_RISCV_PCREL_LO12_I, (first, 0))?
                }
                _ => {}
            }
        }
        Ok(())
    }

    fn add_hooks(&mut self) -> Result<(), Refusal> {
        let lists = [
            (".init_array", elf::SHT_INIT_ARRAY, &self.image.constructors),
            (".fini_array", elf::SHT_FINI_ARRAY, &self.image.destructors),
        ];
        for (name, sh_type, hooks) in lists.into_iter().filter(|(.., hooks)| !hooks.is_empty()) {
            let section = self.object.add_section(Vec::new(), name.into(), SectionKind::Data);
            *self.object.section_flags_mut(section) =
                SectionFlags::Elf { sh_type, sh_flags: elf::SHF_ALLOC | elf::SHF_WRITE };
            self.object.set_section_data(section, vec![0; 8 * hooks.len()], 8);
            for (position, (symbol, _)) in hooks.iter().enumerate() {
                let function = self.resolve(symbol, RelocationKind::Absolute);
                let absolute = self.image.architecture.relocation_type(RelocationKind::Absolute);
                self.relocate(section, 8 * position, absolute, function)?;
            }
        }
        Ok(())
    }
}
