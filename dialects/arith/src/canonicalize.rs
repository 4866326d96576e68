//! The simplifications of `arith` that need new ops. Those that merge two ops drop their promises not to wrap.

use std::marker::PhantomData;

use terrace_ir::numeric::Int;
use terrace_ir::numeric::Signedness::{self, Unsigned};
use terrace_ir::prelude::*;

use crate::casts::{extension_of, width};
use crate::elementwise::uniform;
use crate::{
    AddIOp, AddUIExtendedOp, AndIOp, CmpFOp, CmpIOp, ExtSIOp, IndexCastOp, IntPredicate, MulIOp, NegFOp, SIToFPOp,
    SelectOp, SubIOp, TruncFOp, TruncIOp, UIToFPOp, XOrIOp,
};

/// Declares patterns that are generic over the op that they start from.
macro_rules! generic_patterns {
    ($($(#[$doc:meta])* $name:ident;)*) => {$(
        $(#[$doc])*
        pub(crate) struct $name<T>(PhantomData<fn() -> T>);

        impl<T> $name<T> {
            pub(crate) const NEW: Self = Self(PhantomData);
        }
    )*};
}

generic_patterns! {
    /// Turns two sums or differences with constants, such as `(c1 - x) + c2`, into one.
    MergeOffsets;
    /// Turns `ext(a) op ext(b)` into `ext(a op b)` for a bitwise op, which treats the added bits as it does the top one.
    BitwiseOfExtensions;
    /// Turns an extended sum or product whose second result is unused into a plain one.
    UnusedSecondResult;
    /// Turns `-a * -b` into `a * b`, and the same for a quotient.
    CancelNegations;
    /// Widens or casts the input of an extension directly.
    MergeExtensions;
}

fn int_constant(ir: &Ir, value: Value) -> Option<Int> {
    uniform(ir, value.constant(ir))
}

/// `value` as a constant of the type of `like`.
fn attr_like(ir: &Ir, like: Value, value: &Int) -> Result<Attr, Declined> {
    let ty = like.ty(ir);
    Ok(Attr::from_int(ir, ty.element(ir), value).broadcast(ir, ty).ok_or("the shape is dynamic")?)
}

/// `value + offset`, or `offset - value` if `negated`.
struct Offset {
    value: Value,
    negated: bool,
    offset: Int,
}

impl Offset {
    fn of(ir: &Ir, op: Op) -> Option<Self> {
        let subtracts = op.is::<SubIOp>(ir);
        if !subtracts && !op.is::<AddIOp>(ir) {
            return None;
        }
        let (lhs, rhs) = (op.operand(ir, 0), op.operand(ir, 1));
        match int_constant(ir, rhs) {
            Some(offset) => {
                Some(Self { value: lhs, negated: false, offset: if subtracts { offset.neg() } else { offset } })
            }
            None => Some(Self { value: rhs, negated: subtracts, offset: int_constant(ir, lhs)? }),
        }
    }
}

impl<T: OpView> Pattern for MergeOffsets<T> {
    type Root = T;
    /// The value, whether it is negated, and the offset.
    type Match = (Value, bool, Attr);

    fn find(&self, ir: &Ir, root: T) -> Result<Self::Match, Declined> {
        let outer = Offset::of(ir, root.op()).ok_or("no operand is a constant")?;
        let inner =
            outer.value.defining_op(ir).and_then(|op| Offset::of(ir, op)).ok_or("it offsets no other offset")?;
        require(inner.value != outer.value, "the ops form a cycle")?;
        let offset = if outer.negated { outer.offset.sub(&inner.offset) } else { outer.offset.add(&inner.offset) };
        Ok((inner.value, outer.negated != inner.negated, attr_like(ir, inner.value, &offset)?))
    }

    fn apply(&self, b: &mut Builder, root: T, (value, negated, offset): Self::Match) -> Result<()> {
        let offset = crate::constant(b, offset);
        let merged = if negated { crate::subi(b, offset, value) } else { crate::addi(b, value, offset) };
        b.replace_op(root.op(), &[merged]);
        Ok(())
    }
}

rewrite! {
    /// Turns `(x * c1) * c2` into `x * (c1 * c2)`.
    pub(crate) MergeFactors: MulIOp(MulIOp(x, const c1: Int), const c2: Int)
        if let Ok(factor) = attr_like(ir, x, &c1.mul(&c2))
        => crate::muli(b, x, crate::constant(b, factor));

    /// Turns `x + y * -1` into `x - y`.
    pub(crate) AddOfNegation: AddIOp(x, MulIOp(y, -1)) => crate::subi(b, x, y);

    /// Tests two integers for equality before they are extended.
    pub(crate) EqualityOfExtensions: cmp @ CmpIOp(..) { predicate: IntPredicate::Eq | IntPredicate::Ne }
        if let Ok((narrow, _)) = extended_operands(ir, *cmp)
        => b.set_operands(*cmp, &narrow);

    /// Extends less far in place of truncating an extension.
    pub(crate) TruncationOfExtension: TruncIOp(wide) { out }
        if let Some((narrow, signedness)) = extension_of(ir, wide) && width(ir, narrow.ty(ir)) < width(ir, out.ty(ir))
        => crate::cast_int(b, narrow, out.ty(b), signedness);
}

/// The inputs of the two operands of `op`, if those are the same extension from the same type.
fn extended_operands(ir: &Ir, op: Op) -> Result<([Value; 2], Signedness), Declined> {
    let extension = |position| extension_of(ir, op.operand(ir, position)).ok_or("an operand is no extension");
    let ((lhs, left_kind), (rhs, right_kind)) = (extension(0)?, extension(1)?);
    require(left_kind == right_kind && lhs.ty(ir) == rhs.ty(ir), "the extensions differ")?;
    Ok(([lhs, rhs], left_kind))
}

impl<T: OpView> Pattern for BitwiseOfExtensions<T> {
    type Root = T;
    type Match = ([Value; 2], Signedness);

    fn find(&self, ir: &Ir, root: T) -> Result<Self::Match, Declined> {
        extended_operands(ir, root.op())
    }

    fn apply(&self, b: &mut Builder, root: T, ([lhs, rhs], signedness): Self::Match) -> Result<()> {
        let op = root.op();
        let narrow = match (op.is::<AndIOp>(b), op.is::<XOrIOp>(b)) {
            (true, _) => crate::andi(b, lhs, rhs),
            (_, true) => crate::xori(b, lhs, rhs),
            _ => crate::ori(b, lhs, rhs),
        };
        let wide = crate::cast_int(b, narrow, op.result_at(b, 0).ty(b), signedness);
        b.replace_op(op, &[wide]);
        Ok(())
    }
}

/// The value of which `xor` flips every bit.
fn complemented(ir: &Ir, xor: XOrIOp) -> Option<Value> {
    int_constant(ir, xor.rhs(ir))?.is_all_ones().then(|| xor.lhs(ir))
}

/// Turns the negation of a comparison into the opposite comparison.
pub(crate) struct InvertComparison;

impl Pattern for InvertComparison {
    type Root = XOrIOp;
    type Match = Op;

    fn find(&self, ir: &Ir, xor: XOrIOp) -> Result<Op, Declined> {
        let negated = complemented(ir, xor).and_then(|value| value.defining_op(ir));
        Ok(negated.filter(|op| op.is::<CmpIOp>(ir) || op.is::<CmpFOp>(ir)).ok_or("it negates no comparison")?)
    }

    fn apply(&self, b: &mut Builder, xor: XOrIOp, comparison: Op) -> Result<()> {
        let copy = b.copy(comparison, &mut Mapping::default());
        if let Some(cmp) = copy.cast::<CmpIOp>(b) {
            let inverted = cmp.predicate(b).inverted();
            cmp.set_predicate(b, inverted);
        } else if let Some(cmp) = copy.cast::<CmpFOp>(b) {
            let inverted = cmp.predicate(b).inverted();
            cmp.set_predicate(b, inverted);
        }
        b.replace_op_with(xor.op(), copy);
        Ok(())
    }
}

impl<T: OpView> Pattern for UnusedSecondResult<T> {
    type Root = T;
    type Match = ();

    fn find(&self, ir: &Ir, root: T) -> Result<(), Declined> {
        require(root.op().result_at(ir, 1).is_unused(ir), "the second result is used")
    }

    fn apply(&self, b: &mut Builder, root: T, (): ()) -> Result<()> {
        let op = root.op();
        let (lhs, rhs) = (op.operand(b, 0), op.operand(b, 1));
        let plain = if op.is::<AddUIExtendedOp>(b) { crate::addi(b, lhs, rhs) } else { crate::muli(b, lhs, rhs) };
        let first = op.result_at(b, 0);
        b.replace_all_uses(first, plain);
        b.erase_op(op);
        Ok(())
    }
}

impl<T: OpView> Pattern for CancelNegations<T> {
    type Root = T;
    type Match = [Value; 2];

    fn find(&self, ir: &Ir, root: T) -> Result<Self::Match, Declined> {
        let negation = |side| root.op().operand(ir, side).defined_by::<NegFOp>(ir).ok_or("an operand is no negation");
        Ok([negation(0)?.operand(ir), negation(1)?.operand(ir)])
    }

    fn apply(&self, b: &mut Builder, root: T, operands: Self::Match) -> Result<()> {
        b.set_operands(root.op(), &operands);
        Ok(())
    }
}

impl<T: OpView> Pattern for MergeExtensions<T> {
    type Root = T;
    type Match = (Value, Signedness);

    fn find(&self, ir: &Ir, root: T) -> Result<Self::Match, Declined> {
        let op = root.op();
        let (narrow, inner) = extension_of(ir, op.operand(ir, 0)).ok_or("the input is no extension")?;
        // After an extension with zeros the top bit is clear, so that either extension adds more zeros.
        require(
            inner == Unsigned || op.is::<ExtSIOp>(ir) || op.is::<IndexCastOp>(ir),
            "zeros follow copies of the sign",
        )?;
        Ok((narrow, inner))
    }

    fn apply(&self, b: &mut Builder, root: T, (narrow, signedness): Self::Match) -> Result<()> {
        let cast = crate::cast_int(b, narrow, root.op().result_at(b, 0).ty(b), signedness);
        b.replace_op(root.op(), &[cast]);
        Ok(())
    }
}

/// Converts an integer straight to the narrow float, where the conversion to the wide one cannot change the outcome: it
/// is exact, or rounds only numbers that are infinite in the narrow format.
pub(crate) struct ConvertDirectly;

impl Pattern for ConvertDirectly {
    type Root = TruncFOp;
    type Match = Op;

    fn find(&self, ir: &Ir, trunc: TruncFOp) -> Result<Op, Declined> {
        let converts = |op: &Op| op.is::<SIToFPOp>(ir) || op.is::<UIToFPOp>(ir);
        let first = trunc.input(ir).defining_op(ir).filter(converts).ok_or("the input is no converted integer")?;
        require(trunc.rounding(ir).is_none(), "it rounds in its own way")?;
        let [wide, narrow] = [trunc.input(ir), trunc.out(ir)].map(|value| value.ty(ir).element(ir).float_format(ir));
        let (wide, narrow) = wide.zip(narrow).ok_or("a format is not known")?;
        require(wide.has_infinity() && narrow.has_infinity(), "a format saturates")?;
        // Numbers of the narrow format are below two to this power.
        let range = 1 << (narrow.exponent_bits() - 1);
        let bits = first.operand(ir, 0).ty(ir).element(ir).bit_width(ir).unwrap_or(u32::MAX);
        require(bits.min(range) <= wide.precision(), "it would round once where it rounded twice").map(|()| first)
    }

    fn apply(&self, b: &mut Builder, trunc: TruncFOp, first: Op) -> Result<()> {
        let mut state = OpState::of(b, first);
        state.types[0] = trunc.out(b).ty(b);
        let direct = b.create(state);
        b.replace_op_with(trunc.op(), direct);
        Ok(())
    }
}

/// Swaps the choices in place of negating the condition, and looks through a choice on the same condition.
pub(crate) struct SimplifyChoice;

impl Pattern for SimplifyChoice {
    type Root = SelectOp;
    type Match = [Value; 3];

    fn find(&self, ir: &Ir, select: SelectOp) -> Result<Self::Match, Declined> {
        let (condition, yes, no) = (select.condition(ir), select.true_value(ir), select.false_value(ir));
        let nested = |value: Value| value.defined_by::<SelectOp>(ir).filter(|inner| inner.condition(ir) == condition);
        let operands = match condition.defined_by(ir).and_then(|xor| complemented(ir, xor)) {
            Some(plain) => [plain, no, yes],
            None => [
                condition,
                nested(yes).map_or(yes, |it| it.true_value(ir)),
                nested(no).map_or(no, |it| it.false_value(ir)),
            ],
        };
        require(operands != [condition, yes, no], "the condition is neither negated nor repeated")?;
        Ok(operands)
    }

    fn apply(&self, b: &mut Builder, select: SelectOp, operands: Self::Match) -> Result<()> {
        b.set_operands(select.op(), &operands);
        Ok(())
    }
}

/// Turns a choice between the integers one and zero into an extension of the condition or of its negation.
pub(crate) struct SelectOfBits;

impl Pattern for SelectOfBits {
    type Root = SelectOp;
    /// Whether the condition is negated.
    type Match = bool;

    fn find(&self, ir: &Ir, select: SelectOp) -> Result<bool, Declined> {
        require(select.result(ir).ty(ir).is_signless_int(ir), "the result is no integer")?;
        let bit = |value| int_constant(ir, value).and_then(|int| int.to_u64());
        match (bit(select.true_value(ir)), bit(select.false_value(ir))) {
            (Some(1), Some(0)) => Ok(false),
            (Some(0), Some(1)) => Ok(true),
            _ => Err("the choices are not one and zero".into()),
        }
    }

    fn apply(&self, b: &mut Builder, select: SelectOp, negated: bool) -> Result<()> {
        let condition = select.condition(b);
        let bit = if negated { crate::xori(b, condition, true) } else { condition };
        let extended = crate::cast_int(b, bit, select.result(b).ty(b), Unsigned);
        b.replace_op(select.op(), &[extended]);
        Ok(())
    }
}
