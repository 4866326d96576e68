//! Turns loads and stores that are not of one plain row into transfers, and unrolls gathers and scatters.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_vector::{
    self as vector, GatherOp, LoadOp, MaskedLoadOp, MaskedStoreOp, ScatterOp, StoreOp, masking_op, positions,
};

use crate::rows::{check_size, from_rows, outer_shape, row_of};
use crate::transfer::packs_like_memory;

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add(AsTransfer).add(UnrollGather).add(UnrollScatter);
}

/// A load or store, masked or not.
struct Plain {
    base: Value,
    indices: Vec<Value>,
    /// The loaded or the stored vector.
    vector: Value,
    mask: Option<Value>,
    pass_thru: Option<Value>,
}

impl Plain {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let (base, indices, vector, mask, pass_thru) = if let Some(op) = op.cast::<LoadOp>(ir) {
            (op.base(ir), op.indices(ir), op.result(ir), None, None)
        } else if let Some(op) = op.cast::<StoreOp>(ir) {
            (op.base(ir), op.indices(ir), op.value(ir), None, None)
        } else if let Some(op) = op.cast::<MaskedLoadOp>(ir) {
            (op.base(ir), op.indices(ir), op.result(ir), Some(op.mask(ir)), Some(op.pass_thru(ir)))
        } else {
            let op = op.cast::<MaskedStoreOp>(ir)?;
            (op.base(ir), op.indices(ir), op.value(ir), Some(op.mask(ir)), None)
        };
        Some(Self { base, indices: indices.to_vec(), vector, mask, pass_thru })
    }
}

struct AsTransfer;

impl Pattern for AsTransfer {
    type Root = Op;
    type Match = Plain;

    fn find(&self, ir: &Ir, op: Op) -> Result<Plain, Declined> {
        let plain = Plain::of(ir, op).ok_or("the op is no load or store")?;
        let (base, ty) = (plain.base.ty(ir), plain.vector.ty(ir));
        let one_row = ty.rank(ir) == 1 && base.element(ir) == ty.element(ir) && base.has_unit_last_stride(ir);
        require(!one_row || !packs_like_memory(ir, ty.element(ir)), "machines have this op")?;
        Ok(plain)
    }

    fn apply(&self, b: &mut Builder, op: Op, Plain { base, indices, vector, mask, pass_thru }: Plain) -> Result<()> {
        let (ty, element) = (vector.ty(b), base.ty(b).element(b));
        let outer = ty.rank(b).checked_sub(element.rank(b)).filter(|&outer| outer <= indices.len());
        let outer = outer.filter(|_| mask.is_none() || !element.is_vector(b));
        let outer =
            outer.ok_or_else(|| op.error(b, "cannot be lowered: the vector's shape does not suit the memref"))?;
        let (map, in_bounds) = (AffineMap::minor_identity(b, indices.len(), outer), vec![true; outer]);
        if op.results(b).is_empty() {
            vector::transfer_write(b, vector, base, &indices, map, mask, &in_bounds);
            b.erase_op(op);
        } else {
            let padding = terrace_ub::poison(b, element);
            let read = vector::transfer_read(b, base, &indices, map, padding, mask, &in_bounds, ty);
            let value = mask.zip(pass_thru).map_or(read, |(mask, other)| arith::select(b, mask, read, other));
            b.replace_op(op, &[value]);
        }
        Ok(())
    }
}

struct UnrollGather;

impl Pattern for UnrollGather {
    type Root = GatherOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: GatherOp) -> Result<(), Declined> {
        require(op.result(ir).ty(ir).rank(ir) > 1 && masking_op(ir, *op).is_none(), "it has one row, or lacks its mask")
    }

    fn apply(&self, b: &mut Builder, op: GatherOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let (offsets, vectors) = (op.offsets(b).to_vec(), [op.indices(b), op.mask(b), op.pass_thru(b)]);
        let value = from_rows(b, op.result(b).ty(b), |b, outer| {
            let [indices, mask, pass_thru] = vectors.map(|vector| row_of(b, vector, outer));
            vector::gather(b, op.base(b), &offsets, indices, mask, pass_thru)
        });
        b.replace_op(*op, &[value]);
        Ok(())
    }
}

struct UnrollScatter;

impl Pattern for UnrollScatter {
    type Root = ScatterOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: ScatterOp) -> Result<(), Declined> {
        require(op.value(ir).ty(ir).rank(ir) > 1 && op.result(ir).is_none(), "it has one row, or works on a tensor")
    }

    fn apply(&self, b: &mut Builder, op: ScatterOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let (offsets, vectors) = (op.offsets(b).to_vec(), [op.indices(b), op.mask(b), op.value(b)]);
        for outer in positions(outer_shape(b, op.value(b).ty(b))) {
            let [indices, mask, value] = vectors.map(|vector| row_of(b, vector, &outer));
            vector::scatter(b, op.base(b), &offsets, indices, mask, value, None);
        }
        b.erase_op(*op);
        Ok(())
    }
}
