//! Passes that make GPU kernels of structured ops and parallel loops, outline them, and leave only simple ops in them.
//!
//! They know of a device only a few limits, which are their options, and nothing of SPIR-V.
//!
//! | Module | Job |
//! |---|---|
//! | `linalg`, `loops` | Make launches of structured ops, and of parallel loops |
//! | `sink`, `outline`, `merge` | Turn launches into kernels with few arguments, and keep one of those that are equal |
//! | `legalize` | Replaces what a device cannot do by itself |
//! | `host`, `grid`, `tree`, `index` | Serve those: the host's ops, launches within limits, reductions in a workgroup, and sizes |

#![forbid(unsafe_code)]

mod grid;
mod host;
mod index;
mod legalize;
mod linalg;
mod loops;
mod merge;
mod outline;
mod sink;
mod tree;

pub use crate::legalize::{CheckLoopLimit, InlineCalls, LowerAllReduce, LowerAllocations, LowerAsserts};
pub use crate::linalg::LinalgToGpu;
pub use crate::loops::{MapParallelLoops, MappingPolicy, ParallelLoopsToGpu, ScfToGpu};
pub use crate::merge::MergeKernels;
pub use crate::outline::KernelOutlining;
pub use crate::sink::{SinkConstants, SinkIndexComputations};
