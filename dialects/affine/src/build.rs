//! Index arithmetic that builds as little as it can.
//!
//! Each function takes indices that are static or dynamic, composes with the `affine.apply` ops that gave them, and
//! builds an op only if the result is neither a number nor one of the values.

use terrace_ir::AffineOp;
use terrace_ir::prelude::*;

use crate::{Applied, Extreme, Scope};

/// Builds the op that `applied` needs as it stands, if any.
pub(crate) fn evaluate(b: &mut Builder, extreme: Extreme, applied: &Applied) -> IndexValue {
    let Applied { map, ref operands } = *applied;
    match (map.results(b), extreme) {
        (&[only], _) => applied.as_index(b, only).unwrap_or_else(|| crate::apply(b, map, operands).into()),
        (_, Extreme::Min) => crate::min(b, map, operands).into(),
        (_, Extreme::Max) => crate::max(b, map, operands).into(),
    }
}

/// The one result of `map` for `operands`, which are its dimensions and then its symbols.
///
/// # Panics
/// Unless the map has exactly one result.
pub fn composed_apply(b: &mut Builder, map: AffineMap, operands: &[IndexValue]) -> IndexValue {
    assert_eq!(map.results(b).len(), 1, "the map must have one result");
    let applied = Applied::mixed(b, map, operands).canonical(b, Scope::of_block(b, b.block()));
    evaluate(b, Extreme::Min, &applied)
}

/// Each result of `map` for `operands`.
pub fn composed_results(b: &mut Builder, map: AffineMap, operands: &[IndexValue]) -> Vec<IndexValue> {
    (0..map.results(b).len()).map(|result| composed_apply(b, map.select_results(b, [result]), operands)).collect()
}

/// The smallest result of `map` for `operands`.
pub fn composed_min(b: &mut Builder, map: AffineMap, operands: &[IndexValue]) -> IndexValue {
    composed_extreme(b, Extreme::Min, map, operands)
}

/// The largest result of `map` for `operands`.
pub fn composed_max(b: &mut Builder, map: AffineMap, operands: &[IndexValue]) -> IndexValue {
    composed_extreme(b, Extreme::Max, map, operands)
}

fn composed_extreme(b: &mut Builder, extreme: Extreme, map: AffineMap, operands: &[IndexValue]) -> IndexValue {
    let applied = extreme.canonical_op(b, Scope::of_block(b, b.block()), &Applied::mixed(b, map, operands));
    evaluate(b, extreme, &applied)
}

fn binary(b: &mut Builder, op: AffineOp, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    let left = AffineExpr::dim(b, 0);
    let map = match op {
        AffineOp::Add => AffineMap::new(b, 2, 0, &[left.add(b, AffineExpr::dim(b, 1))]),
        AffineOp::Mul if lhs.constant(b).is_some() && rhs.constant(b).is_none() => return binary(b, op, rhs, lhs),
        _ => AffineMap::new(b, 1, 1, &[AffineExpr::binary(b, op, left, AffineExpr::symbol(b, 0))]),
    };
    composed_apply(b, map, &[lhs, rhs])
}

/// `lhs + rhs`.
pub fn add(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    binary(b, AffineOp::Add, lhs.into(), rhs.into())
}

/// `lhs - rhs`.
pub fn sub(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    let difference = AffineExpr::dim(b, 0).sub(b, AffineExpr::dim(b, 1));
    composed_apply(b, AffineMap::new(b, 2, 0, &[difference]), &[lhs.into(), rhs.into()])
}

/// `lhs * rhs`.
pub fn mul(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    binary(b, AffineOp::Mul, lhs.into(), rhs.into())
}

/// `lhs / rhs` rounded down, for a positive `rhs`.
pub fn floor_div(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    binary(b, AffineOp::FloorDiv, lhs.into(), rhs.into())
}

/// `lhs / rhs` rounded up, for a positive `rhs`.
pub fn ceil_div(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    binary(b, AffineOp::CeilDiv, lhs.into(), rhs.into())
}

/// The remainder of [`floor_div`], which is never negative.
pub fn modulo(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    binary(b, AffineOp::Mod, lhs.into(), rhs.into())
}

/// The smaller of two indices.
pub fn minimum(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    composed_min(b, AffineMap::identity(b, 2), &[lhs.into(), rhs.into()])
}

/// The larger of two indices.
pub fn maximum(b: &mut Builder, lhs: impl Into<IndexValue>, rhs: impl Into<IndexValue>) -> IndexValue {
    composed_max(b, AffineMap::identity(b, 2), &[lhs.into(), rhs.into()])
}
