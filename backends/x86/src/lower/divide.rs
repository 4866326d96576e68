//! Division by constants, as multiplication by a reciprocal (Granlund and Montgomery, 1994).

use terrace_native::internal::lower::*;

use super::Builder;
use crate::simd::Simd::*;
use crate::ssa::Alu;

fn ceil_log2(divisor: u64) -> u32 {
    (divisor - 1).ilog2() + 1
}

/// `2^power / divisor`, rounded up. The divisor is no power of two.
fn reciprocal(power: u32, divisor: u64) -> u128 {
    (u128::MAX >> (128 - power)) / u128::from(divisor) + 1
}

/// A factor of `bits` bits and a shift, such that the high half of a product with it, shifted, is the quotient.
fn short_reciprocal(bits: u32, divisor: u64) -> Option<(u64, u32)> {
    (0..ceil_log2(divisor)).find_map(|shift| {
        let factor = reciprocal(bits + shift, divisor);
        let excess = factor.wrapping_mul(divisor.into()) - (1 << (bits + shift));
        (excess <= 1 << shift).then_some((factor as u64, shift))
    })
}

impl Builder {
    /// The quotient or remainder of `a`, if every lane of `b` is one constant whose magnitude is above 1.
    pub(super) fn divide_by_constant(&mut self, op: IntOp, a: Val, b: Val) -> Option<Val> {
        let bits = a.ty.bits();
        if !matches!(op, IntOp::SDiv | IntOp::SRem | IntOp::UDiv | IntOp::URem) || !(2..=64).contains(&bits) {
            return None;
        }
        let is_signed = matches!(op, IntOp::SDiv | IntOp::SRem);
        let lanes = self.known_lanes(b).filter(|_| a.ty.lanes.is_none() || a.is_packed())?;
        let is_negative = is_signed && signed(lanes[0], bits) < 0;
        let divisor = if is_negative { signed(lanes[0], bits).unsigned_abs() } else { lanes[0] };
        if divisor < 2 || lanes.iter().any(|&lane| lane != lanes[0]) {
            return None;
        }
        let log = i64::from(ceil_log2(divisor));
        let quotient = match (divisor.is_power_of_two(), is_signed) {
            (true, false) if op == IntOp::URem => return Some(self.int_with(IntOp::And, a, (divisor - 1) as i64)),
            (true, false) => self.int_with(IntOp::LShr, a, log),
            (true, true) => {
                let sign = if log == 1 { a } else { self.int_with(IntOp::AShr, a, i64::from(bits) - 1) };
                let bias = self.int_with(IntOp::LShr, sign, i64::from(bits) - log);
                let biased = self.int(IntOp::Add, a, bias);
                self.int_with(IntOp::AShr, biased, log)
            }
            _ if a.lane == 8 => return None,
            _ => self.divide_by_reciprocal(a, divisor, is_signed),
        };
        if matches!(op, IntOp::SRem | IntOp::URem) {
            let multiple = self.int_with(IntOp::Mul, quotient, divisor as i64);
            return Some(self.int(IntOp::Sub, a, multiple));
        }
        let zero = self.zero(a.ty);
        Some(if is_negative { self.int(IntOp::Sub, zero, quotient) } else { quotient })
    }

    fn divide_by_reciprocal(&mut self, a: Val, divisor: u64, is_signed: bool) -> Val {
        let (bits, log) = (a.ty.bits(), ceil_log2(divisor));
        let native = if a.is_packed() { bits.max(16) } else { bits.next_multiple_of(32) };
        if native != bits {
            let wide = self.resize_int(a, a.ty.with_int(native), is_signed);
            let quotient = self.divide_by_reciprocal(wide, divisor, is_signed);
            return self.resize_int(quotient, a.ty, false);
        } else if is_signed {
            let factor = reciprocal(bits - 1 + log, divisor) as u64;
            let floor = if a.ty == Type::I32 {
                self.wide_product(a, factor, 31 + log, true)
            } else {
                // The factor has its top bit set, so the signed product lacks `a` in its high half.
                let high = self.high_product(a, factor, true);
                let sum = self.int(IntOp::Add, high, a);
                self.int_with(IntOp::AShr, sum, i64::from(log) - 1)
            };
            let is_negative = self.int_with(IntOp::LShr, a, i64::from(bits) - 1);
            return self.int(IntOp::Add, floor, is_negative);
        }
        let (high, shift) = match short_reciprocal(bits, divisor) {
            Some((factor, shift)) if a.ty == Type::I32 => return self.wide_product(a, factor, 32 + shift, false),
            Some((factor, shift)) => (self.high_product(a, factor, false), shift),
            None if a.ty == Type::I32 => {
                let high = self.high_product(a.retyped(Type::I64), reciprocal(64, divisor) as u64, false);
                return high.retyped(a.ty);
            }
            None => {
                // The factor has one bit too many, for which `a` is added without overflow.
                let high = self.high_product(a, reciprocal(bits + log, divisor) as u64 & low_bits(bits), false);
                let rest = self.int(IntOp::Sub, a, high);
                let half = self.int_with(IntOp::LShr, rest, 1);
                (self.int(IntOp::Add, half, high), log - 1)
            }
        };
        self.int_with(IntOp::LShr, high, shift.into())
    }

    /// The 64-bit product of an `i32` and `factor`, shifted right and truncated.
    fn wide_product(&mut self, a: Val, factor: u64, shift: u32, is_signed: bool) -> Val {
        let wide = self.resize_int(a, Type::I64, is_signed);
        let product = self.int_with(IntOp::Mul, wide, factor as i64);
        let shifted = self.int_with(if is_signed { IntOp::AShr } else { IntOp::LShr }, product, shift.into());
        self.resize_int(shifted, a.ty, false)
    }

    /// The high half of the product of `factor` and an `i64`, or each lane of 16 or 32 bits.
    fn high_product(&mut self, a: Val, factor: u64, is_signed: bool) -> Val {
        let factor = self.ints(a.ty, factor as i64);
        self.zip([a, factor], |b, width, [x, factor]| match a.lane {
            0 => b.alu(if is_signed { Alu::SMulHigh } else { Alu::UMulHigh }, 8, x, factor),
            2 => b.simd(if is_signed { SMulHighW } else { UMulHighW }, width, &[x, factor]),
            _ => {
                let odd_lanes = b.simd_with(ShrQ, Some(32), width, &[x]);
                let multiply = if is_signed { MulDq } else { MulUdq };
                let [even, odd] = [x, odd_lanes].map(|lanes| b.simd(multiply, width, &[lanes, factor]));
                let even = b.simd_with(ShrQ, Some(32), width, &[even]);
                b.blend_fixed(even, odd, width, 0xaaaa)
            }
        })
    }
}
