//! Ties between the results of an op and its operands.

use std::ops::Range;

use terrace_derive::interface;

use crate::{Builder, Ir, Use, Value};

/// An op that writes into some of its operands, its *inits*. Each init that is a tensor has a result of its type,
/// which is that tensor after the writing.
#[interface]
pub trait DestinationStyle {
    /// The positions of the inits.
    fn init_operands(self, ir: &Ir) -> Range<usize>;
}

impl DestinationStyleOp {
    /// The inits.
    pub fn inits<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.operands(ir)[self.init_operands(ir)]
    }

    /// The result that stands for the operand at `position` after the writing, if that is a tensor init.
    pub fn tied_result(self, ir: &Ir, position: usize) -> Option<Value> {
        self.results(ir).get(self.tensor_inits(ir).position(|init| init == position)?)
    }

    /// The init that the result at `position` stands for.
    pub fn tied_init(self, ir: &Ir, position: usize) -> Use {
        Use { op: *self, position: self.tensor_inits(ir).nth(position).expect("each result has an init") }
    }

    /// The positions of the inits that are tensors.
    pub fn tensor_inits(self, ir: &Ir) -> impl Iterator<Item = usize> {
        self.init_operands(ir).filter(move |&position| self.operand(ir, position).ty(ir).is_tensor(ir))
    }
}

/// An op that stands in the terminator of a parallel loop, and merges what one iteration made into a shared result.
#[interface]
pub trait ParallelCombining {
    /// The position of the operand that it updates.
    fn destination_operand(self, ir: &Ir) -> usize;

    /// Builds what makes the same update to `destination` outside a parallel loop, and gives the updated value.
    fn build_sequential(self, b: &mut Builder, destination: Value) -> Value;
}

impl ParallelCombiningOp {
    /// The operand that it updates.
    pub fn destination(self, ir: &Ir) -> Value {
        self.operand(ir, self.destination_operand(ir))
    }
}

/// An op whose first result refers to the memory of an operand.
#[interface]
pub trait ViewLike {
    /// The operand that is viewed.
    fn view_source(self, ir: &Ir) -> Value;
}

/// An op that gives its operands other types. One that changes no type folds away.
#[interface]
pub trait CastLike {
    /// Whether the op can cast its operands' types to its results' types. The verifier asks.
    fn is_valid_cast(self, ir: &Ir) -> bool;
}
