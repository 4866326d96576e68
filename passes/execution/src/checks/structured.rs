//! The operands of `linalg` ops.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_ir::{AffineKind, AffineOp};
use terrace_linalg::{LinalgOp, PackOp, Packing, UnpackOp, looped_shape};

use super::guard::Guard;

pub(super) fn check(g: &mut Guard, op: Op) {
    if !op.operand_types(g).any(|ty| ty.is_shaped(g) && !ty.has_static_shape(g)) {
        return;
    }
    if let Some(op) = op.cast::<LinalgOp>(g) {
        check_loops(g, op);
    } else if let Some(op) = op.cast::<PackOp>(g) {
        check_packing(g, [op.source(g), op.dest(g)], &op.packing(g), op.padding_value(g).is_some());
    } else if let Some(op) = op.cast::<UnpackOp>(g) {
        check_packing(g, [op.dest(g), op.source(g)], &op.packing(g), true);
    }
}

fn check_loops(g: &mut Guard, op: LinalgOp) {
    let sources = op.loop_sources(g);
    for (position, map) in op.indexing_maps(g).into_iter().enumerate() {
        let operand = op.operand(g, position);
        let is_vector = operand.ty(g).is_vector(g);
        for (dim, &expr) in
            map.results(g).iter().enumerate().take(looped_shape(g, operand.ty(g)).len()).filter(|_| !is_vector)
        {
            let place = format!("dimension {dim} of operand #{position}");
            if let Some(looped) = expr.as_dim(g) {
                let sizes = [g.traced(operand, dim), g.traced(sources[looped].0, sources[looped].1)];
                g.require_equal(sizes, &format!("has another size in {place} than the range of loop {looped}"));
            } else if let Some([least, greatest]) = extremes(g, expr, &sources, &mut Vec::new()) {
                let size = g.size(operand, dim);
                let [starts, ends] = [least, greatest].map(|index| g.compare(IntPredicate::Ult, index, size));
                let mut holds = g.and(starts, ends);
                for &(source, dim) in &sources {
                    let range = g.size(source, dim);
                    let is_empty = g.compare(IntPredicate::Eq, range, 0);
                    holds = g.or(holds, is_empty);
                }
                g.require(
                    holds,
                    &format!("is out of bounds in {place}"),
                    &[("from", least), ("to", greatest), ("size", size)],
                );
            }
        }
    }
}

/// The least and the greatest value of `expr`; `None` unless it rises or falls with each loop and uses none twice.
fn extremes(
    g: &mut Guard,
    expr: AffineExpr,
    sources: &[(Value, usize)],
    used: &mut Vec<usize>,
) -> Option<[IndexValue; 2]> {
    if let Some(number) = expr.as_constant(g) {
        return Some([number.into(); 2]);
    } else if let Some(looped) = expr.as_dim(g).filter(|looped| !used.contains(looped)) {
        used.push(looped);
        let range = g.size(sources[looped].0, sources[looped].1);
        return Some([0.into(), g.add(range, -1)]);
    }
    let AffineKind::Binary(op, lhs, rhs) = expr.kind(g) else { return None };
    let [least, greatest] = extremes(g, lhs, sources, used)?;
    Some(match (op, rhs.as_constant(g)) {
        (AffineOp::Add, _) => {
            let other = extremes(g, rhs, sources, used)?;
            [g.add(least, other[0]), g.add(greatest, other[1])]
        }
        (AffineOp::Mul, Some(factor @ 0..)) => [least, greatest].map(|it| g.mul(it, factor)),
        (AffineOp::Mul, Some(factor)) => [greatest, least].map(|it| g.mul(it, factor)),
        (AffineOp::FloorDiv, Some(by @ 1..)) => [least, greatest].map(|it| arith::floordivsi(g, it, by).into()),
        (AffineOp::CeilDiv, Some(by @ 1..)) => [least, greatest].map(|it| arith::ceildivsi(g, it, by).into()),
        _ => return None,
    })
}

/// Checks that the tiles of `packed` cover `plain`, and unless it `may_pad`, that they cover no more.
fn check_packing(g: &mut Guard, [plain, packed]: [Value; 2], packing: &Packing, may_pad: bool) {
    for position in 0..plain.ty(g).rank(g) {
        let dim = packing.outer_dim(position);
        let (size, count) = (g.size(plain, dim), g.size(packed, position));
        let covered = g.mul(count, packing.tile_of(dim).unwrap_or(1.into()));
        let is_exact = !may_pad || packing.tile_of(dim).is_none();
        let holds = g.compare(if is_exact { IntPredicate::Eq } else { IntPredicate::Sge }, covered, size);
        g.require(
            holds,
            &format!("has tiles that do not fit dimension {dim}"),
            &[("covered", covered), ("size", size)],
        );
    }
}
