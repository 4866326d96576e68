//! What loop transformations need to know about memory. Whatever cannot be proven is taken to be a conflict.

mod aliasing;
mod dependence;
mod references;

pub use self::aliasing::Aliasing;
pub(crate) use self::dependence::{Conflict, Side, any_conflict};
pub(crate) use self::references::{Reference, have_same_place};
