//! Frees the buffers that bufferization has allocated.
//!
//! Invariant: at run time each such buffer has exactly one owner, which is a value together with a condition. A block
//! frees what it owns after the last use, unless it passes a view of it on: then the receiver becomes the owner, and a
//! flag goes with the value to say so. Ownership follows branches and leaves regions, but never enters a region.

mod aliases;
mod blocks;
mod lowering;
mod transfer;

use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;

use self::aliases::Aliases;
use self::blocks::Deallocator;
pub use self::lowering::ConvertBufferizationToMemref;

/// Frees each buffer that `one-shot-bufferize` has allocated, and moves temporary ones out of loops.
#[derive(Pass)]
#[pass(name = "buffer-deallocation-pipeline", on = "builtin.module")]
pub struct BufferDeallocationPipeline;

impl Run for BufferDeallocationPipeline {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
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
            Deallocator::new(Aliases::new(ir, body)).region(ir, body)?;
        }
        // Running the pass again must not free anything twice.
        for op in root.walk(ir).filter(|op| op.attr(ir, crate::OWNED).is_some()).collect::<Vec<_>>() {
            ir.set_attr(op, crate::OWNED, None);
        }
        functions.into_iter().for_each(|function| aliases::forget_owned_results(ir, *function));
        lowering::lower_all(ir, root)
    }
}
