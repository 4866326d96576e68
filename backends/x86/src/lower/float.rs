//! Floating-point arithmetic.

use terrace_native::internal::lower::*;

use super::Builder;
use crate::simd::Simd::{self, *};
use crate::ssa::{Op, Part};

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
    pub(crate) fn float(&mut self, op: FloatOp, a: Val, b: Val) -> Val {
        self.widened([a, b], |builder, [a, b]| {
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
            return self.fma_in_doubles(a, b, c);
        }
        let sign = self.constant(a.ty, &[1 << (a.ty.bits() - 1)]);
        let [(a, minus_a), (b, minus_b), (c, minus_c)] =
            [a, b, c].map(|operand| self.without_xor(operand, sign).map_or((operand, false), |plain| (plain, true)));
        let forms = FUSED[2 * usize::from(minus_a != minus_b) + usize::from(minus_c)].map(|forms| form(a.ty, forms));
        self.zip([a, b, c], |b, width, args| b.pure(Op::Fma(forms), Part::vector(width), &args))
    }

    pub(crate) fn sqrt(&mut self, val: Val) -> Val {
        self.widened([val], |b, [val]| {
            let simd = form(val.ty, [SqrtPs, SqrtPd, SqrtSs, SqrtSd]);
            if val.is_packed() { b.map(simd, None, [val]) } else { b.map(simd, None, [val, val]) }
        })
    }

    pub(crate) fn round(&mut self, rounding: Rounding, val: Val) -> Val {
        const QUIET: u8 = 8;
        self.widened([val], |b, [val]| match rounding {
            Rounding::NearestAway => b.round_away(val),
            _ => b.map(form(val.ty, [RoundPs, RoundPd, RoundPs, RoundPd]), Some(rounding as u8 | QUIET), [val]),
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
}
