//! Tiling: one loop of a structured op becomes an `scf.for` around the same op on slices.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::indexing::Slice;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp};
use terrace_scf as scf;
use terrace_tensor as tensor;

use crate::shaped::{self, sizes_of};

/// The structured ops in `scope` that hold no other, so that rewriting one leaves the rest as they are.
pub(crate) fn innermost_ops(ir: &Ir, scope: Op) -> Vec<LinalgOp> {
    let mut ops = scope.find_all::<LinalgOp>(ir);
    ops.retain(|op| !op.body(ir).walk(ir).any(|inner| inner.is::<LinalgOp>(ir)));
    ops
}

/// What becomes of the iterations that do not fill a tile.
#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Tail {
    /// They are the loop's last, smaller tile.
    Clamp,
    /// They are a tile of their own, after the loop.
    Peel,
    /// Like `Peel`, but one by one if their number is dynamic, so that every tile has a static size.
    Singles,
}

/// The tiling of one loop.
#[derive(Clone, Copy)]
pub(crate) struct Step {
    pub(crate) dim: usize,
    pub(crate) size: i64,
    pub(crate) tail: Tail,
}

/// Replaces `op` with a loop nest, the first step outermost.
pub(crate) fn tile(ir: &mut Ir, op: LinalgOp, steps: &[Step]) {
    if let Some((&step, inner)) = steps.split_first() {
        for piece in tile_loop(&mut Builder::before(ir, *op), op, step) {
            tile(ir, piece, inner);
        }
    }
}

/// Replaces `op` with a loop, and gives the ops that work on tiles.
fn tile_loop(b: &mut Builder, op: LinalgOp, Step { dim, size, tail }: Step) -> Vec<LinalgOp> {
    if (0..=size).contains(&op.static_loop_ranges(b)[dim]) {
        return vec![op];
    }
    let total = op.loop_range(b, dim);
    let carried = op.inits(b).iter().copied().filter(|init| init.ty(b).is_tensor(b)).collect();
    let mut tiler = Tiler { op, dim, carried, pieces: Vec::new() };
    let clamped = |b: &mut Builder, offset: Value| {
        let (step, left) = (AffineExpr::constant(b, size), AffineExpr::dim(b, 0).sub(b, AffineExpr::dim(b, 1)));
        affine::composed_min(b, AffineMap::new(b, 2, 0, &[step, left]), &[total, offset.into()])
    };
    if size == 1 || total.as_static().is_some_and(|total| total % size == 0) {
        tiler.repeat(b, (0.into(), total, size), |_, _| size.into());
    } else if tail == Tail::Clamp {
        tiler.repeat(b, (0.into(), total, size), clamped);
    } else {
        let tiles = affine::floor_div(b, total, size);
        let end = affine::mul(b, tiles, size);
        tiler.repeat(b, (0.into(), end, size), |_, _| size.into());
        match total.as_static() {
            Some(total) => tiler.carried = tiler.piece(b, &tiler.carried.clone(), end, (total % size).into()),
            None if tail == Tail::Singles => tiler.repeat(b, (end, total, 1), |_, _| 1.into()),
            None => tiler.repeat(b, (end, total, size), clamped),
        }
    }
    b.replace_op(*op, &tiler.carried);
    tiler.pieces
}

struct Tiler {
    op: LinalgOp,
    dim: usize,
    /// The tensor inits, as the tiles so far have left them.
    carried: Vec<Value>,
    pieces: Vec<LinalgOp>,
}

impl Tiler {
    fn repeat(
        &mut self,
        b: &mut Builder,
        (start, end, step): (IndexValue, IndexValue, i64),
        size: impl Fn(&mut Builder, Value) -> IndexValue,
    ) {
        let carried = std::mem::take(&mut self.carried);
        let tiles = scf::for_(b, start, end, step, &carried, |b, offset, carried| {
            let size = size(b, offset);
            self.piece(b, carried, offset.into(), size)
        });
        self.carried = tiles.results(b).to_vec();
    }

    /// Applies the op to one tile, and gives the tensor inits after it.
    fn piece(&mut self, b: &mut Builder, carried: &[Value], offset: IndexValue, size: IndexValue) -> Vec<Value> {
        let (op, mut wholes) = (self.op, self.op.operands(b).to_vec());
        let first_carried = wholes.len() - carried.len();
        wholes[first_carried..].copy_from_slice(carried);
        let (mut parts, mut slices) = (Vec::new(), Vec::new());
        for (&whole, map) in wholes.iter().zip(op.indexing_maps(b)) {
            let slice = map.uses_dim(b, self.dim).then(|| {
                let mut slice = Slice::from_origin(&sizes_of(b, whole));
                for position in (0..slice.sizes.len()).filter(|&it| map.results(b)[it].as_dim(b) == Some(self.dim)) {
                    (slice.offsets[position], slice.sizes[position]) = (offset, size);
                }
                slice
            });
            parts.push(slice.as_ref().map_or(whole, |slice| shaped::part(b, whole, slice)));
            slices.push(slice);
        }
        let piece = b.copy(*op, &mut Mapping::default()).cast::<LinalgOp>(b).expect("a copy of a structured op");
        b.set_operands(*piece, &parts);
        shift_indices(b, piece, self.dim, offset);
        self.pieces.push(piece);
        let mut updated = Vec::new();
        for (result, position) in piece.results(b).iter().zip(first_carried..) {
            let ty = parts[position].ty(b);
            b.set_type(result, ty);
            let slice = slices[position].as_ref();
            updated.push(slice.map_or(result, |slice| tensor::insert_slice(b, result, wholes[position], slice)));
        }
        updated
    }
}

/// Keeps `linalg.index` counting from the start of the whole loop.
fn shift_indices(ir: &mut Ir, piece: LinalgOp, dim: usize, offset: IndexValue) {
    for index in piece.index_ops(ir) {
        if index.dim(ir) == dim as i64 {
            let b = &mut Builder::before(ir, *index);
            let local = linalg::index(b, dim as i64);
            let global = arith::addi(b, local, offset);
            b.replace_op(*index, &[global]);
        }
    }
}
