//! The `builtin` dialect, which every context knows.

mod cast;
mod module;

pub use self::cast::*;
pub use self::module::*;
use crate::def::Dialect;

/// The `builtin` dialect.
pub static DIALECT: Dialect = Dialect::new("builtin");
