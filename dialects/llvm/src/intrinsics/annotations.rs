//! Intrinsics that only say something about a value or about memory. Code that ignores them is right.

use terrace_ir::prelude::*;
use terrace_ir::type_constraint;

use crate::{Compatible, PointerType};

type_constraint!(/** `!llvm.ptr`. */ pub DefaultPointer, "a pointer into address space 0", = |ctx| crate::ptr_type(ctx));

/// Says that `size` bytes at `address` do not change from here on, until a `llvm.intr.invariant.end` of the result.
#[derive(Op)]
#[op(name = "llvm.intr.invariant.start", builder = invariant_start)]
#[op(format = "$size `,` $address attr-dict `:` qualified(type($address))")]
pub struct InvariantStart {
    size: i64,
    address: Operand<PointerType>,
    result: Output<DefaultPointer>,
}

/// Ends the promise that gave `start`.
#[derive(Op)]
#[op(name = "llvm.intr.invariant.end", builder = invariant_end)]
#[op(format = "$start `,` $size `,` $address attr-dict `:` qualified(type($address))")]
pub struct InvariantEnd {
    start: Operand<DefaultPointer>,
    size: i64,
    address: Operand<PointerType>,
}

macro_rules! group_intrinsics {
    ($($(#[$meta:meta])* $schema:ident $name:literal $builder:ident;)*) => {$(
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, traits(SameOperandsAndResultType), builder = $builder)]
        #[op(format = "$address attr-dict `:` qualified(type($address))")]
        pub struct $schema {
            address: Operand<PointerType>,
            result: Output<PointerType>,
        }
    )*};
}

group_intrinsics! {
    /// `address`, in a new group for the accesses that have `invariant_group`.
    LaunderGroup "llvm.intr.launder.invariant.group" launder_group;
    /// `address`, in no group.
    StripGroup "llvm.intr.strip.invariant.group" strip_group;
}

/// `value`, under another name.
#[derive(Op)]
#[op(name = "llvm.intr.ssa.copy", traits(Pure, SameOperandsAndResultType), builder = ssa_copy)]
#[op(format = "$value attr-dict `:` type($value)")]
pub struct SsaCopy {
    value: Operand<Compatible>,
    result: Output<Compatible>,
}

/// Ties the string at `text` to the variable at `address`.
#[derive(Op)]
#[op(name = "llvm.intr.var.annotation", builder = annotate_variable)]
pub struct VarAnnotation {
    address: Operand<PointerType>,
    text: Operand<PointerType>,
    file: Operand<PointerType>,
    line: Operand<I32>,
    arguments: Operand<PointerType>,
}

/// `address`, with the string at `text` tied to it.
#[derive(Op)]
#[op(name = "llvm.intr.ptr.annotation", builder = annotate_pointer)]
pub struct PtrAnnotation {
    address: Operand<PointerType>,
    text: Operand<PointerType>,
    file: Operand<PointerType>,
    line: Operand<I32>,
    arguments: Operand<PointerType>,
    #[type_of(address)]
    result: Output<PointerType>,
}

/// `value`, with the string at `text` tied to it.
#[derive(Op)]
#[op(name = "llvm.intr.annotation", builder = annotate)]
pub struct Annotation {
    value: Operand<SignlessInteger>,
    text: Operand<PointerType>,
    file: Operand<PointerType>,
    line: Operand<I32>,
    #[type_of(value)]
    result: Output<SignlessInteger>,
}
