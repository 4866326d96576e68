//! `f80` and `f128`, which are held as integers of their width.
//!
//! The x87 computes with `f80`. Its stack is empty between operations, so the register allocator need not know of it:
//! operands and results pass through memory. All else is left to [`LongFloats`].

use iced_x86::Code;
use terrace_native::internal::lower::*;

use super::Builder;
use crate::ssa::{Op, Part};

const F80: Type = Type::of(Scalar::F80);

impl Builder {
    fn x87(&mut self, code: Code, memory: Option<Val>) {
        let address = memory.map(|memory| self.part(memory, 0));
        self.append(Op::X87(code), Part::WORD, address.as_slice());
    }

    /// Puts an `f32`, `f64`, `f80` or `i64` on the x87's stack.
    pub(super) fn push(&mut self, val: Val) {
        let slot = self.scratch(16);
        self.store(slot, val);
        let code = match val.ty.scalar {
            Scalar::F32 => Code::Fld_m32fp,
            Scalar::F64 => Code::Fld_m64fp,
            Scalar::F80 => Code::Fld_m80fp,
            _ => Code::Fild_m64int,
        };
        self.x87(code, Some(slot));
    }

    /// Takes the top of the x87's stack as one of the types of [`push`](Self::push).
    pub(super) fn pop(&mut self, ty: Type) -> Val {
        let code = match ty.scalar {
            Scalar::F32 => Code::Fstp_m32fp,
            Scalar::F64 => Code::Fstp_m64fp,
            Scalar::F80 => Code::Fstp_m80fp,
            _ => Code::Fisttp_m64int,
        };
        let slot = self.scratch(16);
        self.x87(code, Some(slot));
        self.load(ty, slot, false)
    }

    /// Whether `a` is less than `b`, and whether it is equal, as `i32`s. Both hold if the two are unordered.
    fn compare_on_stack(&mut self, a: Val, b: Val) -> [Val; 2] {
        self.push(b);
        self.push(a);
        let slot = self.scratch(16);
        self.x87(Code::Fucompp, None);
        self.x87(Code::Fnstsw_m2byte, Some(slot));
        let status = self.load(Type::I32.with_int(16), slot, false);
        let status = self.resize_int(status, Type::I32, false);
        [8, 14].map(|bit| {
            let flag = self.int_with(IntOp::LShr, status, bit);
            self.int_with(IntOp::And, flag, 1)
        })
    }

    pub(super) fn x87_float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        let code = match (a.ty, op) {
            (F80, FloatOp::Add) => Code::Faddp_sti_st0,
            (F80, FloatOp::Sub) => Code::Fsubp_sti_st0,
            (F80, FloatOp::Mul) => Code::Fmulp_sti_st0,
            (F80, FloatOp::Div) => Code::Fdivp_sti_st0,
            _ => return self.long_float(op, a, b),
        };
        self.push(a);
        self.push(b);
        self.x87(code, None);
        self.pop(F80)
    }

    pub(super) fn x87_compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        if a.ty != F80 {
            return self.long_compare_floats(cond, a, b);
        }
        let flags = self.compare_on_stack(a, b);
        self.holds_for(cond, flags)
    }

    pub(super) fn x87_sqrt(&mut self, val: Val) -> Val {
        if val.ty != F80 {
            return self.math("sqrt", [val]);
        }
        self.push(val);
        self.x87(Code::Fsqrt, None);
        self.pop(F80)
    }

    pub(super) fn x87_resize_float(&mut self, val: Val, ty: Type) -> Val {
        if !matches!([val.ty.bits(), ty.bits()], [32 | 64, 80] | [80, 32 | 64]) {
            return self.long_resize_float(val, ty);
        }
        self.push(val);
        self.pop(ty)
    }

    pub(super) fn x87_int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if ty != F80 || val.ty.bits() >= 64 + u32::from(signed) {
            return self.long_int_to_float(val, ty, signed);
        }
        let word = self.resize_int(val, Type::I64, signed);
        self.push(word);
        self.pop(ty)
    }

    pub(super) fn x87_float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if val.ty != F80 || ty.bits() >= 64 + u32::from(signed) {
            return self.long_float_to_int(val, ty, signed);
        }
        self.push(val);
        let whole = self.pop(Type::I64);
        self.resize_int(whole, ty, signed)
    }
}
