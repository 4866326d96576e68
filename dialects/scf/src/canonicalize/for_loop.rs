//! The canonicalizations of `scf.for`.

use terrace_ir::prelude::*;
use terrace_tensor as tensor;

use super::Edges;
use crate::ForOp;
use crate::yielding::{only_yields, replace_with_region};

pub(crate) fn for_loop(set: &mut PatternSet) {
    set.add(RemoveTrivialLoop).add(SinkTensorCast);
    Edges::<ForOp>::add_to(set);
}

/// Removes a loop that never runs, runs once, or runs but only yields values from outside.
struct RemoveTrivialLoop;

impl Pattern for RemoveTrivialLoop {
    type Root = ForOp;
    type Match = u64;

    fn find(&self, ir: &Ir, op: ForOp) -> Result<u64, Declined> {
        let trips = op.trip_count(ir).ok_or("the trip count is not known")?;
        let is_invariant =
            || only_yields(ir, op.body(ir)) && op.yielded(ir).iter().all(|v| !v.is_defined_inside(ir, *op));
        require(trips <= 1 || is_invariant(), "it repeats some work")?;
        Ok(trips)
    }

    fn apply(&self, b: &mut Builder, op: ForOp, trips: u64) -> Result<()> {
        let mut values = Values::from(op.inits(b));
        if trips == 0 {
            b.replace_op(*op, &values);
            return Ok(());
        }
        values.insert(0, op.lower_bound(b));
        replace_with_region(b, *op, op.body(b), &values)
    }
}

/// Lets a loop carry the tensor that a `tensor.cast` made one of its inits from, with casts inside and after the loop.
///
/// That is sound only if each iteration keeps the shape, so what is yielded has to come, through casts and updates in
/// place, from the loop-carried tensor or from one of the precise type.
struct SinkTensorCast;

impl SinkTensorCast {
    fn keeps_shape(ir: &Ir, op: ForOp, position: usize, precise: Type) -> bool {
        let mut value = op.yielded(ir)[position];
        while value != op.block(ir).arg(ir, position + 1) && value.ty(ir) != precise {
            let ValueDef::Result(producer, result) = value.def(ir) else { return false };
            value = match producer.cast::<DestinationStyleOp>(ir) {
                Some(update) => producer.operand(ir, update.tied_init(ir, result).position),
                None if producer.is::<tensor::CastOp>(ir) => producer.operand(ir, 0),
                None => return false,
            };
        }
        true
    }
}

impl Pattern for SinkTensorCast {
    type Root = ForOp;
    type Match = (usize, Value);

    fn find(&self, ir: &Ir, op: ForOp) -> Result<Self::Match, Declined> {
        let sinkable = |(position, &init): (usize, &Value)| {
            let source = tensor::relaxed_source(ir, init).filter(|source| source.ty(ir) != init.ty(ir))?;
            op.result_at(ir, position).single_use(ir)?;
            Self::keeps_shape(ir, op, position, source.ty(ir)).then_some((position, source))
        };
        Ok(op.inits(ir).iter().enumerate().find_map(sinkable).ok_or("no init is such a cast")?)
    }

    fn apply(&self, b: &mut Builder, op: ForOp, (position, source): Self::Match) -> Result<()> {
        let (block, yield_op) = (op.block(b), op.yield_op(b));
        let (ty, init) = (source.ty(b), op.init_operands(b).start + position);
        b.set_operand(*op, init, source);
        b.retype_result(block.arg(b, position + 1), ty, tensor::cast);
        let next = b.at(Point::Before(yield_op), |b| tensor::cast(b, yield_op.operand(b, position), ty));
        b.set_operand(yield_op, position, next);
        b.retype_result(op.result_at(b, position), ty, tensor::cast);
        Ok(())
    }
}
