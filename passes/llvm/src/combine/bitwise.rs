//! Rules for logic and shifts.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Overflow};

use super::Combiner;
use crate::Binary::{self, *};
use crate::{Cast, Node, Predicate, int_constant, overflow, unsigned};

impl Combiner<'_, '_> {
    pub(super) fn logic(&mut self, kind: Binary, lhs: Value, rhs: Value, constant: Option<i64>) -> Option<Value> {
        let (left, right) = (self.bits(lhs)?, self.bits(rhs)?);
        for (a, b, value) in [(left, right, lhs), (right, left, rhs)] {
            let is_idle = match kind {
                And => a.possible() & !b.ones == 0,
                Or => b.possible() & !a.ones == 0,
                _ => false,
            };
            if is_idle {
                return Some(value);
            }
        }
        if let Some(constant) = constant {
            return self.logic_with(kind, lhs, constant, left.width);
        }
        match (kind, self.sole_node(lhs), self.sole_node(rhs)) {
            (And | Or, Node::Compare(first, x, a), Node::Compare(second, y, b)) if x == y => self.range_test(
                kind == And,
                x,
                [(first, int_constant(self.ir, a)?), (second, int_constant(self.ir, b)?)],
            ),
            (Or, Node::Binary(Shl, x, up), Node::Binary(LShr, y, down))
            | (Or, Node::Binary(LShr, y, down), Node::Binary(Shl, x, up))
                if x == y && self.add_up_to(up, down, left.width) =>
            {
                Some(self.make(|b| llvm::fshl(b, x, x, up)))
            }
            (Xor, Node::Binary(Xor, a, b), _) if a == rhs || b == rhs => Some(if a == rhs { b } else { a }),
            (_, Node::Cast(cast @ (Cast::ZExt | Cast::SExt), a), Node::Cast(other, b))
                if cast == other && a.ty(self.ir) == b.ty(self.ir) =>
            {
                let narrow = self.binary(kind, a, b);
                Some(self.resize(cast, narrow, lhs.ty(self.ir)))
            }
            _ => None,
        }
    }

    /// Whether two shift counts make up `width`. If one is 0 the other shift is poison, so a rotation may stand for both.
    fn add_up_to(&self, a: Value, b: Value, width: u32) -> bool {
        let is_rest = |a, b| matches!(self.node(b), Node::Binary(Sub, all, it) if it == a && self.node(all) == Node::Int(width.into()));
        match (int_constant(self.ir, a), int_constant(self.ir, b)) {
            (Some(a), Some(b)) => a.wrapping_add(b) == width.into(),
            _ => is_rest(a, b) || is_rest(b, a),
        }
    }

    fn logic_with(&mut self, kind: Binary, lhs: Value, constant: i64, width: u32) -> Option<Value> {
        if let Some((_, x, first)) = self.with_constant(lhs).filter(|inner| inner.0 == kind) {
            return Some(self.with_int(kind, x, kind.evaluate(first, constant, width)?, Flags::NONE));
        }
        match (kind, self.sole_node(lhs)) {
            (Xor, Node::Compare(predicate, a, b)) => Some(self.compare(predicate.inverse(), a, b)),
            (And, _) => {
                let simpler = self.only_bits(lhs, unsigned(constant, width))?;
                Some(self.with_int(And, simpler, constant, Flags::NONE))
            }
            _ => None,
        }
    }

    /// A simpler value that agrees with `value` in the bits of `wanted`.
    pub(super) fn only_bits(&mut self, value: Value, wanted: u64) -> Option<Value> {
        match self.node(value) {
            Node::Binary(Or | Xor, a, b) if self.bits(b)?.possible() & wanted == 0 => Some(a),
            Node::Binary(Or | Xor, a, b) if self.bits(a)?.possible() & wanted == 0 => Some(b),
            Node::Binary(And, a, b) if wanted & !self.bits(b)?.ones == 0 => Some(a),
            Node::Cast(Cast::SExt, a) if wanted >> self.width(a)? == 0 && self.sole_node(value) != Node::Other => {
                Some(self.resize(Cast::ZExt, a, value.ty(self.ir)))
            }
            _ => None,
        }
    }

    pub(super) fn shift(&mut self, result: Value, kind: Binary, lhs: Value, rhs: Value, width: u32) -> Option<Value> {
        if kind == AShr && self.bits(lhs)?.is_non_negative() {
            return Some(self.binary(LShr, lhs, rhs));
        }
        let in_range = |count: &i64| (0..width.into()).contains(count);
        let (count, all) = (int_constant(self.ir, rhs).filter(in_range)?, unsigned(-1, width));
        if let Some((inner, x, first)) = self.with_constant(lhs).filter(|inner| in_range(&inner.2)) {
            let flags = overflow(self.ir, lhs);
            match (inner, kind) {
                (AShr, AShr) => {
                    return Some(self.with_int(AShr, x, (first + count).min(i64::from(width) - 1), Flags::NONE));
                }
                _ if inner == kind && in_range(&(first + count)) => {
                    return Some(self.with_int(kind, x, first + count, flags & overflow(self.ir, result)));
                }
                _ if first != count => {}
                (Shl, AShr) if flags.contains(Overflow::Nsw) => return Some(x),
                (Shl, LShr) if flags.contains(Overflow::Nuw) => return Some(x),
                (Shl, LShr) => return Some(self.with_int(And, x, (all >> count) as i64, Flags::NONE)),
                (LShr | AShr, Shl) => return Some(self.with_int(And, x, -1 << count, Flags::NONE)),
                _ => {}
            }
        }
        // The flags of a left shift speak of the bits that it drops, and they are worth more than this rule.
        let wanted = if kind == Shl {
            overflow(self.ir, result).is_empty().then_some(all >> count)?
        } else {
            all << count & all
        };
        let simpler = self.only_bits(lhs, wanted)?;
        Some(self.binary(kind, simpler, rhs))
    }
}
