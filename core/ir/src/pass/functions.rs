//! Letting a pass that runs on a module work on the functions in it in parallel.

use super::run::PARALLEL_FROM;
use crate::def::Trait;
use crate::interfaces::FunctionLikeOp;
use crate::{Ir, Op, Result};

impl Op {
    /// Whether [`for_each_part`] would work on the op.
    pub(crate) fn is_separate_part(self, ir: &Ir) -> bool {
        self.is_small_closed_module(ir)
            || self.has(ir, Trait::IsolatedFromAbove) && self.is::<FunctionLikeOp>(ir) && ir.can_lend(self)
    }
}

/// Runs `work` on each outermost function nested in `scope`, in parallel, with the rights of a function pass. Gives what
/// each run gave, or the first error in the order of the IR. A small nested module that has no name is one part, in
/// place of its functions, which is quicker where there are many.
///
/// If the parts are too few or too small to be worth it, it does nothing and gives `None`. That does not depend on
/// the number of threads.
#[doc(hidden)]
pub fn for_each_part<T: Send>(
    ir: &mut Ir,
    scope: Op,
    work: impl Fn(&mut Ir, Op) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    if !scope.has(ir, Trait::SymbolTable) {
        return Ok(None);
    }
    let (mut ops, mut walk) = (Vec::new(), scope.walk(ir));
    while let Some(op) = walk.next() {
        if op != scope && op.is_separate_part(ir) {
            ops.push(op);
            walk.skip_nested();
        }
    }
    if ops.len() < 2 || ir.size_of(ops.iter().copied(), PARALLEL_FROM) < PARALLEL_FROM {
        return Ok(None);
    }
    let mut jobs: Vec<(Op, Option<Result<T>>)> = ops.into_iter().map(|op| (op, None)).collect();
    ir.run_lent(&mut jobs, true, |job| job.0, |ir, (op, outcome)| *outcome = Some(work(ir, *op)));
    jobs.into_iter().filter_map(|(_, outcome)| outcome).collect::<Result<_>>().map(Some)
}
