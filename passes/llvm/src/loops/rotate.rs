//! `llvm-rotate-loops`: `while (c) body` becomes `if (c) do body while (c)`.

use terrace_ir::prelude::*;

use super::{is_scalar, prepare};
use crate::analysis::Loop;
use crate::edit::{Variables, absorb_successor, copy_onto_edge, terminator};
use crate::{Opcode, cost};

/// Moves the test of each loop from its header to its latch, with a copy before the loop. The body is then sure to run
/// once the loop is entered, and an iteration takes one branch.
#[derive(Pass, Debug)]
#[pass(name = "llvm-rotate-loops", on = "llvm.func")]
#[non_exhaustive]
pub struct RotateLoops {
    /// The greatest size of a header that is copied.
    #[pass(default = 16)]
    pub max_header: u32,
}

impl Run for RotateLoops {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some((body, _, loops)) = prepare(ir, function, |ir, it| self.rotates(ir, it)) else { return Ok(()) };
        let chosen: Vec<&Loop> = loops.all.iter().filter(|it| self.rotates(ir, it)).collect();
        let (mut variables, mut latches) = (Variables::new(body), Vec::new());
        for it in chosen {
            let (Some(entry), Some(latch)) = (it.entry(), it.latch()) else { continue };
            variables.isolate(ir, it.header);
            copy_onto_edge(ir, entry);
            if let Some(hints) = terminator(ir, latch).attr(ir, "loop_annotation") {
                ir.set_attr(terminator(ir, it.header), "loop_annotation", Some(hints));
            }
            ir.move_block(it.header, body, latch.next(ir));
            latches.extend([entry.from, latch]);
        }
        variables.finish(ir);
        for block in latches {
            if !block.is_erased(ir) {
                absorb_successor(ir, block);
            }
        }
        Ok(())
    }
}

impl RotateLoops {
    fn rotates(&self, ir: &Ir, it: &Loop) -> bool {
        let may_copy = |op: Op| Opcode::of(ir, op) != Opcode::Alloca && op.attr(ir, "convergent").is_none();
        it.latch_exit().is_none()
            && it.exits.first().is_some_and(|exit| exit.from == it.header)
            && Opcode::of(ir, terminator(ir, it.header)) == Opcode::CondBr
            && !it.header.successors(ir).contains(&it.header)
            && cost::total_size(ir, it.header.ops(ir)) <= self.max_header
            && it.header.ops(ir).all(may_copy)
            && is_scalar(ir, it)
    }
}
