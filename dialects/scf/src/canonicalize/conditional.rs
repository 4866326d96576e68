//! The canonicalizations of `scf.if`.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use super::Edges;
use crate::conditional::negated;
use crate::yielding::{fill, inline_region, only_yields, replace_with_region, terminator, types_of};
use crate::{IfOp, yielded};

pub(crate) fn conditional(set: &mut PatternSet) {
    set.add(TakeConstantBranch).add(MergeWithPrevious).add(MergeNested).add(PropagateCondition);
    set.add(SelectOutsideValues).add(RemoveEmptyElse);
    Edges::<IfOp>::add_to(set);
}

/// Replaces an op whose condition is constant with the region that runs.
struct TakeConstantBranch;

impl Pattern for TakeConstantBranch {
    type Root = IfOp;
    type Match = bool;

    fn find(&self, ir: &Ir, op: IfOp) -> Result<bool, Declined> {
        Ok(op.condition(ir).constant(ir).and_then(Attr::as_bool).ok_or("the condition is no constant")?)
    }

    fn apply(&self, b: &mut Builder, op: IfOp, truth: bool) -> Result<()> {
        replace_with_region(b, *op, op.region_for(b, truth), &[])
    }
}

/// Drops an `else` that does nothing.
struct RemoveEmptyElse;

impl Pattern for RemoveEmptyElse {
    type Root = IfOp;
    type Match = Region;

    fn find(&self, ir: &Ir, op: IfOp) -> Result<Region, Declined> {
        let region = op.else_region(ir);
        require(op.results(ir).is_empty() && !region.is_empty(ir) && only_yields(ir, region), "it has no idle `else`")?;
        Ok(region)
    }

    fn apply(&self, b: &mut Builder, _: IfOp, region: Region) -> Result<()> {
        b.clear_region(region);
        Ok(())
    }
}

/// Replaces the condition by a constant inside the regions.
struct PropagateCondition;

impl Pattern for PropagateCondition {
    type Root = IfOp;
    type Match = [Vec<Use>; 2];

    fn find(&self, ir: &Ir, op: IfOp) -> Result<Self::Match, Declined> {
        let condition = op.condition(ir);
        require(condition.constant(ir).is_none(), "the condition is a constant already")?;
        let uses = [true, false].map(|truth| {
            let region = op.region_for(ir, truth);
            // Many ops may share one condition, so the shorter of the two lists is searched.
            let mut inside = region.walk(ir);
            if condition.uses(ir).any(|_| inside.next().is_none()) {
                let operands = |op: Op| (0..op.operands(ir).len()).map(move |position| Use { op, position });
                let reads = |usage: &Use| usage.op.operand(ir, usage.position) == condition;
                return region.walk(ir).flat_map(operands).filter(reads).collect();
            }
            let is_inside = |usage: &Use| usage.op.parent_region(ir).is_some_and(|inner| region.contains(ir, inner));
            condition.uses(ir).filter(is_inside).collect::<Vec<_>>()
        });
        require(uses.iter().any(|uses| !uses.is_empty()), "the regions do not use the condition")?;
        Ok(uses)
    }

    fn apply(&self, b: &mut Builder, _: IfOp, uses: Self::Match) -> Result<()> {
        for (uses, truth) in uses.into_iter().zip([true, false]).filter(|(uses, _)| !uses.is_empty()) {
            let constant = arith::constant(b, Attr::bool(truth));
            uses.into_iter().for_each(|usage| b.set_operand(usage.op, usage.position, constant));
        }
        Ok(())
    }
}

/// Replaces each result that is a choice between two values from outside with an `arith.select`.
struct SelectOutsideValues;

impl Pattern for SelectOutsideValues {
    type Root = IfOp;
    /// Each such result, with its value if the condition holds and if not.
    type Match = Vec<[Value; 3]>;

    fn find(&self, ir: &Ir, op: IfOp) -> Result<Self::Match, Declined> {
        let choices = yielded(ir, op.then_region(ir)).iter().zip(yielded(ir, op.else_region(ir)));
        let all = op.results(ir).iter().zip(choices).map(|(result, (&then, &otherwise))| [result, then, otherwise]);
        // What a region yields is defined directly in it, or else outside the op.
        let is_outside = |value: Value| value.parent_block(ir).and_then(|block| block.parent(ir)) != Some(*op);
        let found: Vec<_> = all
            .filter(|&[result, then, otherwise]| !result.is_unused(ir) && is_outside(then) && is_outside(otherwise))
            .collect();
        require(!found.is_empty(), "each result is computed inside")?;
        Ok(found)
    }

    fn apply(&self, b: &mut Builder, op: IfOp, found: Self::Match) -> Result<()> {
        let condition = op.condition(b);
        for [result, then, otherwise] in found {
            let chosen = if then == otherwise { then } else { arith::select(b, condition, then, otherwise) };
            b.replace_all_uses(result, chosen);
        }
        Ok(())
    }
}

/// Merges an op into the one just before it, if their conditions are equal or opposite.
struct MergeWithPrevious;

impl Pattern for MergeWithPrevious {
    type Root = IfOp;
    /// The op before, and whether the conditions are equal.
    type Match = (IfOp, bool);

    fn find(&self, ir: &Ir, second: IfOp) -> Result<Self::Match, Declined> {
        let first = second.prev(ir).and_then(|op| op.cast::<IfOp>(ir)).ok_or("no `scf.if` comes just before")?;
        let (one, other) = (first.condition(ir), second.condition(ir));
        let are_opposite = negated(ir, one) == Some(other) || negated(ir, other) == Some(one);
        require(one == other || are_opposite, "the conditions are not related")?;
        Ok((first, one == other))
    }

    fn apply(&self, b: &mut Builder, second: IfOp, (first, are_equal): Self::Match) -> Result<()> {
        let types: Types = first.result_types(b).chain(second.result_types(b)).collect();
        let merged = IfOp::without_blocks(b, first.condition(b), &types);
        for truth in [true, false] {
            let (earlier, later) = (first.region_for(b, truth), second.region_for(b, truth == are_equal));
            if earlier.is_empty(b) && later.is_empty(b) {
                continue;
            }
            for (result, value) in first.results(b).iter().zip(Values::from(yielded(b, earlier))) {
                b.replace_uses_if(result, value, |ir, usage| {
                    usage.op.parent_region(ir).is_some_and(|region| later.contains(ir, region))
                });
            }
            fill(b, merged.region_for(b, truth), &[], |b, _| {
                let values = inline_region(b, earlier, &[]);
                values.into_iter().chain(inline_region(b, later, &[]))
            });
        }
        let results = merged.results(b).to_vec();
        let (of_first, of_second) = results.split_at(first.results(b).len());
        b.replace_op(*second, of_second);
        b.replace_op(*first, of_first);
        Ok(())
    }
}

/// Turns `if a { if b { ... } }` into `if a && b { ... }`, if neither `else` does anything.
struct MergeNested;

impl Pattern for MergeNested {
    type Root = IfOp;
    type Match = IfOp;

    fn find(&self, ir: &Ir, outer: IfOp) -> Result<IfOp, Declined> {
        let block = outer.then_region(ir).block(ir);
        let inner = block.first_op(ir).and_then(|op| op.cast::<IfOp>(ir)).filter(|op| op.next(ir) == block.last_op(ir));
        let inner = inner.ok_or("it does not hold just an `scf.if`")?;
        require([outer, inner].iter().all(|op| only_yields(ir, op.else_region(ir))), "an `else` does something")?;
        let agrees = |(&then, &otherwise): (&Value, &Value)| match then.def(ir) {
            ValueDef::Result(op, position) if op == *inner => yielded(ir, inner.else_region(ir))[position] == otherwise,
            _ => true,
        };
        let mut choices = yielded(ir, outer.then_region(ir)).iter().zip(yielded(ir, outer.else_region(ir)));
        require(choices.all(agrees), "it matters which of the conditions fails")?;
        Ok(inner)
    }

    fn apply(&self, b: &mut Builder, outer: IfOp, inner: IfOp) -> Result<()> {
        let condition = outer.condition(b);
        let [mut then, otherwise] = [true, false].map(|truth| Values::from(yielded(b, outer.region_for(b, truth))));
        let both = arith::andi(b, condition, inner.condition(b));
        let mut results = Vec::new();
        for (then, &otherwise) in then.iter_mut().zip(&otherwise) {
            results.push(match then.def(b) {
                ValueDef::Result(op, position) if op == *inner => {
                    *then = yielded(b, inner.then_region(b))[position];
                    None
                }
                // A value from outside depends on the outer condition alone.
                _ => Some(arith::select(b, condition, *then, otherwise)),
            });
        }
        let yield_op = terminator(b, inner.then_region(b));
        b.set_operands(yield_op, &then);
        let [then_region, else_region] = [inner.then_region(b), b.empty_region()].map(|region| b.take_region(region));
        let merged = IfOp::build(b, both, &types_of(b, &then), then_region, else_region);
        if !otherwise.is_empty() {
            fill(b, else_region, &[], |_, _| otherwise);
        }
        let results: Values =
            results.into_iter().zip(merged.results(b)).map(|(chosen, new)| chosen.unwrap_or(new)).collect();
        b.replace_op(*outer, &results);
        Ok(())
    }
}
