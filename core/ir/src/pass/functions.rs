//! Letting a pass that runs on a module work on the functions in it in parallel.

use rayon::prelude::*;

use super::run::PARALLEL_FROM;
use crate::def::Trait;
use crate::interfaces::FunctionLikeOp;
use crate::ir::{Loan, Worker};
use crate::{Ir, Op, Result};

impl Op {
    /// Whether the op is a function that [`for_each_function`] would work on.
    pub(crate) fn is_separate_function(self, ir: &Ir) -> bool {
        self.has(ir, Trait::IsolatedFromAbove) && self.is::<FunctionLikeOp>(ir) && ir.can_lend(self)
    }
}

/// Runs `work` on each outermost function nested in `scope`, in parallel, with the rights of a function pass. Gives what
/// each run gave, or the first error in the order of the IR.
///
/// If the functions are too few or too small to be worth it, it does nothing and gives `None`. That does not depend on
/// the number of threads.
pub fn for_each_function<T: Send>(
    ir: &mut Ir,
    scope: Op,
    work: impl Fn(&mut Ir, Op) -> Result<T> + Sync,
) -> Result<Option<Vec<T>>> {
    if !scope.has(ir, Trait::SymbolTable) {
        return Ok(None);
    }
    let (mut functions, mut walk) = (Vec::new(), scope.walk(ir));
    while let Some(op) = walk.next() {
        if op != scope && op.is_separate_function(ir) {
            functions.push(op);
            walk.skip_nested();
        }
    }
    let size: usize = functions.iter().flat_map(|op| op.regions(ir)).map(|region| region.ops_created(ir)).sum();
    if functions.len() < 2 || size < PARALLEL_FROM {
        return Ok(None);
    }
    let mut loans: Vec<Loan> = functions.into_iter().map(|op| ir.lend(op)).collect();
    let outer = &*ir;
    let runs = loans.par_iter_mut().map_init(|| Worker::new(outer), |worker, loan| worker.run(loan, &work));
    let outcomes: Vec<Result<T>> = runs.collect();
    ir.take_back(loans);
    outcomes.into_iter().collect::<Result<_>>().map(Some)
}
