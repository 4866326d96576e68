//! Where C puts each argument, on each machine.
//!
//! Cranelift's own conventions are C's only for the simplest arguments. So the places are worked out here, and Cranelift
//! gets a signature that lists just the registers in use, and then the stack as whole words.

use cranelift_codegen::ir::{self, types};

use crate::target::Architecture;

/// The registers of one kind.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Bank {
    Int,
    Float,
    /// Only s390x passes vectors in other registers than floats.
    Vector,
}

/// Where one piece of an argument goes. A piece is an `i64`, a float or a vector; a half float is an `i16`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Location {
    /// This one of the bank's argument registers.
    Register(Bank, usize),
    /// This many bytes into the arguments on the stack.
    Stack(u64),
    /// AArch64's register for the address of a result.
    ResultRegister,
}

/// What the arguments so far have taken.
#[derive(Clone, Copy)]
pub(crate) struct Places {
    architecture: Architecture,
    registers: [usize; 3],
    /// The end of the last one on the stack.
    end: u64,
    /// How many more members of an array lie on the stack without gaps.
    packed: usize,
    /// Whether the named arguments are over.
    pub(crate) is_variadic: bool,
}

/// The bank that a piece of type `ty` goes in if it can.
pub(crate) fn bank(architecture: Architecture, ty: ir::Type) -> Bank {
    match ty {
        types::I64 => Bank::Int,
        _ if ty.is_vector() && architecture == Architecture::S390x => Bank::Vector,
        _ => Bank::Float,
    }
}

/// The number of registers of `bank` that hold arguments.
pub(crate) fn argument_registers(architecture: Architecture, bank: Bank) -> usize {
    match (architecture, bank) {
        (Architecture::X86_64, Bank::Int) => 6,
        (Architecture::S390x, Bank::Int) => 5,
        (Architecture::S390x, Bank::Float) => 4,
        _ => 8,
    }
}

/// The number of registers of each bank that hold results.
pub(crate) fn result_registers(architecture: Architecture) -> usize {
    match architecture {
        Architecture::X86_64 | Architecture::RiscV64 => 2,
        Architecture::S390x => 4,
        Architecture::AArch64 => 8,
    }
}

impl Places {
    pub(crate) fn new(architecture: Architecture) -> Places {
        Places { architecture, registers: [0; 3], end: 0, packed: 0, is_variadic: false }
    }

    /// The number of registers of `bank` that are taken or skipped.
    pub(crate) fn used(&self, bank: Bank) -> usize {
        self.registers[bank as usize]
    }

    /// The number of registers of `bank` that are still free.
    pub(crate) fn free(&self, bank: Bank) -> usize {
        argument_registers(self.architecture, bank) - self.used(bank)
    }

    /// The bytes of stack that are taken, in whole words.
    pub(crate) fn stack_bytes(&self) -> u64 {
        self.end.next_multiple_of(8)
    }

    fn register(&mut self, bank: Bank) -> Option<Location> {
        let location = (self.free(bank) > 0).then_some(Location::Register(bank, self.used(bank)))?;
        self.registers[bank as usize] += 1;
        Some(location)
    }

    fn exhaust(&mut self, bank: Bank) {
        self.registers[bank as usize] += self.free(bank);
    }

    /// Takes `size` bytes of the stack, and gives their offset.
    pub(crate) fn memory(&mut self, size: u64, align: u64) -> u64 {
        let start = self.stack_bytes().next_multiple_of(align);
        // An absurd size is refused later, and must not overflow before that.
        self.end = start.saturating_add(size).min(1 << 60);
        start
    }

    /// The place of the next piece.
    pub(crate) fn piece(&mut self, ty: ir::Type) -> Location {
        let (bank, size) = (bank(self.architecture, ty), u64::from(ty.bytes()));
        let register = match (self.architecture, bank) {
            (Architecture::RiscV64, _) if self.is_variadic || self.free(bank) == 0 => self.register(Bank::Int),
            (Architecture::S390x, Bank::Vector) if self.is_variadic => None,
            _ => self.register(bank),
        };
        register.unwrap_or_else(|| {
            Location::Stack(match self.architecture {
                _ if self.packed > 0 => {
                    (self.packed, self.end) = (self.packed - 1, self.end + size);
                    self.end - size
                }
                // What is narrower than a word lies at its end.
                Architecture::S390x => self.memory(size.max(8), 8) + 8u64.saturating_sub(size),
                _ => self.memory(size, size),
            })
        })
    }

    /// The places of the low and the high word of a 128-bit integer. s390x passes the address of a copy instead.
    pub(crate) fn pair(&mut self) -> [Location; 2] {
        let is_riscv = self.architecture == Architecture::RiscV64;
        if self.architecture == Architecture::AArch64 || is_riscv && self.is_variadic {
            self.registers[Bank::Int as usize] = self.used(Bank::Int).next_multiple_of(2);
        }
        // Only RISC-V splits it between the last register and the stack.
        if self.free(Bank::Int) >= if is_riscv { 1 } else { 2 } {
            return [(); 2].map(|()| self.piece(types::I64));
        }
        let start = self.memory(16, 16);
        [Location::Stack(start), Location::Stack(start + 8)]
    }

    /// Says that the next `count` pieces, of type `ty`, are an array. AArch64 does not split one.
    pub(crate) fn begin_array(&mut self, ty: ir::Type, count: usize) {
        let bank = bank(self.architecture, ty);
        if self.architecture == Architecture::AArch64 && count > self.free(bank) {
            self.exhaust(bank);
            self.memory(0, ty.bytes().into());
            self.packed = count;
        }
    }

    /// The place of the address where the callee stores its result.
    pub(crate) fn result_address(&mut self) -> Location {
        if self.architecture == Architecture::AArch64 { Location::ResultRegister } else { self.piece(types::I64) }
    }
}
