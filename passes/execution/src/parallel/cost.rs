//! A rough count of the instructions that ops run. It errs high, since needless threads cost only a microsecond.

use terrace_ir::prelude::*;
use terrace_linalg::LinalgOp;
use terrace_memref as memref;
use terrace_vector as vector;

/// What stands for a size or a number of iterations that is not known.
const UNKNOWN: u64 = 1024;
const LANES: u64 = 8;
const CALL: u64 = 1024;
const MATH_FUNCTION: u64 = 16;

/// The number of iterations, if it is known now.
pub(super) fn trip_count(ir: &Ir, bounds: &LoopBounds) -> Option<u64> {
    let (lower, upper, step) = (bounds.lower.constant(ir)?, bounds.upper.constant(ir)?, bounds.step.constant(ir)?);
    (step > 0).then(|| if upper > lower { upper.abs_diff(lower).div_ceil(step as u64) } else { 0 })
}

/// The iterations of a nest of loops.
pub(super) fn iterations(ir: &Ir, bounds: &[LoopBounds]) -> u64 {
    bounds.iter().map(|bounds| trip_count(ir, bounds).unwrap_or(UNKNOWN)).fold(1, u64::saturating_mul)
}

/// The cost of running each region of `op` once.
pub(super) fn of_regions(ir: &Ir, op: Op) -> u64 {
    op.regions(ir).iter().flat_map(|region| region.ops(ir)).map(|op| of_op(ir, op)).fold(1, u64::saturating_add)
}

fn of_op(ir: &Ir, op: Op) -> u64 {
    if let Some(structured) = op.cast::<LinalgOp>(ir) {
        elements(&structured.static_loop_ranges(ir)).saturating_mul(of_regions(ir, op) + op.operands(ir).len() as u64)
    } else if let Some(repeater) = op.cast::<LoopLikeOp>(ir) {
        let bounds = repeater.loop_bounds(ir);
        of_regions(ir, op).saturating_mul(if bounds.is_empty() { UNKNOWN } else { iterations(ir, &bounds) })
    } else if !op.regions(ir).is_empty() {
        of_regions(ir, op)
    } else if op.is::<CallOp>(ir) {
        CALL
    } else if op.is::<memref::CopyOp>(ir) {
        elements(op.operand(ir, 0).ty(ir).ranked_shape(ir).unwrap_or(&[DYNAMIC])).div_ceil(LANES)
    } else {
        let vectors = op.operand_types(ir).chain(op.result_types(ir)).filter(|ty| ty.is_vector(ir));
        let registers = vectors.map(|ty| elements(ty.shape(ir)).div_ceil(LANES)).max().unwrap_or(1);
        let is_costly = op.belongs_to(ir, &terrace_math::DIALECT) || op.is::<vector::ContractOp>(ir);
        registers.saturating_mul(if is_costly { MATH_FUNCTION } else { 1 })
    }
}

fn elements(shape: &[i64]) -> u64 {
    shape.iter().map(|&size| u64::try_from(size).unwrap_or(UNKNOWN)).fold(1, u64::saturating_mul)
}
