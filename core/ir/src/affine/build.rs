//! Building affine expressions, with the local simplifications that mlir-opt's parser applies.
//!
//! The rules decide what is printed, so their order matters. A rule whose constants would overflow is skipped.

use super::AffineKind::{Binary, Constant, Dim, Symbol};
use super::AffineOp::{Add, CeilDiv, FloorDiv, Mod, Mul};
use super::{AffineExpr, AffineOp};
use crate::Context;

/// An operand of the affine operators: an expression or a plain number.
pub trait IntoAffine {
    /// The operand as an expression.
    fn into_affine(self, ctx: &Context) -> AffineExpr;
}

impl IntoAffine for AffineExpr {
    fn into_affine(self, _: &Context) -> AffineExpr {
        self
    }
}

impl IntoAffine for i64 {
    fn into_affine(self, ctx: &Context) -> AffineExpr {
        AffineExpr::constant(ctx, self)
    }
}

impl AffineOp {
    /// Applies the operator to numbers; `None` on overflow, division by zero or a modulus below one.
    pub fn evaluate(self, lhs: i64, rhs: i64) -> Option<i64> {
        let same_sign = (lhs < 0) == (rhs < 0);
        match self {
            Add => lhs.checked_add(rhs),
            Mul => lhs.checked_mul(rhs),
            Mod => (rhs >= 1).then(|| lhs.rem_euclid(rhs)),
            FloorDiv => Some(lhs.checked_div(rhs)? - i64::from(lhs % rhs != 0 && !same_sign)),
            CeilDiv => Some(lhs.checked_div(rhs)? + i64::from(lhs % rhs != 0 && same_sign)),
        }
    }
}

impl AffineExpr {
    /// `lhs op rhs`, simplified.
    pub fn binary(ctx: &Context, op: AffineOp, lhs: AffineExpr, rhs: AffineExpr) -> Self {
        let simplified = match (op, lhs.as_constant(ctx), rhs.as_constant(ctx)) {
            (_, Some(lhs), Some(rhs)) => op.evaluate(lhs, rhs).map(|value| Self::constant(ctx, value)),
            (Add, ..) => simplify_sum(ctx, lhs, rhs),
            (Mul, ..) => simplify_product(ctx, lhs, rhs),
            (Mod, _, Some(modulus @ 1..)) => simplify_remainder(ctx, lhs, modulus),
            (FloorDiv | CeilDiv, _, Some(divisor)) if divisor != 0 => simplify_quotient(ctx, op, lhs, divisor),
            _ => None,
        };
        simplified.unwrap_or_else(|| {
            let misordered = match (lhs.kind(ctx), rhs.kind(ctx)) {
                (Dim(a), Dim(b)) | (Symbol(a), Symbol(b)) => a > b,
                (Symbol(_), Dim(_)) => true,
                _ => false,
            };
            let (lhs, rhs) = if misordered && matches!(op, Add | Mul) { (rhs, lhs) } else { (lhs, rhs) };
            Self::new(ctx, Binary(op, lhs, rhs))
        })
    }

    /// `self + rhs`.
    pub fn add(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        Self::binary(ctx, Add, self, rhs.into_affine(ctx))
    }

    /// `self - rhs`.
    pub fn sub(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        self.add(ctx, rhs.into_affine(ctx).neg(ctx))
    }

    /// `-self`.
    pub fn neg(self, ctx: &Context) -> Self {
        self.mul(ctx, -1)
    }

    /// `self * rhs`.
    pub fn mul(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        Self::binary(ctx, Mul, self, rhs.into_affine(ctx))
    }

    /// `self mod rhs`.
    pub fn modulo(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        Self::binary(ctx, Mod, self, rhs.into_affine(ctx))
    }

    /// `self floordiv rhs`.
    pub fn floor_div(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        Self::binary(ctx, FloorDiv, self, rhs.into_affine(ctx))
    }

    /// `self ceildiv rhs`.
    pub fn ceil_div(self, ctx: &Context, rhs: impl IntoAffine) -> Self {
        Self::binary(ctx, CeilDiv, self, rhs.into_affine(ctx))
    }

    /// The operands, if the outermost operator is `op`.
    pub fn as_binary(self, ctx: &Context, op: AffineOp) -> Option<(AffineExpr, AffineExpr)> {
        match self.kind(ctx) {
            Binary(found, lhs, rhs) if found == op => Some((lhs, rhs)),
            _ => None,
        }
    }

    /// The operands, if the outermost operator is `op` and its right operand is a number.
    pub fn as_binary_with_constant(self, ctx: &Context, op: AffineOp) -> Option<(AffineExpr, i64)> {
        let (lhs, rhs) = self.as_binary(ctx, op)?;
        Some((lhs, rhs.as_constant(ctx)?))
    }
}

/// Whether the operands of a sum or product should swap, so that numbers and then symbols come last.
fn belongs_on_the_right(ctx: &Context, lhs: AffineExpr, rhs: AffineExpr) -> bool {
    lhs.as_constant(ctx).is_some() || !rhs.is_symbolic(ctx) && lhs.is_symbolic(ctx)
}

fn simplify_sum(ctx: &Context, lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_the_right(ctx, lhs, rhs) {
        return Some(rhs.add(ctx, lhs));
    }
    match (lhs.as_binary_with_constant(ctx, Add), rhs.as_constant(ctx)) {
        (_, Some(0)) => return Some(lhs),
        (Some((term, first)), Some(second)) => return Some(term.add(ctx, first.checked_add(second)?)),
        _ => {}
    }
    let scaled = |expr: AffineExpr| expr.as_binary_with_constant(ctx, Mul).unwrap_or((expr, 1));
    let ((left, left_factor), (right, right_factor)) = (scaled(lhs), scaled(rhs));
    if left == right {
        return Some(left.mul(ctx, left_factor.checked_add(right_factor)?));
    }
    if let Some((term, offset)) = lhs.as_binary_with_constant(ctx, Add) {
        return Some(term.add(ctx, rhs).add(ctx, offset));
    }
    recognize_remainder(ctx, lhs, rhs)
}

/// Turns `e - (e floordiv q) * q` into `e mod q`, also where `e` is only the last term of `lhs`.
fn recognize_remainder(ctx: &Context, lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    let (term, factor) = rhs.as_binary(ctx, Mul)?;
    if let (Some((quotient, multiplier)), Some(-1)) = (term.as_binary(ctx, Mul), factor.as_constant(ctx)) {
        let (dividend, divisor) = quotient.as_binary(ctx, FloorDiv)?;
        return (dividend == lhs && divisor == multiplier).then(|| lhs.modulo(ctx, divisor));
    }
    let (dividend, divisor) = term.as_binary(ctx, FloorDiv)?;
    if dividend == lhs && divisor.as_constant(ctx).is_some_and(|it| it > 0 && factor.as_constant(ctx) == Some(-it)) {
        return Some(lhs.modulo(ctx, divisor));
    }
    // Any rule may apply to the last term, even the one that only moves a symbol to the right.
    let (rest, last) = lhs.as_binary(ctx, Add)?;
    Some(rest.add(ctx, simplify_sum(ctx, last, rhs)?))
}

fn simplify_product(ctx: &Context, lhs: AffineExpr, rhs: AffineExpr) -> Option<AffineExpr> {
    if belongs_on_the_right(ctx, lhs, rhs) {
        return Some(rhs.mul(ctx, lhs));
    }
    match (lhs.as_binary_with_constant(ctx, Mul), rhs.as_constant(ctx)) {
        (_, Some(1)) => Some(lhs),
        (_, Some(0)) => Some(rhs),
        (Some((term, first)), Some(second)) => Some(term.mul(ctx, first.checked_mul(second)?)),
        (Some((term, factor)), None) if rhs.is_symbolic(ctx) => Some(term.mul(ctx, rhs).mul(ctx, factor)),
        _ => None,
    }
}

fn simplify_quotient(ctx: &Context, op: AffineOp, dividend: AffineExpr, divisor: i64) -> Option<AffineExpr> {
    match dividend.kind(ctx) {
        _ if divisor == 1 => Some(dividend),
        Binary(Mul, term, factor) => {
            let factor = factor.as_constant(ctx)?;
            (factor.checked_rem(divisor)? == 0).then(|| term.mul(ctx, factor / divisor))
        }
        Binary(Add, a, b) if op == FloorDiv && (a.is_multiple_of(ctx, divisor) || b.is_multiple_of(ctx, divisor)) => {
            Some(a.floor_div(ctx, divisor).add(ctx, b.floor_div(ctx, divisor)))
        }
        _ => None,
    }
}

fn simplify_remainder(ctx: &Context, dividend: AffineExpr, modulus: i64) -> Option<AffineExpr> {
    let divisible = |expr: AffineExpr| expr.is_multiple_of(ctx, modulus);
    let rest = match dividend.kind(ctx) {
        _ if divisible(dividend) => return Some(AffineExpr::constant(ctx, 0)),
        Binary(Add, a, b) if divisible(a) => b,
        Binary(Add, a, b) if divisible(b) => a,
        Binary(Mod, inner, first) if matches!(first.kind(ctx), Constant(1..)) && divisible(first) => inner,
        _ => return None,
    };
    Some(rest.modulo(ctx, modulus))
}
