//! From `scf.parallel` and `scf.forall` to launches: in upstream's two steps, or in one that obeys a device's limits.

mod iterations;
mod mapping;
mod parallel_to_gpu;
mod scf_to_gpu;
mod workgroup;

pub use self::mapping::{MapParallelLoops, MappingPolicy};
pub use self::parallel_to_gpu::ParallelLoopsToGpu;
pub use self::scf_to_gpu::ScfToGpu;
