//! The `affine` dialect: index arithmetic, loops, conditions and memory accesses that are affine maps of their operands.
//!
//! To compute an index, prefer [`composed_apply`], [`add`], [`minimum`] and their kin to the ops' own builders: they take
//! static and dynamic indices alike, and build nothing that would fold away.

#![forbid(unsafe_code)]

mod access;
mod applied;
mod apply;
mod build;
mod conditional;
mod dma;
mod extremes;
mod linearize;
mod loops;
mod parallel;
mod ranges;
mod syntax;
mod validity;

use terrace_ir::def::Dialect;

pub use crate::access::*;
pub use crate::applied::Applied;
pub use crate::apply::*;
pub use crate::build::*;
pub use crate::conditional::*;
pub use crate::dma::*;
pub use crate::extremes::Extreme;
pub use crate::linearize::*;
pub use crate::loops::*;
pub use crate::parallel::*;
pub use crate::ranges::range_within;
pub use crate::validity::Scope;

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(terrace_arith::materialize),
    ..Dialect::new("affine")
};
