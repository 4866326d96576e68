//! The layout of a packed input, and the ops that bring it about.
//!
//! It has a dimension for each loop that the input depends on: its other parallel loops, the panels, its reductions,
//! and last the lanes of a panel. The contraction keeps its loops, and finds panel and lane by `floordiv` and `mod`.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::Dense;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_tensor as tensor;

use super::copy_through;
use crate::bounds::remainder;
use crate::kernel::{Access, Nest};
use crate::shaped::{self, sizes_of, update};

pub(super) struct Panels<'a> {
    nest: &'a Nest,
    input: usize,
    /// The loop that each outer dimension runs along.
    order: Vec<usize>,
    /// The loop that is cut into panels.
    lane: usize,
    width: i64,
}

impl<'a> Panels<'a> {
    pub(super) fn new(ir: &Ir, nest: &'a Nest, input: usize, width: i64) -> Self {
        // A loop of one iteration stays, since this input may be all that gives its size.
        let map = nest.stage.op.indexing_maps(ir)[input];
        let units = (0..nest.ranges.len()).filter(|&dim| nest.ranges[dim] == 1 && map.result_of_dim(ir, dim).is_some());
        let loops = nest.parallel.iter().chain(&nest.reductions).copied();
        let order = units.chain(loops.filter(|&dim| nest.stage.operands[input].uses(dim))).collect();
        Self { nest, input, order, lane: nest.parallel[nest.parallel.len() - 1], width }
    }

    fn access(&self) -> &Access {
        &self.nest.stage.operands[self.input]
    }

    /// Where the contraction reads the packed input.
    pub(super) fn subscripts(&self, ctx: &Context) -> Vec<AffineExpr> {
        let column = AffineExpr::dim(ctx, self.lane);
        let outer =
            |&dim: &usize| if dim == self.lane { column.floor_div(ctx, self.width) } else { AffineExpr::dim(ctx, dim) };
        self.order.iter().map(outer).chain([column.modulo(ctx, self.width)]).collect()
    }

    /// The packed form of a plain input whose elements are `dense`. Lanes beyond its end are zero.
    pub(super) fn constant(&self, b: &mut Builder, dense: Dense) -> Value {
        let (ty, bytes, width) = (self.access().value.ty(b), dense.data.len() / dense.count(b), self.width as usize);
        // The size of each loop, and its stride in bytes.
        let walk = |&dim: &usize| {
            let rest = self.access().position_of(dim).map_or(&[1][..], |position| &ty.shape(b)[position..]);
            (rest[0] as usize, rest[1..].iter().product::<i64>() as usize * bytes)
        };
        let ((columns, step), mut outer) = (walk(&self.lane), self.order.iter().map(walk).collect::<Vec<_>>());
        outer[self.panel_position()] = (columns.div_ceil(width), step * width);
        let mut data = vec![0; outer.iter().map(|it| it.0).product::<usize>() * width * bytes];
        for (mut rest, lanes) in data.chunks_exact_mut(width * bytes).enumerate() {
            let (mut start, mut count) = (0, 0);
            for (&dim, &(size, stride)) in self.order.iter().zip(&outer).rev() {
                count = if dim == self.lane { columns - rest % size * width } else { count };
                (start, rest) = (start + rest % size * stride, rest / size);
            }
            for (lane, element) in lanes.chunks_exact_mut(bytes).take(count).enumerate() {
                element.copy_from_slice(&dense.data[start + lane * step..][..bytes]);
            }
        }
        let shape: Vec<i64> = outer.iter().map(|it| it.0 as i64).chain([self.width]).collect();
        let packed = Attr::dense_from_bytes(b, ty.with_shape(b, &shape), data);
        arith::constant(b, packed)
    }

    fn panel_position(&self) -> usize {
        self.order.iter().position(|&dim| dim == self.lane).expect("the input has the lanes")
    }

    /// The trip count of a loop. That of a plain input is taken from the input, which may be all that is at hand.
    fn range(&self, b: &mut Builder, dim: usize) -> IndexValue {
        match self.access().exact.iter().position(|&it| it == Some(dim)) {
            Some(position) => linalg::size_of(b, self.access().value, position),
            None => self.nest.stage.op.loop_range(b, dim),
        }
    }

    /// Builds the ops that pack the input: a copy of the full panels, and one of the rest into a panel of zeros.
    pub(super) fn copy(&self, b: &mut Builder) -> Value {
        let (source, position, width) = (self.access().value, self.panel_position(), self.width);
        let mut sizes: Vec<IndexValue> =
            self.order.iter().map(|&dim| self.range(b, dim)).chain([width.into()]).collect();
        let (columns, element) = (sizes[position], source.ty(b).element(b));
        let (full, all) = (affine::floor_div(b, columns, width), affine::ceil_div(b, columns, width));
        sizes[position] = all;
        let mut packed = match source.ty(b).is_tensor(b) {
            true => tensor::empty(b, &sizes, element),
            false => memref::alloc_sized(b, &sizes, element),
        };
        let (maps, rest) = (self.maps(b), remainder(b, columns, width));
        if rest == Some(0) {
            return copy_through(b, source, packed, maps);
        }
        let mut slice = Slice::from_origin(&sizes);
        if full != 0.into() {
            slice.sizes[position] = full;
            packed = update(b, packed, &slice, |b, panels| copy_through(b, source, panels, maps));
        }
        let mut last = |b: &mut Builder, packed: Value, number: IndexValue| {
            let first = affine::mul(b, number, width);
            (slice.offsets[position], slice.sizes[position]) = (number, 1.into());
            let mut lanes = Slice::from_origin(&slice.sizes);
            lanes.sizes[self.order.len()] = rest.map_or_else(|| affine::sub(b, columns, first), IndexValue::from);
            let (from, zero) = (self.source_from(b, first), arith::const_int(b, element, 0));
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

    /// The part of the input that the lanes from `first` on read.
    fn source_from(&self, b: &mut Builder, first: IndexValue) -> Value {
        let (access, mut slice) = (self.access(), Slice::from_origin(&sizes_of(b, self.access().value)));
        let cut = access.position_of(self.lane).expect("one dimension has the lanes");
        slice.offsets[cut] = affine::mul(b, first, access.subscripts[cut].factor_of(self.lane));
        slice.sizes[cut] = affine::sub(b, slice.sizes[cut], slice.offsets[cut]);
        shaped::part(b, access.value, &slice)
    }

    /// The maps of the copy. Its loops follow the source, which is so read as a stream.
    fn maps(&self, ir: &Ir) -> [AffineMap; 2] {
        let (mut loops, subscripts) = (self.order.clone(), &self.access().subscripts);
        loops.sort_by_key(|&dim| (subscripts.iter().position(|it| it.uses(dim)), dim == self.lane));
        let panel = loops.iter().position(|&dim| dim == self.lane).expect("the input has the lanes");
        let counter = |dim: usize| match loops.iter().position(|&it| it == dim) {
            Some(place) => AffineExpr::dim(ir, place + usize::from(place > panel)),
            None => AffineExpr::constant(ir, 0),
        };
        let (lanes, count) = (AffineExpr::dim(ir, panel + 1), loops.len() + 1);
        let mut point: Vec<AffineExpr> = (0..self.nest.ranges.len()).map(counter).collect();
        point[self.lane] = point[self.lane].mul(ir, self.width).add(ir, lanes);
        let to: Vec<AffineExpr> = self.order.iter().map(|&dim| counter(dim)).chain([lanes]).collect();
        [
            self.nest.stage.op.indexing_maps(ir)[self.input].substitute(ir, &point, count, 0),
            AffineMap::new(ir, count, 0, &to),
        ]
    }
}
