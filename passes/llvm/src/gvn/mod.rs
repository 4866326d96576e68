//! `llvm-gvn`: an op that computes what a dominating one has computed goes, and so does a load of what is known to be in
//! memory.
//!
//! Blocks are visited in the preorder of the dominator tree, so what no longer dominates never will again.

mod conditions;
mod memory;

use foldhash::HashMap;
use smallvec::SmallVec;
use terrace_ir::prelude::*;
use terrace_llvm::GepOp;

use self::conditions::Conditions;
use self::memory::Memory;
use crate::analysis::{Access, Flow, body_of};
use crate::{Opcode, overflow, set_overflow};

/// Shares equal computations, forwards stores and loads to later loads, and decides comparisons that earlier branches
/// have settled.
#[derive(Pass, Debug)]
#[pass(name = "llvm-gvn", on = "llvm.func")]
#[non_exhaustive]
pub struct Gvn;

/// All that decides the result of an op, but its poison flags.
#[derive(PartialEq, Eq, Hash)]
struct Key {
    def: usize,
    ty: Type,
    operands: SmallVec<[Value; 3]>,
    attrs: SmallVec<[Option<Attr>; 4]>,
}

impl Run for Gvn {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some(body) = body_of(ir, function) else { return Ok(()) };
        let flow = Flow::new(ir, body);
        let (mut memory, mut conditions) = (Memory::new(ir, &flow), Conditions::default());
        let (mut leaders, mut ops) = (HashMap::<Key, (Op, Block)>::default(), Vec::new());
        for block in flow.dominators.preorder() {
            conditions.enter(ir, block);
            memory.enter(block);
            ops.extend(block.ops(ir));
            for op in ops.drain(..) {
                conditions.apply(ir, &flow, block, op);
                if op.is_erased(ir) {
                    continue;
                }
                let Some(mut key) = key_of(ir, op) else {
                    memory.visit(ir, &flow, block, op);
                    continue;
                };
                let find = |key: &Key| leaders.get(key).filter(|it| flow.dominates(it.1, block)).map(|it| it.0);
                let mut leader = find(&key);
                if leader.is_none() && commutes(Opcode::of(ir, op)) {
                    key.operands.swap(0, 1);
                    leader = find(&key);
                }
                match leader {
                    Some(leader) => merge(ir, op, leader),
                    None => drop(leaders.insert(key, (op, block))),
                }
            }
        }
        memory.finish(ir);
        Ok(())
    }
}

fn commutes(opcode: Opcode) -> bool {
    matches!(opcode, Opcode::FAdd | Opcode::FMul) || matches!(opcode, Opcode::Binary(kind) if kind.commutes())
}

fn key_of(ir: &Ir, op: Op) -> Option<Key> {
    let opcode = Opcode::of(ir, op);
    let is_function = || {
        Some(Access::of(ir, op)).is_some_and(|it| !it.reads() && !it.writes()) && op.attr(ir, "convergent").is_none()
    };
    if op.results(ir).len() != 1 || !(op.has(ir, Trait::NoMemoryEffect) || opcode == Opcode::Call && is_function()) {
        return None;
    }
    let mut attrs = SmallVec::new();
    if !matches!(opcode, Opcode::Binary(_) | Opcode::Cast(_)) {
        attrs.extend_from_slice(op.slots(ir));
    }
    if opcode == Opcode::Gep {
        attrs[GepOp::NO_WRAP.index()] = None;
    }
    attrs.push(Some(op.extra_attrs(ir)));
    Some(Key { def: op.def(ir).number(), ty: op.result_at(ir, 0).ty(ir), operands: op.operands(ir).into(), attrs })
}

/// Replaces `op` by `leader`, which keeps only the flags that both have.
fn merge(ir: &mut Ir, op: Op, leader: Op) {
    let (result, kept) = (op.result_at(ir, 0), leader.result_at(ir, 0));
    if op.slots(ir) != leader.slots(ir) {
        if let (Some(gep), Some(other)) = (leader.cast::<GepOp>(ir), op.cast::<GepOp>(ir)) {
            gep.set_no_wrap(ir, gep.no_wrap(ir) & other.no_wrap(ir));
        } else if op.def(ir).slot_named("overflowFlags").is_some() {
            set_overflow(ir, leader, overflow(ir, kept) & overflow(ir, result));
        } else {
            // The one slot is `exact`, `disjoint` or `nneg`.
            ir.set_slot(leader, 0, None);
        }
    }
    ir.replace_op(op, &[kept]);
}
