//! The functions of integers.

use terrace_arith::elementwise;
use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;

macro_rules! unary_ops {
    ($($(#[$doc:meta])* $op:ident $name:literal $function:expr;)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(name = $name, traits(Pure, Elementwise, SameOperandsAndResultType),
             format = "$operand attr-dict `:` type($result)",
             fold = |ir, op, constants| fold_unary(ir, op, constants, $function))]
        pub struct $op {
            operand: Operand<IntegerLike>,
            result: Output<IntegerLike>,
        }
    )*};
}

unary_ops! {
    /// The magnitude of a signed integer. The smallest value is its own.
    AbsI "math.absi" Int::abs;
    /// The number of clear bits above the highest set one; the width for zero.
    CountLeadingZeros "math.ctlz" |x| Int::from_u64(x.width(), x.leading_zeros().into());
    /// The number of clear bits below the lowest set one; the width for zero.
    CountTrailingZeros "math.cttz" |x| Int::from_u64(x.width(), x.trailing_zeros().into());
    /// The number of set bits.
    CtPop "math.ctpop" |x| Int::from_u64(x.width(), x.count_ones().into());
}

fn fold_unary(ir: &Ir, op: Op, constants: &[Option<Attr>], function: fn(&Int) -> Int) -> Option<Folded> {
    elementwise::fold(ir, op, constants, |[x]| Some(function(&x)))
}

/// A signed integer to a signed power, wrapping on overflow. A negative power is rounded toward zero.
#[derive(Op)]
#[op(
    name = "math.ipowi",
    traits(Pure, Elementwise, SameOperandsAndResultType),
    fold,
    format = "$lhs `,` $rhs attr-dict `:` type($result)"
)]
pub struct IPowI {
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    result: Output<IntegerLike>,
}

impl Fold for IPowIOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        elementwise::fold(ir, self.op(), constants, |[base, exponent]: [Int; 2]| {
            if !exponent.is_negative() {
                // Longer exponents would take minutes at the widest types.
                (exponent.active_bits() <= 128).then(|| base.pow(&exponent))
            } else if base.abs().is_one() {
                Some(if exponent.bit(0) { base } else { base.abs() })
            } else {
                (!base.is_zero()).then(|| Int::zero(base.width()))
            }
        })
    }
}
