//! Rough costs of ops, in simple instructions.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::{Cast, Opcode};

/// How much code `op` becomes.
pub(crate) fn size(ir: &Ir, op: Op) -> u32 {
    match Opcode::of(ir, op) {
        opcode if opcode.is_constant() => 0,
        Opcode::Br
        | Opcode::Alloca
        | Opcode::Lifetime
        | Opcode::Hint
        | Opcode::Unreachable
        | Opcode::Cast(Cast::Trunc) => 0,
        Opcode::Gep => op.operands(ir).len() as u32 - 1,
        Opcode::Call => 3 + op.operands(ir).len() as u32,
        Opcode::Switch => op.successors(ir).len() as u32,
        Opcode::Copy | Opcode::Fill => 3,
        _ if op.is::<llvm::ExtractValueOp>(ir) || op.is::<llvm::InsertValueOp>(ir) => 0,
        _ => 1,
    }
}

/// The [`size`] of all `ops`.
pub(crate) fn total_size(ir: &Ir, ops: impl Iterator<Item = Op>) -> u32 {
    ops.fold(0, |sum, op| sum.saturating_add(size(ir, op)))
}

/// How long `op`, which has no effects, keeps the processor busy.
pub(crate) fn time(ir: &Ir, op: Op) -> u32 {
    const SLOW: u32 = 20;
    macro_rules! is_any {
        ($($kind:ident)*) => { $(op.is::<llvm::$kind>(ir))||* };
    }
    match Opcode::of(ir, op) {
        Opcode::Binary(kind) if kind.divides() => 4,
        Opcode::FDiv => SLOW,
        Opcode::Other
            if !is_any!(FmaOp FMulAddOp FAbsOp AbsOp FunnelShlOp FunnelShrOp BitcastOp PtrToIntOp IntToPtrOp SiToFpOp
                        FpToSiOp FpExtOp FpTruncOp FreezeOp ExtractValueOp InsertValueOp) =>
        {
            SLOW
        }
        _ => size(ir, op),
    }
}
