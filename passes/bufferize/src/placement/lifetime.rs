//! How long an allocation is needed.

use terrace_ir::prelude::*;
use terrace_memref::{self as memref, AllocOp, DeallocOp};

use crate::OWNED;

/// The op that frees `alloc` itself in the same block, after which nothing may use the buffer.
pub(super) fn matching_dealloc(ir: &Ir, alloc: AllocOp) -> Option<DeallocOp> {
    let mut deallocs = alloc.memref(ir).users(ir).filter_map(|user| user.cast::<DeallocOp>(ir));
    deallocs.next().filter(|first| first.parent_block(ir) == alloc.parent_block(ir) && deallocs.next().is_none())
}

/// Whether the buffer is dead when its block ends, and nothing but its [`matching_dealloc`] frees it.
pub(super) fn stays_in_block(ir: &Ir, alloc: AllocOp) -> bool {
    matching_dealloc(ir, alloc).is_some() || last_user(ir, alloc).is_some()
}

/// The last op of its block that uses the buffer, other than its [`matching_dealloc`]; `None` if it may live on.
fn last_user(ir: &Ir, alloc: AllocOp) -> Option<Op> {
    let (block, dealloc) = (alloc.parent_block(ir)?, matching_dealloc(ir, alloc).map(|op| *op));
    // Bufferization makes no callee keep or free an argument.
    let lends_to_calls = alloc.attr(ir, OWNED).is_some();
    let (mut views, mut last, mut effects) = (vec![alloc.memref(ir)], *alloc, Vec::new());
    while let Some(view) = views.pop() {
        for user in view.users(ir).filter(|&user| Some(user) != dealloc) {
            effects.clear();
            let is_access = user.own_effects(ir, &mut effects)
                && effects.iter().any(|effect| effect.on == Some(view))
                && effects.iter().all(|effect| effect.kind != EffectKind::Free);
            if user.is::<ViewLikeOp>(ir) {
                views.extend(user.results(ir).iter().filter(|result| result.ty(ir).is_memref(ir)));
            } else if !(is_access || user.is::<memref::DimOp>(ir) || lends_to_calls && user.is::<CallOp>(ir))
                || user.result_types(ir).any(|ty| ty.is_memref(ir) || ty.is_tensor(ir))
            {
                return None;
            }
            last = Some(block.ancestor_of(ir, user)?).filter(|&user| last.is_before(ir, user)).unwrap_or(last);
        }
    }
    Some(last)
}

/// Moves each `memref.dealloc` up to the last use of its buffer.
#[derive(Pass, Debug)]
#[pass(name = "optimize-allocation-liveness", on = "func.func")]
#[non_exhaustive]
pub struct OptimizeAllocationLiveness;

impl Run for OptimizeAllocationLiveness {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        for alloc in function.find_all::<AllocOp>(ir) {
            let pair = matching_dealloc(ir, alloc).zip(last_user(ir, alloc));
            if let Some((dealloc, last)) =
                pair.filter(|&(op, last)| last.is_before(ir, *op) && last.next(ir) != Some(*op))
            {
                ir.move_op(*dealloc, Point::after(ir, last));
            }
        }
        Ok(())
    }
}
