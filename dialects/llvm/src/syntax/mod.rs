//! The syntax that no assembly format can express.

mod calls;
mod directives;
mod symbols;
mod types;

pub(crate) use self::calls::Bundles;
pub(crate) use self::directives::*;
