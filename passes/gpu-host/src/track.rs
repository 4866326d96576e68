//! Tells the run-time library when a buffer that the device may use is allocated, accessed by the host, and freed.
//!
//! A notice of access holds until the device next gets work. So one serves a whole *stretch* of a block without such
//! work, and it leaves each loop that has none.

use foldhash::{HashMap, HashSet};
use indexmap::IndexMap;
use terrace_arith as arith;
use terrace_execution_passes::internal::Reaching;
use terrace_gpu as gpu;
use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::interfaces::EffectKind;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;

use crate::host::{external_callee, host_ops, is_buffer, is_gpu_op, is_plain_copy};
use crate::routines::{Routine, base_address, total_bytes};
use crate::shared::shared_memrefs;

/// Calls the run-time library wherever the host allocates, frees or accesses a buffer that the device may use.
///
/// It runs after outlining and deallocation. A `memref.copy` of such buffers without gaps becomes a `gpu.memcpy`.
#[derive(Pass, Debug)]
#[pass(name = "gpu-track-buffers", on = "builtin.module")]
#[non_exhaustive]
pub struct TrackBuffers;

impl Run for TrackBuffers {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let ops = host_ops(ir, module);
        let shared = shared_memrefs(ir, &ops);
        if shared.is_empty() {
            return Ok(());
        }
        ops.into_iter().for_each(|op| prepare(ir, op, &shared));
        let ops = host_ops(ir, module);
        for ((_, buffer), (place, routine)) in Stretches::of(ir, module, &ops).notices(ir, &ops, &shared) {
            notify(&mut Builder::before(ir, place), routine, buffer);
        }
        ops.into_iter().try_for_each(|op| track_lifetime(ir, op, &shared))
    }
}

/// Leaves copies to the library, and takes the addresses of globals out of loops, so that their notices can follow.
fn prepare(ir: &mut Ir, op: Op, shared: &HashSet<Value>) {
    if let Some(copy) = op.cast::<memref::CopyOp>(ir).filter(|it| shared.contains(&it.source(ir)))
        && is_plain_copy(ir, op)
    {
        let b = &mut Builder::before(ir, op);
        gpu::MemcpyOp::build(b, &[], copy.target(b), copy.source(b), None);
        b.erase_op(op);
    } else if op.is::<memref::GetGlobalOp>(ir)
        && shared.contains(&op.result_at(ir, 0))
        && let Some(outermost) = op.ancestors(ir).take_while(|it| !it.is::<FunctionLikeOp>(ir)).last()
        && outermost != op
    {
        ir.move_op(op, Point::Before(outermost));
    }
}

fn notify(b: &mut Builder, routine: Routine, buffer: Value) {
    let address = base_address(b, buffer);
    routine.call(b, &[address]);
}

fn track_lifetime(ir: &mut Ir, op: Op, shared: &HashSet<Value>) -> Result<()> {
    if let Some(buffer) = escaping(ir, op) {
        // The entry point's arguments are tracked, shared or not.
        notify(&mut Builder::before(ir, op), Routine::Escape, buffer);
    }
    let is_realloc = op.is::<memref::ReallocOp>(ir);
    if is_realloc || op.is::<memref::DeallocOp>(ir) || op.is::<gpu::DeallocOp>(ir) {
        let freed = op.operands(ir).iter().copied().find(|it| shared.contains(it));
        freed.into_iter().for_each(|it| notify(&mut Builder::before(ir, op), Routine::Release, it));
    }
    let Some(buffer) = op.results(ir).get(0).filter(|it| shared.contains(it)) else { return Ok(()) };
    let routine = if is_realloc || op.is::<memref::AllocOp>(ir) {
        Routine::Heap
    } else if op.is::<gpu::AllocOp>(ir) {
        Routine::Device
    } else if op.is::<memref::AllocaOp>(ir) {
        Routine::Stack
    } else if let Some(get) = op.cast::<memref::GetGlobalOp>(ir) {
        let global = ir.lookup_symbol(op, get.symbol(ir)).and_then(|it| it.cast::<memref::GlobalOp>(ir));
        if global.is_some_and(|it| it.constant(ir)) { Routine::Constant } else { Routine::Global }
    } else {
        return Ok(());
    };
    let b = &mut Builder::after(ir, op);
    let (address, bytes) = (base_address(b, buffer), total_bytes(b, op, buffer)?);
    routine.call(b, &[address, bytes]);
    if is_realloc {
        Routine::Write.call(b, &[address]);
    }
    Ok(())
}

/// The buffer that `op` gives a raw pointer to. Addresses that are only compared, as deallocation does, are none.
fn escaping(ir: &Ir, op: Op) -> Option<Value> {
    let is_used = || op.result_at(ir, 0).users(ir).any(|user| !user.is::<arith::CmpIOp>(ir));
    let escapes =
        op.is::<UnrealizedConversionCastOp>(ir) || op.is::<memref::ExtractAlignedPointerAsIndexOp>(ir) && is_used();
    op.operands(ir).iter().copied().find(|it| escapes && is_buffer(ir, it.ty(ir)))
}

/// The buffers that `op` itself reads or writes on the host.
fn accesses(ir: &Ir, op: Op) -> Vec<(Value, Routine)> {
    let all = |routine| op.operands(ir).iter().map(|&value| (value, routine)).collect();
    let has_own_notices = |call: CallOp| call.resolve(ir).is_some_and(|callee| callee.definition(ir).is_some());
    if is_gpu_op(ir, op) || op.has(ir, Trait::Terminator) || op.cast(ir).is_some_and(has_own_notices) {
        return Vec::new();
    }
    if op.is::<memref::ReallocOp>(ir) || external_callee(ir, op).is_some_and(|name| name.contains("printMemref")) {
        return all(Routine::Read);
    }
    let mut effects = Vec::new();
    if !op.own_effects(ir, &mut effects) || effects.iter().any(|effect| effect.on.is_none()) {
        return all(Routine::Write);
    }
    let access = |effect: Effect| match effect.kind {
        EffectKind::Read => Some((effect.on?, Routine::Read)),
        EffectKind::Write => Some((effect.on?, Routine::Write)),
        EffectKind::Allocate | EffectKind::Free => None,
    };
    effects.into_iter().filter_map(access).collect()
}

struct Stretches {
    /// The ops that may give the device work, themselves or through the ops in them.
    busy: HashSet<Op>,
    /// The first op of each op's stretch. A busy op is the last of its own.
    starts: HashMap<Op, Op>,
}

impl Stretches {
    fn of(ir: &Ir, module: Op, ops: &[Op]) -> Self {
        let reaching = Reaching::new(ir, module, |ir, op| {
            let is_indirect = op.cast::<CallOp>(ir).is_some_and(|call| call.resolve(ir).is_none());
            is_indirect || op.is::<gpu::LaunchFuncOp>(ir) || op.is::<gpu::MemcpyOp>(ir)
        });
        let (mut busy, mut starts) = (HashSet::default(), HashMap::default());
        for &op in ops.iter().rev() {
            if busy.contains(&op) || reaching.includes(ir, op) {
                busy.extend([op].into_iter().chain(op.parent(ir)));
            }
        }
        for &op in ops {
            let start = op.prev(ir).filter(|it| !busy.contains(it)).map_or(op, |before| starts[&before]);
            starts.insert(op, start);
        }
        Stretches { busy, starts }
    }

    /// For each stretch and buffer, the op that the notice goes before, and its kind.
    fn notices(&self, ir: &Ir, ops: &[Op], shared: &HashSet<Value>) -> IndexMap<(Op, Value), (Op, Routine)> {
        let (mut sources, mut notices) = (HashMap::<Value, Value>::default(), IndexMap::new());
        for &op in ops {
            let source_of = |value| sources.get(&value).copied().unwrap_or(value);
            for (view, routine) in accesses(ir, op).into_iter().filter(|(value, _)| shared.contains(value)) {
                let (buffer, mut place) = (source_of(view), op);
                let can_leave = |it: &Op| {
                    !it.has(ir, Trait::IsolatedFromAbove)
                        && !self.busy.contains(it)
                        && !buffer.is_defined_inside(ir, *it)
                };
                // Leaving a branch for its own sake could fetch data that is not needed.
                let is_branch = |it: &Op| it.is::<scf::IfOp>(ir) || it.is::<scf::IndexSwitchOp>(ir);
                let outer = op.parent(ir).into_iter().flat_map(|parent| parent.ancestors(ir));
                outer.take_while(can_leave).filter(|it| !is_branch(it)).for_each(|it| place = it);
                let (_, kind) = notices.entry((self.starts[&place], buffer)).or_insert((place, routine));
                *kind = routine.max(*kind);
            }
            if let Some(view) = op.cast::<ViewLikeOp>(ir).filter(|it| is_buffer(ir, it.view_source(ir).ty(ir))) {
                sources.insert(op.result_at(ir, 0), source_of(view.view_source(ir)));
            }
        }
        notices
    }
}
