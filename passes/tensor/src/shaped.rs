//! What works alike on tensors and memrefs.

use terrace_ir::indexing::Slice;
use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_memref as memref;
use terrace_tensor as tensor;

pub(crate) fn size_of(b: &mut Builder, value: Value, dim: usize) -> IndexValue {
    if value.ty(b).is_tensor(b) { tensor::size_of(b, value, dim) } else { memref::size_of(b, value, dim) }
}

pub(crate) fn sizes_of(b: &mut Builder, value: Value) -> Vec<IndexValue> {
    (0..value.ty(b).rank(b)).map(|dim| size_of(b, value, dim)).collect()
}

/// The trip count of a loop of `op`.
pub(crate) fn extent(b: &mut Builder, op: LinalgOp, dim: usize) -> IndexValue {
    let (operand, position) = op.loop_sources(b)[dim];
    size_of(b, operand, position)
}

pub(crate) fn part(b: &mut Builder, value: Value, slice: &Slice) -> Value {
    if value.ty(b).is_tensor(b) { tensor::extract_slice(b, value, slice) } else { memref::subview(b, value, slice) }
}

/// Whether a part of a value of this type can be taken.
pub(crate) fn can_slice(ctx: &Context, ty: Type) -> bool {
    match ty.kind(ctx) {
        TypeKind::Tensor { encoding, .. } => encoding.is_none(),
        TypeKind::MemRef { .. } => ty.strides(ctx).is_some(),
        _ => true,
    }
}
