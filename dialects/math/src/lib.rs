//! The `math` dialect: functions of floats and integers beyond basic arithmetic, element by element.

#![forbid(unsafe_code)]

mod float;
mod integer;

use terrace_ir::prelude::*;

pub use crate::float::*;
pub use crate::integer::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("math")
};
