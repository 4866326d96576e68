//! The arithmetic ops on floats, with their folds. Results are those of IEEE 754 unless fast-math flags say otherwise.

use terrace_ir::numeric::Float;
use terrace_ir::prelude::*;

use crate::FastMath;
use crate::canonicalize::CancelNegations;
use crate::elementwise::{self, uniform};

/// Flips the sign of a float.
#[derive(Op)]
#[op(
    name = "arith.negf",
    traits(Pure, Elementwise, SameOperandsAndResultType),
    fold,
    format = "$operand (`fastmath` `` $fastmath^)? attr-dict `:` type($result)"
)]
pub struct NegF {
    operand: Operand<FloatLike>,
    #[attr(default)]
    fastmath: Flags<FastMath>,
    result: Output<FloatLike>,
}

impl Fold for NegFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        match self.operand(ir).defined_by::<NegFOp>(ir) {
            Some(inner) => Some(inner.operand(ir).into()),
            None => elementwise::fold(ir, self.op(), constants, |[x]: [Float; 1]| x.format().has_sign().then(|| -x)),
        }
    }
}

macro_rules! binary_ops {
    ($($(#[$doc:meta])* $op:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(traits(Pure, Elementwise, SameOperandsAndResultType), fold,
             format = "$lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($result)", $($options)*)]
        pub struct $op {
            lhs: Operand<FloatLike>,
            rhs: Operand<FloatLike>,
            #[attr(default)]
            fastmath: Flags<FastMath>,
            result: Output<FloatLike>,
        }
    )*};
}

binary_ops! {
    /// Adds two floats.
    AddF(name = "arith.addf", traits(Commutative));
    /// Subtracts the right float from the left.
    SubF(name = "arith.subf");
    /// Multiplies two floats.
    MulF(name = "arith.mulf", traits(Commutative), canonicalize(CancelNegations::<MulFOp>::NEW));
    /// Divides the left float by the right.
    DivF(name = "arith.divf", canonicalize(CancelNegations::<DivFOp>::NEW));
    /// The remainder of the division rounded toward zero, which has the sign of the dividend.
    RemF(name = "arith.remf");
    /// The larger of two floats, where -0 is below +0; NaN if either is.
    MaximumF(name = "arith.maximumf", traits(Commutative));
    /// The smaller of two floats, where -0 is below +0; NaN if either is.
    MinimumF(name = "arith.minimumf", traits(Commutative));
    /// The larger of two floats; the other one if one is a NaN.
    MaxNumF(name = "arith.maxnumf", traits(Commutative));
    /// The smaller of two floats; the other one if one is a NaN.
    MinNumF(name = "arith.minnumf", traits(Commutative));
}

/// Folds to the left operand if `is_neutral` holds for the right, and to `compute` of the two if they are constants.
fn fold_binary(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    compute: fn(Float, Float) -> Float,
    is_neutral: impl Fn(Float) -> bool,
) -> Option<Folded> {
    if uniform(ir, constants[1]).is_some_and(is_neutral) {
        return Some(op.operand(ir, 0).into());
    }
    elementwise::fold(ir, op, constants, |[a, b]| Some(compute(a, b)))
}

impl Fold for AddFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        // Adding +0 turns -0 into +0.
        let neutral = |x: Float| x.is_zero() && (x.is_negative() || self.fastmath(ir).contains(FastMath::Nsz));
        fold_binary(ir, self.op(), constants, |a, b| a + b, neutral)
    }
}

impl Fold for SubFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let neutral = |x: Float| x.is_zero() && (!x.is_negative() || self.fastmath(ir).contains(FastMath::Nsz));
        fold_binary(ir, self.op(), constants, |a, b| a - b, neutral)
    }
}

impl Fold for MulFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let absorbs =
            |zero: Attr| zero.is_zero(ir) && self.fastmath(ir).contains(Flags::from(FastMath::Nnan) | FastMath::Nsz);
        if constants[1].is_some_and(absorbs) {
            return Some(self.rhs(ir).into());
        }
        fold_binary(ir, self.op(), constants, |a, b| a * b, Float::is_one)
    }
}

impl Fold for DivFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_binary(ir, self.op(), constants, |a, b| a / b, Float::is_one)
    }
}

impl Fold for RemFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        fold_binary(ir, self.op(), constants, |a, b| a % b, |_| false)
    }
}

macro_rules! extreme_folds {
    ($($op:ident: $pick:path, $is_neutral:expr;)*) => {$(
        impl Fold for $op {
            fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
                if self.lhs(ir) == self.rhs(ir) {
                    return Some(self.lhs(ir).into());
                }
                fold_binary(ir, self.op(), constants, $pick, $is_neutral)
            }
        }
    )*};
}

// An infinity is not neutral for the last two: it wins against a NaN.
extreme_folds! {
    MaximumFOp: Float::maximum, |x| x.is_infinite() && x.is_negative();
    MinimumFOp: Float::minimum, |x| x.is_infinite() && !x.is_negative();
    MaxNumFOp: Float::max_num, Float::is_nan;
    MinNumFOp: Float::min_num, Float::is_nan;
}
