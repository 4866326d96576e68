//! The `vector` dialect: values with several lanes, of any rank from 0 up.

#![forbid(unsafe_code)]

mod chains;
mod combine;
mod contract;
mod elements;
mod kinds;
mod mask;
mod memory;
mod print;
mod rearrange;
mod reduce;
mod reshape;
mod shape;
mod shuffle;
mod slices;
mod transfer;
mod transfer_syntax;

use terrace_ir::prelude::*;

pub use crate::contract::*;
pub use crate::elements::*;
pub use crate::kinds::*;
pub use crate::mask::*;
pub use crate::memory::*;
pub use crate::print::*;
pub use crate::rearrange::*;
pub use crate::reduce::*;
pub use crate::reshape::*;
pub use crate::shape::positions;
pub use crate::shuffle::*;
pub use crate::slices::*;
pub use crate::transfer::*;

/// What other crates of terrace need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::chains::SkipInserts;
}

/// The `vector` dialect.
pub static DIALECT: Dialect = Dialect {
    needs: &[&terrace_arith::DIALECT],
    materialize: Some(|b, attr, ty| b.materialize(&terrace_arith::DIALECT, attr, ty)),
    ..Dialect::new("vector")
};
