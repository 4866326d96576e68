//! Rules for scalar floats, all exact in IEEE arithmetic, and for casts that keep the bits.

use terrace_ir::numeric::{Float, Int, Rounding, Signedness};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FloatPredicate};

use super::Combiner;
use crate::{Opcode, int_constant};

impl Combiner<'_, '_> {
    fn float(&self, value: Value) -> Option<Float> {
        value
            .defined_by::<llvm::ConstantOp>(self.ir)?
            .value(self.ir)
            .as_float(self.ir)
            .filter(|it| value.ty(self.ir).float_format(self.ir) == Some(it.format()))
    }

    /// Which NaN an op gives is left to the machine.
    fn float_constant(&mut self, number: Float, ty: Type) -> Option<Value> {
        (!number.is_nan()).then(|| self.constant(Attr::from_float(self.ir, number), ty))
    }

    fn negated(&self, value: Value) -> Option<Value> {
        Some(value.defined_by::<llvm::FNegOp>(self.ir)?.input(self.ir))
    }

    pub(super) fn simplify_float(&mut self, op: Op) -> Option<Value> {
        let (opcode, ty) = (Opcode::of(self.ir, op), op.result_at(self.ir, 0).ty(self.ir));
        if ty.is_vector(self.ir) {
            return None;
        }
        match (opcode, op.operands(self.ir)) {
            (Opcode::FAdd | Opcode::FSub | Opcode::FMul | Opcode::FDiv, &[lhs, rhs]) => self.float_binary(op, lhs, rhs),
            (Opcode::FNeg, &[input]) => self.negated(input).or_else(|| self.float_constant(-self.float(input)?, ty)),
            (Opcode::FCmp, &[lhs, rhs]) => {
                let order = self.float(lhs)?.compare(self.float(rhs)?);
                Some(self.truth(holds(op.cast::<llvm::FCmpOp>(self.ir)?.predicate(self.ir), order)))
            }
            (Opcode::Other, &[input]) => self.conversion(op, input, ty),
            _ => None,
        }
    }

    fn float_binary(&mut self, op: Op, lhs: Value, rhs: Value) -> Option<Value> {
        let (opcode, ty) = (Opcode::of(self.ir, op), lhs.ty(self.ir));
        let (lhs, rhs) = match (opcode, self.float(lhs), self.float(rhs)) {
            (Opcode::FAdd, Some(a), Some(b)) => return self.float_constant(a + b, ty),
            (Opcode::FSub, Some(a), Some(b)) => return self.float_constant(a - b, ty),
            (Opcode::FMul, Some(a), Some(b)) => return self.float_constant(a * b, ty),
            (Opcode::FDiv, Some(a), Some(b)) => return self.float_constant(a / b, ty),
            (Opcode::FAdd | Opcode::FMul, Some(_), None) => (rhs, lhs),
            (Opcode::FAdd, None, None) if self.negated(lhs).is_some() => (rhs, lhs),
            _ => (lhs, rhs),
        };
        let (def, rhs) = match (opcode, self.float(rhs)) {
            // Adding +0 would turn -0 into +0.
            (Opcode::FAdd | Opcode::FSub, Some(it)) => {
                return (it.is_zero() && it.is_negative() == (opcode == Opcode::FAdd)).then_some(lhs);
            }
            (_, Some(it)) if it.abs().is_one() => {
                return Some(if it.is_negative() { self.make(|b| llvm::fneg(b, lhs)) } else { lhs });
            }
            (Opcode::FDiv, Some(it)) => (llvm::FMulOp::definition(), self.float_constant(exact_inverse(it)?, ty)?),
            (Opcode::FAdd, None) => (llvm::FSubOp::definition(), self.negated(rhs)?),
            (Opcode::FSub, None) => (llvm::FAddOp::definition(), self.negated(rhs)?),
            _ => return None,
        };
        // The four ops have the same slots, so the fast-math flags carry over.
        let mut state = OpState::of(self.ir, op);
        state.def = def;
        state.operands.copy_from_slice(&[lhs, rhs]);
        Some(self.make(|b| b.create(state).result_at(b, 0)))
    }

    fn conversion(&mut self, op: Op, input: Value, ty: Type) -> Option<Value> {
        let ir = &*self.ir;
        if op.is::<llvm::IntToPtrOp>(ir) {
            let pointer = input.defined_by::<llvm::PtrToIntOp>(ir)?.input(ir);
            return (input.ty(ir) == Type::I64 && pointer.ty(ir) == ty).then_some(pointer);
        }
        let is_signed = op.is::<llvm::SiToFpOp>(ir) || op.is::<llvm::FpToSiOp>(ir);
        let sign = if is_signed { Signedness::Signed } else { Signedness::Unsigned };
        let changes_kind = is_signed || op.is::<llvm::UiToFpOp>(ir) || op.is::<llvm::FpToUiOp>(ir);
        let keeps_bits = op.is::<llvm::BitcastOp>(ir);
        if let Some(number) = int_constant(ir, input) {
            let (int, format) = (Int::from_i64(self.width(input)?, number), ty.float_format(ir)?);
            let converted = changes_kind.then(|| Float::from_int(format, &int, sign).0);
            return self
                .float_constant(converted.or_else(|| keeps_bits.then(|| Float::from_int_bits(format, &int)))?, ty);
        }
        let number = self.float(input)?;
        if op.is::<llvm::FpExtOp>(ir) || op.is::<llvm::FpTruncOp>(ir) {
            return self.float_constant(number.convert(ty.float_format(ir)?, Rounding::NearestEven).0, ty);
        }
        let width = ty.int_width(ir)?;
        let int = if changes_kind { number.to_int(width, sign)? } else { keeps_bits.then(|| number.to_int_bits())? };
        Some(self.constant(Attr::from_int(ir, ty, &int), ty))
    }
}

/// `1 / number`, if that is a power of two and both are normal.
fn exact_inverse(number: Float) -> Option<Float> {
    let inverse = Float::one(number.format()) / number;
    let is_power = number.to_f64().to_bits() << 12 == 0
        && Float::from_f64(number.format(), number.to_f64()).bits() == number.bits();
    (is_power && number.is_normal() && inverse.is_normal()).then_some(inverse)
}

fn holds(predicate: FloatPredicate, order: Option<std::cmp::Ordering>) -> bool {
    use FloatPredicate::*;
    let Some(order) = order else { return matches!(predicate, Ueq | Ugt | Uge | Ult | Ule | Une | Uno | True) };
    match predicate {
        False | Uno => false,
        True | Ord => true,
        Oeq | Ueq => order.is_eq(),
        One | Une => order.is_ne(),
        Ogt | Ugt => order.is_gt(),
        Oge | Uge => order.is_ge(),
        Olt | Ult => order.is_lt(),
        Ole | Ule => order.is_le(),
    }
}
