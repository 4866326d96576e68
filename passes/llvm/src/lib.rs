//! The scalar optimizer for the `llvm` dialect.
//!
//! Each pass takes time linear in the size of a function: a search that could go further has a fixed budget. Functions
//! that still hold ops with regions are left as they are.

#![forbid(unsafe_code)]

mod analysis;
mod calls;
mod cfg;
mod combine;
mod cost;
mod edit;
mod gep;
mod gvn;
mod loops;
mod memory;
mod node;
mod predicate;

pub use crate::calls::{InferAttributes, Inline, OptimizeGlobals, TailRecursion};
pub use crate::cfg::{SimplifyCfg, SwitchTables};
pub use crate::combine::Combine;
use crate::gep::gep_offset;
pub use crate::gvn::Gvn;
pub use crate::loops::{
    CarryLoads, DeleteLoops, Licm, ReduceStrength, RotateLoops, Unroll, UnswitchLoops, WidenInductions,
};
pub use crate::memory::{DeadStores, ForwardCopies, Sroa};
use crate::node::*;
use crate::predicate::Predicate;

/// What the vectorizers are built on. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::node::{Binary, Cast, Node, Opcode, int_constant, small_width, wrap};
    pub use crate::predicate::Predicate;

    pub mod analysis {
        pub use crate::analysis::{
            Access, Affine, Aliasing, Assumption, Atom, Evolution, Flow, KnownBits, Location, Loop, Object, Order,
            Overlap, Recurrence, TripCount, body_of, may_not_return,
        };
    }

    pub mod edit {
        pub use crate::edit::{Edge, canonical_loops, close_loops, has_cycle, terminator};
    }
}
