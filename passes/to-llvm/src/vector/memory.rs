//! Loads and stores of rows.

use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Layout};
use terrace_vector::{
    CompressStoreOp, ExpandLoadOp, GatherOp, LoadOp, MaskedLoadOp, MaskedStoreOp, ScatterOp, StoreOp, TypeCastOp,
};

use super::{add_for_rows, operand};
use crate::types::lowered;
use crate::{Descriptor, Fields, element_address};

pub(super) fn patterns(set: &mut ConversionSet) {
    add_for_rows(set, |c, op: LoadOp| {
        let (address, alignment) = start(c, *op, LoadOp::BASE);
        let (ty, nontemporal) = (lowered(c, op.result(c).ty(c)), op.nontemporal(c));
        let load = llvm::LoadOp::build(c, address, ty);
        load.set_alignment(c, Some(alignment.into()));
        load.set_nontemporal(c, nontemporal);
        Some(load.result(c))
    });
    add_for_rows(set, |c, op: StoreOp| {
        let ((address, alignment), row) = (start(c, *op, StoreOp::BASE), operand(c, *op, StoreOp::VALUE));
        let (store, nontemporal) = (llvm::store(c, row, address), op.nontemporal(c));
        store.set_alignment(c, Some(alignment.into()));
        store.set_nontemporal(c, nontemporal);
        None
    });
    add_for_rows(set, |c, op: MaskedLoadOp| {
        let ((address, alignment), [mask, other]) = (start(c, *op, 0), mask_and_row(c, *op));
        let ty = other.ty(c);
        Some(llvm::masked_load(c, address, mask, Some(other), alignment, ty))
    });
    add_for_rows(set, |c, op: MaskedStoreOp| {
        let ((address, alignment), [mask, row]) = (start(c, *op, 0), mask_and_row(c, *op));
        llvm::masked_store(c, row, address, mask, alignment);
        None
    });
    add_for_rows(set, |c, op: ExpandLoadOp| {
        let ((address, _), [mask, other]) = (start(c, *op, 0), mask_and_row(c, *op));
        Some(llvm::masked_expandload(c, address, mask, other))
    });
    add_for_rows(set, |c, op: CompressStoreOp| {
        let ((address, _), [mask, row]) = (start(c, *op, 0), mask_and_row(c, *op));
        llvm::masked_compressstore(c, row, address, mask);
        None
    });
    add_for_rows(set, |c, op: GatherOp| {
        let ((addresses, alignment), [mask, other]) = (scattered(c, *op), mask_and_row(c, *op));
        let ty = other.ty(c);
        Some(llvm::masked_gather(c, addresses, mask, Some(other), alignment, ty))
    });
    add_for_rows(set, |c, op: ScatterOp| {
        let ((addresses, alignment), [mask, row]) = (scattered(c, *op), mask_and_row(c, *op));
        llvm::masked_scatter(c, row, addresses, mask, alignment);
        None
    });
    set.add_always(|c, op: TypeCastOp| {
        let (source, ty) = (op.memref(c), op.result(c).ty(c));
        let strides = ty.strides(c).expect("the layout is the identity").strides;
        let [sizes, strides] = [ty.shape(c), &strides].map(|list| list.iter().map(|&number| number.into()).collect());
        let view = Fields { sizes, strides, ..Descriptor::of(c, source).fields(c) }.pack(c, ty);
        c.replace_op(*op, &[view]);
        Ok(())
    });
}

/// The address of the first element that `op` accesses, and what that is aligned to. Its indices follow its base.
fn start(c: &mut Converter, op: Op, base_field: usize) -> (Value, i32) {
    let (base, indices) = (op.operand_group(c, base_field)[0], op.operand_group(c, base_field + 1).to_vec());
    let natural = Layout::of(c, lowered(c, base.ty(c).element(c))).map(|layout| layout.align as i64);
    let alignment = op.attr(c, "alignment").and_then(|given| given.as_i64(c)).or(natural);
    (element_address(c, base, &indices), alignment.and_then(|bytes| bytes.try_into().ok()).unwrap_or(1))
}

/// The address of each lane of a gather or scatter.
fn scattered(c: &mut Converter, op: Op) -> (Value, i32) {
    let ((first, alignment), offsets) = (start(c, op, GatherOp::BASE), operand(c, op, GatherOp::INDICES));
    let element = lowered(c, op.operand(c, 0).ty(c).element(c));
    (llvm::gep(c, element, first, &[offsets.into()]), alignment)
}

/// The last two operands of a masked access: its mask, and the row that it stores or that fills the lanes that are off.
fn mask_and_row(c: &mut Converter, op: Op) -> [Value; 2] {
    let fields = op.def(c).operands.len();
    [operand(c, op, fields - 2), operand(c, op, fields - 1)]
}
