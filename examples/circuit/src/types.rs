//! What a wire carries, beside integers.

use terrace::prelude::*;

/// A clock: `!ckt.clock`.
#[derive(Type)]
#[ty(name = "ckt.clock")]
pub struct Clock;

/// Wires that run together: `!ckt.bundle<i1, i8>`.
#[derive(Type)]
#[ty(name = "ckt.bundle")]
pub struct Bundle {
    wires: Vec<TypeAttr<Data>>,
}

/// What a register can hold.
pub type Data = Or<AnyInteger, BundleType>;
