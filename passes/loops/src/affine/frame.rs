//! Arithmetic on the results of several maps.

use terrace_affine::{self as affine, Applied, Extreme, ForOp, Scope};
use terrace_ir::prelude::*;

/// The dimensions and symbols that some expressions share.
pub(super) struct Frame(Applied);

impl Frame {
    pub(super) fn new(ctx: &Context) -> Self {
        Self(Applied::new(AffineMap::new(ctx, 0, 0, &[]), &[]))
    }

    /// The results of `applied`, as expressions of this frame.
    pub(super) fn results(&mut self, ctx: &Context, applied: &Applied) -> Vec<AffineExpr> {
        let results;
        (self.0, results) = self.0.absorb(ctx, applied, false);
        results
    }

    pub(super) fn dim(&mut self, ctx: &Context, value: Value) -> AffineExpr {
        self.results(ctx, &Applied::new(AffineMap::identity(ctx, 1), &[value]))[0]
    }

    /// `exprs` in canonical form, for an op at the cursor.
    pub(super) fn applied(&self, b: &Builder, exprs: &[AffineExpr]) -> Applied {
        self.plain(b, exprs).canonical(b, Scope::of_block(b, b.block()))
    }

    /// `exprs` over the operands that they use, with no regard to the values that those can have.
    pub(super) fn plain(&self, b: &Builder, exprs: &[AffineExpr]) -> Applied {
        Applied::new(self.0.map.with_results(b, exprs), &self.0.operands).tidied(b, Scope::of_block(b, b.block()))
    }

    /// A loop bound that is the `extreme` of `exprs`.
    pub(super) fn bound(&self, b: &Builder, extreme: Extreme, exprs: &[AffineExpr]) -> Applied {
        extreme.canonical(b, Scope::of_block(b, b.block()), &self.applied(b, exprs))
    }

    /// Computes `expr` at the cursor.
    pub(super) fn value(&self, b: &mut Builder, expr: AffineExpr) -> Value {
        let Applied { map, operands } = self.applied(b, &[expr]);
        let operands: Vec<IndexValue> = operands.into_iter().map(Into::into).collect();
        let index = affine::composed_apply(b, map, &operands);
        terrace_arith::index_value(b, index)
    }
}

/// `a - b`, if both have one result and that is a constant.
pub(super) fn difference(ir: &Ir, scope: Scope, a: &Applied, b: &Applied) -> Option<i64> {
    let mut frame = Frame::new(ir);
    let (&[a], &[b]) = (&frame.results(ir, a)[..], &frame.results(ir, b)[..]) else { return None };
    let map = frame.0.map.with_results(ir, &[a.sub(ir, b)]);
    Applied::new(map, &frame.0.operands).canonical(ir, scope).map.as_constant(ir)
}

/// How often the body runs, if the bounds are a constant apart.
pub(super) fn trip_count(ir: &Ir, op: ForOp) -> Option<i64> {
    let distance = difference(ir, Scope::of(ir, *op), &op.upper_bound(ir), &op.lower_bound(ir))?;
    Some((distance.max(0) as u64).div_ceil(op.step(ir) as u64) as i64)
}
