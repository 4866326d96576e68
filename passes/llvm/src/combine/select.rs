//! Rules for `llvm.select` on a scalar condition.

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate::{self, *};
use terrace_llvm::{self as llvm};

use super::Combiner;
use crate::{Binary, Cast, Node, int_constant};

impl Combiner<'_, '_> {
    fn select(&mut self, condition: Value, if_true: Value, if_false: Value) -> Value {
        self.make(|b| llvm::select(b, condition, if_true, if_false))
    }

    pub(super) fn simplify_select(&mut self, condition: Value, a: Value, b: Value) -> Option<Value> {
        self.width(condition)?;
        let ty = a.ty(self.ir);
        match (self.node(condition), self.node(a), self.node(b)) {
            _ if a == b => Some(a),
            (Node::Int(truth), ..) => Some(if truth != 0 { a } else { b }),
            (Node::Binary(Binary::Xor, opposite, ones), ..) if self.node(ones) == Node::Int(-1) => {
                Some(self.select(opposite, b, a))
            }
            (_, Node::Select(same, inner, _), _) if same == condition => Some(self.select(condition, inner, b)),
            (_, _, Node::Select(same, _, inner)) if same == condition => Some(self.select(condition, a, inner)),
            (_, Node::Int(set @ (1 | -1)), Node::Int(0)) => {
                Some(self.resize(if set == 1 { Cast::ZExt } else { Cast::SExt }, condition, ty))
            }
            (_, Node::Int(0), Node::Int(set @ (1 | -1))) => {
                let opposite = self.not(condition);
                Some(self.resize(if set == 1 { Cast::ZExt } else { Cast::SExt }, opposite, ty))
            }
            (Node::Compare(predicate, x, y), ..) if self.width(a).is_some() => {
                self.choice(predicate, (x, y), (a, b)).or_else(|| self.conditional_sum(condition, a, b))
            }
            _ => self.conditional_sum(condition, a, b),
        }
    }

    /// A choice between the compared values is their minimum or maximum, and one between `x` and `-x` a magnitude.
    fn choice(&mut self, predicate: IntPredicate, (x, y): (Value, Value), (a, b): (Value, Value)) -> Option<Value> {
        let other = if a == x { b } else { (b == x).then_some(a)? };
        let bound = int_constant(self.ir, y);
        if let Node::Binary(Binary::Sub, zero, negated) = self.node(other)
            && (self.node(zero), negated) == (Node::Int(0), x)
            && matches!((predicate, bound, a == x), (Slt, Some(0 | 1), false) | (Sgt, Some(0 | -1), true))
        {
            return Some(self.make(|builder| llvm::abs(builder, x, false)));
        }
        // `x < 8` is also `x <= 7`. It is never `x < MIN`, which the known bits decide.
        let step = match predicate {
            Slt | Ult => -1,
            Sgt | Ugt => 1,
            _ => 0,
        };
        if other != y && bound?.checked_add(step)? != int_constant(self.ir, other)? {
            return None;
        }
        let (if_first, if_second) = match predicate {
            Eq => return Some(b),
            Ne => return Some(a),
            Slt | Sle => (Binary::SMin, Binary::SMax),
            Sgt | Sge => (Binary::SMax, Binary::SMin),
            Ult | Ule => (Binary::UMin, Binary::UMax),
            Ugt | Uge => (Binary::UMax, Binary::UMin),
        };
        Some(self.binary(if a == x { if_first } else { if_second }, x, other))
    }

    /// `c ? x + y : x` is `x + (c ? y : 0)`. Where a loop carries `x`, that takes the choice off its critical path.
    fn conditional_sum(&mut self, condition: Value, sum: Value, x: Value) -> Option<Value> {
        let Node::Binary(kind @ (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor), lhs, rhs) = self.sole_node(sum)
        else {
            return None;
        };
        let y = if lhs == x { rhs } else { (rhs == x && kind.commutes()).then_some(lhs)? };
        self.width(x).filter(|_| x.defining_op(self.ir).is_none())?;
        let zero = self.int_like(x, 0);
        let chosen = self.select(condition, y, zero);
        Some(self.binary(kind, x, chosen))
    }
}
