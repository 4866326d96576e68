//! From `scf.parallel` and `scf.forall` to launches: in upstream's two steps, or in one that obeys a device's limits.

mod launches;
mod mapped;
mod mapping;
mod workgroup;

pub use self::launches::ScfToGpu;
pub use self::mapped::ParallelLoopsToGpu;
pub use self::mapping::{MapParallelLoops, MappingPolicy};
