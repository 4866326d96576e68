//! `gpu-lower-allocations`.

use terrace_gpu as gpu;
use terrace_ir::prelude::*;
use terrace_memref as memref;

/// Turns each `memref.alloca` and `memref.alloc` in a kernel into a buffer that the kernel declares.
///
/// A device has neither stack nor heap. The buffer is shared if its type says so, and else private to each thread.
#[derive(Pass, Debug)]
#[pass(name = "gpu-lower-allocations")]
#[non_exhaustive]
pub struct LowerAllocations;

impl Run for LowerAllocations {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for kernel in root.find_all::<gpu::FuncOp>(ir).into_iter().filter(|it| it.is_kernel(ir)).collect::<Vec<_>>() {
            for op in kernel.post_order(ir) {
                if op.is::<memref::AllocaOp>(ir) || op.is::<memref::AllocOp>(ir) {
                    let buffer = declare(ir, kernel, op)?;
                    ir.replace_op(op, &[buffer]);
                } else if op.is::<memref::DeallocOp>(ir) {
                    ir.erase_op(op);
                } else if op.is::<memref::AllocaScopeOp>(ir) {
                    let b = &mut Builder::before(ir, op);
                    let results = terrace_scf::inline_region(b, op.region_at(b, 0), &[]);
                    b.replace_op(op, &results);
                }
            }
        }
        Ok(())
    }
}

fn declare(ir: &mut Ir, kernel: gpu::FuncOp, allocation: Op) -> Result<Value> {
    let buffer = allocation.result_at(ir, 0);
    ensure!(ir, allocation, allocation.operands(ir).is_empty(), "must have a static shape in a GPU kernel");
    let is_global = gpu::AddressSpace::of(ir, buffer.ty(ir)) == Some(gpu::AddressSpace::Global);
    ensure!(ir, allocation, !is_global, "cannot allocate global memory in a GPU kernel");
    // All iterations of a loop get the same buffer, so none may hand it to the next.
    let is_passed_on = buffer.users(ir).any(|user| user.has(ir, Trait::Terminator));
    ensure!(ir, allocation, !is_passed_on, "gives a buffer that leaves its block, which it may not in a GPU kernel");
    Ok(kernel.add_buffer(ir, buffer.ty(ir)))
}
