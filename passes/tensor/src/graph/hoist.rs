//! Moving work on tensors out of loops.

use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_scf::ForOp;
use terrace_transforms::hoist_invariants_if;

/// Moves what does not change in an `scf.for` around structured ops in front of it.
///
/// Unless the loop is known to run, only ops with static shapes and constant indices move: the others may be out of
/// bounds just when the loop is skipped.
#[derive(Pass, Debug)]
#[pass(name = "linalg-hoist-invariants")]
#[non_exhaustive]
pub struct HoistInvariants;

impl Run for HoistInvariants {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<ForOp>(ir).into_iter().rev().filter(|op| **op != scope) {
            let on_tensors = op.block(ir).ops(ir).any(|it| it.is::<LinalgOp>(ir) && !it.results(ir).is_empty());
            if let Some(outer) = op.cast::<LoopLikeOp>(ir).filter(|_| on_tensors) {
                let runs = op.trip_count(ir).is_some_and(|count| count > 0);
                hoist_invariants_if(ir, outer, |ir, inner| runs || is_static(ir, inner));
            }
        }
        Ok(())
    }
}

fn is_static(ir: &Ir, op: Op) -> bool {
    let is_fixed = |ty: Type| !ty.is_shaped(ir) || ty.has_static_shape(ir);
    let is_known =
        |value: &Value| is_fixed(value.ty(ir)) && (value.ty(ir) != Type::INDEX || value.constant(ir).is_some());
    let makes_tensor = op.result_types(ir).any(|ty| ty.is_tensor(ir));
    !makes_tensor || op.result_types(ir).all(is_fixed) && op.operands(ir).iter().all(is_known)
}
