//! The ops of `tensor` that look into, view or update the buffer of an operand.

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor::{
    CastOp, CollapseShapeOp, DimOp, ExpandShapeOp, ExtractOp, ExtractSliceOp, InsertOp, InsertSliceOp,
    ParallelInsertSliceOp, RankOp, ReshapeOp,
};

use super::{cast_to_shape, copy_into, replace};
use crate::allocator::dense_type;
use crate::{Access, Allocator, Bufferizable, Needs, Part};

attach!(DimOp: Bufferizable, RankOp: Bufferizable, ExtractOp: Bufferizable, InsertOp: Bufferizable);
attach!(ExtractSliceOp: Bufferizable, InsertSliceOp: Bufferizable, ParallelInsertSliceOp: Bufferizable);
attach!(CastOp: Bufferizable, ExpandShapeOp: Bufferizable, CollapseShapeOp: Bufferizable, ReshapeOp: Bufferizable);

impl Bufferizable for DimOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::SHAPE
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let size = memref::dim(b, self.source(b), self.index(b));
        replace(b, *self, size)
    }
}

impl Bufferizable for RankOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::SHAPE
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let rank = memref::rank(b, self.tensor(b));
        replace(b, *self, rank)
    }
}

/// The one element at `indices`.
fn element(indices: &[Value]) -> Part {
    let offsets: Vec<_> = indices.iter().map(|&index| index.into()).collect();
    Part::Slice(Slice::new(&offsets, &vec![1.into(); offsets.len()]))
}

impl Bufferizable for ExtractOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        Access { part: element(self.indices(ir)), ..Access::READ }
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let indices = self.indices(b).to_vec();
        let element = memref::load(b, self.tensor(b), &indices);
        replace(b, *self, element)
    }
}

impl Bufferizable for InsertOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        Access::update(0, Needs::OutsidePart, element(self.indices(ir)))
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let indices = self.indices(b).to_vec();
        memref::store(b, self.scalar(b), self.dest(b), &indices);
        replace(b, *self, self.dest(b))
    }
}

impl Bufferizable for ExtractSliceOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        Access::view(Part::Slice(self.slice(ir)))
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let part = memref::subview_dropping(b, self.source(b), &self.slice(b), &self.dropped_dims(b));
        replace(b, *self, part)
    }
}

impl Bufferizable for InsertSliceOp {
    fn access(self, ir: &Ir, operand: usize) -> Access {
        if operand == Self::SOURCE {
            return Access::READ;
        }
        let slice = self.slice(ir);
        let needs = if slice.covers(ir, self.dest(ir)) { Needs::Nothing } else { Needs::OutsidePart };
        Access::update(0, needs, Part::Slice(slice))
    }

    fn copied_operand(self, _: &Ir) -> Option<usize> {
        Some(Self::SOURCE)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        copy_into(b, self.source(b), self.dest(b), &self.slice(b));
        replace(b, *self, self.dest(b))
    }
}

impl Bufferizable for ParallelInsertSliceOp {
    fn access(self, ir: &Ir, operand: usize) -> Access {
        let update = Access { result: None, ..Access::update(0, Needs::OutsidePart, Part::Slice(self.slice(ir))) };
        if operand == Self::SOURCE { Access::READ } else { update }
    }

    fn copied_operand(self, _: &Ir) -> Option<usize> {
        Some(Self::SOURCE)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        copy_into(b, self.source(b), self.dest(b), &self.slice(b));
        b.erase_op(*self);
        Ok(())
    }
}

impl Bufferizable for CastOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::view(Part::Whole)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let cast = cast_to_shape(b, self.source(b), self.dest(b).ty(b));
        replace(b, *self, cast)
    }
}

impl Bufferizable for ExpandShapeOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::view(Part::Unknown)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let (source, groups, (numbers, values)) =
            (self.source(b), self.groups(b), IndexValue::split(&self.output_sizes(b)));
        let ty = memref::expanded_type(b, source.ty(b), &groups, self.result(b).ty(b).shape(b));
        let expanded = memref::ExpandShapeOp::build(b, source, &groups, &values, &numbers, ty).result(b);
        replace(b, *self, expanded)
    }
}

// A reshape that strides cannot express views a copy. No other tensor counts on where a `Part::Unknown` lies.

impl Bufferizable for CollapseShapeOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::view(Part::Unknown)
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (mut source, groups) = (self.source(b), self.groups(b));
        if !memref::can_collapse(b, source.ty(b), &groups) {
            source = allocator.duplicate(b, source, true)?;
        }
        let collapsed = memref::collapse_shape(b, source, &groups);
        replace(b, *self, collapsed)
    }
}

impl Bufferizable for ReshapeOp {
    fn access(self, _: &Ir, operand: usize) -> Access {
        if operand == Self::SOURCE { Access::view(Part::Unknown) } else { Access::READ }
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, ty) = (self.source(b), self.result(b).ty(b));
        let dense = match source.ty(b).is::<AnyMemRef>(b) {
            true => allocator.conform(b, source, dense_type(b, source.ty(b)))?,
            false => allocator.duplicate(b, source, true)?,
        };
        let unranked =
            Type::new(b, TypeKind::UnrankedMemRef { element: ty.element(b), space: dense.ty(b).memory_space(b) });
        let ty = ty.ranked_shape(b).map_or(unranked, |shape| unranked.with_shape(b, shape));
        let reshaped = memref::reshape(b, dense, self.shape(b), ty);
        replace(b, *self, reshaped)
    }
}
