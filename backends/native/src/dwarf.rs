//! What debuggers and profilers read: a line table, an entry for each function, and the rules to unwind each frame.
//!
//! Every address here is an offset into the text section, which is "symbol 0" to `gimli`.

use foldhash::HashMap;
use gimli::write::{
    Address, AttributeValue, CallFrameInstruction, CommonInformationEntry, DwarfUnit, EhFrame, EndianVec, FileId,
    FrameDescriptionEntry, FrameTable, LineProgram, LineString, Range, RangeList, RelocateWriter, Relocation,
    RelocationTarget, Sections,
};
use gimli::{Encoding, Format, LineEncoding, Register, RunTimeEndian};
use object::{RelocationEncoding, RelocationFlags, RelocationKind, SectionKind};
use terrace_ir::{Context, Loc, Name};

use crate::elf::{Refusal, Writer};
use crate::image::{Binding, Definition, FrameRule, Place, Section};
use crate::{Architecture, Image};

const ENCODING: Encoding = Encoding { format: Format::Dwarf32, version: 4, address_size: 8 };

/// The bytes of one section, with their relocations.
#[derive(Clone)]
struct Buffer {
    bytes: EndianVec<RunTimeEndian>,
    relocations: Vec<Relocation>,
}

impl RelocateWriter for Buffer {
    type Writer = EndianVec<RunTimeEndian>;

    fn writer(&self) -> &Self::Writer {
        &self.bytes
    }

    fn writer_mut(&mut self) -> &mut Self::Writer {
        &mut self.bytes
    }

    fn relocate(&mut self, relocation: Relocation) {
        self.relocations.push(relocation);
    }
}

/// The start of a function. What is added to it stays relative to the function, whichever section that is in.
fn code_at(offset: usize) -> Address {
    Address::Symbol { symbol: offset, addend: 0 }
}

impl Writer<'_> {
    pub(crate) fn add_dwarf(&mut self, ctx: &Context, directory: &str) -> Result<(), Refusal> {
        if self.image.functions.is_empty() {
            return Ok(());
        }
        let endian = if self.image.architecture.is_big_endian() { RunTimeEndian::Big } else { RunTimeEndian::Little };
        let empty = Buffer { bytes: EndianVec::new(endian), relocations: Vec::new() };
        let (mut sections, mut frames) = (Sections::new(empty.clone()), EhFrame(empty));
        describe_functions(ctx, self.image, directory).write(&mut sections)?;
        describe_frames(self.image).write_eh_frame(&mut frames)?;

        let mut buffers = vec![(gimli::SectionId::EhFrame, SectionKind::ReadOnlyData, 8, frames.0)];
        sections.for_each(|id, buffer| {
            buffers.extend((!buffer.bytes.slice().is_empty()).then(|| (id, SectionKind::Debug, 1, buffer.clone())));
            Ok::<(), Refusal>(())
        })?;
        let mut added = HashMap::default();
        for (id, kind, align, buffer) in &mut buffers {
            let section = self.object.add_section(Vec::new(), id.name().into(), *kind);
            self.object.set_section_data(section, buffer.bytes.take(), *align);
            added.insert(*id, section);
        }
        for (id, .., buffer) in buffers {
            for Relocation { offset, size, target, addend, eh_pe } in buffer.relocations {
                let (symbol, addend) = match target {
                    RelocationTarget::Symbol(offset) => {
                        let (section, start) = self.place(Place { section: Section::Text, offset });
                        (section, start + addend)
                    }
                    RelocationTarget::Section(id) => (self.object.section_symbol(added[&id]), addend),
                };
                let kind = if eh_pe.is_some() { RelocationKind::Relative } else { RelocationKind::Absolute };
                let flags = RelocationFlags::Generic { kind, encoding: RelocationEncoding::Generic, size: 8 * size };
                let relocation = object::write::Relocation { offset: offset as u64, symbol, addend, flags };
                self.object.add_relocation(added[&id], relocation)?;
            }
        }
        Ok(())
    }
}

/// `name` as a string of DWARF, which is never empty and ends at a zero byte.
fn text(name: &[u8]) -> Vec<u8> {
    if name.is_empty() || name.contains(&0) { b"?".to_vec() } else { name.to_vec() }
}

/// A line program that numbers files as they are met.
struct Lines {
    program: LineProgram,
    files: HashMap<Name, FileId>,
}

impl Lines {
    fn find(&mut self, ctx: &Context, loc: Loc) -> Option<(FileId, u64, u64)> {
        let (name, line, column) = loc.place(ctx)?;
        let directory = self.program.default_directory();
        let add = || self.program.add_file(LineString::String(text(name.bytes(ctx))), directory, None);
        Some((*self.files.entry(name).or_insert_with(add), line.into(), column.into()))
    }
}

fn describe_functions(ctx: &Context, image: &Image, directory: &str) -> DwarfUnit {
    let mut places = image.functions().map(|(_, definition, _)| definition.loc).filter_map(|loc| loc.place(ctx));
    let (file, directory) = (text(places.next().map_or(&[], |place| place.0.bytes(ctx))), text(directory.as_bytes()));
    let [in_file, in_directory] = [&file, &directory].map(|name| LineString::String(name.clone()));
    let program = LineProgram::new(ENCODING, LineEncoding::default(), in_directory, None, in_file, None);
    let (mut lines, mut dwarf) = (Lines { program, files: HashMap::default() }, DwarfUnit::new(ENCODING));

    let root = dwarf.unit.root();
    let unit = dwarf.unit.get_mut(root);
    unit.set(gimli::DW_AT_producer, AttributeValue::String("terrace".into()));
    // DWARF has no number for MLIR. As C, the functions can be called from a debugger.
    unit.set(gimli::DW_AT_language, AttributeValue::Language(gimli::DW_LANG_C));
    unit.set(gimli::DW_AT_name, AttributeValue::String(file));
    unit.set(gimli::DW_AT_comp_dir, AttributeValue::String(directory));
    if image.spans.iter().any(|span| span.start.section == Section::Text) {
        let range = |(_, it, _): (_, &Definition, _)| Range::StartLength {
            begin: code_at(it.start.offset),
            length: it.size as u64,
        };
        let ranges = dwarf.unit.ranges.add(RangeList(image.functions().map(range).collect()));
        dwarf.unit.get_mut(root).set(gimli::DW_AT_ranges, AttributeValue::RangeListRef(ranges));
    } else {
        unit.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_at(0)));
        unit.set(gimli::DW_AT_high_pc, AttributeValue::Udata(image.size(Section::Text) as u64));
    }

    for (name, definition, function) in image.functions() {
        let entry = dwarf.unit.add(root, gimli::DW_TAG_subprogram);
        let entry = dwarf.unit.get_mut(entry);
        entry.set(gimli::DW_AT_name, AttributeValue::String(name.into()));
        entry.set(gimli::DW_AT_external, AttributeValue::Flag(definition.binding != Binding::Local));
        entry.set(gimli::DW_AT_low_pc, AttributeValue::Address(code_at(definition.start.offset)));
        entry.set(gimli::DW_AT_high_pc, AttributeValue::Udata(definition.size as u64));
        if let Some((file, line, _)) = lines.find(ctx, definition.loc) {
            entry.set(gimli::DW_AT_decl_file, AttributeValue::FileIndex(Some(file)));
            entry.set(gimli::DW_AT_decl_line, AttributeValue::Udata(line));
        }
        lines.program.begin_sequence(Some(code_at(definition.start.offset)));
        let mut in_prologue = true;
        for &(offset, loc) in &function.lines {
            // Code without a source continues the line before it.
            let Some((file, line, column)) = lines.find(ctx, loc) else { continue };
            let row = lines.program.row();
            (row.address_offset, row.file, row.line, row.column) = (offset.into(), file, line, column);
            row.prologue_end = offset >= function.body && std::mem::take(&mut in_prologue);
            lines.program.generate_row();
        }
        lines.program.end_sequence(definition.size as u64);
    }
    dwarf.unit.line_program = lines.program;
    dwarf
}

fn instruction(rule: FrameRule) -> CallFrameInstruction {
    match rule {
        FrameRule::Base(register, offset) => CallFrameInstruction::Cfa(Register(register), offset),
        FrameRule::Saved(register, offset) => CallFrameInstruction::Offset(Register(register), offset),
        FrameRule::Unchanged(register) => CallFrameInstruction::Restore(Register(register)),
    }
}

fn describe_frames(image: &Image) -> FrameTable {
    let (return_address, at_entry) = match image.architecture {
        Architecture::X86_64 => (16, vec![FrameRule::Base(7, 8), FrameRule::Saved(16, -8)]),
        Architecture::AArch64 => (30, vec![FrameRule::Base(31, 0)]),
        Architecture::RiscV64 => (1, vec![FrameRule::Base(2, 0)]),
        Architecture::S390x => (14, vec![FrameRule::Base(15, 160)]),
    };
    let mut common = CommonInformationEntry::new(Encoding { version: 1, ..ENCODING }, 1, -8, Register(return_address));
    common.fde_address_encoding = gimli::DW_EH_PE_pcrel | gimli::DW_EH_PE_sdata4;
    at_entry.into_iter().for_each(|rule| common.add_instruction(instruction(rule)));
    let mut table = FrameTable::default();
    let common = table.add_cie(common);
    for (_, definition, function) in image.functions() {
        let mut entry = FrameDescriptionEntry::new(code_at(definition.start.offset), definition.size as u32);
        function.frame.iter().for_each(|&(offset, rule)| entry.add_instruction(offset, instruction(rule)));
        table.add_fde(common, entry);
    }
    table
}
