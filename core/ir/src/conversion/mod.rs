//! Dialect conversion: rewriting until only legal ops are left, while types change.
//!
//! A [`Target`] says which ops are legal, a [`TypeConverter`] what each type becomes, and a [`ConversionSet`] how to
//! rewrite the other ops. Replacement is immediate. Where a converted op meets one that is not converted yet, a
//! `builtin.unrealized_conversion_cast` bridges the types, so the types in the IR agree at all times, and ops can be
//! converted in any order or by different passes. Casts that cancel are removed at the end.

mod casts;
mod converter;
mod driver;
mod pattern;
mod retype;
mod target;
mod types;

pub use self::casts::reconcile_casts;
pub(crate) use self::casts::source_of_types;
pub use self::converter::Converter;
pub use self::driver::{convert_fully, convert_partially};
pub use self::pattern::{Conversion, ConversionSet};
pub use self::target::Target;
pub use self::types::TypeConverter;
