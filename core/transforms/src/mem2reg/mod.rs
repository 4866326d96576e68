//! `mem2reg`: turning stack slots into SSA values.
//!
//! Each slot gets a plan of its own. All plans are then carried out together, so that a branch that gains many operands is
//! rebuilt once.

mod flow;
mod plan;

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;

use self::flow::Flow;
use self::plan::{Plan, Source};

/// Replaces each stack slot that is only loaded and stored whole, within its own region, by values and block arguments.
#[derive(Debug, Pass)]
#[pass(name = "mem2reg")]
#[non_exhaustive]
pub struct Mem2Reg {
    /// Erases unreachable blocks first, in the regions that have slots.
    #[pass(default = true)]
    pub region_simplify: bool,
}

impl Run for Mem2Reg {
    fn run(&self, ir: &mut Ir, op: Op, _: &mut PassContext) -> Result<()> {
        let regions: Vec<Region> = op.walk(ir).flat_map(|op| op.regions(ir)).copied().collect();
        for region in regions.into_iter().rev() {
            if region.is_graph(ir) || !region.ops(ir).any(|op| op.is::<StackSlotOp>(ir)) {
                continue;
            }
            if self.region_simplify {
                erase_unreachable_blocks(ir, region);
            }
            promote_slots(ir, region, region.ops(ir).filter_map(|op| op.cast(ir)).collect());
        }
        Ok(())
    }
}

/// Replaces those of `slots`, which are directly in `region`, that are only loaded and stored whole. Gives the others.
pub fn promote_slots(ir: &mut Ir, region: Region, mut slots: Vec<StackSlotOp>) -> Vec<StackSlotOp> {
    let flow = Flow::new(ir, region);
    // A load that has become a constant may free any slot.
    let mut before = usize::MAX;
    while slots.len() < before {
        before = slots.len();
        let promoted = promote_in_waves(ir, &flow, slots.clone());
        slots.retain(|slot| !promoted.contains(slot));
    }
    slots
}

/// Gives the slots that were promoted. One whose address another held is tried again as soon as that one is gone.
fn promote_in_waves(ir: &mut Ir, flow: &Flow, mut wave: Vec<StackSlotOp>) -> HashSet<Op> {
    let (mut promoted, mut waiting) = (HashSet::default(), HashMap::<Op, Vec<StackSlotOp>>::default());
    while !wave.is_empty() {
        let mut plans = Vec::new();
        for slot in wave {
            match Plan::new(ir, flow, slot) {
                Ok(plan) => plans.push(plan),
                Err(obstacle) => waiting.entry(obstacle).or_default().push(slot),
            }
        }
        promoted.extend(plans.iter().map(|plan| *plan.slot));
        wave = plans.iter().flat_map(|plan| &plan.doomed).filter_map(|op| waiting.remove(op)).flatten().collect();
        carry_out(ir, flow.region, &plans);
    }
    promoted
}

fn carry_out(ir: &mut Ir, region: Region, plans: &[Plan]) {
    let mut all: Vec<Contents> = plans.iter().map(|plan| Contents::new(ir, region, plan)).collect();
    pass_to_joins(ir, &mut all);
    for contents in &mut all {
        for &(load, source) in &contents.plan.loads {
            let (result, value) = (load.result_at(ir, 0), contents.value(ir, source));
            // Only in unreachable code can a load see itself.
            let value = if value == result { contents.value(ir, Source::Initial) } else { value };
            ir.replace_all_uses(result, value);
        }
    }
    // A hint may name several slots.
    let mut seen = HashSet::default();
    let doomed = plans.iter().flat_map(|plan| &plan.doomed).copied().filter(|&op| seen.insert(op));
    ir.erase_ops(&doomed.collect::<Vec<_>>());
}

/// Gives the branches an operand for each new argument.
fn pass_to_joins(ir: &mut Ir, all: &mut [Contents]) {
    let (mut blocks, mut added) = (Vec::new(), HashMap::<Block, HashMap<Block, Values>>::default());
    for contents in all {
        for &(from, join, source) in &contents.plan.edges {
            blocks.extend((!added.contains_key(&from)).then_some(from));
            added.entry(from).or_default().entry(join).or_default().push(contents.value(ir, source));
        }
    }
    for from in blocks {
        let branch = from.last_op(ir).and_then(|op| op.cast::<BranchOp>(ir)).expect("only branches lead to joins");
        let mut all = branch.all_successor_operands(ir);
        for (passed, successor) in all.iter_mut().zip(branch.successors(ir)) {
            passed.extend(added[&from].get(successor).into_iter().flatten().copied());
        }
        branch.set_all_successor_operands(ir, &all);
    }
}

/// The values that stand for the content of one slot.
struct Contents<'a> {
    plan: &'a Plan,
    region: Region,
    args: HashMap<Block, Value>,
    initial: Option<Value>,
}

impl<'a> Contents<'a> {
    /// Adds the arguments that `plan` needs.
    fn new(ir: &mut Ir, region: Region, plan: &'a Plan) -> Self {
        let loc = plan.slot.loc(ir);
        let args = plan.joins.iter().map(|&join| (join, ir.add_arg(join, plan.ty, loc))).collect();
        Self { plan, region, args, initial: None }
    }

    fn value(&mut self, ir: &mut Ir, source: Source) -> Value {
        let slot = self.plan.slot;
        match source {
            Source::Join(block) => self.args[&block],
            Source::Stored(stored) => stored.op.operand(ir, stored.position),
            Source::Initial => *self.initial.get_or_insert_with(|| {
                let (entry, loc) = (self.region.block(ir), slot.loc(ir));
                let is_in_entry = slot.parent_block(ir) == Some(entry);
                let point = if is_in_entry { Point::Before(*slot) } else { Point::start(ir, entry) };
                slot.build_initial_value(&mut Builder::new(ir, point, loc))
            }),
        }
    }
}
