//! Entries, calls and returns, and the instructions that move the stack pointer.

use iced_x86::{Code, OpKind, Register};
use regalloc2::Operand;

use super::Selector;
use crate::machine::abi::{self, Location};
use crate::machine::{Address, Anchor, Arg, Role, load_code, store_code};
use crate::ssa::{Class, Op, Part, Value};

fn any_wide(mut parts: impl Iterator<Item = Part>) -> bool {
    parts.any(|part| part.bytes > 16)
}

impl Selector<'_> {
    pub(super) fn select_entry(&mut self, params: &[Value]) {
        let locations = self.function.arguments.iter().copied();
        let used =
            params.iter().zip(locations).filter_map(|(&p, location)| Some((p, self.vregs[p.index()]?, location)));
        let used: Vec<_> = used.collect();
        let in_registers = used.iter().filter_map(|&(_, vreg, location)| match location {
            Location::Register(register) => Some(Arg::Implicit(Operand::reg_fixed_def(vreg, register))),
            Location::Stack(_) => None,
        });
        self.machine.push(Role::Entry, Code::INVALID, &in_registers.collect::<Vec<_>>());
        for (param, vreg, location) in used {
            if let Location::Stack(offset) = location {
                let (part, address) = (self.function[param].part, Address::at(Anchor::Incoming, offset));
                self.emit(load_code(self.target, part), &[Arg::Def(vreg, part.bytes), Arg::Memory(address)]);
            }
        }
    }

    pub(super) fn select_return(&mut self, values: &[Value]) {
        let parts = &self.function.results;
        let registers = abi::results(parts.iter().copied()).expect("lowering left only results that fit");
        let fix = |(&value, register)| Arg::Implicit(Operand::reg_fixed_use(self.reg(value), register));
        let args: Vec<Arg> = values.iter().zip(registers).map(fix).collect();
        self.machine.push(Role::Return { wide: any_wide(parts.iter().copied()), jumps: false }, Code::INVALID, &args);
    }

    pub(super) fn select_tail_call(&mut self, operands: &[Value], params: &[(Part, Location)]) {
        let locations = [Location::Register(abi::R11)].into_iter().chain(params.iter().map(|param| param.1));
        let fix = |(&value, location)| match location {
            Location::Register(register) => Arg::Implicit(Operand::reg_fixed_use(self.reg(value), register)),
            Location::Stack(_) => unreachable!("lowering left only arguments in registers"),
        };
        let args: Vec<Arg> = operands.iter().zip(locations).map(fix).collect();
        let wide = any_wide(params.iter().map(|param| param.0));
        self.machine.push(Role::Return { wide, jumps: true }, Code::INVALID, &args);
    }

    pub(super) fn select_call(&mut self, value: Value, call: u32) {
        let (node, call) = (&self.function[value], &self.function.calls[call as usize]);
        let arguments = || node.args[1..].iter().zip(&call.params);
        for (&argument, &(part, location)) in arguments() {
            if let Location::Stack(offset) = location {
                let args = [Arg::Memory(Address::at(Anchor::Stack, offset)), Arg::Use(self.reg(argument), part.bytes)];
                self.emit(store_code(self.target, part), &args);
            }
        }
        let (code, callee) = match self.function[node.args[0]].op {
            Op::Symbol(symbol) if !self.symbol(symbol).external => (Code::Call_rel32_64, Arg::Callee(symbol)),
            Op::Symbol(symbol) => (Code::Call_rm64, Arg::Memory(Address::at(Anchor::Symbol(symbol), 0))),
            _ => (Code::Call_rm64, Arg::Use(self.reg(node.args[0]), 8)),
        };
        let mut args = vec![callee];
        for (&argument, &(_, location)) in arguments() {
            if let Location::Register(register) = location {
                args.push(Arg::Implicit(Operand::reg_fixed_use(self.reg(argument), register)));
            }
        }
        if call.style.variadic {
            let is_vector =
                |(part, at): &&(Part, Location)| part.class != Class::Int && matches!(at, Location::Register(_));
            let count = self.constant(call.params.iter().filter(is_vector).count() as u64);
            args.push(Arg::Implicit(Operand::reg_fixed_use(count, abi::RAX)));
        }
        let registers = abi::results(call.results.iter().map(|&result| self.function[result].part));
        for (result, register) in call.results.iter().zip(registers.expect("lowering left only results that fit")) {
            args.extend(self.vregs[result.index()].map(|vreg| Arg::Implicit(Operand::reg_fixed_def(vreg, register))));
        }
        let wide = any_wide(call.params.iter().map(|&(part, _)| part));
        self.machine.push(Role::Call { wide, returns_twice: call.style.returns_twice }, code, &args);
    }

    /// The new space takes the place of the outgoing arguments, which move below it.
    pub(super) fn select_alloca(&mut self, value: Value, align: u32) {
        let outgoing = self.machine.outgoing_bytes;
        let size = Arg::Use(self.reg(self.function[value].args[0]), 8);
        let (top, unaligned, start, bottom) = (self.temporary(), self.temporary(), self.def(value), self.temporary());
        self.emit(Code::Lea_r64_m, &[Arg::Def(top, 8), Arg::Memory(Address::at(Anchor::Stack, outgoing))]);
        self.emit(Code::Sub_r64_rm64, &[Arg::Modify(unaligned, top, 8), size]);
        let mask = Arg::Immediate(OpKind::Immediate32to64, -i64::from(align.max(self.machine.outgoing_align)));
        self.emit(Code::And_rm64_imm32, &[Arg::Modify(start, unaligned, 8), mask]);
        let below = Address { base: Some(start), offset: -outgoing, ..Address::default() };
        self.emit(Code::Lea_r64_m, &[Arg::Def(bottom, 8), Arg::Memory(below)]);
        self.machine.push(Role::GrowStack, Code::INVALID, &[Arg::Implicit(Operand::reg_use(bottom))]);
    }

    pub(super) fn select_stack_pointer(&mut self, value: Value) {
        let args = match self.function[value].args.first() {
            None => [Arg::Def(self.def(value), 8), Arg::Fixed(Register::RSP)],
            Some(&saved) => [Arg::Fixed(Register::RSP), Arg::Use(self.reg(saved), 8)],
        };
        self.emit(Code::Mov_r64_rm64, &args);
    }
}
