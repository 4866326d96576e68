//! What each pass asks about the ops of the host.

use terrace_ir::builtin::ModuleOp;
use terrace_ir::prelude::*;

/// The ops in `module` that the host runs, each before those in it.
pub(crate) fn host_ops(ir: &Ir, module: Op) -> Vec<Op> {
    let (mut walk, mut ops) = (module.region_at(ir, 0).walk(ir), Vec::new());
    while let Some(op) = walk.next() {
        if op.has(ir, Trait::SymbolTable) && !op.is::<ModuleOp>(ir) || op.is::<terrace_gpu::LaunchOp>(ir) {
            walk.skip_nested();
        }
        ops.push(op);
    }
    ops
}

pub(crate) fn is_gpu_op(ir: &Ir, op: Op) -> bool {
    op.belongs_to(ir, &terrace_gpu::DIALECT)
}

/// Whether `ty` is a memref, ranked or not.
pub(crate) fn is_buffer(ctx: &Context, ty: Type) -> bool {
    ty.is::<AnyRankedOrUnrankedMemRef>(ctx)
}

/// The name of the function that `op` calls, if that has no body.
pub(crate) fn external_callee<'c>(ir: &Ir<'c>, op: Op) -> Option<&'c str> {
    let callee = op.cast::<CallOp>(ir)?.resolve(ir).filter(|callee| callee.definition(ir).is_none())?;
    Some(callee.symbol_name(ir)?.as_str(ir))
}

/// Whether the buffers of a copy have no gaps.
pub(crate) fn is_plain_copy(ir: &Ir, copy: Op) -> bool {
    copy.operand_types(ir).filter(|&ty| is_buffer(ir, ty)).all(|ty| ty.is::<AnyMemRef>(ir) && ty.is_contiguous(ir))
}
