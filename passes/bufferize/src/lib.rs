//! From tensors to buffers: deciding which tensors can share memory, rewriting the ops, and freeing what that allocates.
//!
//! An op takes part through [`Bufferizable`]. Control flow needs nothing but the interfaces of the core.

#![forbid(unsafe_code)]

mod allocator;
mod analysis;
mod copies;
mod dealloc;
mod empty_tensors;
mod functions;
mod interface;
mod one_shot;
mod ops;
mod placement;
mod results;
mod rewrite;
mod role;

pub use crate::allocator::Allocator;
use crate::allocator::OWNED;
pub use crate::copies::ExpandStridedCopies;
pub use crate::dealloc::{
    BufferDeallocationPipeline, BufferDeallocationSimplification, ConvertBufferizationToMemref, LowerDeallocations,
    OwnershipBasedBufferDeallocation,
};
pub use crate::empty_tensors::{EliminateEmptyTensors, EmptyTensorToAllocTensor};
pub use crate::functions::BoundaryLayout;
pub use crate::interface::{
    Access, Bufferizable, BufferizableOp, Change, Needs, Origin, Part, Sequential, SequentialOp,
};
pub use crate::one_shot::OneShotBufferize;
pub use crate::placement::{
    BufferHoisting, BufferLoopHoisting, OptimizeAllocationLiveness, PlanBuffers, PromoteBuffersToStack,
};
pub use crate::results::{BufferResultsToOutParams, DropEquivalentBufferResults};
pub use crate::rewrite::update_in_place;
