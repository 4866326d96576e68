//! Affine expressions, maps and integer sets.

mod expr;
mod map;

pub(crate) use self::expr::AffineExprs;
pub use self::expr::{AffineExpr, AffineKind, AffineOp};
pub use self::map::{AffineMap, IntegerSet};
