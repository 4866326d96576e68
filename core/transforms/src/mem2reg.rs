//! `mem2reg`: turning stack slots into SSA values.
//!
//! A block gets an argument for a slot if it is in the iterated dominance frontier of the stores, and a load can see
//! the value with which it starts. Any other block starts with the value that its immediate dominator ends with.

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::{Cfg, Dominators};
use terrace_ir::prelude::*;
use terrace_ir::rewrite::erase_unreachable_blocks;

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
    // Promoting a slot that held the address of another may free that one.
    let mut before = usize::MAX;
    while slots.len() < before {
        before = slots.len();
        slots.retain(|&slot| Promotion::plan(ir, &flow, slot).map(|plan| plan.apply(ir, &flow)).is_none());
    }
    slots
}

/// The dominator tree of a region, and the dominance frontier of each block.
struct Flow {
    region: Region,
    tree: Dominators<Block>,
    frontiers: HashMap<Block, Vec<Block>>,
}

impl Flow {
    fn new(ir: &Ir, region: Region) -> Self {
        let (tree, mut frontiers) = (Dominators::new(&Cfg::new(ir, region)), HashMap::<_, Vec<_>>::default());
        for join in tree.preorder() {
            for predecessor in join.predecessors(ir).filter(|&block| tree.is_reachable(block)) {
                let above = std::iter::successors(Some(predecessor), |&block| tree.parent(block));
                for block in above.take_while(|&block| Some(block) != tree.parent(join)) {
                    let frontier = frontiers.entry(block).or_default();
                    if frontier.last() == Some(&join) {
                        break;
                    }
                    frontier.push(join);
                }
            }
        }
        Self { region, tree, frontiers }
    }
}

/// Where the content of a slot came from.
#[derive(Clone, Copy)]
enum Source {
    Initial,
    /// The operand of a store. It is read late, since it may be a load that gets replaced.
    Stored(Use),
    Arg(Value),
}

struct Promotion {
    slot: StackSlotOp,
    ty: Type,
    /// The ops that go with the slot.
    users: Vec<Op>,
    /// Each load, with what the ops before it in its block have left in the slot.
    loads: Vec<(Op, Option<Source>)>,
    /// What the blocks end with, as far as that is known yet.
    at_end: HashMap<Block, Source>,
    /// The blocks that need an argument.
    joins: Vec<Block>,
    args: HashMap<Block, Value>,
    initial: Option<Value>,
}

impl Promotion {
    fn plan(ir: &Ir, flow: &Flow, slot: StackSlotOp) -> Option<Self> {
        let ty = slot.content_type(ir)?;
        let (mut users, mut addresses) = (Vec::new(), vec![slot.result_at(ir, 0)]);
        // The loads, and the ops that set the content, of each block.
        let mut accesses: HashMap<Block, Vec<(Op, Option<Source>)>> = HashMap::default();
        let mut blocks = vec![slot.parent_block(ir)?];
        accesses.insert(blocks[0], vec![(*slot, Some(Source::Initial))]);
        while let Some(address) = addresses.pop() {
            for Use { op, position } in address.uses(ir) {
                let block = op.parent_block(ir).filter(|block| block.parent_region(ir) == Some(flow.region))?;
                users.push(op);
                let source = match op.cast::<SlotUserOp>(ir)?.slot_access(ir, address, ty)? {
                    SlotAccess::Load => None,
                    SlotAccess::Store(stored) if stored == position => return None,
                    SlotAccess::Store(position) => Some(Source::Stored(Use { op, position })),
                    SlotAccess::Hint => continue,
                    SlotAccess::Alias => {
                        addresses.push(op.result_at(ir, 0));
                        continue;
                    }
                    _ => return None,
                };
                blocks.extend((!accesses.contains_key(&block)).then_some(block));
                accesses.entry(block).or_default().push((op, source));
            }
        }
        let (at_end, args) = (HashMap::default(), HashMap::default());
        let mut plan = Self { slot, ty, users, loads: Vec::new(), at_end, joins: Vec::new(), args, initial: None };
        for &block in &blocks {
            let mut list = accesses.remove(&block)?;
            list.sort_by(|a, b| b.0.is_before(ir, a.0).cmp(&a.0.is_before(ir, b.0)));
            for (op, source) in list {
                match source {
                    Some(source) => drop(plan.at_end.insert(block, source)),
                    None => plan.loads.push((op, plan.at_end.get(&block).copied())),
                }
            }
        }
        plan.read_only_store(ir, flow, &blocks);
        plan.find_joins(ir, flow, blocks);
        let can_pass = |(op, edge): (Op, usize)| {
            op.cast::<BranchOp>(ir).is_some_and(|it| it.forwarded(ir, edge) != Forwarded::Nothing)
        };
        plan.joins.iter().all(|join| join.incoming_edges(ir).all(can_pass)).then_some(plan)
    }

    /// If just one block stores, the loads that it dominates see its last value, however far away they are.
    fn read_only_store(&mut self, ir: &Ir, flow: &Flow, blocks: &[Block]) {
        let stored =
            |block: &Block| Some((*block, *self.at_end.get(block)?)).filter(|it| !matches!(it.1, Source::Initial));
        let mut storing = blocks.iter().filter_map(stored);
        let (Some((home, source)), None) = (storing.next(), storing.next()) else { return };
        for (load, seen) in self.loads.iter_mut().filter(|load| load.1.is_none()) {
            let is_below = |block| block != home && flow.tree.is_reachable(block) && flow.tree.dominates(home, block);
            *seen = load.parent_block(ir).is_some_and(is_below).then_some(source);
        }
    }

    fn find_joins(&mut self, ir: &Ir, flow: &Flow, mut storing: Vec<Block>) {
        let exposed = self.loads.iter().filter(|load| load.1.is_none()).filter_map(|load| load.0.parent_block(ir));
        let (mut pending, mut live_in): (Vec<Block>, HashSet<Block>) = (exposed.collect(), HashSet::default());
        while let Some(block) = pending.pop() {
            if live_in.insert(block) {
                pending.extend(block.predecessors(ir).filter(|before| !self.at_end.contains_key(before)));
            }
        }
        if live_in.is_empty() {
            return;
        }
        storing.retain(|block| self.at_end.contains_key(block));
        while let Some(block) = storing.pop() {
            for &join in flow.frontiers.get(&block).into_iter().flatten().filter(|&join| live_in.remove(join)) {
                self.joins.push(join);
                storing.push(join);
            }
        }
    }

    fn apply(mut self, ir: &mut Ir, flow: &Flow) {
        let (joins, loc) = (std::mem::take(&mut self.joins), self.slot.loc(ir));
        self.args = joins.iter().map(|&join| (join, ir.add_arg(join, self.ty, loc))).collect();
        let mut seen = HashSet::default();
        let sources = joins.iter().flat_map(|join| join.predecessors(ir));
        for from in sources.filter(|&from| seen.insert(from)).collect::<Vec<_>>() {
            let source = self.at_end.get(&from).copied().unwrap_or_else(|| self.at_start(flow, from));
            let value = self.value(ir, flow, source);
            let branch = from.last_op(ir).and_then(|op| op.cast::<BranchOp>(ir)).expect("only branches lead to joins");
            let mut all = branch.all_successor_operands(ir);
            for (passed, successor) in all.iter_mut().zip(branch.successors(ir)) {
                passed.extend(self.args.contains_key(successor).then_some(value));
            }
            branch.set_all_successor_operands(ir, &all);
        }
        for (load, source) in std::mem::take(&mut self.loads) {
            let source = source.unwrap_or_else(|| self.at_start(flow, Point::Before(load).block(ir)));
            let (result, value) = (load.result_at(ir, 0), self.value(ir, flow, source));
            // Only in unreachable code can a load see itself.
            let value = if value == result { self.value(ir, flow, Source::Initial) } else { value };
            ir.replace_all_uses(result, value);
        }
        self.users.push(*self.slot);
        ir.erase_ops(&self.users);
    }

    fn at_start(&mut self, flow: &Flow, mut block: Block) -> Source {
        let mut passed = Vec::new();
        let source = loop {
            if let Some(&arg) = self.args.get(&block) {
                break Source::Arg(arg);
            }
            let Some(above) = flow.tree.parent(block) else { break Source::Initial };
            if let Some(&source) = self.at_end.get(&above) {
                break source;
            }
            passed.push(above);
            block = above;
        };
        self.at_end.extend(passed.into_iter().map(|block| (block, source)));
        source
    }

    fn value(&mut self, ir: &mut Ir, flow: &Flow, source: Source) -> Value {
        match source {
            Source::Arg(arg) => arg,
            Source::Stored(stored) => stored.op.operand(ir, stored.position),
            Source::Initial => *self.initial.get_or_insert_with(|| {
                let (entry, loc) = (flow.region.block(ir), self.slot.loc(ir));
                let point = if self.slot.parent_block(ir) == Some(entry) {
                    Point::Before(*self.slot)
                } else {
                    Point::start(ir, entry)
                };
                self.slot.build_initial_value(&mut Builder::new(ir, point, loc))
            }),
        }
    }
}
