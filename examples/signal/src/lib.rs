//! `sig`, a dialect for sampled signals.

mod lower;
mod ops;
mod repeat;
mod types;

use terrace::prelude::*;

pub use crate::{lower::*, ops::*, repeat::*, types::*};

/// The dialect.
pub static DIALECT: Dialect = Dialect {
    doc: "Waves of 32-bit samples, whose arithmetic wraps.",
    materialize: Some(|b, value, ty| Some(constant(b, RampAttr::cast(b, value)?, ty))),
    ..Dialect::new("sig")
};
