//! Moves constants out of an innermost loop, as far as registers are free.
//!
//! The selector makes each constant where it is used, which costs no register but an instruction or a load. Only here
//! is it known how many registers a loop leaves.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use iced_x86::OpKind;
use regalloc2::{Operand, OperandConstraint, OperandKind, RegClass, VReg};

use super::{Address, Anchor, Arg, Inst, Machine, Role, abi, encode, load_code};
use crate::Target;
use crate::ssa::{Class, Part};

/// Registers of each class that are left to the allocator, as the count of those in use is only an estimate.
const SPARE: usize = 1;

impl Machine {
    /// Takes constants out of the loop of `blocks`, and returns the instructions that must make them before it.
    pub(super) fn hoist_constants(&mut self, blocks: &Range<usize>, target: Target) -> Vec<Inst> {
        let registers = [abi::CALLER_SAVED.len() + abi::CALLEE_SAVED.len(), target.vector_registers() as usize];
        let mut free = [RegClass::Int, RegClass::Float]
            .map(|class| registers[class as usize].saturating_sub(self.pressure(blocks, class) + SPARE));
        let (pinned, mut hoisted, mut renamed) = (self.pinned(blocks), Vec::<Inst>::new(), HashMap::default());
        for index in self.insts_of(blocks) {
            let maker = match (self.insts[index].role, self.insts[index].constant) {
                (Role::Constant, _) if !pinned.contains(&self.result(&self.insts[index])) => self.insts[index].clone(),
                (_, Some(operand)) => self.load_of(self.insts[index].anchor, operand.stored, target),
                _ => continue,
            };
            let (own, class) = (self.result(&maker), self.result(&maker).class() as usize);
            let shared = match hoisted.iter().find(|it| it.template == maker.template && it.anchor == maker.anchor) {
                Some(earlier) => self.result(earlier),
                None if free[class] == 0 => continue,
                None => {
                    free[class] -= 1;
                    hoisted.push(maker);
                    own
                }
            };
            if self.insts[index].role == Role::Constant {
                self.insts[index].role = Role::Hoisted;
                renamed.insert(own, shared);
            } else {
                self.read_from_register(index, shared);
            }
        }
        for index in self.insts_of(blocks).flat_map(|inst| self.insts[inst].operands.clone()) {
            let operand = self.operands[index];
            if let (OperandKind::Use, Some(&shared)) = (operand.kind(), renamed.get(&operand.vreg())) {
                self.operands[index] = Operand::new(shared, operand.constraint(), operand.kind(), operand.pos());
            }
        }
        hoisted
    }

    fn result(&self, constant: &Inst) -> VReg {
        self.operands[constant.operands.start].vreg()
    }

    /// An instruction, in no block yet, that loads a vector constant.
    fn load_of(&mut self, constant: Anchor, bytes: u8, target: Target) -> Inst {
        let args = [Arg::Def(self.new_vreg(Class::Vector), bytes), Arg::Memory(Address::at(constant, 0))];
        self.push(Role::Constant, load_code(target, Part::vector(bytes)), &args);
        self.insts.pop().expect("it was just pushed")
    }

    /// Makes an instruction that reads a constant from memory read `vreg`.
    fn read_from_register(&mut self, index: usize, vreg: VReg) {
        let (old, start) = (self.insts[index].operands.clone(), self.operands.len());
        let operand = self.insts[index].constant.take().expect("it reads a constant");
        self.operands.extend_from_within(old.clone());
        self.fields.extend_from_within(old);
        self.add_operand(Operand::reg_use(vreg), 1 << operand.position);
        let inst = &mut self.insts[index];
        (inst.operands, inst.anchor) = (start..self.operands.len(), Anchor::None);
        inst.template.set_op_kind(operand.position.into(), OpKind::Register);
        inst.template.set_op_register(operand.position.into(), encode::first_register(vreg.class(), operand.read));
    }

    /// The registers that would be copied anyway, since they are overwritten, passed on, or needed in a fixed place.
    fn pinned(&self, blocks: &Range<usize>) -> HashSet<VReg> {
        let mut pinned: HashSet<VReg> = self.blocks[blocks.clone()].iter().flat_map(|it| &it.args).copied().collect();
        for operands in self.insts_of(blocks).map(|inst| &self.operands[self.insts[inst].operands.clone()]) {
            pinned.extend(operands.iter().filter_map(|operand| match operand.constraint() {
                OperandConstraint::Reuse(source) => Some(operands[source].vreg()),
                OperandConstraint::FixedReg(_) => Some(operand.vreg()),
                _ => None,
            }));
        }
        pinned
    }

    /// The most registers of `class` that the loop has in use, if each is live from its first mention to its last.
    fn pressure(&self, blocks: &Range<usize>, class: RegClass) -> usize {
        let (insts, mut spans) = (self.insts_of(blocks), HashMap::<VReg, Range<usize>>::default());
        let mut mention = |vreg: VReg, is_defined: bool, at: usize| {
            // What is read before it is defined comes from outside, and lives through the whole loop.
            let span = spans.entry(vreg).or_insert(if is_defined { at..at } else { insts.clone() });
            span.end = span.end.max(at);
        };
        for block in &self.blocks[blocks.clone()] {
            block.params.iter().for_each(|&param| mention(param, true, block.insts.start));
            for at in block.insts.clone() {
                for operand in &self.operands[self.insts[at].operands.clone()] {
                    mention(operand.vreg(), operand.kind() == OperandKind::Def, at);
                }
            }
            block.args.iter().for_each(|&arg| mention(arg, false, block.insts.end));
        }
        let mut changes = vec![0isize; insts.len() + 1];
        for (_, span) in spans.into_iter().filter(|(vreg, _)| vreg.class() == class) {
            changes[span.start - insts.start] += 1;
            changes[span.end - insts.start] -= 1;
        }
        let live = changes.into_iter().scan(0, |live, change| {
            *live += change;
            Some(*live as usize)
        });
        live.max().unwrap_or(0)
    }
}
