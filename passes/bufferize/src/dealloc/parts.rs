//! The steps that mlir-opt's deallocation pipeline is made of, for pipelines that name them one by one.

use terrace_bufferization::dealloc_patterns;
use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_once;
use terrace_memref as memref;

use super::{free_owned_buffers, lowering};
use crate::OWNED;

/// Frees what `one-shot-bufferize` has allocated, and in a module that frees nothing itself, every other allocation too.
#[derive(Pass, Debug)]
#[pass(name = "ownership-based-buffer-deallocation", on = "builtin.module")]
#[non_exhaustive]
pub struct OwnershipBasedBufferDeallocation {
    /// Accepted for mlir-opt's sake: a function always hands the buffers that it returns to its caller.
    pub private_function_dynamic_ownership: bool,
}

impl Run for OwnershipBasedBufferDeallocation {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let mut effects = Vec::new();
        module.walk(ir).for_each(|op| _ = op.own_effects(ir, &mut effects));
        let is_untracked =
            |op: Op| op.is::<func::ConstantOp>(ir) || op.is::<memref::ExtractAlignedPointerAsIndexOp>(ir);
        let is_stored = |op: Op| op.cast::<memref::StoreOp>(ir).is_some_and(|it| it.value(ir).ty(ir).is_memref(ir));
        if effects.iter().all(|it| it.kind != EffectKind::Free)
            && !module.walk(ir).any(|op| is_untracked(op) || is_stored(op))
        {
            adopt_all(ir, module);
        }
        free_owned_buffers(ir, module)
    }
}

fn adopt_all(ir: &mut Ir, module: Op) {
    for alloc in module.find_all::<memref::AllocOp>(ir) {
        ir.set_attr(*alloc, OWNED, Some(Attr::UNIT));
    }
    for function in module.find_all::<func::FuncOp>(ir) {
        let (results, old) = (function.return_types(ir), function.res_attrs(ir).unwrap_or_default());
        if !function.is_declaration(ir) && results.iter().any(|ty| ty.is::<AnyMemRef>(ir)) {
            let mark = |(position, ty): (usize, &Type)| {
                let attrs = old.get(position).copied().unwrap_or(Attr::EMPTY_DICTIONARY);
                if ty.is::<AnyMemRef>(ir) {
                    attrs.with_entry(ir, Name::new(ir, OWNED), Some(Attr::UNIT))
                } else {
                    attrs
                }
            };
            let attrs: Vec<_> = results.iter().enumerate().map(mark).collect();
            function.set_res_attrs(ir, Some(&attrs));
        }
    }
}

/// Applies the canonicalizations of `bufferization.dealloc`. Deallocation here makes no such op itself.
#[derive(Pass, Debug)]
#[pass(name = "buffer-deallocation-simplification")]
#[non_exhaustive]
pub struct BufferDeallocationSimplification;

impl Run for BufferDeallocationSimplification {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let mut patterns = PatternSet::new();
        dealloc_patterns(&mut patterns);
        apply_once(ir, root, &patterns).map(drop)
    }
}

/// Replaces `bufferization.dealloc` by ops of `memref` and `scf`.
#[derive(Pass, Debug)]
#[pass(name = "bufferization-lower-deallocations")]
#[non_exhaustive]
pub struct LowerDeallocations;

impl Run for LowerDeallocations {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        lowering::lower_deallocs(ir, root);
        Ok(())
    }
}
