//! Passes that resolve the views of memrefs into index arithmetic.

mod aliases;
mod expand;
mod metadata;
mod normalize;

pub use self::aliases::FoldMemRefAliasOps;
pub use self::expand::MemRefExpand;
pub use self::metadata::ExpandStridedMetadata;
pub use self::normalize::NormalizeMemRefs;
