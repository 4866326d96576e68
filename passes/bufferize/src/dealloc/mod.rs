//! Frees the buffers that bufferization has allocated.
//!
//! Invariant: at run time each such buffer has exactly one owner, which is a value together with a condition. A block
//! frees what it owns after the last use, unless it passes a view of it on: then the receiver becomes the owner, and a
//! flag goes with the value to say so. Ownership follows branches and leaves regions, but never enters a region.

mod aliases;
mod blocks;
mod lowering;
mod parts;
mod transfer;

use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;
use terrace_scf as scf;

use self::aliases::Aliases;
pub(crate) use self::aliases::returns_owned;
use self::blocks::Deallocator;
pub use self::lowering::ConvertBufferizationToMemref;
pub use self::parts::{BufferDeallocationSimplification, LowerDeallocations, OwnershipBasedBufferDeallocation};

/// Frees each buffer that `one-shot-bufferize` has allocated, and moves temporary ones out of loops.
#[derive(Pass, Debug)]
#[pass(name = "buffer-deallocation-pipeline", on = "builtin.module")]
#[non_exhaustive]
pub struct BufferDeallocationPipeline;

impl Run for BufferDeallocationPipeline {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        free_owned_buffers(ir, root)?;
        lowering::lower_all(ir, root)
    }
}

fn free_owned_buffers(ir: &mut Ir, root: Op) -> Result<()> {
    let functions = root.find_all::<FunctionLikeOp>(ir);
    for body in functions.iter().filter_map(|function| function.definition(ir)).collect::<Vec<_>>() {
        if body.walk(ir).all(|op| aliases::owned_results(ir, op).next().is_none()) {
            continue;
        }
        for op in body.parent(ir).expect("a body has a function").post_order(ir) {
            for region in op.regions(ir).to_vec() {
                erase_unreachable_blocks(ir, region);
            }
        }
        sequentialize_reductions_of_buffers(ir, body);
        Deallocator::new(Aliases::new(ir, body)).region(ir, body)?;
    }
    // Running the pass again must not free anything twice.
    for op in root.walk(ir).filter(|op| op.attr(ir, crate::OWNED).is_some()).collect::<Vec<_>>() {
        ir.set_attr(op, crate::OWNED, None);
    }
    functions.into_iter().for_each(|function| aliases::forget_owned_results(ir, *function));
    Ok(())
}

/// Turns into `scf.for` each `scf.parallel` whose reductions use a buffer of the iteration, since nothing can follow
/// `scf.reduce` to free it.
fn sequentialize_reductions_of_buffers(ir: &mut Ir, body: Region) {
    for op in body.walk(ir).filter_map(|op| op.cast::<scf::ParallelOp>(ir)).collect::<Vec<_>>() {
        let (reduce, block) = (op.reduce_op(ir), op.body(ir).block(ir));
        let is_own_buffer = |value: &Value| value.ty(ir).is_memref(ir) && value.parent_block(ir) == Some(block);
        if reduce.walk(ir).flat_map(|inner| inner.operands(ir)).any(is_own_buffer) {
            let (bounds, inits, b) = (op.loop_bounds(ir), op.inits(ir).to_vec(), &mut Builder::before(ir, *op));
            let results = scf::for_nest(b, &bounds, &inits, |b, point, partial| op.inline_iteration(b, point, partial));
            b.replace_op(*op, &results);
        }
    }
}
