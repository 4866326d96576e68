//! Merging loops that run together in every operand, with reshapes around the op.

use terrace_ir::indexing::Groups;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, FillOp, LinalgOp};
use terrace_tensor::{self as tensor, ExtractSliceOp};

use super::nest::{Kind, Nest, replace};
use super::simplify;

/// Merges the loops of each structured op on tensors that are adjacent in all operands, so that its loops are long.
#[derive(Pass, Debug)]
#[pass(name = "linalg-collapse-dims")]
#[non_exhaustive]
pub struct CollapseDims {
    /// Rewrites contractions, in place of element-wise ops and reductions.
    contractions: bool,
}

impl Run for CollapseDims {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let mut changed = false;
        for op in scope.post_order(ir).into_iter().filter(|&op| op != scope && !op.is::<FillOp>(ir)).collect::<Vec<_>>()
        {
            let Some(op) = op.cast::<LinalgOp>(ir) else { continue };
            let Ok(nest) = Nest::of(ir, op) else { continue };
            let kind = nest.kind(ir);
            if kind == Kind::Windowed || (kind == Kind::Contraction) != self.contractions {
                continue;
            }
            let next: Vec<_> = (0..nest.iterators.len()).map(|dim| follower(ir, op, &nest, dim)).collect();
            if next.iter().any(Option::is_some) {
                collapse_loops(&mut Builder::before(ir, *op), op, nest, &next);
                changed = true;
            }
        }
        if changed { simplify(ir, scope, |_| {}) } else { Ok(()) }
    }
}

/// The loop that can be merged into `dim`, as its inner part.
pub(super) fn follower(ir: &Ir, op: LinalgOp, nest: &Nest, dim: usize) -> Option<usize> {
    let next_in = |map: AffineMap| map.results(ir).get(map.result_of_dim(ir, dim)? + 1)?.as_dim(ir);
    let next = nest.operands().find_map(|it| next_in(it.map))?;
    let together = nest.operands().all(|it| match it.map.uses_dim(ir, dim) {
        // The rows of a slice lie apart, and would have to be copied.
        true => next_in(it.map) == Some(next) && it.value.defined_by::<ExtractSliceOp>(ir).is_none(),
        false => !it.map.uses_dim(ir, next),
    });
    let is_counted = op.index_ops(ir).iter().any(|index| [dim, next].contains(&(index.dim(ir) as usize)));
    // A body that does more than compute, or that reduces, meets the points in a given order.
    let may_reorder = !nest.reduces(dim) && op.has_no_effects(ir);
    let is_alike = nest.iterators[dim] == nest.iterators[next];
    (together && is_alike && !is_counted && (next == dim + 1 || may_reorder)).then_some(next)
}

/// Replaces `op` with one in which each loop is merged with its [`follower`] in `next`.
pub(super) fn collapse_loops(b: &mut Builder, op: LinalgOp, mut nest: Nest, next: &[Option<usize>]) {
    let merged: Vec<bool> = (0..next.len()).map(|dim| next.contains(&Some(dim))).collect();
    nest.iterators = terrace_ir::indexing::kept(&nest.iterators, &merged);
    let mut merges = Vec::new();
    for access in nest.operands_mut() {
        let runs = access.map.results(b).chunk_by(|_, inner| inner.as_dim(b).is_some_and(|dim| merged[dim]));
        let groups = Groups::of_lengths(runs.map(<[_]>::len));
        let is_reshaped = groups.len() < access.map.results(b).len();
        access.map = access.map.select_results(b, groups.iter().map(|dims| dims.start)).drop_dims(b, &merged);
        if is_reshaped {
            let value = tensor::collapse_shape(b, access.value, &groups);
            access.value = b.folded(value);
        }
        merges.push(is_reshaped.then_some(groups));
    }
    let index = |b: &mut Builder, dim: usize| linalg::index(b, merged[..dim].iter().filter(|&&it| !it).count() as i64);
    let mut results = nest.build(b, |b, elements| op.copy_body(b, elements, index));
    for ((result, init), groups) in results.iter_mut().zip(op.inits(b).to_vec()).zip(&merges[nest.inputs.len()..]) {
        if let Some(groups) = groups {
            let sizes = tensor::sizes_of(b, init);
            *result = tensor::expand_shape(b, *result, groups, &sizes);
        }
    }
    replace(b, *op, &results);
}
