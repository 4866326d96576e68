//! Which lanes run each block, take each edge, and leave the loop.
//!
//! A condition is frozen, since it may be poison in the lanes that would not have computed it.

use terrace_ir::prelude::*;
use terrace_llvm::{IntPredicate, SwitchOp};
use terrace_llvm_passes::internal::Binary;
use terrace_llvm_passes::internal::edit::{Edge, terminator};

use super::body::Body;
use crate::plan::{Id, Kind};

impl Body<'_, '_, '_> {
    /// The lanes that run `block`; `None` for all.
    pub(super) fn mask(&mut self, block: Block) -> Option<Id> {
        if !self.scalar.conditional.contains(&block) || self.masks.contains_key(&block) {
            return self.masks.get(&block).copied();
        }
        let mut mask = self.draft.int(self.wide(Type::I1), 0);
        for edge in Edge::into(self.ir, block) {
            let arriving = self.edge_mask(edge)?;
            mask = self.draft.binary(Binary::Or, mask, arriving);
        }
        self.masks.insert(block, mask);
        Some(mask)
    }

    /// The lanes that take `edge` within the loop. No lane takes an exit once the early ones have been tested.
    pub(super) fn edge_mask(&mut self, edge: Edge) -> Option<Id> {
        if self.scalar.forks(self.ir, edge.from) { Some(self.taking(edge)) } else { self.mask(edge.from) }
    }

    /// The lanes that would take an early exit, if there is one. Those after the first mean nothing.
    pub(super) fn leaving_lanes(&mut self) -> Option<Id> {
        let masks: Vec<Id> = self.scalar.early.iter().map(|&exit| self.taking(exit)).collect();
        masks.into_iter().reduce(|all, mask| self.draft.binary(Binary::Or, all, mask))
    }

    fn taking(&mut self, edge: Edge) -> Id {
        let (ir, branch) = (self.ir, terminator(self.ir, edge.from));
        let (running, tested) = (self.mask(edge.from), self.vector(branch.operand(ir, 0)));
        let tested = self.draft.add(Kind::Freeze, &[tested], self.draft.ty(tested));
        let taken = match branch.cast::<SwitchOp>(ir) {
            None if edge.index == 0 => tested,
            None => self.draft.with_int(Binary::Xor, tested, -1),
            Some(switch) => {
                let cases: Vec<i64> = switch.cases(ir).iter().filter_map(|case| case.as_i64(ir)).collect();
                let chosen = if edge.index == 0 { &cases[..] } else { &cases[edge.index - 1..edge.index] };
                let any = chosen.iter().fold(self.draft.int(self.wide(Type::I1), 0), |any, &case| {
                    let is_case = self.draft.compare_with(IntPredicate::Eq, tested, case);
                    self.draft.binary(Binary::Or, any, is_case)
                });
                if edge.index == 0 { self.draft.with_int(Binary::Xor, any, -1) } else { any }
            }
        };
        running.map_or(taken, |running| self.draft.binary(Binary::And, running, taken))
    }
}
