//! Affine expressions as sums of terms, which is how they are simplified beyond the local rules of `build.rs`.

use smallvec::{SmallVec, smallvec};

use super::AffineKind::{Binary, Constant, Dim, Symbol};
use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::query::gcd;
use super::{AffineExpr, AffineMap, AffineOp};
use crate::Context;

/// A remainder is flattened into two copies of its dividend, so nested ones would grow exponentially without a limit.
const MAX_OPERAND_SIZE: usize = 256;

/// `constant + coefficient * term + ...`.
///
/// A term is a dimension, a symbol, a quotient, or a product or remainder of two variables. The terms differ from each
/// other, and no coefficient is zero. A remainder by a number is written through the matching quotient.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct LinearForm {
    /// The terms, each with its coefficient.
    pub terms: SmallVec<[(AffineExpr, i64); 4]>,
    /// What is added to them.
    pub constant: i64,
}

impl LinearForm {
    /// Flattens `expr`; `None` if it grows too large, a coefficient overflows, or a constant divisor is not positive.
    pub fn of(ctx: &Context, expr: AffineExpr) -> Option<LinearForm> {
        Flattener { ctx, compound_terms: Vec::new() }.flatten(expr)
    }

    /// The coefficient of `term`, which is zero if it does not occur.
    pub fn coefficient(&self, term: AffineExpr) -> i64 {
        self.terms.iter().find(|&&(found, _)| found == term).map_or(0, |&(_, coefficient)| coefficient)
    }

    fn as_constant(&self) -> Option<i64> {
        self.terms.is_empty().then_some(self.constant)
    }

    fn number(constant: i64) -> LinearForm {
        LinearForm { terms: SmallVec::new(), constant }
    }

    /// `self + other * factor`.
    fn plus(mut self, other: &LinearForm, factor: i64) -> Option<LinearForm> {
        for &(term, coefficient) in &other.terms {
            let scaled = coefficient.checked_mul(factor)?;
            match self.terms.iter_mut().find(|(found, _)| *found == term) {
                Some((_, sum)) => *sum = sum.checked_add(scaled)?,
                None => self.terms.push((term, scaled)),
            }
        }
        self.terms.retain(|(_, coefficient)| *coefficient != 0);
        self.constant = self.constant.checked_add(other.constant.checked_mul(factor)?)?;
        Some(self)
    }
}

struct Flattener<'a, 'c> {
    ctx: &'a Context<'c>,
    /// The terms other than dimensions and symbols, in the order in which they were met.
    compound_terms: Vec<AffineExpr>,
}

impl Flattener<'_, '_> {
    fn flatten(&mut self, expr: AffineExpr) -> Option<LinearForm> {
        let (op, lhs, rhs) = match expr.kind(self.ctx) {
            Constant(value) => return Some(LinearForm::number(value)),
            Dim(_) | Symbol(_) => return Some(LinearForm { terms: smallvec![(expr, 1)], constant: 0 }),
            Binary(op, lhs, rhs) => (op, self.flatten(lhs)?, self.flatten(rhs)?),
        };
        if op != Add && lhs.terms.iter().map(|(term, _)| term.size(self.ctx)).sum::<usize>() > MAX_OPERAND_SIZE {
            return None;
        }
        match (op, rhs.as_constant()) {
            (Add, _) => lhs.plus(&rhs, 1),
            (Mul, Some(factor)) => LinearForm::number(0).plus(&lhs, factor),
            (_, None) => Some(self.compound(AffineExpr::binary(self.ctx, op, self.rebuild(&lhs), self.rebuild(&rhs)))),
            (_, Some(..=0)) => None,
            (Mod, Some(modulus)) => lhs.clone().plus(&self.quotient(FloorDiv, lhs, modulus), -modulus),
            (FloorDiv | CeilDiv, Some(divisor)) => Some(self.quotient(op, lhs, divisor)),
        }
    }

    fn quotient(&mut self, op: AffineOp, mut dividend: LinearForm, divisor: i64) -> LinearForm {
        let numbers = dividend.terms.iter().map(|&(_, coefficient)| coefficient).chain([dividend.constant]);
        let common = numbers.fold(divisor as u64, |common, number| gcd(common, number.unsigned_abs())) as i64;
        dividend.terms.iter_mut().for_each(|(_, coefficient)| *coefficient /= common);
        dividend.constant /= common;
        if common == divisor {
            return dividend;
        }
        let divisor = AffineExpr::constant(self.ctx, divisor / common);
        self.compound(AffineExpr::binary(self.ctx, op, self.rebuild(&dividend), divisor))
    }

    fn compound(&mut self, term: AffineExpr) -> LinearForm {
        if let Some(value) = term.as_constant(self.ctx) {
            return LinearForm::number(value);
        }
        if !self.compound_terms.contains(&term) {
            self.compound_terms.push(term);
        }
        LinearForm { terms: smallvec![(term, 1)], constant: 0 }
    }

    /// Sums the terms in mlir-opt's order: dimensions, symbols, the rest as they were met, the constant. Where there is
    /// a product of variables, the simple terms go by the position of their first variable instead.
    fn rebuild(&self, form: &LinearForm) -> AffineExpr {
        let ctx = self.ctx;
        let by_position = form.terms.iter().any(|(term, _)| !term.is_pure_affine(ctx));
        let mut terms = form.terms.clone();
        terms.sort_by_cached_key(|&(term, _)| {
            let place = match term.kind(ctx) {
                Dim(position) => Some((0, position, 0, 0)),
                Symbol(position) => Some((u8::from(!by_position), position, 3, 0)),
                Binary(op, lhs, rhs) if by_position && (op == Mul || rhs.as_constant(ctx).is_some()) => {
                    match (lhs.kind(ctx), rhs.kind(ctx)) {
                        (Dim(first), Constant(_)) => Some((0, first, 1, 0)),
                        (Dim(first), Symbol(second)) => Some((0, first, 2, second)),
                        (Symbol(first), Constant(_)) => Some((0, first, 4, 0)),
                        (Symbol(first), Symbol(second)) => Some((0, first, 5, second)),
                        _ => None,
                    }
                }
                _ => None,
            };
            (place.unwrap_or((2, 0, 0, 0)), self.compound_terms.iter().position(|&found| found == term))
        });
        let zero = AffineExpr::constant(ctx, 0);
        let sum = terms.iter().fold(zero, |sum, &(term, coefficient)| sum.add(ctx, term.mul(ctx, coefficient)));
        sum.add(ctx, form.constant)
    }
}

impl AffineExpr {
    /// An equal expression with like terms collected and common factors cancelled.
    pub fn simplify(self, ctx: &Context) -> Self {
        let mut flattener = Flattener { ctx, compound_terms: Vec::new() };
        let Some(form) = flattener.flatten(self.cancel_symbols(ctx)) else { return self };
        flattener.rebuild(&form)
    }

    /// Carries out each division or remainder by a symbol that divides its dividend.
    fn cancel_symbols(self, ctx: &Context) -> Self {
        let Binary(op, lhs, rhs) = self.kind(ctx) else { return self };
        let (lhs, rhs) = (lhs.cancel_symbols(ctx), rhs.cancel_symbols(ctx));
        let quotient = || rhs.as_symbol(ctx).and_then(|_| lhs.divide_exactly(ctx, rhs));
        match op {
            FloorDiv | CeilDiv if let Some(quotient) = quotient() => quotient,
            Mod if quotient().is_some() => Self::constant(ctx, 0),
            _ => Self::binary(ctx, op, lhs, rhs),
        }
    }

    fn divide_exactly(self, ctx: &Context, symbol: AffineExpr) -> Option<Self> {
        match self.kind(ctx) {
            _ if self == symbol => Some(Self::constant(ctx, 1)),
            Constant(0) => Some(self),
            Binary(Add, a, b) => Some(a.divide_exactly(ctx, symbol)?.add(ctx, b.divide_exactly(ctx, symbol)?)),
            Binary(Mul, a, b) => match a.divide_exactly(ctx, symbol) {
                Some(quotient) => Some(quotient.mul(ctx, b)),
                None => Some(a.mul(ctx, b.divide_exactly(ctx, symbol)?)),
            },
            _ => None,
        }
    }
}

impl AffineMap {
    /// The map with each result [simplified](AffineExpr::simplify).
    pub fn simplify(self, ctx: &Context) -> Self {
        self.map_results(ctx, |result| result.simplify(ctx))
    }
}
