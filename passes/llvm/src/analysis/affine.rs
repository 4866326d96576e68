//! Sums of values with constant factors, in wrapping arithmetic.

use smallvec::SmallVec;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::{Binary, wrap};

/// How a narrower integer is brought to the width of a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Extension {
    /// It is not narrower.
    None,
    /// With its sign.
    Sign,
    /// With zeros.
    Zero,
}

/// An integer value, extended or cut to the width of a sum.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Atom {
    /// The value.
    pub value: Value,
    /// How it is extended.
    pub extension: Extension,
}

/// An atom, or the product of two.
type Product = (Atom, Option<Atom>);

/// `base + constant + Σ factor × term`, where a term is an [`Atom`] or the product of two. A sum with a base is an
/// address, and counts bytes.
#[derive(Clone, Debug, Default)]
pub struct Affine {
    /// The pointer that the rest is added to.
    pub base: Option<Value>,
    /// The constant part.
    pub constant: i64,
    terms: SmallVec<[(Product, i64); 2]>,
}

impl From<i64> for Affine {
    fn from(constant: i64) -> Self {
        Self { constant, ..Self::default() }
    }
}

impl From<Atom> for Affine {
    fn from(atom: Atom) -> Self {
        Self { terms: SmallVec::from_slice(&[((atom, None), 1)]), ..Self::default() }
    }
}

impl Affine {
    /// The address `base`.
    pub fn pointer(base: Value) -> Self {
        Self { base: Some(base), ..Self::default() }
    }

    /// The constant, if that is all.
    pub fn as_constant(&self) -> Option<i64> {
        (self.base.is_none() && self.terms.is_empty()).then_some(self.constant)
    }

    /// The atom and its factor, if their product is all.
    pub fn as_multiple(&self) -> Option<(Atom, i64)> {
        let &[((atom, None), factor)] = &self.terms[..] else { return None };
        (self.base.is_none() && self.constant == 0).then_some((atom, factor))
    }

    /// The number of terms.
    pub fn term_count(&self) -> usize {
        self.terms.len()
    }

    /// `self + factor × other`. The base of `other` is kept if `self` has none.
    pub fn plus(mut self, other: &Self, factor: i64) -> Self {
        self.base = self.base.or(other.base);
        self.constant = self.constant.wrapping_add(other.constant.wrapping_mul(factor));
        for &(product, scale) in &other.terms {
            let swapped = product.1.map(|second| (second, Some(product.0)));
            match self.terms.iter_mut().find(|term| term.0 == product || Some(term.0) == swapped) {
                Some(term) => term.1 = term.1.wrapping_add(scale.wrapping_mul(factor)),
                None => self.terms.push((product, scale.wrapping_mul(factor))),
            }
        }
        self.terms.retain(|term| term.1 != 0);
        self
    }

    /// The product of two sums of integers, unless it has terms of more than two atoms.
    pub fn times(&self, other: &Self) -> Option<Self> {
        let variable = Self { constant: 0, ..other.clone() };
        let mut product = Self::default().plus(self, other.constant).plus(&variable, self.constant);
        for &(left, scale) in &self.terms {
            for &(right, factor) in &other.terms {
                let ((first, None), (second, None)) = (left, right) else { return None };
                let terms = SmallVec::from_slice(&[((first, Some(second)), scale)]);
                product = product.plus(&Self { terms, ..Self::default() }, factor);
            }
        }
        Some(product)
    }

    /// `self - other`, if that is a constant.
    pub fn distance_from(&self, other: &Self) -> Option<i64> {
        if self.base != other.base || self.terms.len() != other.terms.len() {
            return None;
        }
        let difference = self.clone().plus(other, -1);
        difference.terms.is_empty().then_some(difference.constant)
    }

    /// The greatest power of two that divides all factors, as its exponent; 64 if there are no terms.
    pub fn common_zeros(&self) -> u32 {
        self.terms.iter().fold(0, |all, term| all | term.1).trailing_zeros()
    }

    /// The same sum modulo 2^`width`.
    pub fn wrapped(mut self, width: u32) -> Self {
        self.constant = wrap(self.constant, width);
        self.terms.iter_mut().for_each(|term| term.1 = wrap(term.1, width));
        self.terms.retain(|term| term.1 != 0);
        self
    }

    /// Creates ops that compute the sum as a `ty`, which is a pointer if it has a base. They have no poison flags.
    pub fn build(&self, b: &mut Builder, ty: Type) -> Value {
        let ty = if self.base.is_some() { Type::I64 } else { ty };
        let atom = |b: &mut Builder, it: Atom| llvm::resize(b, it.value, ty, it.extension != Extension::Zero);
        let mut sum = None;
        for &((first, second), factor) in &self.terms {
            let mut term = atom(b, first);
            let factors = [second.map(|it| atom(b, it)), (factor != 1).then(|| llvm::number(b, ty, factor))];
            for factor in factors.into_iter().flatten() {
                term = Binary::Mul.build(b, term, factor, Flags::NONE);
            }
            sum = Some(sum.map_or(term, |sum| Binary::Add.build(b, sum, term, Flags::NONE)));
        }
        match (self.base, sum) {
            (Some(base), _) => {
                let varying = sum.map_or(base, |bytes| llvm::advance(b, Type::I8, base, bytes));
                llvm::advance(b, Type::I8, varying, self.constant)
            }
            (None, Some(sum)) if self.constant == 0 => sum,
            (None, _) => {
                let constant = llvm::number(b, ty, self.constant);
                sum.map_or(constant, |sum| Binary::Add.build(b, sum, constant, Flags::NONE))
            }
        }
    }
}
