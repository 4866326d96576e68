//! Affine maps and integer sets: typed views of the attributes that hold them.

use super::AffineExpr;
use crate::{Attr, AttrKind, Context};

/// A list of affine expressions over some dimensions and symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct AffineMap(pub(crate) Attr);

impl AffineMap {
    /// The map from `dims` dimensions and `symbols` symbols to `results`.
    pub fn new(ctx: &Context, dims: usize, symbols: usize, results: &[AffineExpr]) -> Self {
        Self(Attr::new(ctx, AttrKind::AffineMap { dims: dims as u32, symbols: symbols as u32, results }))
    }

    /// The map that picks the dimensions at `positions` out of `dims`.
    pub fn projection(ctx: &Context, dims: usize, positions: impl IntoIterator<Item = usize>) -> Self {
        let results: smallvec::SmallVec<[_; 8]> =
            positions.into_iter().map(|position| AffineExpr::dim(ctx, position)).collect();
        Self::new(ctx, dims, 0, &results)
    }

    /// The map that gives back its `dims` dimensions.
    pub fn identity(ctx: &Context, dims: usize) -> Self {
        Self::projection(ctx, dims, 0..dims)
    }

    /// The map as an attribute.
    pub fn attr(self) -> Attr {
        self.0
    }

    fn parts<'c>(self, ctx: &Context<'c>) -> (usize, usize, &'c [AffineExpr]) {
        match self.0.kind(ctx) {
            AttrKind::AffineMap { dims, symbols, results } => (dims as usize, symbols as usize, results),
            _ => unreachable!("an `AffineMap` wraps only an affine map"),
        }
    }

    /// How many dimensions it takes.
    pub fn dims(self, ctx: &Context) -> usize {
        self.parts(ctx).0
    }

    /// How many symbols it takes.
    pub fn symbols(self, ctx: &Context) -> usize {
        self.parts(ctx).1
    }

    /// Its expressions.
    pub fn results<'c>(self, ctx: &Context<'c>) -> &'c [AffineExpr] {
        self.parts(ctx).2
    }

    /// Whether the results are the dimensions in order.
    pub fn is_identity(self, ctx: &Context) -> bool {
        let (dims, _, results) = self.parts(ctx);
        dims == results.len() && results.iter().enumerate().all(|(i, result)| result.as_dim(ctx) == Some(i))
    }
}

/// The points at which some affine expressions are zero and others are not negative.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct IntegerSet(pub(crate) Attr);

impl IntegerSet {
    /// The set where each result of `constraints` is `== 0` if its flag in `equalities` is set, and `>= 0` if not.
    ///
    /// # Panics
    /// Unless there is a flag for each constraint.
    pub fn new(ctx: &Context, constraints: AffineMap, equalities: &[bool]) -> Self {
        assert_eq!(constraints.results(ctx).len(), equalities.len(), "each constraint needs a flag");
        Self(Attr::new(ctx, AttrKind::IntegerSet { constraints, equalities }))
    }

    /// The set as an attribute.
    pub fn attr(self) -> Attr {
        self.0
    }

    fn parts<'c>(self, ctx: &Context<'c>) -> (AffineMap, &'c [bool]) {
        match self.0.kind(ctx) {
            AttrKind::IntegerSet { constraints, equalities } => (constraints, equalities),
            _ => unreachable!("an `IntegerSet` wraps only an integer set"),
        }
    }

    /// The constrained expressions, as the results of a map over the set's dimensions and symbols.
    pub fn constraints(self, ctx: &Context) -> AffineMap {
        self.parts(ctx).0
    }

    /// For each constraint, whether it is an equality.
    pub fn equalities<'c>(self, ctx: &Context<'c>) -> &'c [bool] {
        self.parts(ctx).1
    }
}
