//! Ops that become one instruction together with those that define their operands.
//!
//! Those have been imported already. What they became is dead if nothing else uses it.

use terrace_ir::{Ir, Op, Result, Type, Value};
use terrace_llvm::{self as llvm, FastMath};

use super::Importer;
use crate::lower::*;

/// The op that defines `value`, if that has no other use and is in the block of `user`.
fn feeding(ir: &Ir, user: Op, value: Value) -> Option<Op> {
    value.defining_op(ir).filter(|op| value.single_use(ir).is_some() && op.parent_block(ir) == user.parent_block(ir))
}

/// The vector of which `value` is every second lane, and the first lane that it takes.
fn every_second_lane(ir: &Ir, value: Value) -> Option<(Value, i32)> {
    let shuffle = value.defined_by::<llvm::ShuffleVectorOp>(ir)?;
    let (source, mask) = (shuffle.operand(ir, 0), shuffle.mask(ir));
    let is_regular = (0..).zip(mask).all(|(at, &lane)| lane == mask[0] + 2 * at);
    (is_regular && source.ty(ir).element_count(ir)? == 2 * mask.len() as i64).then_some((source, *mask.first()?))
}

impl Importer<'_, '_> {
    /// Whether the builder has one instruction for a product and a sum of the op's type.
    fn has_fma(&self) -> bool {
        self.b.has_fma() && self.leaf_type(self.result_type()).is_ok_and(|ty| !ty.scalar.is_long())
    }

    /// A sum or difference of floats, which takes in a product if both ops have `contract`.
    pub(super) fn add_floats(&mut self, op: FloatOp) -> Result<()> {
        let (ir, sum) = (self.ir, self.op);
        let product = |at: usize| {
            let product = feeding(ir, sum, sum.operand(ir, at)).filter(|op| op.is::<llvm::FMulOp>(ir))?;
            [sum, product]
                .iter()
                .all(|&op| llvm::fastmath_of(ir, op).contains(FastMath::Contract))
                .then_some((at, product))
        };
        let Some((at, product)) = product(1).or_else(|| product(0)).filter(|_| self.has_fma()) else {
            return self.float(op);
        };
        let (x, y) = (self.val(product.operand(ir, 0))?, self.val(product.operand(ir, 1))?);
        let other = self.val(sum.operand(ir, 1 - at))?;
        let (x, other) = match (op, at) {
            (FloatOp::Add, _) => (x, other),
            (_, 0) => (x, self.b.negate(other)),
            _ => (self.b.negate(x), other),
        };
        let result = self.b.fma(x, y, other);
        self.define(result)
    }

    /// `x * y + z`, rounded once or twice as is faster.
    pub(super) fn multiply_add(&mut self) -> Result<()> {
        let has_fma = self.has_fma();
        self.compute(|b, [x, y, z], _| {
            if has_fma {
                return b.fma(x, y, z);
            }
            let product = b.float(FloatOp::Mul, x, y);
            b.float(FloatOp::Add, product, z)
        })
    }

    /// `-(x * y + z)` is `-x * y - z`, except that where the terms cancel the first is -0 and the second +0.
    pub(super) fn negate(&mut self) -> Result<()> {
        let (ir, negation) = (self.ir, self.op);
        let fused = feeding(ir, negation, negation.operand(ir, 0)).filter(|&op| {
            self.has_fma()
                && (op.is::<llvm::FmaOp>(ir) || op.is::<llvm::FMulAddOp>(ir))
                && (llvm::fastmath_of(ir, op).contains(FastMath::Nsz)
                    || llvm::fastmath_of(ir, negation).contains(FastMath::Nsz))
        });
        let Some(fused) = fused else { return self.compute(|b, [x], _| b.negate(x)) };
        let [x, y, z] = [0, 1, 2].map(|at| self.val(fused.operand(ir, at)));
        let (x, z) = (self.b.negate(x?), self.b.negate(z?));
        let result = self.b.fma(x, y?, z);
        self.define(result)
    }

    /// A sum of integers, which may be that of the even and the odd lanes of a widened product.
    pub(super) fn add(&mut self) -> Result<()> {
        let ir = self.ir;
        if self.result_type().is_vector(ir)
            && let [Some((a, first)), Some((b, second))] =
                [0, 1].map(|at| every_second_lane(ir, self.op.operand(ir, at)))
            && (a == b && matches!((first, second), (0, 1) | (1, 0)))
            && let Some(sums) = self.pair_sums(a)?
        {
            return self.define(sums);
        }
        self.int(IntOp::Add)
    }

    /// A product of integers, which may be `i64` lanes that were both extended in one way from at most 32 bits.
    pub(super) fn multiply(&mut self) -> Result<()> {
        let (ir, ty) = (self.ir, self.result_type());
        let extension = |at: usize| {
            let op = self
                .op
                .operand(ir, at)
                .defining_op(ir)
                .filter(|op| op.is::<llvm::SExtOp>(ir) || op.is::<llvm::ZExtOp>(ir))?;
            (op.operand(ir, 0).ty(ir).element(ir).int_width(ir)? <= 32).then(|| op.is::<llvm::SExtOp>(ir))
        };
        let is_wide = ty.is_vector(ir) && ty.element(ir) == Type::I64;
        if is_wide && let Some(signed) = extension(0).filter(|&it| extension(1) == Some(it)) {
            let [a, b] = self.operands()?;
            if let Some(product) = self.b.shortcut(Shortcut::LowHalvesProduct { signed, a, b }) {
                return self.define(product);
            }
        }
        self.int(IntOp::Mul)
    }

    pub(super) fn reduce_sum(&mut self) -> Result<()> {
        let terms = self.fewer_terms(self.op.operand(self.ir, 0), 1)?;
        let sum = self.b.reduce_ints(IntOp::Add, terms);
        self.define(sum)
    }

    /// A vector with the sum of `terms`, whose length is still a multiple of `unit`.
    pub(super) fn fewer_terms(&mut self, terms: Value, unit: usize) -> Result<Val> {
        match self.pair_sums(terms)?.filter(|sums| sums.ty.count().is_multiple_of(unit)) {
            Some(sums) => Ok(sums),
            None => self.val(terms),
        }
    }

    /// The sums of each two neighbouring `i32` lanes, if those are widened `i16`s or products of such.
    fn pair_sums(&mut self, value: Value) -> Result<Option<Val>> {
        let (ir, ty) = (self.ir, value.ty(self.ir));
        if ty.element(ir) != Type::I32 || !self.leaf_type(ty)?.count().is_multiple_of(2) {
            return Ok(None);
        }
        let factors = match value.defined_by::<llvm::MulOp>(ir) {
            Some(product) => self.as_i16(product.operand(ir, 0))?.zip(self.as_i16(product.operand(ir, 1))?),
            None => self.as_i16(value)?.map(|terms| (terms, self.b.ints(terms.ty, 1))),
        };
        Ok(factors.and_then(|(a, b)| self.b.shortcut(Shortcut::PairSums(a, b))))
    }

    /// The `i16` lanes whose extension with their signs is `value`, if it is evidently that.
    fn as_i16(&mut self, value: Value) -> Result<Option<Val>> {
        let (ir, wide) = (self.ir, self.val(value)?);
        let ty = wide.ty.with_int(16);
        if self.b.known_lanes(wide).is_some_and(|lanes| lanes.iter().all(|&lane| i16::try_from(lane as i32).is_ok())) {
            return Ok(Some(self.b.resize_int(wide, ty, false)));
        }
        let extension = value.defining_op(ir).filter(|op| op.is::<llvm::SExtOp>(ir) || op.is::<llvm::ZExtOp>(ir));
        let Some(extension) = extension else { return Ok(None) };
        let (narrow, signed) = (self.val(extension.operand(ir, 0))?, extension.is::<llvm::SExtOp>(ir));
        Ok((narrow.ty.bits() < 16 + u32::from(signed)).then(|| self.b.resize_int(narrow, ty, signed)))
    }
}
