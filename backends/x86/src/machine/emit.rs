//! Turns allocated instructions into bytes, block by block. Jumps between blocks are left to [`super::place`].

use iced_x86::{Code, Instruction, OpKind, Register};
use regalloc2::{Allocation, Block, Edit, InstOrEdit, Output, PReg, RegClass};

use super::encode::{Buffer, Reference, register, renumber};
use super::frame::{Frame, grow_stack};
use super::place::{Encoded, Exit, place};
use super::{Anchor, Inst, Machine, Role, field, load_code, store_code, vector_code};
use crate::Target;
use crate::ssa::{Class, Part};

/// A function's code, which must start at a multiple of [`Assembled::ALIGN`].
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) references: Vec<Reference>,
}

impl Assembled {
    /// The alignment of functions and of innermost loops: a line of the instruction cache.
    pub(crate) const ALIGN: usize = 64;
}

/// Encodes `machine`. Fails if its frame is too large.
pub(crate) fn emit(machine: &Machine, allocation: &Output, target: Target) -> Result<Assembled, String> {
    let mut emitter = Emitter { machine, target, frame: Frame::new(machine, allocation)?, code: Buffer::new() };
    let mut blocks = Vec::with_capacity(machine.blocks.len());
    for (number, block) in machine.blocks.iter().enumerate() {
        let (start, first_reference) = (emitter.code.len, emitter.code.references.len());
        for item in allocation.block_insts_and_edits(machine, Block::new(number)) {
            match item {
                InstOrEdit::Inst(inst) => emitter.inst(&machine.insts[inst.index()], allocation.inst_allocs(inst)),
                InstOrEdit::Edit(Edit::Move { from, to }) => emitter.copy(*from, *to),
            }
        }
        let successor = |position: usize| block.successors[position].index();
        let exit = match machine.insts[block.insts.end - 1].role {
            Role::Jump => Exit::Jump(successor(0)),
            Role::Branch(flags) => Exit::Branch(flags, [successor(0), successor(1)]),
            _ => Exit::None,
        };
        let references = first_reference..emitter.code.references.len();
        blocks.push(Encoded { bytes: start..emitter.code.len, references, exit });
    }
    Ok(place(blocks, &machine.loops, &emitter.code.take_bytes(), &emitter.code.references))
}

struct Emitter<'a> {
    machine: &'a Machine,
    target: Target,
    frame: Frame,
    code: Buffer,
}

fn in_register(allocation: Allocation) -> PReg {
    allocation.as_reg().expect("every operand asks for a register")
}

impl Emitter<'_> {
    fn inst(&mut self, inst: &Inst, allocations: &[Allocation]) {
        match inst.role {
            Role::Plain | Role::Trap => self.fill_in(inst, allocations),
            Role::Copy if allocations[0] == allocations[1] => {}
            Role::Copy => self.copy(allocations[0], allocations[1]),
            Role::Entry => self.frame.prologue(&mut self.code),
            Role::Call { wide } => {
                self.clear_upper_halves(wide);
                self.fill_in(inst, allocations);
            }
            Role::Return { wide } => {
                self.clear_upper_halves(wide);
                self.frame.epilogue(&mut self.code);
            }
            Role::GrowStack => grow_stack(&mut self.code, register(in_register(allocations[0]), 8)),
            Role::Jump | Role::Branch(_) => {}
        }
    }

    /// SSE code, which the C library has, runs slowly while the upper halves of the registers hold anything.
    fn clear_upper_halves(&mut self, in_use: bool) {
        if self.machine.vector_bytes > 16 && !in_use {
            self.code.encode(&Instruction::with(Code::VEX_Vzeroupper));
        }
    }

    fn fill_in(&mut self, inst: &Inst, allocations: &[Allocation]) {
        let mut filled = inst.template;
        for (&fields, &allocation) in self.machine.fields[inst.operands.clone()].iter().zip(allocations) {
            let allocated = in_register(allocation);
            match fields {
                field::BASE => filled.set_memory_base(register(allocated, 8)),
                field::INDEX => filled.set_memory_index(register(allocated, 8)),
                field::WRITE_MASK => filled.set_op_mask(register(allocated, 8)),
                _ => {
                    for position in (0..5).filter(|position| fields >> position & 1 == 1) {
                        filled.set_op_register(position, renumber(filled.op_register(position), allocated));
                    }
                }
            }
        }
        let offset = filled.memory_displacement64() as i64;
        let (base, offset) = match inst.anchor {
            Anchor::None => (filled.memory_base(), offset),
            Anchor::Slot(slot) => (self.frame.base, offset + self.frame.slots[slot as usize]),
            Anchor::Incoming => (Register::RBP, offset + 16),
            Anchor::Stack => (Register::RSP, offset),
            Anchor::Constant(_) | Anchor::Symbol(_) => {
                if filled.op0_kind() != OpKind::NearBranch64 {
                    filled.set_memory_base(Register::RIP);
                    filled.set_memory_displacement64(0);
                    filled.set_memory_displ_size(8);
                }
                return self.code.encode_relative(&filled, inst.anchor, offset);
            }
        };
        if base != Register::None {
            filled.set_memory_base(base);
            filled.set_memory_displacement64(offset as u64);
            filled.set_memory_displ_size(u32::from(offset != 0));
        }
        self.code.encode(&filled);
    }

    /// Emits a move between registers, a spill or a reload. None of these instructions changes the flags.
    fn copy(&mut self, from: Allocation, to: Allocation) {
        let part = match from.as_reg().or(to.as_reg()).expect("no move is from stack to stack").class() {
            RegClass::Int => Part::WORD,
            RegClass::Float => Part::vector(self.machine.vector_bytes),
            RegClass::Vector => Part { class: Class::Mask, bytes: 8 },
        };
        let name = |allocation| register(in_register(allocation), part.bytes);
        self.code.put(match (from.as_stack(), to.as_stack()) {
            (Some(slot), _) => Instruction::with2(load_code(self.target, part), name(to), self.frame.spill(slot)),
            (_, Some(slot)) => Instruction::with2(store_code(self.target, part), self.frame.spill(slot), name(from)),
            _ if part.class == Class::Vector => {
                let codes = [Code::VEX_Vmovaps_xmm_xmmm128, Code::EVEX_Vmovaps_xmm_k1z_xmmm128];
                Instruction::with2(vector_code(self.target, codes, part.bytes), name(to), name(from))
            }
            _ => Instruction::with2(load_code(self.target, part), name(to), name(from)),
        });
    }
}
