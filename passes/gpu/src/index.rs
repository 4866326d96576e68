//! Arithmetic on sizes and positions, which are never negative. What is known now builds no op.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;

pub(crate) fn add(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (Static(lhs), Static(rhs)) => Static(lhs.saturating_add(rhs)),
        (Static(0), other) | (other, Static(0)) => other,
        _ => arith::addi(b, lhs, rhs).into(),
    }
}

pub(crate) fn mul(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (Static(lhs), Static(rhs)) => Static(lhs.saturating_mul(rhs)),
        (Static(0), _) | (_, Static(0)) => Static(0),
        (Static(1), other) | (other, Static(1)) => other,
        _ => arith::muli(b, lhs, rhs).into(),
    }
}

/// `position * stride + offset`.
pub(crate) fn mul_add(b: &mut Builder, position: IndexValue, stride: IndexValue, offset: IndexValue) -> IndexValue {
    let product = mul(b, position, stride);
    add(b, product, offset)
}

/// The quotient and the remainder. A divisor that is known to be zero belongs to code that never runs.
pub(crate) fn div_rem(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> (IndexValue, IndexValue) {
    match (lhs, rhs) {
        (_, Static(0 | 1)) | (Static(0), _) => (lhs, Static(0)),
        (Static(lhs), Static(rhs)) => (Static(lhs / rhs), Static(lhs % rhs)),
        _ => (arith::divui(b, lhs, rhs).into(), arith::remui(b, lhs, rhs).into()),
    }
}

pub(crate) fn ceil_div(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    let slack = add(b, rhs, Static(-1));
    let rounded = add(b, lhs, slack);
    div_rem(b, rounded, rhs).0
}

pub(crate) fn min(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs, rhs) {
        (Static(lhs), Static(rhs)) => Static(lhs.min(rhs)),
        _ => arith::minui(b, lhs, rhs).into(),
    }
}

/// `size`, or 1 in place of 0.
pub(crate) fn at_least_one(b: &mut Builder, size: IndexValue) -> IndexValue {
    match size {
        Static(size) => Static(size.max(1)),
        _ => arith::maxui(b, size, 1).into(),
    }
}

pub(crate) fn product(b: &mut Builder, sizes: impl IntoIterator<Item = IndexValue>) -> IndexValue {
    sizes.into_iter().fold(Static(1), |product, size| mul(b, product, size))
}

/// The coordinates of the element at `position` of an array of `sizes`, in row-major order.
pub(crate) fn delinearize(b: &mut Builder, mut position: IndexValue, sizes: &[IndexValue]) -> Vec<IndexValue> {
    let mut coordinates = vec![Static(0); sizes.len()];
    let Some(outermost) = sizes.iter().position(|&size| size != Static(1)) else { return coordinates };
    for dim in (outermost + 1..sizes.len()).rev() {
        (position, coordinates[dim]) = div_rem(b, position, sizes[dim]);
    }
    coordinates[outermost] = position;
    coordinates
}

/// Whether `size` is known to be a multiple of `factor`.
pub(crate) fn is_multiple(size: IndexValue, factor: i64) -> bool {
    factor == 1 || size.as_static().is_some_and(|size| size % factor == 0)
}

/// The test of `position < limit`, unless `is_certain`.
pub(crate) fn test_below(b: &mut Builder, position: IndexValue, limit: IndexValue, is_certain: bool) -> Option<Value> {
    (!is_certain).then(|| arith::cmpi(b, IntPredicate::Ult, position, limit))
}

/// Builds `body` so that it runs only if all of `conditions` hold.
pub(crate) fn guarded(b: &mut Builder, conditions: &[Option<Value>], body: impl FnOnce(&mut Builder)) {
    match conditions.iter().copied().flatten().reduce(|all, condition| arith::andi(b, all, condition)) {
        Some(condition) => _ = terrace_scf::if_then(b, condition, body),
        None => body(b),
    }
}
