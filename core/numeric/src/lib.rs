//! Integers of any width and floats of every format that MLIR has a type for.
//!
//! These are the values of constants: what the parser reads, the printer writes and folds compute with. Results never
//! depend on the host. This crate knows nothing of the IR.

#![forbid(unsafe_code)]

mod float;
mod int;

pub use float::{Float, FloatFormat, Rounding, Status};
pub use int::{Int, Signedness};
