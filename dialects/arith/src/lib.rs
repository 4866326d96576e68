//! The `arith` dialect: constants, and arithmetic on integers and floats, alone or in vectors and tensors.
//!
//! Each op has a builder function of its own name, which takes plain numbers as well as values: `addi(b, x, 1)`. Folds
//! compute with `index` as 64 bits.

#![forbid(unsafe_code)]

mod attrs;
mod canonicalize;
mod casts;
mod compare;
mod constant;
pub mod elementwise;
mod float;
mod integer;
mod integer_folds;
mod reduction;

use terrace_ir::prelude::*;

pub use crate::attrs::*;
pub use crate::casts::*;
pub use crate::compare::*;
pub use crate::constant::*;
pub use crate::float::*;
pub use crate::integer::*;
pub use crate::reduction::AtomicRmwKind;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect { needs: &[&terrace_ub::DIALECT], materialize: Some(materialize), ..Dialect::new("arith") };
