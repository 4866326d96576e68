//! How long a loop runs until one of its exits is taken.

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate::{self, *};
use terrace_llvm::{self as llvm, CondBrOp, PointerType};

use super::{Affine, Evolution, Extension};
use crate::edit::Edge;
use crate::{Binary, Node, Predicate, small_width, unsigned};

/// An exit that is passed by as long as `first + k × step` stands in the relation `predicate` to `bound`, in the
/// iteration `k`. The counter does not wrap past the bound.
#[derive(Clone, Debug)]
pub struct TripCount {
    /// The value that is compared.
    pub counter: Value,
    /// The counter in the first iteration.
    pub first: Affine,
    /// What each iteration adds to it.
    pub step: i64,
    /// `ne`, or the order that `step` moves towards the end of.
    pub predicate: IntPredicate,
    /// What it is compared with.
    pub bound: Affine,
    ty: Type,
    width: u32,
}

impl Evolution<'_> {
    /// When `exit` is taken, provided that its block runs in each iteration (it dominates the latch) and that no other
    /// exit is taken earlier.
    pub fn trip_count(&mut self, ir: &Ir, exit: Edge) -> Option<TripCount> {
        let condition = exit.branch(ir).cast::<CondBrOp>(ir)?.condition(ir);
        let Node::Compare(predicate, lhs, rhs) = Node::of(ir, condition) else { return None };
        let predicate = if exit.index == 0 { predicate.inverse() } else { predicate };
        let (left, right) = (self.recurrence(ir, lhs)?, self.recurrence(ir, rhs)?);
        let (counter, moving, bound, predicate) = match (left.is_invariant(), right.is_invariant()) {
            (false, true) => (lhs, left, right.start, predicate),
            (true, false) => (rhs, right, left.start, predicate.swapped()),
            _ => return None,
        };
        let (step, ty) = (moving.step.as_constant()?, counter.ty(ir));
        let width = if ty.is::<PointerType>(ir) { 64 } else { small_width(ir, counter).filter(|&it| it > 1)? };
        // An assumption ends where the counter wraps, and so cannot show that it meets its bound.
        let is_only_exit = self.of.exits.len() == 1 && self.assumptions.is_none();
        let mut never_wraps =
            |extension| self.extended(ir, counter, extension).is_some_and(|it| it.step.as_constant() == Some(step));
        let order = if predicate.is_signed() { Extension::Sign } else { Extension::Zero };
        let count = TripCount { counter, first: moving.start, step, predicate, bound, ty, width };
        let is_unit = step.unsigned_abs() == 1;
        let ends = match predicate {
            Eq => false,
            Ne => match count.distance() {
                Some(distance) => distance % step.unsigned_abs() == 0,
                // A counter that stepped over its bound would have to wrap, unless the loop has another way out.
                None => is_unit || is_only_exit && (never_wraps(Extension::Sign) || never_wraps(Extension::Zero)),
            },
            _ if (step > 0) != matches!(predicate, Slt | Sle | Ult | Ule) => false,
            Slt | Sgt | Ult | Ugt if is_unit => true,
            _ => count.has_room() || never_wraps(order),
        };
        ends.then_some(count)
    }
}

impl TripCount {
    fn is_strict(&self) -> bool {
        matches!(self.predicate, Slt | Sgt | Ult | Ugt)
    }

    /// How far the counter has to go to meet the bound, if that is a constant.
    fn distance(&self) -> Option<u64> {
        Some(unsigned(self.bound.distance_from(&self.first)?.wrapping_mul(self.step.signum()), self.width))
    }

    /// Whether the bound is a constant, from which one more step does not wrap.
    fn has_room(&self) -> bool {
        self.bound.as_constant().is_some_and(|bound| {
            let last = if self.is_strict() { bound.wrapping_sub(self.step.signum()) } else { bound };
            let beyond = crate::wrap(last.wrapping_add(self.step), self.width);
            !self.predicate.test(beyond, bound)
        })
    }

    /// How often the back edge is taken, if that is a constant. The header runs once more.
    pub fn back_edges(&self) -> Option<u64> {
        let (distance, stride) = (self.distance()?, self.step.unsigned_abs());
        if self.predicate == Ne {
            return Some(distance / stride);
        }
        match self.predicate.test(self.first.as_constant()?, self.bound.as_constant()?) {
            false => Some(0),
            true if self.is_strict() => Some(distance.div_ceil(stride)),
            true => (distance / stride).checked_add(1),
        }
    }

    /// How often the header runs, if that is a constant.
    pub fn constant(&self) -> Option<u64> {
        self.back_edges()?.checked_add(1)
    }

    /// Creates ops that compute how often the back edge is taken, as an unsigned `i64`. They can go in the preheader.
    pub fn build_back_edges(&self, b: &mut Builder) -> Value {
        if let Some(count) = self.back_edges() {
            return llvm::number(b, Type::I64, count as i64);
        }
        let [first, bound] = [&self.first, &self.bound].map(|sum| {
            let value = sum.build(b, self.ty);
            if sum.base.is_some() { llvm::ptrtoint(b, value, Type::I64) } else { value }
        });
        let (ty, stride) = (first.ty(b), self.step.unsigned_abs() as i64);
        let apply = |b: &mut Builder, kind: Binary, lhs, rhs, identity| {
            if rhs == identity {
                return lhs;
            }
            let rhs = llvm::number(b, ty, rhs);
            kind.build(b, lhs, rhs, Flags::NONE)
        };
        let (high, low) = if self.step > 0 { (bound, first) } else { (first, bound) };
        let distance = Binary::Sub.build(b, high, low, Flags::NONE);
        // With a strict order this rounds up, in a way that cannot wrap.
        let rounds = i64::from(self.is_strict() && stride > 1);
        let whole = apply(b, Binary::Sub, distance, rounds, 0);
        let mut count = apply(b, Binary::UDiv, whole, stride, 1);
        if self.predicate != Ne {
            count = apply(b, Binary::Add, count, if self.is_strict() { rounds } else { 1 }, 0);
            let (goes_on, zero) = (llvm::icmp(b, self.predicate, first, bound), llvm::number(b, ty, 0));
            count = llvm::select(b, goes_on, count, zero);
        }
        llvm::resize(b, count, Type::I64, false)
    }
}
