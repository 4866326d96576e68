//! Moving reshapes out from between structured ops, so that those can be fused.
//!
//! One sweep from top to bottom gives each op the shape of the op that feeds it. The reshape then follows the op, and
//! so sinks until it meets its inverse, or a contraction, to which it is a view that costs nothing.

use terrace_ir::prelude::*;
use terrace_linalg::{FillOp, LinalgOp};
use terrace_tensor::{self as tensor, CollapseShapeOp, ExpandShapeOp};

use super::collapse::{collapse_loops, follower};
use super::expand::expand_loops;
use super::nest::{Access, Kind, Nest, moved_input};
use super::{reshapes, simplify};

/// Has each structured op on tensors that reads a reshaped result of another work on the result as it is.
#[derive(Pass, Debug)]
#[pass(name = "linalg-propagate-reshapes")]
#[non_exhaustive]
pub struct PropagateReshapes;

impl Run for PropagateReshapes {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let (mut patterns, mut changed) = (PatternSet::new(), false);
        reshapes::add_patterns(&mut patterns);
        for op in scope.post_order(ir) {
            if op == scope || op.is_erased(ir) {
                continue;
            }
            if op.is::<CollapseShapeOp>(ir) || op.is::<ExpandShapeOp>(ir) {
                changed |= patterns.rewrite(ir, op)?.is_some();
            } else if let Some(op) = op.cast::<LinalgOp>(ir) {
                changed |= follow_producer(&mut Builder::before(ir, *op), op).is_some();
            }
        }
        if changed { simplify(ir, scope, |_| {}) } else { Ok(()) }
    }
}

/// How much is gained by reading the op behind `value` directly, and the reshape that is in the way.
fn pull(ir: &Ir, value: Value, consumer: Kind) -> Option<(u8, Option<Op>)> {
    let reshape = value.defining_op(ir).filter(|op| op.is::<CollapseShapeOp>(ir) || op.is::<ExpandShapeOp>(ir));
    let source = reshape.map_or(value, |op| op.operand(ir, 0));
    let (producer, nest) = Nest::producing(ir, source).ok().filter(|it| !it.0.is::<FillOp>(ir))?;
    if consumer == Kind::Contraction {
        let moves = moved_input(ir, producer).is_some();
        return reshape.filter(|op| moves && op.is::<CollapseShapeOp>(ir)).map(|op| (0, Some(op)));
    }
    let is_heavy = nest.kind(ir).is_heavy();
    let is_own = value.single_use(ir).is_some();
    Some((4 * u8::from(is_own) + 2 * u8::from(is_heavy) + u8::from(reshape.is_none()), reshape))
}

fn follow_producer(b: &mut Builder, op: LinalgOp) -> Option<()> {
    let nest = Nest::of(b, op).ok()?;
    let kind = Some(nest.kind(b)).filter(|&kind| kind != Kind::Windowed)?;
    let leads =
        |it: &Access| it.map.is_permutation(b) || kind == Kind::Contraction && it.map.is_projected_permutation(b);
    let pulls = nest.operands().filter(leads).filter_map(|it| Some((it, pull(b, it.value, kind)?)));
    let (lead, (_, reshape)) = pulls.max_by_key(|(_, (gain, _))| *gain)?;
    let (reshape, loops) = (reshape?, lead.map.dim_positions(b)?);
    if let Some(collapse) = reshape.cast::<CollapseShapeOp>(b) {
        let (groups, mut parts) = (collapse.groups(b), vec![Vec::new(); nest.iterators.len()]);
        let split = || groups.iter().zip(&loops).filter(|(dims, _)| dims.len() > 1);
        let is_batch = |dim: usize| nest.operands().all(|it| it.map.uses_dim(b, dim));
        if groups.is_empty() || kind == Kind::Contraction && !split().all(|(_, &dim)| is_batch(dim)) {
            return None;
        }
        let sizes = tensor::sizes_of(b, collapse.source(b));
        split().for_each(|(dims, &dim)| parts[dim] = sizes[dims.clone()].to_vec());
        expand_loops(b, op, nest, &parts);
    } else if moved_input(b, op).is_none() {
        // A move keeps its shape, in which it can be folded into the op after it.
        let mut next = vec![None; nest.iterators.len()];
        for dims in reshape.cast::<ExpandShapeOp>(b)?.groups(b).iter() {
            for pair in loops[dims.clone()].windows(2) {
                next[pair[0]] = Some(follower(b, op, &nest, pair[0])?);
            }
        }
        next.iter().flatten().next()?;
        collapse_loops(b, op, nest, &next);
    } else {
        return None;
    }
    Some(())
}
