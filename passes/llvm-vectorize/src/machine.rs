//! Which ops have a form on vectors, and what both forms cost, in simple instructions.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, PointerType};
use terrace_llvm_passes::internal::{Binary, Cast, Opcode};

macro_rules! is_any {
    ($ir:ident, $op:ident, $($kind:ident)*) => { ($($op.is::<llvm::$kind>($ir))||*) };
}

/// The width of a lane that holds a `ty`, if vectors of it are fast.
pub(crate) fn lane_bits(ir: &Ir, ty: Type) -> Option<u32> {
    match ty {
        Type::F32 => Some(32),
        Type::F64 => Some(64),
        _ if ty.is::<PointerType>(ir) => (ty == llvm::ptr_type(ir)).then_some(64),
        _ => ty.int_width(ir).filter(|width| matches!(width, 1 | 8 | 16 | 32 | 64)),
    }
}

/// The number of lanes of `ty`, which is 1 for a scalar.
pub(crate) fn lane_count(ir: &Ir, ty: Type) -> u32 {
    if ty.is_vector(ir) { ty.shape(ir)[0] as u32 } else { 1 }
}

/// Whether the same op on vectors does to each lane what `op` does, without a call for each.
pub(crate) fn is_lanewise(ir: &Ir, op: Op) -> bool {
    use Opcode::*;
    match Opcode::of(ir, op) {
        Binary(_) | Cast(_) | ICmp | FCmp | Select | FAdd | FSub | FMul | FDiv | FNeg => true,
        Other => is_any!(ir, op,
            FmaOp FMulAddOp SqrtOp FAbsOp CopySignOp MinNumOp MaxNumOp MinimumOp MaximumOp CeilOp FloorOp FTruncOp
            RoundOp RoundEvenOp RintOp NearbyIntOp AbsOp SAddSatOp UAddSatOp SSubSatOp USubSatOp FunnelShlOp FunnelShrOp
            ByteSwapOp CtPopOp CtlzOp CttzOp SiToFpOp UiToFpOp FpToSiOp FpToUiOp FpExtOp FpTruncOp BitcastOp FreezeOp
            PtrToIntOp),
        _ => false,
    }
}

/// What `op` costs as it is.
pub(crate) fn scalar_cost(ir: &Ir, op: Op) -> u32 {
    match Opcode::of(ir, op) {
        opcode if opcode.is_constant() => 0,
        Opcode::Gep | Opcode::Br | Opcode::Hint | Opcode::Cast(Cast::Trunc) => 0,
        Opcode::Cast(_) if Opcode::defining(ir, op.operand(ir, 0)) == Opcode::Load => 0,
        Opcode::Binary(kind) if kind.divides() => 4 + 8 * u32::from(op.operand(ir, 1).constant(ir).is_none()),
        Opcode::Switch => op.successors(ir).len() as u32,
        Opcode::FDiv => 8,
        Opcode::Other if op.is::<llvm::SqrtOp>(ir) => 10,
        Opcode::Other if op.is::<llvm::FreezeOp>(ir) => 0,
        Opcode::Other if is_any!(ir, op, MinNumOp MaxNumOp MinimumOp MaximumOp CopySignOp RoundOp AbsOp) => 3,
        Opcode::Other if is_any!(ir, op, SAddSatOp UAddSatOp SSubSatOp USubSatOp) => 3,
        _ => 1,
    }
}

/// The vector unit.
#[derive(Clone, Copy)]
pub(crate) struct Machine {
    /// The width of a register.
    pub(crate) vector_bits: u32,
}

impl Machine {
    /// The registers that `lanes` of `bits` each take.
    pub(crate) fn registers(self, lanes: u32, bits: u32) -> u32 {
        (lanes * bits.max(8)).div_ceil(self.vector_bits.max(64))
    }

    /// Whether it has mask registers, and all operations on lanes of 64 bits.
    pub(crate) fn is_complete(self) -> bool {
        self.vector_bits >= 512
    }

    /// The cost of changing lanes of `from` bits into lanes of `to` bits.
    pub(crate) fn resize(self, lanes: u32, from: u32, to: u32) -> u32 {
        let wider = self.registers(lanes, from.max(to));
        if from == to { 0 } else { wider + if from > to { wider } else { wider / 2 } }
    }

    /// The cost of `kind` on vectors. `is_even` says that all lanes of the right operand are one constant.
    pub(crate) fn binary(self, kind: Binary, lanes: u32, bits: u32, is_even: bool) -> u32 {
        use Binary::*;
        let each = match (kind, bits) {
            (SDiv | UDiv | SRem | URem, ..=32) if is_even => 8,
            (SDiv | UDiv | SRem | URem, _) => return lanes * 15,
            (Mul, 8) => 6,
            (Mul, 64) if !self.is_complete() => 7,
            (Shl | LShr | AShr, 8 | 16) if !is_even => 64 / bits + 4,
            (Shl | LShr | AShr, 8) => 3,
            (AShr | SMin | SMax | UMin | UMax, 64) if !self.is_complete() => 4,
            _ => 1,
        };
        each * self.registers(lanes, bits)
    }

    /// The cost of `op`, which [`is_lanewise`], on vectors whose widest lanes have `bits`.
    pub(crate) fn widened(self, ir: &Ir, op: Op, lanes: u32, bits: u32) -> u32 {
        let registers = self.registers(lanes, bits);
        let types = || op.operand_types(ir).chain(op.result_types(ir));
        let int_bits = types().filter_map(|ty| ty.int_width(ir)).max().unwrap_or(0);
        let is_slow_conversion = is_any!(ir, op, SiToFpOp FpToSiOp) && int_bits == 64
            || is_any!(ir, op, UiToFpOp FpToUiOp) && int_bits >= 32;
        if is_slow_conversion || is_any!(ir, op, CtlzOp CttzOp) {
            3 * lanes
        } else if is_any!(ir, op, CtPopOp) {
            7 * registers
        } else if is_any!(ir, op, FunnelShlOp FunnelShrOp) {
            3 * registers
        } else if is_any!(ir, op, BitcastOp PtrToIntOp FreezeOp) {
            0
        } else {
            let changes_width = types().any(|ty| lane_bits(ir, ty).is_some_and(|it| it != 1 && it != bits));
            registers * (scalar_cost(ir, op).max(1) + u32::from(changes_width))
        }
    }
}
