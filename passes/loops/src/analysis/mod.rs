//! What loop transformations need to know about memory. Whatever cannot be proven is taken to be a conflict.

mod aliasing;
mod dependence;
mod references;

pub use self::aliasing::Aliasing;
pub use self::dependence::{Conflict, Side, any_conflict};
pub use self::references::Reference;
pub(crate) use self::references::have_same_place;
