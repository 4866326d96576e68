//! Rules for comparisons of integers and pointers.

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate::{self, *};
use terrace_llvm::{self as llvm, Linkage};

use super::Combiner;
use crate::analysis::Bits;
use crate::{Binary, Cast, Node, Opcode, Predicate, int_constant, unsigned, wrap};

/// What the comparison gives for all values that have these bits, if that is always the same.
fn decide(predicate: IntPredicate, a: Bits, b: Bits) -> Option<bool> {
    if predicate.is_equality() {
        return (a.ones & b.zeros | a.zeros & b.ones != 0).then_some(predicate == Ne);
    }
    let ((a_low, a_high), (b_low, b_high)) = (a.range(predicate.is_signed()), b.range(predicate.is_signed()));
    let verdict = predicate.test(a_low, b_high);
    (verdict == predicate.test(a_high, b_low)).then_some(verdict)
}

impl Combiner<'_, '_> {
    pub(super) fn simplify_compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<Value> {
        let Some(width) = self.width(lhs) else { return self.compare_pointers(predicate, lhs, rhs) };
        let verdict = match (int_constant(self.ir, lhs), int_constant(self.ir, rhs)) {
            (Some(a), Some(b)) => Some(predicate.test(a, b)),
            (Some(_), None) => return Some(self.compare(predicate.swapped(), rhs, lhs)),
            _ if lhs == rhs => Some(predicate.test(0, 0)),
            _ => decide(predicate, self.bits(lhs)?, self.bits(rhs)?),
        };
        match (verdict, self.node(lhs), self.node(rhs)) {
            (Some(verdict), ..) => Some(self.truth(verdict)),
            (_, _, Node::Int(bound)) => self.compare_with(predicate, lhs, bound, width),
            (_, Node::Cast(cast @ (Cast::ZExt | Cast::SExt), a), Node::Cast(other, b))
                if cast == other && a.ty(self.ir) == b.ty(self.ir) =>
            {
                Some(self.compare(if cast == Cast::ZExt { predicate.to_unsigned() } else { predicate }, a, b))
            }
            _ => None,
        }
    }

    fn compare_to(&mut self, predicate: IntPredicate, lhs: Value, bound: i64) -> Value {
        let bound = self.int_like(lhs, bound);
        self.compare(predicate, lhs, bound)
    }

    /// The bound is not at the end of the order, or the known bits would have decided.
    fn compare_with(&mut self, predicate: IntPredicate, lhs: Value, bound: i64, width: u32) -> Option<Value> {
        if width == 1 {
            return Some(if predicate.test(-1, bound) { lhs } else { self.not(lhs) });
        }
        let tighter = match (predicate, bound) {
            (Sle, _) => Some((Slt, bound.wrapping_add(1))),
            (Ule, _) => Some((Ult, bound.wrapping_add(1))),
            (Sge, _) => Some((Sgt, bound.wrapping_sub(1))),
            (Uge, _) => Some((Ugt, bound.wrapping_sub(1))),
            (Ult, 1) => Some((Eq, 0)),
            (Ugt, 0) => Some((Ne, 0)),
            _ => None,
        };
        if let Some((predicate, bound)) = tighter {
            return Some(self.compare_to(predicate, lhs, bound));
        }
        match self.node(lhs) {
            Node::Cast(Cast::ZExt, x) if bound >= 0 && unsigned(bound, self.width(x)?) == bound as u64 => {
                Some(self.compare_to(predicate.to_unsigned(), x, bound))
            }
            Node::Cast(Cast::SExt, x) if wrap(bound, self.width(x)?) == bound => {
                Some(self.compare_to(predicate, x, bound))
            }
            Node::Cast(Cast::SExt, _) if predicate.is_signed() || predicate.is_equality() => {
                Some(self.truth(predicate.test(0, bound)))
            }
            Node::Select(condition, a, b) => {
                match (
                    predicate.test(int_constant(self.ir, a)?, bound),
                    predicate.test(int_constant(self.ir, b)?, bound),
                ) {
                    (true, false) => Some(condition),
                    (false, true) => Some(self.not(condition)),
                    (verdict, _) => Some(self.truth(verdict)),
                }
            }
            _ if predicate.is_equality() => self.solve(predicate, lhs, bound),
            _ => None,
        }
    }

    /// `low < x && x < high`, or without `is_within` its opposite, as one comparison.
    pub(super) fn range_test(&mut self, is_within: bool, x: Value, tests: [(IntPredicate, i64); 2]) -> Option<Value> {
        let tests = tests.map(|(predicate, bound)| (if is_within { predicate } else { predicate.inverse() }, bound));
        let end = |strict: IntPredicate, loose: IntPredicate, inwards: i64| {
            let (predicate, bound) = tests.into_iter().find(|it| [strict, loose].contains(&it.0.to_unsigned()))?;
            let last =
                wrap(bound.wrapping_add(if predicate.to_unsigned() == strict { inwards } else { 0 }), self.width(x)?);
            predicate.test(last, bound).then_some((predicate.is_signed(), last))
        };
        let ((low_is_signed, low), (high_is_signed, high)) = (end(Ugt, Uge, 1)?, end(Ult, Ule, -1)?);
        if low_is_signed != high_is_signed || !if low_is_signed { Sle } else { Ule }.test(low, high) {
            return None;
        }
        let above = self.with_int(Binary::Sub, x, low, Flags::NONE);
        Some(self.compare_to(if is_within { Ule } else { Ugt }, above, high.wrapping_sub(low)))
    }

    /// Moves the last op of `lhs` to the other side of an equation.
    fn solve(&mut self, predicate: IntPredicate, lhs: Value, bound: i64) -> Option<Value> {
        let Node::Binary(kind, a, b) = self.sole_node(lhs) else { return None };
        match (kind, int_constant(self.ir, b)) {
            (Binary::Add, Some(added)) => Some(self.compare_to(predicate, a, bound.wrapping_sub(added))),
            (Binary::Xor, Some(flipped)) => Some(self.compare_to(predicate, a, bound ^ flipped)),
            (Binary::Sub | Binary::Xor, None) if bound == 0 => Some(self.compare(predicate, a, b)),
            (Binary::SRem, Some(divisor @ 1..)) if bound == 0 && divisor.count_ones() == 1 => {
                let rest = self.with_int(Binary::And, a, divisor - 1, Flags::NONE);
                Some(self.compare_to(predicate, rest, 0))
            }
            _ => None,
        }
    }

    /// Neither a stack slot nor a symbol that must be defined is at the null address.
    fn compare_pointers(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Option<Value> {
        let ir = &*self.ir;
        let is_null = |value| Opcode::defining(ir, value) == Opcode::Zero;
        let other = if is_null(lhs) { rhs } else { is_null(rhs).then_some(lhs)? };
        let is_strong = |address: llvm::AddressOfOp| {
            let symbol = ir.lookup_symbol(*address, address.symbol(ir));
            symbol.and_then(|it| crate::calls::linkage(ir, it)).is_some_and(|it| it != Linkage::ExternWeak)
        };
        let exists = Opcode::defining(ir, other) == Opcode::Alloca || other.defined_by(ir).is_some_and(is_strong);
        (exists && predicate.is_equality() && other.ty(ir) == llvm::ptr_type(ir)).then(|| self.truth(predicate == Ne))
    }
}
