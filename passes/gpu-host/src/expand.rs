//! Turns the memory ops that need a kernel into ops that get one.

use terrace_gpu as gpu;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_memref as memref;

use crate::host::{external_callee, host_ops, is_plain_copy};

/// Turns `gpu.memset` into `linalg.fill`, and a `gpu.memcpy` with gaps into `memref.copy`.
///
/// Calls of `fillResource1DFloat` and its kin, which upstream's Vulkan runner supplies, become fills too.
#[derive(Pass, Debug)]
#[pass(name = "gpu-expand-memory-ops", on = "builtin.module")]
#[non_exhaustive]
pub struct ExpandMemoryOps;

impl Run for ExpandMemoryOps {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        for op in host_ops(ir, module) {
            let b = &mut Builder::before(ir, op);
            if let Some(set) = op.cast::<gpu::MemsetOp>(b) {
                linalg::fill(b, set.value(b), set.dest(b));
            } else if let Some(copy) = op.cast::<gpu::MemcpyOp>(b).filter(|it| !is_plain_copy(b, **it)) {
                memref::copy(b, copy.source(b), copy.dest(b));
            } else if let Some((buffer, value)) = filled_resource(b, op) {
                linalg::fill(b, value, buffer);
            } else {
                continue;
            }
            // The device runs everything in order, so a token need not stand for anything.
            let token = op.results(b).get(0).map(|old| gpu::WaitOp::build(b, &[], Some(old.ty(b))).result_at(b, 0));
            b.replace_op(op, token.as_slice());
        }
        Ok(())
    }
}

fn filled_resource(ir: &Ir, op: Op) -> Option<(Value, Value)> {
    let &[buffer, value] = op.operands(ir) else { return None };
    let (rank, kind) = external_callee(ir, op)?.strip_prefix("fillResource")?.split_once('D')?;
    let ty = buffer.ty(ir);
    let fits = ty.is::<AnyMemRef>(ir) && rank.parse() == Ok(ty.rank(ir)) && ty.element(ir) == value.ty(ir);
    (fits && matches!(kind, "Float" | "Int" | "Int8") && op.results(ir).is_empty()).then_some((buffer, value))
}
