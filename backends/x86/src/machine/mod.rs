//! Machine instructions over virtual registers, and their way to bytes.
//!
//! An instruction is iced's, with register 0 of the right size wherever a virtual register belongs. Each operand that
//! the allocator sees says which fields it fills in. Blocks are numbered in the order of [`crate::ssa::Order::nested`].

pub(crate) mod abi;
mod allocate;
mod arrange;
mod emit;
mod encode;
mod frame;
mod hoist;
mod isolate;
mod place;

use std::ops::Range;

use iced_x86::{Code, Instruction, OpKind, Register};
use regalloc2::{Block, Operand, VReg};
use smallvec::SmallVec;
use terrace_ir::Loc;

pub(crate) use self::allocate::allocate;
pub(crate) use self::emit::{Assembled, emit};
use crate::Target;
use crate::simd::wider;
use crate::ssa::{Class, Loop, Part, Slot};

/// A condition on the flags, numbered as in the encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Flags(u8);

impl Flags {
    pub(crate) const BELOW: Flags = Flags(2);
    pub(crate) const EQUAL: Flags = Flags(4);
    pub(crate) const ABOVE: Flags = Flags(7);
    pub(crate) const PARITY: Flags = Flags(10);
    pub(crate) const LESS: Flags = Flags(12);
    pub(crate) const GREATER: Flags = Flags(15);

    /// The encoding of `setcc`.
    pub(crate) fn set(self) -> Code {
        use Code::*;
        #[rustfmt::skip]
        let codes = [
            Seto_rm8, Setno_rm8, Setb_rm8, Setae_rm8, Sete_rm8, Setne_rm8, Setbe_rm8, Seta_rm8,
            Sets_rm8, Setns_rm8, Setp_rm8, Setnp_rm8, Setl_rm8, Setge_rm8, Setle_rm8, Setg_rm8,
        ];
        codes[usize::from(self.0)]
    }

    /// The encoding of the 64-bit `cmovcc`.
    pub(crate) fn conditional_move(self) -> Code {
        use Code::*;
        #[rustfmt::skip]
        let codes = [
            Cmovo_r64_rm64, Cmovno_r64_rm64, Cmovb_r64_rm64, Cmovae_r64_rm64,
            Cmove_r64_rm64, Cmovne_r64_rm64, Cmovbe_r64_rm64, Cmova_r64_rm64,
            Cmovs_r64_rm64, Cmovns_r64_rm64, Cmovp_r64_rm64, Cmovnp_r64_rm64,
            Cmovl_r64_rm64, Cmovge_r64_rm64, Cmovle_r64_rm64, Cmovg_r64_rm64,
        ];
        codes[usize::from(self.0)]
    }
}

impl std::ops::Not for Flags {
    type Output = Flags;

    fn not(self) -> Flags {
        Flags(self.0 ^ 1)
    }
}

/// What a memory operand or a call is relative to, when that is not a virtual register.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) enum Anchor {
    #[default]
    None,
    /// A slot of the frame.
    Slot(u32),
    /// The arguments that the caller put on the stack.
    Incoming,
    /// The stack pointer.
    Stack,
    /// One of the function's constants.
    Constant(u32),
    /// One of the function's symbols; for an indirect one, the table entry that holds its address.
    Symbol(u32),
    /// The same, as the target of a direct call.
    Callee(u32),
    /// One of the function's jump tables.
    Table(u32),
}

/// A memory operand.
#[derive(Clone, Copy, Default)]
pub(crate) struct Address {
    pub(crate) anchor: Anchor,
    pub(crate) base: Option<VReg>,
    /// A register and its scale.
    pub(crate) index: Option<(VReg, u32)>,
    pub(crate) offset: i32,
}

impl Address {
    pub(crate) fn at(anchor: Anchor, offset: i32) -> Address {
        Address { anchor, offset, ..Address::default() }
    }
}

/// An operand of an instruction under construction. Numbers are sizes in bytes.
#[derive(Clone, Copy)]
pub(crate) enum Arg {
    Use(VReg, u8),
    Def(VReg, u8),
    /// Defines the first register by overwriting the second.
    Modify(VReg, VReg, u8),
    /// The same register as the first operand.
    Again,
    Fixed(Register),
    Memory(Address),
    /// One of the function's constants, in memory.
    Constant {
        index: u32,
        read: u8,
        stored: u8,
    },
    Immediate(OpKind, i64),
    WriteMask(VReg),
    /// Makes the write mask clear lanes rather than keep them.
    Zeroing,
    Lock,
    /// The target of a direct call.
    Callee(u32),
    /// A register that the encoding does not name.
    Implicit(Operand),
}

/// The fields of an instruction that an operand fills in: a bit for each position, and these.
mod field {
    pub(super) const BASE: u8 = 1 << 5;
    pub(super) const INDEX: u8 = 1 << 6;
    pub(super) const WRITE_MASK: u8 = 1 << 7;
}

/// What an instruction is, beyond its encoding.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Plain,
    /// Makes a constant, and reads no register.
    Constant,
    /// Has been moved out of its loop, and is about to be dropped from it.
    Hoisted,
    /// Copies a register or a spill slot to a register.
    Copy,
    /// Defines the arguments, and emits the prologue.
    Entry,
    /// Says whether vectors wider than 128 bits go to the callee, and whether it can return twice.
    Call {
        wide: bool,
        returns_twice: bool,
    },
    /// Lowers the stack pointer to the operand, touching each page.
    GrowStack,
    Jump,
    /// Goes to the first successor if the condition holds.
    Branch(Flags),
    /// Jumps to an address from this one of the function's tables.
    Table(u32),
    Return {
        wide: bool,
        /// Whether it goes on to the function in `r11`.
        jumps: bool,
    },
    Trap,
}

#[derive(Clone)]
pub(crate) struct Inst {
    role: Role,
    template: Instruction,
    anchor: Anchor,
    operands: Range<usize>,
    constant: Option<ConstantOperand>,
    loc: Option<Loc>,
}

/// A constant that an instruction reads from memory, and could as well read from a register. Sizes are in bytes.
#[derive(Clone, Copy)]
struct ConstantOperand {
    position: u8,
    read: u8,
    stored: u8,
}

#[derive(Default)]
pub(crate) struct MachineBlock {
    pub(crate) insts: Range<usize>,
    pub(crate) params: Vec<VReg>,
    /// What the final jump passes.
    pub(crate) args: Vec<VReg>,
    pub(crate) successors: SmallVec<[Block; 2]>,
    pub(crate) predecessors: SmallVec<[Block; 2]>,
    /// How often each successor is taken, if that is known.
    pub(crate) weights: Vec<u32>,
}

/// A function of machine instructions.
#[derive(Default)]
pub(crate) struct Machine {
    pub(crate) insts: Vec<Inst>,
    pub(crate) blocks: Vec<MachineBlock>,
    pub(crate) loops: Vec<Loop>,
    pub(crate) slots: Vec<Slot>,
    /// For each entry of each jump table, the position of its target among the block's successors.
    pub(crate) tables: Vec<Vec<u32>>,
    /// The source of the instructions that are pushed next.
    pub(crate) loc: Option<Loc>,
    /// The widest vector, which is what moves and spills copy.
    pub(crate) vector_bytes: u8,
    /// The space for arguments at the bottom of the frame, and its alignment.
    pub(crate) outgoing_bytes: i32,
    pub(crate) outgoing_align: u32,
    /// Whether the stack pointer moves after the prologue.
    pub(crate) dynamic_stack: bool,
    clobbered_by_calls: regalloc2::PRegSet,
    operands: Vec<Operand>,
    fields: Vec<u8>,
    vregs: usize,
}

impl Machine {
    pub(crate) fn new(target: crate::Target) -> Self {
        Self { clobbered_by_calls: abi::clobbered_by_calls(target.vector_registers()), ..Self::default() }
    }

    pub(crate) fn new_vreg(&mut self, class: Class) -> VReg {
        self.vregs += 1;
        VReg::new(self.vregs - 1, abi::reg_class(class))
    }

    /// Appends an instruction.
    pub(crate) fn push(&mut self, role: Role, code: Code, args: &[Arg]) {
        let start = self.operands.len();
        let (template, operands) = (Instruction::new(), start..start);
        let mut inst = Inst { role, template, anchor: Anchor::None, operands, constant: None, loc: self.loc };
        inst.template.set_code(code);
        let mut position = 0;
        for &arg in args {
            position += u32::from(self.add_arg(&mut inst, position, arg));
        }
        inst.operands.end = self.operands.len();
        self.insts.push(inst);
    }

    /// Adds `arg` to `inst`, and says whether it took up `position`.
    fn add_arg(&mut self, inst: &mut Inst, position: u32, arg: Arg) -> bool {
        let template = &mut inst.template;
        match arg {
            Arg::Use(vreg, bytes) | Arg::Def(vreg, bytes) => {
                let is_use = matches!(arg, Arg::Use(..));
                self.add_operand(if is_use { Operand::reg_use(vreg) } else { Operand::reg_def(vreg) }, 1 << position);
                template.set_op_register(position, encode::first_register(vreg.class(), bytes));
            }
            Arg::Modify(def, source, bytes) => {
                let source_index = self.operands.len() - inst.operands.start;
                self.add_operand(Operand::reg_use(source), 0);
                self.add_operand(Operand::reg_reuse_def(def, source_index), 1 << position);
                template.set_op_register(position, encode::first_register(def.class(), bytes));
            }
            Arg::Again => {
                self.fields[inst.operands.start] |= 1 << position;
                template.set_op_register(position, template.op0_register());
            }
            Arg::Fixed(register) => template.set_op_register(position, register),
            Arg::Memory(address) => {
                inst.anchor = address.anchor;
                template.set_op_kind(position, OpKind::Memory);
                template.set_memory_displacement64(i64::from(address.offset) as u64);
                if let Some(base) = address.base {
                    self.add_operand(Operand::reg_use(base), field::BASE);
                }
                if let Some((index, scale)) = address.index {
                    self.add_operand(Operand::reg_use(index), field::INDEX);
                    template.set_memory_index_scale(scale);
                }
            }
            Arg::Constant { index, read, stored } => {
                inst.anchor = Anchor::Constant(index);
                inst.constant = Some(ConstantOperand { position: position as u8, read, stored });
                template.set_op_kind(position, OpKind::Memory);
            }
            Arg::Immediate(kind, value) => {
                template.set_op_kind(position, kind);
                template.set_immediate_i64(position, value);
            }
            Arg::Callee(symbol) => {
                inst.anchor = Anchor::Callee(symbol);
                template.set_op_kind(position, OpKind::NearBranch64);
            }
            Arg::WriteMask(vreg) => self.add_operand(Operand::reg_use(vreg), field::WRITE_MASK),
            Arg::Zeroing => template.set_zeroing_masking(true),
            Arg::Lock => template.set_has_lock_prefix(true),
            Arg::Implicit(operand) => self.add_operand(operand, 0),
        }
        !matches!(arg, Arg::WriteMask(_) | Arg::Zeroing | Arg::Lock | Arg::Implicit(_))
    }

    fn add_operand(&mut self, operand: Operand, fields: u8) {
        self.operands.push(operand);
        self.fields.push(fields);
    }
}

/// The encoding for `target` of a vector instruction that is `bytes` wide, given the 16-byte ones.
pub(crate) fn vector_code(target: Target, [vex, evex]: [Code; 2], bytes: u8) -> Code {
    wider(if target.has_avx512() { evex } else { vex }, (bytes.max(16) / 16).ilog2())
}

/// The instruction that loads `part`, clearing the rest of the register.
pub(crate) fn load_code(target: Target, part: Part) -> Code {
    use Code::*;
    let codes = match (part.class, part.bytes) {
        (Class::Int, bytes) => return [Movzx_r32_rm8, Movzx_r32_rm16, Mov_r32_rm32, Mov_r64_rm64][log2(bytes)],
        (Class::Mask, _) => return VEX_Kmovq_kr_km64,
        (Class::Vector, 4) => [VEX_Vmovss_xmm_m32, EVEX_Vmovss_xmm_k1z_m32],
        (Class::Vector, 8) => [VEX_Vmovsd_xmm_m64, EVEX_Vmovsd_xmm_k1z_m64],
        (Class::Vector, _) => [VEX_Vmovups_xmm_xmmm128, EVEX_Vmovups_xmm_k1z_xmmm128],
    };
    vector_code(target, codes, part.bytes)
}

/// The instruction that stores `part`.
pub(crate) fn store_code(target: Target, part: Part) -> Code {
    use Code::*;
    let codes = match (part.class, part.bytes) {
        (Class::Int, bytes) => return [Mov_rm8_r8, Mov_rm16_r16, Mov_rm32_r32, Mov_rm64_r64][log2(bytes)],
        (Class::Mask, _) => return VEX_Kmovq_m64_kr,
        (Class::Vector, 4) => [VEX_Vmovss_m32_xmm, EVEX_Vmovss_m32_k1_xmm],
        (Class::Vector, 8) => [VEX_Vmovsd_m64_xmm, EVEX_Vmovsd_m64_k1_xmm],
        (Class::Vector, _) => [VEX_Vmovups_xmmm128_xmm, EVEX_Vmovups_xmmm128_k1z_xmm],
    };
    vector_code(target, codes, part.bytes)
}

/// The position of a size among 1, 2, 4 and 8.
pub(crate) fn log2(bytes: u8) -> usize {
    bytes.ilog2() as usize
}
