//! The `linalg` dialect: loop nests over tensors or memrefs, described by indexing maps and a scalar body.
//!
//! Transformations see all such ops alike, through [`LinalgOp`]. Beside them stand a few ops that are no single loop
//! nest: [`Pack`], [`Unpack`], [`Softmax`] and the Winograd transforms.

#![forbid(unsafe_code)]

mod aggregate;
mod enums;
mod fill;
mod generic;
mod map_reduce;
mod named;
mod pack;
mod patterns;
mod permute;
mod scalar;
mod structured;
mod syntax;
mod verify;

use terrace_ir::def::Dialect;

pub use crate::aggregate::*;
pub use crate::enums::*;
pub use crate::fill::*;
pub use crate::generic::*;
pub use crate::map_reduce::*;
pub use crate::named::{matmul, named, named_op_names};
pub use crate::pack::*;
pub use crate::permute::*;
pub use crate::structured::*;
pub use crate::verify::{ShapeMismatch, check_loop_shapes};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT, &terrace_math::DIALECT, &terrace_memref::DIALECT, &terrace_tensor::DIALECT],
    materialize: Some(terrace_arith::materialize),
    verify_attr: Some(named::verify_dialect_attr),
    generate_ops: Some(named::definitions),
    ..Dialect::new("linalg")
};
