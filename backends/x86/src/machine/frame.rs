//! The stack frame.
//!
//! ```text
//! rbp + 16   incoming arguments
//! rbp        saved rbp, then the other saved registers, then padding for alignment
//!            slots
//!            a copy of the spills for each call that can return twice
//!            spills
//! base       outgoing arguments
//! ```
//! The base is `rsp`. In a function with a dynamic `alloca` it is `rbx`, and the outgoing arguments follow `rsp` down.
//! A function that calls nothing and needs none of this has no frame.

use iced_x86::{Code, Instruction, MemoryOperand, Register};
use regalloc2::{Edit, Output, PReg, SpillSlot};
use terrace_native::internal::FrameRule;

use super::encode::{Buffer, register};
use super::{Anchor, Machine, Role, abi};

/// The stack grows a page at a time, so that it cannot step over its guard page.
const PAGE: u64 = 4096;
/// Keeps every offset in the frame, and any constant that an address adds to one, within 32 bits.
const MAX_FRAME: u64 = 1 << 30;

pub(super) struct Frame {
    pub(super) base: Register,
    pub(super) slots: Vec<i64>,
    spills: i64,
    spill_bytes: i64,
    /// How many copies of the spills are in use.
    backups: i64,
    exists: bool,
    saved: Vec<PReg>,
    size: u64,
    align: u64,
}

impl Frame {
    pub(super) fn new(machine: &Machine, allocation: &Output) -> Result<Frame, String> {
        let moved = allocation.edits.iter().map(|(_, Edit::Move { to, .. })| to);
        let mut used: regalloc2::PRegSet = allocation.allocs.iter().chain(moved).filter_map(|a| a.as_reg()).collect();
        if machine.dynamic_stack {
            used.add(abi::RBX);
        }
        let saved: Vec<PReg> = abi::CALLEE_SAVED.into_iter().filter(|&register| used.contains(register)).collect();

        let mut align = if allocation.num_spillslots > 0 { u64::from(machine.vector_bytes) } else { 16 };
        align = align.max(machine.outgoing_align.into());
        let count = |wanted: fn(Role) -> bool| machine.insts.iter().filter(|inst| wanted(inst.role)).count() as u64;
        let copies = 1 + count(|role| matches!(role, Role::Call { returns_twice: true, .. }));
        let spill_bytes = 8 * allocation.num_spillslots as u64;
        let spills = (machine.outgoing_bytes as u64).next_multiple_of(align);
        let mut size = spills + copies * spill_bytes;
        let mut slots = Vec::with_capacity(machine.slots.len());
        for slot in &machine.slots {
            align = align.max(slot.align);
            size = size.next_multiple_of(slot.align);
            slots.push(size as i64);
            size = size.saturating_add(slot.size).min(2 * MAX_FRAME);
        }
        if size + align > MAX_FRAME {
            return Err(format!("the function needs more than {} MiB of stack", MAX_FRAME >> 20));
        }
        let size = size.next_multiple_of(16) + 8 * (saved.len() as u64 % 2);
        let base = if machine.dynamic_stack { Register::RBX } else { Register::RSP };
        let exists = size > 0
            || !slots.is_empty()
            || !saved.is_empty()
            || machine
                .insts
                .iter()
                .any(|inst| matches!(inst.role, Role::Call { .. }) || inst.anchor == Anchor::Incoming);
        let (spills, spill_bytes) = (spills as i64, spill_bytes as i64);
        Ok(Frame { base, slots, spills, spill_bytes, backups: 0, exists, saved, size, align })
    }

    pub(super) fn spill(&self, slot: SpillSlot) -> MemoryOperand {
        MemoryOperand::with_base_displ(self.base, self.spills + 8 * slot.index() as i64)
    }

    /// Copies the spills aside before a call that can return twice, and says where to. By its second return, the code
    /// after the first may have used their slots for other values.
    pub(super) fn back_up_spills(&mut self, code: &mut Buffer) -> i64 {
        self.backups += 1;
        let backup = self.spills + self.backups * self.spill_bytes;
        self.copy_spills(code, self.spills, backup);
        backup
    }

    pub(super) fn restore_spills(&self, code: &mut Buffer, backup: i64) {
        self.copy_spills(code, backup, self.spills);
    }

    fn copy_spills(&self, code: &mut Buffer, from: i64, to: i64) {
        for offset in (0..self.spill_bytes).step_by(8) {
            let [from, to] = [from, to].map(|start| MemoryOperand::with_base_displ(self.base, start + offset));
            code.put(Instruction::with2(Code::Mov_r64_rm64, Register::R11, from));
            code.put(Instruction::with2(Code::Mov_rm64_r64, to, Register::R11));
        }
    }

    /// Builds the frame, and returns the rules by which a debugger unwinds it.
    pub(super) fn prologue(&self, code: &mut Buffer) -> Vec<(u32, FrameRule)> {
        // DWARF numbers these registers, and `rbx` and those from `r8` on as the encoding does.
        const RBP: u16 = 6;
        const RSP: u16 = 7;
        if !self.exists {
            return Vec::new();
        }
        code.put(Instruction::with1(Code::Push_r64, Register::RBP));
        let mut rules =
            vec![(code.len as u32, FrameRule::Base(RSP, 16)), (code.len as u32, FrameRule::Saved(RBP, -16))];
        code.put(Instruction::with2(Code::Mov_r64_rm64, Register::RBP, Register::RSP));
        rules.push((code.len as u32, FrameRule::Base(RBP, 16)));
        for (words, &saved) in (3..).zip(&self.saved) {
            code.put(Instruction::with1(Code::Push_r64, register(saved, 8)));
            rules.push((code.len as u32, FrameRule::Saved(saved.hw_enc() as u16, -8 * words)));
        }
        let probe = self.size + self.align > PAGE;
        let bottom = if probe { register(abi::R11, 8) } else { Register::RSP };
        if probe {
            code.put(Instruction::with2(Code::Mov_r64_rm64, bottom, Register::RSP));
        }
        if self.size > 0 {
            code.put(Instruction::with2(Code::Sub_rm64_imm32, bottom, self.size as i32));
        }
        if self.align > 16 {
            code.put(Instruction::with2(Code::And_rm64_imm32, bottom, -(self.align as i32)));
        }
        if probe {
            grow_stack(code, bottom);
        }
        if self.base != Register::RSP {
            code.put(Instruction::with2(Code::Mov_r64_rm64, self.base, Register::RSP));
        }
        rules
    }

    pub(super) fn epilogue(&self, code: &mut Buffer) {
        if self.size > 0 || self.align > 16 || self.base != Register::RSP {
            let saved = MemoryOperand::with_base_displ(Register::RBP, -8 * self.saved.len() as i64);
            code.put(Instruction::with2(Code::Lea_r64_m, Register::RSP, saved));
        }
        for &saved in self.saved.iter().rev() {
            code.put(Instruction::with1(Code::Pop_r64, register(saved, 8)));
        }
        if self.exists {
            code.put(Instruction::with1(Code::Pop_r64, Register::RBP));
        }
    }
}

/// Lowers `rsp` to `bottom`, reading each page on the way.
pub(super) fn grow_stack(code: &mut Buffer, bottom: Register) {
    let touch = || Instruction::with2(Code::Test_rm32_r32, MemoryOperand::with_base(Register::RSP), Register::ESP);
    /// The exit branch, the read and the jump back.
    const TAIL_BYTES: usize = 2 + 3 + 2;
    let top = code.len;
    code.put(Instruction::with2(Code::Sub_rm64_imm32, Register::RSP, PAGE as i32));
    code.put(Instruction::with2(Code::Cmp_r64_rm64, Register::RSP, bottom));
    let done = code.len + TAIL_BYTES;
    code.put(Instruction::with_branch(Code::Jbe_rel8_64, TAIL_BYTES as u64));
    code.put(touch());
    code.put(Instruction::with_branch(Code::Jmp_rel8_64, top.wrapping_sub(code.len) as u64));
    debug_assert_eq!(code.len, done);
    code.put(Instruction::with2(Code::Mov_r64_rm64, Register::RSP, bottom));
    code.put(touch());
}
