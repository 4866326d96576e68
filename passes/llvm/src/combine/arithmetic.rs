//! Rules for sums, products and quotients of integers.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Overflow};

use super::Combiner;
use crate::Binary::{self, *};
use crate::{Node, Opcode, int_constant, overflow, unsigned, wrap};

/// `number` as the exponent of two that it is, if it is a power of two.
fn exponent(number: i64, width: u32) -> Option<i64> {
    let bits = unsigned(number, width);
    bits.is_power_of_two().then(|| bits.trailing_zeros().into())
}

/// `flags`, without `nsw` unless `keeps_sign`.
fn signed_if(flags: Flags<Overflow>, keeps_sign: bool) -> Flags<Overflow> {
    if keeps_sign { flags } else { flags & Overflow::Nuw }
}

impl Combiner<'_, '_> {
    pub(super) fn simplify_binary(&mut self, result: Value, kind: Binary, lhs: Value, rhs: Value) -> Option<Value> {
        let (width, op) = (self.width(result)?, result.defining_op(self.ir)?);
        // Zero is one of the values that an undefined operand may have.
        if let Some(position) = [lhs, rhs].iter().position(|&it| Opcode::defining(self.ir, it) == Opcode::Undefined) {
            let (zero, flags) = (self.int_like(result, 0), overflow(self.ir, result));
            let (lhs, rhs) = if position == 0 { (zero, rhs) } else { (lhs, zero) };
            return Some(self.flagged(kind, lhs, rhs, flags));
        }
        let (lhs, rhs, constant) = match (int_constant(self.ir, lhs), int_constant(self.ir, rhs)) {
            (Some(a), Some(b)) => return Some(self.int_like(result, kind.evaluate(a, b, width)?)),
            (Some(a), None) if kind.commutes() => {
                self.ir.set_operands(op, &[rhs, lhs]);
                (rhs, lhs, Some(a))
            }
            (_, constant) => (lhs, rhs, constant),
        };
        let simpler = match constant {
            Some(constant) => self.identity(kind, lhs, rhs, constant, width),
            None if lhs == rhs && matches!(kind, Sub | Xor) => Some(self.int_like(result, 0)),
            None => (lhs == rhs && matches!(kind, And | Or | SMin | SMax | UMin | UMax)).then_some(lhs),
        };
        if simpler.is_some() {
            return simpler;
        }
        if let Some(known) = self.bits(result)?.as_constant() {
            return Some(self.int_like(result, known));
        }
        match (kind, constant) {
            (Or, None) => self.logic(kind, lhs, rhs, None).or_else(|| self.join_bytes(result)),
            (And | Or | Xor, _) => self.logic(kind, lhs, rhs, constant),
            (Shl | LShr | AShr, _) => self.shift(result, kind, lhs, rhs, width),
            (SDiv | UDiv | SRem | URem, _) => self.division(op, kind, lhs, rhs, width),
            (Add | Sub | Mul, Some(constant)) => self.with_number(result, kind, lhs, constant, width),
            (Add, None) => self.cancel_sum(lhs, rhs).or_else(|| self.cancel_sum(rhs, lhs)),
            (Sub, None) => self.cancel_difference(lhs, rhs),
            _ => None,
        }
    }

    fn identity(&mut self, kind: Binary, lhs: Value, rhs: Value, constant: i64, width: u32) -> Option<Value> {
        match (kind, constant) {
            (Add | Sub | Shl | LShr | AShr | Or | Xor | UMax, 0) | (And | UMin, -1) => Some(lhs),
            (Mul | And | UMin, 0) | (Or | UMax, -1) => Some(rhs),
            (Mul | SDiv | UDiv, 1) => Some(lhs),
            (SRem | URem, 1) | (SRem, -1) => Some(self.int_like(lhs, 0)),
            (Mul | SDiv, -1) if width > 1 => {
                let zero = self.int_like(lhs, 0);
                Some(self.binary(Sub, zero, lhs))
            }
            _ => None,
        }
    }

    fn with_number(&mut self, result: Value, kind: Binary, lhs: Value, number: i64, width: u32) -> Option<Value> {
        let (flags, fits) =
            (overflow(self.ir, result), |exact: Option<i64>| exact.is_some_and(|it| wrap(it, width) == it));
        let shared = flags & overflow(self.ir, lhs);
        Some(match (kind, self.with_constant(lhs)) {
            (Sub, _) => {
                let flags = signed_if(flags & Overflow::Nsw, fits(number.checked_neg()));
                self.with_int(Add, lhs, number.wrapping_neg(), flags)
            }
            (Add, Some((Add, x, first))) => {
                self.with_int(Add, x, first.wrapping_add(number), signed_if(shared, fits(first.checked_add(number))))
            }
            (Mul, Some((Mul, x, first))) => {
                self.with_int(Mul, x, first.wrapping_mul(number), signed_if(shared, fits(first.checked_mul(number))))
            }
            (Mul, _) => self.with_int(Shl, lhs, exponent(number, width)?, signed_if(flags, number > 0)),
            _ => {
                let Node::Binary(Sub, minuend, x) = self.sole_node(lhs) else { return None };
                let sum = self.int_like(lhs, int_constant(self.ir, minuend)?.wrapping_add(number));
                self.binary(Sub, sum, x)
            }
        })
    }

    /// `(a - b) + b` is `a`, and `(0 - b) + c` is `c - b`.
    fn cancel_sum(&mut self, difference: Value, other: Value) -> Option<Value> {
        let Node::Binary(Sub, a, b) = self.node(difference) else { return None };
        if b == other { Some(a) } else { (int_constant(self.ir, a) == Some(0)).then(|| self.binary(Sub, other, b)) }
    }

    fn cancel_difference(&mut self, lhs: Value, rhs: Value) -> Option<Value> {
        match (self.node(lhs), self.node(rhs)) {
            (Node::Binary(Add, a, b), _) if a == rhs || b == rhs => Some(if a == rhs { b } else { a }),
            (_, Node::Binary(Sub, a, b)) if a == lhs => Some(b),
            (_, Node::Binary(Sub, a, b)) if int_constant(self.ir, a) == Some(0) => Some(self.binary(Add, lhs, b)),
            (Node::Binary(Add, a, b), Node::Binary(Add, c, d)) if a == c => Some(self.binary(Sub, b, d)),
            _ => None,
        }
    }

    fn division(&mut self, op: Op, kind: Binary, lhs: Value, rhs: Value, width: u32) -> Option<Value> {
        if matches!(kind, SDiv | SRem) && self.bits(lhs)?.is_non_negative() && self.bits(rhs)?.is_non_negative() {
            return Some(self.binary(if kind == SDiv { UDiv } else { URem }, lhs, rhs));
        }
        let divisor = int_constant(self.ir, rhs)?;
        if kind == URem && self.bits(lhs)?.possible() < unsigned(divisor, width) {
            return Some(lhs);
        }
        let count = exponent(divisor, width)?;
        match kind {
            UDiv => Some(self.with_int(LShr, lhs, count, Flags::NONE)),
            URem => Some(self.with_int(And, lhs, divisor.wrapping_sub(1), Flags::NONE)),
            _ if divisor > 0 && op.cast::<llvm::SDivOp>(self.ir)?.exact(self.ir) => {
                Some(self.with_int(AShr, lhs, count, Flags::NONE))
            }
            _ => None,
        }
    }
}
