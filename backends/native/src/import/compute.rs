//! Ops on numbers and vectors whose rule takes more than a line.

use terrace_ir::Result;
use terrace_ir::def::Flags;
use terrace_llvm::{self as llvm, FastMath, FloatPredicate, IntPredicate};

use super::Importer;
use crate::lower::*;

impl Importer<'_, '_> {
    pub(super) fn int(&mut self, op: IntOp) -> Result<()> {
        self.compute(|b, [x, y], _| b.int(op, x, y))
    }

    pub(super) fn float(&mut self, op: FloatOp) -> Result<()> {
        self.compute(|b, [x, y], _| b.float(op, x, y))
    }

    /// A minimum or a maximum, which is `plain` if neither NaNs nor the signs of zeros matter.
    pub(super) fn extreme(&mut self, exact: FloatOp, plain: FloatOp) -> Result<()> {
        let orders_zeros = matches!(exact, FloatOp::Minimum | FloatOp::Maximum)
            && !llvm::fastmath_of(self.ir, self.op).contains(FastMath::Nsz);
        self.float(if llvm::fastmath_of(self.ir, self.op).contains(FastMath::Nnan) && !orders_zeros {
            plain
        } else {
            exact
        })
    }

    pub(super) fn block_address(&mut self, op: llvm::BlockAddressOp) -> Result<()> {
        let number = crate::module::block_address(self.ir, op.block_addr(self.ir).tag(self.ir));
        self.compute(|b, [], ty| b.ints(ty, number))
    }

    pub(super) fn mask_pointer(&mut self) -> Result<()> {
        let [pointer, mask] = self.operands()?;
        if mask.ty != pointer.ty {
            return Err(self.unsupported("a mask that is not as wide as its pointer"));
        }
        self.int(IntOp::And)
    }

    pub(super) fn split_exponent(&mut self) -> Result<()> {
        let [x] = self.operands()?;
        match self.leaf_types([self.result_type()])?[..] {
            [fraction, exponent] if fraction == x.ty && exponent == x.ty.with_int(exponent.bits()) => {
                let results = self.b.split_exponent(x, exponent);
                self.define_leaves(results)
            }
            _ => Err(self.op.error(self.ir, "must give a struct of its operand's type and as many integers")),
        }
    }

    /// Extracts lanes of the first operand from `position` on, or `inserts` the second operand there.
    pub(super) fn lanes_at(&mut self, position: i64, inserts: bool) -> Result<()> {
        let [whole] = self.operands()?;
        let part = if inserts { self.operands::<2>()?[1].ty } else { self.leaf_type(self.result_type())? };
        let start = usize::try_from(position).ok().filter(|start| start + part.count() <= whole.ty.count());
        let start = start.ok_or_else(|| self.op.error(self.ir, "reaches outside its vector"))?;
        match inserts {
            true => self.compute(|b, [whole, part], _| b.replace_lanes(whole, start, part)),
            false => self.compute(|b, [whole], _| b.subvector(whole, start, part.count())),
        }
    }

    pub(super) fn with_overflow(&mut self, op: IntOp, signed: bool) -> Result<()> {
        let [x, y] = self.operands()?;
        let results = self.b.with_overflow(op, signed, x, y);
        self.define_leaves(results)
    }

    /// Rounds to a whole number, of the operand's type or an integer type.
    pub(super) fn round(&mut self, rounding: Rounding) -> Result<()> {
        self.compute(|b, [x], ty| {
            let whole = b.round(rounding, x);
            if ty == x.ty { whole } else { b.float_to_int(whole, ty, true) }
        })
    }

    pub(super) fn math<const N: usize>(&mut self, name: &str) -> Result<()> {
        self.compute::<N>(|b, operands, _| b.math(name, operands))
    }

    pub(super) fn sine_and_cosine(&mut self) -> Result<()> {
        let angle = self.operands::<1>()?;
        let results = ["sin", "cos"].map(|name| self.b.math(name, angle));
        self.define_leaves(results)
    }

    pub(super) fn classify(&mut self, classes: i32) -> Result<()> {
        self.compute(|b, [x], _| b.is_in_classes(x, classes as u32))
    }

    pub(super) fn compare(&mut self, predicate: IntPredicate) -> Result<()> {
        let cond = match predicate {
            IntPredicate::Eq => IntCond::Eq,
            IntPredicate::Ne => IntCond::Ne,
            IntPredicate::Slt => IntCond::Slt,
            IntPredicate::Sle => IntCond::Sle,
            IntPredicate::Sgt => IntCond::Sgt,
            IntPredicate::Sge => IntCond::Sge,
            IntPredicate::Ult => IntCond::Ult,
            IntPredicate::Ule => IntCond::Ule,
            IntPredicate::Ugt => IntCond::Ugt,
            IntPredicate::Uge => IntCond::Uge,
        };
        self.compute(|b, [x, y], _| b.compare(cond, x, y))
    }

    pub(super) fn compare_floats(&mut self, predicate: FloatPredicate) -> Result<()> {
        let cond = match predicate {
            FloatPredicate::False => return self.compute(|b, [], ty| b.zero(ty)),
            FloatPredicate::True => return self.compute(|b, [], ty| b.ints(ty, 1)),
            FloatPredicate::Oeq => FloatCond::Oeq,
            FloatPredicate::Ogt => FloatCond::Ogt,
            FloatPredicate::Oge => FloatCond::Oge,
            FloatPredicate::Olt => FloatCond::Olt,
            FloatPredicate::Ole => FloatCond::Ole,
            FloatPredicate::One => FloatCond::One,
            FloatPredicate::Ord => FloatCond::Ord,
            FloatPredicate::Ueq => FloatCond::Ueq,
            FloatPredicate::Ugt => FloatCond::Ugt,
            FloatPredicate::Uge => FloatCond::Uge,
            FloatPredicate::Ult => FloatCond::Ult,
            FloatPredicate::Ule => FloatCond::Ule,
            FloatPredicate::Une => FloatCond::Une,
            FloatPredicate::Uno => FloatCond::Uno,
        };
        self.compute(|b, [x, y], _| b.compare_floats(cond, x, y))
    }

    pub(super) fn shuffle(&mut self, mask: &[i32]) -> Result<()> {
        let picks: Vec<Option<usize>> = mask.iter().map(|&lane| usize::try_from(lane).ok()).collect();
        self.compute(|b, [x, y], _| b.shuffle(x, y, &picks))
    }

    pub(super) fn reduce_ints(&mut self, op: IntOp) -> Result<()> {
        self.compute(|b, [vector], _| b.reduce_ints(op, vector))
    }

    pub(super) fn reduce_floats(&mut self, op: FloatOp) -> Result<()> {
        self.compute(|b, [vector], _| b.reduce(vector, |b, x, y| b.float(op, x, y)))
    }

    pub(super) fn accumulate(&mut self, op: FloatOp, flags: Flags<FastMath>) -> Result<()> {
        self.compute(|b, [start, vector], _| {
            if !flags.contains(FastMath::Reassoc) {
                return b.reduce_in_order(start, vector, |b, x, y| b.float(op, x, y));
            }
            let total = b.reduce(vector, |b, x, y| b.float(op, x, y));
            b.float(op, start, total)
        })
    }
}
