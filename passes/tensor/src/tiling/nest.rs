//! The loops around the tiles of an op. They carry its tensor results, into which each tile is inserted.

use terrace_affine as affine;
use terrace_ir::prelude::*;
use terrace_linalg::IteratorType;
use terrace_scf as scf;
use terrace_tensor as tensor;

use super::fusion::{Destination, Fuse, TileBuilder, init_of, under_fused};
use super::{Stretch, TileableOp};
use crate::shaped::slice_of;

/// The loops that tiling builds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum Loops {
    /// A nest of `scf.for`. The last tile of each may be smaller than the others.
    #[default]
    For,
    /// The same, but a last and smaller tile has code of its own, so that the others have a static size.
    Peeled,
    /// One `scf.forall`, whose tiles may run on different threads.
    Forall,
}

/// How to tile an op.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Tiling {
    /// The op's loops that are cut, outermost first, each once and with the positive size of its tiles.
    pub sizes: Vec<(usize, i64)>,
    /// What runs the tiles.
    pub loops: Loops,
}

impl Tiling {
    terrace_ir::__setters! {
        owned:
        with_sizes(sizes: Vec<(usize, i64)>),
        with_loops(loops: Loops),
    }

    /// Cuts the loops in `sizes`, and has `loops` run the tiles.
    pub fn new(sizes: Vec<(usize, i64)>, loops: Loops) -> Self {
        Self { sizes, loops }
    }

    /// The first loop of `op` that cannot be cut as asked, and why.
    pub fn obstacle(&self, ir: &Ir, op: TileableOp) -> Option<(usize, &'static str)> {
        let kinds = op.loop_kinds(ir);
        let lacks = |dim: usize| (0..op.results(ir).len()).any(|it| !op.result_loops(ir, it).contains(&Some(dim)));
        self.sizes.iter().find_map(|&(dim, size)| {
            let why = match op.tile_unit(ir, dim) {
                None => "a tile would not work on slices of the operands",
                Some(unit) if size % unit != 0 => "a tile would start inside one of its own",
                _ if self.loops == Loops::Forall && (kinds[dim] == IteratorType::Reduction || lacks(dim)) => {
                    "its tiles depend on each other"
                }
                _ => return None,
            };
            Some((dim, why))
        })
    }
}

/// Replaces `op` with loops over its tiles. `tiling` must have no [obstacle](Tiling::obstacle).
///
/// The producers that `fuse` accepts, direct or not, are computed tile by tile inside the loops, and are erased if
/// nothing else uses them. Gives each op that has got a tile together with that tile, producers first. If no loop is
/// longer than its tiles, nothing changes, and the list is empty.
pub fn tile_and_fuse(ir: &mut Ir, op: TileableOp, tiling: &Tiling, fuse: Fuse) -> Vec<(Op, Op)> {
    let b = &mut Builder::before(ir, *op);
    let mut cuts = Vec::new();
    for &(dim, size) in &tiling.sizes {
        let total = op.loop_size(b, dim).folded(b);
        cuts.extend(total.as_static().is_none_or(|total| total > size).then_some(Cut { dim, size, total }));
    }
    if cuts.is_empty() {
        return Vec::new();
    }
    let (carried, fused): (Vec<Value>, _) = (0..op.results(b).len()).map(|it| start(b, op, it, &cuts, fuse)).unzip();
    let mut nest = Nest { op, fuse, fused, tile: vec![None; op.loop_kinds(b).len()], pieces: Vec::new() };
    let mut results = match tiling.loops {
        Loops::Forall => nest.forall(b, &cuts, &carried),
        loops => nest.sequence(b, &cuts, loops == Loops::Peeled, &carried),
    };
    for (result, ty) in results.iter_mut().zip(op.result_types(b).collect::<Vec<_>>()) {
        *result = tensor::cast_if_needed(b, *result, ty);
    }
    b.replace_op(*op, &results);
    for &(original, _) in nest.pieces.iter().rev() {
        if !original.is_erased(b) && original.is_unused(b) {
            b.erase_op(original);
        }
    }
    nest.pieces
}

/// The tensor that the tiles of a result are inserted into, and how many producers of its init are fused.
fn start(b: &mut Builder, op: TileableOp, result: usize, cuts: &[Cut], fuse: Fuse) -> (Value, usize) {
    let loops = op.result_loops(b, result);
    let Some(init) = init_of(b, *op, result).map(|position| op.operand(b, position)) else {
        let (value, mut sizes) = (op.result_at(b, result), Vec::new());
        for (&dim, &size) in loops.iter().zip(value.ty(b).shape(b)) {
            sizes.push(dim.map_or(size.into(), |dim| op.loop_size(b, dim)));
        }
        return (tensor::empty(b, &sizes, value.ty(b).element(b)), 0);
    };
    // If several tiles update one part, it must not be initialized in each.
    if cuts.iter().any(|cut| !loops.contains(&Some(cut.dim))) {
        return (init, 0);
    }
    let cut: Vec<bool> = loops.iter().map(|&dim| cuts.iter().any(|cut| Some(cut.dim) == dim)).collect();
    under_fused(b, init, &cut, fuse)
}

/// The tiling of one loop.
#[derive(Clone, Copy)]
struct Cut {
    dim: usize,
    size: i64,
    total: IndexValue,
}

impl Cut {
    fn is_exact(self) -> bool {
        self.size == 1 || self.total.as_static().is_some_and(|total| total % self.size == 0)
    }

    /// The tile at `offset`, which ends with the loop at the latest.
    fn clamped(self, b: &mut Builder, offset: Value) -> Stretch {
        if self.is_exact() {
            return Stretch { offset: offset.into(), size: self.size.into() };
        }
        let (step, left) = (AffineExpr::constant(b, self.size), AffineExpr::dim(b, 0).sub(b, AffineExpr::dim(b, 1)));
        let size = affine::composed_min(b, AffineMap::new(b, 2, 0, &[step, left]), &[self.total, offset.into()]);
        Stretch { offset: offset.into(), size }
    }
}

struct Nest<'a> {
    op: TileableOp,
    fuse: Fuse<'a>,
    /// For each result, how many producers of its init are fused.
    fused: Vec<usize>,
    /// The tile that the loops so far have chosen.
    tile: Vec<Option<Stretch>>,
    pieces: Vec<(Op, Op)>,
}

impl Nest<'_> {
    fn forall(&mut self, b: &mut Builder, cuts: &[Cut], carried: &[Value]) -> Vec<Value> {
        let bounds = |cut: &Cut| LoopBounds { lower: 0.into(), upper: cut.total, step: cut.size.into() };
        let forall = scf::forall(b, &cuts.iter().map(bounds).collect::<Vec<_>>(), carried, |b, offsets, shared| {
            for (cut, &offset) in cuts.iter().zip(offsets) {
                self.tile[cut.dim] = Some(cut.clamped(b, offset));
            }
            let tiles = self.piece(b, shared);
            scf::in_parallel(b, |b| {
                for ((tile, slice), &whole) in tiles.iter().zip(shared) {
                    tensor::parallel_insert_slice(b, *tile, whole, slice);
                }
            });
        });
        forall.results(b).to_vec()
    }

    fn sequence(&mut self, b: &mut Builder, cuts: &[Cut], peel: bool, carried: &[Value]) -> Vec<Value> {
        let Some((&cut, inner)) = cuts.split_first() else {
            let tiles = self.piece(b, carried).into_iter().zip(carried);
            // A tile of a reduction updates all of a result.
            let insert = |((tile, slice), &whole): ((Value, Slice), &Value)| match slice.covers(b, whole) {
                true => tensor::cast_if_needed(b, tile, whole.ty(b)),
                false => tensor::insert_slice(b, tile, whole, &slice),
            };
            return tiles.map(insert).collect();
        };
        let (mut start, mut carried) = (0.into(), carried.to_vec());
        if peel && !cut.is_exact() {
            let tiles = affine::floor_div(b, cut.total, cut.size);
            start = affine::mul(b, tiles, cut.size);
            let full = scf::for_(b, 0, start, cut.size, &carried, |b, offset, carried| {
                self.tile[cut.dim] = Some(Stretch { offset: offset.into(), size: cut.size.into() });
                self.sequence(b, inner, peel, carried)
            });
            carried = full.results(b).to_vec();
            if let Some(total) = cut.total.as_static() {
                self.tile[cut.dim] = Some(Stretch { offset: start, size: (total % cut.size).into() });
                return self.sequence(b, inner, peel, &carried);
            }
        }
        let rest = scf::for_(b, start, cut.total, cut.size, &carried, |b, offset, carried| {
            self.tile[cut.dim] = Some(cut.clamped(b, offset));
            self.sequence(b, inner, peel, carried)
        });
        rest.results(b).to_vec()
    }

    /// Builds the current tile, and gives each of its results with the slice of `carried` that it stands for.
    fn piece(&mut self, b: &mut Builder, carried: &[Value]) -> Vec<(Value, Slice)> {
        let into = |(result, (&tensor, &fused))| Destination { result, tensor, fused };
        let into: Vec<Destination> = carried.iter().zip(&self.fused).enumerate().map(into).collect();
        let mut builder = TileBuilder::new(self.fuse);
        let piece = builder.build(b, self.op, &self.tile, &into);
        self.pieces.append(&mut builder.pieces);
        let placed = |it: &Destination| {
            let part: Vec<_> = self.op.result_loops(b, it.result).into_iter().map(|dim| self.tile[dim?]).collect();
            let (slice, tile) = (slice_of(b, it.tensor, &part), piece.result_at(b, it.result));
            (tensor::cast_if_needed(b, tile, tile.ty(b).with_shape(b, &slice.shape())), slice)
        };
        into.iter().map(placed).collect()
    }
}
