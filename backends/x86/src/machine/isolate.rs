//! Gives each innermost loop its own copies of the values that it reads from outside.
//!
//! The allocator ranks a live range by its uses per length. A pointer that is live through a whole loop nest ranks low
//! however hot its uses, and gets reloaded in the innermost loop while colder values keep their registers. A copy made
//! just before the loop is short, so it wins, and the original is spilled around the loop at no cost.

use std::ops::Range;

use foldhash::HashSet;
use iced_x86::Code;
use indexmap::IndexMap;
use regalloc2::{Operand, OperandKind, VReg};

use super::{Arg, Inst, Machine, Role};
use crate::Target;

/// Copies, as source and destination.
type Copies = Vec<(VReg, VReg)>;

impl Machine {
    /// Isolates the innermost loops, and hoists their constants.
    pub(crate) fn prepare_innermost_loops(&mut self, target: Target) {
        let mut additions = vec![(Copies::new(), Vec::new()); self.blocks.len()];
        let innermost: Vec<_> = self.loops.iter().filter(|it| it.innermost).map(|it| it.blocks.clone()).collect();
        if innermost.is_empty() {
            return;
        }
        for blocks in innermost {
            if let Some(preheader) = self.preheader(&blocks) {
                additions[preheader] = (self.isolate(blocks.clone(), preheader), self.hoist_constants(&blocks, target));
            }
        }
        let old = std::mem::take(&mut self.insts);
        for (block, (copies, constants)) in additions.into_iter().enumerate() {
            let (start, insts) = (self.insts.len(), self.blocks[block].insts.clone());
            self.insts
                .extend(old[insts.start..insts.end - 1].iter().filter(|inst| inst.role != Role::Hoisted).cloned());
            self.loc = old[insts.end - 1].loc;
            for (from, to) in copies {
                let operands = [Operand::any_use(from), Operand::reg_def(to)];
                self.push(Role::Copy, Code::INVALID, &operands.map(Arg::Implicit));
            }
            self.insts.extend(constants.into_iter().map(|constant| Inst { loc: self.loc, ..constant }));
            self.insts.push(old[insts.end - 1].clone());
            self.blocks[block].insts = start..self.insts.len();
        }
    }

    /// The one block that enters the loop, unless the loop makes calls, which leave few registers to win.
    fn preheader(&self, blocks: &Range<usize>) -> Option<usize> {
        let calls = self.insts_of(blocks).any(|inst| matches!(self.insts[inst].role, Role::Call { .. }));
        let preds = self.blocks[blocks.clone()].iter().flat_map(|block| &block.predecessors);
        let mut outside = preds.map(|pred| pred.index()).filter(|pred| !blocks.contains(pred));
        let only = outside.next().filter(|_| !calls && outside.next().is_none())?;
        (self.blocks[only].successors[..] == [regalloc2::Block::new(blocks.start)]).then_some(only)
    }

    pub(super) fn insts_of(&self, blocks: &Range<usize>) -> Range<usize> {
        self.blocks[blocks.start].insts.start..self.blocks[blocks.end - 1].insts.end
    }

    fn defined_in(&self, blocks: &Range<usize>) -> HashSet<VReg> {
        let operands = self.insts_of(blocks).flat_map(|inst| &self.operands[self.insts[inst].operands.clone()]);
        let results = operands.filter(|operand| operand.kind() == OperandKind::Def).map(|operand| operand.vreg());
        results.chain(self.blocks[blocks.clone()].iter().flat_map(|block| block.params.iter().copied())).collect()
    }

    /// Renames what the loop reads from outside, and returns the copies that its preheader must make.
    fn isolate(&mut self, blocks: Range<usize>, preheader: usize) -> Copies {
        let (inside, mut renamed) = (self.defined_in(&blocks), IndexMap::new());
        for inst in self.insts_of(&blocks) {
            for index in self.insts[inst].operands.clone() {
                let operand = self.operands[index];
                if !inside.contains(&operand.vreg()) {
                    let copy = *renamed.entry(operand.vreg()).or_insert_with(|| self.new_vreg_like(operand.vreg()));
                    self.operands[index] = Operand::new(copy, operand.constraint(), operand.kind(), operand.pos());
                }
            }
        }
        // The allocator joins a parameter with its first value, which should be short too.
        let (mut copies, nearby) = (Vec::from_iter(renamed), self.defined_in(&(preheader..preheader + 1)));
        for position in 0..self.blocks[preheader].args.len() {
            let first = self.blocks[preheader].args[position];
            if !nearby.contains(&first) {
                self.blocks[preheader].args[position] = self.new_vreg_like(first);
                copies.push((first, self.blocks[preheader].args[position]));
            }
        }
        copies
    }

    fn new_vreg_like(&mut self, other: VReg) -> VReg {
        self.vregs += 1;
        VReg::new(self.vregs - 1, other.class())
    }
}
