//! Floating-point operations that are made of others or of calls.
//!
//! `f16` and `bf16` are computed in `f32`, which has enough bits to round only once.

use super::*;

/// The C library's name for the function on `ty` that is `name` on doubles.
fn library_name(name: &str, ty: Type) -> String {
    let suffix = match ty.scalar {
        Scalar::F32 => "f",
        Scalar::F80 => "l",
        Scalar::F128 => "f128",
        _ => "",
    };
    format!("{name}{suffix}")
}

impl<B: Build + ?Sized> FloatMath for B {}

/// What any builder can do with floats.
pub trait FloatMath: Build {
    /// Does an operation on halves in `f32`.
    fn widened<const N: usize>(&mut self, operands: [Val; N], build: impl FnOnce(&mut Self, [Val; N]) -> Val) -> Val {
        let ty = operands[0].ty;
        if !ty.scalar.is_half() {
            return build(self, operands);
        }
        let operands = operands.map(|operand| self.resize_float(operand, ty.with(Scalar::F32)));
        let result = build(self, operands);
        self.resize_float(result, ty)
    }

    /// Turns a result that was rounded to nearest into one that is rounded to odd: truncated, with its last bit set if
    /// anything was lost. Rounding that to a much narrower type is as good as rounding the exact result.
    fn make_odd(&mut self, nearest: Val, inexact: Val, overshot: Val) -> Val {
        let ty = nearest.ty.with_int(nearest.ty.bits());
        let bits = self.bitcast(nearest, ty);
        let [inexact, overshot] = [inexact, overshot].map(|flag| self.resize_int(flag, ty, false));
        let truncated = self.int(IntOp::Sub, bits, overshot);
        let odd = self.int(IntOp::Or, truncated, inexact);
        self.bitcast(odd, nearest.ty)
    }

    /// Applies a function of the C math library, named as for doubles, to each lane.
    fn math<const N: usize>(&mut self, name: &str, operands: [Val; N]) -> Val {
        self.widened(operands, |b, operands| {
            let ty = operands[0].ty;
            let name = library_name(name, ty);
            b.by_lane(ty, operands, |b, lanes| b.call_library(&name, &lanes, ty.element()))
        })
    }

    /// Raises `base` to an integer power, which may be one scalar for all lanes.
    fn power(&mut self, base: Val, exponent: Val) -> Val {
        let doubles = if base.ty.scalar.is_long() { base.ty } else { base.ty.with(Scalar::F64) };
        let exponent = self.int_to_float(exponent, exponent.ty.with(doubles.scalar), true);
        let exponent = if exponent.ty == doubles { exponent } else { self.splat(doubles, exponent) };
        let operands = [self.resize_float(base, doubles), exponent];
        let result = self.math("pow", operands);
        self.resize_float(result, base.ty)
    }

    /// `val` times 2 to the power of `exponent`, which is one scalar for all lanes.
    fn scale(&mut self, val: Val, exponent: Val) -> Val {
        let exponent = self.resize_int(exponent, exponent.ty.with_int(exponent.ty.bits().max(32)), true);
        let exponent = self.int_with(IntOp::SMin, exponent, i32::MAX.into());
        let exponent = self.int_with(IntOp::SMax, exponent, i32::MIN.into());
        let exponent = self.resize_int(exponent, Type::I32, true);
        self.widened([val], |b, [val]| {
            let name = &library_name("ldexp", val.ty);
            b.by_lane(val.ty, [val], |b, [lane]| b.call_library(name, &[lane, exponent], lane.ty))
        })
    }

    /// The fraction of `val`, and its exponent as `ty`.
    fn split_exponent(&mut self, val: Val, ty: Type) -> [Val; 2] {
        let (slot, mut exponents) = (self.scratch(4), Vec::new());
        let fraction = self.widened([val], |b, [val]| {
            let name = &library_name("frexp", val.ty);
            b.by_lane(val.ty, [val], |b, [lane]| {
                let fraction = b.call_library(name, &[lane, slot], lane.ty);
                let exponent = b.load(Type::I32, slot, false);
                exponents.push(b.resize_int(exponent, ty.element(), true));
                fraction
            })
        });
        [fraction, self.gather_lanes(ty, &exponents)]
    }

    /// `a * b + c` for floats narrower than `f64`, in which their product is exact. It is rounded once.
    fn fma_in_doubles(&mut self, a: Val, b: Val, c: Val) -> Val {
        let [x, y, z] = [a, b, c].map(|operand| self.resize_float(operand, a.ty.with(Scalar::F64)));
        let product = self.float(FloatOp::Mul, x, y);
        let sum = self.add_to_odd(product, z);
        self.resize_float(sum, a.ty)
    }

    /// The sum of two doubles, rounded to odd.
    fn add_to_odd(&mut self, a: Val, b: Val) -> Val {
        let sum = self.float(FloatOp::Add, a, b);
        let b_part = self.float(FloatOp::Sub, sum, a);
        let a_part = self.float(FloatOp::Sub, sum, b_part);
        let (a_error, b_error) = (self.float(FloatOp::Sub, a, a_part), self.float(FloatOp::Sub, b, b_part));
        let error = self.float(FloatOp::Add, a_error, b_error);
        let (outward, zero) = (self.float(FloatOp::Mul, error, sum), self.zero(a.ty));
        let inexact = self.compare_floats(FloatCond::One, error, zero);
        let overshot = self.compare_floats(FloatCond::Olt, outward, zero);
        self.make_odd(sum, inexact, overshot)
    }

    /// Rounds an `f32` or `f64` to the nearest whole number, and a tie away from zero.
    fn round_away(&mut self, val: Val) -> Val {
        // Adding a whole half would carry the number just below a half up to one.
        let bits = if val.ty.bits() == 32 { 0.5f32.next_down().to_bits().into() } else { 0.5f64.next_down().to_bits() };
        let almost_half = self.constant(val.ty, &[bits]);
        let away = self.copy_sign(almost_half, val);
        let sum = self.float(FloatOp::Add, val, away);
        self.round(Rounding::TowardZero, sum)
    }
}
