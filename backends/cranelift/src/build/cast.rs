//! Conversions between `f32`, `f64` and integers of up to 64 bits.

use super::*;

impl Builder<'_> {
    pub(super) fn resize_scalar(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if ty.bits() < val.ty.bits() {
            return self.wrapped(ty, self.part(val, 0));
        }
        let filled = self.filled(val, signed);
        let extended = self.resize_register(filled, scalar_type(ty), signed);
        if signed { self.wrapped(ty, extended) } else { self.val(ty, 0, &[extended]) }
    }

    /// Extends or truncates integers, if they are packed before and after. Constants are left to be folded by lane.
    pub(super) fn resize_packed_ints(&mut self, val: Val, ty: Type, signed: bool) -> Option<Val> {
        let lane = self.usual_lane(ty);
        Some(if !val.is_packed() || lane == 0 || self.known_lanes(val).is_some() {
            return None;
        } else if ty.is_mask() {
            let (bit, zero) = (self.int_with(IntOp::And, val, 1), self.zero(val.ty));
            self.compare(IntCond::Ne, bit, zero)
        } else if val.ty.is_mask() {
            let filled = self.mask_as(val, lane).retyped(ty);
            if signed { filled } else { self.map(ir::Opcode::Ineg, [filled]) }
        } else if let Some(scalar) = self.uniform(val) {
            let scalar = self.val(val.ty.element(), 0, &[scalar]);
            let resized = self.resize_scalar(scalar, ty.element(), signed);
            self.splat(ty, resized)
        } else {
            self.resize_lanes(val, lane, signed).retyped(ty)
        })
    }

    /// Converts `f32` to `f64`.
    pub(super) fn promote(&mut self, val: Val) -> Val {
        let ty = val.ty.with(Scalar::F64);
        if !val.is_packed() {
            return self.zip([val], |b, [single]| b.ins().fpromote(types::F64, single)).retyped(ty);
        }
        let pair = |first: usize| {
            let source = self.part(val, first / 4);
            let low = self.permute(types::F32X4, &[Some((source, first % 4)), Some((source, first % 4 + 1))]);
            self.ins().fvpromote_low(low)
        };
        let parts: Parts = (0..ty.count()).step_by(2).map(pair).collect();
        self.of_parts(ty, &parts)
    }

    /// Rounds `f64` to `f32`.
    pub(super) fn demote(&mut self, val: Val) -> Val {
        let ty = val.ty.with(Scalar::F32);
        if !val.is_packed() {
            return self.zip([val], |b, [double]| b.ins().fdemote(types::F32, double)).retyped(ty);
        }
        let pairs = self.zip([val], |b, [doubles]| b.ins().fvdemote(doubles));
        let picks: Vec<_> = (0..ty.count()).map(|index| Some((self.part(pairs, index / 2), index % 2))).collect();
        let parts: Parts = picks.chunks(4).map(|picks| self.permute(types::F32X4, picks)).collect();
        self.of_parts(ty, &parts)
    }

    pub(super) fn native_int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let bits = match self.usual_lane(ty) {
            0 => val.ty.bits().next_multiple_of(32),
            _ if val.ty.bits() <= ty.bits() => ty.bits(),
            _ => return self.by_lane(ty, [val], |b, [lane]| b.int_to_float(lane, ty.element(), signed)),
        };
        let (ints, register) = (self.resize_int(val, ty.with_int(bits), signed), self.layout(ty)[0]);
        // The signed conversion is never the slower one.
        let convert = |b: &mut Self, [int]: [Value; 1]| match signed || val.ty.bits() < bits {
            true => b.ins().fcvt_from_sint(register, int),
            false => b.ins().fcvt_from_uint(register, int),
        };
        self.zip([ints], convert).retyped(ty)
    }

    /// Uses the conversions that saturate, because the others trap where the dialect has poison.
    pub(super) fn native_float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let bits = match val.lane {
            0 => (ty.bits() + u32::from(!signed)).next_multiple_of(32).min(64),
            4 if ty.bits() <= 32 => 32,
            8 if !self.is_x86 => 64,
            _ => return self.by_lane(ty, [val], |b, [lane]| b.float_to_int(lane, ty.element(), signed)),
        };
        let register = self.layout(ty.with_int(bits))[0];
        let convert = |b: &mut Self, [float]: [Value; 1]| match signed || ty.bits() < bits {
            true if b.is_x86 && val.is_packed() => b.ins().x86_cvtt2dq(register, float),
            true => b.ins().fcvt_to_sint_sat(register, float),
            false => b.ins().fcvt_to_uint_sat(register, float),
        };
        let ints = self.zip([val], convert).retyped(ty.with_int(bits));
        self.resize_int(ints, ty, signed)
    }
}
