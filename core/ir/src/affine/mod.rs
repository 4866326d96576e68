//! Affine expressions, maps and integer sets, and their algebra.

mod build;
mod compose;
mod expr;
mod linear;
mod map;
mod query;
mod strides;

pub use self::build::IntoAffine;
pub(crate) use self::expr::AffineExprs;
pub use self::expr::{AffineExpr, AffineKind, AffineOp};
pub use self::linear::LinearForm;
pub use self::map::{AffineMap, IntegerSet};
pub use self::strides::{Strides, dynamic_add, dynamic_mul};
