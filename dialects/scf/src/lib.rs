//! The `scf` dialect: loops and conditionals whose bodies are regions.
//!
//! The builders take closures that fill the regions and give the values to yield, and plain numbers for bounds:
//! `scf::for_(b, 0, n, 1, &[zero], |b, i, sums| [arith::addi(b, sums[0], i)])`.

#![forbid(unsafe_code)]

mod canonicalize;
mod conditional;
mod execute_region;
mod for_loop;
mod forall;
mod index_switch;
mod parallel;
mod syntax;
mod while_loop;
mod yielding;

use terrace_ir::prelude::*;

pub use crate::conditional::*;
pub use crate::execute_region::*;
pub use crate::for_loop::*;
pub use crate::forall::*;
pub use crate::index_switch::*;
pub use crate::parallel::*;
pub use crate::while_loop::*;
pub use crate::yielding::*;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT, &terrace_cf::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("scf")
};
