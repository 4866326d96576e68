//! The `tensor` dialect: making tensors, and taking them apart and putting them together. No op changes a tensor.

#![forbid(unsafe_code)]

mod cast;
mod concat;
mod create;
mod element;
mod gather;
mod metadata;
mod pad;
mod pad_chain;
mod reshape;
mod slice;
mod slice_patterns;

use terrace_ir::prelude::*;

pub use crate::cast::*;
pub use crate::concat::*;
pub use crate::create::*;
pub use crate::element::*;
pub use crate::gather::*;
pub use crate::metadata::{Rank, *};
pub use crate::pad::*;
pub use crate::reshape::*;
pub use crate::slice::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("tensor")
};

/// Checks that the result of `op` has the element type of its first operand.
fn verify_same_elements(ir: &Ir, op: Op, result: Type) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir).element(ir), result.element(ir));
    ensure!(ir, op, from == to, "changes the element type from `{}` to `{}`", from.display(ir), to.display(ir));
    Ok(())
}

/// The constant of type `ty` that holds the one element of the splat `constant` everywhere.
fn resized_splat(ctx: &Context, constant: Option<Attr>, ty: Type) -> Option<Folded> {
    let element = constant?.as_splat(ctx).filter(|_| ty.has_static_shape(ctx))?;
    element.broadcast(ctx, ty).map(Folded::from)
}
