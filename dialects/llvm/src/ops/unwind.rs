//! Calls that may throw, and the ops that receive and pass on an exception.

use terrace_ir::prelude::*;

use super::call::{verify_bundles, verify_callee};
use crate::{CallingConvention, Compatible, FuncOp, FunctionType, PointerType};

/// Calls a function as `llvm.call` does, and goes on at one block if it returns, at another if it throws.
#[derive(Op)]
#[op(name = "llvm.invoke", traits(Terminator), interfaces(Branch), syntax, verify, no_builder)]
pub struct Invoke {
    #[attr(name = "callee")]
    symbol: Option<SymbolRef>,
    /// The pointer to the function if the call is indirect, and then the arguments.
    inputs: Vec<Operand<Compatible>>,
    normal_target: Successor,
    normal_arguments: Vec<Operand<Compatible>>,
    unwind_target: Successor,
    unwind_arguments: Vec<Operand<Compatible>>,
    #[sizes("op_bundle_sizes")]
    bundles: Vec<Vec<Operand<Compatible>>>,
    result: Option<Output<Compatible>>,
    /// The signature of the function, if it is variadic.
    #[attr(name = "var_callee_type")]
    variadic_signature: Option<FunctionType>,
    #[attr(name = "op_bundle_tags")]
    bundle_tags: Option<Vec<Name>>,
    #[attr(name = "CConv", default = CallingConvention::C)]
    convention: CallingConvention,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
    branch_weights: Option<Array<i32>>,
}

impl InvokeOp {
    /// The pointer to the function, if the call is indirect.
    pub fn pointer(self, ir: &Ir) -> Option<Value> {
        self.inputs(ir).first().copied().filter(|_| self.symbol(ir).is_none())
    }

    /// What the function is given.
    pub fn arguments<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.inputs(ir)[usize::from(self.pointer(ir).is_some())..]
    }
}

impl Branch for InvokeOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::Field([Self::NORMAL_ARGUMENTS, Self::UNWIND_ARGUMENTS][successor])
    }

    fn taken_successor(self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        None
    }
}

impl Verify for InvokeOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_bundles(ir, self.op(), self.bundles(ir).len(), self.bundle_tags(ir))?;
        verify_callee(ir, self.op(), self.symbol(ir), self.inputs(ir), self.variadic_signature(ir))?;
        let callee = self.symbol(ir).and_then(|name| ir.lookup_symbol(self.op(), name)?.cast::<FuncOp>(ir));
        if let Some(signature) = callee.map(|callee| callee.signature(ir)) {
            let fits = super::call::fits(ir, self.op(), self.arguments(ir), signature);
            ensure!(ir, self, fits, "is no call of a `{}`", Type::from(signature).display(ir));
        }
        let lands = self.unwind_target(ir).ops(ir).next().is_some_and(|first| first.is::<LandingPadOp>(ir));
        ensure!(ir, self, lands, "must unwind to a block that starts with a `llvm.landingpad`");
        super::control::verify_weights(ir, self.op())
    }
}

/// The exception that an `llvm.invoke` has thrown. A clause that is an array filters, and any other catches.
#[derive(Op)]
#[op(name = "llvm.landingpad", syntax, verify, no_builder)]
pub struct LandingPad {
    /// Whether it is entered even if no clause matches.
    cleanup: Flag,
    clauses: Vec<Operand<Compatible>>,
    result: Output<Compatible>,
}

impl Verify for LandingPadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let has_personality = self.enclosing::<FuncOp>(ir).is_none_or(|function| function.personality(ir).is_some());
        ensure!(ir, self, has_personality, "needs a function with a `personality`");
        ensure!(ir, self, self.cleanup(ir) || !self.clauses(ir).is_empty(), "needs a clause, or `cleanup`");
        Ok(())
    }
}

/// Goes on unwinding with the exception that a `llvm.landingpad` gave.
#[derive(Op)]
#[op(name = "llvm.resume", traits(Terminator), format = "$value attr-dict `:` type($value)")]
pub struct Resume {
    value: Operand<Compatible>,
}

/// The number by which a `llvm.landingpad` reports the type that `type_info` describes.
#[derive(Op)]
#[op(name = "llvm.intr.eh.typeid.for", builder = eh_typeid_for)]
#[op(format = "$type_info attr-dict `:` functional-type(operands, results)")]
pub struct EhTypeId {
    type_info: Operand<PointerType>,
    result: Output<I32>,
}
