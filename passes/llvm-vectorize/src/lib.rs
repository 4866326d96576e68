//! The vectorizers for the `llvm` dialect.
//!
//! They know of the machine only the size and number of its vector registers, and the rough costs in `machine.rs`. They
//! make vectors of any length, which the back end splits into registers.

#![forbid(unsafe_code)]

mod combine;
mod loops;
mod machine;
mod plan;
mod slp;

pub use crate::combine::CombineVectors;
pub use crate::loops::VectorizeLoops;
pub use crate::slp::VectorizeSlp;
