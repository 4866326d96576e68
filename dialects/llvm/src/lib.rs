//! The `llvm` dialect: LLVM's instructions and intrinsics as ops. It is the lowest level, which the back ends read.
//!
//! Blocks have arguments in place of phis, constants are ops, and pointers are opaque. Integers, floats and vectors of
//! one dimension are the builtin types.

#![forbid(unsafe_code)]

mod attrs;
pub mod debug;
pub mod dlti;
mod enums;
mod intrinsics;
mod layout;
mod ops;
mod slots;
mod syntax;
mod types;

use terrace_ir::def::Dialect;

pub use crate::attrs::*;
pub use crate::enums::*;
pub use crate::intrinsics::*;
pub use crate::layout::{DataLayout, Layout, field_offsets, is_big_endian};
pub use crate::ops::*;
pub use crate::types::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { materialize: Some(ops::materialize), ..Dialect::new("llvm") };
