//! The System V calling convention, for values that are already split into parts.

use regalloc2::{PReg, PRegSet, RegClass};

use crate::ssa::{Class, Part};

const fn gpr(number: usize) -> PReg {
    PReg::new(number, RegClass::Int)
}

pub(crate) const RAX: PReg = gpr(0);
pub(crate) const RDX: PReg = gpr(2);
pub(crate) const RBX: PReg = gpr(3);
pub(crate) const R11: PReg = gpr(11);

const INT_ARGUMENTS: [PReg; 6] = [gpr(7), gpr(6), RDX, gpr(1), gpr(8), gpr(9)];
const VECTOR_ARGUMENTS: usize = 8;
/// C uses the first two. The third, and the vector registers after `xmm1`, carry aggregates as LLVM's code does.
const INT_RESULTS: [PReg; 3] = [RAX, RDX, gpr(1)];
const VECTOR_RESULTS: usize = 4;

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

/// The registers that a call overwrites.
pub(crate) fn clobbered_by_calls() -> PRegSet {
    CALLER_SAVED.into_iter().chain(vector_registers(32)).chain(mask_registers()).collect()
}

/// Where an argument travels.
#[derive(Clone, Copy)]
pub(crate) enum Location {
    Register(PReg),
    /// An offset from the stack pointer at the call.
    Stack(i32),
}

/// Where the arguments of one call travel.
pub(crate) struct Arguments {
    pub(crate) locations: Vec<Location>,
    /// A multiple of 16.
    pub(crate) stack_bytes: i32,
    pub(crate) vector_registers: usize,
}

pub(crate) fn arguments(parts: impl IntoIterator<Item = Part>) -> Arguments {
    let mut ints = INT_ARGUMENTS.into_iter();
    let (mut vectors, mut stack) = (0, 0u32);
    let locate = |part: Part| {
        if part.class == Class::Int {
            if let Some(register) = ints.next() {
                return Location::Register(register);
            }
        } else if vectors < VECTOR_ARGUMENTS {
            vectors += 1;
            return Location::Register(PReg::new(vectors - 1, reg_class(part.class)));
        }
        let size = u32::from(part.bytes.max(8));
        let offset = stack.next_multiple_of(size);
        stack = offset + size;
        Location::Stack(offset as i32)
    };
    let locations = parts.into_iter().map(locate).collect();
    Arguments { locations, stack_bytes: stack.next_multiple_of(16) as i32, vector_registers: vectors }
}

/// The registers that results come back in, or `None` if they need a hidden pointer.
pub(crate) fn results(parts: impl IntoIterator<Item = Part>) -> Option<Vec<PReg>> {
    let (mut ints, mut vectors) = (INT_RESULTS.into_iter(), vector_registers(VECTOR_RESULTS as u32));
    parts.into_iter().map(|part| if part.class == Class::Int { ints.next() } else { vectors.next() }).collect()
}
