//! `ckt`, a dialect for synchronous circuits, whose ops form graphs with cycles.

mod flatten;
mod gates;
mod module;
mod split;
mod types;

use terrace::prelude::*;

pub use crate::{flatten::*, gates::*, module::*, split::*, types::*};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    doc: "Gates and registers, in modules. The order of the ops in a module has no meaning.",
    materialize: Some(|b, value, _| value.as_int(b).map(|_| constant(b, value))),
    ..Dialect::new("ckt")
};
