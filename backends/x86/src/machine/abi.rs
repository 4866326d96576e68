//! The System V calling convention, for values that are already split into parts.

use regalloc2::{PReg, PRegSet, RegClass};

use crate::ssa::{Class, Part};

const fn gpr(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub(crate) const RAX: PReg = gpr(0);
pub(crate) const RCX: PReg = gpr(1);
pub(crate) const RDX: PReg = gpr(2);
pub(crate) const RBX: PReg = gpr(3);
pub(crate) const R11: PReg = gpr(11);

/// Arguments must take less of the stack than this.
pub(crate) const MAX_STACK_BYTES: u64 = 1 << 28;

pub(crate) const INT_ARGUMENTS: [PReg; 6] = [gpr(7), gpr(6), RDX, gpr(1), gpr(8), gpr(9)];
pub(crate) const VECTOR_ARGUMENTS: usize = 8;
/// C uses the first two. The third, and the vector registers after `xmm1`, carry aggregates as LLVM's code does.
const INT_RESULTS: [PReg; 3] = [RAX, RDX, gpr(1)];
const VECTOR_RESULTS: usize = 4;
pub(crate) const X87_RESULTS: usize = 2;

pub(crate) const CALLER_SAVED: [PReg; 9] = [RAX, gpr(1), RDX, gpr(6), gpr(7), gpr(8), gpr(9), gpr(10), R11];
pub(crate) const CALLEE_SAVED: [PReg; 5] = [RBX, gpr(12), gpr(13), gpr(14), gpr(15)];

/// The allocator's class for ours. Its third class, whatever the name, holds the mask registers.
pub(crate) fn reg_class(class: Class) -> RegClass {
    match class {
        Class::Int => RegClass::Int,
        Class::Vector => RegClass::Float,
        Class::Mask => RegClass::Vector,
    }
}

pub(crate) fn vector_registers(count: u32) -> impl Iterator<Item = PReg> {
    (0..count as usize).map(|number| PReg::new(number, reg_class(Class::Vector)))
}

/// `k1` to `k7`; `k0` cannot mask.
pub(crate) fn mask_registers() -> impl Iterator<Item = PReg> {
    (1..8).map(|number| PReg::new(number, reg_class(Class::Mask)))
}

/// The registers that a call overwrites, on a processor with so many vector registers.
pub(crate) fn clobbered_by_calls(vectors: u32) -> PRegSet {
    CALLER_SAVED.into_iter().chain(vector_registers(vectors)).chain(mask_registers()).collect()
}

/// Where an argument travels.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Register(PReg),
    /// An offset from the stack pointer at the call.
    Stack(i32),
}

/// Hands out the places for the arguments of one call, in order.
#[derive(Clone, Copy, Default)]
pub(crate) struct Arguments {
    /// How many registers of each kind are taken.
    pub(crate) ints: usize,
    pub(crate) vectors: usize,
    /// How many bytes of the stack are taken. It stops growing at [`MAX_STACK_BYTES`].
    pub(crate) stack: u64,
}

impl Arguments {
    pub(crate) fn part(&mut self, part: Part) -> Location {
        if part.class == Class::Int && self.ints < INT_ARGUMENTS.len() {
            self.ints += 1;
            Location::Register(INT_ARGUMENTS[self.ints - 1])
        } else if part.class != Class::Int && self.vectors < VECTOR_ARGUMENTS {
            self.vectors += 1;
            Location::Register(PReg::new(self.vectors - 1, reg_class(part.class)))
        } else {
            Location::Stack(self.memory(part.bytes.into(), part.bytes.into()))
        }
    }

    /// The two words of a 128-bit integer, which are never split between registers and the stack.
    pub(crate) fn pair(&mut self) -> [Location; 2] {
        if self.ints + 2 <= INT_ARGUMENTS.len() {
            return [(); 2].map(|()| self.part(Part::WORD));
        }
        self.pair_in_memory()
    }

    /// Two words on the stack, aligned together.
    pub(crate) fn pair_in_memory(&mut self) -> [Location; 2] {
        let offset = self.memory(16, 16);
        [offset, offset + 8].map(Location::Stack)
    }

    /// The offset of `size` bytes on the stack.
    pub(crate) fn memory(&mut self, size: u64, align: u64) -> i32 {
        let offset = self.stack.next_multiple_of(align.max(8)).min(MAX_STACK_BYTES);
        self.stack = offset.saturating_add(size).min(MAX_STACK_BYTES).next_multiple_of(8);
        offset as i32
    }
}

/// The registers that results come back in, or `None` if they need a hidden pointer.
pub(crate) fn results(parts: impl IntoIterator<Item = Part>) -> Option<Vec<PReg>> {
    let (mut ints, mut vectors) = (INT_RESULTS.into_iter(), vector_registers(VECTOR_RESULTS as u32));
    parts.into_iter().map(|part| if part.class == Class::Int { ints.next() } else { vectors.next() }).collect()
}
