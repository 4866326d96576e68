//! Packs the buffers of a block into one allocation.
//!
//! A buffer holds its place from its first use to its `memref.dealloc`, and takes the lowest one that is free. So the
//! memory that the last kernel has left in the cache is the next to be written.

use std::collections::BTreeMap;

use foldhash::HashMap;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_memref::{self as memref, AllocOp, DeallocOp};

use super::byte_size;
use super::lifetime::matching_dealloc;

/// Of the arena and of each place in it.
const ALIGNMENT: i64 = 64;
/// Larger buffers stay apart, so that no sum overflows.
const LARGEST: i64 = 1 << 36;
/// The most gaps that are tried for one buffer.
const MOST_GAPS: usize = 64;

/// Replaces the buffers of static shape that a block allocates and frees by views of one, in which they share memory.
#[derive(Pass, Debug)]
#[pass(name = "plan-buffers", on = "func.func")]
#[non_exhaustive]
pub struct PlanBuffers;

impl Run for PlanBuffers {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        let regions = function.walk(ir).flat_map(|op| op.regions(ir).iter().copied());
        for block in regions.flat_map(|region| region.blocks(ir)).collect::<Vec<_>>() {
            let buffers: Vec<_> = block.ops(ir).filter_map(|op| Buffer::of(ir, op.cast(ir)?)).collect();
            if buffers.len() > 1 {
                pack(ir, block, &buffers);
            }
        }
        Ok(())
    }
}

struct Buffer {
    alloc: AllocOp,
    first_user: Op,
    dealloc: DeallocOp,
    bytes: i64,
}

impl Buffer {
    fn of(ir: &Ir, alloc: AllocOp) -> Option<Self> {
        let (buffer, block) = (alloc.memref(ir), alloc.parent_block(ir)?);
        let fits = |bytes: &i64| (1..LARGEST).contains(bytes) && alloc.alignment(ir).is_none_or(|it| it <= ALIGNMENT);
        let (bytes, dealloc) = (byte_size(ir, buffer.ty(ir)).filter(fits)?, matching_dealloc(ir, alloc)?);
        let earlier =
            |first: Op, user| block.ancestor_of(ir, user).map(|it| if it.is_before(ir, first) { it } else { first });
        let first_user = buffer.users(ir).try_fold(*dealloc, earlier).filter(|&first| first != *dealloc)?;
        Some(Self { alloc, first_user, dealloc, bytes: (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT })
    }
}

fn pack(ir: &mut Ir, block: Block, buffers: &[Buffer]) {
    let mut events = HashMap::<Op, Vec<usize>>::default();
    for (number, buffer) in buffers.iter().enumerate() {
        [buffer.first_user, *buffer.dealloc].into_iter().for_each(|op| events.entry(op).or_default().push(number));
    }
    let ops: Vec<_> = block.ops(ir).filter(|op| events.contains_key(op)).collect();
    let (mut space, mut offsets) = (Space::default(), vec![0; buffers.len()]);
    for (op, number) in ops.iter().flat_map(|op| events[op].iter().map(move |&number| (*op, number))) {
        match op == buffers[number].first_user {
            true => offsets[number] = space.take(buffers[number].bytes),
            false => space.give_back(offsets[number], buffers[number].bytes),
        }
    }
    let ty = Type::memref(ir, &[space.size], Type::I8);
    let arena = AllocOp::build(&mut Builder::before(ir, ops[0]), ty, &[], &[]);
    arena.set_alignment(ir, Some(ALIGNMENT));
    let arena = arena.memref(ir);
    memref::dealloc(&mut Builder::after(ir, ops[ops.len() - 1]), arena);
    for (buffer, offset) in buffers.iter().zip(offsets) {
        let (ty, b) = (buffer.alloc.memref(ir).ty(ir), &mut Builder::before(ir, buffer.first_user));
        let offset = arith::const_index(b, offset);
        let view = memref::view(b, arena, offset, &[], ty);
        b.erase_op(*buffer.dealloc);
        b.replace_op(*buffer.alloc, &[view]);
    }
}

#[derive(Default)]
struct Space {
    size: i64,
    /// The end of each free stretch, by its start. No two touch.
    gaps: BTreeMap<i64, i64>,
}

impl Space {
    fn take(&mut self, bytes: i64) -> i64 {
        let fitting = self.gaps.iter().take(MOST_GAPS).find(|&(start, end)| end - start >= bytes);
        let last = self.gaps.last_key_value().filter(|&(_, &end)| end == self.size);
        let (start, end) = fitting.or(last).map_or((self.size, self.size), |(&start, &end)| (start, end));
        self.gaps.remove(&start);
        self.gaps.extend((start + bytes < end).then_some((start + bytes, end)));
        self.size = self.size.max(start + bytes);
        start
    }

    fn give_back(&mut self, start: i64, bytes: i64) {
        let end = self.gaps.remove(&(start + bytes)).unwrap_or(start + bytes);
        let before = self.gaps.range(..start).next_back().filter(|&(_, &end)| end == start);
        self.gaps.insert(before.map_or(start, |(&start, _)| start), end);
    }
}
