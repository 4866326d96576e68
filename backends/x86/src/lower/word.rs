//! Integers that fit a general register, with constant folding and the identities that other expansions rely on.

use super::{Builder, IntOp};
use crate::ssa::{Alu, IntCond, Op, Part, Value};

/// The lowest `bits` bits, for 1 to 64.
pub(super) fn low_bits(bits: u32) -> u64 {
    u64::MAX >> (64 - bits)
}

/// The low `bits` bits of `value`, as a signed number.
pub(super) fn signed(value: u64, bits: u32) -> i64 {
    (value << (64 - bits)) as i64 >> (64 - bits)
}

fn operating_bytes(bits: u32) -> u8 {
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
        simplified.unwrap_or_else(|| self.pure(Op::Alu(alu), Part::int(bytes), &[a, b]))
    }

    fn simplify(&mut self, alu: Alu, bytes: u8, a: Value, constant: u64) -> Option<Value> {
        let all = low_bits(8 * u32::from(bytes));
        let (variable, offset) = if bytes == 8 { self.split_local_offset(a) } else { (a, 0) };
        let (alu, a, constant) = match (alu, constant, self.function[a].op) {
            (Alu::Add | Alu::Sub | Alu::Or | Alu::Xor | Alu::Shl | Alu::Shr | Alu::Sar, 0, _) => return Some(a),
            (Alu::Mul | Alu::And | Alu::UMulHigh, 0, _) => return Some(self.word(0)),
            (Alu::And, _, _) if constant == all => return Some(a),
            (Alu::And, 1, Op::Compare(_) | Op::FloatCompare(_)) => return Some(a),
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
        self.alu_with(Alu::And, value, low_bits(bits))
    }

    /// Extends the sign of a `bits`-bit integer through `bytes` bytes.
    pub(super) fn sign_extend(&mut self, value: Value, bits: u32, bytes: u8) -> Value {
        let spare = 8 * u32::from(bytes) - bits;
        if spare > 0 && matches!(bits, 8 | 16 | 32) && self.function.as_int(value).is_none() {
            return self.pure(Op::SignExtend((bits / 8) as u8), Part::int(bytes), &[value]);
        }
        let spare = self.word(spare.into());
        let at_top = self.alu(Alu::Shl, bytes, value, spare);
        self.alu(Alu::Sar, bytes, at_top, spare)
    }

    /// An operation on integers of at most 64 bits, other than a minimum or maximum.
    pub(super) fn word_op(&mut self, op: IntOp, bits: u32, a: Value, b: Value) -> Value {
        if let Some(result) = self.divide_by_constant(op, bits, a, b) {
            return result;
        }
        let bytes = operating_bytes(bits);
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

    /// Divides by a constant above 1 by multiplying with its reciprocal, rounded up to 65 bits.
    fn divide_by_constant(&mut self, op: IntOp, bits: u32, a: Value, b: Value) -> Option<Value> {
        let divisor = self.function.as_int(b).filter(|&divisor| divisor > 1)?;
        let log = u64::from((divisor - 1).ilog2() + 1);
        let quotient = match op {
            IntOp::URem if divisor.is_power_of_two() => return Some(self.alu_with(Alu::And, a, divisor - 1)),
            IntOp::UDiv if divisor.is_power_of_two() => self.alu_with(Alu::Shr, a, log),
            IntOp::UDiv | IntOp::URem => {
                let excess = (1u128 << log) - u128::from(divisor);
                let high = self.alu_with(Alu::UMulHigh, a, ((excess << 64) / u128::from(divisor)) as u64 + 1);
                let rest = self.alu(Alu::Sub, 8, a, high);
                let half = self.alu_with(Alu::Shr, rest, 1);
                let sum = self.alu(Alu::Add, 8, half, high);
                self.alu_with(Alu::Shr, sum, log - 1)
            }
            IntOp::SDiv | IntOp::SRem if signed(divisor, bits) > 1 => {
                let a = self.sign_extend(a, bits, 8);
                let sign = self.alu_with(Alu::Sar, a, 63);
                if divisor.is_power_of_two() {
                    let bias = self.alu_with(Alu::Shr, sign, 64 - log);
                    let biased = self.alu(Alu::Add, 8, a, bias);
                    self.alu_with(Alu::Sar, biased, log)
                } else {
                    let high =
                        self.alu_with(Alu::SMulHigh, a, ((1u128 << (63 + log)) / u128::from(divisor) + 1) as u64);
                    let sum = self.alu(Alu::Add, 8, a, high);
                    let floor = self.alu_with(Alu::Sar, sum, log - 1);
                    self.alu(Alu::Sub, 8, floor, sign)
                }
            }
            _ => return None,
        };
        let result = if matches!(op, IntOp::SRem | IntOp::URem) {
            let multiple = self.alu(Alu::Mul, 8, quotient, b);
            self.alu(Alu::Sub, 8, a, multiple)
        } else {
            quotient
        };
        Some(self.wrap(result, bits))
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
            _ => {
                let bytes = operating_bytes(bits);
                let args = [a, b].map(|x| if cond.is_signed() { self.sign_extend(x, bits, bytes) } else { x });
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
