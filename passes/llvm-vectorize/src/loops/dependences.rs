//! How many iterations can run at once without a store changing places with another access of its bytes.
//!
//! A round does each access for all its lanes before the next access. Where it is not known beforehand that this keeps
//! the order, a check decides when the loop starts.

use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate;
use terrace_llvm_passes::internal::Binary;
use terrace_llvm_passes::internal::analysis::{Aliasing, Location, Object, Overlap};

use super::accesses::Access;
use super::scalar::Scalar;
use super::{Refusal, Verdict, demand};
use crate::plan::{Draft, Id, Kind};

const MAX_CHECKS: usize = 24;

/// Two streams that may overlap, and the pairs of their accesses for which that matters, each in the body's order.
pub(super) struct Check {
    streams: (usize, usize),
    pairs: Vec<(usize, usize)>,
}

/// The least and the greatest distance from `first` to `second`, which comes later in the body, at which they meet in the
/// wrong order in a round of `width`. Both move by `step`.
fn conflicts(first: &Access, second: &Access, step: i64, width: u32) -> (i64, i64) {
    // `first` of a later iteration overtakes `second`. If the two have changed places, that of the same or an earlier one
    // falls behind it.
    let reach = i64::from(width) - 1;
    let (near, far) = if first.rank <= second.rank { (step, reach * step) } else { (0, -reach * step) };
    (near.min(far) - second.size + 1, near.max(far) + first.size - 1)
}

/// Whether the two accesses, at a known `distance`, meet in the wrong order in a round of `width`.
fn meet(first: &Access, second: &Access, step: i64, distance: i64, width: u32) -> bool {
    let (low, high) = conflicts(first, second, step, width);
    let apart = if step == 0 { 0 } else { distance.rem_euclid(step) };
    (low..=high).contains(&distance) && (apart < first.size || step.abs() - apart < second.size)
}

impl Scalar<'_> {
    pub(super) fn find_dependences(&mut self, ir: &Ir, aliasing: &mut Aliasing) -> Verdict<()> {
        for (later, second) in self.accesses.iter().enumerate() {
            for (earlier, first) in
                self.accesses[..later].iter().enumerate().filter(|it| it.1.is_store || second.is_store)
            {
                if aliasing.overlap(ir, Location::around(first.pointer), Location::around(second.pointer))
                    == Overlap::Never
                {
                    continue;
                }
                let store = if second.is_store { second.op } else { first.op };
                let unknown =
                    Refusal("a store may meet another access, and one of their addresses moves unevenly", Some(store));
                let ((a, from), (b, to)) = first.place.zip(second.place).ok_or(unknown)?;
                if a == b {
                    let step = self.streams[a].step.ok_or(Refusal("a store moves by an unknown step", Some(store)))?;
                    while self.max_width > 1 && meet(first, second, step, to - from, self.max_width) {
                        self.max_width /= 2;
                    }
                    demand(self.max_width > 1, "an iteration depends on the memory of the one before", store)?;
                    continue;
                }
                let object = aliasing.object(ir, first.pointer);
                self.is_likely_to_overlap |= object != Object::Unknown
                    && object == aliasing.object(ir, second.pointer)
                    && [a, b].iter().any(|&stream| self.streams[stream].step == Some(0));
                match self.checks.iter_mut().find(|it| it.streams == (a, b)) {
                    Some(check) => check.pairs.push((earlier, later)),
                    None => self.checks.push(Check { streams: (a, b), pairs: vec![(earlier, later)] }),
                }
            }
        }
        demand(self.checks.len() <= MAX_CHECKS, "it would need too many checks for overlap", None)
    }

    /// Drafts whether some check fails, for `trips` iterations in rounds of at most `width`.
    pub(super) fn overlaps(&self, draft: &mut Draft, trips: Id, width: u32) -> Id {
        self.checks.iter().fold(draft.int(Type::I1, 0), |any, check| {
            let (a, b) = (&self.streams[check.streams.0], &self.streams[check.streams.1]);
            let fails = match a.step.filter(|_| a.step == b.step) {
                Some(step) => self.too_close(draft, check, step, width),
                None => {
                    let (low, high) = self.extent(draft, check.streams.0, check.pairs.iter().map(|it| it.0), trips);
                    let (start, end) = self.extent(draft, check.streams.1, check.pairs.iter().map(|it| it.1), trips);
                    let below = draft.compare(IntPredicate::Ult, low, end);
                    let above = draft.compare(IntPredicate::Ult, start, high);
                    draft.binary(Binary::And, below, above)
                }
            };
            draft.binary(Binary::Or, any, fails)
        })
    }

    fn start(&self, draft: &mut Draft, stream: usize) -> Id {
        let pointer = draft.sum(&self.streams[stream].moves.start, terrace_llvm::ptr_type(draft.ir));
        draft.add(Kind::Address, &[pointer], Type::I64)
    }

    fn distance(&self, access: usize) -> i64 {
        self.accesses[access].place.map_or(0, |(_, distance)| distance)
    }

    /// Streams with one step keep their distance, so one comparison does, and it lets a loop work in place.
    fn too_close(&self, draft: &mut Draft, check: &Check, step: i64, width: u32) -> Id {
        let (low, high) = check.pairs.iter().fold((i64::MAX, i64::MIN), |all, &(first, second)| {
            let (low, high) = conflicts(&self.accesses[first], &self.accesses[second], step, width);
            let within = self.distance(second) - self.distance(first);
            (all.0.min(low - within), all.1.max(high - within))
        });
        let (from, to) = (self.start(draft, check.streams.0), self.start(draft, check.streams.1));
        let distance = draft.binary(Binary::Sub, to, from);
        let beyond = draft.with_int(Binary::Sub, distance, low);
        draft.compare_with(IntPredicate::Ule, beyond, high - low)
    }

    /// The first byte that `accesses` of `stream` touch in `trips` iterations, and the one after their last.
    fn extent(&self, draft: &mut Draft, stream: usize, accesses: impl Iterator<Item = usize>, trips: Id) -> (Id, Id) {
        let (low, high) = accesses.fold((i64::MAX, i64::MIN), |all, at| {
            (all.0.min(self.distance(at)), all.1.max(self.distance(at) + self.accesses[at].size))
        });
        let (first, step) = (self.start(draft, stream), draft.sum(&self.streams[stream].moves.step, Type::I64));
        let steps = draft.with_int(Binary::Sub, trips, 1);
        let span = draft.binary(Binary::Mul, steps, step);
        let last = draft.binary(Binary::Add, first, span);
        let falls = draft.compare_with(IntPredicate::Slt, step, 0);
        let (least, greatest) = (draft.select(falls, last, first), draft.select(falls, first, last));
        (draft.with_int(Binary::Add, least, low), draft.with_int(Binary::Add, greatest, high))
    }
}
