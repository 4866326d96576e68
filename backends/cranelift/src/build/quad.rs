//! `f128`. The compiler's runtime computes with it, except on s390x, which has instructions and so no such functions.

use super::*;

impl Builder<'_> {
    /// An `f128` whose one part is a register of that type, and not two words.
    fn joined(&mut self, val: Val) -> Val {
        let (low, high) = (self.part(val, 0), self.part(val, 1));
        let bits = self.ins().iconcat(low, high);
        let quad = self.ins().bitcast(types::F128, ir::MemFlagsData::new(), bits);
        self.val(val.ty, 0, &[quad])
    }

    fn split(&mut self, quad: Value) -> Val {
        let bits = self.ins().bitcast(types::I128, ir::MemFlagsData::new(), quad);
        let (low, high) = self.ins().isplit(bits);
        self.val(Type::of(Scalar::F128), 0, &[low, high])
    }

    pub(super) fn quad_float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        if !self.is_s390x() || !matches!(op, FloatOp::Add | FloatOp::Sub | FloatOp::Mul | FloatOp::Div) {
            return self.long_float(op, a, b);
        }
        let [a, b] = [a, b].map(|operand| self.joined(operand));
        let result = self.native_float(op, a, b);
        self.split(self.part(result, 0))
    }

    pub(super) fn compare_quads(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        if !self.is_s390x() {
            return self.long_compare_floats(cond, a, b);
        }
        let [a, b] = [a, b].map(|operand| self.joined(operand));
        self.compare_native(cond, a, b)
    }

    pub(super) fn resize_quad(&mut self, val: Val, ty: Type) -> Val {
        if self.is_s390x() && ty.scalar.is_native_float() {
            let quad = self.joined(val);
            self.zip([quad], |b, [quad]| b.ins().fdemote(scalar_type(ty), quad)).retyped(ty)
        } else if self.is_s390x() && val.ty.scalar.is_native_float() {
            let narrow = self.part(val, 0);
            let quad = self.ins().fpromote(types::F128, narrow);
            self.split(quad)
        } else {
            self.long_resize_float(val, ty)
        }
    }
}
