//! The dialect's enums.

use terrace_arith::AtomicRmwKind;
use terrace_ir::prelude::*;

/// How a reduction combines two values. Each case is named for the `arith` op that does it.
#[derive(Enum, Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[attribute(name = "vector.kind", storage = i32)]
#[allow(missing_docs)]
#[non_exhaustive]
pub enum CombiningKind {
    #[default]
    Add,
    Mul,
    Minui,
    Minsi,
    Minnumf,
    Maxui,
    Maxsi,
    Maxnumf,
    And,
    Or,
    Xor,
    Minimumf,
    Maximumf,
}

impl CombiningKind {
    /// The same operation on values of type `ty`, as `arith` names it.
    pub fn for_type(self, ctx: &Context, ty: Type) -> AtomicRmwKind {
        let float = ty.element(ctx).is_float(ctx);
        match self {
            Self::Add if float => AtomicRmwKind::Addf,
            Self::Add => AtomicRmwKind::Addi,
            Self::Mul if float => AtomicRmwKind::Mulf,
            Self::Mul => AtomicRmwKind::Muli,
            Self::Minui => AtomicRmwKind::Minu,
            Self::Minsi => AtomicRmwKind::Mins,
            Self::Minnumf => AtomicRmwKind::Minnumf,
            Self::Maxui => AtomicRmwKind::Maxu,
            Self::Maxsi => AtomicRmwKind::Maxs,
            Self::Maxnumf => AtomicRmwKind::Maxnumf,
            Self::And => AtomicRmwKind::Andi,
            Self::Or => AtomicRmwKind::Ori,
            Self::Xor => AtomicRmwKind::Xori,
            Self::Minimumf => AtomicRmwKind::Minimumf,
            Self::Maximumf => AtomicRmwKind::Maximumf,
        }
    }

    /// Combines two scalars or vectors of one type.
    pub fn combine(self, b: &mut Builder, lhs: Value, rhs: Value) -> Value {
        self.for_type(b, lhs.ty(b)).combine(b, lhs, rhs)
    }

    pub(crate) fn check(self, ir: &Ir, op: Op, element: Type) -> Result<()> {
        let suits = self.for_type(ir, element).suits(ir, element);
        ensure!(ir, op, suits, "unsupported reduction type {} for kind '{}'", element.display(ir), self.keyword());
        Ok(())
    }
}

/// The role of a dimension of a contraction.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "vector.iterator_type", storage = i32)]
pub enum IteratorType {
    /// The result has the dimension.
    Parallel,
    /// The dimension is summed over.
    Reduction,
}

/// What `vector.print` writes after its value.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "vector.punctuation", storage = i32)]
pub enum Punctuation {
    /// Nothing.
    NoPunctuation,
    /// A line break.
    Newline,
    /// `, `.
    Comma,
    /// `( `.
    Open,
    /// ` )`.
    Close,
}
