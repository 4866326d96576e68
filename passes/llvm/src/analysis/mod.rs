//! Facts about one function: its control flow, loops, recurrences, known bits and aliasing.
//!
//! Each analysis describes the IR as it was when asked. Ops may be added meanwhile, but an analysis must be dropped once
//! what it has looked at is changed.

mod access;
mod affine;
mod alias;
mod evolution;
mod flow;
mod known_bits;
mod loops;
mod trip_count;

pub use self::access::{Access, Location, may_not_return};
pub(crate) use self::access::{argument_attr, callee, parameter_attr, union};
pub(crate) use self::affine::Extension;
pub use self::affine::{Affine, Atom};
pub use self::alias::{Aliasing, Object, Overlap};
pub(crate) use self::alias::{is_captured, sum_of};
pub(crate) use self::evolution::Induction;
pub use self::evolution::{Assumption, Evolution, Recurrence};
pub use self::flow::{Flow, Order, body_of};
pub(crate) use self::known_bits::Bits;
pub use self::known_bits::KnownBits;
pub use self::loops::Loop;
pub(crate) use self::loops::Loops;
pub use self::trip_count::TripCount;
