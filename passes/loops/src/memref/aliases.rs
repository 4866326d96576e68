//! `fold-memref-alias-ops`.

use terrace_affine::{self as affine, AccessOp, Applied, Scope};
use terrace_arith as arith;
use terrace_ir::indexing::kept_dims;
use terrace_ir::prelude::*;
use terrace_memref::{self as memref, CollapseShapeOp, ExpandShapeOp, SubViewOp};
use terrace_vector as vector;

/// How many views one op is moved through.
const MAX_VIEWS: usize = 64;

/// Makes loads and stores go to the memref behind a subview or a reshape, and merges subviews of subviews.
#[derive(Pass, Debug)]
#[pass(name = "fold-memref-alias-ops")]
#[non_exhaustive]
pub struct FoldMemRefAliasOps;

impl Run for FoldMemRefAliasOps {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir).into_iter().filter(|&op| op != root) {
            // Nothing may be built inside a mask, which holds one op.
            let place = op.parent(ir).filter(|it| it.is::<vector::MaskOp>(ir)).unwrap_or(op);
            let b = &mut Builder::before(ir, place);
            if let Some(subview) = op.cast(b) {
                merge_subviews(b, subview);
            } else {
                _ = (0..MAX_VIEWS).try_for_each(|_| look_through_view(b, op));
            }
        }
        for op in root.post_order(ir).into_iter().rev() {
            if is_view(ir, op) && op.is_unused(ir) {
                ir.erase_op(op);
            }
        }
        Ok(())
    }
}

fn is_view(ir: &Ir, op: Op) -> bool {
    op.is::<SubViewOp>(ir) || op.is::<ExpandShapeOp>(ir) || op.is::<CollapseShapeOp>(ir)
}

/// The subscripts of a view's source. The map takes those of the view, then `offsets` as dimensions and `factors` as symbols.
struct Resolution {
    map: AffineMap,
    offsets: Vec<IndexValue>,
    factors: Vec<IndexValue>,
}

impl Resolution {
    /// `None` if a factor is the counter of an affine loop, or follows from one.
    fn of(b: &mut Builder, view: Op) -> Option<Self> {
        let (source, rank) = (view.operand(b, 0), view.result_at(b, 0).ty(b).rank(b));
        let (offsets, factors) = if let Some(op) = view.cast::<SubViewOp>(b) {
            (op.slice(b).offsets, op.slice(b).strides)
        } else if let Some(op) = view.cast::<ExpandShapeOp>(b) {
            (Vec::new(), op.output_sizes(b))
        } else {
            (Vec::new(), b.at(Point::Before(view), |b| memref::sizes_of(b, source)))
        };
        let (dim, symbol) = (|at| AffineExpr::dim(b, at), |at| AffineExpr::symbol(b, at));
        let mut results = vec![AffineExpr::constant(b, 0); source.ty(b).rank(b)];
        if let Some(op) = view.cast::<SubViewOp>(b) {
            results.iter_mut().enumerate().for_each(|(at, result)| *result = dim(rank + at));
            for (own, at) in kept_dims(&op.dropped_dims(b)).into_iter().enumerate() {
                results[at] = dim(own).mul(b, symbol(at)).add(b, results[at]);
            }
        } else if let Some(op) = view.cast::<ExpandShapeOp>(b) {
            for (result, group) in results.iter_mut().zip(op.groups(b).iter()) {
                *result = group.clone().fold(*result, |outer, at| outer.mul(b, symbol(at)).add(b, dim(at)));
            }
        } else {
            for (own, group) in view.cast::<CollapseShapeOp>(b)?.groups(b).iter().enumerate() {
                let mut rest = dim(own);
                for at in group.clone().skip(1).rev() {
                    (results[at], rest) = (rest.modulo(b, symbol(at)), rest.floor_div(b, symbol(at)));
                }
                results[group.start] = rest;
            }
        }
        let scope = Scope::of(b, view);
        let is_unfit = |factor: &IndexValue| match factor.folded(b) {
            IndexValue::Static(number) => number <= 0,
            IndexValue::Dynamic(value) => scope.is_dim(b, value) && !scope.is_symbol(b, value),
        };
        let map = AffineMap::new(b, rank + offsets.len(), factors.len(), &results);
        (!factors.iter().any(is_unfit)).then_some(Self { map, offsets, factors })
    }

    fn operands(&self, indices: impl IntoIterator<Item = IndexValue>) -> Vec<IndexValue> {
        indices.into_iter().chain(self.offsets.iter().chain(&self.factors).copied()).collect()
    }
}

/// The field of `op` that holds its subscripts, which follow the memref, and the vector that it moves, if any.
pub(super) fn subscript_field(ir: &Ir, op: Op) -> Option<(usize, Option<Value>)> {
    let result = op.results(ir).get(0);
    Some(match () {
        () if op.is::<memref::LoadOp>(ir) => (memref::LoadOp::INDICES, None),
        () if op.is::<memref::StoreOp>(ir) => (memref::StoreOp::INDICES, None),
        () if op.is::<memref::AtomicRmwOp>(ir) => (memref::AtomicRmwOp::INDICES, None),
        () if op.is::<affine::LoadOp>(ir) => (affine::LoadOp::INDICES, None),
        () if op.is::<affine::StoreOp>(ir) => (affine::StoreOp::INDICES, None),
        () if op.is::<vector::LoadOp>(ir) => (vector::LoadOp::INDICES, result),
        () if op.is::<vector::MaskedLoadOp>(ir) => (vector::MaskedLoadOp::INDICES, result),
        () if op.is::<vector::TransferReadOp>(ir) => (vector::TransferReadOp::INDICES, result),
        () if op.is::<vector::StoreOp>(ir) => (vector::StoreOp::INDICES, Some(op.operand(ir, 0))),
        () if op.is::<vector::TransferWriteOp>(ir) => (vector::TransferWriteOp::INDICES, Some(op.operand(ir, 0))),
        () => (vector::MaskedStoreOp::INDICES, Some(op.cast::<vector::MaskedStoreOp>(ir)?.value(ir))),
    })
}

/// Whether a vector that `op` moves covers the same elements in the source of `view`.
fn keeps_lanes(ir: &Ir, op: Op, vector: Value, view: SubViewOp) -> bool {
    let (source, dropped) = (view.source(ir).ty(ir), view.dropped_dims(ir));
    view.slice(ir).has_unit_strides(ir)
        && match op.cast::<vector::TransferOp>(ir) {
            // Lanes beyond the view's end need not be beyond the source's.
            Some(transfer) => !transfer.access(ir).in_bounds.contains(&false),
            None => source.has_unit_last_stride(ir) && !dropped.iter().rev().take(vector.ty(ir).rank(ir)).any(|&it| it),
        }
}

fn look_through_view(b: &mut Builder, op: Op) -> Option<()> {
    let (field, moved) = subscript_field(b, op)?;
    let position = op.operand_range(b, field).start - 1;
    let view = op.operand(b, position).defining_op(b).filter(|&view| is_view(b, view))?;
    moved.is_none_or(|vector| view.cast(b).is_some_and(|view| keeps_lanes(b, op, vector, view))).then_some(())?;
    let (source, resolution) = (view.operand(b, 0), Resolution::of(b, view)?);
    if let Some(access) = op.cast::<AccessOp>(b) {
        let (scope, Applied { map, operands }) = (Scope::of(b, op), access.subscripts(b));
        let all = |list: &[IndexValue], test: fn(Scope, &Ir, Value) -> bool| {
            list.iter().filter_map(|it| it.as_value()).all(|value| test(scope, b, value))
        };
        (all(&resolution.offsets, Scope::is_dim) && all(&resolution.factors, Scope::is_symbol)).then_some(())?;
        let indices = affine::composed_results(b, map, &operands.into_iter().map(Into::into).collect::<Vec<_>>());
        let subscripts = Applied::mixed(b, resolution.map, &resolution.operands(indices)).canonical(b, scope);
        access.redirect(b, source, &subscripts);
        return Some(());
    }
    let operands = resolution.operands(op.operand_group(b, field).iter().map(|&index| index.into()));
    let indices = affine::composed_results(b, resolution.map, &operands);
    let indices = arith::index_values(b, &indices);
    if let Some(transfer) = op.cast::<vector::TransferOp>(b) {
        let map = transfer.access(b).map.compose(
            b,
            AffineMap::projection(b, indices.len(), kept_dims(&view.cast::<SubViewOp>(b)?.dropped_dims(b))),
        );
        b.set_attr(op, "permutation_map", Some(map.attr()));
    }
    b.set_operand(op, position, source);
    b.set_operand_group(op, field, &indices);
    Some(())
}

fn merge_subviews(b: &mut Builder, op: SubViewOp) -> Option<()> {
    let inner = op.source(b).defined_by::<SubViewOp>(b).filter(|inner| inner.slice(b).has_unit_strides(b))?;
    let (own, own_dropped, source) = (op.slice(b), op.dropped_dims(b), inner.source(b));
    let (mut slice, mut dropped) = (inner.slice(b), inner.dropped_dims(b));
    for (from, at) in kept_dims(&inner.dropped_dims(b)).into_iter().enumerate() {
        slice.offsets[at] = affine::add(b, slice.offsets[at], own.offsets[from]);
        (slice.sizes[at], slice.strides[at], dropped[at]) = (own.sizes[from], own.strides[from], own_dropped[from]);
    }
    let ty = op.result(b).ty(b);
    let fits = slice.overrun(source.ty(b).shape(b)).is_none()
        && memref::can_cast(b, memref::subview_type(b, source.ty(b), &slice, &dropped), ty);
    let merged = fits.then(|| memref::subview_dropping(b, source, &slice, &dropped))?;
    let merged = memref::cast_if_needed(b, merged, ty);
    b.replace_op(*op, &[merged]);
    Some(())
}
