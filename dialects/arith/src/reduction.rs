//! The ways of combining two values that reductions and atomic updates name.

use terrace_ir::numeric::{Float, Int, Signedness};
use terrace_ir::prelude::*;

/// An operation that combines a value with an accumulator. Each but `Assign` is the `arith` op of a like name.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the cases are named for ops")]
#[non_exhaustive]
pub enum AtomicRmwKind {
    Addf,
    Addi,
    Andi,
    Assign,
    Maximumf,
    Maxnumf,
    Maxs,
    Maxu,
    Minimumf,
    Minnumf,
    Mins,
    Minu,
    Mulf,
    Muli,
    Ori,
    Xori,
}

impl AtomicRmwKind {
    /// The kind that `op` combines its two operands by.
    pub fn of_op(ir: &Ir, op: Op) -> Option<Self> {
        let name = op.name(ir).strip_prefix("arith.")?;
        // The kinds for `maxsi`, `maxui`, `minsi` and `minui` lack the last letter.
        Self::from_keyword(name).or_else(|| Self::from_keyword(name.strip_suffix('i')?))
    }

    /// Whether it can combine values whose elements are of type `element`.
    pub fn suits(self, ctx: &Context, element: Type) -> bool {
        use AtomicRmwKind::*;
        match self {
            Assign => true,
            Addf | Mulf | Maximumf | Maxnumf | Minimumf | Minnumf => element.is_float(ctx),
            Addi | Andi | Maxs | Maxu | Mins | Minu | Muli | Ori | Xori => element.is_int_or_index(ctx),
        }
    }

    /// The constant of type `ty` that a reduction starts from; `None` for `Assign`, or a type that does not suit.
    pub fn identity(self, ctx: &Context, ty: Type) -> Option<Attr> {
        use AtomicRmwKind::*;
        let element = Some(ty.element(ctx)).filter(|&element| self.suits(ctx, element))?;
        let (width, format) = (element.bit_width(ctx)?, element.float_format(ctx));
        let int = |value: Int| Attr::from_int(ctx, element, &value);
        let scalar = match self {
            Assign => return None,
            Addf | Addi | Maxu | Ori | Xori => Attr::number_like(ctx, element, 0)?,
            Mulf | Muli => Attr::number_like(ctx, element, 1)?,
            Andi | Minu => int(Int::all_ones(width)),
            Maxs => int(Int::min_value(width, Signedness::Signed)),
            Mins => int(Int::max_value(width, Signedness::Signed)),
            Maximumf | Minimumf if format?.has_infinity() => {
                Attr::from_float(ctx, Float::infinity(format?, self == Maximumf))
            }
            Maxnumf | Minnumf if format?.has_nan() => {
                Attr::from_float(ctx, Float::nan(format?).with_sign(self == Maxnumf))
            }
            Maximumf | Maxnumf => Attr::from_float(ctx, Float::largest(format?, true)),
            Minimumf | Minnumf => Attr::from_float(ctx, Float::largest(format?, false)),
        };
        scalar.broadcast(ctx, ty)
    }

    /// Builds the op that combines `accumulator` with `value`. `Assign` gives `value`.
    pub fn combine(self, b: &mut Builder, accumulator: Value, value: Value) -> Value {
        match self {
            Self::Assign => value,
            Self::Addf => crate::addf(b, accumulator, value),
            Self::Addi => crate::addi(b, accumulator, value),
            Self::Andi => crate::andi(b, accumulator, value),
            Self::Maximumf => crate::maximumf(b, accumulator, value),
            Self::Maxnumf => crate::maxnumf(b, accumulator, value),
            Self::Maxs => crate::maxsi(b, accumulator, value),
            Self::Maxu => crate::maxui(b, accumulator, value),
            Self::Minimumf => crate::minimumf(b, accumulator, value),
            Self::Minnumf => crate::minnumf(b, accumulator, value),
            Self::Mins => crate::minsi(b, accumulator, value),
            Self::Minu => crate::minui(b, accumulator, value),
            Self::Mulf => crate::mulf(b, accumulator, value),
            Self::Muli => crate::muli(b, accumulator, value),
            Self::Ori => crate::ori(b, accumulator, value),
            Self::Xori => crate::xori(b, accumulator, value),
        }
    }
}
