//! `memref.alloca` as a stack slot. One of a single element can become a value, and the parts of any are its elements.

use terrace_ir::prelude::*;

use crate::{AllocaOp, LoadOp, StoreOp, alloca, type_like};

attach!(AllocaOp: StackSlot, LoadOp: SlotUser, StoreOp: SlotUser);

impl StackSlot for AllocaOp {
    fn content_type(self, ir: &Ir) -> Option<Type> {
        let ty = self.memref(ir).ty(ir);
        (ty.element_count(ir) == Some(1)).then(|| ty.element(ir))
    }

    fn build_initial_value(self, b: &mut Builder) -> Value {
        terrace_ub::poison(b, self.memref(b).ty(b).element(b))
    }

    fn build_part(self, b: &mut Builder, _: usize) -> Value {
        alloca(b, type_like(b, self.memref(b).ty(b), &[], None), &[])
    }
}

/// The position in row-major order that constant `indices` pick, in a buffer of several distinct elements.
fn element_at(ir: &Ir, memref: Value, indices: &[Value]) -> Option<usize> {
    let ty = memref.ty(ir);
    ty.element_count(ir).filter(|&count| count > 1 && ty.layout(ir).is_none())?;
    ty.shape(ir).iter().zip(indices).try_fold(0, |position, (&size, index)| {
        let index = index.constant_i64(ir).filter(|index| (0..size).contains(index))?;
        Some(position * size as usize + index as usize)
    })
}

impl SlotUser for LoadOp {
    fn slot_access(self, _: &Ir, _: Value, _: Type) -> Option<SlotAccess> {
        Some(SlotAccess::Load)
    }

    fn part_used(self, ir: &Ir, address: Value) -> Option<usize> {
        element_at(ir, address, self.indices(ir))
    }

    fn use_part(self, b: &mut Builder, address: Value) {
        b.set_operands(*self, &[address]);
    }
}

impl SlotUser for StoreOp {
    fn slot_access(self, _: &Ir, _: Value, _: Type) -> Option<SlotAccess> {
        Some(SlotAccess::Store(Self::VALUE))
    }

    fn part_used(self, ir: &Ir, address: Value) -> Option<usize> {
        element_at(ir, address, self.indices(ir)).filter(|_| self.memref(ir) == address)
    }

    fn use_part(self, b: &mut Builder, address: Value) {
        let value = self.value(b);
        b.set_operands(*self, &[value, address]);
    }
}
