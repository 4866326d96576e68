//! `affine-loop-tile`.
//!
//! A band is a perfect nest whose bounds do not depend on its own counters. Tiling reorders its iterations in a way that is
//! harmless if no two that conflict are in one order along one loop and in the other order along another.

use terrace_affine::{self as affine, Applied, Extreme, ForOp};
use terrace_ir::prelude::*;
use terrace_presburger::Set;

use super::frame::{Frame, trip_count};
use super::{loops_in, set_bounds, terminator};
use crate::analysis::{Aliasing, Conflict, Reference, any_conflict};

/// The most loops in a band.
const MAX_BAND: usize = 12;

/// The size of a loop's tiles if `tile-sizes` has none for it.
const DEFAULT_SIZE: u32 = 4;

/// Tiles each outermost perfect nest of `affine.for` loops, if its dependences allow that.
#[derive(Pass, Debug)]
#[pass(name = "affine-loop-tile")]
#[non_exhaustive]
pub struct AffineLoopTile {
    /// The number of iterations in a tile, for all loops.
    pub tile_size: Option<u32>,
    /// A number for each loop, outermost first. Further loops get 4.
    pub tile_sizes: Vec<u32>,
    /// Without sizes, tiles are chosen so that their data fits this many KiB.
    #[pass(default = 512)]
    pub cache_size: u64,
    /// Gives full tiles code of their own, whose loops have constant trip counts.
    #[pass(default = false)]
    pub separate: bool,
}

impl Run for AffineLoopTile {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let has_zero = self.tile_size == Some(0) || self.tile_sizes.contains(&0);
        ensure!(ir, root, !has_zero, "cannot be tiled by a size of 0");
        let aliasing = Aliasing::new(ir, root);
        let mut outermost = loops_in(ir, root);
        outermost
            .retain(|op| op.parent(ir).is_some_and(|it| !it.is::<ForOp>(ir) && it.enclosing::<ForOp>(ir).is_none()));
        for op in outermost {
            let band = band(ir, op);
            if let Some(references) = Reference::all_in(ir, *op).filter(|_| !band.is_empty())
                && is_permutable(ir, &aliasing, &band, &references)
                && let Some(spans) = self.spans(ir, &band, &references)
            {
                tile(&mut Builder::before(ir, *op), &band, &spans, self.separate);
            }
        }
        Ok(())
    }
}

impl AffineLoopTile {
    /// How far each counter gets in one tile.
    fn spans(&self, ir: &Ir, band: &[ForOp], references: &[Reference]) -> Option<Vec<i64>> {
        let is_given = self.tile_size.is_some() || !self.tile_sizes.is_empty();
        let otherwise = if is_given { DEFAULT_SIZE } else { self.size_for_cache(ir, band, references) };
        let span = |(at, op): (usize, &ForOp)| {
            let size = self.tile_size.or(self.tile_sizes.get(at).copied()).unwrap_or(otherwise);
            op.step(ir).checked_mul(size.into()).filter(|&span| span < 1 << 48)
        };
        band.iter().enumerate().map(span).collect()
    }

    /// The largest power of two that fits, if each memref has an element for each value of the counters that index it.
    fn size_for_cache(&self, ir: &Ir, band: &[ForOp], references: &[Reference]) -> u32 {
        let bytes = |size: u32, reference: &Reference| {
            let ty = reference.memref.ty(ir);
            let is_used = |op: &&ForOp| {
                reference.subscripts.as_ref().is_none_or(|it| it.operands.contains(&op.induction_var(ir)))
            };
            let element = u64::from(ty.element(ir).bit_width(ir).unwrap_or(64).div_ceil(8));
            band.iter().filter(is_used).fold(element, |bytes, _| bytes.saturating_mul(size.into()))
        };
        let is_first = |at: &usize| references[..*at].iter().all(|other| other.memref != references[*at].memref);
        let distinct: Vec<usize> = (0..references.len()).filter(is_first).collect();
        let total = |size| distinct.iter().fold(0, |sum: u64, &at| sum.saturating_add(bytes(size, &references[at])));
        (0..=10)
            .rev()
            .map(|log| 1 << log)
            .find(|&size| total(size) <= self.cache_size.saturating_mul(1024))
            .unwrap_or(1)
    }
}

fn band(ir: &Ir, outermost: ForOp) -> Vec<ForOp> {
    let only_child = |op: &ForOp| terminator(ir, *op).prev(ir).filter(|child| child.prev(ir).is_none())?.cast(ir);
    let is_fixed = |value: &Value| !value.is_defined_inside(ir, *outermost);
    let fits = |op: &ForOp| op.inits(ir).is_empty() && op.operands(ir).iter().all(is_fixed);
    std::iter::successors(Some(outermost), only_child).take_while(fits).take(MAX_BAND).collect()
}

fn is_permutable(ir: &Ir, aliasing: &Aliasing, band: &[ForOp], references: &[Reference]) -> bool {
    let crossing = |conflict: &mut Conflict| {
        let (mut crossing, mut advanced) = (Set::empty(), Set::empty());
        // The opposite order is met with the two references exchanged.
        for counter in band.iter().map(|op| op.induction_var(ir)) {
            crossing = crossing.union(&advanced.intersect(&conflict.retreats(counter)));
            advanced = advanced.union(&conflict.advances(counter));
        }
        crossing
    };
    !any_conflict(ir, aliasing, (*band[0], references), (*band[0], references), crossing)
}

/// Puts loops over tiles around `band`, whose own loops then go through one tile.
fn tile(b: &mut Builder, band: &[ForOp], spans: &[i64], separate: bool) {
    let (mut frame, mut full_bounds, mut room) = (Frame::new(b), Vec::new(), Vec::new());
    for (&op, &span) in band.iter().zip(spans) {
        let (lower, upper) = (op.lower_bound(b), op.upper_bound(b));
        let divides = trip_count(b, op).is_some_and(|count| count % (span / op.step(b)) == 0);
        let tiles = affine::for_loop(b, &lower, &upper, span, &[], |_, _, _| Vec::new());
        let inside = Point::Before(terminator(b, tiles));
        b.move_to(inside);
        b.move_op(*band[0], inside);
        let start = frame.dim(b, tiles.induction_var(b));
        let (end, limits) = (start.add(b, span), if divides { Vec::new() } else { frame.results(b, &upper) });
        room.extend(limits.iter().map(|limit| limit.sub(b, end)));
        let (lower, upper) =
            (frame.applied(b, &[start]), frame.bound(b, Extreme::Min, &[&[end], &limits[..]].concat()));
        set_bounds(b, op, &lower, &upper);
        full_bounds.push((lower, frame.applied(b, &[end])));
    }
    if separate && !room.is_empty() {
        let room = frame.applied(b, &room);
        separate_full_tiles(b, band, &room, &full_bounds);
    }
}

/// Runs a copy of `band` with `full_bounds` where no result of `room` is negative.
fn separate_full_tiles(b: &mut Builder, band: &[ForOp], room: &Applied, full_bounds: &[(Applied, Applied)]) {
    let full = b.region(&[], |b, _| {
        let copy = b.copy(*band[0], &mut Mapping::default());
        for (op, (lower, upper)) in copy.find_all::<ForOp>(b).into_iter().zip(full_bounds) {
            set_bounds(b, op, lower, upper);
        }
        affine::YieldOp::build(b, &[]);
    });
    let partial = b.region(&[], |b, _| {
        let cursor = b.point();
        b.move_op(*band[0], cursor);
        affine::YieldOp::build(b, &[]);
    });
    let condition = IntegerSet::new(b, room.map, &vec![false; room.map.results(b).len()]);
    affine::IfOp::build(b, condition, &room.operands, full, partial, &[]);
}
