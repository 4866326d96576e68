//! Building one tile of an op, with the tiles of its producers that it needs.
//!
//! A fused producer is computed afresh in each tile, so fusing is right whatever else uses it.

use terrace_ir::prelude::*;
use terrace_linalg::IteratorType;
use terrace_tensor::{self as tensor, EmptyOp};

use super::{Extent, Stretch, TileableOp};
use crate::bounds::is_multiple;
use crate::shaped::{self, slice_of};

/// The most tiles of producers that one tile holds. It bounds the recursion too.
const MAX_FUSED: usize = 64;

/// Whether the tiles of a producer are to be computed inside those of its users.
pub type Fuse<'a> = &'a dyn Fn(&Ir, Op) -> bool;

/// The position of the init that the result of `op` is computed into.
pub(super) fn init_of(ir: &Ir, op: Op, result: usize) -> Option<usize> {
    op.cast::<DestinationStyleOp>(ir)?.tensor_inits(ir).nth(result)
}

/// The producer of `value` and the number of that result, if it can compute just a part. `fits` says whether a
/// dimension of the part starts at a multiple of a number, or gives `None` if it is whole.
fn producer(
    ir: &Ir,
    value: Value,
    fuse: Fuse,
    fits: impl Fn(usize, i64) -> Option<bool>,
) -> Option<(TileableOp, usize)> {
    let ValueDef::Result(op, result) = value.def(ir) else { return None };
    let op =
        op.cast::<TileableOp>(ir).filter(|op| value.ty(ir).is_tensor(ir) && op.has_no_effects(ir) && fuse(ir, **op))?;
    let (loops, kinds) = (op.result_loops(ir, result), op.loop_kinds(ir));
    let can_cut = |(position, &dim): (usize, &Option<usize>)| {
        let is_own = |&dim: &usize| loops.iter().filter(|&&it| it == Some(dim)).count() == 1;
        let dim = dim.filter(is_own).filter(|&dim| kinds[dim] == IteratorType::Parallel);
        fits(position, 1).is_none() || dim.and_then(|dim| fits(position, op.tile_unit(ir, dim)?)) == Some(true)
    };
    loops.iter().enumerate().all(can_cut).then_some((op, result))
}

/// The tensor under `init` once the producers that are computed in place of it are taken off, and how many those are.
/// `cut` tells which dimensions are tiled.
pub(super) fn under_fused(ir: &Ir, mut init: Value, cut: &[bool], fuse: Fuse) -> (Value, usize) {
    let mut depth = 0;
    while depth < MAX_FUSED
        && let Some((op, result)) = producer(ir, init, fuse, |dim, unit| cut[dim].then_some(unit == 1))
        && let Some(position) = init_of(ir, *op, result)
    {
        (init, depth) = (op.operand(ir, position), depth + 1);
    }
    (init, depth)
}

/// Where the tiles of a result go.
#[derive(Clone, Copy)]
pub(super) struct Destination {
    pub(super) result: usize,
    /// The whole tensor, as the tiles so far have left it.
    pub(super) tensor: Value,
    /// How many producers of the init are computed into it first.
    pub(super) fused: usize,
}

pub(super) struct TileBuilder<'a> {
    fuse: Fuse<'a>,
    /// The tiles of producers that further users may share.
    shared: Vec<(Op, Vec<Option<Stretch>>, Op)>,
    started: usize,
    /// Each op that has got a tile, with that tile. Producers come first.
    pub(super) pieces: Vec<(Op, Op)>,
}

impl<'a> TileBuilder<'a> {
    pub(super) fn new(fuse: Fuse<'a>) -> Self {
        Self { fuse, shared: Vec::new(), started: 0, pieces: Vec::new() }
    }

    pub(super) fn build(&mut self, b: &mut Builder, op: TileableOp, tile: &Extent, into: &[Destination]) -> Op {
        self.started += 1;
        let outer = b.loc();
        b.use_loc(op.loc(b));
        let mut parts = Vec::new();
        for (position, whole) in op.operands(b).to_vec().into_iter().enumerate() {
            let mut part = op.operand_part(b, tile, position);
            part.resize(terrace_linalg::looped_shape(b, whole.ty(b)).len(), None);
            parts.push(match into.iter().find(|it| init_of(b, *op, it.result) == Some(position)) {
                Some(&destination) => self.init_part(b, whole, &part, destination),
                None => self.input_part(b, whole, &part),
            });
        }
        let piece = op.build_tile(b, tile, &parts);
        self.pieces.push((*op, piece));
        b.use_loc(outer);
        piece
    }

    fn init_part(&mut self, b: &mut Builder, init: Value, part: &Extent, into: Destination) -> Value {
        let ValueDef::Result(op, result) = init.def(b) else { return plain_part(b, into.tensor, part) };
        let Some(fused) = into.fused.checked_sub(1) else { return plain_part(b, into.tensor, part) };
        let op = op.cast::<TileableOp>(b).expect("only ops that can be tiled are fused");
        let tile = tile_for(b, op, result, part);
        self.build(b, op, &tile, &[Destination { result, fused, ..into }]).result_at(b, result)
    }

    fn input_part(&mut self, b: &mut Builder, whole: Value, part: &Extent) -> Value {
        if part.iter().all(Option::is_none) {
            return whole;
        }
        if whole.defined_by::<EmptyOp>(b).is_some() {
            let (sizes, element) = (slice_of(b, whole, part).sizes, whole.ty(b).element(b));
            return tensor::empty(b, &sizes, element);
        }
        let fits = |dim: usize, unit: i64| part[dim].map(|stretch| is_multiple(b, stretch.offset, unit));
        let Some((op, result)) = producer(b, whole, self.fuse, fits) else { return plain_part(b, whole, part) };
        let tile = tile_for(b, op, result, part);
        if let Some((.., piece)) = self.shared.iter().find(|(other, built, _)| *other == *op && *built == tile) {
            return piece.result_at(b, result);
        }
        if self.started > MAX_FUSED {
            return plain_part(b, whole, part);
        }
        let piece = self.build(b, op, &tile, &[]);
        self.shared.push((*op, tile, piece));
        piece.result_at(b, result)
    }
}

fn plain_part(b: &mut Builder, whole: Value, part: &Extent) -> Value {
    if part.iter().all(Option::is_none) {
        return whole;
    }
    let slice = slice_of(b, whole, part);
    shaped::part(b, whole, &slice)
}

/// The iterations of `op` that compute a part of a result.
fn tile_for(ir: &Ir, op: TileableOp, result: usize, part: &Extent) -> Vec<Option<Stretch>> {
    let mut tile = vec![None; op.loop_kinds(ir).len()];
    for (dim, &stretch) in op.result_loops(ir, result).into_iter().zip(part) {
        if let Some(dim) = dim {
            tile[dim] = stretch;
        }
    }
    tile
}
