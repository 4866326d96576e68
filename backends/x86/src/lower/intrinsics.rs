//! Operations that are written in terms of others, once for scalars and vectors: bit manipulation, overflow
//! and saturation.

use super::word::operating_bytes;
use super::{Builder, IntOp, Scalar, Type, Val};
use crate::machine::log2;
use crate::simd::Simd::*;
use crate::ssa::{Alu, Count, IntCond, Op, Part};

impl Builder {
    pub(crate) fn abs(&mut self, val: Val) -> Val {
        if matches!(val.lane, 1 | 2 | 4) && !val.ty.is_mask() {
            return self.map([AbsB, AbsW, AbsD][log2(val.lane)], None, [val]);
        }
        let zero = self.zero(val.ty);
        let negated = self.int(IntOp::Sub, zero, val);
        self.int(IntOp::SMax, val, negated)
    }

    /// 1, 0 or -1 of type `ty`, as `a` is `greater` than `b`, equal to it, or less.
    pub(crate) fn order(&mut self, greater: IntCond, a: Val, b: Val, ty: Type) -> Val {
        let [above, below] = [greater, greater.swapped()].map(|cond| {
            let holds = self.compare(cond, a, b);
            self.resize_int(holds, ty, false)
        });
        self.int(IntOp::Sub, above, below)
    }

    /// The mask of the lanes whose number, added to `base` without wrapping, is below `limit`.
    pub(crate) fn active_lanes(&mut self, base: Val, limit: Val, ty: Type) -> Val {
        let active = self.saturating(IntOp::Sub, false, limit, base);
        let active = self.resize_int(active, base.ty.with_int(base.ty.bits().max(32)), false);
        let active = self.int_with(IntOp::UMin, active, ty.count() as i64);
        let active = self.resize_int(active, Type::I32, false);
        let (steps, bounds) = (self.steps(ty.with_int(32)), self.splat(ty.with_int(32), active));
        self.compare(IntCond::Slt, steps, bounds)
    }

    /// Whether a float is in one of `classes`, which has a bit for each of: signaling NaN, quiet NaN, and then
    /// infinity, normal, subnormal and zero, first negative in this order and then positive in the opposite one.
    pub(crate) fn is_in_classes(&mut self, val: Val, classes: u32) -> Val {
        let fraction = match val.ty.scalar {
            Scalar::BF16 => 7,
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            _ => 52,
        };
        let (sign, normal) = (1u64 << (val.ty.bits() - 1), 1u64 << fraction);
        let (infinity, quiet) = (sign - normal, sign - normal / 2);
        // Each class is a range of magnitudes. These are their starts, with the class bits for the two signs.
        let ranges = [(0, 6, 5), (1, 7, 4), (normal, 8, 3), (infinity, 9, 2), (infinity + 1, 0, 0), (quiet, 1, 1)];
        let bits = self.bitcast(val, val.ty.with_int(val.ty.bits()));
        let magnitude = self.int_with(IntOp::And, bits, (sign - 1) as i64);
        let mut result = self.zero(val.ty.with_int(1));
        for (index, &(start, positive, negative)) in ranges.iter().enumerate() {
            let length = ranges.get(index + 1).map_or(sign, |next| next.0) - start;
            let (tested, start) = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => (bits, start),
                (0, 1) => (bits, start | sign),
                _ => (magnitude, start),
            };
            let (offset, length) = (self.int_with(IntOp::Sub, tested, start as i64), self.ints(bits.ty, length as i64));
            let is_inside = self.compare(IntCond::Ult, offset, length);
            result = self.int(IntOp::Or, is_inside, result);
        }
        result
    }

    /// Counts bits. Zero has as many leading and trailing zeros as it has bits.
    pub(crate) fn count(&mut self, count: Count, val: Val) -> Val {
        if val.ty.lanes.is_some() {
            return self.by_lane(val.ty, [val], |b, [lane]| b.count(count, lane));
        }
        if val.ty == Type::I32 {
            return self.zip([val], |b, _, word| b.pure(Op::Count(count), Part::int(4), &word));
        }
        let mut words = self.parts(val);
        let (top, padding) = (words.len() - 1, 64 * words.len() as u64 - u64::from(val.ty.bits()));
        if count == Count::TrailingZeros {
            words[top] = self.alu_with(Alu::Or, words[top], !(u64::MAX >> padding));
            words.reverse();
        }
        // The word where a run of zeros would start comes last.
        let zero = self.word(0);
        let mut total = zero;
        for word in words {
            let counted = self.pure(Op::Count(count), Part::WORD, &[word]);
            if count != Count::Ones {
                let continues = self.compare_words(IntCond::Eq, 64, word, zero);
                total = self.select_word(continues, total, zero);
            }
            total = self.alu(Alu::Add, 8, total, counted);
        }
        if count == Count::LeadingZeros {
            total = self.alu_with(Alu::Sub, total, padding);
        }
        let total = self.scalar(Type::I64, total);
        self.resize_int(total, val.ty, false)
    }

    /// Reverses the order of the groups of `group` bits, a power of two that divides the width.
    pub(crate) fn reverse(&mut self, val: Val, group: u32) -> Val {
        if group == 8 && val.ty.lanes.is_none() && val.ty.bits() <= 64 {
            let bytes = operating_bytes(val.ty.bits());
            let swapped = self.pure(Op::ByteSwap, Part::int(bytes), &[self.part(val, 0)]);
            let lowered = self.alu_with(Alu::Shr, swapped, u64::from(8 * u32::from(bytes) - val.ty.bits()));
            return self.scalar(val.ty, lowered);
        }
        let bits = val.ty.bits().next_power_of_two();
        let ty = val.ty.with_int(bits);
        let mut result = self.resize_int(val, ty, false);
        for step in (group.ilog2()..bits.ilog2()).map(|log| 1u32 << log) {
            let is_low = |bit: u32| u64::from((bit / step).is_multiple_of(2));
            let word = |index: u32| (0..64).map(|bit| is_low(64 * index + bit) << bit).sum();
            let low_halves = self.constant(ty, &(0..bits.div_ceil(64)).map(word).collect::<Vec<u64>>());
            let low = self.int(IntOp::And, result, low_halves);
            let raised = self.int_with(IntOp::Shl, low, step.into());
            let high = self.int_with(IntOp::LShr, result, step.into());
            let lowered = self.int(IntOp::And, high, low_halves);
            result = self.int(IntOp::Or, raised, lowered);
        }
        let result = self.int_with(IntOp::LShr, result, (bits - val.ty.bits()).into());
        self.resize_int(result, val.ty, false)
    }

    /// Shifts the concatenation of `high` and `low`, and keeps the half that the shift moves towards.
    pub(crate) fn funnel_shift(&mut self, left: bool, high: Val, low: Val, count: Val) -> Val {
        let bits = i64::from(high.ty.bits());
        let (kept, other) = if left { (high, low) } else { (low, high) };
        if bits == 1 {
            return kept;
        } else if matches!(high.ty, Type::I32 | Type::I64) && self.parts(high) == self.parts(low) {
            let zero = self.zero(count.ty);
            let count = if left { count } else { self.int(IntOp::Sub, zero, count) };
            return self.zip([high, count], |b, _, [word, count]| b.alu(Alu::Rol, (bits / 8) as u8, word, count));
        }
        let (along, against) = if left { (IntOp::Shl, IntOp::LShr) } else { (IntOp::LShr, IntOp::Shl) };
        let count = match bits.count_ones() {
            1 => self.int_with(IntOp::And, count, bits - 1),
            _ => self.int_with(IntOp::URem, count, bits),
        };
        let last = self.ints(high.ty, bits - 1);
        let complement = self.int(IntOp::Sub, last, count);
        let kept = self.int(along, kept, count);
        let other = self.int_with(against, other, 1);
        let other = self.int(against, other, complement);
        self.int(IntOp::Or, kept, other)
    }

    /// The wrapped sum, difference or product, and whether it differs from the true one.
    pub(crate) fn with_overflow(&mut self, op: IntOp, signed: bool, a: Val, b: Val) -> [Val; 2] {
        let result = self.int(op, a, b);
        let overflow = match op {
            IntOp::Mul => {
                let wide = a.ty.with_int(2 * a.ty.bits());
                let [x, y, wrapped] = [a, b, result].map(|val| self.resize_int(val, wide, signed));
                let exact = self.int(op, x, y);
                self.compare(IntCond::Ne, exact, wrapped)
            }
            _ if signed => {
                // The result must lie on the side of `a` that the sign of `b` says.
                let zero = self.zero(a.ty);
                let negative = self.compare(IntCond::Slt, b, zero);
                let backwards = self.compare(if op == IntOp::Add { IntCond::Slt } else { IntCond::Sgt }, result, a);
                self.int(IntOp::Xor, negative, backwards)
            }
            _ => self.compare(if op == IntOp::Add { IntCond::Ult } else { IntCond::Ugt }, result, a),
        };
        [result, overflow]
    }

    /// The sum or difference, clamped to the type's range.
    pub(crate) fn saturating(&mut self, op: IntOp, signed: bool, a: Val, b: Val) -> Val {
        if matches!(a.lane, 1 | 2) && !a.ty.is_mask() {
            let forms = match op {
                IntOp::Add => [[UAddSatB, UAddSatW], [SAddSatB, SAddSatW]],
                _ => [[USubSatB, USubSatW], [SSubSatB, SSubSatW]],
            };
            return self.map(forms[usize::from(signed)][log2(a.lane)], None, [a, b]);
        }
        let [result, overflow] = self.with_overflow(op, signed, a, b);
        let bound = if signed {
            // After an overflow the result has the wrong sign.
            let top = i64::from(a.ty.bits()) - 1;
            let (sign, one) = (self.int_with(IntOp::AShr, result, top), self.ints(a.ty, 1));
            let least = self.int_with(IntOp::Shl, one, top);
            self.int(IntOp::Xor, sign, least)
        } else {
            self.ints(a.ty, if op == IntOp::Add { -1 } else { 0 })
        };
        self.select(overflow, bound, result)
    }

    /// `val` shifted left, clamped to the type's range.
    pub(crate) fn saturating_shift(&mut self, signed: bool, val: Val, count: Val) -> Val {
        let shifted = self.int(IntOp::Shl, val, count);
        let back = self.int(if signed { IntOp::AShr } else { IntOp::LShr }, shifted, count);
        let (is_exact, mut bound) = (self.compare(IntCond::Eq, back, val), self.ints(val.ty, -1));
        if signed {
            let greatest = self.int_with(IntOp::LShr, bound, 1);
            let sign = self.int_with(IntOp::AShr, val, i64::from(val.ty.bits()) - 1);
            bound = self.int(IntOp::Xor, greatest, sign);
        }
        self.select(is_exact, shifted, bound)
    }
}
