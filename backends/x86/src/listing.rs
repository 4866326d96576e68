//! The disassembly listing. It is decoded from the bytes, so it shows what will run.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use iced_x86::{Decoder, DecoderOptions, FastFormatter, Instruction, Mnemonic, OpKind};
use terrace_native::internal::{Referent, Relocation, RelocationKind, Section};

use crate::Code;

impl Code {
    /// The code of every function, in Intel syntax. Labels stand for the targets of jumps, names for relocations, and
    /// one `nop` for each run of padding.
    pub fn listing(&self) -> String {
        let in_text = self.image.relocations().iter().filter(|relocation| relocation.at.section == Section::Text);
        let mut lister = Lister {
            relocations: in_text.map(|relocation| (relocation.at.offset as u64, relocation)).collect(),
            tabled: self.image.relocations().iter().filter_map(table_target).collect(),
            formatter: FastFormatter::new(),
            text: String::new(),
        };
        let options = lister.formatter.options_mut();
        options.set_space_after_operand_separator(true);
        options.set_use_hex_prefix(true);
        options.set_uppercase_hex(false);
        for (name, definition, _) in self.image.functions() {
            let start = definition.start.offset;
            let bytes = &self.image.bytes(Section::Text)[start..][..definition.size];
            lister
                .function(name, Decoder::with_ip(64, bytes, start as u64, DecoderOptions::NONE).into_iter().collect());
        }
        lister.text
    }
}

struct Lister<'a> {
    relocations: BTreeMap<u64, &'a Relocation>,
    /// The targets of all jump tables.
    tabled: BTreeSet<u64>,
    formatter: FastFormatter,
    text: String,
}

fn table_target(relocation: &Relocation) -> Option<u64> {
    match relocation.referent {
        Referent::Place(place) if place.section == Section::Text => Some(place.offset as u64),
        _ => None,
    }
}

fn jump_target(instruction: &Instruction) -> Option<u64> {
    let is_jump = instruction.op0_kind() == OpKind::NearBranch64 && instruction.mnemonic() != Mnemonic::Call;
    is_jump.then(|| instruction.near_branch64())
}

impl Lister<'_> {
    fn function(&mut self, name: &str, mut instructions: Vec<Instruction>) {
        instructions.dedup_by(|a, b| a.mnemonic() == Mnemonic::Nop && b.mnemonic() == Mnemonic::Nop);
        let mut labels: Vec<u64> = instructions.iter().filter_map(jump_target).collect();
        labels.extend(instructions.iter().map(Instruction::ip).filter(|ip| self.tabled.contains(ip)));
        labels.sort_unstable();
        labels.dedup();
        let _ = writeln!(self.text, "{name}:");
        for instruction in &instructions {
            if let Ok(label) = labels.binary_search(&instruction.ip()) {
                let _ = writeln!(self.text, ".L{label}:");
            }
            let mut line = String::new();
            self.formatter.format(instruction, &mut line);
            let after_mnemonic = line.find(' ').map_or(line.len(), |space| space + 1);
            if instruction.mnemonic() == Mnemonic::Nop {
                line.truncate("nop".len());
            } else if let Some(Ok(label)) = jump_target(instruction).map(|target| labels.binary_search(&target)) {
                line.replace_range(after_mnemonic.., &format!(".L{label}"));
            } else if let Some((&at, relocation)) =
                self.relocations.range(instruction.ip()..instruction.next_ip()).next()
            {
                let operand = line.find('[').zip(line.find(']')).map_or(after_mnemonic..line.len(), |(a, b)| a + 1..b);
                line.replace_range(operand, &describe(relocation, (instruction.next_ip() - at) as i64));
            }
            let _ = writeln!(self.text, "    {line}");
        }
    }
}

/// Names what a relocation refers to, when its instruction ends `rest` bytes after it.
fn describe(relocation: &Relocation, rest: i64) -> String {
    let offset = relocation.addend + rest;
    match &relocation.referent {
        Referent::Place(place) => format!(".rodata+{:#x}", place.offset),
        Referent::Symbol(symbol, _) if relocation.kind == RelocationKind::TableEntry => format!("{}@got", symbol.name),
        Referent::Symbol(symbol, _) if offset == 0 => symbol.name.clone(),
        Referent::Symbol(symbol, _) => format!("{}{offset:+}", symbol.name),
    }
}
