//! What the passes that make fast loops know about a structured op: how it walks its operands, what its body costs,
//! and which neighbours join it in one kernel. Nothing here changes the IR, and nothing knows an op by name.

mod access;
mod body;
mod group;
mod nest;
mod paired;
mod register_tile;

pub(crate) use self::access::{Access, Stride};
pub(crate) use self::body::{Combiner, Start, multiply_add, suits_lanes};
pub(crate) use self::group::{Kernel, kernel_roots};
pub(crate) use self::nest::{Nest, Stage};
pub(crate) use self::paired::{build_paired_product, paired_product};
pub(crate) use self::register_tile::RegisterTile;
