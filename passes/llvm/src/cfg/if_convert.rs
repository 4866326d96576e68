//! If-conversion: both arms of a short branch run, and selects choose between their results.
//!
//! The ops keep their poison flags: a select does not pass on the poison of the arm that it does not choose.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Aggregate, CondBrOp};

use crate::analysis::{Access, sum_of};
use crate::edit::{Edge, jump, terminator};
use crate::{Opcode, cost};

/// A branch that goes one way this many times as often as the other is well predicted, and stays.
const PREDICTABLE: i64 = 50;
/// How many levels of ops two addresses are compared through.
const MAX_DEPTH: u32 = 4;

/// One way from the branch to the block where both meet.
struct Arm {
    /// The block on the way, if there is one.
    block: Option<Block>,
    /// The edge that arrives.
    last: Edge,
    /// The store that ends the block. The other arm must end in one to the same address.
    store: Option<Op>,
    /// The load that ends the block instead. The other arm must end in one too, and the addresses are chosen between.
    load: Option<Op>,
    cost: u32,
}

impl Arm {
    /// The arm that goes through the target of `edge`, if that could run in any case.
    fn through(ir: &Ir, edge: Edge, limit: u32) -> Option<Self> {
        let block = edge.target(ir);
        let end = terminator(ir, block);
        if Edge::only_into(ir, block).is_none() || Opcode::of(ir, end) != Opcode::Br || block == edge.from {
            return None;
        }
        let store = end.prev(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Store && Access::plain(ir, op).is_some());
        let load = end.prev(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Load && Access::plain(ir, op).is_some());
        let cost = block.ops(ir).filter(|&op| Some(op) != store.or(load)).try_fold(0, |sum, op| {
            let is_scalar = !op.result_types(ir).any(|ty| ty.is_vector(ir));
            Some(sum + cost::time(ir, op)).filter(|&sum| sum <= limit && is_scalar && op.is_pure(ir))
        })?;
        let last = Edge { from: block, index: 0 };
        block.args(ir).is_empty().then_some(Self { block: Some(block), last, store, load, cost })
    }

    fn direct(last: Edge) -> Self {
        Self { block: None, last, store: None, load: None, cost: 0 }
    }

    /// What it passes on, with the address in place of what it loads, and then what it stores.
    fn results(&self, ir: &Ir) -> Values {
        let address = |value: Value| self.load.filter(|&load| value.defining_op(ir) == Some(load));
        let passed = self.last.args(ir).iter().map(|&value| address(value).map_or(value, |load| load.operand(ir, 0)));
        passed.chain(self.store.map(|store| store.operand(ir, 0))).collect()
    }
}

/// How many ops `a` and `b` each have of their own, if they are computed alike. Their flags are the same too.
fn alike(ir: &Ir, a: Value, b: Value, depth: u32) -> Option<u32> {
    if a == b {
        return Some(0);
    }
    let (first, second) = (a.defining_op(ir)?, b.defining_op(ir)?);
    let is_same = first.def(ir) == second.def(ir) && first.slots(ir) == second.slots(ir) && a.ty(ir) == b.ty(ir);
    let is_arithmetic = matches!(Opcode::of(ir, first), Opcode::Gep | Opcode::Cast(_) | Opcode::Binary(_));
    (is_same && is_arithmetic && depth < MAX_DEPTH).then_some(())?;
    let mut pairs = first.operands(ir).iter().zip(second.operands(ir));
    pairs.try_fold(cost::time(ir, first), |sum, (&a, &b)| Some(sum + alike(ir, a, b, depth + 1)?))
}

/// The one argument of the join that both arms load, if they read two members of one struct: the next node of a tree.
/// Loads from two arrays stay apart, since the vectorizer does better with masks than with a choice of addresses.
fn loaded_position(ir: &Ir, arms: &[Arm; 2]) -> Option<usize> {
    let (a, b) = (arms[0].load?, arms[1].load?);
    let position = |load: Op| Some(load.result_at(ir, 0).single_use(ir)?.position);
    let [first, second] = [a, b].map(|load| sum_of(ir, load.operand(ir, 0)));
    let is_member = first.term_count() == 0 && first.distance_from(&second).is_some();
    let is_link = a.result_at(ir, 0).ty(ir).is::<llvm::PointerType>(ir);
    position(a).filter(|&at| Some(at) == position(b) && a.slots(ir) == b.slots(ir) && is_member && is_link)
}

/// The cost of the ops that both arms spend on the address of their stores, unless those cannot be merged.
fn shared_cost(ir: &Ir, arms: &[Arm; 2]) -> Option<u32> {
    if arms.iter().any(|arm| arm.load.is_some()) {
        return loaded_position(ir, arms).map(|_| 0);
    }
    match (arms[0].store, arms[1].store) {
        (None, None) => Some(0),
        (Some(a), Some(b)) if a.slots(ir) == b.slots(ir) && a.operand(ir, 0).ty(ir) == b.operand(ir, 0).ty(ir) => {
            Some(2 * alike(ir, a.operand(ir, 1), b.operand(ir, 1), 0)?)
        }
        _ => None,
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
    let Some((shared, arms)) = find_arms(ir, from, limit).and_then(|arms| Some((shared_cost(ir, &arms)?, arms))) else {
        return false;
    };
    let (join, [if_true, if_false]) = (arms[0].last.target(ir), arms.each_ref().map(|arm| arm.results(ir)));
    let chosen = || if_true.iter().zip(&if_false).filter(|(a, b)| a != b).map(|(a, _)| a.ty(ir));
    if (arms[0].cost + arms[1].cost).saturating_sub(shared) + chosen().count() as u32 > limit
        || chosen().any(|ty| ty.is::<Aggregate>(ir) || ty.is_vector(ir))
    {
        return false;
    }
    let loaded = arms[0].load.zip(loaded_position(ir, &arms));
    let blocks: Vec<Block> = arms.iter().filter_map(|arm| arm.block).collect();
    for &block in &blocks {
        while let Some(op) =
            block.first_op(ir).filter(|&op| !matches!(Opcode::of(ir, op), Opcode::Br | Opcode::Store | Opcode::Load))
        {
            ir.move_op(op, Point::Before(*branch));
        }
    }
    let (condition, b) = (branch.condition(ir), &mut Builder::before(ir, *branch));
    let choose = |(&a, &c): (&Value, &Value)| if a == c { a } else { llvm::select(b, condition, a, c) };
    let mut args: Values = if_true.iter().zip(&if_false).map(choose).collect();
    if let Some((store, stored)) = arms[0].store.and_then(|store| Some((store, args.pop()?))) {
        ir.set_operand(store, 0, stored);
        ir.move_op(store, Point::Before(*branch));
    }
    if let Some((load, position)) = loaded {
        ir.set_operand(load, 0, args[position]);
        ir.move_op(load, Point::Before(*branch));
        args[position] = load.result_at(ir, 0);
    }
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
