//! `arith.truncf` in each rounding mode.
//!
//! The right result is the nearest value or its neighbour on the other side of the input, whose bits differ by one.

use terrace_arith::{RoundingMode, TruncFOp};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FloatPredicate};

use crate::elementwise::{Row, same};

pub(crate) fn truncate(b: &mut Builder, row: &Row) -> Value {
    let (input, nearest) = (row.operands[0], same::<llvm::FpTruncOp>(b, row));
    let mode = row.op.cast::<TruncFOp>(b).and_then(|op| op.rounding(b)).unwrap_or(RoundingMode::ToNearestEven);
    if mode == RoundingMode::ToNearestEven {
        return nearest;
    }
    let (wide, width) = (input.ty(b), row.ty.element(b).bit_width(b).expect("a float has a width"));
    let bits_ty = row.ty.with_element(b, Type::int(b, width));
    let (bits, widened) = (llvm::bitcast(b, nearest, bits_ty), llvm::fpext(b, nearest, wide));
    let [exact, rounded] = [input, widened].map(|value| llvm::fabs(b, value));
    let is_too_large = llvm::fcmp(b, FloatPredicate::Ogt, rounded, exact);
    let (smaller, larger) = (llvm::sub(b, bits, 1), llvm::add(b, bits, 1));
    let other = llvm::select(b, is_too_large, smaller, larger);
    let other = llvm::bitcast(b, other, row.ty);
    let is_wrong = match mode {
        RoundingMode::Downward => llvm::fcmp(b, FloatPredicate::Ogt, widened, input),
        RoundingMode::Upward => llvm::fcmp(b, FloatPredicate::Olt, widened, input),
        RoundingMode::ToNearestAway => {
            let beyond = llvm::fpext(b, other, wide);
            let beyond = llvm::fabs(b, beyond);
            let (below, above) = (llvm::fsub(b, exact, rounded), llvm::fsub(b, beyond, exact));
            let is_tie = llvm::fcmp(b, FloatPredicate::Oeq, below, above);
            let is_too_small = llvm::fcmp(b, FloatPredicate::Olt, rounded, exact);
            llvm::and(b, is_tie, is_too_small)
        }
        _ => is_too_large,
    };
    llvm::select(b, is_wrong, other, nearest)
}
