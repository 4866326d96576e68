//! Integers that fit a general register, with constant folding and the identities that other expansions rely on.

use terrace_native::internal::lower::*;

use super::Builder;
use crate::simd::Simd;
use crate::ssa::{Alu, Op, Part, Value};

pub(super) fn operating_bytes(bits: u32) -> u8 {
    if bits <= 32 { 4 } else { 8 }
}

/// Leaves the divisions that trap to run.
fn fold(alu: Alu, bits: u32, a: u64, b: u64) -> Option<u64> {
    let (count, x, y) = (b & u64::from(bits - 1), signed(a, bits), signed(b, bits));
    let result = match alu {
        Alu::Add => a.wrapping_add(b),
        Alu::Sub => a.wrapping_sub(b),
        Alu::Mul => a.wrapping_mul(b),
        Alu::And => a & b,
        Alu::Or => a | b,
        Alu::Xor => a ^ b,
        Alu::Shl => a << count,
        Alu::Shr => a >> count,
        Alu::Sar => (x >> count) as u64,
        Alu::Rol => a << count | a >> ((u64::from(bits) - count) % u64::from(bits)),
        Alu::SDiv => x.checked_div(y)? as u64,
        Alu::UDiv => a.checked_div(b)?,
        Alu::SRem => x.checked_rem(y)? as u64,
        Alu::URem => a.checked_rem(b)?,
        Alu::SMulHigh => ((i128::from(x) * i128::from(y)) >> bits) as u64,
        Alu::UMulHigh => ((u128::from(a) * u128::from(b)) >> bits) as u64,
    };
    Some(result & low_bits(bits))
}

impl Builder {
    pub(super) fn word(&mut self, bits: u64) -> Value {
        self.pure(Op::Int(bits), Part::WORD, &[])
    }

    /// A 64-bit operation with a constant.
    pub(super) fn alu_with(&mut self, alu: Alu, a: Value, constant: u64) -> Value {
        let constant = self.word(constant);
        self.alu(alu, 8, a, constant)
    }

    pub(super) fn alu(&mut self, alu: Alu, bytes: u8, a: Value, b: Value) -> Value {
        let bits = 8 * u32::from(bytes);
        let commutes = matches!(alu, Alu::Add | Alu::Mul | Alu::And | Alu::Or | Alu::Xor | Alu::UMulHigh);
        let simplified = match (self.function.as_int(a), self.function.as_int(b)) {
            (Some(a), Some(b)) => fold(alu, bits, a, b).map(|result| self.word(result)),
            (Some(_), None) if commutes => Some(self.alu(alu, bytes, b, a)),
            (Some(0), None) if matches!(alu, Alu::Shl | Alu::Shr | Alu::Sar) => Some(a),
            (None, Some(constant)) => self.simplify(alu, bytes, a, constant),
            (None, None) if alu == Alu::Add && bytes == 8 => self.add_constants_last(a, b),
            _ => None,
        };
        simplified.unwrap_or_else(|| {
            let is_shift = matches!(alu, Alu::Shl | Alu::Shr | Alu::Sar | Alu::Rol);
            let args = [self.low_part(a, bits), self.low_part(b, if is_shift { bits.ilog2() } else { bits })];
            self.pure(Op::Alu(alu), Part::int(bytes), &args)
        })
    }

    /// A value with the same low `bits` bits as `value`: what that is a truncation of, if this block truncated it.
    pub(super) fn low_part(&self, value: Value, bits: u32) -> Value {
        let node = &self.function[value];
        let keeps_them = |mask: u64| !mask & low_bits(bits) == 0 && bits <= 8 * u32::from(node.part.bytes);
        let is_local = node.op == Op::Alu(Alu::And) && node.block as usize == self.block;
        if is_local && self.function.as_int(node.args[1]).is_some_and(keeps_them) { node.args[0] } else { value }
    }

    /// How many low bits of `value` may be set, judging by its own node.
    fn active_bits(&self, value: Value) -> u32 {
        let node = &self.function[value];
        let (width, constant) = (8 * u32::from(node.part.bytes), || self.function.as_int(node.args[1]));
        match node.op {
            Op::Compare(_) | Op::FloatCompare(_) => 1,
            Op::Count(_) => 7,
            Op::Alu(Alu::And) if let Some(mask) = constant() => 64 - mask.leading_zeros(),
            Op::Alu(Alu::Shr) if let Some(count) = constant() => width - count as u32 % width,
            Op::Alu(_) | Op::Load { .. } | Op::SignExtend(_) | Op::ByteSwap => width,
            Op::Simd(Simd::SignBits, _) => width / 8,
            Op::Simd(Simd::SignBitsD, _) => width / 32,
            Op::Simd(Simd::SignBitsQ, _) => width / 64,
            _ => 64,
        }
    }

    fn simplify(&mut self, alu: Alu, bytes: u8, a: Value, constant: u64) -> Option<Value> {
        let all = low_bits(8 * u32::from(bytes));
        let (variable, offset) = if bytes == 8 { self.split_local_offset(a) } else { (a, 0) };
        let (alu, a, constant) = match (alu, constant, self.function[a].op) {
            (Alu::Add | Alu::Sub | Alu::Or | Alu::Xor | Alu::Shl | Alu::Shr | Alu::Sar, 0, _) => return Some(a),
            (Alu::Shl | Alu::Shr | Alu::Sar, 64, _) => return Some(a),
            (Alu::Mul | Alu::And | Alu::UMulHigh, 0, _) => return Some(self.word(0)),
            (Alu::And, _, _) if constant == all => return Some(a),
            (Alu::And, _, _) if constant.trailing_ones() >= self.active_bits(a) => return Some(a),
            (Alu::Xor, 1, Op::Compare(cond)) => {
                let node = self.function[a].clone();
                return Some(self.pure(Op::Compare(cond.negated()), node.part, &node.args));
            }
            (Alu::Sub, _, _) => (Alu::Add, a, constant.wrapping_neg() & all),
            (Alu::Add, _, _) if offset != 0 => (Alu::Add, variable, offset.wrapping_add(constant)),
            (Alu::Mul | Alu::Shl, _, _) if offset != 0 => {
                (Alu::Add, self.alu_with(alu, variable, constant), fold(alu, 64, offset, constant)?)
            }
            (Alu::Mul, _, _) if constant.is_power_of_two() => (Alu::Shl, a, constant.ilog2().into()),
            // One `lea` multiplies by 3, 5 or 9, and an address can absorb the shift.
            (Alu::Mul, 3 | 5 | 9, _) => return None,
            (Alu::Mul, _, _) if let 3 | 5 | 9 = constant >> constant.trailing_zeros() => {
                let odd = self.word(constant >> constant.trailing_zeros());
                (Alu::Shl, self.alu(alu, bytes, a, odd), constant.trailing_zeros().into())
            }
            (Alu::Mul, _, _)
                if constant < all && (constant - 1).is_power_of_two() != (constant + 1).is_power_of_two() =>
            {
                let (alu, power) = if constant & 2 == 0 { (Alu::Add, constant - 1) } else { (Alu::Sub, constant + 1) };
                let count = self.word(power.ilog2().into());
                let shifted = self.alu(Alu::Shl, bytes, a, count);
                return Some(self.alu(alu, bytes, shifted, a));
            }
            _ => return None,
        };
        let constant = self.word(constant);
        Some(self.alu(alu, bytes, a, constant))
    }

    /// Splits off a constant that was added in this block. One added outside a loop is best left there.
    fn split_local_offset(&self, value: Value) -> (Value, u64) {
        if self.function[value].block as usize == self.block { self.function.split_offset(value) } else { (value, 0) }
    }

    /// Moves constants to the end of a sum, where an address can absorb them and nearby addresses share the rest.
    fn add_constants_last(&mut self, a: Value, b: Value) -> Option<Value> {
        let ((a, first), (b, second)) = (self.split_local_offset(a), self.split_local_offset(b));
        (first != 0 || second != 0).then(|| {
            let sum = self.pure(Op::Alu(Alu::Add), Part::WORD, &[a, b]);
            self.alu_with(Alu::Add, sum, first.wrapping_add(second))
        })
    }

    /// Clears all but the low `bits` bits.
    pub(super) fn wrap(&mut self, value: Value, bits: u32) -> Value {
        if self.active_bits(value) <= bits { value } else { self.alu_with(Alu::And, value, low_bits(bits)) }
    }

    /// Extends the sign of a `bits`-bit integer through `bytes` bytes.
    pub(super) fn sign_extend(&mut self, value: Value, bits: u32, bytes: u8) -> Value {
        let spare = 8 * u32::from(bytes) - bits;
        if self.active_bits(value) < bits {
            return value;
        } else if spare > 0 && matches!(bits, 8 | 16 | 32) && self.function.as_int(value).is_none() {
            return self.pure(Op::SignExtend((bits / 8) as u8), Part::int(bytes), &[self.low_part(value, bits)]);
        }
        let spare = self.word(spare.into());
        let at_top = self.alu(Alu::Shl, bytes, value, spare);
        self.alu(Alu::Sar, bytes, at_top, spare)
    }

    /// An operation on integers of at most 64 bits, other than a minimum or maximum.
    pub(super) fn word_op(&mut self, op: IntOp, bits: u32, a: Value, b: Value) -> Value {
        let bytes = operating_bytes(bits);
        // The low bits of these results, which are truncated below, depend only on the low bits of the operands.
        let ignores_high_bits = matches!(op, IntOp::Add | IntOp::Sub | IntOp::Mul) && bits < 32;
        let [a, b] = [a, b].map(|operand| if ignores_high_bits { self.low_part(operand, bits) } else { operand });
        let mut extend = |value| self.sign_extend(value, bits, bytes);
        let (alu, a, b) = match op {
            IntOp::Add => (Alu::Add, a, b),
            IntOp::Sub => (Alu::Sub, a, b),
            IntOp::Mul => (Alu::Mul, a, b),
            IntOp::And => (Alu::And, a, b),
            IntOp::Or => (Alu::Or, a, b),
            IntOp::Xor => (Alu::Xor, a, b),
            IntOp::Shl => (Alu::Shl, a, b),
            IntOp::LShr => (Alu::Shr, a, b),
            IntOp::AShr => (Alu::Sar, extend(a), b),
            IntOp::UDiv => (Alu::UDiv, a, b),
            IntOp::URem => (Alu::URem, a, b),
            IntOp::SDiv => (Alu::SDiv, extend(a), extend(b)),
            IntOp::SRem => (Alu::SRem, extend(a), extend(b)),
            IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax => {
                unreachable!("these are a comparison and a choice")
            }
        };
        let result = self.alu(alu, bytes, a, b);
        let stays_in_range = matches!(alu, Alu::And | Alu::Or | Alu::Xor | Alu::Shr | Alu::UDiv | Alu::URem);
        if stays_in_range || bits == 32 { result } else { self.wrap(result, bits) }
    }

    /// Splits off the constant of an exclusive or with the signs of a mask, which is how a mask is turned over.
    fn split_xor(&self, value: Value) -> Option<(Value, u64)> {
        let node = &self.function[value];
        let is_of_signs = node.op == Op::Alu(Alu::Xor) && matches!(self.function[node.args[0]].op, Op::Simd(..));
        let flipped = is_of_signs.then(|| self.function.as_int(node.args[1]))??;
        (self.active_bits(node.args[0]) <= 64 - flipped.leading_zeros()).then_some((node.args[0], flipped))
    }

    pub(super) fn compare_words(&mut self, cond: IntCond, bits: u32, a: Value, b: Value) -> Value {
        match (self.function.as_int(a), self.function.as_int(b)) {
            (Some(a), Some(b)) => {
                let order = if cond.is_signed() { signed(a, bits).cmp(&signed(b, bits)) } else { a.cmp(&b) };
                let holds = match cond.unsigned() {
                    IntCond::Eq => order.is_eq(),
                    IntCond::Ne => order.is_ne(),
                    IntCond::Ult => order.is_lt(),
                    IntCond::Ule => order.is_le(),
                    IntCond::Ugt => order.is_gt(),
                    _ => order.is_ge(),
                };
                self.word(holds.into())
            }
            (Some(_), None) => self.compare_words(cond.swapped(), bits, b, a),
            (None, Some(0)) if matches!(cond, IntCond::Ne | IntCond::Eq) && bits > 1 && self.active_bits(a) == 1 => {
                self.alu_with(Alu::Xor, a, u64::from(cond == IntCond::Eq))
            }
            (None, Some(constant))
                if matches!(cond, IntCond::Ne | IntCond::Eq)
                    && let Some((plain, flipped)) = self.split_xor(a) =>
            {
                let constant = self.word(constant ^ flipped);
                self.compare_words(cond, bits, plain, constant)
            }
            _ => {
                let bytes = operating_bytes(bits);
                let args = [a, b].map(|x| if cond.is_signed() { self.sign_extend(x, bits, bytes) } else { x });
                let args = args.map(|x| self.low_part(x, 8 * u32::from(bytes)));
                self.pure(Op::Compare(cond), Part::int(bytes), &args)
            }
        }
    }

    pub(super) fn select_word(&mut self, condition: Value, yes: Value, no: Value) -> Value {
        match self.function.as_int(condition) {
            Some(0) => no,
            Some(_) => yes,
            None if yes == no => yes,
            None => self.pure(Op::Select, Part::WORD, &[condition, yes, no]),
        }
    }
}
