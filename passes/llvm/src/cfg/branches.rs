//! Simplifying one branch, or the arguments of one block.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate, SwitchOp};

use crate::edit::{Edge, drop_args, terminator};
use crate::{Opcode, int_constant};

/// How many empty blocks one edge bypasses in a round.
const MAX_HOPS: usize = 16;

/// The edge that the `llvm.cond_br` or `llvm.switch` of `from` takes for the constant `number`.
pub(crate) fn taken_edge(ir: &Ir, from: Block, number: i64) -> Edge {
    let Some(switch) = terminator(ir, from).cast::<SwitchOp>(ir) else {
        return Edge { from, index: usize::from(number == 0) };
    };
    let wanted = Attr::int(ir, switch.value(ir).ty(ir), number);
    Edge { from, index: switch.cases(ir).iter().position(|&case| case == wanted).map_or(0, |case| case + 1) }
}

/// Whether `block` does nothing but say that it is never reached.
pub(super) fn is_impossible(ir: &Ir, block: Block) -> bool {
    block.first_op(ir).is_some_and(|op| Opcode::of(ir, op) == Opcode::Unreachable)
}

/// Drops the arguments of `block` that are unused, or to which each edge passes the same value.
pub(super) fn drop_redundant_args(ir: &mut Ir, block: Block) -> bool {
    if block.args(ir).is_empty() || block.is_entry(ir) {
        return false;
    }
    let mut is_dropped = smallvec::SmallVec::<[bool; 16]>::new();
    for position in 0..block.args(ir).len() {
        let arg = block.arg(ir, position);
        let only = {
            let mut passed = Edge::into(ir, block).map(|edge| edge.args(ir)[position]).filter(|&it| it != arg);
            passed.next().filter(|&first| first.parent_block(ir) != Some(block) && passed.all(|it| it == first))
        };
        if let Some(value) = only {
            ir.replace_all_uses(arg, value);
        }
        is_dropped.push(arg.is_unused(ir));
    }
    let changes = is_dropped.contains(&true);
    if changes {
        drop_args(ir, block, &is_dropped);
    }
    changes
}

/// The `llvm.br` that is all of `block`, if the arguments of the block go nowhere else.
fn only_jump(ir: &Ir, block: Block) -> Option<Op> {
    let jump = block.first_op(ir).filter(|&op| Opcode::of(ir, op) == Opcode::Br)?;
    block.args(ir).iter().all(|arg| arg.users(ir).all(|user| user == jump)).then_some(jump)
}

/// Lets the edges out of `from` go straight to where the blocks that only jump lead.
pub(super) fn bypass_empty_blocks(ir: &mut Ir, is_header: &SideTable<Block, bool>, from: Block) -> bool {
    let onward =
        |ir: &Ir, block: Block| only_jump(ir, block).filter(|it| !is_header.get(block) && it.successors(ir) != [block]);
    if !from.successors(ir).iter().any(|&next| onward(ir, next).is_some()) {
        return false;
    }
    let branch = Edge { from, index: 0 }.branch(ir);
    let mut all = branch.all_successor_operands(ir);
    for (index, passed) in all.iter_mut().enumerate() {
        for _ in 0..MAX_HOPS {
            let empty = from.successors(ir)[index];
            let Some(jump) = onward(ir, empty) else { break };
            let resolve = |&value: &Value| match value.def(ir) {
                ValueDef::Arg(home, position) if home == empty => passed[position],
                _ => value,
            };
            *passed = jump.operands(ir).iter().map(resolve).collect();
            ir.set_successor(*branch, index, jump.successors(ir)[0]);
            if let Some(hints) = jump.attr(ir, "loop_annotation").filter(|_| !branch.is::<SwitchOp>(ir)) {
                ir.set_attr(*branch, "loop_annotation", Some(hints));
            }
            if empty.incoming_edges(ir).len() == 0 {
                ir.erase_block(empty);
            }
        }
    }
    branch.set_all_successor_operands(ir, &all);
    true
}

/// Replaces the branch that ends `from` by a simpler one, if it has edges that are never taken or that say the same.
pub(super) fn fold_branch(ir: &mut Ir, from: Block) -> bool {
    let op = terminator(ir, from);
    let opcode = Opcode::of(ir, op);
    if !matches!(opcode, Opcode::CondBr | Opcode::Switch) {
        return false;
    }
    let [first, second] = [0, 1].map(|index| Edge { from, index });
    let taken = match int_constant(ir, op.operand(ir, 0)) {
        Some(number) => taken_edge(ir, from, number),
        None if opcode == Opcode::Switch => return op.cast(ir).is_some_and(|switch| fold_switch(ir, from, switch)),
        None if is_impossible(ir, first.target(ir)) => second,
        None if is_impossible(ir, second.target(ir)) => first,
        None if first.target(ir) == second.target(ir) && first.args(ir) == second.args(ir) => first,
        None => return false,
    };
    taken.take_always(ir);
    true
}

/// Drops the cases that go where the default goes. Cases that all go one way, and are a range, become one comparison.
fn fold_switch(ir: &mut Ir, from: Block, switch: SwitchOp) -> bool {
    let (targets, passed) =
        (from.successors(ir).to_vec(), Edge { from, index: 0 }.branch(ir).all_successor_operands(ir));
    let (cases, value) = (switch.cases(ir), switch.value(ir));
    let same = |a: usize, b: usize| targets[a] == targets[b] && passed[a] == passed[b];
    let kept: Vec<usize> =
        (1..targets.len()).filter(|&edge| !same(0, edge) && !is_impossible(ir, targets[edge])).collect();
    let goes_one_way = kept.iter().all(|&edge| same(edge, kept[0]));
    let mut numbers: Vec<i64> = kept.iter().filter_map(|&edge| cases[edge - 1].as_i64(ir)).collect();
    numbers.sort_unstable();
    let is_range =
        numbers.len() == kept.len() && numbers.windows(2).all(|pair| pair[0].checked_add(1) == Some(pair[1]));
    let weights = switch.branch_weights(ir).filter(|it| !it.is_empty());
    let b = &mut Builder::before(ir, *switch);
    if kept.is_empty() || goes_one_way && is_impossible(b, targets[0]) {
        let edge = kept.first().copied().unwrap_or(0);
        llvm::br(b, targets[edge], &passed[edge]);
    } else if goes_one_way && is_range {
        let above = llvm::sub(b, value, numbers[0]);
        let is_case = llvm::icmp(b, IntPredicate::Ule, above, numbers.len() - 1);
        llvm::cond_br(b, is_case, targets[kept[0]], &passed[kept[0]], targets[0], &passed[0]);
    } else if kept.len() < cases.len() {
        let ty = Type::vector(b, &[kept.len() as i64], value.ty(b));
        let values = Attr::dense(b, ty, kept.iter().map(|&edge| cases[edge - 1]));
        let blocks: Vec<Block> = kept.iter().map(|&edge| targets[edge]).collect();
        let lists: Vec<&[Value]> = kept.iter().map(|&edge| &passed[edge][..]).collect();
        let new = SwitchOp::build(b, value, targets[0], &passed[0], Some(values), &blocks, &lists);
        let weights: Option<Vec<i32>> = weights.map(|all| [0].iter().chain(&kept).map(|&edge| all[edge]).collect());
        new.set_branch_weights(b, weights.as_deref());
    } else {
        return false;
    }
    b.erase_op(*switch);
    true
}
