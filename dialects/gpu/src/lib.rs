//! The `gpu` dialect: kernels, their launches, device memory, and what the threads of a kernel do together.
//!
//! It has no ops for sparse matrices, and none for compiled binaries.

#![forbid(unsafe_code)]

mod asynchronous;
mod attributions;
mod attrs;
mod collectives;
mod function;
mod ids;
mod launch;
mod launch_func;
mod matrix;
mod memory;
mod warp;

use terrace_ir::prelude::*;

pub use crate::asynchronous::*;
pub use crate::attributions::Attributions;
pub use crate::attrs::*;
pub use crate::collectives::*;
pub use crate::function::*;
pub use crate::ids::*;
pub use crate::launch::*;
pub use crate::launch_func::*;
pub use crate::matrix::*;
pub use crate::memory::*;
pub use crate::warp::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(terrace_arith::materialize),
    verify_attr: Some(attrs::verify_attr),
    ..Dialect::new("gpu")
};
