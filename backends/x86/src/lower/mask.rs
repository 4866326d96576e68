//! Comparisons, choices, and the masks between them.
//!
//! With AVX-512 a comparison writes a mask register, which is at once expanded into lanes. A user that wants the mask
//! register looks through the expansion, which then dies, so everything else is the same for both targets.

use terrace_native::internal::lower::*;

use super::lanes::Lane;
use super::{Builder, Parts};
use crate::machine::log2;
use crate::simd::Simd::{self, *};
use crate::ssa::{Alu, Op, Part, Value};

const EXPAND: [Simd; 4] = [FromKB, FromKW, FromKD, FromKQ];

impl Builder {
    /// `mask` with lanes of `lane` bytes.
    pub(super) fn mask_as(&mut self, mask: Val, lane: u8) -> Val {
        if mask.lane == lane {
            return mask;
        } else if let Some(known) = self.known_lanes(mask) {
            let lanes: Vec<Val> = known.into_iter().map(|bit| self.ints(Type::I1, bit as i64)).collect();
            return self.gather_lanes_at(mask.ty, lane, &lanes);
        }
        let (parts, (width, count)) = (self.parts(mask), self.packing(mask.ty, lane));
        self.at_definition(&parts, |b| {
            if !b.target.has_avx512() || count > 1 || parts.len() > 1 {
                return b.resize_lanes(mask, mask.ty, lane, true);
            }
            let register = b.mask_register(parts[0], mask.lane, b.width(mask));
            let expanded = b.simd(EXPAND[log2(lane)], width, &[register]);
            b.val(mask.ty, lane, &[expanded])
        })
    }

    /// Two values of one type at one lane size. Only masks can differ in it.
    pub(super) fn same_lanes(&mut self, a: Val, b: Val) -> [Val; 2] {
        let lane = if self.function[self.part(a, 0)].op.is_constant() { b.lane } else { a.lane };
        [self.mask_as(a, lane), self.mask_as(b, lane)]
    }

    /// The value that `val` is the exclusive or of with `constant`, which is held alike.
    pub(super) fn without_xor(&mut self, val: Val, constant: Val) -> Option<Val> {
        let undo = |(part, constant): (Value, Value)| {
            let node = &self.function[part];
            (node.op == Op::Simd(Xor, None) && node.args[1] == constant).then(|| node.args[0])
        };
        let parts: Parts = self.parts(val).into_iter().zip(self.parts(constant)).map(undo).collect::<Option<_>>()?;
        Some(self.val(val.ty, val.lane, &parts))
    }

    /// The mask that `mask` was made from by turning every lane over.
    pub(super) fn complement_of(&mut self, mask: Val) -> Option<Val> {
        let first = &self.function[self.part(mask, 0)];
        let ones = *first.args.get(1).filter(|_| first.op == Op::Simd(Xor, None))?;
        let bytes = self
            .function
            .as_bytes(ones)?
            .get(..(mask.ty.count() * usize::from(mask.lane)).min(self.width(mask).into()))?;
        bytes.iter().all(|&byte| byte == 0xff).then_some(())?;
        let ones = self.val(mask.ty, mask.lane, &Parts::from_elem(ones, mask.len as usize));
        self.without_xor(mask, ones)
    }

    /// The mask register for one part of a mask.
    pub(super) fn mask_register(&mut self, part: Value, lane: u8, width: u8) -> Value {
        if self.function[part].op == Op::Simd(EXPAND[log2(lane)], None) {
            return self.function[part].args[0];
        }
        self.at_definition(&[part], |b| b.simd([ToKB, ToKW, ToKD, ToKQ][log2(lane)], width, &[part]))
    }

    /// What masked instructions take for one part of a mask.
    pub(super) fn mask_operand(&mut self, part: Value, lane: u8, width: u8) -> Value {
        if self.target.has_avx512() { self.mask_register(part, lane, width) } else { part }
    }

    pub(crate) fn compare(&mut self, cond: IntCond, a: Val, b: Val) -> Val {
        let ty = a.ty.with_int(1);
        if a.is_packed() {
            let [a, b] = self.same_lanes(a, b);
            let narrowed =
                self.compare_with_bound(cond, a, b).or_else(|| self.compare_with_bound(cond.swapped(), b, a));
            return narrowed.unwrap_or_else(|| self.compare_packed(cond, a, b).retyped(ty));
        } else if ty.lanes.is_some() {
            return self.by_lane(ty, [a, b], |builder, [a, b]| builder.compare(cond, a, b));
        } else if a.ty.bits() > 64 {
            return self.compare_wide(cond, a, b);
        } else if cond == IntCond::Ult
            && (self.part(a, 0) == self.part(b, 0) || self.function.as_int(self.part(b, 0)) == Some(0))
        {
            // Wide arithmetic asks this for the carry out of a sum with zero.
            return self.zero(ty);
        }
        let result = self.compare_words(cond, a.ty.bits(), self.part(a, 0), self.part(b, 0));
        self.scalar(ty, result)
    }

    /// Compares small 64-bit constants with one bound in 32-bit lanes, after clamping the bound. This is how the mask
    /// for the tail of a loop is made.
    fn compare_with_bound(&mut self, cond: IntCond, constants: Val, bounds: Val) -> Option<Val> {
        if constants.ty.bits() != 64 || !cond.is_signed() {
            return None;
        }
        let is_small = |&bits: &u64| signed(bits, 64).unsigned_abs() < i32::MAX as u64;
        self.known_lanes(constants).filter(|known| known.iter().all(is_small))?;
        let bound = self.splatted(bounds)?;
        let bound = self.int_with(IntOp::SMin, bound, i32::MAX.into());
        let bound = self.int_with(IntOp::SMax, bound, i32::MIN.into());
        let (ty, bound) = (constants.ty.with_int(32), self.resize_int(bound, Type::I32, true));
        let (constants, bounds) = (self.resize_int(constants, ty, true), self.splat(ty, bound));
        Some(self.compare(cond, constants, bounds))
    }

    fn compare_packed(&mut self, cond: IntCond, a: Val, b: Val) -> Val {
        let size = log2(a.lane);
        let lanes = a.ty.with_int(8 * u32::from(a.lane));
        let (a, b) = (a.retyped(lanes), b.retyped(lanes));
        if self.target.has_avx512() {
            let forms = if cond.is_signed() { [KCmpB, KCmpW, KCmpD, KCmpQ] } else { [KCmpUB, KCmpUW, KCmpUD, KCmpUQ] };
            use IntCond::{Eq, Ne, Uge, Ugt, Ule, Ult};
            let predicates = [(Eq, 0), (Ult, 1), (Ule, 2), (Ne, 4), (Uge, 5), (Ugt, 6)];
            let predicate = predicates.into_iter().find(|row| row.0 == cond.unsigned()).map(|row| row.1);
            let registers = self.map(forms[size], predicate, [a, b]);
            return self.map(EXPAND[size], None, [registers]);
        }
        match cond {
            IntCond::Eq => self.map([EqB, EqW, EqD, EqQ][size], None, [a, b]),
            IntCond::Sgt => self.map([GtB, GtW, GtD, GtQ][size], None, [a, b]),
            IntCond::Uge | IntCond::Ule if a.lane < 8 => {
                let extreme = self.int(if cond == IntCond::Uge { IntOp::UMax } else { IntOp::UMin }, a, b);
                self.compare_packed(IntCond::Eq, extreme, a)
            }
            IntCond::Ugt => {
                let [a, b] = [a, b].map(|operand| self.int_with(IntOp::Xor, operand, 1 << (lanes.bits() - 1)));
                self.compare_packed(IntCond::Sgt, a, b)
            }
            IntCond::Slt | IntCond::Ult => self.compare_packed(cond.swapped(), b, a),
            _ => {
                let opposite = self.compare_packed(cond.negated(), a, b);
                self.int_with(IntOp::Xor, opposite, -1)
            }
        }
    }

    pub(crate) fn compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        let ty = a.ty.with_int(1);
        if a.ty.scalar.is_half() {
            let [a, b] = [a, b].map(|operand| self.resize_float(operand, ty.with(Scalar::F32)));
            return self.compare_floats(cond, a, b);
        }
        let bytes = (a.ty.bits() / 8) as u8;
        let compare = |b: &mut Builder, width, args: [Value; 2]| match a.is_packed() {
            true => b.compare_float_lanes(cond, bytes, width, &args),
            false => b.pure(Op::FloatCompare(cond), Part::int(bytes), &args),
        };
        self.zip([a, b], compare).retyped(ty)
    }

    fn compare_float_lanes(&mut self, cond: FloatCond, lane: u8, width: u8, args: &[Value]) -> Value {
        if !self.target.has_avx512() {
            return self.simd_with(if lane == 4 { CmpPs } else { CmpPd }, Some(cond as u8), width, args);
        }
        let register = self.simd_with(if lane == 4 { KCmpPs } else { KCmpPd }, Some(cond as u8), width, args);
        self.simd(EXPAND[log2(lane)], width, &[register])
    }

    /// Chooses `yes` where `condition` holds. The condition has their number of lanes, or is a scalar.
    pub(crate) fn select(&mut self, condition: Val, yes: Val, no: Val) -> Val {
        let [yes, no] = self.same_lanes(yes, no);
        if let Some(known) = self.known_lanes(condition).filter(|known| known.iter().all(|&bit| bit == known[0])) {
            return if known[0] == 0 { no } else { yes };
        } else if condition.ty.lanes.is_none() {
            return self.select_whole(self.part(condition, 0), yes, no);
        } else if !yes.is_packed() {
            return self.by_lane(yes.ty, [condition, yes, no], |b, [condition, yes, no]| b.select(condition, yes, no));
        }
        let (condition, yes, no) = self.complement_of(condition).map_or((condition, yes, no), |it| (it, no, yes));
        let mask = self.mask_as(condition, yes.lane);
        self.zip([no, yes, mask], |b, width, args| b.blend(yes.lane, width, args))
    }

    fn select_whole(&mut self, condition: Value, yes: Val, no: Val) -> Val {
        if !yes.is_packed() && !yes.ty.scalar.is_native_float() {
            return self.zip([yes, no], |b, _, [yes, no]| b.select_word(condition, yes, no));
        }
        let node = self.function[condition].clone();
        let (mask, lane) = match node.op {
            Op::FloatCompare(cond) if !yes.is_packed() && 8 * u32::from(node.part.bytes) == yes.ty.bits() => {
                (self.compare_float_lanes(cond, node.part.bytes, 16, &node.args), node.part.bytes)
            }
            _ => {
                let (zero, width) = (self.word(0), self.width(yes));
                let mask = self.at_definition(&[condition], |b| {
                    let ones = b.alu(Alu::Sub, 8, zero, condition);
                    b.broadcast(ones, Lane::int(8), width)
                });
                (mask, 8)
            }
        };
        self.zip([no, yes], |b, width, [no, yes]| b.blend(lane, width, [no, yes, mask]))
    }

    /// The instruction for `yes < no ? yes : no` or `yes > no ? yes : no` on floats, if a blend is one of those.
    fn as_extreme(&self, lane: u8, [no, yes, mask]: [Value; 3]) -> Option<Simd> {
        let node = &self.function[mask];
        let (forms, cond) = match (node.op, lane) {
            (Op::Simd(CmpPs, Some(cond)), 4) => ([MinPs, MaxPs], cond),
            (Op::Simd(CmpPd, Some(cond)), 8) => ([MinPd, MaxPd], cond),
            _ => return None,
        };
        let is_greater = [FloatCond::Olt, FloatCond::Ogt].iter().position(|&strict| strict as u8 == cond)?;
        let is_swapped = [[yes, no], [no, yes]].iter().position(|operands| node.args[..] == *operands)?;
        Some(forms[is_greater ^ is_swapped])
    }

    fn blend(&mut self, lane: u8, width: u8, [no, yes, mask]: [Value; 3]) -> Value {
        let is_zero = |value| self.function.as_bytes(value).is_some_and(|bytes| bytes.iter().all(|&byte| byte == 0));
        if let Some(extreme) = self.as_extreme(lane, [no, yes, mask]) {
            return self.simd(extreme, width, &[yes, no]);
        } else if is_zero(no) && !self.target.has_avx512() {
            return self.simd(And, width, &[mask, yes]);
        } else if is_zero(yes) && !self.target.has_avx512() {
            return self.simd(AndNot, width, &[mask, no]);
        }
        let forms = match self.target.has_avx512() {
            true => [KBlendB, KBlendW, KBlendD, KBlendQ],
            false => [BlendB, BlendB, BlendPs, BlendPd],
        };
        let mask = self.mask_operand(mask, lane, width);
        self.simd(forms[log2(lane)], width, &[no, yes, mask])
    }
}
