//! An `scf.forall` that is mapped to blocks and holds others that are mapped to threads.
//!
//! An iteration of the outer loop is one sequential program, which a whole workgroup runs. All threads compute its
//! values alike, so its control flow is uniform. What writes memory is shared among them if it is an inner loop, and
//! else left to the first thread, with a barrier on either side.

use terrace_arith::{self as arith, IntPredicate};
use terrace_gpu::{self as gpu, AddressSpace, BlockMappingAttr, ThreadMappingAttr};
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf::{self as scf, ForallOp};

use super::iterations::Iterations;
use super::mapping::MAPPING;

/// How a workgroup runs an op.
#[derive(Clone, Copy, PartialEq)]
enum Role {
    /// Each thread runs it.
    All,
    /// Each thread runs it, and the ops in it have roles of their own.
    Control,
    /// Its iterations are shared out.
    Shared,
    /// The first thread runs it.
    First,
}

fn is_mapped(ir: &Ir, op: Op, is_level: impl Fn(Attr) -> bool) -> bool {
    let entries = op.cast::<ForallOp>(ir).and_then(|op| op.attr(ir, MAPPING)?.as_array(ir));
    entries.is_some_and(|entries| !entries.is_empty() && entries.iter().copied().all(is_level))
}

fn is_mapped_to_threads(ir: &Ir, op: Op) -> bool {
    is_mapped(ir, op, |entry| entry.cast::<ThreadMappingAttr>(ir).is_some())
}

/// `None` if the threads would not agree on the results of `op`.
fn role(ir: &Ir, op: Op) -> Option<Role> {
    let is_shared_buffer = |value: Value| AddressSpace::of(ir, value.ty(ir)) == Some(AddressSpace::Workgroup);
    if op.is::<memref::AllocOp>(ir) || op.is::<memref::AllocaOp>(ir) {
        is_shared_buffer(op.result_at(ir, 0)).then_some(Role::All)
    } else if op.only_reads(ir) || op.is::<memref::DeallocOp>(ir) || op.is::<terrace_cf::AssertOp>(ir) {
        Some(Role::All)
    } else if is_mapped_to_threads(ir, op) {
        Some(Role::Shared)
    } else if op.is::<scf::ForOp>(ir) || op.is::<scf::IfOp>(ir) || op.is::<scf::WhileOp>(ir) {
        Some(Role::Control)
    } else {
        op.results(ir).is_empty().then_some(Role::First)
    }
}

/// The ops in `block` that not every thread runs, if all have roles.
fn divided_ops(ir: &Ir, block: Block) -> Option<Vec<(Op, Role)>> {
    let (mut walk, mut found) = (block.walk(ir), Vec::new());
    while let Some(op) = walk.next() {
        let role = role(ir, op)?;
        if role != Role::Control {
            walk.skip_nested();
        }
        found.extend(matches!(role, Role::Shared | Role::First).then_some((op, role)));
    }
    Some(found)
}

/// The threads, up to `most`, of a workgroup that runs an iteration of `op`; `None` if `op` is no such loop.
pub(super) fn threads_for(ir: &Ir, op: Op, most: i64) -> Option<i64> {
    is_mapped(ir, op, |entry| entry.cast::<BlockMappingAttr>(ir).is_some()).then_some(())?;
    let wanted = |(inner, role): (Op, Role)| {
        let bounds = inner.cast::<LoopLikeOp>(ir).filter(|_| role == Role::Shared)?.loop_bounds(ir);
        let size = |it: &LoopBounds| {
            it.upper.constant(ir)?.checked_sub(it.lower.constant(ir)?)?.checked_div(it.step.constant(ir)?)
        };
        Some(bounds.iter().map(|it| size(it).unwrap_or(most)).fold(1, i64::saturating_mul).clamp(1, most))
    };
    divided_ops(ir, op.region_at(ir, 0).block(ir))?.into_iter().filter_map(wanted).max()
}

/// Has `threads` run `block`, a copy of the body of a loop that [`threads_for`] accepts, together.
pub(super) fn share(ir: &mut Ir, block: Block, thread: IndexValue, threads: i64) {
    for (op, role) in divided_ops(ir, block).expect("the loop is checked") {
        let b = &mut Builder::before(ir, op);
        gpu::barrier(b);
        if role == Role::Shared {
            let iterations = Iterations::of(b, op);
            let count = iterations.count(b);
            scf::for_each(b, thread, count, threads, |b, number| iterations.run(b, number.into()));
        } else {
            let is_first = arith::cmpi(b, IntPredicate::Eq, thread, 0);
            scf::if_then(b, is_first, |b| _ = b.copy(op, &mut Mapping::default()));
        }
        gpu::barrier(b);
        b.erase_op(op);
    }
}
