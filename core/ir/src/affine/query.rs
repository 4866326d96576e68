//! Questions about an affine expression, its evaluation, and substitution into it.

use super::AffineKind::{Binary, Constant, Dim, Symbol};
use super::{AffineExpr, AffineKind};
use crate::Context;

/// The greatest common divisor; zero only if both are.
pub(super) fn gcd(a: u64, b: u64) -> u64 {
    if b == 0 { a } else { gcd(b, a % b) }
}

impl AffineExpr {
    /// The position, if the expression is a lone symbol.
    pub fn as_symbol(self, ctx: &Context) -> Option<usize> {
        match self.kind(ctx) {
            Symbol(position) => Some(position as usize),
            _ => None,
        }
    }

    /// Whether `test` holds for the expression or any part of it. Parts are tried from the outside in, left first.
    pub fn any(self, ctx: &Context, test: &mut impl FnMut(AffineKind) -> bool) -> bool {
        let kind = self.kind(ctx);
        test(kind) || matches!(kind, Binary(_, lhs, rhs) if lhs.any(ctx, test) || rhs.any(ctx, test))
    }

    /// Calls `visit` on the expression and each part of it, from the outside in, left first.
    pub fn walk(self, ctx: &Context, mut visit: impl FnMut(AffineKind)) {
        self.any(ctx, &mut |kind| {
            visit(kind);
            false
        });
    }

    /// The number of operators and leaves.
    pub fn size(self, ctx: &Context) -> usize {
        self.node(ctx).size as usize
    }

    /// Whether the expression uses no dimension.
    pub fn is_symbolic(self, ctx: &Context) -> bool {
        self.node(ctx).is_symbolic
    }

    /// Whether every product has a number for a factor, and every division and remainder a number on its right.
    pub fn is_pure_affine(self, ctx: &Context) -> bool {
        self.node(ctx).is_pure_affine
    }

    /// Whether the dimension at `position` occurs.
    pub fn uses_dim(self, ctx: &Context, position: usize) -> bool {
        self.any(ctx, &mut |kind| kind == Dim(position as u32))
    }

    /// Whether the symbol at `position` occurs.
    pub fn uses_symbol(self, ctx: &Context, position: usize) -> bool {
        self.any(ctx, &mut |kind| kind == Symbol(position as u32))
    }

    /// A number that is known to divide every value of the expression; zero only if that is always zero.
    pub fn known_divisor(self, ctx: &Context) -> u64 {
        self.node(ctx).known_divisor
    }

    /// Whether every value of the expression is known to be a multiple of `factor`.
    pub fn is_multiple_of(self, ctx: &Context, factor: i64) -> bool {
        self.known_divisor(ctx).is_multiple_of(factor.unsigned_abs())
    }

    /// The value for the given dimensions and symbols; `None` if one is missing or an operator has no result.
    pub fn evaluate(self, ctx: &Context, dims: &[i64], symbols: &[i64]) -> Option<i64> {
        match self.kind(ctx) {
            Dim(position) => dims.get(position as usize).copied(),
            Symbol(position) => symbols.get(position as usize).copied(),
            Constant(value) => Some(value),
            Binary(op, lhs, rhs) => op.evaluate(lhs.evaluate(ctx, dims, symbols)?, rhs.evaluate(ctx, dims, symbols)?),
        }
    }

    /// Replaces each outermost part for which `replacement` gives an expression, and simplifies around it.
    pub fn replace(self, ctx: &Context, replacement: &mut impl FnMut(AffineExpr) -> Option<AffineExpr>) -> Self {
        replacement(self).unwrap_or_else(|| match self.kind(ctx) {
            Binary(op, lhs, rhs) => {
                let new = (lhs.replace(ctx, replacement), rhs.replace(ctx, replacement));
                if new == (lhs, rhs) { self } else { Self::binary(ctx, op, new.0, new.1) }
            }
            _ => self,
        })
    }

    /// Puts `dims[i]` for dimension `i` and `symbols[i]` for symbol `i`. Those beyond the lists stay.
    pub fn substitute(self, ctx: &Context, dims: &[AffineExpr], symbols: &[AffineExpr]) -> Self {
        self.replace(ctx, &mut |expr| match expr.kind(ctx) {
            Dim(position) => dims.get(position as usize).copied(),
            Symbol(position) => symbols.get(position as usize).copied(),
            _ => None,
        })
    }

    /// Adds `dims` to the position of every dimension, and `symbols` to that of every symbol.
    pub fn shift(self, ctx: &Context, dims: usize, symbols: usize) -> Self {
        self.replace(ctx, &mut |expr| match expr.kind(ctx) {
            Dim(position) => Some(Self::dim(ctx, position as usize + dims)),
            Symbol(position) => Some(Self::symbol(ctx, position as usize + symbols)),
            _ => None,
        })
    }
}
