//! A kernel: a structured op, and for a reduction on tensors the element-wise ops just before and after it.

use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;

use super::{Access, Nest, Stage};

/// An op that initializes several reductions is repeated in each only up to this weight.
const MAX_REPEATED_WEIGHT: usize = 1;

/// Ops that can share the loops of one of them, the root.
pub(crate) struct Kernel {
    pub(crate) root: Nest,
    /// For each init of the root, the op that writes all of it, such as a fill or the broadcast of a bias.
    pub(crate) prologues: Vec<Option<Stage>>,
    /// The only user of the root's result, if it takes that element by element.
    pub(crate) epilogue: Option<Stage>,
}

/// The structured ops in `scope` in the order in which to make kernels of them: reductions claim their neighbours
/// first.
pub(crate) fn kernel_roots(ir: &Ir, scope: Op) -> Vec<LinalgOp> {
    let mut ops = scope.find_all::<LinalgOp>(ir);
    ops.retain(|op| **op != scope);
    ops.sort_by_cached_key(|op| op.is_all_parallel(ir));
    ops
}

impl Kernel {
    /// The kernel around `op`, unless that has been erased.
    pub(crate) fn around(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let root = (!op.is_erased(ir)).then(|| Nest::of(ir, op))??;
        let fuses = !root.reductions.is_empty() && op.results(ir).len() == root.stage.inits().len();
        let prologues = root.stage.inits().iter().map(|init| fuses.then(|| prologue(ir, init)).flatten()).collect();
        let epilogue = fuses.then(|| epilogue(ir, &root)).flatten();
        Some(Self { root, prologues, epilogue })
    }

    /// The ops, each before its users.
    pub(crate) fn stages(&self) -> impl DoubleEndedIterator<Item = &Stage> + Clone {
        self.prologues.iter().flatten().chain([&self.root.stage]).chain(&self.epilogue)
    }

    /// The op whose results are the kernel's.
    pub(crate) fn last(&self) -> &Stage {
        self.epilogue.as_ref().unwrap_or(&self.root.stage)
    }

    /// Replaces the kernel's results, and erases the ops that only it has used.
    pub(crate) fn replace(&self, ir: &mut Ir, results: &[Value]) {
        ir.replace_op(*self.last().op, results);
        for stage in self.stages().rev() {
            if !stage.op.is_erased(ir) && stage.op.is_unused(ir) {
                ir.erase_op(*stage.op);
            }
        }
    }
}

/// The element-wise `op` in the root's loops, given that its operand at `position` is walked as the root walks
/// `shared`.
fn aligned(ir: &Ir, op: LinalgOp, position: usize, shared: &Access) -> Option<Stage> {
    let Nest { stage, reductions, .. } = Nest::of(ir, op)?;
    let own = Some(&stage.operands[position]).filter(|own| own.is_plain(ir) && own.shape(ir) == shared.shape(ir))?;
    let mut loops = vec![None; stage.loops.len()];
    for (&dim, &root_dim) in own.exact.iter().zip(&shared.exact) {
        match (dim, root_dim) {
            (Some(dim), Some(_)) => loops[dim] = root_dim,
            (None, None) => {}
            _ => return None,
        }
    }
    let is_complete = stage.loops.iter().flatten().all(|&dim| loops[dim].is_some());
    let operands = stage.operands.iter().map(|access| access.renamed(&loops)).collect();
    (is_complete && reductions.is_empty() && op.results(ir).len() == stage.inits().len()).then_some(Stage {
        operands,
        loops,
        ..stage
    })
}

fn prologue(ir: &Ir, init: &Access) -> Option<Stage> {
    let op = init.value.defined_by::<LinalgOp>(ir).filter(|op| op.results(ir).len() == 1)?;
    let stage = aligned(ir, op, op.input_count(ir), init).filter(|stage| !op.reads_operand(ir, stage.input_count))?;
    let is_private = init.value.single_use(ir).is_some_and(|it| it.op.parent_block(ir) == op.parent_block(ir));
    (is_private || stage.weight(ir) <= MAX_REPEATED_WEIGHT).then_some(stage)
}

fn epilogue(ir: &Ir, root: &Nest) -> Option<Stage> {
    let (op, [output]) = (root.stage.op, root.stage.inits()) else { return None };
    let result = op.result_at(ir, 0);
    let first = result.uses(ir).next()?;
    let is_only = result.users(ir).all(|user| user == first.op) && first.op.parent_block(ir) == op.parent_block(ir);
    let stage = aligned(ir, first.op.cast(ir).filter(|_| is_only)?, first.position, output)?;
    // Of several reductions that feed one op, the last takes it.
    let fits = |access: &Access| match access.value.defined_by::<LinalgOp>(ir) {
        _ if access.value == result => access.subscripts == output.subscripts,
        Some(other) if other.parent_block(ir) == op.parent_block(ir) => {
            other.is_before(ir, *op) || other.is_all_parallel(ir)
        }
        _ => true,
    };
    stage.operands.iter().all(fits).then_some(stage)
}
