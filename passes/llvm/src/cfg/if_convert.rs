//! If-conversion: both arms of a short branch run, and selects choose between their results.
//!
//! The ops keep their poison flags: a select does not pass on the poison of the arm that it does not choose.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Aggregate, CondBrOp};

use crate::edit::{Edge, jump, terminator};
use crate::{Opcode, cost};

/// A branch that goes one way this many times as often as the other is well predicted, and stays.
const PREDICTABLE: i64 = 50;

/// One way from the branch to the block where both meet.
struct Arm {
    /// The block on the way, if there is one.
    block: Option<Block>,
    /// The edge that arrives.
    last: Edge,
    cost: u32,
}

impl Arm {
    /// The arm that goes through the target of `edge`, if that could run in any case.
    fn through(ir: &Ir, edge: Edge, limit: u32) -> Option<Self> {
        let block = edge.target(ir);
        if block.incoming_edges(ir).len() != 1 || block.successors(ir).len() != 1 || block == edge.from {
            return None;
        }
        let cost = block.ops(ir).try_fold(0, |sum, op| {
            let is_scalar = !op.result_types(ir).any(|ty| ty.is_vector(ir));
            Some(sum + cost::time(ir, op)).filter(|&sum| sum <= limit && is_scalar && op.is_pure(ir))
        })?;
        block.args(ir).is_empty().then_some(Self { block: Some(block), last: Edge { from: block, index: 0 }, cost })
    }

    fn direct(last: Edge) -> Self {
        Self { block: None, last, cost: 0 }
    }
}

/// Replaces the `llvm.cond_br` that ends `from`, if that takes no more than `limit` in ops and selects.
pub(super) fn convert(ir: &mut Ir, from: Block, limit: u32) -> bool {
    let Some(branch) = terminator(ir, from).cast::<CondBrOp>(ir) else { return false };
    if let Some(&[a, b]) = branch.branch_weights(ir)
        && i64::from(a.max(b)) >= PREDICTABLE * i64::from(a.min(b))
    {
        return false;
    }
    let Some(arms) = find_arms(ir, from, limit) else { return false };
    let (join, [if_true, if_false]) =
        (arms[0].last.target(ir), arms.each_ref().map(|it| Values::from(it.last.args(ir))));
    let chosen = || if_true.iter().zip(&if_false).filter(|(a, b)| a != b).map(|(a, _)| a.ty(ir));
    if arms[0].cost + arms[1].cost + chosen().count() as u32 > limit
        || chosen().any(|ty| ty.is::<Aggregate>(ir) || ty.is_vector(ir))
    {
        return false;
    }
    let blocks: Vec<Block> = arms.iter().filter_map(|arm| arm.block).collect();
    for &block in &blocks {
        while let Some(op) = block.first_op(ir).filter(|&op| Opcode::of(ir, op) != Opcode::Br) {
            ir.move_op(op, Point::Before(*branch));
        }
    }
    let (condition, b) = (branch.condition(ir), &mut Builder::before(ir, *branch));
    let choose = |(&a, &c): (&Value, &Value)| if a == c { a } else { llvm::select(b, condition, a, c) };
    let args: Values = if_true.iter().zip(&if_false).map(choose).collect();
    jump(ir, from, join, &args);
    ir.erase_blocks(&blocks);
    true
}

fn find_arms(ir: &Ir, from: Block, limit: u32) -> Option<[Arm; 2]> {
    let [first, second] = [0, 1].map(|index| Edge { from, index });
    let target = |arm: &Arm| arm.last.target(ir);
    match (Arm::through(ir, first, limit), Arm::through(ir, second, limit)) {
        _ if first.target(ir) == second.target(ir) => Some([Arm::direct(first), Arm::direct(second)]),
        (Some(a), Some(b)) if target(&a) == target(&b) => Some([a, b]),
        (Some(a), _) if target(&a) == second.target(ir) => Some([a, Arm::direct(second)]),
        (_, Some(b)) if target(&b) == first.target(ir) => Some([Arm::direct(first), b]),
        _ => None,
    }
}
