//! The passes on memory, and how they build accesses.

mod dead_stores;
mod forward_copies;
mod slices;
mod sroa;

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, LoadOp, StoreOp};

pub use self::dead_stores::DeadStores;
pub use self::forward_copies::ForwardCopies;
pub use self::sroa::Sroa;
pub(crate) use self::sroa::replace_slots;
use crate::analysis::parameter_attr;
use crate::{Binary, int_constant};

/// The alignment of the byte `offset` after the pointer that the copy or fill `op` has as its operand `position`.
pub(crate) fn alignment_at(ir: &Ir, op: Op, position: usize, offset: u64) -> i64 {
    let whole = parameter_attr(ir, op, position, "llvm.align").and_then(|it| it.as_i64(ir)).unwrap_or(1);
    1 << (whole.max(1) as u64 | offset).trailing_zeros().min(30)
}

/// Creates a load that counts on no more than `alignment`.
pub(crate) fn load_aligned(b: &mut Builder, address: Value, ty: Type, alignment: i64) -> Value {
    let load = LoadOp::build(b, address, ty);
    load.set_alignment(b, Some(alignment));
    load.result(b)
}

/// Creates a store that counts on no more than `alignment`.
pub(crate) fn store_aligned(b: &mut Builder, value: Value, address: Value, alignment: i64) {
    StoreOp::build(b, value, address).set_alignment(b, Some(alignment));
}

/// The alignment that the load or store `op` of a `ty` counts on.
pub(crate) fn alignment_of(ir: &Ir, op: Op, ty: Type) -> i64 {
    let given = op.attr(ir, "alignment").and_then(|it| it.as_i64(ir));
    given.or_else(|| Some(llvm::Layout::of(ir, ty)?.align as i64)).unwrap_or(1)
}

/// The integer of type `ty`, which has whole bytes, each of whose bytes is `byte`.
pub(crate) fn repeat_byte(b: &mut Builder, byte: Value, ty: Type) -> Value {
    let width = ty.int_width(b).expect("an integer type");
    let repeated = |b: &mut Builder, byte: u8| {
        let int = terrace_ir::numeric::Int::from_le_bytes(width, &vec![byte; width as usize / 8]);
        let attr = Attr::from_int(b, ty, &int);
        llvm::constant(b, attr, ty)
    };
    if let Some(byte) = int_constant(b, byte) {
        return repeated(b, byte as u8);
    }
    let (wide, ones) = (llvm::resize(b, byte, ty, false), repeated(b, 1));
    Binary::Mul.build(b, wide, ones, Flags::NONE)
}

/// The bits of `ty`, if it is a number, a pointer or a vector of numbers that fills its bytes in memory.
pub(crate) fn plain_bits(ir: &Ir, ty: Type) -> Option<u32> {
    if ty == llvm::ptr_type(ir) {
        return Some(64);
    }
    let lane = ty.element(ir).bit_width(ir).filter(|bits| bits % 8 == 0 && *bits > 0)?;
    u32::try_from(llvm::Layout::of(ir, ty)?.store_size * 8).ok().filter(|_| !ty.is_vector(ir) || lane.is_power_of_two())
}

/// The bits of `value` as a `to`. Both types have the same [`plain_bits`].
pub(crate) fn reinterpret(b: &mut Builder, value: Value, to: Type) -> Value {
    let (from, pointer) = (value.ty(b), llvm::ptr_type(b));
    if from == to {
        value
    } else if from == pointer {
        let int = llvm::ptrtoint(b, value, Type::I64);
        reinterpret(b, int, to)
    } else if to == pointer {
        let int = reinterpret(b, value, Type::I64);
        llvm::inttoptr(b, int, to)
    } else {
        llvm::bitcast(b, value, to)
    }
}
