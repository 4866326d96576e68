//! What one round of a plan's loop costs, and how many vector registers it needs.

use terrace_ir::analysis::Dominators;
use terrace_ir::prelude::*;
use terrace_llvm_passes::internal::Binary;

use super::{Content, Id, Kind, NodeId, Plan};
use crate::machine::{Machine, is_lanewise, lane_bits, lane_count, scalar_cost};

/// A branch on data, which is now and then mispredicted.
const GUARD: u32 = 4;

#[derive(Clone, Copy, Default)]
pub(crate) struct Cost {
    /// In simple instructions, without the step and the test of the loop itself.
    pub(crate) instructions: u32,
    /// The most registers that hold values of the loop at once.
    pub(crate) registers: u32,
    /// The vectors from before the loop, each of which is the same in all its registers.
    pub(crate) invariants: u32,
}

struct Sizes<'a, 'c> {
    ir: &'a Ir<'c>,
    plan: &'a Plan,
    machine: Machine,
    /// The width of each recipe's lanes. A mask has that of what was compared.
    bits: Vec<u32>,
}

impl Plan {
    /// The cost of the first loop.
    pub(crate) fn cost(&self, ir: &Ir, machine: Machine) -> Cost {
        let is_loop = |node: &super::Node| matches!(node.content, Content::Region { is_loop: true });
        let Some(region) = self.nodes.iter().position(is_loop).map(NodeId) else { return Cost::default() };
        let (live, dominators, sizes) = (self.live(), Dominators::new(self), Sizes::new(ir, self, machine));
        let blocks: Vec<_> = self.blocks_in(region).collect();
        let Some(&(latch, last)) = blocks.last() else { return Cost::default() };
        let (mut instructions, mut order) = (0, Vec::new());
        for &(node, basic) in &blocks {
            let recipes = || basic.recipes.iter().copied().filter(|id| live[id.0]);
            let work: u32 = recipes().map(|id| sizes.cost(id)).sum();
            instructions += if dominators.dominates(node, latch) { work } else { work.div_ceil(2) + GUARD };
            order.extend(recipes());
        }
        let goes_round = last.condition.is_some();
        let mut cost = Cost { instructions: instructions.saturating_sub(2 * u32::from(goes_round)), ..Cost::default() };

        // Backwards, a value is live from its last use. The back end moves a load down to its user.
        let (mut is_live, mut now) = (vec![false; live.len()], 0);
        let is_inside = |id: Id| self.recipes[id.0].block.is_some_and(|block| dominators.dominates(region, block));
        let steps = order.iter().rev().map(|&id| (Some(id), self.recipes[id.0].operands.clone()));
        for (made, used) in [(None, last.ending().collect())].into_iter().chain(steps) {
            now -= made.filter(|id| is_live[id.0]).map_or(0, |id| sizes.registers(id));
            for id in used.into_iter().filter(|id| !std::mem::replace(&mut is_live[id.0], true)) {
                if is_inside(id) { now += sizes.registers(id) } else { cost.invariants += sizes.registers(id).min(1) }
            }
            cost.registers = cost.registers.max(now);
        }
        cost
    }
}

impl<'a, 'c> Sizes<'a, 'c> {
    fn new(ir: &'a Ir<'c>, plan: &'a Plan, machine: Machine) -> Self {
        let mut bits: Vec<u32> = Vec::with_capacity(plan.recipes.len());
        for recipe in &plan.recipes {
            let own = recipe.ty.and_then(|ty| lane_bits(ir, ty.element(ir))).filter(|&own| own > 1);
            bits.push(own.or_else(|| recipe.operands.iter().map(|id| bits[id.0]).max()).unwrap_or(8));
        }
        Self { ir, plan, machine, bits }
    }

    fn lanes(&self, id: Id) -> u32 {
        self.plan.recipes[id.0].ty.map_or(1, |ty| lane_count(self.ir, ty))
    }

    fn registers(&self, id: Id) -> u32 {
        if self.lanes(id) == 1 { 0 } else { self.machine.registers(self.lanes(id), self.bits[id.0]) }
    }

    fn cost(&self, id: Id) -> u32 {
        let (recipe, machine) = (&self.plan.recipes[id.0], self.machine);
        let (lanes, bits, registers) = (self.lanes(id), self.bits[id.0], self.registers(id));
        let operand = |position: usize| recipe.operands[position];
        let kind_of = |position: usize| &self.plan.recipes[operand(position).0].kind;
        let masked = |data: Id, each: u32| match self.bits[data.0] {
            _ if machine.is_complete() => self.registers(data),
            ..32 => (GUARD + 2) * self.lanes(data),
            _ => each * self.registers(data),
        };
        match recipe.kind {
            Kind::Advance(1 | 2 | 4 | 8) | Kind::Freeze | Kind::Address => 0,
            Kind::Like(op) if lanes == 1 || !is_lanewise(self.ir, op) => scalar_cost(self.ir, op),
            Kind::Like(op) => {
                machine.widened(self.ir, op, lanes, recipe.operands.iter().fold(bits, |it, id| it.max(self.bits[id.0])))
            }
            Kind::Store(_) if recipe.operands.len() == 3 => masked(operand(0), 8),
            Kind::Store(_) => self.registers(operand(0)).max(1),
            Kind::Load(_) if recipe.operands.len() == 2 => masked(id, 2),
            Kind::Any => self.registers(operand(0)) + 2,
            Kind::Extract(_) | Kind::Insert(_) => 1 + u32::from(bits < 32),
            Kind::Resize(_) if lanes == 1 => 0,
            _ if lanes == 1 => 1,
            // The back end multiplies the low halves of 64 bits in one instruction.
            Kind::Binary(Binary::Mul)
                if bits == 64 && [0, 1].iter().all(|&at| matches!(kind_of(at), Kind::Resize(_))) =>
            {
                registers
            }
            Kind::Binary(kind) => machine.binary(kind, lanes, bits, matches!(kind_of(1), Kind::Int(_))),
            // A load extends what it reads at no cost.
            Kind::Resize(_) if matches!(kind_of(0), Kind::Load(_)) && self.bits[operand(0).0] < bits => {
                registers - self.registers(operand(0))
            }
            Kind::Resize(_) => machine.resize(lanes, self.bits[operand(0).0], bits),
            Kind::Select => registers + machine.resize(lanes, self.bits[operand(0).0], bits),
            Kind::Splat => 2,
            Kind::Shuffle(_) => registers.max(self.registers(operand(0))) * if bits < 32 { 4 } else { 2 },
            _ => registers,
        }
    }
}
