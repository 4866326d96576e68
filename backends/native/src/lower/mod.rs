//! Operations on integers of any width and vectors of any length, between the importer and a back end.
//!
//! A back end implements [`Build`], which knows no dialect. The other traits here make every further operation out of
//! those, for any builder. A back end uses them too, for the types that its processor lacks.

mod build;
mod casts;
mod floats;
mod intrinsics;
mod long;
mod memory;
mod ops;
mod switch;
mod types;
mod vectors;
mod wide;

pub use self::build::{
    Arithmetic, Block, Build, CallStyle, Calls, Control, Edge, Memory, Passed, Shortcut, Status, Values, Words,
};
pub use self::casts::Casts;
pub use self::floats::FloatMath;
pub use self::intrinsics::Intrinsics;
pub use self::long::LongFloats;
pub use self::memory::{Accesses, pieces};
pub use self::ops::{Count, FloatCond, FloatOp, IntCond, IntOp, Rounding};
pub(crate) use self::switch::Case;
pub use self::types::{Scalar, Slot, Type, Val, low_bits, signed};
pub use self::vectors::Vectors;
pub use self::wide::WideIntegers;
