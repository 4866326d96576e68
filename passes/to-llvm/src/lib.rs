//! Conversions to terrace's llvm dialect, and the run-time support.

mod arith_expand;

pub use crate::arith_expand::{ArithExpand, ceil_div_unsigned, rounding_div_signed};
