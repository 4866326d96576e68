//! The dialect's attributes, all of which are enums.

use terrace_ir::prelude::*;

/// Whether the iterations of a loop are independent.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.iterator_type")]
pub enum IteratorType {
    /// Each writes elements of its own.
    Parallel,
    /// They accumulate into the same elements.
    Reduction,
}

/// How a named op converts its inputs to the element type of its output.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.type_fn")]
#[non_exhaustive]
pub enum TypeFn {
    /// Integers are signed.
    CastSigned,
    /// Integers are unsigned.
    CastUnsigned,
}

/// The scalar function of an element-wise op.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.elementwise_kind")]
#[non_exhaustive]
pub enum ElementwiseKind {
    /// e to the power of x.
    Exp,
    /// The natural logarithm.
    Log,
    /// The absolute value.
    Abs,
    /// Rounds up.
    Ceil,
    /// Rounds down.
    Floor,
    /// The negation.
    Negf,
    /// One over x.
    Reciprocal,
    /// Rounds to the nearest integer, halves away from zero.
    Round,
    /// The square root.
    Sqrt,
    /// One over the square root.
    Rsqrt,
    /// x times x.
    Square,
    /// The hyperbolic tangent.
    Tanh,
    /// The error function.
    Erf,
    /// The sum.
    Add,
    /// The difference.
    Sub,
    /// The product.
    Mul,
    /// The quotient of floats or signed integers.
    Div,
    /// The quotient of unsigned integers.
    DivUnsigned,
    /// The greater of two floats or signed integers.
    MaxSigned,
    /// The lesser of two floats or signed integers.
    MinSigned,
    /// The greater of two unsigned integers.
    MaxUnsigned,
    /// The lesser of two unsigned integers.
    MinUnsigned,
    /// x to the power of y.
    Powf,
    /// The second operand if the first is true, else the third.
    Select,
}

/// A function of one float.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.unary_fn")]
#[allow(missing_docs, reason = "`ElementwiseKind` describes the cases")]
#[non_exhaustive]
pub enum UnaryFn {
    Exp,
    Log,
    Abs,
    Ceil,
    Floor,
    Negf,
    Reciprocal,
    Round,
    Sqrt,
    Rsqrt,
    Square,
    Tanh,
    Erf,
}

/// A function of two numbers.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.binary_fn")]
#[allow(missing_docs, reason = "`ElementwiseKind` describes the cases")]
#[non_exhaustive]
pub enum BinaryFn {
    Add,
    Sub,
    Mul,
    Div,
    DivUnsigned,
    MaxSigned,
    MinSigned,
    MaxUnsigned,
    MinUnsigned,
    Powf,
}

/// A function of three values.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "linalg.ternary_fn")]
#[allow(missing_docs, reason = "`ElementwiseKind` describes the cases")]
#[non_exhaustive]
pub enum TernaryFn {
    Select,
}

/// The Winograd algorithm F(m, r), which gives `m` outputs of a filter of size `r`.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(storage = i32)]
pub enum WinogradFmr {
    /// F(2, 3).
    #[keyword("F_2_3")]
    F23,
    /// F(4, 3).
    #[keyword("F_4_3")]
    F43,
    /// F(2, 5).
    #[keyword("F_2_5")]
    F25,
}
