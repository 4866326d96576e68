//! Integers of several words.

use super::{Builder, IntOp, Parts, Type, Val};
use crate::ssa::{Alu, IntCond, Value};

/// The widest integer that the C runtime divides and converts.
pub(super) const RUNTIME_BITS: u32 = 128;

fn top_bits(ty: Type) -> u32 {
    (ty.bits() - 1) % 64 + 1
}

impl Builder {
    /// The scalar integer whose words are `words`, once the bits above its width are cleared.
    pub(super) fn wrapped(&mut self, ty: Type, mut words: Parts) -> Val {
        words.truncate(ty.bits().div_ceil(64) as usize);
        let top = words.len() - 1;
        words[top] = self.wrap(words[top], top_bits(ty));
        self.val(ty, 0, &words)
    }

    /// The words of a scalar integer with every bit of the last one filled, and the word that continues them.
    pub(super) fn extended(&mut self, val: Val, signed: bool) -> (Parts, Value) {
        let mut words = self.parts(val);
        if !signed {
            return (words, self.word(0));
        }
        let top = words.len() - 1;
        words[top] = self.sign_extend(words[top], top_bits(val.ty), 8);
        let fill = self.alu_with(Alu::Sar, words[top], 63);
        (words, fill)
    }

    /// An operation on integers of more than 64 bits, other than a minimum or maximum.
    pub(super) fn wide_op(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        let (x, y) = (self.parts(a), self.parts(b));
        let words = match op {
            IntOp::And | IntOp::Or | IntOp::Xor => return self.zip([a, b], |b, _, [x, y]| b.word_op(op, 64, x, y)),
            IntOp::Add => self.carry_chain(Alu::Add, &x, &y),
            IntOp::Sub => self.carry_chain(Alu::Sub, &x, &y),
            IntOp::Mul => self.multiply_words(&x, &y),
            IntOp::Shl | IntOp::LShr | IntOp::AShr => self.shift_words(op, a, y[0]),
            IntOp::SDiv => return self.divide_in_runtime("__divti3", true, a, b),
            IntOp::SRem => return self.divide_in_runtime("__modti3", true, a, b),
            IntOp::UDiv => return self.divide_in_runtime("__udivti3", false, a, b),
            IntOp::URem => return self.divide_in_runtime("__umodti3", false, a, b),
            IntOp::SMin | IntOp::SMax | IntOp::UMin | IntOp::UMax => {
                unreachable!("these are a comparison and a choice")
            }
        };
        self.wrapped(a.ty, words)
    }

    fn carry_chain(&mut self, alu: Alu, a: &[Value], b: &[Value]) -> Parts {
        let wrapped_around = if alu == Alu::Add { IntCond::Ult } else { IntCond::Ugt };
        let mut carry = self.word(0);
        let step = |(&a, &b)| {
            let partial = self.alu(alu, 8, a, b);
            let total = self.alu(alu, 8, partial, carry);
            let first = self.compare_words(wrapped_around, 64, partial, a);
            let second = self.compare_words(wrapped_around, 64, total, partial);
            carry = if total == partial { first } else { self.alu(Alu::Or, 8, first, second) };
            total
        };
        a.iter().zip(b).map(step).collect()
    }

    fn multiply_words(&mut self, a: &[Value], b: &[Value]) -> Parts {
        let zero = self.word(0);
        let mut product = Parts::from_elem(zero, a.len());
        for (row, &factor) in a.iter().enumerate() {
            for (alu, shift) in [(Alu::Mul, row), (Alu::UMulHigh, row + 1)] {
                let terms: Parts = b[..a.len() - shift].iter().map(|&word| self.alu(alu, 8, factor, word)).collect();
                let sum = self.carry_chain(Alu::Add, &product[shift..], &terms);
                product[shift..].copy_from_slice(&sum);
            }
        }
        product
    }

    /// Moves whole words for each high bit of `count`, then shifts by the low six.
    fn shift_words(&mut self, op: IntOp, val: Val, count: Value) -> Parts {
        let (mut words, fill) = self.extended(val, op == IntOp::AShr);
        let (along, against) = if op == IntOp::Shl { (Alu::Shl, Alu::Shr) } else { (Alu::Shr, Alu::Shl) };
        // From here on, bits move towards word 0.
        if op == IntOp::Shl {
            words.reverse();
        }
        let zero = self.word(0);
        for step in (0..words.len().next_power_of_two().ilog2()).map(|log| 1usize << log) {
            let bit = self.alu_with(Alu::And, count, 64 * step as u64);
            let moves = self.compare_words(IntCond::Ne, 64, bit, zero);
            for index in 0..words.len() {
                words[index] = self.select_word(moves, words.get(index + step).copied().unwrap_or(fill), words[index]);
            }
        }
        let complement = self.alu_with(Alu::Xor, count, 63);
        for index in 0..words.len() {
            let kept = self.alu(along, 8, words[index], count);
            // Two shifts, since one by 64 would do nothing.
            let neighbor = self.alu_with(against, words.get(index + 1).copied().unwrap_or(fill), 1);
            let carried = self.alu(against, 8, neighbor, complement);
            words[index] = self.alu(Alu::Or, 8, kept, carried);
        }
        if op == IntOp::Shl {
            words.reverse();
        }
        words
    }

    fn divide_in_runtime(&mut self, name: &str, signed: bool, a: Val, b: Val) -> Val {
        if a.ty.bits() > RUNTIME_BITS {
            return self.unsupported(a.ty, "division of integers wider than 128 bits");
        }
        let ty = a.ty.with_int(RUNTIME_BITS);
        let args = [a, b].map(|operand| self.resize_int(operand, ty, signed));
        let result = self.call_library(name, &args, ty);
        self.resize_int(result, a.ty, signed)
    }

    /// The most significant words that differ decide.
    pub(super) fn compare_wide(&mut self, cond: IntCond, a: Val, b: Val) -> Value {
        let (x, y) = (self.parts(a), self.parts(b));
        let mut result = self.compare_words(cond.unsigned(), 64, x[0], y[0]);
        for index in 1..x.len() {
            let (cond, bits) = if index + 1 == x.len() { (cond, top_bits(a.ty)) } else { (cond.unsigned(), 64) };
            let decided = self.compare_words(cond, bits, x[index], y[index]);
            let equal = self.compare_words(IntCond::Eq, 64, x[index], y[index]);
            result = self.select_word(equal, result, decided);
        }
        result
    }
}
