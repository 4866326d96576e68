//! Folding slices into the transfers and slices next to them.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::indexing::kept_dims;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;
use terrace_tensor::{self as tensor, ExtractSliceOp, InsertSliceOp};
use terrace_vector::{self as vector, Access, Transfer, TransferReadOp, TransferWriteOp, masking_op};

/// Has transfers work on the tensor that a slice is taken from or put into, and merges slices of slices.
#[derive(Pass, Debug)]
#[pass(name = "fold-tensor-subset-ops")]
#[non_exhaustive]
pub struct FoldSubsets;

impl Run for FoldSubsets {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        let mut set = PatternSet::new();
        set.add_fn("read of a slice", find_sliced_read, |b, read, (slice, access): (ExtractSliceOp, Access)| {
            let (indices, map) = place(b, &slice.slice(b), &slice.dropped_dims(b), &access);
            let (source, padding) = (slice.source(b), read.padding(b));
            let value = vector::transfer_read(b, source, &indices, map, padding, None, &access.in_bounds, access.ty);
            b.replace_op(*read, &[value]);
            Ok(())
        });
        set.add_fn("insertion of a write", find_inserted_write, |b, insert, (value, access): (Value, Access)| {
            let ((indices, map), dest) = (place(b, &insert.slice(b), &insert.dropped_dims(b), &access), insert.dest(b));
            let write = vector::transfer_write(b, value, dest, &indices, map, None, &access.in_bounds);
            b.replace_op_with(*insert, *write);
            Ok(())
        });
        set.add_fn("insertion of an insertion", find_nested_insertion, |b, outer, source| {
            outer.set_source(b, source);
            Ok(())
        });
        let find_nested = |ir: &Ir, op: ExtractSliceOp| {
            let inner = op.source(ir).defined_by::<ExtractSliceOp>(ir).ok_or("the source is no slice")?;
            require(inner.slice(ir).has_unit_strides(ir), "the slice has strides").map(|()| inner)
        };
        set.add_fn("slice of a slice", find_nested, merge_slices);
        apply_greedily(ir, scope, &set).map(drop)
    }
}

/// The indices and the map with which a transfer on `slice` works on the whole tensor.
fn place(b: &mut Builder, slice: &Slice, dropped: &[bool], access: &Access) -> (Vec<Value>, AffineMap) {
    let (mut indices, dims) = (slice.offsets.clone(), kept_dims(dropped));
    for (&dim, &index) in dims.iter().zip(&access.indices) {
        indices[dim] = affine::add(b, indices[dim], index);
    }
    (arith::index_values(b, &indices), access.map.compose(b, AffineMap::projection(b, dropped.len(), dims)))
}

fn require_plain(ir: &Ir, op: Op, access: &Access, slice: &Slice) -> Result<(), Declined> {
    require(access.mask.is_none() && masking_op(ir, op).is_none(), "the transfer is masked")?;
    require(!access.in_bounds.contains(&false), "the transfer may leave the slice")?;
    require(slice.has_unit_strides(ir) && !access.base.ty(ir).element(ir).is_vector(ir), "the elements lie apart")
}

fn find_sliced_read(ir: &Ir, read: TransferReadOp) -> Result<(ExtractSliceOp, Access), Declined> {
    let (access, slice) = (read.access(ir), read.base(ir).defined_by::<ExtractSliceOp>(ir).ok_or("it reads no slice")?);
    require_plain(ir, *read, &access, &slice.slice(ir)).map(|()| (slice, access))
}

fn find_inserted_write(ir: &Ir, insert: InsertSliceOp) -> Result<(Value, Access), Declined> {
    let write = insert.source(ir).defined_by::<TransferWriteOp>(ir).ok_or("no write is inserted")?;
    let access = write.access(ir);
    require_plain(ir, *write, &access, &insert.slice(ir))?;
    let (written, whole) = (access.ty, access.base.ty(ir));
    let covers = written.scalable_dims(ir).is_empty() && written.element_count(ir) == whole.element_count(ir);
    require(covers, "some of the slice is not written").map(|()| (write.value(ir), access))
}

/// What is inserted into the source of `outer`, if it replaces all of that and fits the slice of `outer` as it is.
fn find_nested_insertion(ir: &Ir, outer: InsertSliceOp) -> Result<Value, Declined> {
    let inner = outer.source(ir).defined_by::<InsertSliceOp>(ir).ok_or("the source is no insertion")?;
    require(inner.slice(ir).covers(ir, inner.dest(ir)), "some of the source stays")?;
    let dropped = terrace_ir::indexing::dropped_dims(&outer.slice(ir).shape(), inner.source(ir).ty(ir).shape(ir));
    require(dropped.is_some(), "the sizes are not equally static").map(|()| inner.source(ir))
}

fn merge_slices(b: &mut Builder, outer: ExtractSliceOp, inner: ExtractSliceOp) -> Result<()> {
    let (mut slice, part) = (inner.slice(b), outer.slice(b));
    for (position, dim) in kept_dims(&inner.dropped_dims(b)).into_iter().enumerate() {
        slice.offsets[dim] = affine::add(b, slice.offsets[dim], part.offsets[position]);
        (slice.sizes[dim], slice.strides[dim]) = (part.sizes[position], part.strides[position]);
    }
    let (source, ty) = (inner.source(b), outer.result(b).ty(b));
    let merged = tensor::extract_slice_as(b, source, &slice, ty);
    b.replace_op(*outer, &[merged]);
    Ok(())
}
