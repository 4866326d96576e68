//! Passes on `linalg`: tiling for caches and registers, packing, and vectorization.
//!
//! In that order they turn structured ops into the loops of fast kernels. Each finds what it works on by looking at
//! the IR, so each can run alone.

#![forbid(unsafe_code)]

mod bounds;
mod elementwise;
mod generalize;
mod graph;
mod kernel;
mod lower_pack;
mod pad;
mod schedule;
mod shaped;
mod softmax;
mod subscript;
mod tiling;
mod vectorize;
mod winograd;

pub use crate::elementwise::ConvertElementwiseToLinalg;
pub use crate::generalize::Generalize;
pub use crate::graph::*;
pub use crate::lower_pack::LowerPack;
pub use crate::pad::{ConvertTensorToLinalg, DecomposePad, Pad, VectorizePadding};
pub use crate::schedule::{
    ChooseRegisterTiles, CollapseKernelLoops, HoistConversions, PackContractions, PairProducts, TileForCache,
    UnfoldWindows,
};
pub use crate::softmax::DecomposeSoftmax;
pub use crate::tiling::{
    Extent, Fuse, Loops, Stretch, Tile, Tileable, TileableOp, Tiling, copy_on_parts, tile_and_fuse,
};
pub use crate::vectorize::Vectorize;
pub use crate::winograd::DecomposeWinograd;
