//! Ops that run their regions again and again.

use std::ops::Range;

use terrace_derive::interface;

use crate::{IndexValue, Ir, Values};

/// The range of one induction variable: from `lower` up to but not including `upper`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct LoopBounds {
    /// The first value.
    pub lower: IndexValue,
    /// The value at which the loop has ended.
    pub upper: IndexValue,
    /// What is added after each iteration.
    pub step: IndexValue,
}

/// A loop. All its regions are repeated, so what does not depend on them may be moved in front of it.
#[interface]
pub trait LoopLike {
    /// The induction variables, outermost first; none if the loop does not count.
    fn induction_vars(self, _ir: &Ir) -> Values {
        Values::new()
    }

    /// The range of each induction variable; none if the ranges are not that simple.
    fn loop_bounds(self, _ir: &Ir) -> Vec<LoopBounds> {
        Vec::new()
    }

    /// The positions of the operands that the loop-carried values start from.
    fn init_operands(self, _ir: &Ir) -> Range<usize> {
        0..0
    }

    /// The block arguments that hold the loop-carried values.
    fn iter_args(self, _ir: &Ir) -> Values {
        Values::new()
    }
}
