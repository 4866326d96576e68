//! Arithmetic, comparisons and selection, on scalars and lane by lane on vectors.

use terrace_ir::numeric::{Int, Signedness};
use terrace_ir::prelude::*;

use crate::syntax::{OverflowFlags, QuotedFloatPredicate, QuotedIntPredicate};
use crate::{Bools, Compatible, FastMath, FloatPredicate, Floats, IntPredicate, Ints, Overflow, Pointers};

/// Defines ops of two operands that differ in little but their names.
macro_rules! binary {
    ($class:ident, $format:literal, $fields:tt: $($(#[$meta:meta])* $schema:ident $name:literal;)*) => {
        $(binary!(@one $class, $format, $fields, $(#[$meta])* $schema $name);)*
    };
    (@one $class:ident, $format:literal, {$($field:tt)*}, $(#[$meta:meta])* $schema:ident $name:literal) => {
        #[derive(Op)]
        $(#[$meta])*
        #[op(name = $name, traits(SameOperandsAndResultType), format = $format)]
        pub struct $schema {
            lhs: Operand<$class>,
            rhs: Operand<$class>,
            result: Output<$class>,
            $($field)*
        }
    };
}

binary! {
    Ints, "$lhs `,` $rhs `` custom<OverflowFlags>($overflow) attr-dict `:` type($result)",
    { #[attr(name = "overflowFlags", default)] overflow: BareFlags<Overflow> }:
    /// Adds integers.
    #[op(traits(Pure, Commutative), fold)] Add "llvm.add";
    /// Subtracts integers.
    #[op(traits(Pure), fold)] Sub "llvm.sub";
    /// Multiplies integers.
    #[op(traits(Pure, Commutative), fold)] Mul "llvm.mul";
    /// Shifts left. A shift by the width or more gives poison.
    #[op(traits(Pure), fold)] Shl "llvm.shl";
}

binary! {
    Ints, "(`exact` $exact^)? $lhs `,` $rhs attr-dict `:` type($result)", { #[attr(name = "isExact")] exact: Flag }:
    /// Divides signed integers, rounding towards zero.
    #[op(traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))] SDiv "llvm.sdiv";
    /// Divides unsigned integers.
    #[op(traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))] UDiv "llvm.udiv";
    /// Shifts right, filling with zeros.
    #[op(traits(Pure))] LShr "llvm.lshr";
    /// Shifts right, filling with the sign.
    #[op(traits(Pure))] AShr "llvm.ashr";
}

binary! {
    Ints, "$lhs `,` $rhs attr-dict `:` type($result)", {}:
    /// The remainder of `llvm.sdiv`, with the sign of the dividend.
    #[op(traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))] SRem "llvm.srem";
    /// The remainder of `llvm.udiv`.
    #[op(traits(NoMemoryEffect), interfaces(ConditionallySpeculatable))] URem "llvm.urem";
    /// Bitwise and.
    #[op(traits(Pure), fold)] BitAnd "llvm.and";
    /// Bitwise exclusive or.
    #[op(traits(Pure), fold)] BitXor "llvm.xor";
}

binary! {
    Ints, "(`disjoint` $disjoint^)? $lhs `,` $rhs attr-dict `:` type($result)",
    { #[attr(name = "isDisjoint")] disjoint: Flag }:
    /// Bitwise or.
    #[op(traits(Pure), fold)] BitOr "llvm.or";
}

binary! {
    Floats, "$lhs `,` $rhs attr-dict `:` type($result)",
    { #[attr(name = "fastmathFlags", default)] fast_math: Flags<FastMath> }:
    /// Adds floats.
    #[op(traits(Pure))] FAdd "llvm.fadd";
    /// Subtracts floats.
    #[op(traits(Pure))] FSub "llvm.fsub";
    /// Multiplies floats.
    #[op(traits(Pure))] FMul "llvm.fmul";
    /// Divides floats.
    #[op(traits(Pure))] FDiv "llvm.fdiv";
    /// The remainder of floats, as C's `fmod`.
    #[op(traits(Pure))] FRem "llvm.frem";
}

/// The scalar constant `attr` at the width of `ty`, which need not be the attribute's own.
pub(crate) fn int_constant(ctx: &Context, attr: Option<Attr>, ty: Type) -> Option<Int> {
    Some(attr?.as_int(ctx)?.sext(ty.int_width(ctx)?))
}

/// Folds an op of two constants, and one whose right operand is `identity` or `absorbing`.
fn fold_binary(
    ir: &Ir,
    op: Op,
    constants: &[Option<Attr>],
    (identity, absorbing): (i64, Option<i64>),
    compute: fn(&Int, &Int) -> Option<Int>,
) -> Option<Folded> {
    let ty = op.result_at(ir, 0).ty(ir);
    let rhs = int_constant(ir, constants[1], ty)?;
    let is = |number| rhs == Int::from_i64(rhs.width(), number);
    match int_constant(ir, constants[0], ty) {
        Some(lhs) => Some(Attr::from_int(ir, ty, &compute(&lhs, &rhs)?).into()),
        None if is(identity) => Some(op.operand(ir, 0).into()),
        None => absorbing.is_some_and(is).then(|| op.operand(ir, 1).into()),
    }
}

macro_rules! folds {
    ($($op:ident $special:expr, $compute:expr;)*) => {$(
        impl Fold for $op {
            fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
                fold_binary(ir, self.op(), constants, $special, $compute)
            }
        }
    )*};
}

folds! {
    AddOp (0, None), |a, b| Some(a.add(b));
    SubOp (0, None), |a, b| Some(a.sub(b));
    MulOp (1, Some(0)), |a, b| Some(a.mul(b));
    ShlOp (0, None), |a, b| Some(a.shl(b.to_u64().filter(|&by| by < a.width().into())? as u32));
    BitAndOp (-1, Some(0)), |a, b| Some(a.and(b));
    BitOrOp (0, Some(-1)), |a, b| Some(a.or(b));
    BitXorOp (0, None), |a, b| Some(a.xor(b));
}

/// A division traps on zero, and a signed one also when it divides the least number by -1.
macro_rules! divisions {
    ($($op:ident $traps:expr;)*) => {$(
        impl ConditionallySpeculatable for $op {
            fn can_speculate(self, ir: &Ir) -> bool {
                let divisor = self.rhs(ir).constant(ir).map(|attr| attr.unsplat(ir));
                let divisor = int_constant(ir, divisor, self.rhs(ir).ty(ir).element(ir));
                divisor.is_some_and(|by| $traps.iter().all(|&trap| by != Int::from_i64(by.width(), trap)))
            }
        }
    )*};
}

divisions! { SDivOp [0, -1]; SRemOp [0, -1]; UDivOp [0]; URemOp [0]; }

/// Flips the sign of a float.
#[derive(Op)]
#[op(name = "llvm.fneg", traits(Pure, SameOperandsAndResultType), format = "$input attr-dict `:` type($result)")]
pub struct FNeg {
    input: Operand<Floats>,
    result: Output<Floats>,
    #[attr(name = "fastmathFlags", default)]
    fast_math: Flags<FastMath>,
}

/// Compares integers or pointers.
#[derive(Op)]
#[op(name = "llvm.icmp", traits(Pure, SameTypeOperands), fold)]
#[op(format = "custom<QuotedIntPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct ICmp {
    predicate: IntPredicate,
    lhs: Operand<Or<Ints, Pointers>>,
    rhs: Operand<Or<Ints, Pointers>>,
    #[type_of(lhs, via = bool_like)]
    result: Output<Bools>,
}

impl IntPredicate {
    /// Whether the predicate holds for two integers of one width.
    pub fn evaluate(self, lhs: &Int, rhs: &Int) -> bool {
        let is_signed = matches!(self, Self::Slt | Self::Sle | Self::Sgt | Self::Sge);
        let order = lhs.compare(rhs, if is_signed { Signedness::Signed } else { Signedness::Unsigned });
        match self {
            Self::Eq => order.is_eq(),
            Self::Ne => order.is_ne(),
            Self::Slt | Self::Ult => order.is_lt(),
            Self::Sle | Self::Ule => order.is_le(),
            Self::Sgt | Self::Ugt => order.is_gt(),
            Self::Sge | Self::Uge => order.is_ge(),
        }
    }
}

impl Fold for ICmpOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (ty, zero) = (self.lhs(ir).ty(ir), Int::from_i64(1, 0));
        let holds = if self.lhs(ir) == self.rhs(ir) {
            self.predicate(ir).evaluate(&zero, &zero)
        } else {
            self.predicate(ir).evaluate(&int_constant(ir, constants[0], ty)?, &int_constant(ir, constants[1], ty)?)
        };
        Some(Attr::bool(holds).broadcast(ir, self.result(ir).ty(ir))?.into())
    }
}

/// Compares floats.
#[derive(Op)]
#[op(name = "llvm.fcmp", traits(Pure, SameTypeOperands))]
#[op(format = "custom<QuotedFloatPredicate>($predicate) $lhs `,` $rhs attr-dict `:` type($lhs)")]
pub struct FCmp {
    predicate: FloatPredicate,
    lhs: Operand<Floats>,
    rhs: Operand<Floats>,
    #[type_of(lhs, via = bool_like)]
    result: Output<Bools>,
    #[attr(name = "fastmathFlags", default)]
    fast_math: Flags<FastMath>,
}

/// One of two values, as a whole or lane by lane.
#[derive(Op)]
#[op(name = "llvm.select", traits(Pure), fold, verify)]
#[op(format = "$condition `,` $if_true `,` $if_false attr-dict `:` type($condition) `,` type($result)")]
pub struct Select {
    condition: Operand<Bools>,
    if_true: Operand<Compatible>,
    #[type_of(if_true)]
    if_false: Operand<Compatible>,
    #[type_of(if_true)]
    result: Output<Compatible>,
    #[attr(name = "fastmathFlags", default)]
    fast_math: Flags<FastMath>,
}

impl Fold for SelectOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (if_true, if_false) = (self.if_true(ir), self.if_false(ir));
        let takes_first = if_true == if_false || constants[0]?.unsplat(ir).as_bool()?;
        Some(if takes_first { if_true } else { if_false }.into())
    }
}

impl Verify for SelectOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (condition, ty) = (self.condition(ir).ty(ir), self.result(ir).ty(ir));
        let fits = condition == Type::I1 || condition == ty.with_element(ir, Type::I1);
        ensure!(ir, self, fits, "cannot choose the lanes of `{}` by `{}`", ty.display(ir), condition.display(ir));
        Ok(())
    }
}

/// Its operand, or some fixed value if that is undefined or poison.
#[derive(Op)]
#[op(name = "llvm.freeze", traits(Pure, SameOperandsAndResultType), format = "$input attr-dict `:` type($input)")]
pub struct Freeze {
    input: Operand<Compatible>,
    result: Output<Compatible>,
}
