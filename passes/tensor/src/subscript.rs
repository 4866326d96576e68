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
}
