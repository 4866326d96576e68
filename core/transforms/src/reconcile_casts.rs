//! `reconcile-unrealized-casts`.

use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::conversion::reconcile_casts;
use terrace_ir::prelude::*;

/// Removes the chains of `builtin.unrealized_conversion_cast` that lead back to the types that they start from.
#[derive(Debug, Pass)]
#[pass(name = "reconcile-unrealized-casts")]
#[non_exhaustive]
pub struct ReconcileUnrealizedCasts;

impl Run for ReconcileUnrealizedCasts {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let casts: Vec<Op> = op.walk(ir).skip(1).filter(|op| op.is::<UnrealizedConversionCastOp>(ir)).collect();
        reconcile_casts(ir, &casts);
        Ok(())
    }
}
