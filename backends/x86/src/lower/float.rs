//! Floating-point arithmetic. `f16` and `bf16` are computed in `f32`, which has enough bits to round only once.

use super::{Builder, IntOp, Scalar, Type, Val};
use crate::simd::Simd::{self, *};
use crate::ssa::{FloatCond, Op, Part};

/// A binary operation on floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// Gives either operand if one is a NaN or both are zeros.
    MinAny,
    MaxAny,
    /// Ignores a NaN.
    MinNum,
    MaxNum,
    /// Propagates a NaN, and puts -0 below +0.
    Minimum,
    Maximum,
}

/// A way to round to an integer. The first four are numbered as in `vroundps`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    NearestAway,
}

/// `a * b + c`, `a * b - c`, `-(a * b) + c` and `-(a * b) - c`, each overwriting the addend and overwriting a factor.
const FUSED: [[[Simd; 4]; 2]; 4] = [
    [[Fmadd231Ps, Fmadd231Pd, Fmadd231Ss, Fmadd231Sd], [Fmadd213Ps, Fmadd213Pd, Fmadd213Ss, Fmadd213Sd]],
    [[Fmsub231Ps, Fmsub231Pd, Fmsub231Ss, Fmsub231Sd], [Fmsub213Ps, Fmsub213Pd, Fmsub213Ss, Fmsub213Sd]],
    [[Fnmadd231Ps, Fnmadd231Pd, Fnmadd231Ss, Fnmadd231Sd], [Fnmadd213Ps, Fnmadd213Pd, Fnmadd213Ss, Fnmadd213Sd]],
    [[Fnmsub231Ps, Fnmsub231Pd, Fnmsub231Ss, Fnmsub231Sd], [Fnmsub213Ps, Fnmsub213Pd, Fnmsub213Ss, Fnmsub213Sd]],
];

/// Chooses among the packed single, packed double, scalar single and scalar double forms.
fn form(ty: Type, forms: [Simd; 4]) -> Simd {
    forms[2 * usize::from(ty.lanes.is_none()) + usize::from(ty.scalar == Scalar::F64)]
}

impl Builder {
    /// Does an operation on halves in the type `wider`.
    fn widened<const N: usize>(
        &mut self,
        wider: Scalar,
        operands: [Val; N],
        build: impl FnOnce(&mut Builder, [Val; N]) -> Val,
    ) -> Val {
        let ty = operands[0].ty;
        if !ty.scalar.is_half() {
            return build(self, operands);
        }
        let operands = operands.map(|operand| self.resize_float(operand, ty.with(wider)));
        let result = build(self, operands);
        self.resize_float(result, ty)
    }

    pub(crate) fn float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        self.widened(Scalar::F32, [a, b], |builder, [a, b]| {
            let forms = match op {
                FloatOp::Add => [AddPs, AddPd, AddSs, AddSd],
                FloatOp::Sub => [SubPs, SubPd, SubSs, SubSd],
                FloatOp::Mul => [MulPs, MulPd, MulSs, MulSd],
                FloatOp::Div => [DivPs, DivPd, DivSs, DivSd],
                FloatOp::MinAny => [MinPs, MinPd, MinSs, MinSd],
                FloatOp::MaxAny => [MaxPs, MaxPd, MaxSs, MaxSd],
                _ => return builder.extreme(op, a, b),
            };
            builder.map(form(a.ty, forms), None, [a, b])
        })
    }

    /// `vminps` and `vmaxps` give their second operand if there is a NaN or both are zeros.
    fn extreme(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        let (forms, merge_zeros) = match op {
            FloatOp::MinNum | FloatOp::Minimum => ([MinPs, MinPd, MinSs, MinSd], Or),
            _ => ([MaxPs, MaxPd, MaxSs, MaxSd], And),
        };
        let simd = form(a.ty, forms);
        let (a, b) = if self.known_floats(a).is_some() { (b, a) } else { (a, b) };
        let bounds = self.known_floats(b).filter(|bounds| !bounds.iter().any(|bound| bound.is_nan()));
        let (or_a, or_b) = (self.map(simd, None, [b, a]), self.map(simd, None, [a, b]));
        if matches!(op, FloatOp::MinNum | FloatOp::MaxNum) {
            if bounds.is_some() {
                return or_b;
            }
            let is_nan = self.compare_floats(FloatCond::Uno, b, b);
            return self.select(is_nan, a, or_b);
        }
        if bounds.as_ref().is_some_and(|bounds| !bounds.contains(&0.0)) {
            return or_a;
        } else if op == FloatOp::Maximum && bounds.is_some_and(|bounds| bounds.iter().all(|bound| bound.to_bits() == 0))
        {
            // Adding +0 turns -0 into +0, and keeps all else.
            return self.float(FloatOp::Add, or_a, b);
        }
        let ordered = self.map(merge_zeros, None, [or_a, or_b]);
        let (has_nan, nan) = (self.compare_floats(FloatCond::Uno, a, b), self.float(FloatOp::Add, a, b));
        self.select(has_nan, nan, ordered)
    }

    fn known_floats(&self, val: Val) -> Option<Vec<f64>> {
        let decode = |bits| if val.ty.bits() == 32 { f32::from_bits(bits as u32).into() } else { f64::from_bits(bits) };
        Some(self.known_lanes(val)?.into_iter().map(decode).collect())
    }

    /// `a * b + c`, rounded once.
    pub(crate) fn fma(&mut self, a: Val, b: Val, c: Val) -> Val {
        if a.ty.scalar.is_half() {
            return self.widened(Scalar::F64, [a, b, c], |builder, [a, b, c]| {
                let product = builder.float(FloatOp::Mul, a, b);
                builder.add_to_odd(product, c)
            });
        }
        let sign = self.constant(a.ty, &[1 << (a.ty.bits() - 1)]);
        let [(a, minus_a), (b, minus_b), (c, minus_c)] =
            [a, b, c].map(|operand| self.without_xor(operand, sign).map_or((operand, false), |plain| (plain, true)));
        let forms = FUSED[2 * usize::from(minus_a != minus_b) + usize::from(minus_c)].map(|forms| form(a.ty, forms));
        self.zip([a, b, c], |b, width, args| b.pure(Op::Fma(forms), Part::vector(width), &args))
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

    /// Turns a result that was rounded to nearest into one that is rounded to odd: truncated, with its last bit set if
    /// anything was lost. Rounding that to a much narrower type is as good as rounding the exact result.
    pub(super) fn make_odd(&mut self, nearest: Val, inexact: Val, overshot: Val) -> Val {
        let ty = nearest.ty.with_int(nearest.ty.bits());
        let bits = self.bitcast(nearest, ty);
        let [inexact, overshot] = [inexact, overshot].map(|flag| self.resize_int(flag, ty, false));
        let truncated = self.int(IntOp::Sub, bits, overshot);
        let odd = self.int(IntOp::Or, truncated, inexact);
        self.bitcast(odd, nearest.ty)
    }

    pub(crate) fn sqrt(&mut self, val: Val) -> Val {
        self.widened(Scalar::F32, [val], |b, [val]| {
            let simd = form(val.ty, [SqrtPs, SqrtPd, SqrtSs, SqrtSd]);
            if val.is_packed() { b.map(simd, None, [val]) } else { b.map(simd, None, [val, val]) }
        })
    }

    pub(crate) fn round(&mut self, rounding: Rounding, val: Val) -> Val {
        const QUIET: u8 = 8;
        self.widened(Scalar::F32, [val], |b, [val]| {
            if rounding != Rounding::NearestAway {
                return b.map(form(val.ty, [RoundPs, RoundPd, RoundPs, RoundPd]), Some(rounding as u8 | QUIET), [val]);
            }
            // Adding a whole half would carry the number just below a half up to one.
            let bits =
                if val.ty.bits() == 32 { 0.5f32.next_down().to_bits().into() } else { 0.5f64.next_down().to_bits() };
            let almost_half = b.constant(val.ty, &[bits]);
            let away = b.copy_sign(almost_half, val);
            let sum = b.float(FloatOp::Add, val, away);
            b.round(Rounding::TowardZero, sum)
        })
    }

    /// A bitwise operation on floats.
    fn float_bits(&mut self, op: IntOp, a: Val, b: Val) -> Val {
        if a.ty.scalar.is_native_float() && !a.is_packed() {
            let simd =
                [(IntOp::And, And), (IntOp::Or, Or)].iter().find(|(other, _)| *other == op).map_or(Xor, |row| row.1);
            return self.map(simd, None, [a, b]);
        }
        let ty = a.ty.with_int(a.ty.bits());
        self.int(op, a.retyped(ty), b.retyped(ty)).retyped(a.ty)
    }

    pub(crate) fn negate(&mut self, val: Val) -> Val {
        let sign = self.constant(val.ty, &[1 << (val.ty.bits() - 1)]);
        self.without_xor(val, sign).unwrap_or_else(|| self.float_bits(IntOp::Xor, val, sign))
    }

    pub(crate) fn magnitude(&mut self, val: Val) -> Val {
        let rest = self.constant(val.ty, &[(1 << (val.ty.bits() - 1)) - 1]);
        self.float_bits(IntOp::And, val, rest)
    }

    pub(crate) fn copy_sign(&mut self, val: Val, signed: Val) -> Val {
        let sign = self.constant(val.ty, &[1 << (val.ty.bits() - 1)]);
        let (magnitude, sign) = (self.magnitude(val), self.float_bits(IntOp::And, signed, sign));
        self.float_bits(IntOp::Or, magnitude, sign)
    }

    /// Applies a function of the C math library, named as for doubles, to each lane.
    pub(crate) fn math<const N: usize>(&mut self, name: &str, operands: [Val; N]) -> Val {
        self.widened(Scalar::F32, operands, |b, operands| {
            let ty = operands[0].ty;
            let name = format!("{name}{}", if ty.scalar == Scalar::F32 { "f" } else { "" });
            b.by_lane(ty, operands, |b, lanes| b.call_library(&name, &lanes, ty.element()))
        })
    }

    /// Raises `base` to an integer power, which may be one scalar for all lanes.
    pub(crate) fn power(&mut self, base: Val, exponent: Val) -> Val {
        let doubles = base.ty.with(Scalar::F64);
        let exponent = self.int_to_float(exponent, exponent.ty.with(Scalar::F64), true);
        let exponent = if exponent.ty == doubles { exponent } else { self.splat(doubles, exponent) };
        let operands = [self.resize_float(base, doubles), exponent];
        let result = self.math("pow", operands);
        self.resize_float(result, base.ty)
    }

    /// `val` times 2 to the power of `exponent`, which is one scalar for all lanes.
    pub(crate) fn scale(&mut self, val: Val, exponent: Val) -> Val {
        let exponent = self.resize_int(exponent, exponent.ty.with_int(exponent.ty.bits().max(32)), true);
        let exponent = self.int_with(IntOp::SMin, exponent, i32::MAX.into());
        let exponent = self.int_with(IntOp::SMax, exponent, i32::MIN.into());
        let exponent = self.resize_int(exponent, Type::I32, true);
        self.widened(Scalar::F32, [val], |b, [val]| {
            let name = if val.ty.scalar == Scalar::F32 { "ldexpf" } else { "ldexp" };
            b.by_lane(val.ty, [val], |b, [lane]| b.call_library(name, &[lane, exponent], lane.ty))
        })
    }

    /// The fraction of `val`, and its exponent as `ty`.
    pub(crate) fn split_exponent(&mut self, val: Val, ty: Type) -> [Val; 2] {
        let (slot, mut exponents) = (self.scratch(4), Vec::new());
        let fraction = self.widened(Scalar::F32, [val], |b, [val]| {
            let name = if val.ty.scalar == Scalar::F32 { "frexpf" } else { "frexp" };
            b.by_lane(val.ty, [val], |b, [lane]| {
                let fraction = b.call_library(name, &[lane, slot], lane.ty);
                let exponent = b.load(Type::I32, slot, false);
                exponents.push(b.resize_int(exponent, ty.element(), true));
                fraction
            })
        });
        [fraction, self.gather_lanes(ty, &exponents)]
    }
}
