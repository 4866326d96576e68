//! Exits and addresses that are simple only as long as nothing wraps, or if a stride is 1.
//!
//! C's unsigned counters may wrap, and hardly ever do. Each assumption limits the iterations that the vector code runs,
//! perhaps to none. The arguments of the header never rely on one, since the scalar loop resumes with them beyond it.

use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::analysis::{self, Assumption, Atom, Evolution};

use super::accesses::Window;
use super::scalar::Scalar;

const MAX_ASSUMPTIONS: usize = 24;

impl Scalar<'_> {
    /// Describes what it can of the exits that have no count, and of the addresses that have no constant step.
    pub(super) fn assume_what_helps(&mut self, ir: &Ir) {
        let of = self.of;
        let accesses: Vec<analysis::Location> = of.ops(ir).filter_map(|op| analysis::Access::plain(ir, op)).collect();
        let unit = accesses.iter().find_map(|access| self.likely_unit(ir, access));
        for exit in std::mem::take(&mut self.early) {
            let count = (!self.conditional.contains(&exit.from))
                .then(|| Evolution::assuming(of, unit, |evolution| evolution.trip_count(ir, exit)));
            match count.flatten().and_then(|answer| self.accept(answer)) {
                Some(count) => self.counted.push((exit, count)),
                None => self.early.push(exit),
            }
        }
        for pointer in accesses.iter().map(|access| access.pointer).filter(|it| it.defining_op(ir).is_some()) {
            if self.recurrences.get(&pointer).is_some_and(|it| unit.is_none() || it.step.as_constant().is_some()) {
                continue;
            }
            let moves = Evolution::assuming(of, unit, |evolution| evolution.recurrence(ir, pointer));
            if let Some(moves) = moves.and_then(|answer| self.accept(answer)) {
                self.recurrences.insert(pointer, moves);
            }
        }
    }

    /// The number of elements by which `access` moves, if that is unknown and may well be 1. In a nest it is more likely
    /// the length of a row.
    fn likely_unit(&self, ir: &Ir, access: &analysis::Location) -> Option<Atom> {
        let moves = self.recurrences.get(&access.pointer).filter(|_| self.of.parent.is_none())?;
        let (atom, bytes) = moves.step.as_multiple()?;
        (access.size == u64::try_from(bytes).ok() && atom.value.ty(ir) != Type::I1).then_some(atom)
    }

    /// The answer, unless its assumptions are too many, or are known to fail at once.
    fn accept<T>(&mut self, (answer, assumptions): (T, Vec<Assumption>)) -> Option<T> {
        let fails = |it: &Assumption| it.start.as_constant().is_some_and(|start| !(0..=it.last).contains(&start));
        if assumptions.iter().any(fails) || self.assumed.len() + assumptions.len() > MAX_ASSUMPTIONS {
            return None;
        }
        for Assumption { start, step, last } in assumptions {
            let is_same = |it: &Window| (it.step, it.last, it.offset.distance_from(&start)) == (step, last, Some(0));
            if !self.assumed.iter().any(is_same) {
                self.assumed.push(Window { offset: start, last, step });
            }
        }
        Some(answer)
    }
}
