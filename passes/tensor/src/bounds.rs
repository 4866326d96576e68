//! What can be told about an index from the ops that compute it.

use terrace_affine::{ApplyOp, MinOp};
use terrace_ir::indexing::Size;
use terrace_ir::prelude::*;
use terrace_scf::ForOp;

/// A number that `index` never exceeds.
pub(crate) fn upper_bound(ir: &Ir, index: IndexValue) -> Option<i64> {
    index.constant(ir).or_else(|| {
        let map = index.as_value()?.defined_by::<MinOp>(ir)?.map(ir);
        map.results(ir).iter().filter_map(|result| result.as_constant(ir)).min()
    })
}

/// A number that the size of a dimension of a tensor or memref never exceeds.
pub(crate) fn size_bound(ir: &Ir, value: Value, dim: usize) -> Option<i64> {
    match Size::of(ir, value, dim) {
        Size::Known(size) => upper_bound(ir, size),
        Size::Of(..) => None,
    }
}

/// The loop whose counter `value` is.
pub(crate) fn loop_of(ir: &Ir, value: Value) -> Option<ForOp> {
    let ValueDef::Arg(block, 0) = value.def(ir) else { return None };
    block.parent(ir)?.cast(ir)
}

/// Whether `index` is known to be a multiple of `factor`, which is positive.
pub(crate) fn is_multiple(ir: &Ir, index: IndexValue, factor: i64) -> bool {
    let Some(value) = index.folded(ir).as_value() else { return index.constant(ir).is_some_and(|it| it % factor == 0) };
    if let Some(apply) = value.defined_by::<ApplyOp>(ir) {
        return apply.map(ir).results(ir)[0].is_multiple_of(ir, factor);
    }
    let parts = loop_of(ir, value).map(|op| [op.lower_bound(ir), op.step(ir)]);
    parts.is_some_and(|parts| parts.into_iter().all(|part| is_multiple(ir, part.into(), factor)))
}
