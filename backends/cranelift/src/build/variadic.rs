//! The `va_list` of each machine.
//!
//! On RISC-V it is a pointer to the next argument. On the others it has that for the arguments on the stack, and for
//! each bank a counter of how much is used up of the registers, which the function has saved.

use super::call::IN_FRAME;
use super::*;
use crate::convention::{Bank, Places, argument_registers};
use crate::target::Architecture;

/// Room for the saved registers on any machine.
const SAVED_BYTES: u64 = 192;

/// What a variadic function keeps for `va_start`.
#[derive(Clone, Copy)]
pub(super) struct Variadic {
    named: Places,
    saved: Option<Val>,
}

/// The layout of a `va_list`.
struct List {
    bytes: u64,
    /// The offset of the pointer to the next argument on the stack.
    stack: u64,
    counter_type: Type,
    /// The bytes that one unit of a counter stands for.
    scale: u64,
    /// Those of the integer and of the float registers.
    counters: &'static [Counter],
}

/// The next saved register is at `pointer + bias + counter * scale`.
struct Counter {
    /// The offsets of the counter and of its pointer in the list.
    fields: (u64, u64),
    /// The counter for the first register, and what each adds.
    range: (i64, i64),
    /// Where the pointer points among the saved registers, and the bias.
    origin: (u64, u64),
}

const fn counter(fields: (u64, u64), range: (i64, i64), origin: (u64, u64)) -> Counter {
    Counter { fields, range, origin }
}

fn list_of(architecture: Architecture) -> List {
    let (bytes, stack, counters): (_, _, &[Counter]) = match architecture {
        Architecture::X86_64 => {
            (24, 8, &const { [counter((0, 16), (0, 8), (0, 0)), counter((4, 16), (48, 16), (0, 0))] })
        }
        Architecture::AArch64 => {
            (32, 0, &const { [counter((24, 8), (-64, 8), (64, 0)), counter((28, 16), (-128, 16), (192, 0))] })
        }
        Architecture::RiscV64 => (8, 0, &[]),
        Architecture::S390x => {
            (32, 16, &const { [counter((0, 24), (0, 1), (0, 16)), counter((8, 24), (0, 1), (0, 128))] })
        }
    };
    let (counter_type, scale) = if architecture == Architecture::S390x { (Type::I64, 8) } else { (Type::I32, 1) };
    List { bytes, stack, counter_type, scale, counters }
}

impl Counter {
    /// Its value when `used` registers are used up.
    fn after(&self, used: usize) -> i64 {
        self.range.0 + self.range.1 * used as i64
    }
}

impl Builder<'_> {
    pub(super) fn list_bytes(&self) -> u64 {
        list_of(self.abi.architecture).bytes
    }

    /// All of a register of `bank` that may hold a variadic argument.
    pub(super) fn saved_type(&self, bank: Bank) -> ir::Type {
        match bank {
            Bank::Int => types::I64,
            _ if self.abi.architecture == Architecture::S390x => types::F64,
            _ => types::I8X16,
        }
    }

    /// Saves those of the `registers` of each bank that the `named` arguments leave.
    pub(super) fn save_registers(&mut self, named: Places, registers: &[Vec<Value>; 3]) {
        let list = list_of(self.abi.architecture);
        let saved = (!list.counters.is_empty()).then(|| self.slot(SAVED_BYTES, 16));
        self.abi.variadic = Some(Variadic { named, saved });
        let Some(start) = saved.map(|saved| self.part(saved, 0)) else { return };
        for (counter, bank) in list.counters.iter().zip([Bank::Int, Bank::Float]) {
            for (number, &register) in registers[bank as usize].iter().enumerate().skip(named.used(bank)) {
                let offset = (counter.origin.0 + counter.origin.1) as i64 + counter.after(number) * list.scale as i64;
                self.ins().store(IN_FRAME, register, start, offset as i32);
            }
        }
    }

    pub(super) fn start_list_of_arguments(&mut self, address: Val) {
        let Some(Variadic { named, saved }) = self.abi.variadic else {
            self.unsupported(Type::I1, "variadic arguments in a function that has none");
            return;
        };
        let (list, incoming) = (list_of(self.abi.architecture), self.incoming());
        let below = if saved.is_none() { 8 * named.free(Bank::Int) as u64 } else { 0 };
        let mut fields = vec![(list.stack, self.at(incoming, named.stack_bytes().wrapping_sub(below)))];
        for ((counter, bank), saved) in list.counters.iter().zip([Bank::Int, Bank::Float]).zip(saved.iter().cycle()) {
            fields.push((counter.fields.0, self.ints(list.counter_type, counter.after(named.used(bank)))));
            fields.push((counter.fields.1, self.at(*saved, counter.origin.0)));
        }
        for (offset, val) in fields {
            let field = self.at(address, offset);
            self.store(field, val);
        }
    }

    pub(super) fn next_in_list(&mut self, address: Val, ty: Type) -> Val {
        let (list, bank) = match ty {
            Type { scalar: Scalar::Int(..=64), lanes: None } => (list_of(self.abi.architecture), Bank::Int),
            Type { scalar: Scalar::F64, lanes: None } => (list_of(self.abi.architecture), Bank::Float),
            _ => return self.unsupported(ty, "a variadic argument other than an `f64` or an integer of up to 64 bits"),
        };
        let stack_field = self.at(address, list.stack);
        let mut next = self.load(Type::I64, stack_field, false);
        let mut stack_after = self.at(next, 8);
        if let Some(counter) = list.counters.get(bank as usize) {
            let [used_field, pointer_field] =
                [counter.fields.0, counter.fields.1].map(|offset| self.at(address, offset));
            let (used, pointer) =
                (self.load(list.counter_type, used_field, false), self.load(Type::I64, pointer_field, false));
            let end = self.ints(list.counter_type, counter.after(argument_registers(self.abi.architecture, bank)));
            let (is_saved, more) =
                (self.compare(IntCond::Slt, used, end), self.int_with(IntOp::Add, used, counter.range.1));
            let (used_after, first) = (self.select(is_saved, more, used), self.at(pointer, counter.origin.1));
            self.store(used_field, used_after);
            let saved = self.advance(first, used, list.scale);
            (stack_after, next) = (self.select(is_saved, next, stack_after), self.select(is_saved, saved, next));
        }
        self.store(stack_field, stack_after);
        let whole = self.load(if bank == Bank::Int { Type::I64 } else { ty }, next, false);
        if bank == Bank::Int { self.resize_int(whole, ty, false) } else { whole }
    }
}
