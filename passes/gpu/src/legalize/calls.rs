//! `gpu-launch-inline-calls`.

use terrace_gpu::LaunchOp;
use terrace_ir::prelude::*;
use terrace_transforms::{can_inline, inline_call};

/// How many ops may be copied into one launch. Inlining can grow code exponentially.
const BUDGET: usize = 1 << 16;
/// The longest chain of calls that is followed.
const MAX_DEPTH: usize = 64;

/// Inlines the calls in each `gpu.launch`, so that a thread does not run what becomes of its callee on the host.
///
/// Recursive calls stay.
#[derive(Pass, Debug)]
#[pass(name = "gpu-launch-inline-calls", on = "builtin.module")]
#[non_exhaustive]
pub struct InlineCalls;

impl Run for InlineCalls {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        for launch in module.find_all::<LaunchOp>(ir) {
            // Each call comes with the functions that it was copied from.
            let mut pending: Vec<_> =
                launch.find_all::<CallOp>(ir).into_iter().map(|call| (call, Vec::new())).collect();
            let mut copied = 0;
            while let Some((call, mut callers)) = pending.pop().filter(|_| copied < BUDGET) {
                let callee = call.resolve(ir).filter(|it| callers.len() < MAX_DEPTH && !callers.contains(&it.op()));
                if let Some(callee) = callee.filter(|&callee| can_inline(ir, call, callee)) {
                    copied += callee.walk(ir).count();
                    callers.push(*callee);
                    pending.extend(inline_call(ir, call, callee).into_iter().map(|call| (call, callers.clone())));
                }
            }
        }
        Ok(())
    }
}
