//! The canonicalizations of `scf.parallel` and `scf.forall`, the loops over a grid.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_tensor as tensor;

use crate::for_loop::count_steps;
use crate::{ForallOp, ParallelOp};

pub(crate) fn parallel(set: &mut PatternSet) {
    set.add(DropStuckParallel).add(DropParallelDims).add(MergeNestedParallel);
}

pub(crate) fn forall(set: &mut PatternSet) {
    set.add(MakeBoundsStatic).add(DropForallDims).add(FixSingleTripVars).add(DropIdleOutputs).add(SinkOutputCast);
}

/// How often each dimension runs, where that is known.
fn trip_counts(ir: &Ir, bounds: &[LoopBounds]) -> Vec<Option<u64>> {
    let number = |bound: IndexValue| bound.constant(ir).map(i128::from);
    let trips = |it: &LoopBounds| match it.lower == it.upper {
        true => Some(0),
        false => count_steps(number(it.upper)? - number(it.lower)?, number(it.step)?),
    };
    bounds.iter().map(trips).collect()
}

/// The trip counts of a grid that is empty, or has a dimension that runs once.
fn trivial_trip_counts(ir: &Ir, bounds: &[LoopBounds]) -> Result<Vec<Option<u64>>, Declined> {
    let trips = trip_counts(ir, bounds);
    require(trips.iter().any(|trips| matches!(trips, Some(0 | 1))), "each dimension may run several times")?;
    Ok(trips)
}

/// Replaces the induction variable of each dimension that runs once by its lower bound.
fn fix_single_trips(b: &mut Builder, block: Block, bounds: &[LoopBounds], trips: &[Option<u64>]) {
    for dim in (0..bounds.len()).filter(|&dim| trips[dim] == Some(1)) {
        let (induction_var, lower) = (block.arg(b, dim), arith::index_value(b, bounds[dim].lower));
        b.replace_all_uses(induction_var, lower);
    }
}

/// Removes the dimensions that run once from `block`, and gives the bounds of the others.
fn drop_single_trips(b: &mut Builder, block: Block, bounds: &[LoopBounds], trips: &[Option<u64>]) -> Vec<LoopBounds> {
    fix_single_trips(b, block, bounds, trips);
    b.erase_args(block, |dim| trips.get(dim) == Some(&Some(1)));
    bounds.iter().zip(trips).filter(|(_, trips)| **trips != Some(1)).map(|(&bounds, _)| bounds).collect()
}

/// Removes a loop whose step has folded to a constant that is not positive. No valid run reaches such a loop, and it would
/// not verify.
struct DropStuckParallel;

impl Pattern for DropStuckParallel {
    type Root = ParallelOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: ParallelOp) -> Result<(), Declined> {
        require(!op.may_advance(ir), "each step may be positive")
    }

    fn apply(&self, b: &mut Builder, op: ParallelOp, (): ()) -> Result<()> {
        let inits = Values::from(op.inits(b));
        b.replace_op(*op, &inits);
        Ok(())
    }
}

/// Removes the dimensions that run once, and the whole loop if that leaves none or if one never runs.
struct DropParallelDims;

impl Pattern for DropParallelDims {
    type Root = ParallelOp;
    type Match = Vec<Option<u64>>;

    fn find(&self, ir: &Ir, op: ParallelOp) -> Result<Self::Match, Declined> {
        trivial_trip_counts(ir, &op.loop_bounds(ir))
    }

    fn apply(&self, b: &mut Builder, op: ParallelOp, trips: Self::Match) -> Result<()> {
        let mut results = Values::from(op.inits(b));
        if !trips.contains(&Some(0)) {
            let (body, attrs) = (op.body(b), op.extra_attrs(b));
            let bounds = drop_single_trips(b, body.block(b), &op.loop_bounds(b), &trips);
            results = if bounds.is_empty() {
                op.inline_iteration(b, &[], &results)
            } else {
                let body = b.take_region(body);
                let smaller = ParallelOp::around(b, &bounds, &results, body);
                b.set_extra_attrs(*smaller, attrs);
                smaller.results(b).iter().collect()
            };
        }
        b.replace_op(*op, &results);
        Ok(())
    }
}

/// Joins a loop with the one that is all its body, if neither reduces and the inner bounds are fixed outside.
struct MergeNestedParallel;

impl Pattern for MergeNestedParallel {
    type Root = ParallelOp;
    type Match = ParallelOp;

    fn find(&self, ir: &Ir, outer: ParallelOp) -> Result<ParallelOp, Declined> {
        let block = outer.body(ir).block(ir);
        let inner = block.first_op(ir).and_then(|op| op.cast::<ParallelOp>(ir));
        let inner = inner.filter(|op| op.next(ir) == block.last_op(ir)).ok_or("it does not hold just a loop")?;
        require(outer.inits(ir).is_empty() && inner.inits(ir).is_empty(), "a loop reduces")?;
        require(inner.operands(ir).iter().all(|bound| !block.args(ir).contains(bound)), "the inner bounds vary")?;
        Ok(inner)
    }

    fn apply(&self, b: &mut Builder, outer: ParallelOp, inner: ParallelOp) -> Result<()> {
        let (bounds, body) = ([outer.loop_bounds(b), inner.loop_bounds(b)].concat(), inner.body(b));
        for (dim, old) in outer.induction_vars(b).into_iter().enumerate() {
            let (block, loc) = (body.block(b), old.loc(b));
            let new = b.insert_arg(block, dim, Type::INDEX, loc);
            b.replace_all_uses(old, new);
        }
        let body = b.take_region(body);
        ParallelOp::around(b, &bounds, &[], body);
        b.erase_op(*outer);
        Ok(())
    }
}

/// Builds a loop with the attributes and the body of `op`.
fn rebuild(b: &mut Builder, op: ForallOp, bounds: &[LoopBounds], outputs: &[Value]) -> ForallOp {
    let (body, mapping, attrs) = (op.body(b), op.mapping(b), op.extra_attrs(b));
    let body = b.take_region(body);
    let new = ForallOp::around(b, bounds, outputs, body);
    new.set_mapping(b, mapping);
    b.set_extra_attrs(*new, attrs);
    new
}

/// Moves bounds that are constants into the op.
struct MakeBoundsStatic;

impl Pattern for MakeBoundsStatic {
    type Root = ForallOp;
    type Match = Vec<LoopBounds>;

    fn find(&self, ir: &Ir, op: ForallOp) -> Result<Vec<LoopBounds>, Declined> {
        let bounds = op.loop_bounds(ir);
        let fold = |it: &LoopBounds| LoopBounds {
            lower: it.lower.folded(ir),
            upper: it.upper.folded(ir),
            step: it.step.folded(ir),
        };
        let folded: Vec<_> = bounds.iter().map(fold).collect();
        require(folded != bounds, "no operand is a constant")?;
        Ok(folded)
    }

    fn apply(&self, b: &mut Builder, op: ForallOp, bounds: Vec<LoopBounds>) -> Result<()> {
        let new = rebuild(b, op, &bounds, &Values::from(op.outputs(b)));
        b.replace_op_with(*op, *new);
        Ok(())
    }
}

/// Unless the loop is mapped to processors, does to it what [`DropParallelDims`] does.
struct DropForallDims;

impl Pattern for DropForallDims {
    type Root = ForallOp;
    type Match = Vec<Option<u64>>;

    fn find(&self, ir: &Ir, op: ForallOp) -> Result<Self::Match, Declined> {
        require(op.mapping(ir).is_none_or(<[Attr]>::is_empty), "it is mapped to processors")?;
        if op.rank(ir) == 0 { Ok(Vec::new()) } else { trivial_trip_counts(ir, &op.loop_bounds(ir)) }
    }

    fn apply(&self, b: &mut Builder, op: ForallOp, trips: Self::Match) -> Result<()> {
        let mut results = Values::from(op.outputs(b));
        if !trips.contains(&Some(0)) {
            let bounds = drop_single_trips(b, op.body(b).block(b), &op.loop_bounds(b), &trips);
            results = if bounds.is_empty() {
                inline_only_thread(b, op)
            } else {
                rebuild(b, op, &bounds, &results).results(b).iter().collect()
            };
        }
        b.replace_op(*op, &results);
        Ok(())
    }
}

/// Moves the body, which has no induction variable left, to the cursor, and gives the tensors after its insertions.
fn inline_only_thread(b: &mut Builder, op: ForallOp) -> Values {
    let (block, terminator, outputs) = (op.body(b).block(b), op.in_parallel_op(b), Values::from(op.outputs(b)));
    let shared = Values::from(block.args(b));
    let insertions: Vec<ParallelCombiningOp> = terminator.body(b).ops(b).filter_map(|op| op.cast(b)).collect();
    let target = |insertion: &ParallelCombiningOp| shared.iter().position(|&arg| arg == insertion.destination(b));
    let targets: Vec<usize> = insertions.iter().filter_map(target).collect();
    let (point, mut results) = (b.point(), outputs.clone());
    b.inline_block(block, point, &outputs);
    for (insertion, target) in insertions.into_iter().zip(targets) {
        results[target] = insertion.build_sequential(b, results[target]);
    }
    b.erase_op(*terminator);
    results
}

/// Replaces the induction variable of a dimension that runs once by its lower bound, also in a mapped loop.
struct FixSingleTripVars;

impl Pattern for FixSingleTripVars {
    type Root = ForallOp;
    type Match = Vec<Option<u64>>;

    fn find(&self, ir: &Ir, op: ForallOp) -> Result<Self::Match, Declined> {
        let trips = trip_counts(ir, &op.loop_bounds(ir));
        let is_fixable = |(var, &trips): (Value, &Option<u64>)| trips == Some(1) && !var.is_unused(ir);
        require(op.induction_vars(ir).into_iter().zip(&trips).any(is_fixable), "no used variable has just one value")?;
        Ok(trips)
    }

    fn apply(&self, b: &mut Builder, op: ForallOp, trips: Self::Match) -> Result<()> {
        fix_single_trips(b, op.body(b).block(b), &op.loop_bounds(b), &trips);
        Ok(())
    }
}

/// The ops in the terminator that insert into the shared tensor `arg`.
fn insertions_into(ir: &Ir, arg: Value) -> Vec<ParallelCombiningOp> {
    let updates = |usage: Use| {
        usage.op.cast::<ParallelCombiningOp>(ir).filter(|insertion| insertion.destination_operand(ir) == usage.position)
    };
    arg.uses(ir).filter_map(updates).collect()
}

/// Removes the shared tensors that nothing is inserted into, or whose results are unused.
struct DropIdleOutputs;

impl Pattern for DropIdleOutputs {
    type Root = ForallOp;
    type Match = Vec<bool>;

    fn find(&self, ir: &Ir, op: ForallOp) -> Result<Vec<bool>, Declined> {
        let is_idle = |(result, arg): (Value, Value)| result.is_unused(ir) || insertions_into(ir, arg).is_empty();
        let idle: Vec<bool> = op.results(ir).iter().zip(op.iter_args(ir)).map(is_idle).collect();
        require(idle.contains(&true), "each output is updated and used")?;
        Ok(idle)
    }

    fn apply(&self, b: &mut Builder, op: ForallOp, idle: Vec<bool>) -> Result<()> {
        let (mut results, rank, block) = (Values::from(op.outputs(b)), op.rank(b), op.body(b).block(b));
        for (position, arg) in op.iter_args(b).into_iter().enumerate().filter(|&(position, _)| idle[position]) {
            insertions_into(b, arg).into_iter().for_each(|insertion| b.erase_op(*insertion));
            b.replace_all_uses(arg, results[position]);
        }
        b.erase_args(block, |position| position >= rank && idle[position - rank]);
        let kept: Vec<usize> = (0..idle.len()).filter(|&position| !idle[position]).collect();
        let outputs: Values = kept.iter().map(|&position| results[position]).collect();
        let new = rebuild(b, op, &op.loop_bounds(b), &outputs);
        kept.into_iter().zip(new.results(b)).for_each(|(position, result)| results[position] = result);
        b.replace_op(*op, &results);
        Ok(())
    }
}

/// Lets the loop share the tensor that a `tensor.cast` made one of its outputs from, with casts inside and after it.
struct SinkOutputCast;

impl Pattern for SinkOutputCast {
    type Root = ForallOp;
    type Match = (usize, Value);

    fn find(&self, ir: &Ir, op: ForallOp) -> Result<Self::Match, Declined> {
        let cast = |(position, &output): (usize, &Value)| {
            Some((position, tensor::relaxed_source(ir, output).filter(|source| source.ty(ir) != output.ty(ir))?))
        };
        Ok(op.outputs(ir).iter().enumerate().find_map(cast).ok_or("no output is such a cast")?)
    }

    fn apply(&self, b: &mut Builder, op: ForallOp, (position, source): Self::Match) -> Result<()> {
        let arg = op.iter_args(b)[position];
        let (ty, output) = (source.ty(b), op.operand_range(b, ForallOp::OUTPUTS).start + position);
        let insertions = insertions_into(b, arg);
        b.set_operand(*op, output, source);
        b.retype_result(arg, ty, tensor::cast);
        for insertion in insertions {
            let destination = insertion.destination_operand(b);
            b.set_operand(*insertion, destination, arg);
        }
        b.retype_result(op.result_at(b, position), ty, tensor::cast);
        Ok(())
    }
}
