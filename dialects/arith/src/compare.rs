//! Comparisons, and the choice between two values.

use std::cmp::Ordering;

use terrace_ir::numeric::{Float, Int};
use terrace_ir::prelude::*;

use crate::canonicalize::{EqualityOfExtensions, SelectOfBits, SimplifyChoice};
use crate::casts::extension_of;
use crate::elementwise::{self, uniform};
use crate::{FastMath, FloatPredicate, IntPredicate};

/// Compares two integers.
#[derive(Op)]
#[op(
    name = "arith.cmpi",
    traits(Pure, Elementwise, SameTypeOperands),
    fold,
    canonicalize(EqualityOfExtensions),
    format = "$predicate `,` $lhs `,` $rhs attr-dict `:` type($lhs)"
)]
pub struct CmpI {
    predicate: IntPredicate,
    lhs: Operand<IntegerLike>,
    rhs: Operand<IntegerLike>,
    #[type_of(lhs, via = bool_like)]
    result: Output<BoolLike>,
}

fn truth(ir: &Ir, result: Value, holds: bool) -> Option<Folded> {
    Attr::bool(holds).broadcast(ir, result.ty(ir)).map(Folded::Attr)
}

impl Fold for CmpIOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (predicate, lhs, rhs, result) = (self.predicate(ir), self.lhs(ir), self.rhs(ir), self.result(ir));
        if lhs == rhs {
            return truth(ir, result, predicate.accepts(Ordering::Equal));
        }
        if predicate == IntPredicate::Ne && constants[1].is_some_and(|attr| attr.is_zero(ir)) {
            let narrow = extension_of(ir, lhs).map_or(lhs, |(narrow, _)| narrow);
            if narrow.ty(ir) == result.ty(ir) {
                return Some(narrow.into());
            }
        }
        if constants[0].is_some() && constants[1].is_none() {
            return Some(Folded::InPlace(Box::new(move |ir| {
                ir.set_operands(self.op(), &[rhs, lhs]);
                self.set_predicate(ir, predicate.swapped());
            })));
        }
        elementwise::fold(ir, self.op(), constants, |[a, b]| Some(predicate.evaluate(&a, &b)))
    }
}

/// Compares two floats.
#[derive(Op)]
#[op(
    name = "arith.cmpf",
    traits(Pure, Elementwise, SameTypeOperands),
    fold,
    format = "$predicate `,` $lhs `,` $rhs (`fastmath` `` $fastmath^)? attr-dict `:` type($lhs)"
)]
pub struct CmpF {
    predicate: FloatPredicate,
    lhs: Operand<FloatLike>,
    rhs: Operand<FloatLike>,
    #[attr(default)]
    fastmath: Flags<FastMath>,
    #[type_of(lhs, via = bool_like)]
    result: Output<BoolLike>,
}

impl Fold for CmpFOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let predicate = self.predicate(ir);
        let has_nan = constants.iter().any(|&constant| uniform(ir, constant).is_some_and(Float::is_nan));
        if has_nan || matches!(predicate, FloatPredicate::True | FloatPredicate::False) {
            return truth(ir, self.result(ir), predicate.accepts(None));
        }
        elementwise::fold(ir, self.op(), constants, |[a, b]| Some(predicate.evaluate(a, b)))
    }
}

/// Chooses one of two values, as a whole or element by element. Poison in what is not chosen does no harm.
#[derive(Op)]
#[op(
    name = "arith.select",
    traits(Pure, Elementwise),
    verify,
    fold,
    canonicalize(SimplifyChoice, SelectOfBits),
    format = "$condition `,` $true_value `,` $false_value attr-dict `:` custom<SelectTypes>(type($condition), type($result))"
)]
pub struct Select {
    condition: Operand<BoolLike>,
    true_value: Operand,
    #[type_of(true_value)]
    false_value: Operand,
    #[type_of(true_value)]
    result: Output,
}

/// The type of the result, after that of the condition unless it is `i1`.
struct SelectTypes;

impl Directive for SelectTypes {
    fn parse(parser: &mut Parser, args: &mut Bindings) -> Result<()> {
        let first = parser.ty()?;
        let (condition, result) = if parser.eat(",") { (first, parser.ty()?) } else { (Type::I1, first) };
        args.set_types(0, [condition]);
        args.set_types(1, [result]);
        Ok(())
    }

    fn print(printer: &mut Printer, args: &Arguments) {
        printer.types(args.ty(0).filter(|&condition| condition != Type::I1).into_iter().chain(args.ty(1)));
    }
}

impl Verify for SelectOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (condition, result) = (self.condition(ir).ty(ir), self.result(ir).ty(ir));
        let fits = condition == Type::I1 || condition == result.with_element(ir, Type::I1);
        let (condition, result) = (condition.display(ir), result.display(ir));
        ensure!(ir, self, fits, "expects a condition of `i1` or of the shape of `{result}`, found `{condition}`");
        Ok(())
    }
}

impl Fold for SelectOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (condition, yes, no) = (self.condition(ir), self.true_value(ir), self.false_value(ir));
        let is_poison = |position: usize| constants[position].is_some_and(|attr| terrace_ub::is_poison(ir, attr));
        let bit = |position: usize| uniform::<bool>(ir, constants[position]);
        if yes == no || bit(0) == Some(true) || is_poison(2) {
            return Some(yes.into());
        }
        if bit(0) == Some(false) || is_poison(1) {
            return Some(no.into());
        }
        if condition.ty(ir) == yes.ty(ir) && bit(1) == Some(true) && bit(2) == Some(false) {
            return Some(condition.into());
        }
        // When the two choices are equal, it does not matter which is taken.
        if let Some(compare) = condition.defined_by::<CmpIOp>(ir)
            && [[yes, no], [no, yes]].contains(&[compare.lhs(ir), compare.rhs(ir)])
        {
            match compare.predicate(ir) {
                IntPredicate::Eq => return Some(no.into()),
                IntPredicate::Ne => return Some(yes.into()),
                _ => {}
            }
        }
        elementwise::fold(ir, self.op(), constants, |[bit, yes, no]: [Int; 3]| {
            Some(if bit.is_one() { yes } else { no })
        })
    }
}
