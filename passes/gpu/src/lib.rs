//! Passes that make GPU kernels of structured ops and parallel loops, outline them, and leave only simple ops in them.
//!
//! They know of a device only a few limits, which are their options, and nothing of SPIR-V.

#![forbid(unsafe_code)]

mod grid;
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
