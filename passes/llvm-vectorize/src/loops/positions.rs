//! Searches for the position of a minimum or maximum.
//!
//! Each lane keeps its own best value, and the iteration that gave it. Afterwards the lanes with the best of all are
//! compared by iteration, so ties go the way they go in the scalar loop. For floats that makes the result exact: a NaN is
//! never taken, and of two zeros the right one is.

use terrace_ir::prelude::*;
use terrace_llvm::{FCmpOp, FloatPredicate, IntPredicate};
use terrace_llvm_passes::internal::edit::terminator;
use terrace_llvm_passes::internal::{Binary, Node, Predicate};

use super::body::Body;
use super::scalar::Scalar;
use crate::plan::{Combiner, Id, Kind};

/// A carried value that takes each better candidate, while other carried values take a counter.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Search {
    /// The comparison of the candidate with the best so far.
    pub(super) test: Value,
    pub(super) combiner: Combiner,
    /// Whether a candidate must be better, and not only as good.
    keeps_first: bool,
    /// One of the arguments of the header that take a counter.
    pub(super) position: Value,
}

impl Scalar<'_> {
    /// The search of which `best`, an argument of the header that is passed `next`, is the best value.
    pub(super) fn search(&self, ir: &Ir, best: Value, next: Value) -> Option<Search> {
        let (latch, passed) = (terminator(ir, self.back_edge.from), self.back_edge.args(ir));
        let update = next.defining_op(ir)?;
        // Only the exit and the one argument of the header may be passed a value that is right for one lane alone.
        let readers = |value: Value, times_passed: usize| {
            let is_inside = |usage: &Use| usage.op.parent_block(ir).is_some_and(|block| self.of.contains(block));
            let is_passed = |usage: &Use| usage.op == latch && usage.position > 0;
            let uses = value.uses(ir).filter(|usage| is_inside(usage) && !is_passed(usage));
            let stays_in_lane = !self.forks(ir, self.back_edge.from)
                && passed.iter().filter(|&&it| it == value).count() == times_passed;
            stays_in_lane.then(|| uses.map(|usage| usage.op).filter(|&op| op != update).collect::<Vec<Op>>())
        };
        let (&[compare], []) = (&readers(best, 0)?[..], &readers(next, 1)?[..]) else { return None };
        let (test, &[lhs, rhs]) = (compare.results(ir).get(0)?, compare.operands(ir)) else { return None };
        let candidate = if lhs == best { rhs } else { lhs };

        // What a choice by `test` takes in place of `kept`, and whether it does so if the test holds.
        let choice = |value: Value, kept: Value| match Node::of(ir, value) {
            Node::Select(by, taken, other) if by == test && other == kept => Some((taken, true)),
            Node::Select(by, other, taken) if by == test && other == kept => Some((taken, false)),
            _ => None,
        };
        let position = |op: &Op| {
            let at = passed.iter().position(|&it| Some(it) == op.results(ir).get(0))?;
            let (taken, if_true) = choice(passed[at], self.of.header.arg(ir, at))?;
            let is_counter = self.recurrences.contains_key(&taken) && !self.of.is_invariant(ir, taken);
            is_counter.then_some((self.of.header.arg(ir, at), if_true))
        };
        let positions: Vec<(Value, bool)> = readers(test, 0)?.iter().map(position).collect::<Option<_>>()?;
        let &(position, if_true) = positions.first().filter(|first| positions.iter().all(|it| it.1 == first.1))?;
        let (combiner, keeps_first) = order(ir, compare, rhs == best, if_true)?;
        let is_update = match Node::of(ir, next) {
            Node::Binary(kind, a, b) => {
                combiner == Combiner::Int(kind) && [(best, candidate), (candidate, best)].contains(&(a, b))
            }
            _ => choice(next, best) == Some((candidate, if_true)),
        };
        is_update.then_some(Search { test, combiner, keeps_first, position })
    }
}

/// What it amounts to if the candidate is taken where `compare` gives `if_true`, and whether a tie keeps the old value.
fn order(ir: &Ir, compare: Op, candidate_is_first: bool, if_true: bool) -> Option<(Combiner, bool)> {
    use IntPredicate::*;
    if let Some(compare) = compare.cast::<FCmpOp>(ir) {
        // A NaN must not be taken.
        let (is_less, is_strict) = match (compare.predicate(ir), if_true) {
            (FloatPredicate::Olt, true) | (FloatPredicate::Uge, false) => (true, true),
            (FloatPredicate::Ole, true) | (FloatPredicate::Ugt, false) => (true, false),
            (FloatPredicate::Ogt, true) | (FloatPredicate::Ule, false) => (false, true),
            (FloatPredicate::Oge, true) | (FloatPredicate::Ult, false) => (false, false),
            _ => return None,
        };
        return Some((if is_less == candidate_is_first { Combiner::MinNum } else { Combiner::MaxNum }, is_strict));
    }
    let Node::Compare(predicate, lhs, _) = Node::of(ir, compare.result_at(ir, 0)) else { return None };
    let predicate = if candidate_is_first { predicate } else { predicate.swapped() };
    let predicate = if if_true { predicate } else { predicate.inverse() };
    let kind = match predicate {
        Slt | Sle => Binary::SMin,
        Sgt | Sge => Binary::SMax,
        Ult | Ule => Binary::UMin,
        Ugt | Uge => Binary::UMax,
        Eq | Ne => return None,
    };
    lhs.ty(ir).is_int(ir).then_some((Combiner::Int(kind), matches!(predicate, Slt | Sgt | Ult | Ugt)))
}

impl Body<'_, '_, '_> {
    /// The iteration that the scalar loop would have taken last, or -1. `values` has the best of each lane, which began
    /// as `start`, and `iterations` has where they were found.
    pub(super) fn winner(&mut self, search: Search, start: Id, values: Id, iterations: Id) -> Id {
        let best = self.draft.add(Kind::Reduce(search.combiner), &[start, values], self.draft.ty(start));
        let (best, nowhere) = (self.splat(best), self.draft.int(self.draft.ty(iterations), -1));
        let is_best = match search.combiner {
            Combiner::Int(_) => self.draft.compare(IntPredicate::Eq, values, best),
            _ => self.draft.add(Kind::EqualFloats, &[values, best], self.wide(Type::I1)),
        };
        let (tied, none) = (self.draft.select(is_best, iterations, nowhere), self.draft.int(Type::I32, -1));
        let kind = if search.keeps_first { Binary::UMin } else { Binary::SMax };
        self.draft.add(Kind::Reduce(Combiner::Int(kind)), &[none, tied], Type::I32)
    }

    /// The best of `values`, with the arguments of [`winner`](Self::winner).
    pub(super) fn best(&mut self, search: Search, start: Id, values: Id, iterations: Id) -> Id {
        let (ty, kind) = (self.draft.ty(start), Kind::Reduce(search.combiner));
        if matches!(search.combiner, Combiner::Int(_)) {
            return self.draft.add(kind, &[start, values], ty);
        }
        let winner = self.winner(search, start, values, iterations);
        let (is_found, all) = (self.draft.compare_with(IntPredicate::Ne, winner, -1), self.splat(winner));
        let worst = if search.combiner == Combiner::MinNum { f64::INFINITY } else { f64::NEG_INFINITY };
        let [one, others] = [ty, self.wide(ty)].map(|ty| self.draft.free(Kind::Float(worst), ty));
        let has_won = self.draft.compare(IntPredicate::Eq, iterations, all);
        let alone = self.draft.select(has_won, values, others);
        let found = self.draft.add(kind, &[one, alone], ty);
        self.draft.select(is_found, found, start)
    }
}
