//! Splitting loops of a structured op, with reshapes around it.

use terrace_arith as arith;
use terrace_ir::indexing::Groups;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp};
use terrace_tensor::{self as tensor, CollapseShapeOp};

use super::nest::{Access, Nest, replace};

/// Replaces `op` with one that has, in place of each loop, loops of the sizes in `parts`; an empty list keeps the loop.
/// Its maps hold only loops and zeros.
pub(super) fn expand_loops(b: &mut Builder, op: LinalgOp, mut nest: Nest, parts: &[Vec<IndexValue>]) {
    let loops = Groups::of_lengths(parts.iter().map(|sizes| sizes.len().max(1)));
    nest.iterators = loops.iter().zip(&nest.iterators).flat_map(|(dims, &kind)| vec![kind; dims.len()]).collect();
    let (count, inputs) = (nest.iterators.len(), nest.inputs.len());
    let mut splits = Vec::new();
    for (position, access) in nest.operands_mut().enumerate() {
        // An input needs unit dimensions only if they undo a reshape.
        let wants_units = position >= inputs || access.value.defined_by::<CollapseShapeOp>(b).is_some();
        let (mut exprs, mut sizes, mut lengths) = (Vec::new(), Vec::new(), Vec::new());
        for (dim, &expr) in access.map.results(b).iter().enumerate() {
            let split = expr.as_dim(b).map_or(Vec::new(), |it| loops[it].clone().zip(parts[it].clone()).collect());
            let mut split: Vec<_> = split.into_iter().filter(|it| wants_units || it.1 != 1.into()).collect();
            if split.len() <= 1 {
                let own = split.pop().map(|it| it.0).or(expr.as_dim(b).map(|it| loops[it].start));
                exprs.push(own.map_or(expr, |it| AffineExpr::dim(b, it)));
                sizes.push(tensor::size_of(b, access.value, dim));
            }
            lengths.push(split.len().max(1));
            exprs.extend(split.iter().map(|it| AffineExpr::dim(b, it.0)));
            sizes.extend(split.iter().map(|it| it.1));
        }
        let groups = Some(Groups::of_lengths(lengths)).filter(|groups| groups.len() < sizes.len());
        let value = groups.as_ref().map_or(access.value, |it| tensor::expand_shape(b, access.value, it, &sizes));
        *access = Access { value: if groups.is_some() { b.folded(value) } else { value }, ..*access };
        access.map = AffineMap::new(b, count, 0, &exprs);
        splits.push(groups);
    }
    let index = |b: &mut Builder, dim: usize| {
        let outermost = linalg::index(b, loops[dim].start as i64);
        loops[dim].clone().zip(&parts[dim]).skip(1).fold(outermost, |outer, (inner, &size)| {
            let (start, inner) = (arith::muli(b, outer, size), linalg::index(b, inner as i64));
            arith::addi(b, start, inner)
        })
    };
    let mut results = nest.build(b, |b, elements| op.copy_body(b, elements, index));
    for (result, groups) in results.iter_mut().zip(&splits[inputs..]) {
        *result = groups.as_ref().map_or(*result, |groups| tensor::collapse_shape(b, *result, groups));
    }
    replace(b, *op, &results);
}
