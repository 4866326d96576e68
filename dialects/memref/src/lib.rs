//! The `memref` dialect: allocating buffers, viewing them in other shapes, and reading and writing their elements.

#![forbid(unsafe_code)]

/// Implements `ViewLike` for ops whose result is a view of their first operand.
macro_rules! views_first_operand {
    ($($op:ty),+) => {$(
        impl ViewLike for $op {
            fn view_source(self, ir: &Ir) -> Value {
                self.operand(ir, 0)
            }
        }
    )+};
}

mod access;
mod alloc;
mod atomic;
mod cast;
mod dma;
mod global;
mod metadata;
mod reshape;
mod slots;
mod subview;
mod view;

use terrace_ir::prelude::*;

pub use crate::access::*;
pub use crate::alloc::*;
pub use crate::atomic::*;
pub use crate::cast::*;
pub use crate::dma::*;
pub use crate::global::*;
pub use crate::metadata::{Rank, *};
pub use crate::reshape::*;
pub use crate::subview::*;
pub use crate::view::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("memref")
};

type_constraint!(/** A ranked memref whose layout has strides. */ pub StridedMemRef, "strided memref", |ctx, ty| {
    ty.strides(ctx).is_some()
});

attr_constraint!(/** An alignment in bytes. */ pub Alignment: i64, "an i64 power of two", |_, bytes| {
    bytes > 0 && bytes.count_ones() == 1
});

/// A ranked memref type with the elements and the memory space of `like`.
pub fn type_like(ctx: &Context, like: Type, shape: &[i64], layout: Option<Attr>) -> Type {
    Type::new(ctx, TypeKind::MemRef { shape, element: like.element(ctx), layout, space: like.memory_space(ctx) })
}

/// Whether `ty` has no layout, or `strided<[1]>`, the one other way to write the identity map.
fn has_identity_layout(ctx: &Context, ty: Type) -> bool {
    ty.layout(ctx).is_none_or(|layout| matches!(layout.kind(ctx), AttrKind::Strided { strides: [1], offset: 0 }))
}

/// Checks that the first operand and the result of `op` have the identity layout.
fn verify_identity_layouts(ir: &Ir, op: Op) -> Result<()> {
    let are_plain = [op.operand(ir, 0), op.result_at(ir, 0)].iter().all(|value| has_identity_layout(ir, value.ty(ir)));
    ensure!(ir, op, are_plain, "expects the identity layout");
    Ok(())
}

/// Checks that the result of `op` has the elements and the memory space of its first operand.
fn verify_same_memory(ir: &Ir, op: Op) -> Result<()> {
    let (source, result) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
    let (from, to) = (source.display(ir), result.display(ir));
    ensure!(ir, op, source.element(ir) == result.element(ir), "changes the element type from `{from}` to `{to}`");
    ensure!(
        ir,
        op,
        source.memory_space(ir) == result.memory_space(ir),
        "changes the memory space from `{from}` to `{to}`"
    );
    Ok(())
}
