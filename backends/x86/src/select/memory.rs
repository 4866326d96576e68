//! Addressing modes, memory operands, and the instructions that access memory.

use iced_x86::{Code, OpKind};
use regalloc2::Operand;

use super::Selector;
use crate::machine::{Address, Anchor, Arg, abi, load_code, log2, store_code, vector_code};
use crate::simd::wider;
use crate::ssa::{Alu, Op, Value};

/// The largest constant that an address absorbs. The frame or the linker may add as much again.
const MAX_OFFSET: u64 = 1 << 29;

impl Selector<'_> {
    /// The addressing mode that computes the pointer `value`.
    pub(super) fn address(&mut self, value: Value) -> Address {
        let (base, offset) = match self.function.split_offset(value) {
            (base, offset) if (offset as i64).unsigned_abs() < MAX_OFFSET => (base, offset as i32),
            _ => (value, 0),
        };
        let node = &self.function[base];
        let address = match node.op {
            Op::Symbol(symbol) if !self.is_indirect(symbol) => Address::at(Anchor::Symbol(symbol), 0),
            Op::Alu(Alu::Add) if node.part.bytes == 8 && self.is_local(base) => self.sum(node.args[0], node.args[1], 8),
            _ => self.based_on(base),
        };
        Address { offset, ..address }
    }

    /// The addressing mode that adds two values, of which the low `bytes` count.
    pub(super) fn sum(&mut self, a: Value, b: Value, bytes: u8) -> Address {
        let (base, index, scale) = match (self.as_scaled(a, bytes), self.as_scaled(b, bytes)) {
            (_, Some((index, scale))) => (a, index, scale),
            (Some((index, scale)), None) => (b, index, scale),
            (None, None) if matches!(self.function[b].op, Op::Slot(_)) => (b, a, 1),
            (None, None) => (a, b, 1),
        };
        Address { index: Some((self.reg(index), scale)), ..self.based_on(base) }
    }

    fn as_scaled(&self, value: Value, bytes: u8) -> Option<(Value, u32)> {
        let node = &self.function[value];
        let is_shift = node.op == Op::Alu(Alu::Shl) && node.part.bytes >= bytes && self.is_local(value);
        let count = is_shift.then(|| self.function.as_int(node.args[1]))??;
        (count <= 3).then(|| (node.args[0], 1 << count))
    }

    fn based_on(&mut self, base: Value) -> Address {
        let slot = match self.function[base].op {
            Op::Slot(slot) => slot,
            Op::Incoming => return Address::at(Anchor::Incoming, 0),
            Op::Outgoing => return Address::at(Anchor::Stack, 0),
            _ => return Address { base: Some(self.reg(base)), ..Address::default() },
        };
        let number = *self.slots[slot as usize].get_or_insert_with(|| {
            self.machine.slots.push(self.function.slots[slot as usize]);
            self.machine.slots.len() as u32 - 1
        });
        Address::at(Anchor::Slot(number), 0)
    }

    /// Whether the instruction being selected can read the low `bytes` of `value` from memory, at no extra cost.
    pub(super) fn is_in_memory(&self, value: Value, bytes: u8) -> bool {
        let node = &self.function[value];
        let available = match node.op {
            Op::Load { volatile: false } => self.has_one_use(value) && node.epoch == self.epoch,
            Op::Bytes(_) => !self.is_zero(value),
            _ => false,
        };
        available && node.part.bytes >= bytes
    }

    /// An operand that may be a register or memory.
    pub(super) fn reg_or_memory(&mut self, value: Value, bytes: u8) -> Arg {
        if !self.is_in_memory(value, bytes) {
            return Arg::Use(self.reg(value), bytes);
        }
        match self.function[value].op {
            Op::Bytes(index) => Arg::Constant { index, read: bytes, stored: self.function[value].part.bytes },
            _ => self.memory(value),
        }
    }

    /// The memory that the node `access` reads or writes.
    pub(super) fn memory(&mut self, access: Value) -> Arg {
        Arg::Memory(self.address(self.function[access].args[0]))
    }

    pub(super) fn select_load(&mut self, load: Value) {
        let part = self.function[load].part;
        let args = [Arg::Def(self.def(load), part.bytes.max(4)), self.memory(load)];
        self.emit(load_code(self.target, part), &args);
    }

    pub(super) fn select_store(&mut self, store: Value) {
        let node = &self.function[store];
        let (value, bytes) = (node.args[1], node.part.bytes);
        if self.update_in_place(store) {
            return;
        }
        let memory = self.memory(store);
        let Some(constant) = self.immediate(value, bytes) else {
            let value = Arg::Use(self.reg(value), bytes);
            return self.emit(store_code(self.target, node.part), &[memory, value]);
        };
        let (code, kind) = [
            (Code::Mov_rm8_imm8, OpKind::Immediate8),
            (Code::Mov_rm16_imm16, OpKind::Immediate16),
            (Code::Mov_rm32_imm32, OpKind::Immediate32),
            (Code::Mov_rm64_imm32, OpKind::Immediate32to64),
        ][log2(bytes)];
        self.emit(code, &[memory, Arg::Immediate(kind, constant.into())]);
    }

    pub(super) fn select_masked_load(&mut self, load: Value, lane: u8) {
        use Code::*;
        let node = &self.function[load];
        let bytes = node.part.bytes;
        let (def, mask, memory) = (Arg::Def(self.def(load), bytes), self.reg(node.args[1]), self.memory(load));
        if self.target.has_avx512() {
            let codes = [
                EVEX_Vmovdqu8_xmm_k1z_xmmm128,
                EVEX_Vmovdqu16_xmm_k1z_xmmm128,
                EVEX_Vmovups_xmm_k1z_xmmm128,
                EVEX_Vmovupd_xmm_k1z_xmmm128,
            ];
            let code = vector_code(self.target, [INVALID, codes[log2(lane)]], bytes);
            self.emit(code, &[def, memory, Arg::WriteMask(mask), Arg::Zeroing]);
        } else {
            let code = if lane == 4 { VEX_Vmaskmovps_xmm_xmm_m128 } else { VEX_Vmaskmovpd_xmm_xmm_m128 };
            self.emit(wider(code, u32::from(bytes == 32)), &[def, Arg::Use(mask, bytes), memory]);
        }
    }

    pub(super) fn select_masked_store(&mut self, store: Value, lane: u8) {
        use Code::*;
        let node = &self.function[store];
        let bytes = node.part.bytes;
        let (mask, value) = (self.reg(node.args[1]), Arg::Use(self.reg(node.args[2]), bytes));
        let memory = self.memory(store);
        if self.target.has_avx512() {
            let codes = [
                EVEX_Vmovdqu8_xmmm128_k1z_xmm,
                EVEX_Vmovdqu16_xmmm128_k1z_xmm,
                EVEX_Vmovups_xmmm128_k1z_xmm,
                EVEX_Vmovupd_xmmm128_k1z_xmm,
            ];
            let code = vector_code(self.target, [INVALID, codes[log2(lane)]], bytes);
            self.emit(code, &[memory, value, Arg::WriteMask(mask)]);
        } else {
            let code = if lane == 4 { VEX_Vmaskmovps_m128_xmm_xmm } else { VEX_Vmaskmovpd_m128_xmm_xmm };
            self.emit(wider(code, u32::from(bytes == 32)), &[memory, Arg::Use(mask, bytes), value]);
        }
    }

    pub(super) fn select_prefetch(&mut self, prefetch: Value, locality: u8) {
        let codes = [Code::Prefetchnta_m8, Code::Prefetcht2_m8, Code::Prefetcht1_m8, Code::Prefetcht0_m8];
        let memory = self.memory(prefetch);
        self.emit(codes[usize::from(locality)], &[memory]);
    }

    pub(super) fn select_x87(&mut self, value: Value, code: Code) {
        let args = match code {
            Code::Fucompp | Code::Fsqrt => Vec::new(),
            _ if self.function[value].args.is_empty() => {
                vec![Arg::Fixed(iced_x86::Register::ST1), Arg::Fixed(iced_x86::Register::ST0)]
            }
            _ => vec![self.memory(value)],
        };
        self.emit(code, &args);
    }

    pub(super) fn select_compare_exchange(&mut self, exchange: Value) {
        let node = &self.function[exchange];
        let codes = [Code::Cmpxchg_rm8_r8, Code::Cmpxchg_rm16_r16, Code::Cmpxchg_rm32_r32, Code::Cmpxchg_rm64_r64];
        let args = [
            self.memory(exchange),
            Arg::Use(self.reg(node.args[2]), node.part.bytes),
            Arg::Lock,
            Arg::Implicit(Operand::reg_fixed_use(self.reg(node.args[1]), abi::RAX)),
            Arg::Implicit(Operand::reg_fixed_def(self.def(exchange), abi::RAX)),
        ];
        self.emit(codes[log2(node.part.bytes)], &args);
    }

    pub(super) fn select_exchange(&mut self, exchange: Value, add: bool) {
        use Code::*;
        let node = &self.function[exchange];
        let (memory, bytes) = (self.memory(exchange), node.part.bytes);
        let value = Arg::Modify(self.def(exchange), self.reg(node.args[1]), bytes);
        if add {
            self.emit(
                [Xadd_rm8_r8, Xadd_rm16_r16, Xadd_rm32_r32, Xadd_rm64_r64][log2(bytes)],
                &[memory, value, Arg::Lock],
            );
        } else {
            self.emit([Xchg_rm8_r8, Xchg_rm16_r16, Xchg_rm32_r32, Xchg_rm64_r64][log2(bytes)], &[memory, value]);
        }
    }
}
