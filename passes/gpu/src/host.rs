//! Telling the code of the host from that of the device.

use terrace_gpu::{self as gpu, LaunchOp};
use terrace_ir::prelude::*;

/// Whether `op` is a kernel, or holds kernels.
fn is_device_code(ir: &Ir, op: Op) -> bool {
    op.is::<LaunchOp>(ir) || op.is::<gpu::ModuleOp>(ir)
}

/// The outermost ops in `root` that `select` accepts, among those that the host runs.
pub(crate) fn outermost_host_ops(ir: &Ir, root: Op, select: impl Fn(Op) -> bool) -> Vec<Op> {
    let (mut walk, mut found) = (root.walk(ir), Vec::new());
    while let Some(op) = walk.next() {
        let is_selected = op != root && select(op);
        if is_selected || is_device_code(ir, op) {
            walk.skip_nested();
        }
        found.extend(is_selected.then_some(op));
    }
    found
}
