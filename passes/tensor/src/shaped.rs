//! What works alike on tensors and memrefs.

use terrace_ir::indexing::Slice;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;

pub(crate) fn sizes_of(b: &mut Builder, value: Value) -> Vec<IndexValue> {
    (0..value.ty(b).rank(b)).map(|dim| terrace_linalg::size_of(b, value, dim)).collect()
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
