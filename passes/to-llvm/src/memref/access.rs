//! Reading and writing the elements of memrefs.

use terrace_arith::AtomicRmwKind;
use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, AtomicKind, Layout, Ordering};
use terrace_memref as memref;

use super::{add, add_effect};
use crate::address::multiply;
use crate::cf::{check_can_branch, new_block};
use crate::descriptor::{row_major, spill};
use crate::types::{element_layout, lowered};
use crate::{Descriptor, call_library, element_address};

pub(super) fn patterns(set: &mut ConversionSet) {
    add(set, |c, op: memref::LoadOp| {
        let (ty, alignment, nontemporal) = (lowered(c, op.result(c).ty(c)), op.alignment(c), op.nontemporal(c));
        let address = accessed(c, op.op(), 0);
        let load = llvm::LoadOp::build(c, address, ty);
        load.set_alignment(c, alignment);
        load.set_nontemporal(c, nontemporal);
        load.result(c)
    });
    add_effect(set, |c, op: memref::StoreOp| {
        let (value, alignment, nontemporal) = (op.value(c), op.alignment(c), op.nontemporal(c));
        let (value, address) = (c.converted(value), accessed(c, op.op(), 1));
        let store = llvm::store(c, value, address);
        store.set_alignment(c, alignment);
        store.set_nontemporal(c, nontemporal);
    });
    add_effect(set, |c, op: memref::PrefetchOp| {
        let (rw, hint, cache) = (op.is_write(c).into(), op.locality(c), op.is_data_cache(c).into());
        let address = accessed(c, op.op(), 0);
        llvm::prefetch(c, address, rw, hint, cache);
    });
    add(set, lower_assume_alignment);
    set.add_fn("Copy", |ir, op: memref::CopyOp, _| element_layout(ir, op.source(ir).ty(ir)), lower_copy);
    set.add_fn("AtomicRmw", find_atomic_kind, |c, op: memref::AtomicRmwOp, kind| {
        let (value, address) = (op.value(c), accessed(c, op.op(), 1));
        let value = c.converted(value);
        let old = llvm::atomicrmw(c, kind, address, value, Ordering::AcqRel);
        c.replace_op(op.op(), &[old]);
        Ok(())
    });
    set.add_fn("GenericAtomicRmw", |ir, op: memref::GenericAtomicRmwOp, _| check_can_branch(ir, op.op()), lower_update);
}

/// The address that `op` accesses, whose operands from `position` on are a memref and its indices.
fn accessed(c: &mut Converter, op: Op, position: usize) -> Value {
    let operands = Values::from(&op.operands(c)[position..]);
    element_address(c, operands[0], &operands[1..])
}

fn lower_assume_alignment(c: &mut Converter, op: memref::AssumeAlignmentOp) -> Value {
    let (memref, alignment, tag) = (op.memref(c), op.alignment(c).into(), Name::new(c, "align"));
    let bundle = [element_address(c, memref, &[]), llvm::number(c, Type::I64, alignment)];
    llvm::assume(c, true, &[&bundle]).set_bundle_tags(c, Some(&[tag]));
    c.converted(memref)
}

fn lower_copy(c: &mut Converter, op: memref::CopyOp, element: Layout) -> Result<()> {
    let (memrefs, size) = ([op.source(c), op.target(c)], element.size as i64);
    if memrefs.iter().all(|it| it.ty(c).ranked_shape(c).is_some() && it.ty(c).is_contiguous(c)) {
        let sizes = Descriptor::of(c, memrefs[0]).sizes(c);
        let (_, count) = row_major(c, &sizes);
        let bytes = multiply(c, count, size.into());
        let [source, target] = memrefs.map(|memref| element_address(c, memref, &[]));
        llvm::memcpy(c, target, source, bytes, false);
    } else {
        let pointer = llvm::ptr_type(c);
        let top = llvm::stacksave(c, pointer);
        let [source, target] = memrefs.map(|memref| {
            let is_ranked = memref.ty(c).ranked_shape(c).is_some();
            let unranked = if is_ranked { Descriptor::of(c, memref).erase_rank(c) } else { c.converted(memref) };
            spill(c, unranked)
        });
        let size = llvm::number(c, Type::I64, size);
        call_library(c, "memrefCopy", &[size, source, target], None);
        llvm::stackrestore(c, top);
    }
    c.erase_op(op.op());
    Ok(())
}

fn find_atomic_kind(ir: &Ir, op: memref::AtomicRmwOp, _: &TypeConverter) -> Result<AtomicKind, Declined> {
    Ok(match op.kind(ir) {
        AtomicRmwKind::Assign => AtomicKind::Xchg,
        AtomicRmwKind::Addf => AtomicKind::Fadd,
        AtomicRmwKind::Addi => AtomicKind::Add,
        AtomicRmwKind::Andi => AtomicKind::And,
        AtomicRmwKind::Ori => AtomicKind::Or,
        AtomicRmwKind::Xori => AtomicKind::Xor,
        AtomicRmwKind::Maxs => AtomicKind::Max,
        AtomicRmwKind::Mins => AtomicKind::Min,
        AtomicRmwKind::Maxu => AtomicKind::Umax,
        AtomicRmwKind::Minu => AtomicKind::Umin,
        AtomicRmwKind::Maxnumf => AtomicKind::Fmax,
        AtomicRmwKind::Minnumf => AtomicKind::Fmin,
        AtomicRmwKind::Maximumf => AtomicKind::Fmaximum,
        AtomicRmwKind::Minimumf => AtomicKind::Fminimum,
        AtomicRmwKind::Mulf | AtomicRmwKind::Muli => return Err("LLVM has no atomic multiplication".into()),
        _ => return Err("LLVM has no such atomic update".into()),
    })
}

/// A loop that computes the new value from the old, until no other thread has stored in between. It compares bits.
fn lower_update(c: &mut Converter, op: memref::GenericAtomicRmwOp, (): ()) -> Result<()> {
    let (ty, body) = (op.result(c).ty(c), op.body(c).block(c));
    let bits = ty.bit_width(c).map_or(ty, |width| Type::int(c, width));
    let cast = |b: &mut Builder, value: Value, ty| if value.ty(b) == ty { value } else { llvm::bitcast(b, value, ty) };
    let address = accessed(c, op.op(), 0);
    let first = llvm::load(c, address, bits);
    let (before, attempt, point) = (c.block(), new_block(c, &[bits]), c.point());
    let rest = c.split_block(point);
    c.at(Point::End(before), |b| llvm::br(b, attempt, &[first]));
    let old = c.at(Point::End(attempt), |b| {
        let expected = attempt.arg(b, 0);
        let old = cast(b, expected, ty);
        let new = b.copy_body(body, &[old])[0];
        let new = cast(b, new, bits);
        let outcome = llvm::cmpxchg(b, address, expected, new, Ordering::AcqRel, Ordering::Monotonic);
        let [found, has_stored] = [0, 1].map(|field| llvm::extractvalue(b, outcome, &[field]));
        llvm::cond_br(b, has_stored, rest, &[], attempt, &[found]);
        old
    });
    c.replace_op(op.op(), &[old]);
    Ok(())
}
