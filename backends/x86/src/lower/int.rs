//! Binary operations on integers and on vectors of them.

use terrace_native::internal::lower::*;

use super::Builder;
use crate::machine::log2;
use crate::simd::Simd::{self, *};
use crate::ssa::{Op, Value};

impl Builder {
    pub(crate) fn int(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        if let Some(result) = self.divide_by_constant(op, a, b) {
            return result;
        }
        let packed = match a.lane {
            0 => None,
            _ if a.ty.is_mask() => self.mask_op(op, a, b),
            _ => self.packed_op(op, a, b),
        };
        if let Some(result) = packed {
            result
        } else if let Some(cond) = op.chooses_first() {
            let first = self.compare(cond, a, b);
            self.select(first, a, b)
        } else if a.ty.lanes.is_some() {
            self.by_lane(a.ty, [a, b], |builder, [a, b]| builder.int(op, a, b))
        } else if a.ty.bits() > 64 {
            self.wide_op(op, a, b)
        } else {
            self.zip([a, b], |builder, _, [x, y]| builder.word_op(op, a.ty.bits(), x, y))
        }
    }

    fn mask_op(&mut self, op: IntOp, a: Val, b: Val) -> Option<Val> {
        let simd = match op {
            IntOp::And | IntOp::Mul | IntOp::UMin | IntOp::SMax => And,
            IntOp::Or | IntOp::UMax | IntOp::SMin => Or,
            IntOp::Xor | IntOp::Add | IntOp::Sub => Xor,
            _ => return None,
        };
        let [a, b] = self.same_lanes(a, b);
        Some(match (simd, self.complement_of(a), self.complement_of(b)) {
            (Xor, Some(a), _) if self.is_all(b, 1) => a,
            // The complement is taken last, where a choice or a test can absorb it.
            (And | Or, Some(a), Some(b)) => {
                let opposite = self.map(if simd == And { Or } else { And }, None, [a, b]);
                self.int_with(IntOp::Xor, opposite, 1)
            }
            (And, Some(a), None) => self.map(AndNot, None, [a, b]),
            (And, None, Some(b)) => self.map(AndNot, None, [b, a]),
            _ => self.map(simd, None, [a, b]),
        })
    }

    fn packed_op(&mut self, op: IntOp, a: Val, b: Val) -> Option<Val> {
        let lacks_quadwords = a.lane == 8 && !self.target.has_avx512();
        let by_lane_size = match op {
            IntOp::And => [And; 4],
            IntOp::Or => [Or; 4],
            IntOp::Xor => [Xor; 4],
            IntOp::Add => [AddB, AddW, AddD, AddQ],
            IntOp::Sub => [SubB, SubW, SubD, SubQ],
            IntOp::Shl | IntOp::LShr | IntOp::AShr => return Some(self.packed_shift(op, a, b)),
            IntOp::SDiv | IntOp::UDiv | IntOp::SRem | IntOp::URem => return None,
            IntOp::Mul if a.lane == 1 => return Some(self.in_wider_lanes(op, 16, a, b)),
            IntOp::Mul if lacks_quadwords => return Some(self.multiply_quadwords(a, b)),
            IntOp::Mul => [MulW, MulW, MulD, MulQ],
            _ if lacks_quadwords => return None,
            IntOp::SMin => [SMinB, SMinW, SMinD, SMinQ],
            IntOp::SMax => [SMaxB, SMaxW, SMaxD, SMaxQ],
            IntOp::UMin => [UMinB, UMinW, UMinD, UMinQ],
            IntOp::UMax => [UMaxB, UMaxW, UMaxD, UMaxQ],
        };
        Some(self.map(by_lane_size[log2(a.lane)], None, [a, b]))
    }

    fn in_wider_lanes(&mut self, op: IntOp, bits: u32, a: Val, b: Val) -> Val {
        let [x, y] = [a, b].map(|operand| self.resize_int(operand, a.ty.with_int(bits), op == IntOp::AShr));
        let result = self.int(op, x, y);
        self.resize_int(result, a.ty, false)
    }

    /// The product of `i64` lanes that hold numbers of 32 bits.
    pub(crate) fn multiply_low_halves(&mut self, a: Val, b: Val, is_signed: bool) -> Val {
        if a.lane == 8 {
            self.map(if is_signed { MulDq } else { MulUdq }, None, [a, b])
        } else {
            self.int(IntOp::Mul, a, b)
        }
    }

    fn multiply_quadwords(&mut self, a: Val, b: Val) -> Val {
        for (extension, multiply) in [(SxDq, MulDq), (ZxDq, MulUdq)] {
            let is_extended = |part: Value| self.function[part].op == Op::Simd(extension, None);
            if [a, b].iter().flat_map(|&factor| self.parts(factor)).all(is_extended) {
                return self.map(multiply, None, [a, b]);
            }
        }
        let [high_a, high_b] = [a, b].map(|factor| self.map(ShrQ, Some(32), [factor]));
        let [low, left, right] = [[a, b], [high_a, b], [a, high_b]].map(|factors| self.map(MulUdq, None, factors));
        let middle = self.map(AddQ, None, [left, right]);
        let high = self.map(ShlQ, Some(32), [middle]);
        self.map(AddQ, None, [low, high])
    }

    fn packed_shift(&mut self, op: IntOp, a: Val, counts: Val) -> Val {
        if op == IntOp::AShr && a.lane == 8 && !self.target.has_avx512() {
            // A negative number shifts as its complement does.
            let zero = self.zero(a.ty);
            let sign = self.compare(IntCond::Slt, a, zero).retyped(a.ty);
            let magnitude = self.int(IntOp::Xor, a, sign);
            let shifted = self.int(IntOp::LShr, magnitude, counts);
            return self.int(IntOp::Xor, shifted, sign);
        }
        let (by_constant, by_lane): ([Simd; 3], [Simd; 2]) = match op {
            IntOp::Shl => ([ShlW, ShlD, ShlQ], [ShlEachD, ShlEachQ]),
            IntOp::LShr => ([ShrW, ShrD, ShrQ], [ShrEachD, ShrEachQ]),
            _ => ([SarW, SarD, SarQ], [SarEachD, SarEachQ]),
        };
        let uniform = self.known_lanes(counts).filter(|lanes| lanes.iter().all(|&count| count == lanes[0]));
        match uniform {
            Some(lanes) if a.lane >= 2 => self.map(by_constant[log2(a.lane) - 1], Some(lanes[0] as u8), [a]),
            Some(lanes) if op != IntOp::AShr && lanes[0] < 8 => {
                let shifted = self.map(by_constant[0], Some(lanes[0] as u8), [a]);
                self.int_with(IntOp::And, shifted, if op == IntOp::Shl { 0xff << lanes[0] } else { 0xff >> lanes[0] })
            }
            _ if a.lane >= 4 => self.map(by_lane[log2(a.lane) - 2], None, [a, counts]),
            _ => self.in_wider_lanes(op, 32, a, counts),
        }
    }
}
