//! The scalar optimizer for the `llvm` dialect, and the analyses that it shares with the vectorizers.
//!
//! Each pass takes time linear in the size of a function: a search that could go further has a fixed budget. Functions
//! that still hold ops with regions are left as they are.

pub mod analysis;
mod calls;
mod cfg;
mod combine;
mod cost;
pub mod edit;
mod gep;
mod gvn;
mod loops;
mod memory;
mod node;
mod predicate;

pub use crate::calls::{InferAttributes, Inline, OptimizeGlobals, TailRecursion};
pub use crate::cfg::{SimplifyCfg, SwitchTables};
pub use crate::combine::Combine;
pub use crate::gep::{ScaledIndices, gep_offset};
pub use crate::gvn::Gvn;
pub use crate::loops::{
    CarryLoads, DeleteLoops, Licm, ReduceStrength, RotateLoops, Unroll, UnswitchLoops, WidenInductions,
};
pub use crate::memory::{DeadStores, ForwardCopies, Sroa};
pub use crate::node::*;
pub use crate::predicate::Predicate;
