//! Elementary functions as polynomials, which work on all lanes of a vector at once, and expansions of `arith` ops.
//!
//! Each function reduces its argument to a short interval, where a polynomial from `fit.py` is accurate. Only `sin`,
//! `cos` and `tan` have a branch, for huge arguments. `docs/math.md` gives the error bounds.

#![forbid(unsafe_code)]

mod approximate;
mod arith_expand;
mod coefficients;
mod derived;
mod exponential;
mod huge_angles;
mod lanes;
mod logarithm;
mod power;
mod trigonometric;

pub use crate::approximate::MathPolynomialApproximation;
pub use crate::arith_expand::ArithExpand;

/// What the lowering to SPIR-V needs. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::approximate::{approximate_standalone, is_approximated};
    pub use crate::arith_expand::{bits_of, expand_conversion, expand_division, expand_extreme, expand_scaling};
}
