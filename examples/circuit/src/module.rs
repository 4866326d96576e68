//! Modules and their instances. To the stock passes they are functions and calls.

use terrace::analysis::{Graph, graph_of};
use terrace::prelude::*;

use crate::RegOp;

/// `ckt.module private @name(%in: i8) -> i8 { ... }`, whose arguments and results are its ports.
#[derive(Op)]
#[op(name = "ckt.module", traits(Symbol, IsolatedFromAbove, GraphRegions), interfaces(FunctionLike), no_builder)]
#[op(syntax(parse_function, print_function), verify)]
pub struct Module {
    sym_name: SymbolName,
    function_type: TypeAttr<AnyFunction>,
    /// Empty if the module is defined elsewhere.
    body: AtMostOneBlock,
}

impl FunctionLike for ModuleOp {}

impl Verify for ModuleOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        // An instance may hold a register, so a loop through one shows only after flattening.
        let is_logic = |op: &Op| !op.is::<RegOp>(ir) && !op.is::<InstanceOp>(ir);
        let drivers = |op: Op| op.operands(ir).iter().filter_map(|input| input.defining_op(ir)).filter(is_logic);
        let logic = graph_of(self.body(ir).ops(ir), drivers);
        let Some(cycle) = logic.components().into_iter().find(|ops| logic.is_cycle(ops)) else { return Ok(()) };
        let error = cycle[0].error(ir, "is in a loop without a register");
        Err(cycle[1..].iter().fold(error, |error, op| error.with_note(op.loc(ir), "so is this")))
    }
}

/// Drives the output ports.
#[derive(Op)]
#[op(name = "ckt.output", traits(Pure, Terminator, ReturnLike), parents("ckt.module"), verify = verify_returned)]
#[op(format = "attr-dict ($values^ `:` type($values))?")]
pub struct Outputs {
    values: Vec<Operand>,
}

/// A copy of a module.
#[derive(Op)]
#[op(name = "ckt.instance", traits(Pure), interfaces(Call))]
#[op(format = "$module `(` $inputs `)` attr-dict `:` functional-type($inputs, $outputs)")]
pub struct Instance {
    module: SymbolRef,
    inputs: Vec<Operand>,
    outputs: Vec<Output>,
}

impl Call for InstanceOp {
    fn callee(self, ir: &Ir) -> Callee {
        Callee::Symbol(Attr::symbol_ref(ir, self.module(ir)))
    }
}
