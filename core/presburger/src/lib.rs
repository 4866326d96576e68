//! Presburger sets: the integer points that satisfy affine constraints with divisions by constants.
//!
//! A [`Set`] is a value, and no operation changes its operands. Every operation ends within a fixed number of steps, and
//! none overflows: a question that is too hard is answered with `None`, and every other answer is exact.
//!
//! ```
//! use terrace_presburger::{Expr, Set};
//!
//! let x = Expr::variable(0);
//! let (even, fourth) = (Set::zero(x.modulo(2)), Set::zero(x.modulo(4)));
//! assert_eq!(fourth.is_subset_of(&even), Some(true));
//! assert_eq!(even.subtract(&fourth).contains(&[6]), Some(true));
//! ```

#![forbid(unsafe_code)]

mod effort;
mod expr;
mod omega;
mod piece;
mod set;

pub use crate::expr::Expr;
pub use crate::set::Set;
