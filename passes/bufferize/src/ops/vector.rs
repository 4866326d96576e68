//! Reading and writing vectors, which works on buffers as it does on tensors.

use terrace_ir::prelude::*;
use terrace_vector::{self as vector, GatherOp, ScatterOp, Transfer, TransferReadOp, TransferWriteOp};

use crate::{Access, Allocator, Bufferizable, Needs, Part, update_in_place};

attach!(TransferReadOp: Bufferizable, TransferWriteOp: Bufferizable, GatherOp: Bufferizable, ScatterOp: Bufferizable);

/// The slice that a transfer stays within, unless its size is not known.
fn footprint(ir: &Ir, transfer: &vector::Access) -> Option<Slice> {
    if transfer.ty.element(ir) != transfer.base.ty(ir).element(ir) || !transfer.ty.scalable_dims(ir).is_empty() {
        return None;
    }
    let offsets: Vec<_> = transfer.indices.iter().map(|&index| index.into()).collect();
    let mut sizes = vec![1.into(); offsets.len()];
    for (dim, &size) in transfer.base_dims(ir).into_iter().zip(transfer.ty.shape(ir)) {
        dim.into_iter().for_each(|dim| sizes[dim] = size.into());
    }
    Some(Slice::new(&offsets, &sizes))
}

impl Bufferizable for TransferReadOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        Access { part: footprint(ir, &Transfer::access(self, ir)).map_or(Part::Unknown, Part::Slice), ..Access::READ }
    }

    fn bufferize(self, _: &mut Builder, _: &mut Allocator) -> Result<()> {
        Ok(())
    }
}

impl Bufferizable for TransferWriteOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        let transfer = Transfer::access(self, ir);
        let Some(slice) = footprint(ir, &transfer) else { return Access::update(0, Needs::ForResult, Part::Unknown) };
        let is_masked = transfer.mask.is_some() || vector::masking_op(ir, *self).is_some();
        let overwrites = !is_masked && slice.covers(ir, transfer.base);
        Access::update(0, if overwrites { Needs::Nothing } else { Needs::ForResult }, Part::Slice(slice))
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        update_in_place(b, *self, 1..2);
        Ok(())
    }
}

impl Bufferizable for GatherOp {
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        // Its indices count elements in row-major order.
        let dense = allocator.conform(b, self.base(b), crate::allocator::dense_type(b, self.base(b).ty(b)))?;
        self.set_base(b, dense);
        Ok(())
    }
}

impl Bufferizable for ScatterOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::update(0, Needs::ForResult, Part::Unknown)
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let buffer = self.base(b);
        let dense = allocator.conform(b, buffer, crate::allocator::dense_type(b, buffer.ty(b)))?;
        self.set_base(b, dense);
        crate::rewrite::rebuild(b, *self, &[]);
        if dense != buffer {
            terrace_memref::copy(b, dense, buffer);
        }
        super::replace(b, *self, buffer)
    }
}
