//! Numbers the points of a parallel loop's leading dimensions. Each is a *task*, which runs the other dimensions.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_scf as scf;

use super::cost;

/// With this many tasks, further dimensions add nothing to the balance.
const ENOUGH_TASKS: u64 = 256;
/// A task does at least this much, if it can, so that finding its point by division is a small part of it.
const DIVISION_WORTH: u64 = 256;

/// A parallel loop, and how it is cut into tasks.
pub(super) struct Grid {
    pub(super) op: Op,
    /// The number of dimensions that tasks are numbered over.
    leading: usize,
    /// The fewest tasks that are worth a thread.
    pub(super) grain: u64,
}

/// The tasks of a [`Grid`], in terms of values in front of the loop.
pub(super) struct Tasks {
    /// It is zero if the loop has no iteration.
    pub(super) count: Value,
    /// The bounds and the number of iterations of each leading dimension.
    leading: Vec<(LoopBounds, Value)>,
    trailing: Vec<LoopBounds>,
}

impl Grid {
    /// `None` if the loop is known to have too little work for two threads.
    pub(super) fn plan(ir: &Ir, op: Op, min_work: u64) -> Option<Self> {
        let (bounds, body) = (op.cast::<LoopLikeOp>(ir)?.loop_bounds(ir), cost::of_regions(ir, op));
        let known = |leading: usize| {
            bounds[..leading].iter().try_fold(1_u64, |tasks, it| Some(tasks.saturating_mul(cost::trip_count(ir, it)?)))
        };
        let task = |leading: usize| body.saturating_mul(cost::iterations(ir, &bounds[leading..])).max(1);
        let is_enough = |&leading: &usize| {
            known(leading).is_some_and(|tasks| tasks >= ENOUGH_TASKS)
                || known(leading) != Some(1) && task(leading + 1) < DIVISION_WORTH
        };
        let leading = (1..bounds.len()).find(is_enough).unwrap_or(bounds.len());
        let grain = min_work.div_ceil(task(leading)).clamp(1, u32::MAX.into());
        known(leading).is_none_or(|tasks| tasks / grain >= 2).then_some(Self { op, leading, grain })
    }

    /// Builds the counts, in front of the loop.
    pub(super) fn tasks(&self, b: &mut Builder) -> Tasks {
        let mut bounds = self.op.cast::<LoopLikeOp>(b).expect("it was planned").loop_bounds(b);
        let (mut count, mut trips) = (arith::const_index(b, 1), Vec::new());
        for (dim, bounds) in bounds.iter().enumerate() {
            let mut factor = *trips.push_mut(build_trip_count(b, bounds));
            if dim >= self.leading {
                factor = arith::minsi(b, factor, 1);
                factor = b.folded(factor);
            }
            count = arith::muli(b, count, factor);
            count = b.folded(count);
        }
        let trailing = bounds.split_off(self.leading);
        Tasks { count, leading: bounds.into_iter().zip(trips).collect(), trailing }
    }

    /// Replaces the loop, which has no results, by one over its tasks.
    pub(super) fn flatten(&self, b: &mut Builder) -> scf::ForOp {
        let (tasks, body) = (self.tasks(b), self.op.region_at(b, 0));
        let flat = scf::for_each(b, 0, tasks.count, 1, |b, task| {
            tasks.run(b, task, &[], |b, point, _| scf::inline_region(b, body, point));
        });
        b.erase_op(self.op);
        flat
    }
}

impl Tasks {
    /// Builds the iterations of `task`, which carry `inits`. `iteration` is given a point and the carried values.
    pub(super) fn run(
        &self,
        b: &mut Builder,
        task: Value,
        inits: &[Value],
        iteration: impl FnOnce(&mut Builder, &[Value], &[Value]) -> Values,
    ) -> Values {
        let (mut rest, mut point) = (task, Values::new());
        for (dim, &(bounds, trips)) in self.leading.iter().enumerate().rev() {
            let mut position = rest;
            if dim > 0 {
                (position, rest) = (arith::remui(b, rest, trips), arith::divui(b, rest, trips));
            }
            let distance = arith::muli(b, position, bounds.step);
            let distance = b.folded(distance);
            let index = arith::addi(b, distance, bounds.lower);
            point.insert(0, b.folded(index));
        }
        scf::for_nest(b, &self.trailing, inits, |b, inner, carried| iteration(b, &[&point, inner].concat(), carried))
    }
}

fn build_trip_count(b: &mut Builder, bounds: &LoopBounds) -> Value {
    if let Some(count) = cost::trip_count(b, bounds) {
        return arith::const_index(b, count as i64);
    }
    let upper = arith::index_value(b, bounds.upper);
    let upper = arith::maxsi(b, upper, bounds.lower);
    let span = arith::subi(b, upper, bounds.lower);
    let span = b.folded(span);
    let count = arith::ceildivui(b, span, bounds.step);
    b.folded(count)
}
