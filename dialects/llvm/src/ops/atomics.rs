//! Atomic updates and fences.

use terrace_ir::prelude::*;

use super::memory::is_atomic_type;
use crate::{AtomicKind, Compatible, Floats, Ordering, PointerType, StructType, struct_type};

/// Combines a value in memory with `value` in one step, and gives what was there.
#[derive(Op)]
#[op(name = "llvm.atomicrmw", verify)]
#[op(format = "(`volatile` $volatile^)? $kind $address `,` $value (`syncscope` `(` $syncscope^ `)`)? $ordering \
               attr-dict `:` qualified(type($address)) `,` type($value)")]
pub struct AtomicRmw {
    #[attr(name = "bin_op")]
    kind: AtomicKind,
    address: Operand<PointerType>,
    value: Operand<Compatible>,
    ordering: Ordering,
    #[type_of(value)]
    result: Output,
    syncscope: Option<Name>,
    alignment: Option<i64>,
    #[attr(name = "volatile_")]
    volatile: Flag,
    access_groups: Option<Vec<crate::AccessGroupAttr>>,
    alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    tbaa: Option<Vec<crate::TbaaTagAttr>>,
}

impl Verify for AtomicRmwOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        use AtomicKind::{Fadd, Fmax, Fmaximum, Fmin, Fminimum, Fsub, Xchg};
        let (kind, ty) = (self.kind(ir), self.value(ir).ty(ir));
        let fits = match kind {
            Fadd | Fsub | Fmax | Fmin | Fmaximum | Fminimum => ty.is::<Floats>(ir),
            Xchg => is_atomic_type(ir, ty),
            _ => matches!(ty.int_width(ir), Some(8 | 16 | 32 | 64)),
        };
        ensure!(ir, self, fits, "cannot apply `{}` to `{}`", kind.keyword(), ty.display(ir));
        ensure!(ir, self, self.ordering(ir).synchronizes(), "must be at least `monotonic`");
        Ok(())
    }
}

/// Stores `value` if memory holds `expected`, in one step. It gives what was there, and whether it stored.
#[derive(Op)]
#[op(name = "llvm.cmpxchg", verify)]
#[op(format = "(`weak` $weak^)? (`volatile` $volatile^)? $address `,` $expected `,` $value \
               (`syncscope` `(` $syncscope^ `)`)? $success_ordering $failure_ordering \
               attr-dict `:` qualified(type($address)) `,` type($value)")]
pub struct CmpXchg {
    address: Operand<PointerType>,
    #[type_of(value)]
    expected: Operand,
    value: Operand<Or<SignlessInteger, PointerType>>,
    success_ordering: Ordering,
    failure_ordering: Ordering,
    #[type_of(value, via = with_flag)]
    result: Output<StructType>,
    syncscope: Option<Name>,
    alignment: Option<i64>,
    weak: Flag,
    #[attr(name = "volatile_")]
    volatile: Flag,
    access_groups: Option<Vec<crate::AccessGroupAttr>>,
    alias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    noalias_scopes: Option<Vec<crate::AliasScopeAttr>>,
    tbaa: Option<Vec<crate::TbaaTagAttr>>,
}

/// The struct of a `ty` and an `i1` for each of its lanes.
pub(crate) fn with_flag(ctx: &Context, ty: Type) -> Option<Type> {
    Some(struct_type(ctx, &[ty, bool_like(ctx, ty)?]))
}

impl Verify for CmpXchgOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, failure) = (self.value(ir).ty(ir), self.failure_ordering(ir));
        ensure!(ir, self, is_atomic_type(ir, ty), "cannot access `{}` atomically", ty.display(ir));
        let is_ordered = self.success_ordering(ir).synchronizes() && failure.synchronizes();
        ensure!(ir, self, is_ordered, "must be at least `monotonic`");
        let releases = matches!(failure, Ordering::Release | Ordering::AcqRel);
        ensure!(ir, self, !releases, "cannot be `{}` when it fails", failure.keyword());
        Ok(())
    }
}

/// Orders the accesses before it with those after it.
#[derive(Op)]
#[op(name = "llvm.fence", format = "(`syncscope` `(` $syncscope^ `)`)? $ordering attr-dict", verify)]
pub struct Fence {
    ordering: Ordering,
    syncscope: Option<Name>,
}

impl Verify for FenceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ordering = self.ordering(ir);
        ensure!(
            ir,
            self,
            ordering.synchronizes() && ordering != Ordering::Monotonic,
            "cannot be `{}`",
            ordering.keyword()
        );
        Ok(())
    }
}
