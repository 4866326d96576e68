//! The canonicalizations of the loops and of `scf.if`.

mod conditional;
mod edges;
mod for_loop;
mod grids;
mod while_loop;

pub(crate) use self::conditional::conditional;
pub(crate) use self::edges::Edges;
pub(crate) use self::for_loop::for_loop;
pub(crate) use self::grids::{forall, parallel};
pub(crate) use self::while_loop::while_loop;
