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

pub use self::access::{Access, Location, argument_attr, may_not_return, parameter_attr};
pub(crate) use self::access::{callee, union};
pub use self::affine::{Affine, Atom, Extension};
pub(crate) use self::alias::sum_of;
pub use self::alias::{Address, Aliasing, Object, Overlap, is_captured};
pub use self::evolution::{Assumption, Evolution, Induction, Recurrence};
pub use self::flow::{Flow, Order, body_of};
pub use self::known_bits::{Bits, KnownBits};
pub use self::loops::{Loop, Loops};
pub use self::trip_count::TripCount;
