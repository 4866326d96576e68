//! The standard interfaces: what general passes know about ops of any dialect.
//!
//! Each is a trait with a wrapper: `op.cast::<LoopLikeOp>(ir)` gives a view with the methods of [`LoopLike`]. An op
//! lists its own in `interfaces(...)`, and [`attach!`](crate::attach) adds one from another crate. The methods may
//! assume that the op has passed its table and its [`Verify`](crate::def::Verify) hook.

mod calls;
mod control_flow;
mod effects;
mod functions;
mod loops;
mod slots;
mod values;

pub use self::calls::*;
pub use self::control_flow::*;
pub use self::effects::*;
pub use self::functions::*;
pub use self::loops::*;
pub use self::slots::*;
pub use self::values::*;
