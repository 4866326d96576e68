//! The forms of an indexing map's results that tiling and vectorization understand.

use terrace_ir::prelude::*;
use terrace_ir::{AffineOp, LinearForm};

/// Coefficients and constants stay below this, so that arithmetic on them and on tile sizes cannot overflow.
const MAX_COEFFICIENT: u64 = 1 << 31;

/// How the loops of a structured op index one dimension of an operand.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Subscript {
    /// A constant plus multiples of loops, such as `2 * row + tap`.
    Sum { terms: Vec<(usize, i64)>, constant: i64 },
    /// `dim floordiv width`: which panel of a packed operand.
    Panel { dim: usize, width: i64 },
    /// `dim mod width`: which lane of that panel.
    Lane { dim: usize, width: i64 },
}

impl Subscript {
    pub(crate) fn of(ctx: &Context, expr: AffineExpr) -> Option<Self> {
        if let Some(dim) = expr.as_dim(ctx) {
            return Some(Self::Sum { terms: vec![(dim, 1)], constant: 0 });
        }
        let is_small = |number: i64| number.unsigned_abs() < MAX_COEFFICIENT;
        let divided = |op: AffineOp| {
            let (dividend, width) = expr.as_binary_with_constant(ctx, op).filter(|it| it.1 > 0 && is_small(it.1))?;
            Some((dividend.as_dim(ctx)?, width))
        };
        if let Some((dim, width)) = divided(AffineOp::FloorDiv) {
            return Some(Self::Panel { dim, width });
        }
        if let Some((dim, width)) = divided(AffineOp::Mod) {
            return Some(Self::Lane { dim, width });
        }
        let form = LinearForm::of(ctx, expr).filter(|form| is_small(form.constant))?;
        let term = |&(term, factor): &(AffineExpr, i64)| Some((term.as_dim(ctx)?, factor)).filter(|_| is_small(factor));
        Some(Self::Sum { terms: form.terms.iter().map(term).collect::<Option<_>>()?, constant: form.constant })
    }

    /// The same subscript in other loops. One that has no counterpart stays at its first iteration.
    pub(crate) fn renamed(&self, new: impl Fn(usize) -> Option<usize>) -> Self {
        let zero = Self::Sum { terms: Vec::new(), constant: 0 };
        match *self {
            Self::Sum { ref terms, constant } => Self::Sum {
                terms: terms.iter().filter_map(|&(dim, factor)| Some((new(dim)?, factor))).collect(),
                constant,
            },
            Self::Panel { dim, width } => new(dim).map_or(zero, |dim| Self::Panel { dim, width }),
            Self::Lane { dim, width } => new(dim).map_or(zero, |dim| Self::Lane { dim, width }),
        }
    }

    /// The loops of a sum, each with its factor.
    pub(crate) fn terms(&self) -> &[(usize, i64)] {
        if let Self::Sum { terms, .. } = self { terms } else { &[] }
    }

    /// The factor of the loop `dim` in a sum, or 0.
    pub(crate) fn factor_of(&self, dim: usize) -> i64 {
        self.terms().iter().find(|term| term.0 == dim).map_or(0, |term| term.1)
    }

    /// The loop that is all there is to it.
    pub(crate) fn as_dim(&self) -> Option<usize> {
        let Self::Sum { terms, constant: 0 } = self else { return None };
        if let [(dim, 1)] = terms[..] { Some(dim) } else { None }
    }

    pub(crate) fn uses(&self, dim: usize) -> bool {
        match *self {
            Self::Sum { .. } => self.factor_of(dim) != 0,
            Self::Panel { dim: along, .. } | Self::Lane { dim: along, .. } => along == dim,
        }
    }
}
