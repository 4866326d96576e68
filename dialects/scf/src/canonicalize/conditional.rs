//! The canonicalizations of `scf.if`.

use std::iter::successors;

use terrace_arith as arith;
use terrace_ir::prelude::*;

use super::Edges;
use crate::conditional::negated;
use crate::yielding::{fill, inline_region, only_yields, replace_with_region, terminator, types_of};
use crate::{IfOp, yielded};

pub(crate) fn conditional(set: &mut PatternSet) {
    set.add(TakeConstantBranch).add(MergeNeighbours).add(MergeNested).add(PropagateCondition);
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

/// Merges a run of ops whose conditions are equal or opposite. Pair by pair, the same ops would move again and again.
struct MergeNeighbours;

impl Pattern for MergeNeighbours {
    type Root = IfOp;
    /// The ops in order, each with whether its condition is that of the root.
    type Match = Vec<(IfOp, bool)>;

    fn find(&self, ir: &Ir, root: IfOp) -> Result<Self::Match, Declined> {
        let one = root.condition(ir);
        let related = |op: Op| {
            let op = op.cast::<IfOp>(ir)?;
            let other = op.condition(ir);
            let are_opposite = negated(ir, one) == Some(other) || negated(ir, other) == Some(one);
            (one == other || are_opposite).then_some((op, one == other))
        };
        let mut run: Vec<_> = successors(root.prev(ir), |op| op.prev(ir)).map_while(related).collect();
        require(!run.is_empty(), "no `scf.if` on a related condition comes just before")?;
        run.reverse();
        run.extend(successors(Some(*root), |op| op.next(ir)).map_while(related));
        Ok(run)
    }

    fn apply(&self, b: &mut Builder, _: IfOp, run: Self::Match) -> Result<()> {
        let (first, first_sense) = run[0];
        let old: Values = run.iter().flat_map(|(op, _)| op.results(b)).collect();
        let merged = IfOp::without_blocks(b, first.condition(b), &types_of(b, &old));
        for truth in [true, false] {
            let taken = |&(op, sense): &(IfOp, bool)| op.region_for(b, truth == (sense == first_sense));
            let (parts, region): (Vec<_>, _) = (run.iter().map(taken).collect(), merged.region_for(b, truth));
            if parts.iter().all(|part| part.is_empty(b)) {
                continue;
            }
            fill(b, region, &[], |b, _| parts.iter().flat_map(|&part| inline_region(b, part, &[])).collect::<Values>());
            for (position, &result) in old.iter().enumerate() {
                let value = yielded(b, region)[position];
                b.replace_uses_if(result, value, |ir, usage| {
                    usage.op.parent_region(ir).is_some_and(|inner| region.contains(ir, inner))
                });
            }
        }
        old.into_iter().zip(merged.results(b)).for_each(|(old, new)| b.replace_all_uses(old, new));
        run.into_iter().for_each(|(op, _)| b.erase_op(*op));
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
