//! The comparison of two indices.

use std::cmp::Ordering;

use terrace_arith::IntPredicate;
use terrace_ir::prelude::*;

use crate::{NARROW, SubOp};

/// A comparison of indices. `S` stands for signed and `U` for unsigned.
#[derive(Enum, Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[attribute(name = "index.cmp_predicate", storage = i32, format = "$value")]
#[allow(missing_docs, reason = "the cases are the usual abbreviations")]
pub enum Predicate {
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

impl From<Predicate> for IntPredicate {
    fn from(predicate: Predicate) -> Self {
        Self::from_bits(predicate.bits()).expect("the two list the same cases")
    }
}

/// Compares two indices.
#[derive(Op)]
#[op(
    name = "index.cmp",
    traits(Pure),
    format = "`` $pred `(` $lhs `,` $rhs `)` attr-dict",
    fold,
    canonicalize(DifferenceAgainstZero)
)]
pub struct Cmp {
    pred: Predicate,
    lhs: Operand<Index>,
    rhs: Operand<Index>,
    result: Output<I1>,
}

impl Fold for CmpOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let predicate = IntPredicate::from(self.pred(ir));
        if self.lhs(ir) == self.rhs(ir) {
            return Some(Attr::bool(predicate.accepts(Ordering::Equal)).into());
        }
        let (lhs, rhs) = (constants[0]?.as_int(ir)?, constants[1]?.as_int(ir)?);
        let holds = predicate.evaluate(&lhs, &rhs);
        (holds == predicate.evaluate(&lhs.zext(NARROW), &rhs.zext(NARROW))).then(|| Attr::bool(holds).into())
    }
}

/// Turns `a - b == 0` into `a == b`, and the same for `!=`. Orderings are left alone: the difference may wrap.
struct DifferenceAgainstZero;

impl Pattern for DifferenceAgainstZero {
    type Root = CmpOp;
    type Match = SubOp;

    fn find(&self, ir: &Ir, cmp: CmpOp) -> Result<SubOp, Declined> {
        require(matches!(cmp.pred(ir), Predicate::Eq | Predicate::Ne), "it is an ordering")?;
        let difference = |a: Value, b: Value| a.defined_by(ir).filter(|_| b.constant_i64(ir) == Some(0));
        let (lhs, rhs) = (cmp.lhs(ir), cmp.rhs(ir));
        Ok(difference(lhs, rhs).or_else(|| difference(rhs, lhs)).ok_or("no difference is compared with zero")?)
    }

    fn apply(&self, b: &mut Builder, cmp: CmpOp, sub: SubOp) -> Result<()> {
        let operands = [sub.lhs(b), sub.rhs(b)];
        b.set_operands(cmp.op(), &operands);
        Ok(())
    }
}
