//! Integer divisions, and the steps of loops.

use terrace_arith::{self as arith, IntPredicate};
use terrace_index as index;
use terrace_ir::numeric::{Int, Signedness};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;
use terrace_vector::CombiningKind;

use super::guard::Guard;

pub(super) fn check(g: &mut Guard, op: Op) {
    for bounds in op.cast::<LoopLikeOp>(g).map(|op| op.loop_bounds(g)).unwrap_or_default() {
        let is_unsigned = op.cast::<terrace_scf::ForOp>(g).is_some_and(|op| op.unsigned(g));
        let advances = g.compare(if is_unsigned { IntPredicate::Ne } else { IntPredicate::Sgt }, bounds.step, 0);
        g.require(advances, "has a step that is not positive", &[]);
    }
    let signed = [
        [arith::DivSIOp::DEF, index::DivSOp::DEF],
        [arith::CeilDivSIOp::DEF, index::CeilDivSOp::DEF],
        [arith::FloorDivSIOp::DEF, index::FloorDivSOp::DEF],
        [llvm::SDivOp::DEF, llvm::SRemOp::DEF],
    ];
    let others = [
        [arith::DivUIOp::DEF, index::DivUOp::DEF],
        [arith::CeilDivUIOp::DEF, index::CeilDivUOp::DEF],
        [arith::RemSIOp::DEF, index::RemSOp::DEF],
        [arith::RemUIOp::DEF, index::RemUOp::DEF],
        [llvm::UDivOp::DEF, llvm::URemOp::DEF],
    ];
    let can_overflow = signed.as_flattened().contains(&op.def(g));
    if !can_overflow && !others.as_flattened().contains(&op.def(g)) {
        return;
    }
    let (dividend, divisor, ty) = (op.operand(g, 0), op.operand(g, 1), op.result_at(g, 0).ty(g));
    if ty.is_tensor(g) || !ty.scalable_dims(g).is_empty() {
        return;
    }
    let is_not_zero = g.compare(IntPredicate::Ne, divisor, 0);
    require_in_all_lanes(g, is_not_zero, "divides by zero");
    if can_overflow {
        let least = Int::min_value(ty.element(g).int_width(g).unwrap_or(64), Signedness::Signed);
        let least = Attr::from_int(g, ty.element(g), &least).broadcast(g, ty).expect("the shape is static");
        let least = arith::constant(g, least);
        let (is_small, is_not_minus_one) =
            (g.compare(IntPredicate::Ne, dividend, least), g.compare(IntPredicate::Ne, divisor, -1));
        let fits = g.or(is_small, is_not_minus_one);
        require_in_all_lanes(g, fits, "overflows: it divides the least integer by -1");
    }
}

fn require_in_all_lanes(g: &mut Guard, condition: Value, problem: &str) {
    let holds = g.reduce(CombiningKind::And, condition);
    g.require(holds, problem, &[]);
}
