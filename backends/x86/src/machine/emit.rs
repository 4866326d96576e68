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
#[derive(Default)]
pub(crate) struct Assembled {
    pub(crate) bytes: Vec<u8>,
    pub(crate) references: Vec<Reference>,
    /// The offset that each entry of each jump table leads to.
    pub(crate) tables: Vec<Vec<usize>>,
    pub(crate) debug: terrace_native::internal::Function,
}

impl Assembled {
    /// The alignment of functions: a line of the instruction cache.
    pub(crate) const ALIGN: usize = 64;
}

/// Encodes `machine`. Fails if its frame is too large.
pub(crate) fn emit(machine: &Machine, allocation: &Output, target: Target) -> Result<Assembled, String> {
    let frame = Frame::new(machine, allocation)?;
    let mut emitter = Emitter { machine, target, frame, code: Buffer::new(), debug: Default::default() };
    let mut blocks = Vec::with_capacity(machine.blocks.len());
    for (number, block) in machine.blocks.iter().enumerate() {
        let code = &emitter.code;
        let (start, first_reference, first_line) = (code.len, code.references.len(), code.lines.len());
        let mut loc = machine.insts[block.insts.start].loc;
        emitter.code.lines.extend(loc.map(|loc| (start, loc)));
        for item in allocation.block_insts_and_edits(machine, Block::new(number)) {
            match item {
                InstOrEdit::Inst(index) => {
                    let inst = &machine.insts[index.index()];
                    if std::mem::replace(&mut loc, inst.loc) != inst.loc {
                        emitter.code.lines.extend(loc.map(|loc| (emitter.code.len, loc)));
                    }
                    emitter.inst(inst, allocation.inst_allocs(index));
                }
                InstOrEdit::Edit(Edit::Move { from, to }) => emitter.copy(*from, *to),
            }
        }
        let exit = match machine.insts[block.insts.end - 1].role {
            Role::Jump => Exit::Jump,
            Role::Branch(flags) => Exit::Branch(flags),
            Role::Table(table) => Exit::Table(table),
            Role::Trap => Exit::Trap,
            _ => Exit::Return,
        };
        let code = &emitter.code;
        blocks.push(Encoded {
            bytes: start..code.len,
            references: first_reference..code.references.len(),
            lines: first_line..code.lines.len(),
            exit,
            successors: block.successors.iter().map(|next| next.index()).collect(),
            weights: block.weights.clone(),
        });
    }
    // The prologue starts the function, so placement does not move it.
    let mut assembled = place(blocks, &machine.tables, emitter.code);
    (assembled.debug.frame, assembled.debug.body) = (emitter.debug.frame, emitter.debug.body);
    Ok(assembled)
}

struct Emitter<'a> {
    machine: &'a Machine,
    target: Target,
    frame: Frame,
    code: Buffer,
    debug: terrace_native::internal::Function,
}

fn in_register(allocation: Allocation) -> PReg {
    allocation.as_reg().expect("every operand asks for a register")
}

impl Emitter<'_> {
    fn inst(&mut self, inst: &Inst, allocations: &[Allocation]) {
        match inst.role {
            Role::Plain | Role::Constant | Role::Table(_) | Role::Trap => self.fill_in(inst, allocations),
            Role::Copy if allocations[0] == allocations[1] => {}
            Role::Copy => self.copy(allocations[0], allocations[1]),
            Role::Entry => {
                self.debug.frame = self.frame.prologue(&mut self.code);
                self.debug.body = self.code.len as u32;
            }
            Role::Call { wide, returns_twice } => {
                self.clear_upper_halves(wide);
                let backup = returns_twice.then(|| self.frame.back_up_spills(&mut self.code));
                self.fill_in(inst, allocations);
                backup.into_iter().for_each(|backup| self.frame.restore_spills(&mut self.code, backup));
            }
            Role::Return { wide, jumps } => {
                self.clear_upper_halves(wide);
                self.frame.epilogue(&mut self.code);
                let jump = jumps.then(|| Instruction::with1(Code::Jmp_rm64, iced_x86::Register::R11));
                self.code.put(jump.unwrap_or(Ok(Instruction::with(Code::Retnq))));
            }
            Role::GrowStack => grow_stack(&mut self.code, register(in_register(allocations[0]), 8)),
            Role::Jump | Role::Branch(_) | Role::Hoisted => {}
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
            Anchor::Constant(_) | Anchor::Symbol(_) | Anchor::Callee(_) | Anchor::Table(_) => {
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
