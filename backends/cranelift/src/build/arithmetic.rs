//! Sends each computation to the registers that can do it, or else splits it into lanes, words or wider floats.

use ir::Opcode;

use super::*;

fn sign_bit(ty: Type) -> u64 {
    1 << (ty.bits() - 1)
}

impl Arithmetic for Builder<'_> {
    fn int(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        if let Some(result) = a.is_packed().then(|| self.packed_op(op, a, b)).flatten() {
            result
        } else if a.ty.lanes.is_some() {
            self.by_lane(a.ty, [a, b], |builder, [a, b]| builder.int(op, a, b))
        } else if a.ty.bits() <= 64 {
            self.register_op(op, a, b)
        } else if let Some(cond) = op.chooses_first() {
            let is_first = self.compare(cond, a, b);
            self.select(is_first, a, b)
        } else {
            self.wide_op(op, a, b)
        }
    }

    fn multiply_high(&mut self, a: Val, b: Val) -> Val {
        self.map(Opcode::Umulhi, [a, b])
    }

    fn count(&mut self, count: Count, val: Val) -> Val {
        match (count, val.ty.bits()) {
            _ if val.ty.lanes.is_some() => self.by_lane(val.ty, [val], |b, [lane]| b.count(count, lane)),
            (Count::Ones, 32 | 64) => self.map(Opcode::Popcnt, [val]),
            (Count::LeadingZeros, 32 | 64) => self.map(Opcode::Clz, [val]),
            (Count::TrailingZeros, 32 | 64) => self.map(Opcode::Ctz, [val]),
            _ => self.count_in_words(count, val),
        }
    }

    fn compare(&mut self, cond: IntCond, a: Val, b: Val) -> Val {
        if a.ty.lanes.is_some() && !a.is_packed() {
            self.by_lane(a.ty.with_int(1), [a, b], |builder, [a, b]| builder.compare(cond, a, b))
        } else if a.ty.bits() > 64 {
            self.compare_wide(cond, a, b)
        } else {
            self.compare_registers(cond, a, b)
        }
    }

    fn float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        if a.ty.scalar.is_long() {
            return self.quad_float(op, a, b);
        }
        self.widened([a, b], |builder, [a, b]| builder.native_float(op, a, b))
    }

    fn compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        if a.ty.scalar.is_long() {
            return self.compare_quads(cond, a, b);
        }
        let ty = if a.ty.scalar.is_half() { a.ty.with(Scalar::F32) } else { a.ty };
        let [a, b] = [a, b].map(|operand| self.resize_float(operand, ty));
        self.compare_native(cond, a, b)
    }

    fn has_fma(&self) -> bool {
        self.isa.has_native_fma()
    }

    fn fma(&mut self, a: Val, b: Val, c: Val) -> Val {
        match a.ty.scalar {
            Scalar::F32 | Scalar::F64 if self.has_fma() => self.map(Opcode::Fma, [a, b, c]),
            Scalar::F64 | Scalar::F128 => self.math("fma", [a, b, c]),
            _ => self.fma_in_doubles(a, b, c),
        }
    }

    fn sqrt(&mut self, val: Val) -> Val {
        if val.ty.scalar.is_long() {
            return self.math("sqrt", [val]);
        }
        self.widened([val], |b, [val]| b.map(Opcode::Sqrt, [val]))
    }

    fn round(&mut self, rounding: Rounding, val: Val) -> Val {
        if val.ty.scalar.is_long() {
            return self.long_round(rounding, val);
        }
        self.widened([val], |b, [val]| b.round_native(rounding, val))
    }

    fn negate(&mut self, val: Val) -> Val {
        match val.ty.bits() {
            16 => self.float_bits(IntOp::Xor, val, sign_bit(val.ty)).retyped(val.ty),
            128 => self.long_negate(val),
            _ => self.map(Opcode::Fneg, [val]),
        }
    }

    fn magnitude(&mut self, val: Val) -> Val {
        match val.ty.bits() {
            16 => self.float_bits(IntOp::And, val, !sign_bit(val.ty)).retyped(val.ty),
            128 => self.long_magnitude(val),
            _ => self.map(Opcode::Fabs, [val]),
        }
    }

    fn copy_sign(&mut self, val: Val, signed: Val) -> Val {
        if val.ty.scalar.is_long() {
            return self.long_copy_sign(val, signed);
        } else if !val.is_packed() && !val.ty.scalar.is_half() {
            return self.map(Opcode::Fcopysign, [val, signed]);
        }
        let magnitude = self.float_bits(IntOp::And, val, !sign_bit(val.ty));
        let sign = self.float_bits(IntOp::And, signed, sign_bit(val.ty));
        let bits = self.int(IntOp::Or, magnitude, sign);
        self.bitcast(bits, val.ty)
    }

    fn resize_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if val.ty == ty {
            val
        } else if let Some(resized) = self.resize_packed_ints(val, ty, signed) {
            resized
        } else if ty.lanes.is_some() {
            self.by_lane(ty, [val], |b, [lane]| b.resize_int(lane, ty.element(), signed))
        } else if val.ty.bits().max(ty.bits()) > 64 {
            self.resize_wide(val, ty, signed)
        } else {
            self.resize_scalar(val, ty, signed)
        }
    }

    fn resize_float(&mut self, val: Val, ty: Type) -> Val {
        match (val.ty.scalar, ty.scalar) {
            (from, to) if from == to => val,
            (Scalar::F32, Scalar::F64) => self.promote(val),
            (Scalar::F64, Scalar::F32) => self.demote(val),
            (Scalar::F128, _) | (_, Scalar::F128) => self.resize_quad(val, ty),
            _ => self.resize_half(val, ty),
        }
    }

    fn int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if ty.scalar.is_long() {
            return self.long_int_to_float(val, ty, signed);
        }
        self.unusual_int_to_float(val, ty, signed).unwrap_or_else(|| self.native_int_to_float(val, ty, signed))
    }

    fn float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if val.ty.scalar.is_long() {
            return self.long_float_to_int(val, ty, signed);
        }
        self.unusual_float_to_int(val, ty, signed).unwrap_or_else(|| self.native_float_to_int(val, ty, signed))
    }
}
