//! Sums of multiples of variables and of quotients.
//!
//! A quotient holds its own dividend, so an expression means the same in every set, and a constraint can be negated
//! without regard to any other.

use std::collections::BTreeMap;
use std::sync::Arc;

/// The most terms in an expression, those of its dividends included. It also bounds the recursion on them.
const MAX_TERMS: usize = 256;

/// What has a coefficient.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Term {
    Variable(usize),
    /// A sum divided by a number above 1, and rounded down.
    Quotient(Arc<Sum>, i128),
}

#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Sum {
    /// No coefficient is zero.
    pub(crate) terms: BTreeMap<Term, i128>,
    pub(crate) constant: i128,
}

impl Sum {
    fn of(term: Term) -> Self {
        Self { terms: BTreeMap::from([(term, 1)]), constant: 0 }
    }

    fn size(&self) -> usize {
        let size = |term: &Term| if let Term::Quotient(dividend, _) = term { 1 + dividend.size() } else { 1 };
        self.terms.keys().map(size).sum()
    }

    /// `self + factor * other`.
    fn plus_multiple(&self, factor: i128, other: &Sum) -> Option<Sum> {
        let mut sum = self.clone();
        sum.constant = sum.constant.checked_add(factor.checked_mul(other.constant)?)?;
        for (term, coefficient) in &other.terms {
            let total = sum.terms.remove(term).unwrap_or(0).checked_add(factor.checked_mul(*coefficient)?)?;
            sum.terms.extend((total != 0).then(|| (term.clone(), total)));
        }
        Some(sum)
    }

    /// Whole multiples of `divisor` are taken out of the dividend, so that more quotients are one and the same.
    fn floor_div(&self, divisor: i128) -> Option<Sum> {
        let mut whole = Sum { constant: self.constant.div_euclid(divisor), ..Sum::default() };
        let mut rest = Sum { constant: self.constant.rem_euclid(divisor), ..Sum::default() };
        for (term, &coefficient) in &self.terms {
            match coefficient % divisor {
                0 => whole.terms.insert(term.clone(), coefficient / divisor),
                _ => rest.terms.insert(term.clone(), coefficient),
            };
        }
        if rest.terms.is_empty() {
            return Some(whole);
        }
        whole.plus_multiple(1, &Sum::of(Term::Quotient(Arc::new(rest), divisor)))
    }

    pub(crate) fn evaluate(&self, point: &[i64]) -> Option<i128> {
        self.terms.iter().try_fold(self.constant, |sum, (term, coefficient)| {
            let value = match term {
                Term::Variable(position) => i128::from(*point.get(*position)?),
                Term::Quotient(dividend, divisor) => dividend.evaluate(point)?.div_euclid(*divisor),
            };
            sum.checked_add(coefficient.checked_mul(value)?)
        })
    }
}

/// An affine expression over integer variables, with divisions by constants.
///
/// One that gets too large, or divides by a number that is not positive, is *unknown*, and so is what is built from it.
#[derive(Clone, Debug)]
pub struct Expr(pub(crate) Option<Sum>);

impl From<i64> for Expr {
    fn from(number: i64) -> Self {
        Self(Some(Sum { constant: number.into(), ..Sum::default() }))
    }
}

impl Expr {
    /// The coordinate at `position` of a point.
    pub fn variable(position: usize) -> Self {
        Self(Some(Sum::of(Term::Variable(position))))
    }

    fn checked(sum: Option<Sum>) -> Self {
        Self(sum.filter(|sum| sum.size() <= MAX_TERMS))
    }

    fn plus_multiple(&self, factor: i64, other: &Expr) -> Self {
        let both = self.0.as_ref().zip(other.0.as_ref());
        Self::checked(both.and_then(|(sum, other)| sum.plus_multiple(factor.into(), other)))
    }

    /// The number, if the expression has no variable.
    pub fn as_constant(&self) -> Option<i64> {
        self.0.as_ref().filter(|sum| sum.terms.is_empty())?.constant.try_into().ok()
    }

    /// `self + other`.
    #[must_use]
    pub fn plus(&self, other: &Expr) -> Self {
        self.plus_multiple(1, other)
    }

    /// `self - other`.
    #[must_use]
    pub fn minus(&self, other: &Expr) -> Self {
        self.plus_multiple(-1, other)
    }

    /// `self * factor`.
    #[must_use]
    pub fn times(&self, factor: i64) -> Self {
        Self::from(0).plus_multiple(factor, self)
    }

    /// `self / divisor`, rounded down.
    #[must_use]
    pub fn floor_div(&self, divisor: i64) -> Self {
        Self::checked(self.0.as_ref().filter(|_| divisor > 0).and_then(|sum| sum.floor_div(divisor.into())))
    }

    /// `self / divisor`, rounded up.
    #[must_use]
    pub fn ceil_div(&self, divisor: i64) -> Self {
        self.plus(&divisor.saturating_sub(1).into()).floor_div(divisor)
    }

    /// The remainder of [`floor_div`](Self::floor_div), which is never negative.
    #[must_use]
    pub fn modulo(&self, divisor: i64) -> Self {
        self.minus(&self.floor_div(divisor).times(divisor))
    }
}
