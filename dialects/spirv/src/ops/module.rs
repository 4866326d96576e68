//! The module, and what it says about its entry points.

use terrace_ir::prelude::*;

use super::{FuncOp, GlobalVariableOp, parse_more, resolve};
use crate::enums::{self, ADDRESSING_MODEL, EXECUTION_MODE, EXECUTION_MODEL, MEMORY_MODEL};
use crate::{RequirementsAttr, attr_word, word_attr};

/// A SPIR-V module.
#[derive(Op)]
#[op(name = "spirv.module", syntax, verify, no_builder)]
#[op(traits(IsolatedFromAbove, NoRegionArguments, NoTerminator, SingleBlock, Symbol, SymbolTable))]
pub struct Module {
    addressing_model: enums::AddressingModel,
    memory_model: enums::MemoryModel,
    vce_triple: Option<RequirementsAttr>,
    sym_name: Option<SymbolName>,
    body: SingleBlock,
}

impl Syntax for ModuleOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        if let Some(name) = parser.optional_symbol_name()? {
            state.set(parser, Self::SYM_NAME, name);
        }
        let (addressing, memory) = (ADDRESSING_MODEL.parse(parser)?, MEMORY_MODEL.parse(parser)?);
        state.set(parser, Self::ADDRESSING_MODEL, addressing);
        state.set(parser, Self::MEMORY_MODEL, memory);
        if parser.eat("requires") {
            state.slots[Self::VCE_TRIPLE.index()] = Some(parser.attr()?);
        }
        parser.attr_dict_with_keyword(state)?;
        let body = parser.region()?;
        parser.ensure_terminator(body);
        state.regions.push(body);
        Ok(())
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        if let Some(name) = self.sym_name(ir) {
            printer.text(" ").symbol(name);
        }
        ADDRESSING_MODEL.print(printer.text(" "), self.addressing_model(ir));
        MEMORY_MODEL.print(printer.text(" "), self.memory_model(ir));
        if let Some(requirements) = self.vce_triple(ir) {
            printer.text(" requires ").attr(*requirements);
        }
        printer.attr_dict_with_keyword(*self, &["addressing_model", "memory_model", "vce_triple", "sym_name"]);
        printer.text(" ").region(self.body(ir));
    }
}

impl Verify for ModuleOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let mut entries = foldhash::HashSet::default();
        for op in self.body(ir).ops(ir) {
            let is_ours = op.belongs_to(ir, &crate::DIALECT);
            ensure!(ir, op, is_ours, "cannot be in a 'spirv.module', which only holds spirv.* ops");
            if let Some(entry) = op.cast::<EntryPointOp>(ir) {
                let is_new = entries.insert((entry.exported_name(ir), entry.execution_model(ir)));
                ensure!(ir, op, is_new, "is a duplicate of a previous entry point");
            }
        }
        Ok(())
    }
}

/// Makes a function a stage of a pipeline, and lists the global variables that it uses.
#[derive(Op)]
#[op(name = "spirv.EntryPoint", parents("spirv.module"), syntax, verify, no_builder)]
pub struct EntryPoint {
    execution_model: enums::ExecutionModel,
    #[attr(name = "fn")]
    function: SymbolRef,
    interface: Vec<SymbolRef>,
    /// The name that the client asks for, if it is not the function's.
    entry_name: Option<Name>,
}

impl EntryPointOp {
    /// The name that the client asks for.
    pub fn exported_name(self, ir: &Ir) -> Name {
        self.entry_name(ir).unwrap_or(self.function(ir))
    }
}

impl Syntax for EntryPointOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        state.slots[Self::EXECUTION_MODEL.index()] = Some(EXECUTION_MODEL.parse_quoted_attr(parser)?);
        let (function, interface) = (parser.symbol_name()?, parse_more(parser, |parser| parser.symbol_name())?);
        state.set(parser, Self::FUNCTION, function);
        state.set(parser, Self::INTERFACE, &interface);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        EXECUTION_MODEL.print(printer.text(" \""), self.execution_model(ir));
        printer.text("\" ").symbol(self.function(ir));
        self.interface(ir).into_iter().for_each(|name| _ = printer.text(", ").symbol(name));
        printer.attr_dict(*self, &["execution_model", "fn", "interface"]);
    }
}

impl Verify for EntryPointOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        resolve::<FuncOp>(ir, *self, self.function(ir), "a function")?;
        let variable = |name| resolve::<GlobalVariableOp>(ir, *self, name, "a global variable").map(drop);
        self.interface(ir).into_iter().try_for_each(variable)
    }
}

/// Sets a mode of an entry point, with literal parameters.
#[derive(Op)]
#[op(name = "spirv.ExecutionMode", parents("spirv.module"), syntax(parse_mode, print_mode), verify = verify_mode)]
#[op(no_builder)]
pub struct ExecutionMode {
    #[attr(name = "fn")]
    function: SymbolRef,
    execution_mode: enums::ExecutionMode,
    values: ArrayAttr,
}

/// Sets a mode of an entry point, with parameters that are scalar constants, references to constants, or types.
#[derive(Op)]
#[op(name = "spirv.ExecutionModeId", parents("spirv.module"), syntax(parse_mode, print_mode), verify = verify_mode)]
#[op(no_builder)]
pub struct ExecutionModeId {
    #[attr(name = "fn")]
    function: SymbolRef,
    execution_mode: enums::ExecutionMode,
    values: ArrayAttr,
}

/// The function, mode and parameters of either op, which have the same slots.
pub(crate) fn mode_parts<'c>(ir: &Ir<'c>, op: Op) -> (Name, u32, &'c [Attr]) {
    let function = op.get(ir, ExecutionModeOp::FUNCTION).expect("the op has been verified");
    let mode = op.get(ir, ExecutionModeOp::EXECUTION_MODE).unwrap_or_default();
    (function, mode, op.get(ir, ExecutionModeOp::VALUES).unwrap_or_default())
}

fn parse_mode(parser: &mut Parser, state: &mut OpState) -> Result<()> {
    let function = parser.symbol_name()?;
    state.set(parser, ExecutionModeOp::FUNCTION, function);
    state.slots[ExecutionModeOp::EXECUTION_MODE.index()] = Some(EXECUTION_MODE.parse_quoted_attr(parser)?);
    let are_ids = state.def == ExecutionModeIdOp::DEF;
    let values = parse_more(parser, |parser| {
        let (loc, attr) = (parser.loc(), parser.attr()?);
        let literal = attr_word(parser, attr).map(|word| word_attr(parser, word));
        (if are_ids { Some(attr) } else { literal }).ok_or_else(|| parser.error_at(loc, "expected a 32-bit integer"))
    })?;
    state.set(parser, ExecutionModeOp::VALUES, &values);
    parser.attr_dict(state)
}

fn print_mode(printer: &mut Printer, op: Op) {
    let ir = printer.ir();
    let (function, mode, values) = mode_parts(ir, op);
    EXECUTION_MODE.print(printer.text(" ").symbol(function).text(" \""), mode);
    printer.text("\"");
    for &value in values {
        printer.text(", ");
        if op.is::<ExecutionModeIdOp>(ir) {
            printer.attr(value)
        } else {
            printer.attr_without_type(value)
        };
    }
    printer.attr_dict(op, &["fn", "execution_mode", "values"]);
}

fn verify_mode(ir: &Ir, op: Op) -> Result<()> {
    let (function, _, values) = mode_parts(ir, op);
    let fits = op.is::<ExecutionModeIdOp>(ir) || values.iter().all(|&value| attr_word(ir, value).is_some());
    ensure!(ir, op, fits, "takes 32-bit integers");
    resolve::<FuncOp>(ir, op, function, "a function").map(drop)
}
