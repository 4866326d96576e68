//! The `index` dialect: arithmetic on the target's pointer-sized integer.
//!
//! The width of `index` is not known here. An op folds only if the result is the same for 32 bits as for 64.

#![forbid(unsafe_code)]

mod binary;
mod compare;
mod convert;

use terrace_ir::def::Dialect;

pub use crate::binary::*;
pub use crate::compare::*;
pub use crate::convert::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect { materialize: Some(materialize), ..Dialect::new("index") };

/// The narrowest that `index` may be. Constants hold 64 bits, the widest.
const NARROW: u32 = 32;
