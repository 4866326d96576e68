//! Checks at run time for what the verifier cannot know: indices, dynamic sizes and divisors.
//!
//! Each check stands right before its op. One that is known to hold is left out.

mod access;
mod division;
mod guard;
mod shapes;
mod structured;

use terrace_cf as cf;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_vector as vector;

use self::guard::Guard;

/// Asserts that accesses are in bounds, that dynamic shapes agree, and that divisions are defined.
#[derive(Pass, Debug)]
#[pass(name = "generate-runtime-verification")]
#[non_exhaustive]
pub struct GenerateRuntimeVerification {
    /// Accepted for mlir-opt's sake: a message always has the location, the op's name and the cause.
    #[pass(default = 1)]
    pub verbose_level: u32,
    /// Use no `cf.assert`: write the message and the numbers at fault to standard error, and exit with status 1.
    pub report: bool,
}

impl Run for GenerateRuntimeVerification {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        ensure!(ir, root, !self.report || root.symbol_table(ir).is_some(), "has no module to declare the report in");
        for op in checked_ops(ir, root) {
            let guard = &mut Guard::new(ir, op, self.report);
            shapes::check(guard, op);
            structured::check(guard, op);
            access::check_slice(guard, op);
            access::check(guard, op);
            division::check(guard, op);
            if let Some(assertion) = op.cast::<cf::AssertOp>(guard).filter(|_| self.report) {
                let (condition, message) = (assertion.condition(guard), assertion.message(guard).as_str(guard));
                guard.require(condition, &format!("failed: {message}"), &[]);
            }
        }
        Ok(())
    }
}

/// If a function takes arrays of dynamic shape, checks that shapes agree throughout the module, and that slices outside
/// loops are in bounds. A failure is reported as by `generate-runtime-verification{report}`.
#[derive(Pass, Debug)]
#[pass(name = "check-input-shapes", on = "builtin.module")]
#[non_exhaustive]
pub struct CheckInputShapes {
    /// The function that is called from outside.
    #[pass(default = "main".into())]
    pub entry: String,
}

impl Run for CheckInputShapes {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let entry = ir.symbol_in(module, Name::new(ir, &self.entry)).and_then(|op| op.cast::<FunctionLikeOp>(ir));
        let is_dynamic = |ty: &Type| ty.is_shaped(ir) && !ty.has_static_shape(ir);
        if entry.is_some_and(|entry| entry.parameter_types(ir).iter().any(is_dynamic)) {
            for op in checked_ops(ir, module) {
                let guard = &mut Guard::new(ir, op, true);
                shapes::check(guard, op);
                structured::check(guard, op);
                if op.enclosing::<LoopLikeOp>(guard).is_none() {
                    access::check_slice(guard, op);
                }
            }
        }
        Ok(())
    }
}

/// The ops in the functions of `root` that can have a check in front of them.
fn checked_ops(ir: &Ir, root: Op) -> Vec<Op> {
    let (mut walk, mut ops) = (root.walk(ir), Vec::new());
    while let Some(op) = walk.next() {
        let is_closed = op.is::<memref::GenericAtomicRmwOp>(ir);
        if is_closed || op != root && op.has(ir, Trait::SymbolTable) && !op.is::<terrace_ir::builtin::ModuleOp>(ir) {
            walk.skip_nested();
        }
        // Only the check of a transfer knows to leave out the lanes that are masked.
        let is_open = || vector::masking_op(ir, op).is_none() || op.is::<vector::TransferOp>(ir);
        if !op.operands(ir).is_empty() && op.enclosing::<FunctionLikeOp>(ir).is_some() && is_open() {
            ops.push(op);
        }
    }
    ops
}
