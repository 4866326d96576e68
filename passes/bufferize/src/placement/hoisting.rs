//! Moves allocations out of loops and branches.

use foldhash::HashSet;
use terrace_ir::analysis::Dominance;
use terrace_ir::prelude::*;
use terrace_memref::{AllocOp, DeallocOp};

use super::lifetime::{matching_dealloc, stays_in_block};
use crate::SequentialOp;
use crate::role::{Role, control_role};

/// The op around `alloc`, if the sizes are known in front of it.
fn parent_to_leave(ir: &Ir, alloc: AllocOp) -> Option<Op> {
    alloc.parent(ir).filter(|&parent| alloc.operands(ir).iter().all(|size| !size.is_defined_inside(ir, parent)))
}

/// The sequential loop around `alloc`, if the sizes are known in front of it.
pub(crate) fn repeater_of(ir: &Ir, alloc: AllocOp) -> Option<Op> {
    parent_to_leave(ir, alloc).filter(|parent| parent.is::<SequentialOp>(ir))
}

/// Allocates a buffer that lives for one iteration once, in front of the sequential loops around it.
#[derive(Pass, Debug)]
#[pass(name = "buffer-loop-hoisting", on = "func.func")]
#[non_exhaustive]
pub struct BufferLoopHoisting;

impl Run for BufferLoopHoisting {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        for alloc in function.find_all::<AllocOp>(ir) {
            let (is_local, dealloc) = (stays_in_block(ir, alloc), matching_dealloc(ir, alloc));
            while let Some(repeater) = repeater_of(ir, alloc).filter(|_| is_local) {
                ir.move_op(*alloc, Point::Before(repeater));
                dealloc.into_iter().for_each(|dealloc| ir.move_op(*dealloc, Point::after(ir, repeater)));
            }
        }
        Ok(())
    }
}

/// Moves an allocation that a branch passes on to a place that dominates the receiver, unless that leaves a loop.
#[derive(Pass, Debug)]
#[pass(name = "buffer-hoisting", on = "func.func")]
#[non_exhaustive]
pub struct BufferHoisting;

impl Run for BufferHoisting {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        // A program that frees its own buffers would miss one that it does not expect.
        if function.walk(ir).any(|op| op.is::<DeallocOp>(ir)) {
            return Ok(());
        }
        let dominance = Dominance::new(ir, function);
        let has_cycle = |region: &Region| {
            let mut seen = HashSet::default();
            region.blocks(ir).any(|block| seen.insert(block) && block.successors(ir).iter().any(|it| seen.contains(it)))
        };
        let regions = function.walk(ir).flat_map(|op| op.regions(ir).iter().copied());
        let cyclic: HashSet<Region> = regions.filter(has_cycle).collect();
        for alloc in function.find_all::<AllocOp>(ir) {
            let mut passed = Some(alloc.memref(ir));
            while let Some(value) = passed.filter(|_| alloc.parent_region(ir).is_some_and(|it| !cyclic.contains(&it))) {
                let Some((place, receiver)) = step_out(ir, &dominance, alloc, value) else { break };
                ir.move_op(*alloc, Point::Before(place));
                passed = Some(receiver);
            }
        }
        Ok(())
    }
}

/// Where `alloc` has to go to dominate a receiver of `value`, and that receiver.
fn step_out(ir: &Ir, dominance: &Dominance, alloc: AllocOp, value: Value) -> Option<(Op, Value)> {
    let (block, region) = (alloc.parent_block(ir)?, alloc.parent_region(ir)?);
    value.uses(ir).filter(|it| it.op.parent_region(ir) == Some(region)).find_map(|Use { op, position }| {
        let Some(branch) = op.cast::<BranchOp>(ir) else {
            let range = op.returned_range(ir).filter(|range| range.contains(&position))?;
            let choice = parent_to_leave(ir, alloc).filter(|&it| matches!(control_role(ir, it), Some(Role::Choice)))?;
            return Some((choice, choice.results(ir).get(position - range.start)?));
        };
        let mut edges = branch.forwarded_ranges(ir).into_iter().zip(op.successors(ir));
        let (range, &target) = edges.find(|(range, _)| range.contains(&position))?;
        let end = dominance.tree(region)?.common_dominator(block, target).filter(|&it| it != block)?.last_op(ir)?;
        let has_sizes = alloc.operands(ir).iter().all(|&size| dominance.value_dominates(ir, size, end));
        has_sizes.then(|| (end, target.arg(ir, position - range.start)))
    })
}
