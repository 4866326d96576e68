//! Passes of terrace on loops and memrefs.

mod scf_to_cf;

pub use crate::scf_to_cf::ConvertScfToCf;
