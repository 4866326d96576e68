//! Writing a binary.
//!
//! Each section of the binary is a list of words of its own. Types and constants are added when they are first needed,
//! and equal ones share an id, so the output depends only on the order of the ops that are written.

mod annotations;
mod constants;
mod function;
mod instruction;
mod types;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;

use crate::enums::{CAPABILITY, SOURCE_LANGUAGE};
use crate::spec::{MAGIC_NUMBER, Op as Opcode};
use crate::*;

/// How to write a binary.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct WriteOptions {
    /// Whether the locations of the ops in functions become `OpLine`s.
    pub lines: bool,
}

impl WriteOptions {
    /// The same, but with this `lines`.
    #[must_use]
    pub const fn with_lines(mut self, lines: bool) -> Self {
        self.lines = lines;
        self
    }
}

/// Writes a module that has been verified.
pub fn serialize(ir: &Ir, module: ModuleOp) -> Result<Vec<u32>> {
    serialize_with(ir, module, &WriteOptions::default())
}

/// As [`serialize`], with options.
pub fn serialize_with(ir: &Ir, module: ModuleOp, options: &WriteOptions) -> Result<Vec<u32>> {
    let Some(requirements) = module.vce_triple(ir) else {
        return Err(module.error(ir, "must say what it `requires` to be written as a binary"));
    };
    let (sections, types, ids, deferred) = Default::default();
    let options = options.clone();
    let mut writer = Writer { ir, module, options, op: *module, next_id: 1, depth: 0, sections, types, ids, deferred };
    writer.preamble(requirements)?;
    writer.contents()?;
    if writer.next_id > MAX_ID_BOUND {
        let needed = writer.next_id;
        return Err(module.error(ir, format!("needs an id bound of {needed}, and that is limited to {MAX_ID_BOUND}")));
    }

    let version = 1 << 16 | (requirements.minor_version(ir) as u32) << 8;
    let mut words = vec![MAGIC_NUMBER, version, 0, writer.next_id, 0];
    writer.sections.iter().for_each(|section| words.extend(section));
    Ok(words)
}

type Words = SmallVec<[u32; 12]>;

/// The parts of a binary, in their order.
#[derive(Clone, Copy)]
enum Section {
    Requirements,
    Imports,
    MemoryModel,
    EntryPoints,
    ExecutionModes,
    Strings,
    Names,
    Decorations,
    Globals,
    Declarations,
    Definitions,
    /// Non-semantic instructions about functions, which may not refer forward.
    Trailing,
}

/// The ids that have been given out.
#[derive(Default)]
struct Ids {
    symbols: HashMap<Name, u32>,
    constants: HashMap<(Attr, Type), u32>,
    /// By an instruction without its result, and the decorations of that.
    shared: HashMap<(Opcode, Words, Option<Attr>), u32>,
    /// Those of the [`NAMED_SETS`](crate::instructions::NAMED_SETS).
    named_sets: [Option<u32>; 2],
    /// Those of functions, and of what must follow them.
    late: HashSet<u32>,
    values: SideTable<Value, Written>,
}

/// What a value of the function being written has become.
#[derive(Clone, Copy, Default, PartialEq)]
enum Written {
    #[default]
    NotYet,
    Id(u32),
    /// A block argument or the result of a construct that is always another value.
    Alias(Value),
}

impl Ids {
    /// What `value` is an alias of, or else itself.
    #[inline]
    fn original(&self, value: Value) -> Value {
        if let Written::Alias(original) = self.values.get(value) { original } else { value }
    }
}

struct Writer<'a, 'c> {
    ir: &'a Ir<'c>,
    module: ModuleOp,
    options: WriteOptions,
    /// The op that is being written, to blame for errors.
    op: Op,
    next_id: u32,
    /// How many symbols wait for the one that is being written.
    depth: usize,
    sections: [Vec<u32>; Section::Trailing as usize + 1],
    types: types::TypeTables,
    ids: Ids,
    /// Decorations that take ids, which are written last since they may refer to anything.
    deferred: Vec<annotations::Deferred>,
}

impl Writer<'_, '_> {
    #[cold]
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.op.error(self.ir, message)
    }

    fn new_id(&mut self) -> u32 {
        self.next_id += 1;
        self.next_id - 1
    }

    /// The first word of an instruction.
    #[inline]
    fn head(&self, opcode: Opcode, operands: usize) -> Result<u32> {
        match u16::try_from(operands + 1) {
            Ok(length) => Ok(u32::from(length) << 16 | opcode as u32),
            Err(_) => Err(self.error(format!("needs an Op{opcode:?} of more than 65535 words"))),
        }
    }

    #[inline]
    fn emit_to(&self, out: &mut Vec<u32>, opcode: Opcode, operands: &[u32]) -> Result<()> {
        out.push(self.head(opcode, operands.len())?);
        out.extend_from_slice(operands);
        Ok(())
    }

    fn emit(&mut self, section: Section, opcode: Opcode, operands: &[u32]) -> Result<()> {
        let head = self.head(opcode, operands.len())?;
        self.sections[section as usize].push(head);
        self.sections[section as usize].extend_from_slice(operands);
        Ok(())
    }

    /// `before`, and then `text` as a literal.
    fn with_string(&self, before: &[u32], text: Name) -> Result<Words> {
        let (mut words, bytes) = (Words::from_slice(before), text.bytes(self.ir));
        if bytes.contains(&0) {
            return Err(self.error("has a string with a zero byte, which SPIR-V cannot hold"));
        }
        let word = |chunk: &[u8]| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte));
        words.extend(bytes.chunks(4).map(word).chain((bytes.len() % 4 == 0).then_some(0)));
        Ok(words)
    }

    /// The id of an `OpString` or an `OpExtInstImport`.
    fn string_id(&mut self, opcode: Opcode, text: Name) -> Result<u32> {
        let key = (opcode, Words::new(), Some(text.attr()));
        if let Some(&id) = self.ids.shared.get(&key) {
            return Ok(id);
        }
        let id = self.new_id();
        let section = if opcode == Opcode::String { Section::Strings } else { Section::Imports };
        self.emit(section, opcode, &self.with_string(&[id], text)?)?;
        self.ids.shared.insert(key, id);
        Ok(id)
    }

    fn preamble(&mut self, requirements: RequirementsAttr) -> Result<()> {
        let (ir, module) = (self.ir, self.module);
        for name in requirements.capabilities(ir) {
            let capability =
                CAPABILITY.value_of(name.as_str(ir)).ok_or_else(|| self.error("has an unknown capability"))?;
            self.emit(Section::Requirements, Opcode::Capability, &[capability])?;
        }
        for name in requirements.extensions(ir) {
            self.emit(Section::Requirements, Opcode::Extension, &self.with_string(&[], name)?)?;
        }
        self.emit(Section::MemoryModel, Opcode::MemoryModel, &[module.addressing_model(ir), module.memory_model(ir)])?;

        let list = |name| module.attr(ir, name).and_then(|list| list.as_array(ir)).unwrap_or_default();
        for source in list("source") {
            let parts = match *source.as_array(ir).unwrap_or_default() {
                [name, version] => {
                    name.as_str(ir).and_then(|it| SOURCE_LANGUAGE.value_of(it)).zip(attr_word(ir, version))
                }
                _ => None,
            };
            let (language, version) =
                parts.ok_or_else(|| self.error("expects each `source` to be a language and a version"))?;
            self.emit(Section::Strings, Opcode::Source, &[language, version])?;
        }
        for name in list("source_extensions").iter().filter_map(|name| name.as_name(ir)) {
            self.emit(Section::Strings, Opcode::SourceExtension, &self.with_string(&[], name)?)?;
        }
        Ok(())
    }

    fn contents(&mut self) -> Result<()> {
        let (ir, body) = (self.ir, self.module.body(self.ir));
        body.ops(ir).filter_map(|op| op.cast(ir)).for_each(|definition| self.declare_struct(definition));
        for op in body.ops(ir) {
            self.op = op;
            if let Some(function) = op.cast::<FuncOp>(ir) {
                self.function(function)?;
            } else if let Some(name) = op.symbol_name(ir) {
                self.symbol(name)?;
            } else if let Some(entry) = op.cast::<EntryPointOp>(ir) {
                let function = self.symbol(entry.function(ir))?;
                let mut words = self.with_string(&[entry.execution_model(ir), function], entry.exported_name(ir))?;
                for variable in entry.interface(ir) {
                    words.push(self.symbol(variable)?);
                }
                self.emit(Section::EntryPoints, Opcode::EntryPoint, &words)?;
            } else if op.is::<ExecutionModeOp>(ir) || op.is::<ExecutionModeIdOp>(ir) {
                self.execution_mode(op)?;
            } else if !op.is::<StructDefinitionOp>(ir) {
                return Err(self.error("cannot be written outside a function"));
            }
        }
        self.deferred_decorations()
    }

    fn execution_mode(&mut self, op: Op) -> Result<()> {
        let ((function, mode, values), are_ids) = (mode_parts(self.ir, op), op.is::<ExecutionModeIdOp>(self.ir));
        let mut words = Words::from_slice(&[self.symbol(function)?, mode]);
        for &value in values {
            words.push(if are_ids { self.attr_id(value)? } else { self.literal(value)? });
        }
        self.emit(
            Section::ExecutionModes,
            if are_ids { Opcode::ExecutionModeId } else { Opcode::ExecutionMode },
            &words,
        )
    }

    fn literal(&self, attr: Attr) -> Result<u32> {
        attr_word(self.ir, attr)
            .ok_or_else(|| self.error(format!("has {} for a 32-bit integer", attr.display(self.ir))))
    }

    /// Adds an instruction with a result to the globals. `operands` lacks the result, and starts with its type if it has one.
    fn global(&mut self, opcode: Opcode, mut operands: Words, has_type: bool) -> Result<u32> {
        let id = self.new_id();
        operands.insert(usize::from(has_type), id);
        self.emit(Section::Globals, opcode, &operands).map(|()| id)
    }

    /// As [`global`](Self::global), unless the same has been added with the same `tag`. Tells whether it is new.
    fn shared(&mut self, opcode: Opcode, operands: Words, has_type: bool, tag: Option<Attr>) -> Result<(u32, bool)> {
        let key = (opcode, operands, tag);
        if let Some(&id) = self.ids.shared.get(&key) {
            return Ok((id, false));
        }
        let id = self.global(opcode, key.1.clone(), has_type)?;
        self.ids.shared.insert(key, id);
        Ok((id, true))
    }
}
