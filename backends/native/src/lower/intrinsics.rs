//! Operations that are written in terms of others, once for scalars and vectors: bit manipulation, overflow
//! and saturation.

use smallvec::SmallVec;

use super::*;

impl<B: Build + ?Sized> Intrinsics for B {}

/// Constants, and the operations on numbers that need no instruction of their own.
pub trait Intrinsics: Build {
    /// The constant with `value`, sign-extended or truncated, in every lane.
    fn ints(&mut self, ty: Type, value: i64) -> Val {
        let mut words = SmallVec::<[u64; 2]>::from_elem((value >> 63) as u64, ty.bits().div_ceil(64) as usize);
        words[0] = value as u64;
        self.constant(ty, &words)
    }

    /// Gives up on the present operation, which needs `what`, and stands in for its result.
    fn unsupported(&mut self, ty: Type, what: &str) -> Val {
        self.status().failure.get_or_insert_with(|| what.to_owned());
        self.undef(ty)
    }

    /// All bits clear.
    fn zero(&mut self, ty: Type) -> Val {
        self.ints(ty, 0)
    }

    /// An operation with the same constant in every lane.
    fn int_with(&mut self, op: IntOp, a: Val, constant: i64) -> Val {
        let constant = self.ints(a.ty, constant);
        self.int(op, a, constant)
    }

    /// The magnitude of an integer, which wraps for the least one.
    fn abs(&mut self, val: Val) -> Val {
        if let Some(result) = self.shortcut(Shortcut::Abs(val)) {
            return result;
        }
        let zero = self.zero(val.ty);
        let negated = self.int(IntOp::Sub, zero, val);
        self.int(IntOp::SMax, val, negated)
    }

    /// 1, 0 or -1 of type `ty`, as `a` is `greater` than `b`, equal to it, or less.
    fn order(&mut self, greater: IntCond, a: Val, b: Val, ty: Type) -> Val {
        let [above, below] = [greater, greater.swapped()].map(|cond| {
            let holds = self.compare(cond, a, b);
            self.resize_int(holds, ty, false)
        });
        self.int(IntOp::Sub, above, below)
    }

    /// The mask of the lanes whose number, added to `base` without wrapping, is below `limit`.
    fn active_lanes(&mut self, base: Val, limit: Val, ty: Type) -> Val {
        let active = self.saturating(IntOp::Sub, false, limit, base);
        let active = self.resize_int(active, base.ty.with_int(base.ty.bits().max(32)), false);
        let active = self.int_with(IntOp::UMin, active, ty.count() as i64);
        let active = self.resize_int(active, Type::I32, false);
        let (steps, bounds) = (self.steps(ty.with_int(32)), self.splat(ty.with_int(32), active));
        self.compare(IntCond::Slt, steps, bounds)
    }

    /// Whether a float is in one of `classes`, which has a bit for each of: signaling NaN, quiet NaN, and then
    /// infinity, normal, subnormal and zero, first negative in this order and then positive in the opposite one.
    fn is_in_classes(&mut self, val: Val, classes: u32) -> Val {
        let fraction = match val.ty.scalar {
            Scalar::BF16 => 7,
            Scalar::F16 => 10,
            Scalar::F32 => 23,
            Scalar::F80 => 64,
            Scalar::F128 => 112,
            _ => 52,
        };
        let (sign, normal) = (1u128 << (val.ty.bits() - 1), 1u128 << fraction);
        // An `f80` spells out the bit before the point.
        let top = if val.ty.scalar == Scalar::F80 { normal / 2 } else { normal };
        let (infinity, quiet) = (sign - top, sign - top / 2);
        // Each class is a range of magnitudes. These are their starts, with the class bits for the two signs.
        let ranges = [(0, 6, 5), (1, 7, 4), (normal, 8, 3), (infinity, 9, 2), (infinity + 1, 0, 0), (quiet, 1, 1)];
        let bits = self.bitcast(val, val.ty.with_int(val.ty.bits()));
        let number = |b: &mut Self, it: u128| {
            b.constant(bits.ty, &[it as u64, (it >> 64) as u64][..bits.ty.bits().div_ceil(64) as usize])
        };
        let unsigned = number(self, sign - 1);
        let magnitude = self.int(IntOp::And, bits, unsigned);
        let mut result = self.zero(val.ty.with_int(1));
        for (index, &(start, positive, negative)) in ranges.iter().enumerate() {
            let length = ranges.get(index + 1).map_or(sign, |next| next.0) - start;
            let (tested, start) = match (classes >> positive & 1, classes >> negative & 1) {
                (0, 0) => continue,
                (1, 0) => (bits, start),
                (0, 1) => (bits, start | sign),
                _ => (magnitude, start),
            };
            let (start, length) = (number(self, start), number(self, length));
            let offset = self.int(IntOp::Sub, tested, start);
            let is_inside = self.compare(IntCond::Ult, offset, length);
            result = self.int(IntOp::Or, is_inside, result);
        }
        result
    }

    /// Reverses the order of the groups of `group` bits, a power of two that divides the width.
    fn reverse(&mut self, val: Val, group: u32) -> Val {
        if group == 8
            && let Some(result) = self.shortcut(Shortcut::ByteSwap(val))
        {
            return result;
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
    fn funnel_shift(&mut self, left: bool, high: Val, low: Val, count: Val) -> Val {
        let bits = i64::from(high.ty.bits());
        let (kept, other) = if left { (high, low) } else { (low, high) };
        if bits == 1 {
            return kept;
        } else if let Some(result) = self.shortcut(Shortcut::FunnelShift { left, high, low, count }) {
            return result;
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
    fn with_overflow(&mut self, op: IntOp, signed: bool, a: Val, b: Val) -> [Val; 2] {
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
    fn saturating(&mut self, op: IntOp, signed: bool, a: Val, b: Val) -> Val {
        if let Some(result) = self.shortcut(Shortcut::Saturating { op, signed, a, b }) {
            return result;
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
    fn saturating_shift(&mut self, signed: bool, val: Val, count: Val) -> Val {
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
