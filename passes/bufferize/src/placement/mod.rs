//! Passes that choose where buffers live and for how long. None changes what a program computes.

mod arena;
mod hoisting;
mod lifetime;
mod stack;

pub use self::arena::PlanBuffers;
pub(crate) use self::hoisting::repeater_of;
pub use self::hoisting::{BufferHoisting, BufferLoopHoisting};
pub use self::lifetime::OptimizeAllocationLiveness;
pub use self::stack::PromoteBuffersToStack;

use terrace_ir::prelude::*;

/// The size of a dense buffer of numbers in the default memory space, if its shape is static.
fn byte_size(ctx: &Context, ty: Type) -> Option<i64> {
    let element = Some(ty.element(ctx)).filter(|_| ty.layout(ctx).is_none() && ty.memory_space(ctx).is_none())?;
    let bits = if element == Type::INDEX { 64 } else { element.bit_width(ctx)? };
    ty.element_count(ctx)?.checked_mul(bits.div_ceil(8).next_power_of_two().into())
}
