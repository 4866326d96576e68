//! `llvm.alloca` as a stack slot, whose parts are the members of a struct or an array.
//!
//! Pointers are opaque, so which member an op uses is decided by the bytes that it touches, not by the types it names.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::{
    AllocaOp, ArrayType, DataLayout, GepOp, LifetimeEndOp, LifetimeStartOp, LoadOp, Ordering, StoreOp, StructType,
    advance, member_type, undef,
};

attach!(AllocaOp: StackSlot, LoadOp: SlotUser, StoreOp: SlotUser, GepOp: SlotUser);
attach!(LifetimeStartOp: SlotUser, LifetimeEndOp: SlotUser);

impl AllocaOp {
    /// The position and the offset of the member that holds all of `bytes`.
    fn member_holding(self, ir: &Ir, rules: &DataLayout, bytes: Range<i64>) -> Option<(usize, i64)> {
        let (ty, start) = (self.content_type(ir)?, u64::try_from(bytes.start).ok()?);
        let position = match StructType::cast(ir, ty) {
            Some(record) => rules.field_offsets(ir, record)?.iter().rposition(|&offset| offset <= start)?,
            None => start.checked_div(rules.layout(ir, ArrayType::cast(ir, ty)?.element(ir))?.size)? as usize,
        };
        let (member, offset) = self.member(ir, rules, position)?;
        (bytes.end - offset <= rules.layout(ir, member)?.size as i64).then_some((position, offset))
    }

    /// The type and the offset of the member at `position`.
    fn member(self, ir: &Ir, rules: &DataLayout, position: usize) -> Option<(Type, i64)> {
        let member = member_type(ir, self.element(ir), position as i64)?;
        let offset = match StructType::cast(ir, self.element(ir)) {
            Some(record) => rules.field_offsets(ir, record)?[position],
            None => position as u64 * rules.layout(ir, member)?.size,
        };
        Some((member, offset as i64))
    }
}

impl StackSlot for AllocaOp {
    fn content_type(self, ir: &Ir) -> Option<Type> {
        (self.count(ir).constant_i64(ir) == Some(1) && !self.inalloca(ir)).then(|| self.element(ir))
    }

    fn build_initial_value(self, b: &mut Builder) -> Value {
        undef(b, self.element(b))
    }

    fn build_part(self, b: &mut Builder, part: usize) -> Value {
        let rules = &DataLayout::at(b, self.op());
        let (member, offset) = self.member(b, rules, part).expect("a user has found the part");
        let new = AllocaOp::build(b, self.count(b), member, self.result(b).ty(b));
        // Accesses may count on the alignment that the member had within the whole.
        let alignment_of = |ty| rules.layout(b, ty).map_or(1, |layout| layout.align as i64);
        let whole = self.alignment(b).unwrap_or(1).max(alignment_of(self.element(b)));
        let inherited = 1_i64 << (whole | offset).trailing_zeros();
        let alignment = (inherited > alignment_of(member)).then_some(inherited);
        new.set_alignment(b, alignment);
        new.result(b)
    }
}

/// The constant number of bytes that `gep` adds to a single pointer.
fn constant_offset(ir: &Ir, rules: &DataLayout, gep: GepOp) -> Option<i64> {
    let offset = gep.byte_offset_in(ir, rules).filter(|_| !gep.result(ir).ty(ir).is_vector(ir))?;
    let add = |sum: i64, &(index, scale): &(Value, i64)| sum.checked_add(index.constant_i64(ir)?.checked_mul(scale)?);
    offset.scaled.iter().try_fold(offset.constant, add)
}

/// The member of the slot at `address` that `op` stays within, with all that is derived from its result; and its
/// offset.
fn member_used(ir: &Ir, op: Op, address: Value) -> Option<(usize, i64)> {
    let slot = address.defined_by::<AllocaOp>(ir)?;
    let rules = &DataLayout::at(ir, op);
    let (mut pending, mut member) = (vec![(op, address, 0_i64)], None);
    while let Some((op, pointer, offset)) = pending.pop() {
        let (offset, size) = if let Some(gep) = op.cast::<GepOp>(ir) {
            let (result, offset) = (gep.result(ir), offset.checked_add(constant_offset(ir, rules, gep)?)?);
            pending.extend(result.users(ir).map(|user| (user, result, offset)));
            (offset, 0)
        } else {
            let stored = op.cast::<StoreOp>(ir).map(|store| store.value(ir)).filter(|&value| value != pointer);
            let value = stored.or_else(|| Some(op.cast::<LoadOp>(ir)?.result(ir)))?;
            (offset, rules.layout(ir, value.ty(ir))?.store_size as i64)
        };
        let found = slot.member_holding(ir, rules, offset..offset.checked_add(size)?)?;
        if *member.get_or_insert(found) != found {
            return None;
        }
    }
    member
}

impl SlotUser for LoadOp {
    fn slot_access(self, ir: &Ir, _: Value, content: Type) -> Option<SlotAccess> {
        let plain = !self.volatile(ir) && self.ordering(ir) == Ordering::NotAtomic;
        (plain && self.result(ir).ty(ir) == content).then_some(SlotAccess::Load)
    }

    fn part_used(self, ir: &Ir, address: Value) -> Option<usize> {
        Some(member_used(ir, *self, address)?.0)
    }

    fn use_part(self, b: &mut Builder, address: Value) {
        b.set_operand(*self, Self::ADDRESS, address);
    }
}

impl SlotUser for StoreOp {
    fn slot_access(self, ir: &Ir, _: Value, content: Type) -> Option<SlotAccess> {
        let plain = !self.volatile(ir) && self.ordering(ir) == Ordering::NotAtomic;
        (plain && self.value(ir).ty(ir) == content).then_some(SlotAccess::Store(Self::VALUE))
    }

    fn part_used(self, ir: &Ir, address: Value) -> Option<usize> {
        Some(member_used(ir, *self, address)?.0)
    }

    fn use_part(self, b: &mut Builder, address: Value) {
        b.set_operand(*self, Self::ADDRESS, address);
    }
}

impl SlotUser for GepOp {
    fn slot_access(self, ir: &Ir, _: Value, _: Type) -> Option<SlotAccess> {
        (constant_offset(ir, &DataLayout::at(ir, self.op()), self) == Some(0)).then_some(SlotAccess::Alias)
    }

    fn part_used(self, ir: &Ir, address: Value) -> Option<usize> {
        Some(member_used(ir, *self, address)?.0)
    }

    fn use_part(self, b: &mut Builder, address: Value) {
        let rules = &DataLayout::at(b, self.op());
        let offset = constant_offset(b, rules, self).expect("the op uses one part");
        let slot = self.base(b).defined_by::<AllocaOp>(b).expect("the op uses a slot");
        let (_, start) = slot.member_holding(b, rules, offset..offset).expect("the op uses one part");
        let within = advance(b, Type::I8, address, offset - start);
        b.replace_op(*self, &[within]);
    }
}

impl SlotUser for LifetimeStartOp {
    fn slot_access(self, _: &Ir, _: Value, _: Type) -> Option<SlotAccess> {
        Some(SlotAccess::Hint)
    }
}

impl SlotUser for LifetimeEndOp {
    fn slot_access(self, _: &Ir, _: Value, _: Type) -> Option<SlotAccess> {
        Some(SlotAccess::Hint)
    }
}
