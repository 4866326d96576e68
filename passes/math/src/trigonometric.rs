//! Trigonometric functions. The periodic ones write the magnitude of their argument as `n pi/2 + r`.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2};

use terrace_arith::FloatPredicate::Ogt;
use terrace_arith::{self as arith, IntPredicate, addf, addi, andi, divf, mulf, negf, select, shli, subf, xori};
use terrace_ir::prelude::*;
use terrace_math::{self as math, absf, copysign, fma};
use terrace_scf as scf;
use terrace_vector::{self as vector, CombiningKind};

use crate::coefficients::{ATAN, COS, SIN};
use crate::huge_angles;
use crate::lanes::Lanes;

/// `pi/2` to 159 bits.
const QUARTER_TURN: [f64; 3] = [FRAC_PI_2, 6.123233995736766e-17, -1.4973849048591698e-33];

struct Reduced {
    sine: Value,
    cosine: Value,
    /// An integer whose low bits are `n`.
    quadrant: Value,
}

impl Reduced {
    fn of(b: &mut Lanes, magnitude: Value) -> Self {
        let rounder = b.rounder();
        let shifted = fma(b, magnitude, FRAC_2_PI, rounder);
        let n = subf(b, shifted, rounder);
        let bits = b.choose(12, 30);
        let mut reduced = [b.minus_multiple(magnitude, n, QUARTER_TURN, bits), b.bits(shifted)];
        if b.is_standalone {
            let (ty, is_huge) = (b.ty, arith::cmpf(b, Ogt, magnitude, f64::from(1 << bits)));
            reduced = if ty.is_vector(b) {
                let far = huge_angles::reduce(b, magnitude);
                [0, 1].map(|at| select(b, is_huge, far[at], reduced[at]))
            } else {
                let far = |b: &mut Builder| huge_angles::reduce(&mut Lanes::new(b, ty, true), magnitude);
                let either = scf::if_else(b, is_huge, far, |_| reduced);
                [0, 1].map(|at| either.result_at(b, at))
            };
        }
        let [r, quadrant] = reduced;
        let square = mulf(b, r, r);
        let tail = b.polynomial(&COS, square);
        Self { sine: b.odd_polynomial(&SIN, r), cosine: fma(b, tail, square, 1.0), quadrant }
    }

    fn is_upright(&self, b: &mut Lanes) -> Value {
        let lowest = andi(b, self.quadrant, 1);
        arith::cmpi(b, IntPredicate::Eq, lowest, 0)
    }

    fn whole_sine(&self, b: &mut Lanes) -> Value {
        let is_upright = self.is_upright(b);
        let (unsigned, distance) = (select(b, is_upright, self.sine, self.cosine), b.choose(30, 62));
        let sign = shli(b, self.quadrant, distance);
        flip_sign(b, unsigned, sign)
    }
}

/// `x`, negated where the highest of `bits` is set.
fn flip_sign(b: &mut Lanes, x: Value, bits: Value) -> Value {
    let highest = b.choose(i32::MIN.into(), i64::MIN);
    let (sign, x) = (andi(b, bits, highest), b.bits(x));
    let flipped = xori(b, x, sign);
    b.float(flipped)
}

pub(crate) fn sin(b: &mut Lanes, x: Value) -> Value {
    periodic(b, x, math::sin, |b, reduced| {
        let (sine, sign) = (reduced.whole_sine(b), b.bits(x));
        flip_sign(b, sine, sign)
    })
}

pub(crate) fn cos(b: &mut Lanes, x: Value) -> Value {
    periodic(b, x, math::cos, |b, reduced| Reduced { quadrant: addi(b, reduced.quadrant, 1), ..reduced }.whole_sine(b))
}

pub(crate) fn tan(b: &mut Lanes, x: Value) -> Value {
    periodic(b, x, math::tan, |b, reduced| {
        let (is_upright, opposite) = (reduced.is_upright(b), negf(b, reduced.cosine));
        let above = select(b, is_upright, reduced.sine, opposite);
        let below = select(b, is_upright, reduced.cosine, reduced.sine);
        let (quotient, sign) = (divf(b, above, below), b.bits(x));
        flip_sign(b, quotient, sign)
    })
}

/// What `finish` makes of the reduced `x`. Three parts of `pi/2` do not reduce a huge lane, which gets the scalar op.
fn periodic(
    b: &mut Lanes,
    x: Value,
    scalar: fn(&mut Builder, Value) -> Value,
    finish: impl FnOnce(&mut Lanes, Reduced) -> Value,
) -> Value {
    let (magnitude, limit, ty) = (absf(b, x), b.choose(65_536.0, 1e9), b.ty);
    let reduced = Reduced::of(b, magnitude);
    let near = finish(b, reduced);
    if b.is_standalone {
        return near;
    }
    let is_huge = arith::cmpf(b, Ogt, magnitude, limit);
    if !ty.is_vector(b) {
        return scf::if_else(b, is_huge, |b| [scalar(b, x)], |_| [near]).result_at(b, 0);
    }
    let count = ty.element_count(b).expect("a vector has a static shape");
    let flags = reshape(b, is_huge, &[count]);
    let any_is_huge = vector::reduction(b, CombiningKind::Or, flags, None);
    let mend = |b: &mut Builder| {
        let row = reshape(b, x, &[count]);
        let far = scf::for_(b, 0, count, 1, &[row], |b, lane, results| {
            let argument = vector::extract(b, row, &[lane]);
            let result = scalar(b, argument);
            [vector::insert(b, result, results[0], &[lane])]
        });
        let far = reshape(b, far.result_at(b, 0), ty.shape(b));
        [select(b, is_huge, far, near)]
    };
    scf::if_else(b, any_is_huge, mend, |_| [near]).result_at(b, 0)
}

fn reshape(b: &mut Builder, value: Value, shape: &[i64]) -> Value {
    let ty = value.ty(b).with_shape(b, shape);
    if ty == value.ty(b) { value } else { vector::shape_cast(b, value, ty) }
}

pub(crate) fn atan(b: &mut Lanes, x: Value) -> Value {
    let magnitude = absf(b, x);
    let (is_steep, inverse) = (arith::cmpf(b, Ogt, magnitude, 1.0), divf(b, 1.0, magnitude));
    let slope = select(b, is_steep, inverse, magnitude);
    let (angle, [high, low, _]) = (b.odd_polynomial(&ATAN, slope), b.parts(QUARTER_TURN));
    let rest = subf(b, low, angle);
    let rest = addf(b, rest, high);
    let result = select(b, is_steep, rest, angle);
    copysign(b, result, x)
}
