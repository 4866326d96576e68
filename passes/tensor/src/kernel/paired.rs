//! The sum of the products of the low halves and of the high halves of two `i32`, which machines have as one
//! instruction.

use terrace_arith::{self as arith, AddIOp, ExtSIOp, MulIOp, ShRSIOp, TruncIOp};
use terrace_ir::prelude::*;

/// How many ops [`build_paired_product`] builds, constants aside.
pub(super) const PAIRED_PRODUCT_OPS: usize = 9;

pub(crate) fn build_paired_product(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let [low_lhs, low_rhs] = [lhs, rhs].map(|pair| {
        let low = arith::trunci(b, pair, Type::I16);
        arith::extsi(b, low, Type::I32)
    });
    let [high_lhs, high_rhs] = [lhs, rhs].map(|pair| arith::shrsi(b, pair, 16));
    let (low, high) = (arith::muli(b, low_lhs, low_rhs), arith::muli(b, high_lhs, high_rhs));
    arith::addi(b, low, high)
}

/// The two pairs, if `op` ends what [`build_paired_product`] builds.
pub(crate) fn paired_product(ir: &Ir, op: Op) -> Option<[Value; 2]> {
    let add = op.cast::<AddIOp>(ir).filter(|add| add.result(ir).ty(ir) == Type::I32)?;
    let low = |half: Value| {
        let narrow = half.defined_by::<ExtSIOp>(ir)?.operand(ir, 0);
        Some(narrow.defined_by::<TruncIOp>(ir).filter(|_| narrow.ty(ir) == Type::I16)?.operand(ir, 0))
    };
    let high = |half: Value| {
        Some(half.defined_by::<ShRSIOp>(ir).filter(|it| it.rhs(ir).constant_i64(ir) == Some(16))?.lhs(ir))
    };
    let (lows, highs) = (add.lhs(ir).defined_by::<MulIOp>(ir)?, add.rhs(ir).defined_by::<MulIOp>(ir)?);
    let pairs = [low(lows.lhs(ir))?, low(lows.rhs(ir))?];
    (pairs == [high(highs.lhs(ir))?, high(highs.rhs(ir))?]).then_some(pairs)
}
