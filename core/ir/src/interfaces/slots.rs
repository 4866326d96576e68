//! Stack memory that can be split into its parts, or replaced by values.

use terrace_derive::interface;

use crate::{Builder, Ir, Type, Value};

/// An op whose first result refers to fresh memory that lasts until its scope ends, and that needs no freeing.
#[interface]
pub trait StackSlot {
    /// The type of the one value that the memory holds, if it may be replaced by values of that type.
    fn content_type(self, ir: &Ir) -> Option<Type>;

    /// Creates what a load gives before any store.
    fn build_initial_value(self, b: &mut Builder) -> Value;

    /// Creates a slot for one part of this one, as [`SlotUser::part_used`] numbers them, and gives its address.
    fn build_part(self, b: &mut Builder, part: usize) -> Value;
}

/// What an op does with the address of a slot.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SlotAccess {
    /// Its result is all that the slot holds.
    Load,
    /// It makes the operand at this position all that the slot holds.
    Store(usize),
    /// Its result is the same address.
    Alias,
    /// It only gives a hint, and can go with the slot.
    Hint,
}

/// An op that takes the address of a [`StackSlot`] without letting it escape.
#[interface]
pub trait SlotUser {
    /// What the op does with `address`, behind which there is a `content`; `None` if it needs real memory.
    fn slot_access(self, ir: &Ir, address: Value, content: Type) -> Option<SlotAccess>;

    /// The one part of the slot behind `address` that the op, and all that uses its results, stays within.
    fn part_used(self, _ir: &Ir, _address: Value) -> Option<usize> {
        None
    }

    /// Makes the op, which [uses a part](Self::part_used), use the slot at `address` that stands for that part.
    fn use_part(self, _b: &mut Builder, _address: Value) {
        unreachable!("the op uses no part of a slot")
    }
}
