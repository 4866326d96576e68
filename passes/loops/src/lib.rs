//! Passes of terrace on loops and memrefs, and the dependence analysis behind them.

#![forbid(unsafe_code)]

mod affine;
mod analysis;
mod grids;
mod linalg_to_loops;
mod lower_affine;
mod memref;
mod scf_to_cf;

pub use crate::affine::*;
pub use crate::grids::{ForallToFor, ForallToParallel, ParallelLoopTiling, ParallelToFor};
pub use crate::linalg_to_loops::{LinalgToAffineLoops, LinalgToLoops, LinalgToParallelLoops};
pub use crate::lower_affine::{AffineExpandIndexOps, LowerAffine};
pub use crate::memref::*;
pub use crate::scf_to_cf::ConvertScfToCf;

/// What the GPU passes need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::analysis::Aliasing;
}
