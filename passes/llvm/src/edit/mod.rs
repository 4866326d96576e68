//! Changes to a function that several passes make: to its edges, to the form of its loops, and to where values come from.

mod copy;
mod edges;
mod loop_form;
mod variables;

pub(crate) use self::copy::forget_scopes;
pub use self::copy::{copy_iteration, copy_onto_edge};
pub use self::edges::{Edge, jump, merge_edges, terminator};
pub(crate) use self::edges::{absorb_successor, drop_args};
pub use self::loop_form::{canonical_loops, close_loops, has_cycle};
pub use self::variables::Variables;
