//! Integers that fit a register, and packed vectors of them.
//!
//! Constants are folded as far as the shared expansions rely on: for positions of lanes, and for shifts of words.

use ir::Opcode;
use ir::condcodes::IntCC;

use super::*;

fn opcode(op: IntOp) -> Opcode {
    use Opcode::*;
    [Iadd, Isub, Imul, Band, Bor, Bxor, Ishl, Ushr, Sshr, Sdiv, Udiv, Srem, Urem, Smin, Smax, Umin, Umax][op as usize]
}

fn condition_code(cond: IntCond) -> IntCC {
    match cond {
        IntCond::Eq => IntCC::Equal,
        IntCond::Ne => IntCC::NotEqual,
        IntCond::Slt => IntCC::SignedLessThan,
        IntCond::Sle => IntCC::SignedLessThanOrEqual,
        IntCond::Sgt => IntCC::SignedGreaterThan,
        IntCond::Sge => IntCC::SignedGreaterThanOrEqual,
        IntCond::Ult => IntCC::UnsignedLessThan,
        IntCond::Ule => IntCC::UnsignedLessThanOrEqual,
        IntCond::Ugt => IntCC::UnsignedGreaterThan,
        IntCond::Uge => IntCC::UnsignedGreaterThanOrEqual,
    }
}

fn fold(op: IntOp, a: u64, b: u64) -> Option<u64> {
    Some(match op {
        IntOp::Add => a.wrapping_add(b),
        IntOp::Sub => a.wrapping_sub(b),
        IntOp::Mul => a.wrapping_mul(b),
        IntOp::And => a & b,
        IntOp::Or => a | b,
        IntOp::Xor => a ^ b,
        IntOp::Shl => a.wrapping_shl(b as u32),
        IntOp::LShr => a.wrapping_shr(b as u32),
        IntOp::UMin => a.min(b),
        _ => return None,
    })
}

impl Builder<'_> {
    /// Extends or truncates one integer register.
    pub(super) fn resize_register(&mut self, value: Value, ty: ir::Type, is_signed: bool) -> Value {
        let from = self.type_of(value);
        match self.known(value, 0) {
            _ if from == ty => value,
            Some(bits) => self.number(ty, if is_signed { signed(bits, from.bits()) as u64 } else { bits }),
            None if ty.bits() < from.bits() => self.ins().ireduce(ty, value),
            None if is_signed => self.ins().sextend(ty, value),
            None => self.ins().uextend(ty, value),
        }
    }

    /// The scalar of type `ty`, of up to 64 bits, that has the low bits of the integer register `value`.
    pub(super) fn wrapped(&mut self, ty: Type, value: Value) -> Val {
        if let Some(bits) = self.known(value, 0) {
            return self.constant(ty, &[bits]);
        }
        let mut value = self.resize_register(value, scalar_type(ty), false);
        if ty.bits() < scalar_type(ty).bits() {
            value = self.ins().band_imm_u(value, low_bits(ty.bits()) as i64);
        }
        self.val(ty, 0, &[value])
    }

    /// The register of a scalar of up to 64 bits, with the unused bits copies of the sign if it `is_signed`.
    pub(super) fn filled(&mut self, val: Val, is_signed: bool) -> Value {
        let (value, register) = (self.part(val, 0), scalar_type(val.ty));
        let spare = i64::from(register.bits() - val.ty.bits());
        match self.known(value, 0) {
            _ if spare == 0 || !is_signed => value,
            Some(bits) => self.number(register, signed(bits, val.ty.bits()) as u64),
            None if val.ty == Type::I1 => self.ins().ineg(value),
            None => {
                let raised = self.ins().ishl_imm_u(value, spare);
                self.ins().sshr_imm_u(raised, spare)
            }
        }
    }

    /// An operation on scalars of up to 64 bits.
    pub(super) fn register_op(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        use IntOp::*;
        match (op, self.known(self.part(a, 0), 0), self.known(self.part(b, 0), 0)) {
            (_, Some(x), Some(y)) if let Some(bits) = fold(op, x, y) => return self.constant(a.ty, &[bits]),
            (Add | Sub | Or | Xor | Shl | LShr | AShr, _, Some(0)) => return a,
            (Add | Or | Xor, Some(0), _) => return b,
            (And, _, Some(mask)) if mask == low_bits(a.ty.bits()) => return a,
            _ => {}
        }
        let is_signed = matches!(op, SDiv | SRem | SMin | SMax);
        let (x, y) = (self.filled(a, is_signed || op == AShr), self.filled(b, is_signed));
        let (inst, dfg) = self.ins().Binary(opcode(op), scalar_type(a.ty), x, y);
        let result = dfg.first_result(inst);
        match op {
            And | Or | Xor | LShr | UDiv | URem | UMin | UMax => self.val(a.ty, 0, &[result]),
            _ => self.wrapped(a.ty, result),
        }
    }

    /// An operation on packed vectors, if there are instructions for it.
    pub(super) fn packed_op(&mut self, op: IntOp, a: Val, b: Val) -> Option<Val> {
        use IntOp::*;
        let [a, b] = self.same_lanes(a, b);
        Some(match op {
            Mul if a.ty.is_mask() => self.map(Opcode::Band, [a, b]),
            Add | Sub if a.ty.is_mask() => self.map(Opcode::Bxor, [a, b]),
            SDiv | UDiv | SRem | URem => return None,
            Shl | LShr | AShr if a.ty.is_mask() => a,
            Shl | LShr | AShr => {
                let count = self.uniform(b)?;
                let counts = self.val(a.ty, a.lane, &Parts::from_elem(count, a.len as usize));
                self.map(opcode(op), [a, counts])
            }
            Mul if a.lane == 1 && self.is_x86 => {
                let factors = [a, b].map(|factor| self.resize_lanes(factor, 2, false));
                let product = self.map(Opcode::Imul, factors);
                self.resize_lanes(product, 1, false)
            }
            _ => self.map(opcode(op), [a, b]),
        })
    }

    /// [`Shortcut::PairSums`], in the form that Cranelift knows as `pmaddwd`.
    pub(super) fn pair_sums(&mut self, a: Val, b: Val) -> Val {
        let [low, high] = [Opcode::SwidenLow, Opcode::SwidenHigh].map(|widen| {
            let factors = [a, b].map(|factor| self.map(widen, [factor]));
            self.map(Opcode::Imul, factors)
        });
        let sums = self.map(Opcode::IaddPairwise, [low, high]);
        Val { ty: Type::I32.with_lanes(a.ty.count() / 2), lane: 4, ..sums }
    }

    /// Compares packed vectors, or scalars of up to 64 bits.
    pub(super) fn compare_registers(&mut self, cond: IntCond, a: Val, b: Val) -> Val {
        let ty = a.ty.with_int(1);
        if a.is_packed() {
            let operands = self.same_lanes(a, b);
            return self.zip(operands, |b, [x, y]| b.ins().icmp(condition_code(cond), x, y)).retyped(ty);
        }
        let [x, y] = [a, b].map(|operand| self.filled(operand, cond.is_signed()));
        if let (IntCond::Eq | IntCond::Ne, Some(x), Some(y)) = (cond, self.known(x, 0), self.known(y, 0)) {
            return self.ints(ty, ((x == y) == (cond == IntCond::Eq)).into());
        }
        let result = self.ins().icmp(condition_code(cond), x, y);
        self.val(ty, 0, &[result])
    }
}
