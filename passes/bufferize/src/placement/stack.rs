//! Puts small buffers on the stack.

use terrace_ir::prelude::*;
use terrace_memref::{AllocOp, AllocaOp};

use super::byte_size;
use super::lifetime::{matching_dealloc, stays_in_block};
use crate::role::is_parallel;

/// The most that one function's frame grows by.
const LEAF_BYTES: i64 = 64 << 10;
/// The same for a function that calls others, and so may recurse deeply.
const CALLER_BYTES: i64 = 1 << 10;

/// Turns each small allocation that does not outlive its block into a `memref.alloca` at the start of the function.
#[derive(Pass, Debug)]
#[pass(name = "promote-buffers-to-stack", on = "func.func")]
#[non_exhaustive]
pub struct PromoteBuffersToStack {
    /// The largest buffer to promote.
    #[pass(default = 1024)]
    pub max_alloc_size_in_bytes: i64,
    /// Accepted for mlir-opt's sake: only buffers of static shape are promoted, of any rank.
    #[pass(default = 1)]
    pub max_rank_of_allocated_memref: u32,
}

impl Run for PromoteBuffersToStack {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let Some(entry) = function.region_at(ir, 0).entry(ir) else { return Ok(()) };
        let has_calls = function.walk(ir).any(|op| op.is::<CallOp>(ir));
        let mut room = if has_calls { CALLER_BYTES } else { LEAF_BYTES.max(self.max_alloc_size_in_bytes) };
        for alloc in function.find_all::<AllocOp>(ir) {
            let (ty, alignment) = (alloc.memref(ir).ty(ir), alloc.alignment(ir));
            let Some(bytes) = byte_size(ir, ty).filter(|&it| it <= room.min(self.max_alloc_size_in_bytes)) else {
                continue;
            };
            // Iterations that run at once cannot share a slot.
            let is_barrier = |&op: &Op| is_parallel(ir, op) || op.has(ir, Trait::IsolatedFromAbove);
            if alloc.ancestors(ir).skip(1).find(is_barrier) != Some(function) || !stays_in_block(ir, alloc) {
                continue;
            }
            room -= bytes;
            matching_dealloc(ir, alloc).into_iter().for_each(|dealloc| ir.erase_op(*dealloc));
            let (start, loc) = (Point::start(ir, entry), alloc.loc(ir));
            let slot = AllocaOp::build(&mut Builder::new(ir, start, loc), ty, &[], &[]);
            slot.set_alignment(ir, alignment);
            ir.replace_op(*alloc, &[slot.memref(ir)]);
        }
        Ok(())
    }
}
