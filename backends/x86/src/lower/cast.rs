//! Conversions between types with the same number of lanes.

use terrace_native::internal::lower::*;

use super::shuffle::Bytes;
use super::{Builder, Parts};
use crate::machine::log2;
use crate::simd::Simd::{self, *};
use crate::ssa::Value;

/// Whether every integer of the type is an `i32`, which the packed conversions work on.
fn fits_i32(ty: Type, signed: bool) -> bool {
    ty.bits() < 32 + u32::from(signed)
}

impl Builder {
    /// Extends or truncates integers.
    pub(crate) fn resize_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let lane = self.usual_lane(ty);
        if val.ty == ty {
            val
        } else if ty.lanes.is_none() {
            if val.ty.bits().max(ty.bits()) > 64 {
                return self.resize_wide(val, ty, signed);
            }
            match (self.part(val, 0), ty.bits() > val.ty.bits()) {
                (word, true) if !signed => self.scalar(ty, word),
                (word, true) => {
                    let word = self.sign_extend(word, val.ty.bits(), 8);
                    self.wrapped(ty, Parts::from_elem(word, 1))
                }
                (word, false) => self.wrapped(ty, Parts::from_elem(word, 1)),
            }
        } else if !val.is_packed() || lane == 0 || self.known_lanes(val).is_some() {
            self.by_lane(ty, [val], |b, [lane]| b.resize_int(lane, ty.element(), signed))
        } else if val.ty.is_mask() {
            let filled = self.mask_as(val, lane).retyped(ty);
            if signed { filled } else { self.int_with(IntOp::And, filled, 1) }
        } else if ty.is_mask() {
            let (bit, one) = (self.int_with(IntOp::And, val, 1), self.ints(val.ty, 1));
            self.compare(IntCond::Eq, bit, one)
        } else {
            self.resize_lanes(val, ty, lane, signed)
        }
    }

    /// Extends or truncates each lane of a packed vector to `lane` bytes.
    pub(super) fn resize_lanes(&mut self, val: Val, ty: Type, lane: u8, signed: bool) -> Val {
        let is_long = val.ty.count() * usize::from(val.lane) > 16;
        if lane < val.lane.min(4) && (is_long || val.ty.is_mask()) && !self.target.has_avx512() {
            return self.pack(val, lane).retyped(ty);
        } else if lane < val.lane {
            let (source, from, to) = (self.bytes_of(val), usize::from(val.lane), usize::from(lane));
            return self.rearrange(ty, lane, |byte| source.get(byte / to * from + byte % to));
        }
        let forms = if signed { [SxBw, SxBd, SxBq, SxWd, SxWq, SxDq] } else { [ZxBw, ZxBd, ZxBq, ZxWd, ZxWq, ZxDq] };
        let first_from_size = [0, 3, 5][log2(val.lane)];
        self.widen(forms[first_from_size + log2(lane / val.lane) - 1], val, ty, lane)
    }

    /// Truncates lanes to one or two bytes with the instructions that saturate, once nothing is left to saturate.
    fn pack(&mut self, mut val: Val, lane: u8) -> Val {
        const IN_ORDER: Option<u8> = Some(0b11_01_10_00);
        let is_mask = val.ty.is_mask();
        if val.lane == 8 {
            val = self.resize_lanes(val, if is_mask { val.ty } else { val.ty.with_int(32) }, 4, false);
        }
        if !is_mask {
            val = self.int_with(IntOp::And, val, (1 << (8 * lane)) - 1);
        }
        while val.lane > lane {
            let simd = if is_mask { [SPackWb, SPackDw] } else { [UPackWb, UPackDw] }[usize::from(val.lane / 4)];
            let parts: Parts = match self.parts(val)[..] {
                [only] => {
                    let high = if self.width(val) == 32 { self.chunk(only, 1) } else { only };
                    Parts::from_elem(self.simd(simd, 16, &[only, high]), 1)
                }
                ref parts => {
                    let pack = |pair: &[Value]| {
                        let mixed = self.simd(simd, 32, &[pair[0], pair[pair.len() - 1]]);
                        self.simd_with(PermuteQ, IN_ORDER, 32, &[mixed])
                    };
                    parts.chunks(2).map(pack).collect()
                }
            };
            val = self.val(val.ty, val.lane / 2, &parts);
        }
        val
    }

    /// Converts a packed vector with an instruction that makes lanes larger.
    fn widen(&mut self, simd: Simd, val: Val, ty: Type, lane: u8) -> Val {
        let (source, (width, count)) = (self.bytes_of(val), self.packing(ty, lane));
        let taken = usize::from(width / (lane / val.lane));
        let convert = |index| {
            let picks: Vec<_> = (index * taken..(index + 1) * taken).map(|byte| source.get(byte)).collect();
            let narrow = self.permute(&picks);
            self.simd(simd, width, &[narrow])
        };
        let parts: Parts = (0..count).map(convert).collect();
        self.val(ty, lane, &parts)
    }

    /// Converts a packed vector with an instruction that halves the lanes.
    fn narrow(&mut self, simd: Simd, immediate: Option<u8>, val: Val, ty: Type) -> Val {
        let halves = self.map(simd, immediate, [val]);
        let halves = Bytes { parts: self.parts(halves), each: usize::from(self.width(val) / 2) };
        self.rearrange(ty, val.lane / 2, |byte| halves.get(byte))
    }

    /// Extends or rounds floats.
    pub(crate) fn resize_float(&mut self, val: Val, ty: Type) -> Val {
        const TO_NEAREST: Option<u8> = Some(0);
        match (val.ty.scalar, ty.scalar, val.is_packed()) {
            (from, to, _) if from == to => val,
            (Scalar::F32, Scalar::F64, true) => self.widen(PsToPd, val, ty, 8),
            (Scalar::F64, Scalar::F32, true) => self.narrow(PdToPs, None, val, ty),
            (Scalar::F16, Scalar::F32, true) => self.widen(PhToPs, val, ty, 4),
            (Scalar::F32, Scalar::F16, true) => self.narrow(PsToPh, TO_NEAREST, val, ty),
            (Scalar::F32, Scalar::F64, false) => self.map(SsToSd, None, [val, val]).retyped(ty),
            (Scalar::F64, Scalar::F32, false) => self.map(SdToSs, None, [val, val]).retyped(ty),
            (Scalar::F16, Scalar::F32, false) => {
                let bits = self.map(FromGprD, None, [val]);
                self.map(PhToPs, None, [bits]).retyped(ty)
            }
            (Scalar::F32, Scalar::F16, false) => {
                let bits = self.map(PsToPh, TO_NEAREST, [val]);
                self.map(ExtractW, Some(0), [bits]).retyped(ty)
            }
            _ => self.resize_half(val, ty),
        }
    }

    pub(crate) fn int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let is_double = ty.scalar == Scalar::F64;
        if let Some(result) = self.unusual_int_to_float(val, ty, signed) {
            return result;
        } else if val.is_packed() && fits_i32(val.ty, signed) {
            let ints = self.resize_int(val, ty.with_int(32), signed);
            return if is_double { self.widen(DToPd, ints, ty, 8) } else { self.map(DToPs, None, [ints]).retyped(ty) };
        } else if val.lane == 4 && !val.ty.is_mask() {
            // Both halves of an unsigned number convert exactly, so their sum is rounded once.
            let halves = [self.int_with(IntOp::LShr, val, 16), self.int_with(IntOp::And, val, 0xffff)];
            let [high, low] = halves.map(|half| self.int_to_float(half, ty, true));
            let scale = if is_double { 65536f64.to_bits() } else { 65536f32.to_bits().into() };
            let scale = self.constant(ty, &[scale]);
            return self.fma(high, scale, low);
        } else if ty.lanes.is_some() {
            return self.by_lane(ty, [val], |b, [lane]| b.int_to_float(lane, ty.element(), signed));
        }
        // Merging into a fresh zero spares the instruction a false dependency.
        let (word, zero) = (self.resize_int(val, Type::I64, signed), self.zero(ty));
        let direct = self.map(if is_double { GprToSd } else { GprToSs }, None, [zero, word]);
        if signed || val.ty.bits() < 64 {
            return direct;
        }
        let (half, lost) = (self.int_with(IntOp::LShr, word, 1), self.int_with(IntOp::And, word, 1));
        let half = self.int(IntOp::Or, half, lost);
        let half = self.int_to_float(half, ty, true);
        let (doubled, zero) = (self.float(FloatOp::Add, half, half), self.zero(Type::I64));
        let is_large = self.compare(IntCond::Slt, word, zero);
        self.select(is_large, doubled, direct)
    }

    /// Rounds towards zero. The result is unspecified if it does not fit.
    pub(crate) fn float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let is_double = val.ty.scalar == Scalar::F64;
        let converted = if let Some(result) = self.unusual_float_to_int(val, ty, signed) {
            result
        } else if val.is_packed() && fits_i32(ty, signed) {
            let ints = ty.with_int(32);
            if is_double { self.narrow(PdToD, None, val, ints) } else { self.map(PsToD, None, [val]).retyped(ints) }
        } else if ty.lanes.is_some() {
            self.by_lane(ty, [val], |b, [lane]| b.float_to_int(lane, ty.element(), signed))
        } else if signed || ty.bits() < 64 {
            self.map(if is_double { SdToGpr } else { SsToGpr }, None, [val]).retyped(Type::I64)
        } else {
            // From 2^63 up the signed conversion gives just the top bit, and the excess supplies the others.
            let top = if is_double { 2f64.powi(63).to_bits() } else { 2f32.powi(63).to_bits().into() };
            let top = self.constant(val.ty, &[top]);
            let excess = self.float(FloatOp::Sub, val, top);
            let [direct, excess] = [val, excess].map(|val| self.float_to_int(val, ty, true));
            let is_large = self.int_with(IntOp::AShr, direct, 63);
            let excess = self.int(IntOp::And, excess, is_large);
            self.int(IntOp::Or, direct, excess)
        };
        self.resize_int(converted, ty, signed)
    }
}
