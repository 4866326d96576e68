//! [`Bufferizable`](crate::Bufferizable) for the ops of other dialects, and what those implementations share.

mod arith;
mod bufferization;
mod linalg;
mod tensor_building;
mod tensor_views;
mod vector;

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

pub(crate) use self::arith::bufferize_elementwise;
use crate::allocator::{Allocator, any_layout_type};

/// Replaces `op`, which has one result.
fn replace(b: &mut Builder, op: Op, value: Value) -> Result<()> {
    b.replace_op(op, &[value]);
    Ok(())
}

/// `buffer` with the static sizes, or the lack of a rank, of the type `tensor`.
pub(crate) fn cast_to_shape(b: &mut Builder, buffer: Value, tensor: Type) -> Value {
    let from = buffer.ty(b);
    let ty = match (from.is::<AnyMemRef>(b), tensor.ranked_shape(b)) {
        (true, Some(shape)) => from.with_shape(b, shape),
        (false, Some(shape)) => any_layout_type(b, from.with_shape(b, shape)),
        (_, None) => Type::new(b, TypeKind::UnrankedMemRef { element: from.element(b), space: from.memory_space(b) }),
    };
    memref::cast_if_needed(b, buffer, ty)
}

/// Builds loops over the indices of `buffer`, with `body` inside.
fn for_each_index(b: &mut Builder, allocator: &Allocator, buffer: Value, body: impl FnOnce(&mut Builder, &[Value])) {
    let bounds =
        memref::sizes_of(b, buffer).into_iter().map(|upper| LoopBounds { lower: 0.into(), upper, step: 1.into() });
    let bounds: Vec<_> = bounds.collect();
    if allocator.fills_in_parallel && !bounds.is_empty() {
        scf::parallel(b, &bounds, body);
        return;
    }
    scf::for_nest(b, &bounds, &[], |b, indices, _| {
        body(b, indices);
        []
    });
}

/// Copies `source` to a slice of `target`, with the unit dimensions that `source` lacks dropped.
fn copy_into(b: &mut Builder, source: Value, target: Value, slice: &Slice) {
    // An empty slice may start at the very end, which no subview may say.
    if !source.ty(b).shape(b).contains(&0) && slice.overrun(target.ty(b).shape(b)).is_none() {
        let dropped = terrace_ir::indexing::dropped_dims(&slice.shape(), source.ty(b).shape(b));
        let part = memref::subview_dropping(b, target, slice, &dropped.unwrap_or(vec![false; slice.sizes.len()]));
        memref::copy(b, source, part);
    }
}
