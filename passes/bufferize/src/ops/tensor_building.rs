//! The ops of `tensor` whose results get new buffers, and scatter, which shares its loops with gather.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor::{BitcastOp, ConcatOp, EmptyOp, FromElementsOp, GatherOp, GenerateOp, PadOp, ScatterOp, SplatOp};

use super::{copy_into, for_each_index, replace};
use crate::{Access, Allocator, Bufferizable, Needs, Origin, Part};

attach!(EmptyOp: Bufferizable, SplatOp: Bufferizable, FromElementsOp: Bufferizable, GenerateOp: Bufferizable);
attach!(PadOp: Bufferizable, ConcatOp: Bufferizable, BitcastOp: Bufferizable);
attach!(GatherOp: Bufferizable, ScatterOp: Bufferizable);

/// The buffer for the result of an op whose last operands are its dynamic sizes.
fn allocate_result(b: &mut Builder, allocator: &Allocator, op: Op) -> Value {
    let ty = op.result_at(b, 0).ty(b);
    let sizes = op.operands(b)[op.operands(b).len() - ty.dynamic_dim_count(b)..].to_vec();
    allocator.allocate(b, ty, &sizes)
}

/// Stores `value` in each element of `buffer`.
fn fill(b: &mut Builder, allocator: &Allocator, buffer: Value, value: Value) {
    if value.ty(b).is::<Or<SignlessInteger, AnyFloat>>(b) {
        terrace_linalg::fill(b, value, buffer);
    } else {
        for_each_index(b, allocator, buffer, |b, indices| {
            memref::store(b, value, buffer, indices);
        });
    }
}

/// Stores in each element of `buffer` what `body` yields for its indices.
fn fill_from(b: &mut Builder, allocator: &Allocator, buffer: Value, body: Region) {
    for_each_index(b, allocator, buffer, |b, indices| {
        let element = terrace_scf::inline_region(b, body, indices)[0];
        memref::store(b, element, buffer, indices);
    });
}

impl Bufferizable for EmptyOp {
    fn origin(self, _: &Ir, _: usize) -> Origin {
        Origin::Undefined
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let buffer = allocate_result(b, allocator, *self);
        replace(b, *self, buffer)
    }
}

impl Bufferizable for SplatOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let buffer = allocate_result(b, allocator, *self);
        fill(b, allocator, buffer, self.input(b));
        replace(b, *self, buffer)
    }
}

impl Bufferizable for GenerateOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let buffer = allocate_result(b, allocator, *self);
        fill_from(b, allocator, buffer, self.body(b));
        replace(b, *self, buffer)
    }
}

impl Bufferizable for FromElementsOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (buffer, elements) = (allocate_result(b, allocator, *self), self.elements(b).to_vec());
        let shape = buffer.ty(b).shape(b);
        let count = shape.iter().copied().max().unwrap_or(0).min(elements.len() as i64);
        let numbers: Vec<_> = (0..count).map(|number| arith::const_index(b, number)).collect();
        for (mut position, element) in elements.into_iter().enumerate() {
            let mut indices = Vec::new();
            for &size in shape.iter().rev() {
                indices.push(numbers[position % size as usize]);
                position /= size as usize;
            }
            indices.reverse();
            memref::store(b, element, buffer, &indices);
        }
        replace(b, *self, buffer)
    }
}

impl Bufferizable for PadOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, low, high) = (self.source(b), self.low_sizes(b), self.high_sizes(b));
        let is_negative = |size: &IndexValue| size.constant(b).is_some_and(|size| size < 0);
        ensure!(b, self, !low.iter().chain(&high).any(is_negative), "cannot be bufferized with a negative padding");
        let inner = memref::sizes_of(b, source);
        let padded = |dim: usize| {
            let border = affine::add(b, low[dim], high[dim]);
            affine::add(b, inner[dim], border)
        };
        let sizes: Vec<_> = (0..inner.len()).map(padded).collect();
        let buffer = allocator.allocate_sized(b, self.result(b).ty(b), &sizes);
        match self.uniform_value(b).filter(|value| !value.is_defined_inside(b, *self)) {
            Some(value) => fill(b, allocator, buffer, value),
            None => fill_from(b, allocator, buffer, self.body(b)),
        }
        copy_into(b, source, buffer, &Slice::new(&low, &inner));
        replace(b, *self, buffer)
    }
}

impl Bufferizable for ConcatOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (dim, inputs) = (self.dim(b) as usize, self.inputs(b).to_vec());
        let (mut slices, mut end) = (Vec::new(), IndexValue::Static(0));
        for &input in &inputs {
            let mut slice = Slice::from_origin(&memref::sizes_of(b, input));
            (slice.offsets[dim], end) = (end, affine::add(b, end, slice.sizes[dim]));
            slices.push(slice);
        }
        let mut sizes = slices[0].sizes.clone();
        sizes[dim] = end;
        let buffer = allocator.allocate_sized(b, self.result(b).ty(b), &sizes);
        inputs.into_iter().zip(slices).for_each(|(input, slice)| copy_into(b, input, buffer, &slice));
        replace(b, *self, buffer)
    }
}

impl Bufferizable for BitcastOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, ty) = (self.source(b), self.dest(b).ty(b));
        let is_plain = |ty: Type| ty.ranked_shape(b).is_some() && ty.element(b).is::<Or<SignlessInteger, AnyFloat>>(b);
        ensure!(
            b,
            self,
            is_plain(source.ty(b)) && is_plain(ty),
            "can only be bufferized with a rank and without signs"
        );
        let sizes = memref::sizes_of(b, source);
        let buffer = allocator.allocate_sized(b, ty, &sizes);
        for_each_index(b, allocator, buffer, |b, indices| {
            let bits = memref::load(b, source, indices);
            let element = arith::bitcast(b, bits, ty.element(b));
            memref::store(b, element, buffer, indices);
        });
        replace(b, *self, buffer)
    }
}

/// Of a gather or scatter: the buffer with the coordinates, the dimensions that they are in, and the rank of the whole.
struct Coordinates<'a> {
    list: Value,
    dims: &'a [i64],
    rank: usize,
}

impl Coordinates<'_> {
    /// For each dimension of the slices after those of the list, the dimension of the whole that it runs along.
    fn slice_dims(&self, ir: &Ir, slices: Type) -> Vec<Option<usize>> {
        let keeps_units = slices.rank(ir) + 1 == self.list.ty(ir).rank(ir) + self.rank;
        let dims = (0..self.rank).map(|dim| Some(dim).filter(|&dim| !self.dims.contains(&(dim as i64))));
        dims.filter(|dim| keeps_units || dim.is_some()).collect()
    }

    /// The indices into the whole for the element of the slices at `indices`.
    fn locate(&self, b: &mut Builder, slices: Type, indices: &[Value]) -> Vec<Value> {
        let (batch, rest) = indices.split_at(self.list.ty(b).rank(b) - 1);
        let mut located = vec![None; self.rank];
        for (dim, &index) in self.slice_dims(b, slices).into_iter().zip(rest) {
            dim.into_iter().for_each(|dim| located[dim] = Some(index));
        }
        for (position, &dim) in self.dims.iter().enumerate() {
            let position = arith::const_index(b, position as i64);
            let coordinate = memref::load(b, self.list, &[batch, &[position]].concat());
            located[dim as usize] =
                Some(arith::cast_int(b, coordinate, Type::INDEX, terrace_ir::numeric::Signedness::Signed));
        }
        located.into_iter().flatten().collect()
    }
}

impl Bufferizable for GatherOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, ty) = (self.source(b), self.result(b).ty(b));
        let coordinates = Coordinates { list: self.indices(b), dims: self.gather_dims(b), rank: source.ty(b).rank(b) };
        let mut sizes = memref::sizes_of(b, coordinates.list);
        sizes.pop();
        for dim in coordinates.slice_dims(b, ty) {
            sizes.push(dim.map_or(1.into(), |dim| memref::size_of(b, source, dim)));
        }
        let buffer = allocator.allocate_sized(b, ty, &sizes);
        for_each_index(b, allocator, buffer, |b, indices| {
            let from = coordinates.locate(b, ty, indices);
            let element = memref::load(b, source, &from);
            memref::store(b, element, buffer, indices);
        });
        replace(b, *self, buffer)
    }
}

impl Bufferizable for ScatterOp {
    fn access(self, _: &Ir, operand: usize) -> Access {
        if operand == Self::DEST { Access::update(0, Needs::ForResult, Part::Unknown) } else { Access::READ }
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, dest) = (self.source(b), self.dest(b));
        let coordinates = Coordinates { list: self.indices(b), dims: self.scatter_dims(b), rank: dest.ty(b).rank(b) };
        for_each_index(b, allocator, source, |b, indices| {
            let (to, element) = (coordinates.locate(b, source.ty(b), indices), memref::load(b, source, indices));
            memref::store(b, element, dest, &to);
        });
        replace(b, *self, dest)
    }
}
