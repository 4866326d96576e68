//! Arithmetic on singles or doubles, so that each function is written once for both.

use std::ops::{Deref, DerefMut};

use terrace_arith::{self as arith, FloatPredicate};
use terrace_ir::prelude::*;
use terrace_math as math;

/// The coefficients for each format, constant term first.
pub(crate) struct Polynomial {
    pub(crate) single: &'static [f64],
    pub(crate) double: &'static [f64],
}

/// A builder for values of one type: `f32`, `f64` or a vector of them.
pub(crate) struct Lanes<'l, 'a, 'c> {
    b: &'l mut Builder<'a, 'c>,
    pub(crate) ty: Type,
    is_double: bool,
    /// Whether the code must do without the C library, and without counting on `math.fma` to round only once.
    pub(crate) is_standalone: bool,
}

impl<'a, 'c> Deref for Lanes<'_, 'a, 'c> {
    type Target = Builder<'a, 'c>;

    fn deref(&self) -> &Self::Target {
        self.b
    }
}

impl DerefMut for Lanes<'_, '_, '_> {
    fn deref_mut(&mut self) -> &mut Self::Target {
        self.b
    }
}

impl<'l, 'a, 'c> Lanes<'l, 'a, 'c> {
    pub(crate) fn new(b: &'l mut Builder<'a, 'c>, ty: Type, is_standalone: bool) -> Self {
        Self { is_double: ty.element(b) == Type::F64, b, ty, is_standalone }
    }

    pub(crate) fn choose<T>(&self, single: T, double: T) -> T {
        if self.is_double { double } else { single }
    }

    pub(crate) fn fraction_bits(&self) -> i64 {
        self.choose(23, 52)
    }

    pub(crate) fn bias(&self) -> i64 {
        self.choose(127, 1023)
    }

    /// The least number whose last place is worth one.
    pub(crate) fn first_coarse(&self) -> f64 {
        (1_i64 << self.fraction_bits()) as f64
    }

    /// Adding this to a small number rounds it to an integer, which the low bits of the sum then hold.
    pub(crate) fn rounder(&self) -> f64 {
        1.5 * self.first_coarse()
    }

    pub(crate) fn bits_of(&self, number: f64) -> i64 {
        self.choose((number as f32).to_bits().into(), number.to_bits() as i64)
    }

    /// A number that is given as a sum of doubles, as a sum of `N` in this format.
    pub(crate) fn parts<const N: usize>(&self, doubles: [f64; N]) -> [f64; N] {
        let (mut rest, mut below) = (doubles[0], doubles[1]);
        let singles = std::array::from_fn(|_| {
            let part = f64::from(rest as f32);
            rest = (rest - part) + std::mem::take(&mut below);
            part
        });
        self.choose(singles, doubles)
    }

    /// The same, below 8, as `short` parts that have `spare` zero bits at their ends, and a last one. The product of a
    /// short part with an integer of so many bits is exact.
    pub(crate) fn short_parts(&self, doubles: &[f64], short: usize, spare: u32) -> Vec<f64> {
        let (unit, kept) = (2_f64.powi(-124), self.fraction_bits() as u32 + 1 - spare);
        let mut rest: i128 = doubles.iter().map(|part| (part / unit) as i128).sum();
        let part = |position| {
            let dropped = if position < short { (128 - rest.leading_zeros()).saturating_sub(kept) } else { 0 };
            let part = rest >> dropped << dropped;
            rest -= part;
            part as f64 * unit
        };
        (0..=short).map(part).collect()
    }

    /// `x - n c`, where `c` is the sum of `doubles` and the integer `n` has at most `bits` bits.
    pub(crate) fn minus_multiple<const N: usize>(&mut self, x: Value, n: Value, doubles: [f64; N], bits: u32) -> Value {
        let parts =
            if self.is_standalone { self.short_parts(&doubles, 2 * N - 3, bits) } else { self.parts(doubles).into() };
        parts.into_iter().fold(x, |r, part| math::fma(self, n, -part, r))
    }

    /// `x` as a sum of two. The first has half the bits, so that the product of two such is exact.
    pub(crate) fn split(&mut self, x: Value) -> [Value; 2] {
        let (bits, mask) = (self.bits(x), -1_i64 << self.choose(12, 27));
        let high = arith::andi(self, bits, mask);
        let high = self.float(high);
        [high, arith::subf(self, x, high)]
    }

    pub(crate) fn constant(&mut self, number: f64) -> Value {
        arith::const_float(self.b, self.ty, number)
    }

    pub(crate) fn bits(&mut self, x: Value) -> Value {
        let ty = self.ty.with_element(self, self.choose(Type::I32, Type::I64));
        arith::bitcast(self, x, ty)
    }

    pub(crate) fn float(&mut self, bits: Value) -> Value {
        arith::bitcast(self.b, bits, self.ty)
    }

    /// `x` between two bounds that are not zero. A NaN stays.
    pub(crate) fn clamp(&mut self, x: Value, low: f64, high: f64) -> Value {
        let raised = arith::maximumf(self, x, low);
        arith::minimumf(self, raised, high)
    }

    /// `then` where `x` compares so with `bound`, and `otherwise` elsewhere.
    pub(crate) fn pick(
        &mut self,
        (x, predicate, bound): (Value, FloatPredicate, f64),
        then: impl Into<Arg>,
        otherwise: Value,
    ) -> Value {
        let holds = arith::cmpf(self, predicate, x, bound);
        arith::select(self, holds, then, otherwise)
    }

    pub(crate) fn polynomial(&mut self, polynomial: &Polynomial, x: Value) -> Value {
        self.horner(self.choose(polynomial.single, polynomial.double), x)
    }

    pub(crate) fn horner(&mut self, coefficients: &[f64], x: Value) -> Value {
        let (&highest, rest) = coefficients.split_last().expect("a polynomial has a term");
        rest.iter().rev().fold(self.constant(highest), |sum, &coefficient| math::fma(self, sum, x, coefficient))
    }

    /// `x + x^3 P(x^2)`.
    pub(crate) fn odd_polynomial(&mut self, polynomial: &Polynomial, x: Value) -> Value {
        let square = arith::mulf(self, x, x);
        let (tail, cube) = (self.polynomial(polynomial, square), arith::mulf(self, square, x));
        math::fma(self, cube, tail, x)
    }
}
