//! Passes on `linalg`: tiling for caches and registers, packing, and vectorization.
//!
//! In that order they turn a matrix product into the loops of a fast kernel. Each finds what it works on by looking at
//! the IR, so each can run alone.

mod bounds;
mod contraction;
mod elementwise;
mod generalize;
pub mod graph;
mod lower_pack;
mod pack;
mod pad;
mod shaped;
mod softmax;
mod strategy;
mod subscript;
mod tile;
mod tiling;
mod vectorize;
mod vectorize_pack;
mod winograd;

pub use crate::elementwise::ConvertElementwiseToLinalg;
pub use crate::generalize::Generalize;
pub use crate::lower_pack::LowerPack;
pub use crate::pack::PackContractions;
pub use crate::pad::{ConvertTensorToLinalg, Pad, VectorizePadding};
pub use crate::softmax::DecomposeSoftmax;
pub use crate::strategy::{TileForCache, TileForRegisters};
pub use crate::tiling::{
    Extent, Fuse, Loops, Stretch, Tile, Tileable, TileableOp, Tiling, copy_on_parts, tile_and_fuse,
};
pub use crate::vectorize::Vectorize;
pub use crate::winograd::DecomposeWinograd;
