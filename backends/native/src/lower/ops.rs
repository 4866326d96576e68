//! The names of operations and comparisons.

#![allow(missing_docs, reason = "the variants are named as the ops and predicates of the dialect")]

/// A binary operation on integers. Arithmetic wraps.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum IntOp {
    Add,
    Sub,
    Mul,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
    SDiv,
    UDiv,
    SRem,
    URem,
    SMin,
    SMax,
    UMin,
    UMax,
}

impl IntOp {
    /// For a minimum or maximum, the comparison that chooses the first operand.
    pub fn chooses_first(self) -> Option<IntCond> {
        match self {
            IntOp::SMin => Some(IntCond::Slt),
            IntOp::SMax => Some(IntCond::Sgt),
            IntOp::UMin => Some(IntCond::Ult),
            IntOp::UMax => Some(IntCond::Ugt),
            _ => None,
        }
    }
}

/// Ways to count the bits of an integer.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Count {
    Ones,
    LeadingZeros,
    TrailingZeros,
}

/// An integer comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum IntCond {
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

impl IntCond {
    /// The comparison that gives the same answer with the operands exchanged.
    pub fn swapped(self) -> IntCond {
        use IntCond::*;
        [Eq, Ne, Sgt, Sge, Slt, Sle, Ugt, Uge, Ult, Ule][self as usize]
    }

    /// The comparison that gives the other answer.
    pub fn negated(self) -> IntCond {
        use IntCond::*;
        [Ne, Eq, Sge, Sgt, Sle, Slt, Uge, Ugt, Ule, Ult][self as usize]
    }

    /// The same comparison on unsigned numbers.
    pub fn unsigned(self) -> IntCond {
        use IntCond::*;
        [Eq, Ne, Ult, Ule, Ugt, Uge, Ult, Ule, Ugt, Uge][self as usize]
    }

    /// Whether it orders numbers that have signs.
    pub fn is_signed(self) -> bool {
        self != self.unsigned()
    }
}

/// A binary operation on floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    /// Gives either operand if one is a NaN or both are zeros.
    MinAny,
    MaxAny,
    /// Ignores a NaN.
    MinNum,
    MaxNum,
    /// Propagates a NaN, and puts -0 below +0.
    Minimum,
    Maximum,
}

/// A way to round to an integer. The first four are numbered as in `vroundps`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Rounding {
    NearestEven,
    Down,
    Up,
    TowardZero,
    NearestAway,
}

/// A floating-point comparison, numbered as the immediate of `vcmpps`. `O` fails on a NaN, `U` holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum FloatCond {
    Oeq = 0,
    Olt = 1,
    Ole = 2,
    Uno = 3,
    Une = 4,
    Uge = 5,
    Ugt = 6,
    Ord = 7,
    Ueq = 8,
    Ult = 9,
    Ule = 10,
    One = 12,
    Oge = 13,
    Ogt = 14,
}
