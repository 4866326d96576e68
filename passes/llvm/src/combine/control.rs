//! Rules for block arguments, branches and calls.

use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CallOp, CondBrOp, FuncOp};

use super::Combiner;
use crate::analysis::{Access, Flow, may_not_return};
use crate::edit::Edge;
use crate::{Binary, Node, Opcode, Predicate, int_constant};

/// The weights of the likely and of the unlikely edge of a branch, as clang sets them.
const EXPECTED: [i32; 2] = [2000, 1];

impl Combiner<'_, '_> {
    /// Replaces each argument of `block` to which all edges that can be taken pass the same value.
    pub(super) fn block_args(&mut self, flow: &Flow, is_dead: &SideTable<Block, bool>, block: Block) {
        for position in 0..block.args(self.ir).len() {
            let (ir, arg) = (&*self.ir, block.arg(self.ir, position));
            let edges = Edge::into(ir, block).filter(|edge| !is_dead.get(edge.from));
            let (mut only, mut has_undefined) = (None, false);
            let agree = edges.map(|edge| edge.args(ir)[position]).filter(|&it| it != arg).all(|passed| {
                let is_undefined = Opcode::defining(ir, passed) == Opcode::Undefined;
                has_undefined |= is_undefined;
                is_undefined || *only.get_or_insert(passed) == passed
            });
            // Where another edge leaves the argument undefined, a computed value may be poison, or not be there at all.
            let is_usable = |&value: &Value| {
                value.parent_block(ir).is_some_and(|home| flow.precedes(home, block))
                    && (!has_undefined
                        || value.parent_block(ir) == Some(self.entry) && Opcode::defining(ir, value).is_constant())
            };
            if let Some(value) = only.filter(|_| agree).filter(is_usable) {
                self.ir.replace_all_uses(arg, value);
            }
        }
    }

    pub(super) fn branch(&mut self, op: Op) {
        let (Some(from), condition) = (op.parent_block(self.ir), op.operand(self.ir, 0)) else { return };
        if let Some(number) = int_constant(self.ir, condition) {
            return crate::cfg::taken_edge(self.ir, from, number).take_always(self.ir);
        }
        let (Some(branch), Some((Binary::Xor, opposite, -1))) =
            (op.cast::<CondBrOp>(self.ir), self.with_constant(condition))
        else {
            return;
        };
        let [first, second] = [0, 1].map(|index| Edge { from, index });
        let (target, args) = (first.target(self.ir), Values::from(first.args(self.ir)));
        let (other, other_args) = (second.target(self.ir), Values::from(second.args(self.ir)));
        first.redirect(self.ir, other, &other_args);
        second.redirect(self.ir, target, &args);
        self.ir.set_operand(op, 0, opposite);
        if let Some(&[a, b]) = branch.branch_weights(self.ir) {
            branch.set_branch_weights(self.ir, Some(&[b, a][..]));
        }
    }

    /// Turns a `llvm.intr.expect` into the weights of the branches that it decides, and gives its value.
    pub(super) fn expectation(&mut self, op: Op) -> Value {
        let (ir, result) = (&*self.ir, op.result_at(self.ir, 0));
        let mut conditions = Vec::new();
        if let Some(expected) = int_constant(ir, op.operand(ir, 1)) {
            conditions.push((result, expected != 0));
            for compared in result.users(ir).filter_map(|user| user.results(ir).get(0)) {
                if let Node::Compare(predicate, _, rhs) = Node::of(ir, compared) {
                    conditions.extend(int_constant(ir, rhs).map(|bound| (compared, predicate.test(expected, bound))));
                }
            }
        }
        for (condition, holds) in conditions {
            let deciding = condition.uses(self.ir).filter(|it| it.position == 0);
            for branch in deciding.filter_map(|it| it.op.cast::<CondBrOp>(self.ir)).collect::<Vec<_>>() {
                branch.set_branch_weights(
                    self.ir,
                    Some(&[EXPECTED[usize::from(!holds)], EXPECTED[usize::from(holds)]][..]),
                );
            }
        }
        op.operand(self.ir, 0)
    }

    /// Erases a call that does nothing, and names the function of an indirect call where that is known.
    pub(super) fn call(&mut self, op: Op) {
        let Some(call) = op.cast::<CallOp>(self.ir) else { return };
        let ir = &*self.ir;
        if op.is_unused(ir) && !Access::of(ir, op).writes() && !may_not_return(ir, op) {
            return self.erase(op);
        }
        let Some(address) = call.pointer(ir).and_then(|it| it.defined_by::<llvm::AddressOfOp>(ir)) else { return };
        let Some(function) = ir.lookup_symbol(op, address.symbol(ir)).and_then(|it| it.cast::<FuncOp>(ir)) else {
            return;
        };
        let (name, arguments) = (address.symbol(ir), call.arguments(ir).to_vec());
        let types: Vec<Type> = arguments.iter().map(|it| it.ty(ir)).collect();
        let called = call
            .variadic_signature(ir)
            .unwrap_or_else(|| llvm::FunctionType::of(ir, &types, op.result_types(ir).next()));
        if function.signature(ir) == called && function.convention(ir) == call.convention(ir) {
            call.set_symbol(self.ir, Some(name));
            self.ir.set_operand_group(op, CallOp::INPUTS, &arguments);
        }
    }
}
