//! Running a chain of reductions and element-wise ops, such as a softmax, on a few rows at a time.
//!
//! Each op of such a chain would stream the whole tensor through the cache. In one loop over tiles of rows, all that
//! lies between the first and the last stays in the first-level cache, and threads meet once rather than after each op.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_linalg::{FillOp, LinalgOp};

use super::nest::{Kind, Nest};
use crate::tiling::{Loops, TileableOp, Tiling, tile_and_fuse};

/// The most ops in one chain.
const MAX_OPS: usize = 48;
/// The length that a dynamic loop is taken to have.
const USUAL_LENGTH: i64 = 256;
/// Rows of more elements than this leave the cache anyway.
const MAX_ROW: i64 = 1 << 16;
/// With this many rows, what is computed once per row fills a vector.
const MIN_ROWS: i64 = 8;

/// Puts each chain of reductions and element-wise ops on the same rows into one loop over tiles of those rows.
///
/// An op that reads the result of a contraction or a convolution is left out, to be fused into that.
#[derive(Pass, Debug)]
#[pass(name = "linalg-fuse-rows")]
#[non_exhaustive]
pub struct FuseRows {
    /// About how many elements a tile has.
    #[pass(default = 2048)]
    elements: u32,
    /// With more than one thread, the loop is an `scf.forall`.
    #[pass(default = 1)]
    threads: u32,
}

impl Run for FuseRows {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let loops = if self.threads > 1 { Loops::Forall } else { Loops::For };
        for op in scope.post_order(ir).into_iter().rev().filter(|&op| op != scope) {
            let Some(chain) = Some(op).filter(|op| !op.is_erased(ir)).and_then(|op| Chain::longest(ir, op)) else {
                continue;
            };
            let tiling = Tiling { sizes: chain.tile_sizes(ir, self.elements.into()), loops };
            if let Some(root) = op.cast::<TileableOp>(ir).filter(|&root| tiling.obstacle(ir, root).is_none()) {
                tile_and_fuse(ir, root, &tiling, &|_, producer| chain.links.iter().any(|it| *it.op == producer));
            }
        }
        Ok(())
    }
}

/// An op of a chain.
struct Link {
    op: LinalgOp,
    nest: Nest,
    /// The loops that number the rows, outermost first.
    rows: Vec<usize>,
}

impl Link {
    /// `op`, if its rows can be numbered by the dimensions of its results at `positions`.
    fn new(ir: &Ir, op: Op, positions: &[usize]) -> Option<Self> {
        let op = op.cast::<LinalgOp>(ir)?;
        let nest = Nest::of(ir, op).ok().filter(|nest| !nest.kind(ir).is_heavy() && op.has_no_effects(ir))?;
        let is_epilogue = nest.kind(ir) == Kind::Elementwise && nest.follows_heavy_op(ir);
        let map = Some(nest.inits[0].map).filter(|&map| !is_epilogue && nest.inits.iter().all(|it| it.map == map))?;
        let row = |&position: &usize| map.results(ir).get(position)?.as_dim(ir).filter(|&dim| !nest.reduces(dim));
        Some(Self { op, rows: positions.iter().map(row).collect::<Option<_>>()?, nest })
    }

    /// About how many points a row has.
    fn row_length(&self, ir: &Ir) -> i64 {
        let inner = self.op.static_loop_ranges(ir).into_iter().enumerate().filter(|(dim, _)| !self.rows.contains(dim));
        inner.fold(1, |all: i64, (_, size)| all.saturating_mul(if size == DYNAMIC { USUAL_LENGTH } else { size }))
    }
}

/// An op, and the ops that work for it alone, row by row.
struct Chain {
    links: Vec<Link>,
}

impl Chain {
    fn longest(ir: &Ir, root: Op) -> Option<Self> {
        let rank = root.cast::<LinalgOp>(ir)?.result_types(ir).next()?.rank(ir);
        let chains = (1..=rank).filter_map(|outer| Self::grow(ir, root, outer));
        chains.filter(|chain| chain.gains(ir)).max_by_key(|chain| chain.links.len())
    }

    /// The chain whose rows are numbered by the first `outer` dimensions of the result of `root`.
    fn grow(ir: &Ir, root: Op, outer: usize) -> Option<Self> {
        let mut links = vec![Link::new(ir, root, &(0..outer).collect::<Vec<_>>())?];
        // For each value, where its readers so far find the rows, and how many of them agree on that.
        let mut read: HashMap<Value, (Vec<usize>, usize)> = HashMap::default();
        let mut next = 0;
        while next < links.len() && links.len() < MAX_OPS {
            for access in links[next].nest.operands().collect::<Vec<_>>() {
                let positions = links[next].rows.iter().map(|&dim| access.map.result_of_dim(ir, dim));
                let Some(positions) = positions.collect::<Option<Vec<_>>>() else { continue };
                let (agreed, readers) = read.entry(access.value).or_insert((positions.clone(), 0));
                *readers += usize::from(*agreed == positions);
                let is_private = *agreed == positions && access.value.uses(ir).nth(*readers).is_none();
                let fits = |op: &Op| op.parent_block(ir) == root.parent_block(ir) && op.results(ir).len() == 1;
                let producer = access.value.defining_op(ir).filter(|op| is_private && fits(op));
                links.extend(producer.and_then(|op| Link::new(ir, op, &positions)));
            }
            next += 1;
        }
        Some(Self { links })
    }

    /// Whether several ops pass over each row, one of them to reduce it.
    fn gains(&self, ir: &Ir) -> bool {
        let passes = self.links.iter().filter(|it| !it.op.is::<FillOp>(ir) && it.rows.len() < it.nest.iterators.len());
        passes.clone().count() > 1
            && passes.clone().any(|it| it.nest.kind(ir) == Kind::Reduction)
            && passes.clone().all(|it| (1..=MAX_ROW).contains(&it.row_length(ir)))
    }

    fn tile_sizes(&self, ir: &Ir, elements: i64) -> Vec<(usize, i64)> {
        let (root, length) = (&self.links[0], self.links.iter().map(|it| it.row_length(ir)).max().unwrap_or(1).max(1));
        let mut wanted = (elements / length).max(MIN_ROWS.min(MAX_ROW / length)).max(1);
        let (ranges, mut sizes) = (root.op.static_loop_ranges(ir), Vec::new());
        for &dim in root.rows.iter().rev() {
            let (total, most) = (ranges[dim], 1 << wanted.ilog2());
            if (1..=wanted).contains(&total) {
                wanted /= total;
                continue;
            }
            // Tiles that are all alike need no code for a remainder.
            let divisor = [most, most / 2].into_iter().find(|&size| size >= MIN_ROWS && total > 0 && total % size == 0);
            sizes.insert(0, (dim, divisor.unwrap_or(most)));
            wanted = 1;
        }
        sizes
    }
}
