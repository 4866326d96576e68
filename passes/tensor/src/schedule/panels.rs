//! Packing: copying the right input of a contraction into the order in which its register tiles read it.
//!
//! A tile takes a few elements of many rows. Read in place, each row is another cache line and often another page, and
//! rows a power of two apart evict each other. Packed into a *panel*, they are one run of memory. The contraction keeps
//! its loops, and finds its panel and lane by `floordiv` and `mod`.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::Dense;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp};
use terrace_memref::{self as memref, SubViewOp};
use terrace_scf::{self as scf, ForOp, ForallOp};
use terrace_tensor::{self as tensor, CollapseShapeOp, ExtractSliceOp};

use super::{copy_through, replace_input};
use crate::bounds::remainder;
use crate::kernel::{Access, Nest, RegisterTile, Stride, suits_lanes};
use crate::shaped::{self, sizes_of, update};

/// An input of at most this many bytes is as good where it is: it about fits the first-level cache.
const SMALL_BYTES: f64 = 40.0 * 1024.0;

/// How many rows have to read a panel for a copy to pay that brings nothing together but its cache lines.
const MIN_REUSE: f64 = 24.0;

/// Packs the right input of each contraction that has a register tile, where that pays. A constant is packed now, and a
/// tensor before the loops in which it does not change.
#[derive(Pass)]
#[pass(name = "linalg-pack-contractions")]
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
            let must = access.stride(ir, tile.lane) == Stride::Scattered && nest.reuse(right) > tile.width as f64;
            let is_due = !self.invariant_only || is_invariant(ir, *op, access.value);
            if is_due && (must || pays_to_pack(ir, &nest)) {
                pack(ir, &nest, right, tile.sizes[tile.lane]);
            }
        }
        Ok(())
    }
}

fn packable_input(ir: &Ir, nest: &Nest) -> Option<usize> {
    let is_packable = |access: &Access| access.is_plain(ir) && suits_lanes(access.value.ty(ir).element(ir));
    nest.right_input(ir).filter(|&right| is_packable(&nest.stage.operands[right]))
}

/// Whether the op is a contraction whose right input is best packed.
pub(super) fn pays_to_pack(ir: &Ir, nest: &Nest) -> bool {
    let Some((right, &lane)) = packable_input(ir, nest).zip(nest.parallel.last()) else { return false };
    let (access, reuse) = (&nest.stage.operands[right], nest.reuse(right));
    let (extents, is_free) = (nest.extents(256), is_invariant(ir, *nest.stage.op, access.value));
    if access.stride(ir, lane) == Stride::Scattered {
        // The other way is to put the lanes along the reduction, and to add them up for each element of the result.
        let terms: f64 = nest.reductions.iter().map(|&dim| extents[dim] as f64).product();
        return is_free || reuse >= (terms / 8.0).clamp(8.0, 64.0);
    }
    let is_part = access.value.defining_op(ir).is_some_and(|op| op.is::<ExtractSliceOp>(ir) || op.is::<SubViewOp>(ir));
    let is_large = is_part || access.bytes(ir, &extents) > SMALL_BYTES;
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

/// The layout of a packed input: its other parallel dimensions, the panels, its reductions, and the lanes.
struct Panels {
    /// The dimension of the plain input that each outer dimension stands for.
    order: Vec<usize>,
    /// The dimension of the plain input that is cut into panels.
    cut: usize,
    width: i64,
}

fn pack(ir: &mut Ir, nest: &Nest, right: usize, width: i64) {
    let (op, access, lane) = (nest.stage.op, &nest.stage.operands[right], nest.parallel[nest.parallel.len() - 1]);
    let mut order: Vec<usize> = (0..access.exact.len()).collect();
    order.sort_by_key(|&it| access.exact[it].map(|dim| (nest.reductions.contains(&dim), dim == lane, dim)));
    let panels = Panels { order, cut: access.position_of(lane).expect("the input is plain"), width };

    let outer = invariant_loop(ir, *op, access.value);
    let b = &mut Builder::before(ir, outer.unwrap_or(*op));
    let loc = op.loc(b);
    b.use_loc(loc);
    let packed = match constant_of(b, access.value) {
        Some(dense) => panels.constant(b, access.value.ty(b), dense),
        None => {
            let inside = views(b, access.value).filter(|view| outer.is_some_and(|it| view.is_defined_inside(b, it)));
            for view in inside.filter_map(|view| view.defining_op(b)).collect::<Vec<_>>().into_iter().rev() {
                let point = b.point();
                b.move_op(view, point);
            }
            panels.copy(b, access.value)
        }
    };
    let (plain, column) = (op.indexing_maps(b)[right].results(b), AffineExpr::dim(b, lane));
    let outer = panels.order.iter().map(|&it| if it == panels.cut { column.floor_div(b, width) } else { plain[it] });
    let subscripts: Vec<AffineExpr> = outer.chain([column.modulo(b, width)]).collect();
    b.move_to(Point::Before(*op));
    let new = replace_input(b, op, right, packed, &subscripts);
    if packed.ty(b).is_memref(b) {
        memref::dealloc(&mut Builder::after(b, new), packed);
    }
}

impl Panels {
    /// The packed form of the constant `dense`, seen as a tensor of type `ty`. Lanes beyond its end are zero.
    fn constant(&self, b: &mut Builder, ty: Type, dense: Dense) -> Value {
        let plain = ty.shape(b);
        let bytes = dense.data.len() / dense.count(b);
        let stride = |dim: usize| plain[dim + 1..].iter().product::<i64>() as usize * bytes;
        let size = |&dim: &usize| if dim == self.cut { (plain[dim] + self.width - 1) / self.width } else { plain[dim] };
        let outer: Vec<i64> = self.order.iter().map(size).collect();
        let (run, step) = (self.width as usize * bytes, stride(self.cut));
        let mut data = vec![0; outer.iter().product::<i64>() as usize * run];
        for (mut rest, lanes) in data.chunks_exact_mut(run).enumerate() {
            let (mut start, mut count) = (0, 0);
            for (&dim, &size) in self.order.iter().zip(&outer).rev() {
                let mut index = rest % size as usize;
                rest /= size as usize;
                if dim == self.cut {
                    index *= self.width as usize;
                    count = plain[dim] as usize - index;
                }
                start += index * stride(dim);
            }
            for (lane, element) in lanes.chunks_exact_mut(bytes).take(count).enumerate() {
                element.copy_from_slice(&dense.data[start + lane * step..][..bytes]);
            }
        }
        let ty = ty.with_shape(b, &[&outer[..], &[self.width]].concat());
        let packed = Attr::dense_from_bytes(b, ty, data);
        arith::constant(b, packed)
    }

    /// Builds the ops that pack `source`: a copy of the full panels, and one of the rest into a panel of zeros.
    fn copy(&self, b: &mut Builder, source: Value) -> Value {
        let (plain, element) = (sizes_of(b, source), source.ty(b).element(b));
        let (columns, width) = (plain[self.cut], self.width);
        let position = self.order.iter().position(|&dim| dim == self.cut).expect("each dimension has a place");
        let (full, all) = (affine::floor_div(b, columns, width), affine::ceil_div(b, columns, width));
        let mut sizes: Vec<IndexValue> = self.order.iter().map(|&dim| plain[dim]).chain([width.into()]).collect();
        sizes[position] = all;
        let mut packed = match source.ty(b).is_tensor(b) {
            true => tensor::empty(b, &sizes, element),
            false => memref::alloc_sized(b, &sizes, element),
        };
        let maps = self.maps(b);
        let rest = remainder(b, columns, width);
        if rest == Some(0) {
            return copy_through(b, source, packed, maps);
        }
        let mut slice = Slice::from_origin(&sizes);
        if full != 0.into() {
            slice.sizes[position] = full;
            packed = update(b, packed, &slice, |b, panels| copy_through(b, source, panels, maps));
        }
        let mut last = |b: &mut Builder, packed: Value, number: IndexValue| {
            let (mut from, first) = (Slice::from_origin(&plain), affine::mul(b, number, width));
            (from.offsets[self.cut], from.sizes[self.cut]) =
                (first, rest.map_or_else(|| affine::sub(b, columns, first), IndexValue::from));
            (slice.offsets[position], slice.sizes[position]) = (number, 1.into());
            let mut lanes = Slice::from_origin(&slice.sizes);
            lanes.sizes[plain.len()] = from.sizes[self.cut];
            let (from, zero) = (shaped::part(b, source, &from), arith::const_int(b, element, 0));
            update(b, packed, &slice, |b, panel| {
                let panel = linalg::fill(b, zero, panel).results(b).get(0).unwrap_or(panel);
                update(b, panel, &lanes, |b, lanes| copy_through(b, from, lanes, maps))
            })
        };
        if full.as_static().is_some() {
            return last(b, packed, full);
        }
        let carried: Vec<Value> = Some(packed).filter(|it| it.ty(b).is_tensor(b)).into_iter().collect();
        let once = scf::for_(b, full, all, 1, &carried, |b, number, carried| {
            let packed = last(b, carried.first().copied().unwrap_or(packed), number.into());
            carried.first().map(|_| packed)
        });
        once.results(b).get(0).unwrap_or(packed)
    }

    /// The maps of the copy. Its loops follow the source, which is so read as a stream.
    fn maps(&self, ctx: &Context) -> [AffineMap; 2] {
        let (rank, lanes) = (self.order.len(), AffineExpr::dim(ctx, self.cut + 1));
        let outer = |dim: usize| AffineExpr::dim(ctx, dim + usize::from(dim > self.cut));
        let from = (0..rank)
            .map(|dim| if dim == self.cut { outer(dim).mul(ctx, self.width).add(ctx, lanes) } else { outer(dim) });
        let to = self.order.iter().map(|&dim| outer(dim)).chain([lanes]);
        [from.collect::<Vec<_>>(), to.collect()].map(|results| AffineMap::new(ctx, rank + 1, 0, &results))
    }
}
