//! Passes that replace what a kernel may hold but a device cannot do by itself.

mod all_reduce;
mod allocations;
mod asserts;
mod calls;
mod loop_limit;

pub use self::all_reduce::LowerAllReduce;
pub use self::allocations::LowerAllocations;
pub use self::asserts::LowerAsserts;
pub use self::calls::InlineCalls;
pub use self::loop_limit::CheckLoopLimit;
