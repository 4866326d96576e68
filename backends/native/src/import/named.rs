//! The intrinsics that have no op, which `llvm.call_intrinsic` names. Nothing has verified their types.

use terrace_ir::{Result, Type};
use terrace_llvm::{self as llvm, CallIntrinsicOp, Floats, Ints, PointerType};

use super::Importer;
use crate::lower::{self, *};

impl Importer<'_, '_> {
    pub(super) fn named_intrinsic(&mut self, op: CallIntrinsicOp) -> Result<()> {
        let (ir, full) = (self.ir, op.intrinsic(self.ir).as_str(self.ir));
        let name = full.strip_prefix("llvm.").unwrap_or(full).trim_start_matches("experimental.");
        // The types may follow the name.
        let is = |base: &str| name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        let types: Vec<Type> = op.arguments(ir).iter().map(|value| value.ty(ir)).collect();
        let constant = |at: usize| op.arguments(ir)[at].constant_i64(ir);
        let refusal = || format!("the intrinsic `{full}`, or these arguments of it");
        let Some(result) = op.result(ir).map(|result| result.ty(ir)) else {
            return if is("donothing") || is("sideeffect") { Ok(()) } else { Err(self.unsupported(&refusal())) };
        };
        let is_pointer = |ty: Type| ty.is::<PointerType>(ir);
        match types[..] {
            // The size is not known, which a least size gives as 0 and a greatest as -1.
            [_, _, _, _] if is("objectsize") && result.is_int(ir) => {
                self.compute(|b, [], ty| b.ints(ty, if constant(1) == Some(0) { -1 } else { 0 }))
            }
            [_] if is("frameaddress") && is_pointer(result) && constant(0) == Some(0) => {
                self.compute(|b, [], _| b.frame_address())
            }
            [_] if is("returnaddress") && is_pointer(result) && constant(0) == Some(0) => {
                self.compute(|b, [], _| b.return_address())
            }
            [table, offset] if is("load.relative") && is_pointer(table) && offset.is_int(ir) && is_pointer(result) => {
                self.compute(|b, [table, offset], _| {
                    let entry = b.advance(table, offset, 1);
                    let distance = b.load(lower::Type::I32, entry, false);
                    b.advance(table, distance, 1)
                })
            }
            [x, y] if (is("minimumnum") || is("maximumnum")) && x == result && y == result && x.is::<Floats>(ir) => {
                let op = if is("minimumnum") { FloatOp::Minimum } else { FloatOp::Maximum };
                self.compute(|b, [x, y], _| {
                    let [x, y] = [[x, y], [y, x]].map(|[own, other]| {
                        let is_nan = b.compare_floats(FloatCond::Uno, own, own);
                        b.select(is_nan, other, own)
                    });
                    b.float(op, x, y)
                })
            }
            // Subtracting zero quiets a NaN, and keeps all else.
            [x] if is("canonicalize") && x == result && x.is::<Floats>(ir) => self.compute(|b, [x], ty| {
                let zero = b.zero(ty);
                b.float(FloatOp::Sub, x, zero)
            }),
            [x] if is("modf") && x.is::<Floats>(ir) && result == llvm::struct_type(ir, &[x, x]) => {
                self.split_fraction()
            }
            [vector] if is("vector.reverse") && vector == result && vector.is_vector(ir) => {
                self.compute(|b, [x], ty| b.shuffle(x, x, &(0..ty.count()).rev().map(Some).collect::<Vec<_>>()))
            }
            [mask, _]
                if is("cttz.elts") && mask.is::<llvm::Lanes<terrace_ir::prelude::I1>>(ir) && result.is_int(ir) =>
            {
                // Lane 0 is the bit that memory has first.
                let zeros = if self.module.layout.is_big_endian() { Count::LeadingZeros } else { Count::TrailingZeros };
                self.compute(|b, [mask], ty| {
                    let bits = b.bitcast(mask, ty.with_int(mask.ty.count() as u32));
                    let count = b.count(zeros, bits);
                    b.resize_int(count, ty, false)
                })
            }
            [total, terms]
                if is("vector.partial.reduce.add")
                    && (total == result && total.is::<Ints>(ir) && total.is_vector(ir) && terms.is_vector(ir))
                    && terms.element(ir) == total.element(ir)
                    && terms.shape(ir)[0] % total.shape(ir)[0] == 0 =>
            {
                let [total] = self.operands()?;
                let terms = self.fewer_terms(op.arguments(ir)[1], total.ty.count())?;
                let sum = self.b.add_partially(total, terms);
                self.define(sum)
            }
            _ => Err(self.unsupported(&refusal())),
        }
    }

    /// The fraction and the whole part of a float, both with its sign. An infinity has no fraction.
    fn split_fraction(&mut self) -> Result<()> {
        let ([x], b) = (self.operands()?, &mut self.b);
        let (whole, zero) = (b.round(Rounding::TowardZero, x), b.zero(x.ty));
        let (is_whole, rest) = (b.compare_floats(FloatCond::Oeq, x, whole), b.float(FloatOp::Sub, x, whole));
        let fraction = b.select(is_whole, zero, rest);
        let fraction = b.copy_sign(fraction, x);
        self.define_leaves([fraction, whole])
    }
}
