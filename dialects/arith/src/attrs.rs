//! The flags, predicates and rounding modes of arithmetic ops.

use std::cmp::Ordering;

use terrace_ir::numeric::{Float, Int, Rounding, Signedness};
use terrace_ir::prelude::*;

/// A liberty that may be taken with a floating-point op.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "arith.fastmath", storage = i32, flags = ",")]
#[non_exhaustive]
pub enum FastMath {
    /// No liberty.
    None = 0,
    /// Operations may be reassociated.
    Reassoc = 1,
    /// A NaN operand or result gives poison.
    Nnan = 2,
    /// An infinite operand or result gives poison.
    Ninf = 4,
    /// The sign of a zero does not matter.
    Nsz = 8,
    /// A division may become a product with the reciprocal.
    Arcp = 16,
    /// Operations may be fused, leaving out roundings between them.
    Contract = 32,
    /// Functions may be approximated.
    Afn = 64,
    /// Every liberty.
    Fast = 127,
}

/// The fast-math flags of an op of any dialect that holds them in an attribute named `fastmath`.
pub fn fastmath_of(ir: &Ir, op: Op) -> Flags<FastMath> {
    op.attr(ir, "fastmath").and_then(|attr| attr.cast::<Flags<FastMath>>(ir)).unwrap_or_default()
}

/// A promise that an integer op does not wrap. If it does, the result is poison.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "arith.overflow", storage = i32, flags = ", ")]
#[non_exhaustive]
pub enum Overflow {
    /// No promise.
    None = 0,
    /// It does not wrap as a signed operation.
    Nsw = 1,
    /// It does not wrap as an unsigned operation.
    Nuw = 2,
}

/// A comparison of integers. `S` stands for signed and `U` for unsigned.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the cases are the usual abbreviations")]
pub enum IntPredicate {
    Eq,
    Ne,
    Slt,
    Sle,
    Sgt,
    Sge,
    Ult,
    Ule,
    Ugt,
    Uge,
}

impl IntPredicate {
    /// How it reads its operands. Equality counts as signed.
    pub fn signedness(self) -> Signedness {
        use IntPredicate::*;
        if matches!(self, Ult | Ule | Ugt | Uge) { Signedness::Unsigned } else { Signedness::Signed }
    }

    /// Whether it holds for operands in this order.
    pub fn accepts(self, order: Ordering) -> bool {
        use IntPredicate::*;
        match self {
            Eq => order.is_eq(),
            Ne => order.is_ne(),
            Slt | Ult => order.is_lt(),
            Sle | Ule => order.is_le(),
            Sgt | Ugt => order.is_gt(),
            Sge | Uge => order.is_ge(),
        }
    }

    /// Compares two integers of one width.
    pub fn evaluate(self, lhs: &Int, rhs: &Int) -> bool {
        self.accepts(lhs.compare(rhs, self.signedness()))
    }

    /// The predicate that holds exactly when this one does not.
    pub fn inverted(self) -> Self {
        use IntPredicate::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The predicate that gives the same answer for swapped operands.
    pub fn swapped(self) -> Self {
        use IntPredicate::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }
}

/// A comparison of floats. If an operand is a NaN, those with `O` (ordered) fail and those with `U` (unordered) hold.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the cases are the usual abbreviations")]
pub enum FloatPredicate {
    False,
    Oeq,
    Ogt,
    Oge,
    Olt,
    Ole,
    One,
    Ord,
    Ueq,
    Ugt,
    Uge,
    Ult,
    Ule,
    Une,
    Uno,
    True,
}

impl FloatPredicate {
    /// Whether it holds for operands in this order, where `None` means that one is a NaN.
    pub fn accepts(self, order: Option<Ordering>) -> bool {
        use FloatPredicate::*;
        let Some(order) = order else { return self as u8 >= Ueq as u8 };
        match self {
            False | Uno => false,
            True | Ord => true,
            Oeq | Ueq => order.is_eq(),
            Ogt | Ugt => order.is_gt(),
            Oge | Uge => order.is_ge(),
            Olt | Ult => order.is_lt(),
            Ole | Ule => order.is_le(),
            One | Une => order.is_ne(),
        }
    }

    /// Compares two floats of one format.
    pub fn evaluate(self, lhs: Float, rhs: Float) -> bool {
        self.accepts(lhs.compare(rhs))
    }

    /// The predicate that holds exactly when this one does not.
    pub fn inverted(self) -> Self {
        use FloatPredicate::*;
        [True, Une, Ule, Ult, Uge, Ugt, Ueq, Uno, One, Ole, Olt, Oge, Ogt, Oeq, Ord, False][self as usize]
    }
}

/// Which neighbour a float becomes when it is narrowed.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(storage = i32)]
pub enum RoundingMode {
    /// The nearer one, and at a tie the even one.
    ToNearestEven,
    /// The smaller one.
    Downward,
    /// The larger one.
    Upward,
    /// The one of smaller magnitude.
    TowardZero,
    /// The nearer one, and at a tie the one of larger magnitude.
    ToNearestAway,
}

impl From<RoundingMode> for Rounding {
    fn from(mode: RoundingMode) -> Self {
        match mode {
            RoundingMode::ToNearestEven => Self::NearestEven,
            RoundingMode::Downward => Self::Down,
            RoundingMode::Upward => Self::Up,
            RoundingMode::TowardZero => Self::TowardZero,
            RoundingMode::ToNearestAway => Self::NearestAway,
        }
    }
}
