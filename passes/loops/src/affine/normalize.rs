//! `affine-loop-normalize` and `affine-simplify-structures`.

use terrace_affine::{self as affine, Applied, ForOp, ParallelOp};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::fold_op;

use super::frame::{Frame, trip_count};
use super::unroll::repeat;
use super::{constant_bound, set_bounds};

/// Makes affine loops count from 0 in steps of 1. Those that start at a maximum stay as they are.
#[derive(Pass, Debug)]
#[pass(name = "affine-loop-normalize")]
#[non_exhaustive]
pub struct AffineLoopNormalize {
    /// Replaces a loop of one iteration by its body.
    #[pass(default = false)]
    pub promote_single_iter: bool,
}

impl Run for AffineLoopNormalize {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir).into_iter().filter(|&op| op != root) {
            let b = &mut Builder::before(ir, op);
            if let Some(op) = op.cast::<ForOp>(b) {
                self.normalize_for(b, op);
            } else if let Some(op) = op.cast::<ParallelOp>(b) {
                normalize_parallel(b, op);
            }
        }
        Ok(())
    }
}

impl AffineLoopNormalize {
    fn normalize_for(&self, b: &mut Builder, op: ForOp) {
        let (mut frame, lower, upper) = (Frame::new(b), op.lower_bound(b), op.upper_bound(b));
        if self.promote_single_iter && trip_count(b, op) == Some(1) {
            let (start, inits) = (frame.results(b, &lower)[0], op.inits(b).to_vec());
            let results = repeat(b, op, &frame, start, 1, inits);
            b.replace_op(*op, &results);
        } else if lower.map.results(b).len() == 1 {
            let (counter, step) = (op.induction_var(b), op.step(b));
            let counts = rebase(b, &mut frame, counter, &lower, &upper, step);
            let (lower, upper) = (constant_bound(b, 0), frame.applied(b, &counts));
            set_bounds(b, op, &lower, &upper);
            op.set_step(b, 1);
        }
    }
}

fn normalize_parallel(b: &mut Builder, op: ParallelOp) {
    let (mut frame, lower, upper, steps) = (Frame::new(b), op.lower_bounds(b), op.upper_bounds(b), op.steps(b));
    if lower.iter().any(|bound| bound.map.results(b).len() > 1) {
        return;
    }
    let counters = op.induction_vars(b);
    let rebased = |at: usize| rebase(b, &mut frame, counters[at], &lower[at], &upper[at], steps[at]);
    let counts: Vec<AffineExpr> = (0..steps.len()).flat_map(rebased).collect();
    let (zeros, upper) = (AffineMap::constants(b, &vec![0; steps.len()]), frame.applied(b, &counts));
    op.set_lower_map(b, zeros);
    op.set_upper_map(b, upper.map);
    op.set_map_operands(b, &upper.operands);
    op.set_steps(b, &vec![1; steps.len()]);
}

/// Has the users of `counter` compute it from the number of the iteration. Gives the trip count for each upper bound.
fn rebase(
    b: &mut Builder,
    frame: &mut Frame,
    counter: Value,
    lower: &Applied,
    upper: &Applied,
    step: i64,
) -> Vec<AffineExpr> {
    let (start, uses) = (frame.results(b, lower)[0], counter.uses(b).collect::<Vec<_>>());
    if !uses.is_empty() && (step != 1 || start.as_constant(b) != Some(0)) {
        let old = frame.dim(b, counter).mul(b, step).add(b, start);
        let top = Point::start(b, counter.parent_block(b).expect("it is an argument"));
        let old = b.at(top, |b| {
            let Applied { map, operands } = frame.plain(b, &[old]);
            affine::apply(b, map, &operands)
        });
        uses.into_iter().for_each(|it| b.set_operand(it.op, it.position, old));
    }
    frame.results(b, upper).into_iter().map(|end| end.sub(b, start).ceil_div(b, step)).collect()
}

/// Simplifies the maps and sets of `affine` ops, and composes them with the `affine.apply` ops that give their operands.
#[derive(Pass, Debug)]
#[pass(name = "affine-simplify-structures")]
#[non_exhaustive]
pub struct AffineSimplifyStructures;

impl Run for AffineSimplifyStructures {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_affine = |ir: &Ir, op: Op| op != root && op.belongs_to(ir, &affine::DIALECT);
        let ops: Vec<Op> = root.post_order(ir).into_iter().filter(|&op| is_affine(ir, op)).collect();
        for &op in &ops {
            if !op.is_erased(ir) {
                fold_op(ir, op);
            }
        }
        for op in ops.into_iter().rev() {
            if !op.is_erased(ir) && op.is::<affine::ApplyOp>(ir) && op.is_unused(ir) {
                ir.erase_op(op);
            }
        }
        Ok(())
    }
}
