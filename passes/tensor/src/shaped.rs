//! What works alike on tensors and memrefs.

use terrace_ir::indexing::Slice;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;

use crate::tiling::{Extent, Stretch};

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

/// The slice of `value` that `part` describes.
pub(crate) fn slice_of(b: &mut Builder, value: Value, part: &Extent) -> Slice {
    let stretch = |(dim, stretch): (usize, &Option<Stretch>)| match *stretch {
        Some(Stretch { offset, size }) => (offset, size),
        None => (0.into(), terrace_linalg::size_of(b, value, dim)),
    };
    let (offsets, sizes): (Vec<IndexValue>, Vec<_>) = part.iter().enumerate().map(stretch).unzip();
    Slice::new(&offsets, &sizes)
}

/// Lets `change` compute into a slice of `whole`, and gives `whole` as it is afterwards.
pub(crate) fn update(
    b: &mut Builder,
    whole: Value,
    slice: &Slice,
    change: impl FnOnce(&mut Builder, Value) -> Value,
) -> Value {
    let old = part(b, whole, slice);
    let new = change(b, old);
    if whole.ty(b).is_tensor(b) { tensor::insert_slice(b, new, whole, slice) } else { whole }
}
