//! Reading a binary.
//!
//! A first pass gathers names and decorations. Then types, constants and variables are read in order, and last the
//! functions. No table is sized by the header's bound, so memory follows the size of the input.

mod annotations;
mod blocks;
mod edges;
mod globals;
mod ids;
mod instruction;
mod structure;
mod types;
mod words;

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;

use self::ids::IdMap;
pub use self::words::words_of;
use self::words::{Raw, error_at};
use crate::decorations::DEBUG_NAME;
use crate::enums::{ADDRESSING_MODEL, CAPABILITY, EXECUTION_MODE, EXECUTION_MODEL, MEMORY_MODEL, SOURCE_LANGUAGE};
use crate::instructions::NAMED_SETS;
use crate::spec::{MAGIC_NUMBER, Op as Opcode};
use crate::{EntryPointOp, ExecutionModeIdOp, ExecutionModeOp, ModuleOp, RequirementsAttr, word_attr};

/// How to read a binary.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct ReadOptions {
    /// Is given each line of an indented trace of how blocks become regions.
    pub trace: Option<fn(&str)>,
}

impl ReadOptions {
    /// The same, but with this `trace`.
    #[must_use]
    pub const fn with_trace(mut self, trace: Option<fn(&str)>) -> Self {
        self.trace = trace;
        self
    }
}

/// Reads a binary of either byte order into a verified `spirv.module`, which is the only op of a builtin module.
///
/// An error has no location, but its message starts with the offset of the word and names the instruction.
pub fn deserialize<'c>(ctx: &Context<'c>, words: &[u32]) -> Result<(Ir<'c>, ModuleOp)> {
    deserialize_with(ctx, words, &ReadOptions::default())
}

/// As [`deserialize`], with options.
pub fn deserialize_with<'c>(ctx: &Context<'c>, words: &[u32], options: &ReadOptions) -> Result<(Ir<'c>, ModuleOp)> {
    if words.first() == Some(&MAGIC_NUMBER.swap_bytes()) {
        return deserialize_with(ctx, &words.iter().map(|word| word.swap_bytes()).collect::<Vec<_>>(), options);
    }
    let (minor_version, instructions) = words::split(words)?;
    let (ir, module) = Reader::read(ctx, minor_version, instructions, options.clone())?;
    let Err(error) = terrace_ir::verify(&ir, ir.root()) else { return Ok((ir, module)) };

    // To find the instruction at fault, read again with the position of each as its line.
    let (_, mut instructions) = words::split(words)?;
    instructions.retain(|raw| !matches!(raw.opcode, Opcode::Line | Opcode::NoLine));
    let file = Name::new(ctx, "");
    instructions.iter_mut().zip(1..).for_each(|(raw, line)| raw.loc = Loc::file(ctx, file, line, 1));
    let (ir, _) = Reader::read(ctx, minor_version, instructions.clone(), ReadOptions::default())?;
    let error = terrace_ir::verify(&ir, ir.root()).err().unwrap_or(error);
    Err(match error.loc.place(ctx).and_then(|(_, line, _)| instructions.get((line as usize).checked_sub(1)?)) {
        Some(raw) => raw.error(format!("is invalid: {}", error.message)),
        None => error_at(0, &error.message),
    })
}

/// What an id outside the functions stands for.
#[derive(Clone, Copy)]
enum Def {
    Type(Type),
    /// A value, as `spirv.Constant` holds it.
    Constant(Attr, Type),
    /// A constant that has a symbol.
    Named(Name, Type),
    Variable(Name, Type),
    Function(Name),
    String(Name),
    /// An extended instruction set.
    Set(Name),
}

struct Reader<'w, 'c> {
    ir: Ir<'c>,
    options: ReadOptions,
    /// The block of the module.
    block: Block,
    defs: IdMap<Def>,
    /// The values in functions.
    locals: IdMap<structure::Local>,
    annotations: annotations::Annotations<'w>,
    types: types::TypeTables<'w>,
    /// How many nodes each composite constant has once its parts are written out.
    weights: HashMap<u32, usize>,
    symbols: HashMap<u32, Name>,
    /// The names of symbols, each with the last number that was put after it.
    taken: HashMap<Name, usize>,
    /// The functions that are entry points.
    entries: HashSet<u32>,
}

/// The instructions that are not about one id.
#[derive(Default)]
struct Preamble<'w> {
    capabilities: Vec<Name>,
    extensions: Vec<Name>,
    models: Option<(u32, u32)>,
    sources: Vec<Attr>,
    source_extensions: Vec<Attr>,
    /// Entry points and execution modes, which can only be read once all has a name.
    interface: Vec<Raw<'w>>,
    /// Types, constants, variables and functions, without debug information.
    definitions: Vec<Raw<'w>>,
}

impl<'w, 'c> Reader<'w, 'c> {
    fn read(ctx: &Context<'c>, minor: i32, all: Vec<Raw<'w>>, options: ReadOptions) -> Result<(Ir<'c>, ModuleOp)> {
        let (mut ir, outer) = Ir::with_module(ctx, Loc::UNKNOWN);
        let body = ir.new_isolated_region();
        let block = ir.new_block(body, &[], Loc::UNKNOWN);
        let end = all.last().map_or(5, |last| last.offset as usize + last.words.len() + 1);
        let (defs, locals, annotations) = (IdMap::new(end), IdMap::new(end), annotations::Annotations::new(end));
        let (types, weights, symbols, taken, entries) = Default::default();
        let mut this = Self { ir, options, block, defs, locals, annotations, types, weights, symbols, taken, entries };

        let preamble = this.preamble(all)?;
        let (addressing, memory) = preamble.models.ok_or_else(|| error_at(end, "OpMemoryModel is missing"))?;
        this.definitions(&preamble)?;
        preamble.interface.iter().try_for_each(|&raw| this.interface(raw))?;

        let mut state = OpState::new(ModuleOp::DEF, Loc::UNKNOWN);
        state.set(ctx, ModuleOp::ADDRESSING_MODEL, addressing);
        state.set(ctx, ModuleOp::MEMORY_MODEL, memory);
        let requirements = RequirementsAttr::new(ctx, minor, &preamble.capabilities, &preamble.extensions);
        state.set(ctx, ModuleOp::VCE_TRIPLE, requirements);
        for (name, list) in [("source", preamble.sources), ("source_extensions", preamble.source_extensions)] {
            if !list.is_empty() {
                state.add_attrs(ctx, &[(Name::new(ctx, name), Attr::array(ctx, &list))]);
            }
        }
        state.regions.push(body);
        let module = this.ir.create_op(&state, Point::End(outer.block(&this.ir)));
        let module = module.cast(&this.ir).expect("it was created as a module");
        Ok((this.ir, module))
    }

    fn preamble(&mut self, mut all: Vec<Raw<'w>>) -> Result<Preamble<'w>> {
        use Opcode::*;
        let (ctx, mut preamble, mut line) = (self.ir.ctx(), Preamble::default(), None);
        // The definitions are moved to the front.
        let mut kept = 0;
        for position in 0..all.len() {
            let mut raw = all[position];
            match raw.opcode {
                Nop | SourceContinued | ModuleProcessed | DecorationGroup => {}
                Capability => {
                    let name = CAPABILITY.spell(raw.case(&CAPABILITY)?).unwrap_or_default();
                    preamble.capabilities.push(terrace_ir::Name::new(&ctx, &name));
                }
                Extension => preamble.extensions.push(raw.string(&ctx)?),
                MemoryModel => preamble.models = Some((raw.case(&ADDRESSING_MODEL)?, raw.case(&MEMORY_MODEL)?)),
                Source => {
                    let (language, version) = (raw.word()?, raw.word()?);
                    let name = SOURCE_LANGUAGE.spell(language).map(|name| Attr::string(&ctx, &name));
                    preamble.sources.extend(name.map(|name| Attr::array(&ctx, &[name, word_attr(&ctx, version)])));
                }
                SourceExtension => preamble.source_extensions.push(raw.string(&ctx)?.attr()),
                String | ExtInstImport => {
                    let (id, text) = (raw.word()?, raw.string(&ctx)?);
                    self.define(&raw, id, if raw.opcode == String { Def::String(text) } else { Def::Set(text) })?;
                }
                Line => match *raw.take(3)? {
                    [file, row, column] if let Some(Def::String(file)) = self.defs.get(file) => {
                        line = Some(Loc::file(&ctx, file, row, column));
                    }
                    _ => return Err(raw.error("must name a file by an OpString")),
                },
                NoLine => line = None,
                EntryPoint | ExecutionMode | ExecutionModeId => preamble.interface.push(raw),
                ExtInst | ExtInstWithForwardRefsKHR if self.is_debug_info(&raw) => {}
                opcode if annotations::is_annotation(opcode) => self.annotations.add(&ctx, raw, all.len())?,
                opcode => {
                    all[kept] = Raw { loc: line.unwrap_or(raw.loc), ..raw };
                    kept += 1;
                    line = line.filter(|_| !rspirv::grammar::reflect::is_block_terminator(opcode));
                }
            }
        }
        all.truncate(kept);
        Ok(Preamble { definitions: all, ..preamble })
    }

    fn is_debug_info(&self, raw: &Raw) -> bool {
        let set = raw.words.get(2).and_then(|&set| self.defs.get(set));
        let is_debug_info = |name: &str| name != NAMED_SETS[0].0 && name.contains("DebugInfo");
        matches!(set, Some(Def::Set(name)) if is_debug_info(name.as_str(&self.ir)))
    }

    fn definitions(&mut self, preamble: &Preamble<'w>) -> Result<()> {
        for mut raw in preamble.interface.iter().copied().filter(|raw| raw.opcode == Opcode::EntryPoint) {
            let (function, name) = (raw.take(2)?[1], raw.string(&self.ir)?);
            self.entries.insert(function);
            self.annotations.names.entry(function).or_insert(name);
            self.annotations.targets.insert(function, ());
        }
        let all = &preamble.definitions[..];
        let first_function = all.iter().position(|raw| raw.opcode == Opcode::Function).unwrap_or(all.len());
        let (globals, mut functions) = all.split_at(first_function);
        self.find_forward_pointers(globals)?;
        for mut raw in functions.iter().copied().filter(|raw| raw.opcode == Opcode::Function) {
            let id = raw.take(2)?[1];
            let name = self.symbol(id, "spirv_fn_");
            self.define(&raw, id, Def::Function(name))?;
        }
        globals.iter().try_for_each(|&raw| self.global(raw))?;
        while let Some(&first) = functions.first() {
            let mut end = 0;
            if first.opcode == Opcode::Function {
                let found = functions.iter().position(|raw| raw.opcode == Opcode::FunctionEnd);
                end = found.ok_or_else(|| first.error("has no OpFunctionEnd"))?;
                self.function(&functions[..end])?;
            } else {
                self.global(first)?;
            }
            functions = &functions[end + 1..];
        }
        Ok(())
    }

    /// Reads an entry point or an execution mode.
    fn interface(&mut self, mut raw: Raw<'w>) -> Result<()> {
        let ctx = self.ir.ctx();
        let state = if raw.opcode == Opcode::EntryPoint {
            let mut state = OpState::new(EntryPointOp::DEF, raw.loc);
            state.set(&ctx, EntryPointOp::EXECUTION_MODEL, raw.case(&EXECUTION_MODEL)?);
            let (function, name) = (self.function_name(&mut raw)?, raw.string(&ctx)?);
            state.set(&ctx, EntryPointOp::FUNCTION, function);
            state.slots[EntryPointOp::ENTRY_NAME.index()] = (name != function).then_some(name.attr());
            let variable = |&id: &u32| match self.def(&raw, id)? {
                Def::Variable(name, _) => Ok(name),
                _ => Err(raw.error(format!("lists %{id}, which is no global variable"))),
            };
            state.set(&ctx, EntryPointOp::INTERFACE, &raw.words.iter().map(variable).collect::<Result<Vec<_>>>()?);
            state
        } else {
            let are_ids = raw.opcode == Opcode::ExecutionModeId;
            let mut state = OpState::new(if are_ids { ExecutionModeIdOp::DEF } else { ExecutionModeOp::DEF }, raw.loc);
            state.set(&ctx, ExecutionModeOp::FUNCTION, self.function_name(&mut raw)?);
            state.set(&ctx, ExecutionModeOp::EXECUTION_MODE, raw.case(&EXECUTION_MODE)?);
            let value = |&word: &u32| if are_ids { self.id_attr(&raw, word) } else { Ok(word_attr(&ctx, word)) };
            state.set(&ctx, ExecutionModeOp::VALUES, &raw.words.iter().map(value).collect::<Result<Vec<_>>>()?);
            state
        };
        self.ir.create_op(&state, Point::End(self.block));
        Ok(())
    }

    fn define(&mut self, raw: &Raw, id: u32, def: Def) -> Result<()> {
        self.defs.insert(id, def).map_or(Ok(()), |_| Err(raw.error(format!("defines %{id} again"))))
    }

    #[inline]
    fn def(&self, user: &Raw, id: u32) -> Result<Def> {
        self.defs.get(id).ok_or_else(|| user.error(format!("uses %{id}, which is not defined before it")))
    }

    /// Takes the id of a function.
    fn function_name(&self, raw: &mut Raw) -> Result<Name> {
        let id = raw.word()?;
        match self.def(raw, id)? {
            Def::Function(name) => Ok(name),
            _ => Err(raw.error(format!("expects %{id} to be a function"))),
        }
    }

    /// The symbol for `id`: its `OpName` or else `prefix`, with a number after it if need be.
    fn symbol(&mut self, id: u32, prefix: &str) -> Name {
        if let Some(&name) = self.symbols.get(&id) {
            return name;
        }
        let name = match self.annotations.names.get(&id) {
            Some(&name) if name.attr().as_str(&self.ir).is_some() => self.unique(name, "_"),
            _ => {
                let prefix = Name::new(&self.ir, prefix);
                self.taken.entry(prefix).or_default();
                self.unique(prefix, "")
            }
        };
        self.symbols.insert(id, name);
        name
    }

    fn unique(&mut self, base: Name, separator: &str) -> Name {
        let mut name = base;
        while self.taken.contains_key(&name) {
            let number = self.taken.entry(base).or_default();
            *number += 1;
            name = Name::new(&self.ir, &format!("{}{separator}{number}", base.as_str(&self.ir)));
        }
        self.taken.insert(name, 0);
        name
    }

    /// Adds the symbol op for `id` to the module, with its name and decorations.
    fn create_symbol(&mut self, mut state: OpState, id: u32, name: Name) -> Result<Op> {
        let mut attrs = self.decoration_attrs(id, state.def)?;
        attrs.retain(|&(key, value)| key.as_str(&self.ir) != DEBUG_NAME || value != name.attr());
        attrs.push((Name::SYM_NAME, name.attr()));
        state.add_attrs(&self.ir, &attrs);
        Ok(self.ir.create_op(&state, Point::End(self.block)))
    }
}
