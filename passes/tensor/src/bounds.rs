//! What can be told about an index from the ops that compute it.

use terrace_affine::{ApplyOp, MinOp};
use terrace_ir::LinearForm;
use terrace_ir::indexing::Size;
use terrace_ir::prelude::*;

/// How many ops deep the computation of an index is followed.
const MAX_DEPTH: usize = 4;

/// A number that `index` never exceeds.
pub(crate) fn upper_bound(ir: &Ir, index: IndexValue) -> Option<i64> {
    index.constant(ir).or_else(|| {
        let map = index.as_value()?.defined_by::<MinOp>(ir)?.map(ir);
        map.results(ir).iter().filter_map(|result| result.as_constant(ir)).min()
    })
}

/// A number that the size of a dimension of a tensor or memref never exceeds.
pub(crate) fn size_bound(ir: &Ir, value: Value, dim: usize) -> Option<i64> {
    match Size::of(ir, value, dim) {
        Size::Known(size) => upper_bound(ir, size),
        Size::Of(..) => None,
    }
}

/// Whether `index` is known to be a multiple of `factor`, which is positive.
pub(crate) fn is_multiple(ir: &Ir, index: IndexValue, factor: i64) -> bool {
    is_multiple_within(ir, index, factor, MAX_DEPTH)
}

fn is_multiple_within(ir: &Ir, index: IndexValue, factor: i64, depth: usize) -> bool {
    let Some(value) = index.folded(ir).as_value() else { return index.constant(ir).is_some_and(|it| it % factor == 0) };
    let Some(depth) = depth.checked_sub(1).filter(|_| factor > 1) else { return factor == 1 };
    let divides = |part: IndexValue| is_multiple_within(ir, part, factor, depth);
    let op = match value.def(ir) {
        ValueDef::Arg(block, _) => {
            let Some(op) = block.parent(ir).and_then(|op| op.cast::<LoopLikeOp>(ir)) else { return false };
            let mut counters = op.induction_vars(ir).into_iter().zip(op.loop_bounds(ir));
            return counters.any(|(counter, bounds)| counter == value && divides(bounds.lower) && divides(bounds.step));
        }
        ValueDef::Result(op, _) => op,
        ValueDef::Placeholder => return false,
    };
    let map = op.cast::<ApplyOp>(ir).map(|it| it.map(ir)).or_else(|| op.cast::<MinOp>(ir).map(|it| it.map(ir)));
    let Some(map) = map else { return false };
    let input = |(position, &operand): (usize, &Value)| {
        AffineExpr::dim(ir, position).mul(ir, if divides(operand.into()) { factor } else { 1 })
    };
    let inputs: Vec<AffineExpr> = op.operands(ir).iter().enumerate().map(input).collect();
    map.substitute(ir, &inputs, inputs.len(), 0).results(ir).iter().all(|result| result.is_multiple_of(ir, factor))
}

/// A number that `index` leaves when it is divided by `factor`, unless it leaves none. The size of a tile of a static
/// loop has one, if full tiles are multiples of `factor`.
pub(crate) fn remainder(ir: &Ir, index: IndexValue, factor: i64) -> Option<i64> {
    let Some(value) = index.folded(ir).as_value() else { return index.constant(ir).map(|it| it.rem_euclid(factor)) };
    let Some(min) = value.defined_by::<MinOp>(ir) else { return is_multiple(ir, index, factor).then_some(0) };
    if !min.operands(ir).iter().all(|&operand| is_multiple(ir, operand.into(), factor)) {
        return None;
    }
    let remainder = |&result: &AffineExpr| {
        let is_input = |term: AffineExpr| term.as_dim(ir).or(term.as_symbol(ir)).is_some();
        let form = LinearForm::of(ir, result).filter(|form| form.terms.iter().all(|term| is_input(term.0)))?;
        Some(form.constant.rem_euclid(factor))
    };
    let mut remainders: Vec<i64> = min.map(ir).results(ir).iter().map(remainder).collect::<Option<_>>()?;
    remainders.retain(|&it| it != 0);
    (remainders.len() < 2).then(|| remainders.pop().unwrap_or(0))
}
