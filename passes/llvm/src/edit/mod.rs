//! Changes to a function that several passes make: to its edges, to the form of its loops, and to where values come from.

mod copy;
mod edges;
mod loop_form;
mod variables;

pub(crate) use self::copy::{copy_iteration, copy_onto_edge, forget_scopes};
pub use self::edges::{Edge, terminator};
pub(crate) use self::edges::{absorb_successor, drop_args, jump, merge_edges};
pub use self::loop_form::{canonical_loops, close_loops, has_cycle};
pub(crate) use self::variables::Variables;
