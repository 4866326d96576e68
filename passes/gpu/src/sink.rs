//! Computing cheap values again inside a `gpu.launch`, so that they do not become arguments of its kernel.

use indexmap::IndexSet;
use terrace_arith as arith;
use terrace_gpu::LaunchOp;
use terrace_ir::prelude::*;
use terrace_memref as memref;

/// The longest chain of ops that is sunk.
const MAX_DEPTH: usize = 32;

/// Copies constants, `memref.dim`, `arith.cmpi` and `arith.select` into each launch, where that needs no new argument.
#[derive(Pass, Debug)]
#[pass(name = "gpu-launch-sink-index-computations")]
#[non_exhaustive]
pub struct SinkIndexComputations;

impl Run for SinkIndexComputations {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        sink(ir, root, |ir, op| {
            is_constant_or_size(ir, op) || op.is::<arith::SelectOp>(ir) || op.is::<arith::CmpIOp>(ir)
        });
        Ok(())
    }
}

/// Copies constants and `memref.dim` into each launch, and moves `memref.get_global` out of it.
///
/// A kernel then gets a global as a buffer, where `gpu-kernel-outlining` would give it a copy of its own.
#[derive(Pass, Debug)]
#[pass(name = "gpu-launch-sink-constants")]
#[non_exhaustive]
pub struct SinkConstants;

impl Run for SinkConstants {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for launch in root.find_all::<LaunchOp>(ir) {
            for global in launch.find_all::<memref::GetGlobalOp>(ir) {
                if terrace_gpu::AddressSpace::of(ir, global.result_at(ir, 0).ty(ir)).is_none() {
                    ir.move_op(*global, Point::Before(*launch));
                }
            }
        }
        sink(ir, root, is_constant_or_size);
        Ok(())
    }
}

fn is_constant_or_size(ir: &Ir, op: Op) -> bool {
    op.has(ir, Trait::ConstantLike) || op.is::<memref::DimOp>(ir)
}

/// The values from outside that the body of `launch` uses, with those of nested ops before those of their parents.
pub(crate) fn captured_values(ir: &Ir, launch: LaunchOp) -> IndexSet<Value> {
    let inner = launch.post_order(ir).into_iter().filter(|&op| op != *launch);
    let operands = inner.flat_map(|op| op.operands(ir).iter().copied());
    operands.filter(|value| !value.is_defined_inside(ir, *launch)).collect()
}

fn sink(ir: &mut Ir, root: Op, is_cheap: fn(&Ir, Op) -> bool) {
    for launch in root.find_all::<LaunchOp>(ir) {
        let mut search =
            Search { captured: captured_values(ir, launch), is_cheap, sunk: IndexSet::new(), kept: IndexSet::new() };
        for value in search.captured.clone() {
            search.try_sink(ir, value, 0);
        }
        let (inner, mut mapping) = (launch.body(ir).walk(ir).collect::<Vec<_>>(), Mapping::default());
        let start = Point::start(ir, launch.body(ir).entry(ir).expect("a launch has a body"));
        ir.clone_ops(&Vec::from_iter(search.sunk), start, &mut mapping);
        for op in inner {
            for position in 0..op.operands(ir).len() {
                if let Some(copy) = mapping.get(op.operand(ir, position)) {
                    ir.set_operand(op, position, copy);
                }
            }
        }
    }
}

struct Search {
    captured: IndexSet<Value>,
    is_cheap: fn(&Ir, Op) -> bool,
    /// Operands come before their users.
    sunk: IndexSet<Op>,
    kept: IndexSet<Op>,
}

impl Search {
    /// Whether `value` can be computed from what the launch uses anyway.
    fn try_sink(&mut self, ir: &Ir, value: Value, depth: usize) -> bool {
        let Some(op) = value.defining_op(ir).filter(|&op| (self.is_cheap)(ir, op)) else { return false };
        if self.sunk.contains(&op) || self.kept.contains(&op) || depth == MAX_DEPTH {
            return self.sunk.contains(&op);
        }
        let can_sink =
            op.operands(ir).iter().all(|&it| self.try_sink(ir, it, depth + 1) || self.captured.contains(&it));
        if can_sink { &mut self.sunk } else { &mut self.kept }.insert(op);
        can_sink
    }
}
