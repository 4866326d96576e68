//! Questions about affine maps, and maps made from other maps.

use super::{AffineExpr, AffineKind, AffineMap};
use crate::Context;

impl AffineMap {
    /// The map without inputs that gives `values`.
    pub fn constants(ctx: &Context, values: &[i64]) -> Self {
        let results: Vec<_> = values.iter().map(|&value| AffineExpr::constant(ctx, value)).collect();
        Self::new(ctx, 0, 0, &results)
    }

    /// The map that gives the last `results` of its `dims` dimensions.
    pub fn minor_identity(ctx: &Context, dims: usize, results: usize) -> Self {
        Self::projection(ctx, dims, dims.saturating_sub(results)..dims)
    }

    /// The results of all `maps` in one map. They share their dimensions; the symbols of each follow those before it.
    pub fn concat(ctx: &Context, maps: impl IntoIterator<Item = AffineMap>) -> Self {
        let (mut dims, mut symbols, mut results) = (0, 0, Vec::new());
        for map in maps {
            results.extend(map.results(ctx).iter().map(|result| result.shift(ctx, 0, symbols)));
            dims = dims.max(map.dims(ctx));
            symbols += map.symbols(ctx);
        }
        Self::new(ctx, dims, symbols, &results)
    }

    /// How many dimensions and symbols it takes.
    pub fn inputs(self, ctx: &Context) -> usize {
        self.dims(ctx) + self.symbols(ctx)
    }

    /// The number, if that is the only result.
    pub fn as_constant(self, ctx: &Context) -> Option<i64> {
        match self.results(ctx) {
            [result] => result.as_constant(ctx),
            _ => None,
        }
    }

    /// The dimension that each result is, if all are lone dimensions. They may repeat.
    pub fn dim_positions(self, ctx: &Context) -> Option<Vec<usize>> {
        self.results(ctx).iter().map(|result| result.as_dim(ctx)).collect()
    }

    /// The first result that is exactly the dimension at `position`.
    pub fn result_of_dim(self, ctx: &Context, position: usize) -> Option<usize> {
        self.results(ctx).iter().position(|result| result.as_dim(ctx) == Some(position))
    }

    /// Whether the results are the dimensions in some order, and there are no symbols.
    pub fn is_permutation(self, ctx: &Context) -> bool {
        self.dims(ctx) == self.results(ctx).len() && self.is_projected_permutation(ctx)
    }

    /// Whether the results are distinct dimensions, and there are no symbols.
    pub fn is_projected_permutation(self, ctx: &Context) -> bool {
        self.results(ctx).iter().all(|result| result.as_dim(ctx).is_some())
            && self.is_projected_permutation_with_zeros(ctx)
    }

    /// Whether the results are distinct dimensions or zeros, and there are no symbols.
    pub fn is_projected_permutation_with_zeros(self, ctx: &Context) -> bool {
        let mut seen = vec![false; self.dims(ctx)];
        self.symbols(ctx) == 0
            && self.results(ctx).iter().all(|result| match result.kind(ctx) {
                AffineKind::Dim(position) => !std::mem::replace(&mut seen[position as usize], true),
                kind => kind == AffineKind::Constant(0),
            })
    }

    /// Whether the results are the last dimensions in order.
    pub fn is_minor_identity(self, ctx: &Context) -> bool {
        self == Self::minor_identity(ctx, self.dims(ctx), self.results(ctx).len())
    }

    /// Whether some result uses the dimension at `position`.
    pub fn uses_dim(self, ctx: &Context, position: usize) -> bool {
        self.results(ctx).iter().any(|result| result.uses_dim(ctx, position))
    }

    /// For each dimension and then each symbol, whether some result uses it.
    pub fn used_inputs(self, ctx: &Context) -> Vec<bool> {
        let (dims, mut used) = (self.dims(ctx), vec![false; self.inputs(ctx)]);
        for result in self.results(ctx) {
            result.walk(ctx, |kind| match kind {
                AffineKind::Dim(position) => used[position as usize] = true,
                AffineKind::Symbol(position) => used[dims + position as usize] = true,
                _ => {}
            });
        }
        used
    }

    /// For each dimension, whether no result uses it.
    pub fn unused_dims(self, ctx: &Context) -> Vec<bool> {
        self.used_inputs(ctx)[..self.dims(ctx)].iter().map(|used| !used).collect()
    }

    /// The results for `inputs`, the dimensions and then the symbols; `None` if [one has none](AffineExpr::evaluate).
    pub fn evaluate(self, ctx: &Context, inputs: &[i64]) -> Option<Vec<i64>> {
        let (dims, symbols) = inputs.split_at_checked(self.dims(ctx))?;
        self.results(ctx).iter().map(|result| result.evaluate(ctx, dims, symbols)).collect()
    }

    /// Picks, for each result, the item of its dimension; `None` unless all results are lone dimensions.
    pub fn permute<T: Clone>(self, ctx: &Context, items: &[T]) -> Option<Vec<T>> {
        self.results(ctx).iter().map(|result| items.get(result.as_dim(ctx)?).cloned()).collect()
    }

    /// The map with the same inputs and other results.
    pub fn with_results(self, ctx: &Context, results: &[AffineExpr]) -> Self {
        Self::new(ctx, self.dims(ctx), self.symbols(ctx), results)
    }

    /// The map with `change` applied to each result.
    pub fn map_results(self, ctx: &Context, change: impl FnMut(AffineExpr) -> AffineExpr) -> Self {
        self.with_results(ctx, &self.results(ctx).iter().copied().map(change).collect::<Vec<_>>())
    }

    /// The map with only the results at `positions`, in that order.
    pub fn select_results(self, ctx: &Context, positions: impl IntoIterator<Item = usize>) -> Self {
        let results = self.results(ctx);
        self.with_results(ctx, &positions.into_iter().map(|position| results[position]).collect::<Vec<_>>())
    }

    /// Puts `inputs` for the dimensions and then the symbols. They are over `dims` dimensions and `symbols` symbols.
    pub fn substitute(self, ctx: &Context, inputs: &[AffineExpr], dims: usize, symbols: usize) -> Self {
        let (for_dims, for_symbols) = inputs.split_at(self.dims(ctx));
        let results: Vec<_> = self.results(ctx).iter().map(|r| r.substitute(ctx, for_dims, for_symbols)).collect();
        Self::new(ctx, dims, symbols, &results)
    }

    /// The map that applies `inner` and then `self`. Its symbols are those of `self`, then those of `inner`.
    ///
    /// # Panics
    /// Unless `inner` has a result for each dimension of `self`.
    pub fn compose(self, ctx: &Context, inner: AffineMap) -> Self {
        assert_eq!(self.dims(ctx), inner.results(ctx).len(), "the maps do not fit together");
        let symbols = self.symbols(ctx);
        let inputs: Vec<_> = inner.results(ctx).iter().map(|result| result.shift(ctx, 0, symbols)).collect();
        self.substitute(ctx, &inputs, inner.dims(ctx), symbols + inner.symbols(ctx))
    }

    /// The map that recovers each dimension from the first result that is exactly it; `None` if one has no such result.
    pub fn inverse_permutation(self, ctx: &Context) -> Option<Self> {
        let positions: Option<Vec<_>> = (0..self.dims(ctx)).map(|dim| self.result_of_dim(ctx, dim)).collect();
        Some(Self::projection(ctx, self.results(ctx).len(), positions?))
    }

    /// Like [`inverse_permutation`](Self::inverse_permutation), but gives zero for a dimension that is no result.
    pub fn inverse_with_zeros(self, ctx: &Context) -> Self {
        let recover = |dim| match self.result_of_dim(ctx, dim) {
            Some(position) => AffineExpr::dim(ctx, position),
            None => AffineExpr::constant(ctx, 0),
        };
        Self::new(ctx, self.results(ctx).len(), 0, &(0..self.dims(ctx)).map(recover).collect::<Vec<_>>())
    }

    /// Removes the dimensions whose flag in `dropped` is set, putting zero for them, and renumbers the others.
    pub fn drop_dims(self, ctx: &Context, dropped: &[bool]) -> Self {
        let mut kept = 0;
        let renumber = |&dropped: &bool| {
            kept += usize::from(!dropped);
            if dropped { AffineExpr::constant(ctx, 0) } else { AffineExpr::dim(ctx, kept - 1) }
        };
        let inputs: Vec<_> = dropped.iter().map(renumber).collect();
        self.substitute(ctx, &inputs, kept, self.symbols(ctx))
    }
}
