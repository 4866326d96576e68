//! The `func` dialect: functions, calls and returns.
//!
//! [`func`] builds a function around a closure, and [`declare`] one without a body.

#![forbid(unsafe_code)]

mod calls;
mod function;

use terrace_ir::def::Dialect;

pub use crate::calls::*;
pub use crate::function::*;

/// The dialect.
pub static DIALECT: Dialect =
    Dialect { needs: &[&terrace_cf::DIALECT], materialize: Some(materialize), ..Dialect::new("func") };
