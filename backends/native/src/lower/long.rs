//! `f80` and `f128`, which are held as integers of their width, through the C library and the compiler's runtime.
//!
//! The runtime leaves to the processor what that has instructions for, and so must a builder.

use super::casts::{runtime_float_to_int, runtime_int_to_float};
use super::wide::RUNTIME_BITS;
use super::*;

const SINGLE: Type = Type::of(Scalar::F32);

/// The letters by which the runtime's functions name a float.
pub(super) fn mode(ty: Type) -> &'static str {
    match ty.scalar {
        Scalar::F32 => "sf",
        Scalar::F64 => "df",
        Scalar::F80 => "xf",
        _ => "tf",
    }
}

impl<B: Build + ?Sized> LongFloats for B {}

/// What any builder can do with scalar floats of more than 64 bits.
pub trait LongFloats: Build {
    /// A binary operation on `f128`s, or a minimum or maximum.
    fn long_float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        match op {
            FloatOp::Add => self.call_library("__addtf3", &[a, b], a.ty),
            FloatOp::Sub => self.call_library("__subtf3", &[a, b], a.ty),
            FloatOp::Mul => self.call_library("__multf3", &[a, b], a.ty),
            FloatOp::Div => self.call_library("__divtf3", &[a, b], a.ty),
            FloatOp::MinAny | FloatOp::MinNum => self.math("fmin", [a, b]),
            FloatOp::MaxAny | FloatOp::MaxNum => self.math("fmax", [a, b]),
            FloatOp::Minimum => self.math("fminimum", [a, b]),
            FloatOp::Maximum => self.math("fmaximum", [a, b]),
        }
    }

    /// Compares `f128`s.
    fn long_compare_floats(&mut self, cond: FloatCond, a: Val, b: Val) -> Val {
        // Both functions give the sign of `a - b`. For a NaN the first is negative, the second positive.
        let [pessimistic, optimistic] = ["__getf2", "__letf2"].map(|name| self.call_library(name, &[a, b], Type::I32));
        let zero = self.zero(Type::I32);
        let at_most = self.compare(IntCond::Sle, pessimistic, zero);
        let at_least = self.compare(IntCond::Sge, optimistic, zero);
        let flags = [self.compare(IntCond::Slt, pessimistic, zero), self.int(IntOp::And, at_most, at_least)];
        let flags = flags.map(|flag| self.resize_int(flag, Type::I32, false));
        self.holds_for(cond, flags)
    }

    /// Whether `cond` holds, given two `i32`s that are 1 for less and for equal. Both are if there is no order.
    fn holds_for(&mut self, cond: FloatCond, [low, high]: [Val; 2]) -> Val {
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
        let (doubled, outcomes) = (self.int(IntOp::Add, high, high), self.ints(Type::I32, outcomes));
        let outcome = self.int(IntOp::Or, doubled, low);
        let holds = self.int(IntOp::LShr, outcomes, outcome);
        self.resize_int(holds, Type::I1, false)
    }

    /// `a * b + c`, rounded once.
    fn long_fma(&mut self, a: Val, b: Val, c: Val) -> Val {
        self.math("fma", [a, b, c])
    }

    /// Rounds to a whole number.
    fn long_round(&mut self, rounding: Rounding, val: Val) -> Val {
        let name = match rounding {
            Rounding::NearestEven => "rint",
            Rounding::Down => "floor",
            Rounding::Up => "ceil",
            Rounding::TowardZero => "trunc",
            Rounding::NearestAway => "round",
        };
        self.math(name, [val])
    }

    /// Flips the sign.
    fn long_negate(&mut self, val: Val) -> Val {
        with_sign(self, val, IntOp::Xor, |b, sign| b.ints(Type::I64, sign))
    }

    /// Clears the sign.
    fn long_magnitude(&mut self, val: Val) -> Val {
        with_sign(self, val, IntOp::And, |b, sign| b.ints(Type::I64, !sign))
    }

    /// `val` with the sign of `signed`.
    fn long_copy_sign(&mut self, val: Val, signed: Val) -> Val {
        let (magnitude, top) = (self.long_magnitude(val), self.words(signed)[1]);
        with_sign(self, magnitude, IntOp::Or, |b, sign| b.int_with(IntOp::And, top, sign))
    }

    /// Extends or rounds a float.
    fn long_resize_float(&mut self, val: Val, ty: Type) -> Val {
        if val.ty == ty {
            val
        } else if val.ty.scalar.is_half() {
            let single = self.resize_float(val, SINGLE);
            self.resize_float(single, ty)
        } else if ty.scalar.is_half() {
            let nearest = self.resize_float(val, SINGLE);
            let back = self.resize_float(nearest, val.ty);
            let [rounded, exact] = [back, val].map(|it| self.long_magnitude(it));
            let [inexact, overshot] =
                [FloatCond::One, FloatCond::Ogt].map(|it| self.compare_floats(it, rounded, exact));
            let odd = self.make_odd(nearest, inexact, overshot);
            self.resize_float(odd, ty)
        } else {
            let way = if val.ty.bits() < ty.bits() { "extend" } else { "trunc" };
            self.call_library(&format!("__{way}{}{}2", mode(val.ty), mode(ty)), &[val], ty)
        }
    }

    /// Rounds an integer to the nearest float.
    fn long_int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if val.ty.bits() > RUNTIME_BITS {
            return self.unsupported(ty, "a conversion between `f80` or `f128` and more than 128 bits");
        }
        runtime_int_to_float(self, val, ty, signed)
    }

    /// Rounds towards zero.
    fn long_float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Val {
        if ty.bits() > RUNTIME_BITS {
            return self.unsupported(ty, "a conversion between `f80` or `f128` and more than 128 bits");
        }
        runtime_float_to_int(self, val, ty, signed)
    }
}

/// Applies `op` to the top word of `val` and to what `operand` makes of its sign bit.
fn with_sign<B: Build + ?Sized>(b: &mut B, val: Val, op: IntOp, operand: impl FnOnce(&mut B, i64) -> Val) -> Val {
    let (mut words, operand) = (b.words(val), operand(b, 1 << (val.ty.bits() - 65)));
    words[1] = b.int(op, words[1], operand);
    b.of_words(val.ty, &words)
}
