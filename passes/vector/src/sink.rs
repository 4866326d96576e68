//! Moves the ops that bring values into vector registers down to where the values are first needed.
//!
//! Unrolling goes op by op, so all rows of an operand are loaded before the first is used. In a kernel whose
//! accumulators fill the register file, that is the difference between no spill and many.

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_vector::{BroadcastOp, LoadOp, MaskedLoadOp};

/// Moves loads and broadcasts of scalars to just before their first use in the block, but never past a write.
#[derive(Pass)]
#[pass(name = "sink-vector-loads")]
pub struct SinkVectorLoads;

impl Run for SinkVectorLoads {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let regions = op.walk(ir).flat_map(|op| op.regions(ir));
        for block in regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
            sink_in(ir, block);
        }
        Ok(())
    }
}

fn is_source(ir: &Ir, op: Op) -> bool {
    let spreads_scalar = |op: Op| op.cast::<BroadcastOp>(ir).is_some_and(|op| !op.source(ir).ty(ir).is_vector(ir));
    let feeds_broadcast = || op.is::<memref::LoadOp>(ir) && op.result_at(ir, 0).users(ir).all(spreads_scalar);
    op.is::<LoadOp>(ir) || op.is::<MaskedLoadOp>(ir) || spreads_scalar(op) || feeds_broadcast()
}

fn sink_in(ir: &mut Ir, block: Block) {
    // The nearest later op that a load may not pass. Going backwards, users have moved before what they use does.
    let mut barrier = block.last_op(ir);
    for op in block.ops(ir).rev().collect::<Vec<_>>() {
        if !is_source(ir, op) {
            let reads_only = op.has_no_effects(ir) || op.is::<memref::LoadOp>(ir);
            barrier = if reads_only && op.regions(ir).is_empty() { barrier } else { Some(op) };
            continue;
        }
        let users = op.result_at(ir, 0).users(ir).filter_map(|user| block.ancestor_of(ir, user));
        let first = users.chain(barrier).reduce(|first, other| if other.is_before(ir, first) { other } else { first });
        if let Some(first) = first {
            ir.move_op(op, Point::Before(first));
        }
    }
}
