//! The canonical form of addresses: a chain of `llvm.getelementptr`s with one `i64` index each, and at its end one that
//! adds a constant number of bytes. Equal prefixes of such chains are shared and hoisted like any other op, and the last
//! two steps fit an addressing mode.
//!
//! Flags speak of each partial sum, so they are lost where steps change places.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, ArrayType, GepOp, NoWrap, Overflow};

use super::Combiner;
use crate::{Binary, Cast, Node, extends_non_negative, gep_offset, int_constant, overflow};

/// Whether the op can hold an index as an attribute.
fn is_inline(index: i64) -> bool {
    (-(1 << 28)..1 << 28).contains(&index)
}

impl Combiner<'_, '_> {
    pub(super) fn simplify_gep(&mut self, gep: GepOp) -> Option<Value> {
        let (constant, scaled) = gep_offset(self.ir, gep)?;
        let simpler = match scaled[..] {
            [] => self.constant_step(gep, constant),
            [(index, scale)] if gep.constant_indices(self.ir).len() == 1 => self.indexed_step(gep, index, scale),
            _ => self.split(gep, constant),
        };
        let flags = gep.no_wrap(self.ir);
        let may_gain = simpler.is_none() && flags.contains(NoWrap::Nusw) && !flags.contains(NoWrap::Nuw);
        if may_gain && constant >= 0 && scaled.iter().all(|&(index, _)| self.bits.is_non_negative(self.ir, index)) {
            gep.set_no_wrap(self.ir, flags | NoWrap::Nuw);
        }
        simpler
    }

    fn step(&mut self, element: Type, base: Value, index: IndexValue, flags: Flags<NoWrap>) -> Value {
        self.make(|b| {
            let address = llvm::gep(b, element, base, &[index]);
            if let Some(gep) = address.defined_by::<GepOp>(b).filter(|_| !flags.is_empty()) {
                gep.set_no_wrap(b, flags);
            }
            address
        })
    }

    fn add_bytes(&mut self, base: Value, bytes: i64, flags: Flags<NoWrap>) -> Value {
        if bytes == 0 { base } else { self.step(Type::I8, base, bytes.into(), flags) }
    }

    /// The base, the offset and the flags of `pointer`, if it is a constant step.
    fn as_constant_step(&self, pointer: Value) -> Option<(Value, i64, Flags<NoWrap>)> {
        let gep = pointer.defined_by::<GepOp>(self.ir).filter(|it| it.dynamic_indices(self.ir).is_empty())?;
        Some((gep.base(self.ir), gep_offset(self.ir, gep)?.0, gep.no_wrap(self.ir)))
    }

    fn constant_step(&mut self, gep: GepOp, bytes: i64) -> Option<Value> {
        let (base, flags) = (gep.base(self.ir), gep.no_wrap(self.ir));
        if bytes == 0 {
            return Some(base);
        }
        if let Some((start, first, inner)) =
            self.as_constant_step(base).filter(|it| is_inline(it.1.saturating_add(bytes)))
        {
            return Some(self.add_bytes(start, first + bytes, flags & inner));
        }
        if is_inline(bytes) && (gep.element(self.ir) != Type::I8 || gep.constant_indices(self.ir) != [bytes as i32]) {
            gep.set_element(self.ir, Type::I8);
            gep.set_constant_indices(self.ir, &[bytes as i32]);
            self.orphans.extend(gep.dynamic_indices(self.ir));
            self.ir.set_operands(*gep, &[base]);
        }
        None
    }

    fn indexed_step(&mut self, gep: GepOp, index: Value, scale: i64) -> Option<Value> {
        let (element, base, flags) = (gep.element(self.ir), gep.base(self.ir), gep.no_wrap(self.ir));
        if self.width(index)? < 64 {
            let index = self.resize(Cast::SExt, index, Type::I64);
            return Some(self.step(element, base, index.into(), flags));
        }
        let (base, index, bytes, kept) = match self.as_constant_step(base) {
            Some((start, bytes, inner)) => (start, index, bytes, flags & inner),
            None => {
                let (rest, count) = self.split_index(index, scale)?;
                (base, rest, count * scale, flags)
            }
        };
        // If both parts go forwards, the address in between is within the same bounds.
        let flags = if bytes >= 0 && self.bits.is_non_negative(self.ir, index) { kept } else { Flags::NONE };
        let varying = self.step(element, base, index.into(), flags);
        Some(self.add_bytes(varying, bytes, flags))
    }

    /// `index` as a value and a constant, which is small once it is scaled.
    fn split_index(&mut self, index: Value, scale: i64) -> Option<(Value, i64)> {
        let (cast, sum) = match self.node(index) {
            Node::Cast(Cast::ZExt, sum) if extends_non_negative(self.ir, index) => (Some(Cast::SExt), sum),
            Node::Cast(cast @ (Cast::SExt | Cast::ZExt), sum) => (Some(cast), sum),
            _ => (None, index),
        };
        let (Binary::Add, rest, count) = self.with_constant(sum)? else { return None };
        let is_exact = match cast {
            Some(Cast::SExt) => overflow(self.ir, sum).contains(Overflow::Nsw),
            Some(_) => overflow(self.ir, sum).contains(Overflow::Nuw) && count >= 0,
            None => true,
        };
        (is_exact && count.checked_mul(scale).is_some_and(is_inline))
            .then(|| (self.resize(cast.unwrap_or(Cast::SExt), rest, Type::I64), count))
    }

    /// Gives each index that is no constant a step of its own. `constant` is the sum of the others.
    fn split(&mut self, gep: GepOp, constant: i64) -> Option<Value> {
        let (mut ty, mut steps) = (gep.element(self.ir), Vec::new());
        let (mut is_in_order, mut has_passed_constant, mut goes_forwards) = (true, false, true);
        for (position, index) in gep.indices(self.ir).into_iter().enumerate() {
            if position > 0 {
                ty = match ArrayType::cast(self.ir, ty) {
                    Some(array) => array.element(self.ir),
                    None if ty.is_vector(self.ir) => ty.element(self.ir),
                    None => llvm::member_type(self.ir, ty, index.as_static()?)?,
                };
            }
            match index.as_static().or_else(|| int_constant(self.ir, index.as_value()?)) {
                Some(number) => {
                    has_passed_constant |= number != 0;
                    goes_forwards &= number >= 0;
                }
                None => {
                    is_in_order &= !has_passed_constant;
                    goes_forwards &= self.bits.is_non_negative(self.ir, index.as_value()?);
                    steps.push((ty, index));
                }
            }
        }
        let flags = if is_in_order || goes_forwards { gep.no_wrap(self.ir) } else { Flags::NONE };
        let varying = steps.into_iter().fold(gep.base(self.ir), |base, (ty, index)| self.step(ty, base, index, flags));
        Some(self.add_bytes(varying, constant, flags))
    }
}
