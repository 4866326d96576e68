//! Uniqued affine expressions.

use bumpalo::Bump;

use crate::Context;
use crate::context::arena::Family;

const CONSTANT_DIMS: u32 = 16;

/// A uniqued expression over dimensions, symbols and constants.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineExpr(u32);

/// The operator of a binary affine expression.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineOp {
    /// `+`.
    Add,
    /// `*`.
    Mul,
    /// `mod`, whose result is not negative.
    Mod,
    /// `floordiv`.
    FloorDiv,
    /// `ceildiv`.
    CeilDiv,
}

/// What an [`AffineExpr`] stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AffineKind {
    /// `d0`, `d1` and so on.
    Dim(u32),
    /// `s0`, `s1` and so on.
    Symbol(u32),
    /// A number.
    Constant(i64),
    /// An operator with its left and right operands.
    Binary(AffineOp, AffineExpr, AffineExpr),
}

pub(crate) struct AffineExprs;

impl Family for AffineExprs {
    type Key<'a> = AffineKind;

    fn copy(key: AffineKind, _: &Bump) -> AffineKind {
        key
    }

    fn shorten(key: &AffineKind) -> &AffineKind {
        key
    }

    fn same(a: &AffineKind, b: &AffineKind) -> bool {
        a == b
    }
}

impl AffineExpr {
    /// The expression of exactly this kind, not simplified.
    #[inline]
    pub fn new(ctx: &Context, kind: AffineKind) -> Self {
        match kind {
            AffineKind::Dim(position @ ..CONSTANT_DIMS) => Self(position),
            _ => Self(ctx.store.exprs.intern(kind)),
        }
    }

    /// What the expression stands for.
    #[inline]
    pub fn kind(self, ctx: &Context) -> AffineKind {
        *ctx.store.exprs.get(self.0)
    }

    /// Interns the first dimensions, so that their handles are their positions.
    pub(crate) fn intern_constants(ctx: &Context) {
        for position in 0..CONSTANT_DIMS {
            assert_eq!(ctx.store.exprs.intern(AffineKind::Dim(position)), position);
        }
    }

    /// The dimension at `position`.
    #[inline]
    pub fn dim(ctx: &Context, position: usize) -> Self {
        Self::new(ctx, AffineKind::Dim(position as u32))
    }

    /// The symbol at `position`.
    pub fn symbol(ctx: &Context, position: usize) -> Self {
        Self::new(ctx, AffineKind::Symbol(position as u32))
    }

    /// A number.
    pub fn constant(ctx: &Context, value: i64) -> Self {
        Self::new(ctx, AffineKind::Constant(value))
    }

    /// The position, if the expression is a lone dimension.
    pub fn as_dim(self, ctx: &Context) -> Option<usize> {
        match self.kind(ctx) {
            AffineKind::Dim(position) => Some(position as usize),
            _ => None,
        }
    }

    /// The number, if the expression is one.
    pub fn as_constant(self, ctx: &Context) -> Option<i64> {
        match self.kind(ctx) {
            AffineKind::Constant(value) => Some(value),
            _ => None,
        }
    }
}
