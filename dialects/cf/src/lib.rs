//! The `cf` dialect: branches between blocks, and assertions.

#![forbid(unsafe_code)]

mod assertion;
mod branch;
mod conditional;
mod switch;
mod switch_patterns;

use terrace_ir::prelude::*;

pub use crate::assertion::*;
pub use crate::branch::*;
pub use crate::conditional::*;
pub use crate::switch::*;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect { needs: &[&terrace_arith::DIALECT], materialize: Some(terrace_arith::materialize), ..Dialect::new("cf") };
