//! What an op tells bufferization about itself.

use terrace_ir::prelude::*;

use crate::Allocator;

/// An op on tensors that can become ops on buffers.
#[interface]
pub trait Bufferizable {
    /// What it does with the buffer of the tensor operand at a position. By default it only reads it.
    fn access(self, _ir: &Ir, _operand: usize) -> Access {
        Access::READ
    }

    /// Where the buffer of a tensor result comes from, if no [`Access`] names that result.
    fn origin(self, _ir: &Ir, _result: usize) -> Origin {
        Origin::Fresh
    }

    /// Whether each element of the operand `read` is only needed before the same element of `written` is written, so
    /// that the two can be one buffer.
    fn is_elementwise(self, _ir: &Ir, _read: usize, _written: usize) -> bool {
        false
    }

    /// The operand that it copies into the part that it writes, if it does nothing else.
    fn copied_operand(self, _ir: &Ir) -> Option<usize> {
        None
    }

    /// Replaces the op. Its tensor operands have become buffers of the same shapes, which it may use as its accesses
    /// say. Each tensor result is to be replaced by a buffer of its shape, with any strided layout.
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()>;
}

/// A loop whose iterations never overlap in time, so that one may reuse the memory of the one before.
#[interface]
pub trait Sequential {}

/// How an op uses the buffer of one operand.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Access {
    /// Which of the tensor's elements it needs.
    pub needs: Needs,
    /// What happens to the buffer.
    pub change: Change,
    /// The elements that it may read, write or view.
    pub part: Part,
    /// The result that lives in the same buffer: in all of it after a write, and else in `part`.
    pub result: Option<usize>,
}

/// Which elements of an operand must still be in its buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Needs {
    /// None.
    Nothing,
    /// Those that are accessed; if the op writes, all.
    Elements,
    /// The same, but only if those of the result are needed, since it merely passes them on.
    ForResult,
    /// Like `ForResult`, without the part, which is overwritten.
    OutsidePart,
}

/// What an op does to the buffer of an operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// Nothing.
    None,
    /// It writes to it. If that would destroy something, it is given a copy.
    Write,
    /// It takes it away. Unless the function has allocated the buffer and is done with it, it is given a copy.
    Take,
    /// It shows it to code that may look at it later, so nothing may write to it from here on.
    Expose,
}

/// Some elements of a tensor.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Part {
    /// All of them, each in its place.
    Whole,
    /// A slice.
    Slice(Slice),
    /// Any of them, in any order.
    Unknown,
}

impl Access {
    /// Reads the elements.
    pub const READ: Self = Self { needs: Needs::Elements, change: Change::None, part: Part::Whole, result: None };
    /// Looks at the sizes only.
    pub const SHAPE: Self = Self { needs: Needs::Nothing, change: Change::None, part: Part::Whole, result: None };
    /// Takes the buffer away, with its elements.
    pub const TAKE: Self = Self { needs: Needs::Elements, change: Change::Take, part: Part::Whole, result: None };
    /// Leaves the elements to be read at any later time.
    pub const EXPOSE: Self = Self { needs: Needs::Elements, change: Change::Expose, part: Part::Whole, result: None };

    /// The first result is a view of `part`.
    pub fn view(part: Part) -> Self {
        Self { needs: Needs::ForResult, change: Change::None, part, result: Some(0) }
    }

    /// The result at a position is the operand after writing to `part`.
    pub fn update(result: usize, needs: Needs, part: Part) -> Self {
        Self { needs, change: Change::Write, part, result: Some(result) }
    }
}

/// The buffer of a tensor that shares it with no operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Origin {
    /// The op allocates and fills it.
    Fresh,
    /// The op allocates it, and its elements do not matter.
    Undefined,
    /// It is someone else's, and may be written.
    Borrowed,
    /// It is someone else's, and may not be written.
    ReadOnly,
}
