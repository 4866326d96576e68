//! The `bufferization` dialect: the ops between tensors and buffers, and those that say who frees a buffer.

#![forbid(unsafe_code)]

mod boundary;
mod ownership;
mod tensors;

use terrace_ir::prelude::*;

pub use crate::boundary::*;
pub use crate::ownership::*;
pub use crate::tensors::*;

/// On a tensor parameter of a function: a boolean that says whether the function may write to its buffer.
pub const WRITABLE: &str = "bufferization.writable";
/// On a tensor parameter of a declared function: `"none"`, `"read"`, `"write"` or `"read-write"`.
pub const ACCESS: &str = "bufferization.access";

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT, &terrace_memref::DIALECT, &terrace_tensor::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("bufferization")
};
