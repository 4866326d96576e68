//! `llvm-unswitch-loops`: a loop that branches on an invariant condition becomes one loop for each outcome.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CondBrOp};

use super::{is_inner_scalar, latch_count, prepare};
use crate::analysis::Loop;
use crate::cfg::taken_edge;
use crate::edit::{close_loops, copy_iteration, terminator};
use crate::{Opcode, cost};

/// A loop becomes at most two to the power of this many.
const MAX_ROUNDS: usize = 2;
/// A loop that is known to run fewer times is not worth a copy.
const MIN_TRIPS: u64 = 64;

/// Tests the invariant condition of a branch in a small innermost loop once, before two copies of the loop.
#[derive(Pass, Debug)]
#[pass(name = "llvm-unswitch-loops", on = "llvm.func")]
#[non_exhaustive]
pub struct UnswitchLoops {
    /// The greatest size of a loop that is copied.
    #[pass(default = 48)]
    pub max_size: u32,
}

impl Run for UnswitchLoops {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let is_wanted = |ir: &Ir, it: &Loop| invariant_condition(ir, it).is_some() && self.pays(ir, it);
        for _ in 0..MAX_ROUNDS {
            let Some((body, flow, loops)) = prepare(ir, function, is_wanted) else { break };
            let chosen: Vec<&Loop> = loops.all.iter().filter(|it| is_wanted(ir, it)).collect();
            if chosen.is_empty() {
                break;
            }
            close_loops(ir, body, &flow, chosen.iter().copied());
            chosen.into_iter().for_each(|it| _ = unswitch(ir, it));
        }
        Ok(())
    }
}

impl UnswitchLoops {
    fn pays(&self, ir: &Ir, it: &Loop) -> bool {
        is_inner_scalar(ir, it)
            && cost::total_size(ir, it.ops(ir)) <= self.max_size
            && !it.ops(ir).any(|op| matches!(Opcode::of(ir, op), Opcode::Call | Opcode::Alloca))
            && latch_count(ir, it).and_then(|count| count.constant()).is_none_or(|trips| trips >= MIN_TRIPS)
    }
}

fn invariant_condition(ir: &Ir, it: &Loop) -> Option<Value> {
    let conditions =
        it.blocks.iter().filter_map(|&block| Some(terminator(ir, block).cast::<CondBrOp>(ir)?.condition(ir)));
    conditions
        .filter(|_| it.is_innermost)
        .find(|&value| it.is_invariant(ir, value) && !Opcode::defining(ir, value).is_constant())
}

fn unswitch(ir: &mut Ir, it: &Loop) -> Option<()> {
    let (entry, back, condition) = (it.entry()?, it.back_edge?, invariant_condition(ir, it)?);
    let latch = it.blocks.iter().position(|&block| block == back.from)?;
    let copies = copy_iteration(ir, it, &mut Mapping::default());
    ir.set_successor(terminator(ir, copies[latch]), back.index, copies[0]);
    let (old, args) = (terminator(ir, entry.from), Values::from(entry.args(ir)));
    let b = &mut Builder::before(ir, old);
    // The loop might never have branched on it, so it might be poison.
    let settled = llvm::freeze(b, condition);
    llvm::cond_br(b, settled, copies[0], &args, it.header, &args);
    b.erase_op(old);
    for (blocks, truth) in [(&copies, -1), (&it.blocks, 0)] {
        for &block in blocks {
            if terminator(ir, block).cast::<CondBrOp>(ir).is_some_and(|branch| branch.condition(ir) == condition) {
                taken_edge(ir, block, truth).take_always(ir);
            }
        }
    }
    Some(())
}
