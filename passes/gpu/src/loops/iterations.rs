//! A parallel loop of any rank, run by the number of each iteration.

use terrace_arith as arith;
use terrace_gpu::{BlockMappingAttr, ThreadMappingAttr};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;

use super::mapping::MAPPING;
use crate::index;

/// The iterations of a parallel loop, numbered so that the dimension that is mapped to `x`, or else the last, is fastest.
pub(super) struct Iterations {
    body: Block,
    bounds: Vec<LoopBounds>,
    pub(super) sizes: Vec<IndexValue>,
    /// The dimensions, slowest first.
    order: Vec<usize>,
}

impl Iterations {
    pub(super) fn of(b: &mut Builder, op: Op) -> Self {
        let bounds = op.cast::<LoopLikeOp>(b).expect("it is a loop").loop_bounds(b);
        let size = |it: &LoopBounds| match [it.lower, it.upper, it.step].map(|bound| bound.folded(b)) {
            [Static(lower), Static(upper), Static(step @ 1..)] => {
                Static(upper.saturating_sub(lower).max(0).unsigned_abs().div_ceil(step as u64) as i64)
            }
            [lower, upper, step] => {
                let length = arith::subi(b, upper, lower);
                let length = arith::maxsi(b, length, 0);
                index::ceil_div(b, length.into(), step)
            }
        };
        let sizes = bounds.iter().map(size).collect();
        let entries = op.attr(b, MAPPING).and_then(|it| it.as_array(b)).unwrap_or_default();
        let id = |entry: &Attr| match entry.cast::<BlockMappingAttr>(b) {
            Some(block) => Some(block.id(b) as usize),
            None => Some(entry.cast::<ThreadMappingAttr>(b)?.id(b) as usize),
        };
        let mut order: Vec<usize> = (0..bounds.len()).collect();
        order.sort_by_key(|&dim| std::cmp::Reverse(entries.get(dim).and_then(id)));
        Self { body: op.region_at(b, 0).block(b), bounds, sizes, order }
    }

    pub(super) fn count(&self, b: &mut Builder) -> IndexValue {
        index::product(b, self.sizes.iter().copied())
    }

    /// Copies the body for the iteration at `number`.
    pub(super) fn run(&self, b: &mut Builder, number: IndexValue) {
        let sizes: Vec<IndexValue> = self.order.iter().map(|&dim| self.sizes[dim]).collect();
        let mut steps = vec![Static(0); sizes.len()];
        for (&dim, step) in self.order.iter().zip(index::delinearize(b, number, &sizes)) {
            steps[dim] = step;
        }
        self.run_at(b, &steps);
    }

    /// Copies the body for the iteration that has taken `steps` in each dimension, and gives what that reduces.
    pub(super) fn run_at(&self, b: &mut Builder, steps: &[IndexValue]) -> Vec<Value> {
        let counter = |(bounds, &steps): (&LoopBounds, &IndexValue)| {
            let counter = index::mul_add(b, steps, bounds.step, bounds.lower);
            arith::index_value(b, counter)
        };
        let counters: Values = self.bounds.iter().zip(steps).map(counter).collect();
        b.copy_body(self.body, &counters)
    }
}
