//! What an op has to say about itself to be tiled and fused.

use terrace_ir::prelude::*;
use terrace_linalg::IteratorType;

/// Consecutive iterations of a loop, or consecutive indices of a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Stretch {
    /// The first.
    pub offset: IndexValue,
    /// How many there are.
    pub size: IndexValue,
}

/// Some of a loop nest, or of a tensor or memref: a stretch of each loop or dimension, or `None` for all of it.
pub type Extent = [Option<Stretch>];

/// An op that is a loop nest over its operands, so that a box of its iterations is an op on parts of them.
///
/// An op of destination style computes into its inits. The results of any other are gathered in new tensors.
#[interface]
pub trait Tileable {
    /// The kind of each loop, outermost first.
    fn loop_kinds(self, ir: &Ir) -> Vec<IteratorType>;

    /// The trip count of the loop `dim`.
    fn loop_size(self, b: &mut Builder, dim: usize) -> IndexValue;

    /// What the offsets of tiles of the loop `dim` must be multiples of, or `None` if the loop must stay whole.
    fn tile_unit(self, _ir: &Ir, _dim: usize) -> Option<i64> {
        Some(1)
    }

    /// For each dimension of a result, the loop that runs along it index for index, if one does.
    ///
    /// The parallel loops that may be tiled have to be among them, unless all their iterations update the result.
    fn result_loops(self, ir: &Ir, result: usize) -> Vec<Option<usize>>;

    /// The part of the operand at `position` that the iterations of `tile` touch. An empty list means all of it.
    fn operand_part(self, b: &mut Builder, tile: &Extent, position: usize) -> Vec<Option<Stretch>>;

    /// Builds the op for the iterations of `tile`, given those parts of the operands. Its results are the tiles of
    /// this op's.
    fn build_tile(self, b: &mut Builder, _tile: &Extent, parts: &[Value]) -> Op {
        copy_on_parts(b, *self, parts)
    }
}

/// Copies `op` with other operands. If it is of destination style, its results get the types of the new inits.
pub fn copy_on_parts(b: &mut Builder, op: Op, parts: &[Value]) -> Op {
    let copy = b.copy(op, &mut Mapping::default());
    b.set_operands(copy, parts);
    let inits: Vec<usize> = copy.cast::<DestinationStyleOp>(b).map_or(Vec::new(), |it| it.tensor_inits(b).collect());
    for (result, init) in copy.results(b).iter().zip(inits) {
        let ty = parts[init].ty(b);
        b.set_type(result, ty);
    }
    copy
}
