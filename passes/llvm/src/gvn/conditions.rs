//! What the branches on the way to a block have found out.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CondBrOp, IntPredicate};

use crate::analysis::Flow;
use crate::edit::Edge;
use crate::predicate::decide_by_bound;
use crate::{Binary, Node, Opcode, Predicate, int_constant, small_width};

/// How many facts about one value are looked at, and how many parts of one condition are noted.
const MAX_FACTS: usize = 8;

/// That a value stands in some relation, in the blocks that `block` dominates.
#[derive(Clone, Copy)]
struct Fact {
    block: Block,
    predicate: IntPredicate,
    /// What it is compared with; zero if there is nothing.
    other: Option<Value>,
}

#[derive(Default)]
pub(super) struct Conditions(HashMap<Value, Vec<Fact>>);

impl Conditions {
    /// Notes the condition under which `block` is entered.
    pub(super) fn enter(&mut self, ir: &Ir, block: Block) {
        let Some(edge) = Edge::only_into(ir, block) else { return };
        let Some(branch) = edge.branch(ir).cast::<CondBrOp>(ir) else { return };
        let (holds, mut pending) = (edge.index == 0, vec![branch.condition(ir)]);
        for _ in 0..MAX_FACTS {
            let Some(condition) = pending.pop() else { return };
            let mut note =
                |value, predicate, other| self.0.entry(value).or_default().push(Fact { block, predicate, other });
            note(condition, if holds { IntPredicate::Ne } else { IntPredicate::Eq }, None);
            match (Node::of(ir, condition), holds) {
                (Node::Compare(predicate, lhs, rhs), _) => {
                    let predicate = if holds { predicate } else { predicate.inverse() };
                    note(lhs, predicate, Some(rhs));
                    if int_constant(ir, rhs).is_none() {
                        note(rhs, predicate.swapped(), Some(lhs));
                    }
                }
                (Node::Binary(Binary::And, a, b), true) | (Node::Binary(Binary::Or, a, b), false) => {
                    pending.extend([a, b])
                }
                (Node::Select(a, b, c), true) if int_constant(ir, c) == Some(0) => pending.extend([a, b]),
                (Node::Select(a, b, c), false) if int_constant(ir, b) == Some(-1) => pending.extend([a, c]),
                _ => {}
            }
        }
    }

    /// Replaces `op` if it is a comparison that is settled in `block`, and the condition of a branch or select that is.
    pub(super) fn apply(&mut self, ir: &mut Ir, flow: &Flow, block: Block, op: Op) {
        let opcode = Opcode::of(ir, op);
        if !matches!(opcode, Opcode::ICmp | Opcode::CondBr | Opcode::Select) {
            return;
        }
        let subject = op.operand(ir, 0);
        let Some(facts) = self.0.get_mut(&subject) else { return };
        while facts.pop_if(|fact| !flow.dominates(fact.block, block)).is_some() {}
        let (asked, other) = match op.cast::<llvm::ICmpOp>(ir) {
            Some(compare) => (compare.predicate(ir), Some(compare.rhs(ir))),
            None => (IntPredicate::Ne, None),
        };
        let bound = |value: Option<Value>| value.map_or(Some(0), |value| int_constant(ir, value));
        let decide = |fact: &Fact| match fact.other == other {
            true => fact.predicate.decides(asked),
            false => {
                decide_by_bound((fact.predicate, bound(fact.other)?), (asked, bound(other)?), small_width(ir, subject)?)
            }
        };
        let recent = facts.iter().rev().take(MAX_FACTS);
        let Some(verdict) = recent.filter(|fact| flow.dominates(fact.block, block)).find_map(decide) else { return };
        let constant = llvm::constant(&mut Builder::before(ir, op), Attr::bool(verdict), Type::I1);
        if opcode == Opcode::ICmp { ir.replace_op(op, &[constant]) } else { ir.set_operand(op, 0, constant) }
    }
}
