//! Sparse dataflow analysis: a fact about each value, carried along branches, through regions and across calls.
//!
//! An analysis says what one op does to facts. The solvers here know how control flow passes values on, from the
//! interfaces in [`interfaces`](crate::interfaces), and assume the worst of any op that has none of them.

mod backward;
mod calls;
mod forward;

pub use self::backward::{Backward, BackwardFacts, Liveness};
pub use self::calls::KnownCallers;
pub use self::forward::{Forward, ForwardFacts};

/// A fact about a value. A value's fact may change only a few times by joining, or the solvers would not end.
pub trait Lattice: Clone + PartialEq {
    /// The fact that claims nothing, and so is true of any value.
    fn unknown() -> Self;

    /// The most precise fact that holds wherever either does.
    fn join(&self, other: &Self) -> Self;
}

/// Joins `fact` into what is known so far, and tells whether that changed.
fn merge<F: Lattice>(known: &mut Option<F>, fact: &F) -> bool {
    let joined = Some(known.as_ref().map_or_else(|| fact.clone(), |known| known.join(fact)));
    let changed = *known != joined;
    *known = joined;
    changed
}
