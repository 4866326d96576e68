//! Packing: copying the right input of a contraction into the order in which its register tiles read it.
//!
//! A tile takes a few elements of many rows. Read in place, each row is another cache line and often another page, and
//! rows a power of two apart evict each other. Packed into a *panel*, they are one run of memory. This module
//! decides what is packed, and where.

use terrace_ir::Dense;
use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_memref::{self as memref, SubViewOp};
use terrace_scf::{ForOp, ForallOp};
use terrace_tensor::{CollapseShapeOp, ExtractSliceOp};

use super::panels::Panels;
use super::replace_input;
use crate::kernel::{Access, Nest, RegisterTile, Stride, suits_lanes};
use crate::subscript::Subscript;

/// An input of at most this many bytes is as good where it is: it about fits the first-level cache.
const SMALL_BYTES: f64 = 40.0 * 1024.0;

/// How many rows have to read a panel for a copy to pay that brings nothing together but its cache lines.
const MIN_REUSE: f64 = 12.0;

/// The same for the window of a convolution, whose elements are copied once for each tap.
const MIN_WINDOW_REUSE: f64 = 96.0;

/// Packs the right input of each contraction that has a register tile, where that pays. A constant is packed now, and a
/// tensor before the loops in which it does not change.
#[derive(Pass, Debug)]
#[pass(name = "linalg-pack-contractions")]
#[non_exhaustive]
pub struct PackContractions {
    /// Packs only constants and tensors that a loop uses again and again.
    invariant_only: bool,
}

impl Run for PackContractions {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<LinalgOp>(ir) {
            let Some(nest) = Nest::of(ir, op) else { continue };
            let tile = RegisterTile::recorded(ir, &nest)?.filter(|tile| nest.parallel.last() == Some(&tile.lane));
            let Some((tile, right)) = tile.zip(packable_input(ir, &nest)) else { continue };
            let access = &nest.stage.operands[right];
            let is_plain = access.is_plain(ir);
            let must =
                is_plain && access.stride(ir, tile.lane) == Stride::Scattered && nest.reuse(right) > tile.width as f64;
            let is_due = !self.invariant_only || (is_plain && is_invariant(ir, *op, access.value));
            if is_due && (must || pays_to_pack(ir, &nest)) {
                pack(ir, &nest, right, tile.sizes[tile.lane]);
            }
        }
        Ok(())
    }
}

fn packable_input(ir: &Ir, nest: &Nest) -> Option<usize> {
    let is_rising =
        |it: &Subscript| matches!(it, Subscript::Sum { terms, constant: 0.. } if terms.iter().all(|term| term.1 > 0));
    let is_packable = |access: &Access| {
        let has_lanes = nest.parallel.last().is_some_and(|&lane| access.position_of(lane).is_some());
        has_lanes && access.subscripts.iter().all(is_rising) && suits_lanes(access.value.ty(ir).element(ir))
    };
    nest.right_input(ir).filter(|&right| is_packable(&nest.stage.operands[right]))
}

/// Whether the op is a contraction whose right input is best packed.
pub(super) fn pays_to_pack(ir: &Ir, nest: &Nest) -> bool {
    let Some((right, &lane)) = packable_input(ir, nest).zip(nest.parallel.last()) else { return false };
    let (access, reuse) = (&nest.stage.operands[right], nest.reuse(right));
    let (extents, is_free) = (nest.extents(256), is_invariant(ir, *nest.stage.op, access.value));
    let is_part = access.value.defining_op(ir).is_some_and(|op| op.is::<ExtractSliceOp>(ir) || op.is::<SubViewOp>(ir));
    let is_large = is_part || access.bytes(ir, &extents) > SMALL_BYTES;
    if !access.is_plain(ir) {
        return is_large && reuse >= MIN_WINDOW_REUSE;
    }
    if access.stride(ir, lane) == Stride::Scattered {
        // The other way is to put the lanes along the reduction, and to add them up for each element of the result.
        let terms: f64 = nest.reductions.iter().map(|&dim| extents[dim] as f64).product();
        return is_free || reuse >= (terms / 8.0).clamp(8.0, 64.0);
    }
    constant_of(ir, access.value).is_some() || (is_large && (is_free || reuse >= MIN_REUSE))
}

/// `value`, and the tensors that it is a collapsed view of.
fn views(ir: &Ir, value: Value) -> impl Iterator<Item = Value> {
    std::iter::successors(Some(value), |view| Some(view.defined_by::<CollapseShapeOp>(ir)?.source(ir))).take(16)
}

fn constant_of<'c>(ir: &Ir<'c>, value: Value) -> Option<Dense<'c>> {
    let dense = views(ir, value).last()?.constant(ir)?.as_loaded_dense(ir);
    dense.filter(|dense| !dense.splat && value.ty(ir).has_static_shape(ir))
}

/// The outermost of the loops just around `op` in which the tensor `value` does not change.
fn invariant_loop(ir: &Ir, op: Op, value: Value) -> Option<Op> {
    let origin = views(ir, value).last().filter(|it| it.ty(ir).is_tensor(ir))?;
    let is_loop = |outer: &Op| outer.is::<ForOp>(ir) || outer.is::<ForallOp>(ir);
    op.ancestors(ir).skip(1).take_while(|outer| is_loop(outer) && !origin.is_defined_inside(ir, *outer)).last()
}

fn is_invariant(ir: &Ir, op: Op, value: Value) -> bool {
    constant_of(ir, value).is_some() || invariant_loop(ir, op, value).is_some()
}

fn pack(ir: &mut Ir, nest: &Nest, right: usize, width: i64) {
    let (op, access, panels) = (nest.stage.op, &nest.stage.operands[right], Panels::new(ir, nest, right, width));
    // Packing a window ahead would take room for all its copies at once.
    let outer = invariant_loop(ir, *op, access.value).filter(|_| access.is_plain(ir));
    let b = &mut Builder::before(ir, outer.unwrap_or(*op));
    let loc = op.loc(b);
    b.use_loc(loc);
    let packed = match constant_of(b, access.value).filter(|_| access.is_plain(b)) {
        Some(dense) => panels.constant(b, dense),
        None => {
            let inside = views(b, access.value).filter(|view| outer.is_some_and(|it| view.is_defined_inside(b, it)));
            for view in inside.filter_map(|view| view.defining_op(b)).collect::<Vec<_>>().into_iter().rev() {
                let point = b.point();
                b.move_op(view, point);
            }
            panels.copy(b)
        }
    };
    b.move_to(Point::Before(*op));
    let subscripts = panels.subscripts(b);
    let new = replace_input(b, op, right, packed, &subscripts);
    if packed.ty(b).is_memref(b) {
        memref::dealloc(&mut Builder::after(b, new), packed);
    }
}
