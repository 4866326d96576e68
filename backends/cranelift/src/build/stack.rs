//! Space in the frame, and allocations whose size or number is known only at run time.
//!
//! A frame of Cranelift's cannot grow. So those allocations form a list, newest first. Each lies in a small arena of
//! the frame if there is room, and else comes from `malloc`. Its header has the one before it, and where the free part
//! of the arena starts. Saving the stack gives the newest header. Restoring it, and returning, free the later ones.
//!
//! The arena starts with the header that ends the list. That has none before it, and holds the newest in its place.

use ir::InstructionData;

use super::*;

const ARENA_BYTES: u32 = 1024;
const HEADER_BYTES: u64 = 16;
/// Where a header has the start of the free part.
const FREE: u64 = 8;
/// Cranelift reaches a slot through a displacement of 32 bits.
const MAX_FRAME_BYTES: u64 = 1 << 30;

#[derive(Default)]
pub(super) struct Stack {
    bytes: u64,
    /// Slots by their size.
    scratch: Vec<(u64, ir::StackSlot)>,
    arena: Option<ir::StackSlot>,
    allocates: bool,
    /// What is built only at the end, once it is known whether the function allocates.
    restores: Vec<Restore>,
}

/// A gap between two blocks, in which the stack is restored.
struct Restore {
    from: Block,
    to: Block,
    /// Nothing for a return.
    saved: Option<Val>,
    loc: Loc,
}

impl Builder<'_> {
    /// How the stack pointer, and so any slot, is aligned.
    fn stack_align(&self) -> u64 {
        if self.is_s390x() { 8 } else { 16 }
    }

    fn new_slot(&mut self, mut size: u64) -> ir::StackSlot {
        self.stack.bytes = self.stack.bytes.saturating_add(size);
        if self.stack.bytes > MAX_FRAME_BYTES {
            self.unsupported(Type::I1, &format!("a frame of more than {} MiB", MAX_FRAME_BYTES >> 20));
            size = 0;
        }
        let align = if size <= 8 { 8 } else { self.stack_align() };
        let data = ir::StackSlotData::new(ir::StackSlotKind::ExplicitSlot, size as u32, align.ilog2() as u8);
        self.func.create_sized_stack_slot(data)
    }

    fn slot_address(&mut self, slot: ir::StackSlot) -> Val {
        let address = self.ins().stack_addr(types::I64, slot, 0);
        self.val(Type::I64, 0, &[address])
    }

    fn round_up(&mut self, pointer: Val, align: u64) -> Val {
        let beyond = self.at(pointer, align - 1);
        self.int_with(IntOp::And, beyond, -(align as i64))
    }

    pub(super) fn aligned_slot(&mut self, size: u64, align: u64) -> Val {
        let excess = align.saturating_sub(self.stack_align());
        let slot = self.new_slot(size.max(align.min(self.stack_align())).saturating_add(excess));
        let start = self.slot_address(slot);
        if excess > 0 { self.round_up(start, align) } else { start }
    }

    pub(super) fn shared_slot(&mut self, size: u64) -> Val {
        let size = size.next_power_of_two();
        let slot = self.stack.scratch.iter().find(|row| row.0 == size).map(|row| row.1).unwrap_or_else(|| {
            let slot = self.new_slot(size);
            self.stack.scratch.push((size, slot));
            slot
        });
        self.slot_address(slot)
    }

    pub(super) fn arena(&mut self) -> Val {
        let slot = self.stack.arena.unwrap_or_else(|| self.new_slot(HEADER_BYTES));
        self.stack.arena = Some(slot);
        self.slot_address(slot)
    }

    pub(super) fn allocate(&mut self, size: Val, align: u64) -> Val {
        self.stack.allocates = true;
        let arena = self.arena();
        let newest = self.load(Type::I64, arena, false);
        let field = self.at(newest, FREE);
        let free = self.load(Type::I64, field, false);
        // No `malloc` has this much, and adding to it does not wrap.
        let size = self.int_with(IntOp::UMin, size, 1 << 62);
        let padded = self.at(size, HEADER_BYTES + align - 1);
        let padded = self.round_up(padded, 8);
        let (after, end) = (self.int(IntOp::Add, free, padded), self.at(arena, ARENA_BYTES.into()));
        let fits = self.compare(IntCond::Ule, after, end);
        let ((block, params), (on_heap, _)) = (self.new_block(&[Type::I64; 2]), self.new_block(&[]));
        let edges = [&Edge { block, args: vec![free, after] }, &Edge { block: on_heap, args: Vec::new() }];
        self.branch(fits, edges, &[0, 0]);
        self.begin(on_heap);
        let header = self.call_library("malloc", &[padded], Type::I64);
        self.jump(&Edge { block, args: vec![header, free] });
        self.begin(block);
        let (header, field) = (params[0], self.at(params[0], FREE));
        for (pointer, val) in [(header, newest), (field, params[1]), (arena, header)] {
            self.store(pointer, val);
        }
        let start = self.at(header, HEADER_BYTES);
        self.round_up(start, align)
    }

    pub(super) fn leave_gap(&mut self, saved: Option<Val>) -> Block {
        let (from, (to, _)) = (self.block, self.new_block(&[]));
        self.is_warm[to] = self.is_warm[from];
        self.stack.restores.push(Restore { from, to, saved, loc: self.status.loc });
        self.begin(to);
        to
    }

    /// Fills the gaps, and if the function allocates, starts the list at its entry and frees it at each return.
    pub(super) fn finish_stack(&mut self) {
        if let Some(slot) = self.stack.arena.filter(|_| self.stack.allocates) {
            self.func.sized_stack_slots[slot].size = ARENA_BYTES;
            self.start_list();
            (0..self.blocks.len()).for_each(|block| self.leave_gap_before_return(block));
        }
        for Restore { from, to, saved, loc } in std::mem::take(&mut self.stack.restores) {
            self.status.loc = loc;
            self.begin(from);
            if self.stack.allocates {
                let saved = saved.unwrap_or_else(|| self.arena());
                self.free_down_to(saved);
            }
            self.jump(&Edge { block: to, args: Vec::new() });
        }
    }

    fn start_list(&mut self) {
        let body: Vec<ir::Inst> = self.func.layout.block_insts(self.blocks[0]).collect();
        body.iter().for_each(|&inst| self.func.layout.remove_inst(inst));
        self.status.loc = self.locs[0];
        self.begin(0);
        let arena = self.arena();
        let [field, free] = [FREE, HEADER_BYTES].map(|offset| self.at(arena, offset));
        self.store(arena, arena);
        self.store(field, free);
        body.iter().for_each(|&inst| self.func.layout.append_inst(inst, self.blocks[0]));
    }

    fn leave_gap_before_return(&mut self, block: Block) {
        let Some(last) = self.func.layout.last_inst(self.blocks[block]) else { return };
        if let InstructionData::MultiAry { opcode: ir::Opcode::Return, .. } = self.func.dfg.insts[last] {
            self.status.loc = self.locs[self.func.srcloc(last).bits() as usize];
            self.func.layout.remove_inst(last);
            self.begin(block);
            let rest = self.leave_gap(None);
            self.func.layout.append_inst(last, self.blocks[rest]);
        }
    }

    fn free_down_to(&mut self, saved: Val) {
        let (arena, (block, params)) = (self.arena(), self.new_block(&[Type::I64]));
        let (newest, header) = (self.load(Type::I64, arena, false), params[0]);
        self.jump(&Edge { block, args: vec![newest] });
        self.begin(block);
        let is_later = self.compare(IntCond::Ne, header, saved);
        let [later, done] = self.fork(is_later, &[0, 0]);
        self.begin(later);
        let again = Edge { block, args: vec![self.load(Type::I64, header, false)] };
        let (offset, size) = (self.int(IntOp::Sub, header, arena), self.ints(Type::I64, ARENA_BYTES.into()));
        let (is_in_arena, (on_heap, _)) = (self.compare(IntCond::Ult, offset, size), self.new_block(&[]));
        self.branch(is_in_arena, [&again, &Edge { block: on_heap, args: Vec::new() }], &[0, 0]);
        self.begin(on_heap);
        self.call_library("free", &[header], Type::I64);
        self.jump(&again);
        self.begin(done);
        self.store(arena, saved);
    }
}
