//! `f80` and `f128`, which are held as integers of their width.
//!
//! The x87 computes with `f80`. Its stack is empty between operations, so the register allocator need not know of it:
//! operands and results pass through memory. The compiler's runtime computes with `f128`.

use iced_x86::Code;
use terrace_native::lower::*;

use super::Builder;
use crate::ssa::{Op, Part};

const F80: Type = Type::of(Scalar::F80);
const SINGLE: Type = Type::of(Scalar::F32);

/// The letters by which the runtime's functions name a float.
fn mode(ty: Type) -> &'static str {
    match ty.scalar {
        Scalar::F32 => "sf",
        Scalar::F64 => "df",
        Scalar::F80 => "xf",
        _ => "tf",
    }
}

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

    pub(super) fn long_float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        let (code, name) = match op {
            FloatOp::Add => (Code::Faddp_sti_st0, "__addtf3"),
            FloatOp::Sub => (Code::Fsubp_sti_st0, "__subtf3"),
            FloatOp::Mul => (Code::Fmulp_sti_st0, "__multf3"),
            FloatOp::Div => (Code::Fdivp_sti_st0, "__divtf3"),
            FloatOp::MinAny | FloatOp::MinNum => return self.math("fmin", [a, b]),
            FloatOp::MaxAny | FloatOp::MaxNum => return self.math("fmax", [a, b]),
            FloatOp::Minimum => return self.math("fminimum", [a, b]),
            FloatOp::Maximum => return self.math("fmaximum", [a, b]),
        };
        if a.ty != F80 {
            return self.call_library(name, &[a, b], a.ty);
        }
        self.push(a);
        self.push(b);
        self.x87(code, None);
        self.pop(F80)
    }

    pub(super) fn long_compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        use FloatCond::*;
        // A bit for each outcome that `cond` holds for: greater, less, equal, unordered.
        let outcomes = match cond {
            Ogt => 0b0001,
            Olt => 0b0010,
            One => 0b0011,
            Oeq => 0b0100,
            Oge => 0b0101,
            Ole => 0b0110,
            Ord => 0b0111,
            Uno => 0b1000,
            Ugt => 0b1001,
            Ult => 0b1010,
            Une => 0b1011,
            Ueq => 0b1100,
            Uge => 0b1101,
            Ule => 0b1110,
        };
        let [low, high] = if a.ty == F80 { self.compare_on_stack(a, b) } else { self.compare_in_runtime(a, b) };
        let (doubled, outcomes) = (self.int(IntOp::Add, high, high), self.ints(Type::I32, outcomes));
        let outcome = self.int(IntOp::Or, doubled, low);
        let holds = self.int(IntOp::LShr, outcomes, outcome);
        self.resize_int(holds, Type::I1, false)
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

    /// The same for `f128`. Both functions give the sign of `a - b`. For a NaN the first is negative, the second positive.
    fn compare_in_runtime(&mut self, a: Val, b: Val) -> [Val; 2] {
        let [pessimistic, optimistic] = ["__getf2", "__letf2"].map(|name| self.call_library(name, &[a, b], Type::I32));
        let zero = self.zero(Type::I32);
        let at_most = self.compare(IntCond::Sle, pessimistic, zero);
        let at_least = self.compare(IntCond::Sge, optimistic, zero);
        let flags = [self.compare(IntCond::Slt, pessimistic, zero), self.int(IntOp::And, at_most, at_least)];
        flags.map(|flag| self.resize_int(flag, Type::I32, false))
    }

    pub(super) fn long_fma(&mut self, a: Val, b: Val, c: Val) -> Val {
        self.math("fma", [a, b, c])
    }

    pub(super) fn long_sqrt(&mut self, val: Val) -> Val {
        if val.ty != F80 {
            return self.math("sqrt", [val]);
        }
        self.push(val);
        self.x87(Code::Fsqrt, None);
        self.pop(F80)
    }

    pub(super) fn long_round(&mut self, rounding: Rounding, val: Val) -> Val {
        let name = match rounding {
            Rounding::NearestEven => "rint",
            Rounding::Down => "floor",
            Rounding::Up => "ceil",
            Rounding::TowardZero => "trunc",
            Rounding::NearestAway => "round",
        };
        self.math(name, [val])
    }

    /// Applies `op` to the top word of `val` and to what `operand` makes of its sign bit.
    fn with_sign(&mut self, val: Val, op: IntOp, operand: impl FnOnce(&mut Self, i64) -> Val) -> Val {
        let (mut words, operand) = (self.words(val), operand(self, 1 << (val.ty.bits() - 65)));
        words[1] = self.int(op, words[1], operand);
        self.of_words(val.ty, &words)
    }

    pub(super) fn long_negate(&mut self, val: Val) -> Val {
        self.with_sign(val, IntOp::Xor, |b, sign| b.ints(Type::I64, sign))
    }

    pub(super) fn long_magnitude(&mut self, val: Val) -> Val {
        self.with_sign(val, IntOp::And, |b, sign| b.ints(Type::I64, !sign))
    }

    pub(super) fn long_copy_sign(&mut self, val: Val, signed: Val) -> Val {
        let (magnitude, top) = (self.long_magnitude(val), self.words(signed)[1]);
        self.with_sign(magnitude, IntOp::Or, |b, sign| b.int_with(IntOp::And, top, sign))
    }

    pub(super) fn long_resize_float(&mut self, val: Val, ty: Type) -> Val {
        if val.ty == ty {
            val
        } else if val.ty.scalar.is_half() {
            let single = self.resize_float(val, SINGLE);
            self.long_resize_float(single, ty)
        } else if ty.scalar.is_half() {
            let nearest = self.long_resize_float(val, SINGLE);
            let back = self.long_resize_float(nearest, val.ty);
            let [rounded, exact] = [back, val].map(|it| self.long_magnitude(it));
            let [inexact, overshot] =
                [FloatCond::One, FloatCond::Ogt].map(|it| self.long_compare_floats(it, rounded, exact));
            let odd = self.make_odd(nearest, inexact, overshot);
            self.resize_float(odd, ty)
        } else if val.ty.bits().max(ty.bits()) == F80.bits() {
            self.push(val);
            self.pop(ty)
        } else {
            let way = if val.ty.bits() < ty.bits() { "extend" } else { "trunc" };
            self.call_library(&format!("__{way}{}{}2", mode(val.ty), mode(ty)), &[val], ty)
        }
    }

    pub(super) fn long_int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if val.ty.bits() > 128 {
            return self.unsupported(ty, "a conversion between `f80` or `f128` and more than 128 bits");
        } else if ty == F80 && val.ty.bits() < 64 + u32::from(signed) {
            let word = self.resize_int(val, Type::I64, signed);
            self.push(word);
            return self.pop(ty);
        }
        let wide = self.resize_int(val, val.ty.with_int(128), signed);
        self.call_library(&format!("__float{}ti{}", if signed { "" } else { "un" }, mode(ty)), &[wide], ty)
    }

    pub(super) fn long_float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        let whole = if ty.bits() > 128 {
            return self.unsupported(ty, "a conversion between `f80` or `f128` and more than 128 bits");
        } else if val.ty == F80 && ty.bits() < 64 + u32::from(signed) {
            self.push(val);
            self.pop(Type::I64)
        } else {
            let name = format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(val.ty));
            self.call_library(&name, &[val], ty.with_int(128))
        };
        self.resize_int(whole, ty, signed)
    }
}
