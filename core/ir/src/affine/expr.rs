//! Uniqued affine expressions.

use bumpalo::Bump;

use super::query::gcd;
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

/// What is stored of an expression. Building on it asks for these facts, which would otherwise take a walk each time.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Node {
    kind: AffineKind,
    pub(super) known_divisor: u64,
    pub(super) is_symbolic: bool,
    pub(super) is_pure_affine: bool,
    /// It stops growing at the largest number.
    pub(super) size: u32,
}

impl Node {
    fn new(ctx: &Context, kind: AffineKind) -> Self {
        let leaf = Self { kind, known_divisor: 1, is_symbolic: true, is_pure_affine: true, size: 1 };
        let (op, lhs, rhs) = match kind {
            AffineKind::Dim(_) => return Self { is_symbolic: false, ..leaf },
            AffineKind::Symbol(_) => return leaf,
            AffineKind::Constant(value) => return Self { known_divisor: value.unsigned_abs(), ..leaf },
            AffineKind::Binary(op, lhs, rhs) => (op, lhs.node(ctx), rhs.node(ctx)),
        };
        let is_number = |node: Node| matches!(node.kind, AffineKind::Constant(_));
        let (left, right) = (lhs.known_divisor, rhs.known_divisor);
        let (known_divisor, is_pure) = match op {
            AffineOp::Add => (gcd(left, right), true),
            AffineOp::Mul => (left.checked_mul(right).unwrap_or(1), is_number(lhs) || is_number(rhs)),
            AffineOp::Mod => (gcd(left, right), is_number(rhs)),
            _ if is_number(rhs) && left.checked_rem(right) == Some(0) => (left / right, true),
            AffineOp::FloorDiv | AffineOp::CeilDiv => (1, is_number(rhs)),
        };
        Self {
            kind,
            known_divisor,
            is_symbolic: lhs.is_symbolic && rhs.is_symbolic,
            is_pure_affine: is_pure && lhs.is_pure_affine && rhs.is_pure_affine,
            size: lhs.size.saturating_add(rhs.size).saturating_add(1),
        }
    }
}

pub(crate) struct AffineExprs;

impl Family for AffineExprs {
    type Key<'a> = Node;

    fn copy(key: Node, _: &Bump) -> Node {
        key
    }

    fn shorten(key: &Node) -> &Node {
        key
    }

    fn same(a: &Node, b: &Node) -> bool {
        a.kind == b.kind
    }
}

impl AffineExpr {
    /// The expression of exactly this kind, not simplified.
    #[inline]
    pub fn new(ctx: &Context, kind: AffineKind) -> Self {
        match kind {
            AffineKind::Dim(position @ ..CONSTANT_DIMS) => Self(position),
            _ => Self(ctx.store.exprs.intern(Node::new(ctx, kind))),
        }
    }

    /// What the expression stands for.
    #[inline]
    pub fn kind(self, ctx: &Context) -> AffineKind {
        self.node(ctx).kind
    }

    #[inline]
    pub(super) fn node(self, ctx: &Context) -> Node {
        *ctx.store.exprs.get(self.0)
    }

    /// Interns the first dimensions, so that their handles are their positions.
    pub(crate) fn intern_constants(ctx: &Context) {
        for position in 0..CONSTANT_DIMS {
            assert_eq!(ctx.store.exprs.intern(Node::new(ctx, AffineKind::Dim(position))), position);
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
