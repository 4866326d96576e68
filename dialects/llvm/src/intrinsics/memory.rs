//! Intrinsics that copy and fill memory, and that load and store some lanes of a vector.

use terrace_ir::prelude::*;

use crate::ops::add_barrier;
use crate::{Lanes, PointerType};

macro_rules! block_operations {
    ($($(#[$meta:meta])* $schema:ident $op:ident $name:literal $builder:ident, $input:ident: $class:ident;)*) => {$(
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, interfaces(MemoryEffects), builder = $builder)]
        pub struct $schema {
            target: Operand<PointerType>,
            $input: Operand<$class>,
            /// The number of bytes.
            length: Operand<SignlessInteger>,
            #[attr(name = "isVolatile")]
            volatile: bool,
            access_groups: Option<Vec<crate::AccessGroupAttr>>,
            alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
            noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
            tbaa: Option<Vec<crate::TbaaTagAttr>>,
            arg_attrs: Option<Vec<DictAttr>>,
            res_attrs: Option<Vec<DictAttr>>,
        }

        impl MemoryEffects for $op {
            fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
                effects.extend(Some(self.$input(ir)).filter(|it| it.ty(ir).is::<PointerType>(ir)).map(Effect::read));
                effects.push(Effect::write(self.target(ir)));
                add_barrier(self.volatile(ir), effects);
            }
        }
    )*};
}

block_operations! {
    /// Copies bytes between ranges that are the same or do not overlap.
    Memcpy MemcpyOp "llvm.intr.memcpy" memcpy, source: PointerType;
    /// Copies bytes between ranges that may overlap.
    Memmove MemmoveOp "llvm.intr.memmove" memmove, source: PointerType;
    /// Fills memory with one byte.
    Memset MemsetOp "llvm.intr.memset" memset, byte: I8;
}

macro_rules! inline_block_operations {
    ($($(#[$meta:meta])* $schema:ident $name:literal $builder:ident, $input:ident: $class:ident;)*) => {$(
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, builder = $builder)]
        pub struct $schema {
            target: Operand<PointerType>,
            $input: Operand<$class>,
            /// The number of bytes.
            #[attr(name = "len")]
            length: Attr,
            #[attr(name = "isVolatile")]
            volatile: bool,
            access_groups: Option<Vec<crate::AccessGroupAttr>>,
            alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
            noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
            tbaa: Option<Vec<crate::TbaaTagAttr>>,
            arg_attrs: Option<Vec<DictAttr>>,
            res_attrs: Option<Vec<DictAttr>>,
        }
    )*};
}

inline_block_operations! {
    /// `llvm.intr.memcpy` of a constant length, which never calls the C library.
    MemcpyInline "llvm.intr.memcpy.inline" memcpy_inline, source: PointerType;
    /// `llvm.intr.memset` of a constant length, which never calls the C library.
    MemsetInline "llvm.intr.memset.inline" memset_inline, byte: I8;
}

/// Loads the lanes that `mask` selects. The others are those of `pass_through`, or poison.
#[derive(Op)]
#[op(name = "llvm.intr.masked.load", verify, builder = masked_load)]
#[op(format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedLoad {
    #[effects(read)]
    address: Operand<PointerType>,
    #[type_of(result, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    pass_through: Option<Operand<Lanes>>,
    alignment: i32,
    result: Output<Lanes>,
    nontemporal: Flag,
}

impl Verify for MaskedLoadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_pass_through(ir, self.op(), self.pass_through(ir))
    }
}

fn verify_pass_through(ir: &Ir, op: Op, pass_through: Option<Value>) -> Result<()> {
    let ty = op.result_at(ir, 0).ty(ir);
    ensure!(ir, op, pass_through.is_none_or(|it| it.ty(ir) == ty), "needs a pass-through of type `{}`", ty.display(ir));
    Ok(())
}

/// Stores the lanes that `mask` selects.
#[derive(Op)]
#[op(name = "llvm.intr.masked.store", builder = masked_store)]
#[op(format = "$value `,` $address `,` $mask attr-dict `:` type($value) `,` type($mask) `into` \
               qualified(type($address))")]
pub struct MaskedStore {
    value: Operand<Lanes>,
    #[effects(write)]
    address: Operand<PointerType>,
    #[type_of(value, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    alignment: i32,
}

/// Loads each lane that `mask` selects from its own address. The others are those of `pass_through`, or poison.
#[derive(Op)]
#[op(name = "llvm.intr.masked.gather", interfaces(MemoryEffects), verify, builder = masked_gather)]
#[op(format = "operands attr-dict `:` functional-type(operands, results)")]
pub struct MaskedGather {
    addresses: Operand<Lanes<PointerType>>,
    #[type_of(addresses, via = bool_like)]
    #[type_of(result, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    pass_through: Option<Operand<Lanes>>,
    alignment: i32,
    result: Output<Lanes>,
}

impl Verify for MaskedGatherOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_pass_through(ir, self.op(), self.pass_through(ir))
    }
}

impl MemoryEffects for MaskedGatherOp {
    fn effects(self, _: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::anywhere(EffectKind::Read));
    }
}

/// Stores each lane that `mask` selects at its own address, from the first to the last.
#[derive(Op)]
#[op(name = "llvm.intr.masked.scatter", builder = masked_scatter)]
#[op(format = "$value `,` $addresses `,` $mask attr-dict `:` type($value) `,` type($mask) `into` type($addresses)")]
pub struct MaskedScatter {
    value: Operand<Lanes>,
    addresses: Operand<Lanes<PointerType>>,
    #[type_of(value, via = bool_like)]
    #[type_of(addresses, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    alignment: i32,
}

/// Loads consecutive elements into the lanes that `mask` selects. The others are those of `pass_through`.
#[derive(Op)]
#[op(name = "llvm.intr.masked.expandload", builder = masked_expandload)]
pub struct MaskedExpandLoad {
    #[effects(read)]
    address: Operand<PointerType>,
    #[type_of(pass_through, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    pass_through: Operand<Lanes>,
    #[type_of(pass_through)]
    result: Output<Lanes>,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
}

/// Stores the lanes that `mask` selects as consecutive elements.
#[derive(Op)]
#[op(name = "llvm.intr.masked.compressstore", builder = masked_compressstore)]
pub struct MaskedCompressStore {
    value: Operand<Lanes>,
    #[effects(write)]
    address: Operand<PointerType>,
    #[type_of(value, via = bool_like)]
    mask: Operand<Lanes<I1>>,
    arg_attrs: Option<Vec<DictAttr>>,
    res_attrs: Option<Vec<DictAttr>>,
}

/// Asks for memory to be brought into the cache.
#[derive(Op)]
#[op(name = "llvm.intr.prefetch", builder = prefetch)]
pub struct Prefetch {
    address: Operand<PointerType>,
    /// 0 for a read, 1 for a write.
    rw: i32,
    /// From 0, for memory that is used once, to 3, for memory that should stay in the nearest cache.
    hint: i32,
    /// 0 for the instruction cache, 1 for the data cache.
    cache: i32,
}
