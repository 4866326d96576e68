//! Passes of terrace on loops and memrefs.

mod lower_affine;
mod scf_to_cf;

pub use crate::lower_affine::{AffineExpandIndexOps, LowerAffine};
pub use crate::scf_to_cf::ConvertScfToCf;
