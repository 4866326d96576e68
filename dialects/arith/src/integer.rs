//! The ops on two integers. Their folds are in `integer_folds.rs`.

use terrace_ir::numeric::Int;
use terrace_ir::prelude::*;

use crate::canonicalize::{
    AddOfNegation, BitwiseOfExtensions, InvertComparison, MergeFactors, MergeOffsets, UnusedSecondResult,
};
use crate::elementwise::uniform;
use crate::{Overflow, integer_folds as folds};

/// Defines ops on two integers of one type. The first arguments are the format, and the fields that it adds.
macro_rules! binary_ops {
    ($format:literal, $fields:tt, $($(#[$doc:meta])* $op:ident($($options:tt)*);)*) => {
        $(binary_ops!(@one $format, $fields, $(#[$doc])* $op($($options)*));)*
    };
    (@one $format:literal, {$($fields:tt)*}, $(#[$doc:meta])* $op:ident($($options:tt)*)) => {
        $(#[$doc])*
        #[derive(Op)]
        #[op(traits(Elementwise, SameOperandsAndResultType, NoMemoryEffect), format = $format, $($options)*)]
        pub struct $op {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            $($fields)*
            result: Output<IntegerLike>,
        }
    };
}

binary_ops! {
    "$lhs `,` $rhs (`overflow` `` $overflow^)? attr-dict `:` type($result)",
    { #[attr(name = "overflowFlags", default)] overflow: Flags<Overflow>, },

    /// Adds two integers, wrapping on overflow.
    AddI(name = "arith.addi", traits(Pure, Commutative), fold = folds::add,
        canonicalize(MergeOffsets::<AddIOp>::NEW, AddOfNegation));
    /// Subtracts the right integer from the left, wrapping on overflow.
    SubI(name = "arith.subi", traits(Pure), fold = folds::sub, canonicalize(MergeOffsets::<SubIOp>::NEW));
    /// Multiplies two integers, wrapping on overflow.
    MulI(name = "arith.muli", traits(Pure, Commutative), fold = folds::mul, names, canonicalize(MergeFactors));
    /// Shifts left. An amount of the width or more gives poison.
    ShLI(name = "arith.shli", traits(Pure), fold = folds::shl);
}

binary_ops! {
    "$lhs `,` $rhs (`exact` $exact^)? attr-dict `:` type($result)",
    { /** Promises that no remainder is dropped. If one is, the result is poison. */ #[attr(name = "isExact")] exact: Flag, },

    /// Divides unsigned integers. Dividing by zero is undefined.
    DivUI(name = "arith.divui", fold = folds::div_unsigned, interfaces(ConditionallySpeculatable));
    /// Divides signed integers, rounding toward zero. Dividing by zero, or the smallest value by -1, is undefined.
    DivSI(name = "arith.divsi", fold = folds::div_signed, interfaces(ConditionallySpeculatable));
    /// Shifts right, filling with zeros. An amount of the width or more gives poison.
    ShRUI(name = "arith.shrui", traits(Pure), fold = folds::shr_unsigned);
    /// Shifts right, filling with the sign. An amount of the width or more gives poison.
    ShRSI(name = "arith.shrsi", traits(Pure), fold = folds::shr_signed);
}

binary_ops! {
    "$lhs `,` $rhs attr-dict `:` type($result)",
    {},

    /// Divides unsigned integers, rounding up. Dividing by zero is undefined.
    CeilDivUI(name = "arith.ceildivui", fold = folds::ceil_div_unsigned, interfaces(ConditionallySpeculatable));
    /// Divides signed integers, rounding up. Dividing by zero, or the smallest value by -1, is undefined.
    CeilDivSI(name = "arith.ceildivsi", fold = folds::ceil_div_signed, interfaces(ConditionallySpeculatable));
    /// Divides signed integers, rounding down. Dividing by zero, or the smallest value by -1, is undefined.
    FloorDivSI(name = "arith.floordivsi", fold = folds::floor_div_signed, interfaces(ConditionallySpeculatable));
    /// The remainder of `arith.divui`.
    RemUI(name = "arith.remui", fold = folds::rem_unsigned, interfaces(ConditionallySpeculatable));
    /// The remainder of `arith.divsi`, which has the sign of the dividend.
    RemSI(name = "arith.remsi", fold = folds::rem_signed, interfaces(ConditionallySpeculatable));
    /// The bits set in both integers.
    AndI(name = "arith.andi", traits(Pure, Commutative, Idempotent), fold = folds::and,
        canonicalize(BitwiseOfExtensions::<AndIOp>::NEW));
    /// The bits set in either integer.
    OrI(name = "arith.ori", traits(Pure, Commutative, Idempotent), fold = folds::or,
        canonicalize(BitwiseOfExtensions::<OrIOp>::NEW));
    /// The bits set in exactly one of the integers.
    XOrI(name = "arith.xori", traits(Pure, Commutative), fold = folds::xor,
        canonicalize(BitwiseOfExtensions::<XOrIOp>::NEW, InvertComparison));
    /// The larger of two signed integers.
    MaxSI(name = "arith.maxsi", traits(Pure, Commutative), fold = folds::max_signed);
    /// The larger of two unsigned integers.
    MaxUI(name = "arith.maxui", traits(Pure, Commutative), fold = folds::max_unsigned);
    /// The smaller of two signed integers.
    MinSI(name = "arith.minsi", traits(Pure, Commutative), fold = folds::min_signed);
    /// The smaller of two unsigned integers.
    MinUI(name = "arith.minui", traits(Pure, Commutative), fold = folds::min_unsigned);
}

/// A division may run early only if its divisor is a constant with which it cannot trap.
macro_rules! safe_divisors {
    ($($($op:ident)* => $safe:expr;)*) => {$($(
        impl ConditionallySpeculatable for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                uniform::<Int>(ir, self.rhs(ir).constant(ir)).is_some_and($safe)
            }
        }
    )*)*};
}

safe_divisors! {
    DivUIOp CeilDivUIOp RemUIOp => |divisor| !divisor.is_zero();
    DivSIOp CeilDivSIOp FloorDivSIOp RemSIOp => |divisor| !divisor.is_zero() && !divisor.is_all_ones();
}

impl NameValues for MulIOp {
    /// Names a constant multiple of the vector scale like `%c4_vscale`.
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        let (lhs, rhs, result) = (self.lhs(ir), self.rhs(ir), self.result(ir));
        let is_scale = |value: Value| value.defining_op(ir).is_some_and(|op| op.name(ir) == "vector.vscale");
        let factor = |scale, factor: Value| is_scale(scale).then(|| factor.constant_i64(ir))?;
        if result.ty(ir) == Type::INDEX
            && let Some(factor) = factor(lhs, rhs).or_else(|| factor(rhs, lhs))
        {
            names.set(result, format!("c{factor}_vscale"));
        }
    }
}

/// Adds two unsigned integers, and says whether the sum wrapped.
#[derive(Op)]
#[op(name = "arith.addui_extended", traits(Pure, Commutative, Elementwise), fold = folds::add_extended,
     format = "$lhs `,` $rhs attr-dict `:` type($sum) `,` type($overflow)",
     canonicalize(UnusedSecondResult::<AddUIExtendedOp>::NEW))]
pub struct AddUIExtended {
    lhs: Operand<IntegerLike>,
    #[type_of(lhs)]
    rhs: Operand<IntegerLike>,
    #[type_of(lhs)]
    sum: Output<IntegerLike>,
    #[type_of(lhs, via = bool_like)]
    overflow: Output<BoolLike>,
}

macro_rules! extended_products {
    ($($(#[$doc:meta])* $op:ident($($options:tt)*);)*) => {$(
        $(#[$doc])*
        #[derive(Op)]
        #[op(traits(Pure, Commutative, Elementwise, SameOperandsAndResultType),
             format = "$lhs `,` $rhs attr-dict `:` type($lhs)", $($options)*)]
        pub struct $op {
            lhs: Operand<IntegerLike>,
            rhs: Operand<IntegerLike>,
            low: Output<IntegerLike>,
            high: Output<IntegerLike>,
        }
    )*};
}

extended_products! {
    /// Both halves of the product of two signed integers.
    MulSIExtended(name = "arith.mulsi_extended", fold = folds::mul_extended_signed,
        canonicalize(UnusedSecondResult::<MulSIExtendedOp>::NEW));
    /// Both halves of the product of two unsigned integers.
    MulUIExtended(name = "arith.mului_extended", fold = folds::mul_extended_unsigned,
        canonicalize(UnusedSecondResult::<MulUIExtendedOp>::NEW));
}
