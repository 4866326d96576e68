//! Stack slots, loads and stores.

use terrace_ir::prelude::*;

use crate::{Compatible, DereferenceableAttr, Float, Loadable, Ordering, PointerType};

/// Room for `count` `element`s on the stack, until the function returns.
#[derive(Op)]
#[op(name = "llvm.alloca", no_builder)]
#[op(format = "(`inalloca` $inalloca^)? $count `x` $element attr-dict `:` functional-type(operands, results)")]
pub struct Alloca {
    count: Operand<SignlessInteger>,
    #[attr(name = "elem_type")]
    element: Type,
    #[effects(allocate)]
    result: Output<PointerType>,
    alignment: Option<i64>,
    inalloca: Flag,
}

/// Creates a `llvm.alloca` in the default address space.
pub fn alloca(b: &mut Builder, element: Type, count: impl Into<Arg>, alignment: Option<i64>) -> Value {
    let ty = crate::ptr_type(b);
    let op = AllocaOp::build(b, count, element, ty);
    op.set_alignment(b, alignment);
    op.result(b)
}

/// Reads memory. Without an `alignment`, the address has that of the type.
#[derive(Op)]
#[op(name = "llvm.load", interfaces(MemoryEffects), verify)]
#[op(format = "(`volatile` $volatile^)? $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
               (`invariant` $invariant^)? (`invariant_group` $invariant_group^)? \
               (`dereferenceable` `` $dereferenceable^)? attr-dict `:` qualified(type($address)) `->` type($result)")]
pub struct Load {
    address: Operand<PointerType>,
    result: Output<Loadable>,
    alignment: Option<i64>,
    #[attr(name = "volatile_")]
    volatile: Flag,
    nontemporal: Flag,
    invariant: Flag,
    #[attr(name = "invariantGroup")]
    invariant_group: Flag,
    #[attr(default = Ordering::NotAtomic)]
    ordering: Ordering,
    syncscope: Option<Name>,
    dereferenceable: Option<DereferenceableAttr>,
    access_groups: Option<Vec<crate::AccessGroupAttr>>,
    alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    tbaa: Option<Vec<crate::TbaaTagAttr>>,
}

/// Writes memory. Without an `alignment`, the address has that of the type.
#[derive(Op)]
#[op(name = "llvm.store", interfaces(MemoryEffects), verify)]
#[op(
    format = "(`volatile` $volatile^)? $value `,` $address (`atomic` (`syncscope` `(` $syncscope^ `)`)? $ordering^)? \
               (`invariant_group` $invariant_group^)? attr-dict `:` type($value) `,` qualified(type($address))"
)]
pub struct Store {
    value: Operand<Loadable>,
    address: Operand<PointerType>,
    alignment: Option<i64>,
    #[attr(name = "volatile_")]
    volatile: Flag,
    nontemporal: Flag,
    #[attr(name = "invariantGroup")]
    invariant_group: Flag,
    #[attr(default = Ordering::NotAtomic)]
    ordering: Ordering,
    syncscope: Option<Name>,
    access_groups: Option<Vec<crate::AccessGroupAttr>>,
    alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    tbaa: Option<Vec<crate::TbaaTagAttr>>,
}

/// Adds what keeps other accesses from moving past one that is volatile or ordered.
pub(crate) fn add_barrier(is_barrier: bool, effects: &mut Vec<Effect>) {
    if is_barrier {
        effects.extend([Effect::anywhere(EffectKind::Read), Effect::anywhere(EffectKind::Write)]);
    }
}

impl Ordering {
    /// Whether an access with this ordering orders other accesses.
    pub(crate) fn synchronizes(self) -> bool {
        !matches!(self, Self::NotAtomic | Self::Unordered)
    }
}

impl MemoryEffects for LoadOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::read(self.address(ir)));
        add_barrier(self.volatile(ir) || self.ordering(ir).synchronizes(), effects);
    }
}

impl MemoryEffects for StoreOp {
    fn effects(self, ir: &Ir, effects: &mut Vec<Effect>) {
        effects.push(Effect::write(self.address(ir)));
        add_barrier(self.volatile(ir) || self.ordering(ir).synchronizes(), effects);
    }
}

/// Whether a value of the type can be read or written in one step.
pub(crate) fn is_atomic_type(ctx: &Context, ty: Type) -> bool {
    let bits = crate::layout::scalar_bits(ctx, ty);
    ty.is::<Or<SignlessInteger, Or<Float, PointerType>>>(ctx) && bits.is_some_and(|n| n >= 8 && n.is_power_of_two())
}

fn verify_access(ir: &Ir, op: Op, ty: Type, ordering: Ordering, unfit: Ordering) -> Result<()> {
    if ordering == Ordering::NotAtomic {
        ensure!(ir, op, op.attr(ir, "syncscope").is_none(), "has a `syncscope` but is not atomic");
        return Ok(());
    }
    ensure!(ir, op, is_atomic_type(ir, ty), "cannot access `{}` atomically", ty.display(ir));
    ensure!(ir, op, ordering != unfit && ordering != Ordering::AcqRel, "cannot be `{}`", ordering.keyword());
    ensure!(ir, op, op.attr(ir, "alignment").is_some(), "needs an `alignment` to be atomic");
    Ok(())
}

impl Verify for LoadOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_access(ir, self.op(), self.result(ir).ty(ir), self.ordering(ir), Ordering::Release)
    }
}

impl Verify for StoreOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_access(ir, self.op(), self.value(ir).ty(ir), self.ordering(ir), Ordering::Acquire)
    }
}

/// The next variadic argument from the list at `list`.
#[derive(Op)]
#[op(name = "llvm.va_arg", format = "$list attr-dict `:` functional-type($list, $result)")]
pub struct VaArg {
    list: Operand<PointerType>,
    result: Output<Compatible>,
}
