//! Rules for changes of an integer's width.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, Overflow};

use super::Combiner;
use crate::Cast::{self, *};
use crate::{Binary, Node, Opcode, extends_non_negative, int_constant, overflow, unsigned};

/// How many levels of ops are redone in a narrower type.
const MAX_NARROWED: u32 = 4;

impl Combiner<'_, '_> {
    pub(super) fn simplify_cast(&mut self, result: Value, kind: Cast, input: Value) -> Option<Value> {
        let (from, width, to) = (self.width(input)?, self.width(result)?, result.ty(self.ir));
        if Opcode::defining(self.ir, input) == Opcode::Undefined {
            return Some(self.int(to, 0));
        }
        if let Some(known) = self.bits(result)?.as_constant() {
            return Some(self.int(to, known));
        }
        let (flags, is_signed) = (overflow(self.ir, input), kind == SExt || extends_non_negative(self.ir, result));
        match (kind, self.node(input)) {
            (Trunc, Node::Cast(inner, x)) | (SExt, Node::Cast(inner @ (SExt | ZExt), x)) => {
                Some(self.resize(inner, x, to))
            }
            (ZExt, Node::Cast(ZExt, x)) => Some(self.resize(ZExt, x, to)),
            (_, Node::Cast(Trunc, x)) if is_signed && flags.contains(Overflow::Nsw) => Some(self.resize(SExt, x, to)),
            (ZExt, Node::Cast(Trunc, x))
                if flags.contains(Overflow::Nuw) || self.bits(x).is_some_and(|it| it.possible() >> from == 0) =>
            {
                Some(self.resize(ZExt, x, to))
            }
            (ZExt, Node::Cast(Trunc, x)) if x.ty(self.ir) == to && from != 32 => {
                Some(self.with_int(Binary::And, x, unsigned(-1, from) as i64, Flags::NONE))
            }
            // How C stores a `bool` that it has computed as an `int`.
            (ZExt, Node::Compare(llvm::IntPredicate::Ne, x, zero))
                if int_constant(self.ir, zero) == Some(0) && self.bits(x).is_some_and(|it| it.possible() == 1) =>
            {
                Some(self.resize(ZExt, x, to))
            }
            (Trunc, _) if self.narrows(input, width, 0) => Some(self.narrow(input, to)),
            (Trunc, _) => {
                let simpler = self.only_bits(input, unsigned(-1, width))?;
                Some(self.resize(Trunc, simpler, to))
            }
            _ if !self.bits(input)?.is_non_negative() => None,
            (SExt, _) => Some(self.resize(ZExt, input, to)),
            (ZExt, _) if is_signed => None,
            (ZExt, _) => {
                result.defined_by::<llvm::ZExtOp>(self.ir)?.set_non_negative(self.ir, true);
                None
            }
        }
    }

    /// Whether the low `width` bits of `value` can be computed in that width with no more ops.
    fn narrows(&self, value: Value, width: u32, depth: u32) -> bool {
        use Binary::*;
        let both =
            |a, b| depth < MAX_NARROWED && self.narrows(a, width, depth + 1) && self.narrows(b, width, depth + 1);
        match (self.node(value), self.sole_node(value)) {
            (Node::Int(_), _) => true,
            (Node::Cast(SExt | ZExt, x), sole) => self.width(x) == Some(width) || sole != Node::Other,
            (_, Node::Binary(Add | Sub | Mul | And | Or | Xor, a, b)) => both(a, b),
            (_, Node::Binary(Shl, a, b)) => {
                int_constant(self.ir, b).is_some_and(|count| (0..width.into()).contains(&count)) && both(a, b)
            }
            (_, Node::Select(_, a, b)) => both(a, b),
            _ => false,
        }
    }

    fn narrow(&mut self, value: Value, to: Type) -> Value {
        match self.node(value) {
            Node::Int(number) => self.int(to, number),
            Node::Cast(kind, x) => self.resize(kind, x, to),
            Node::Binary(kind, a, b) => {
                let (a, b) = (self.narrow(a, to), self.narrow(b, to));
                self.binary(kind, a, b)
            }
            Node::Select(condition, a, b) => {
                let (a, b) = (self.narrow(a, to), self.narrow(b, to));
                self.make(|builder| llvm::select(builder, condition, a, b))
            }
            _ => unreachable!("`narrows` has accepted the value"),
        }
    }
}
