//! `affine-loop-unroll`.

use terrace_affine::{self as affine, Extreme, ForOp};
use terrace_ir::prelude::*;

use super::frame::{Frame, trip_count};
use super::{loops_in, set_bounds};

/// The most ops that one run of the pass creates.
const MAX_OPS: u64 = 1 << 18;

/// Repeats the bodies of innermost `affine.for` loops. The iterations that are left over get a loop of their own.
#[derive(Pass, Debug)]
#[pass(name = "affine-loop-unroll")]
#[non_exhaustive]
pub struct AffineLoopUnroll {
    /// How many iterations become one; -1 for all.
    #[pass(default = 4)]
    pub unroll_factor: i64,
    /// The same as a factor of -1.
    #[pass(default = false)]
    pub unroll_full: bool,
    /// Also unrolls loops with fewer iterations than the factor.
    #[pass(default = false)]
    pub unroll_up_to_factor: bool,
    /// When unrolling fully, takes the loops at any depth that have at most this many iterations, and no others.
    pub unroll_full_threshold: Option<u32>,
    /// How often to unroll the loops that are then innermost.
    #[pass(default = 1)]
    pub unroll_num_reps: u32,
    /// Fully unrolls the iterations that are left over, if their number is known.
    #[pass(default = false)]
    pub cleanup_unroll: bool,
}

impl Run for AffineLoopUnroll {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_full = self.unroll_full || self.unroll_factor == -1;
        ensure!(ir, root, is_full || self.unroll_factor > 0, "cannot be unrolled by {}", self.unroll_factor);
        let (threshold, mut budget) = (self.unroll_full_threshold.filter(|_| is_full), MAX_OPS);
        for _ in 0..self.unroll_num_reps {
            let (mut loops, before) = (loops_in(ir, root), budget);
            loops.retain(|&op| match threshold {
                Some(most) => trip_count(ir, op).is_some_and(|count| count <= most.into()),
                None => !op.body(ir).walk(ir).any(|inner| inner.is::<ForOp>(ir)),
            });
            for op in loops.into_iter().rev() {
                let count = trip_count(ir, op);
                let factor = match count {
                    Some(count) if is_full || self.unroll_up_to_factor && count < self.unroll_factor => count,
                    _ if is_full || self.unroll_factor == 1 || count.is_some_and(|it| it < self.unroll_factor) => {
                        continue;
                    }
                    _ => self.unroll_factor,
                };
                let cost = (op.walk(ir).count() as u64).saturating_mul(factor.max(1) as u64);
                if cost <= budget && self.unroll(&mut Builder::before(ir, *op), op, count, factor).is_some() {
                    budget -= cost;
                }
            }
            if budget == before {
                break;
            }
        }
        Ok(())
    }
}

impl AffineLoopUnroll {
    fn unroll(&self, b: &mut Builder, op: ForOp, count: Option<i64>, factor: i64) -> Option<()> {
        let (mut frame, lower, upper, inits) =
            (Frame::new(b), op.lower_bound(b), op.upper_bound(b), op.inits(b).to_vec());
        let ([start], ends) = (frame.results(b, &lower).try_into().ok()?, frame.results(b, &upper));
        let (step, span) = (op.step(b), op.step(b).checked_mul(factor)?);
        let results = if count == Some(factor) {
            repeat(b, op, &frame, start, factor, inits)
        } else {
            let [end] = ends.try_into().ok()?;
            let trips = end.sub(b, start).ceil_div(b, step);
            let stop = start.add(b, trips.floor_div(b, factor).mul(b, span));
            let bound = frame.applied(b, &[stop]);
            let main = affine::for_loop(b, &lower, &bound, span, &inits, |b, counter, carried| {
                let counter = frame.dim(b, counter);
                repeat(b, op, &frame, counter, factor, carried.to_vec())
            });
            let carried = main.results(b).to_vec();
            match count.map(|count| count % factor) {
                Some(rest) if rest <= 1 || self.cleanup_unroll => repeat(b, op, &frame, stop, rest, carried),
                _ => {
                    // If the bounds are in the wrong order, `stop` may lie before both.
                    let lower = frame.bound(b, Extreme::Max, &[stop, if count.is_some() { stop } else { start }]);
                    set_bounds(b, op, &lower, &upper);
                    op.set_inits(b, &carried);
                    return Some(());
                }
            }
        };
        b.replace_op(*op, &results);
        Some(())
    }
}

/// Copies `count` iterations of `op` from `start` on, and gives the values that they carry on.
pub(super) fn repeat(
    b: &mut Builder,
    op: ForOp,
    frame: &Frame,
    start: AffineExpr,
    count: i64,
    carried: Vec<Value>,
) -> Vec<Value> {
    (0..count).fold(carried, |carried, iteration| {
        let (body, counter) = (op.body(b), op.induction_var(b));
        let own = start.add(b, iteration * op.step(b));
        let counter = if counter.is_unused(b) { counter } else { frame.value(b, own) };
        b.copy_body(body, &[&[counter], &carried[..]].concat())
    })
}
