//! Passes of terrace on loops and memrefs.

mod linalg_to_loops;
mod lower_affine;
mod scf_to_cf;

pub use crate::linalg_to_loops::LinalgToLoops;
pub use crate::lower_affine::{AffineExpandIndexOps, LowerAffine};
pub use crate::scf_to_cf::ConvertScfToCf;
