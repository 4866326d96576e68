//! The ops that stand for LLVM's instructions, constants and top-level entities.

mod aggregates;
mod alias;
mod arithmetic;
mod atomics;
mod call;
mod casts;
mod constants;
mod control;
mod function;
mod gep;
mod global;
mod labels;
mod memory;
mod module;
mod unwind;

pub use self::aggregates::*;
pub use self::alias::*;
pub use self::arithmetic::*;
pub use self::atomics::*;
pub use self::call::*;
pub use self::casts::*;
pub use self::constants::*;
pub use self::control::*;
pub use self::function::*;
pub use self::gep::*;
pub use self::global::*;
pub use self::labels::*;
pub use self::memory::*;
pub use self::module::*;
pub use self::unwind::*;
