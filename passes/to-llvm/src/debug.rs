//! `llvm-strip-debug-intrinsics`, which lets a program that was compiled with debug information be optimized alike.

use terrace_ir::prelude::*;

/// Erases the `llvm.intr.dbg` ops. Locations stay.
#[derive(Pass, Debug)]
#[pass(name = "llvm-strip-debug-intrinsics")]
#[non_exhaustive]
pub struct StripDebugIntrinsics;

impl Run for StripDebugIntrinsics {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let found: Vec<Op> = op.walk(ir).filter(|&op| terrace_llvm::debug::is_debug_intrinsic(ir, op)).collect();
        ir.erase_ops(&found);
        Ok(())
    }
}
