//! Working out what each load of one slot sees.
//!
//! A block gets an argument if it is in the iterated dominance frontier of the stores, and a load can see the value with
//! which it starts. Any other block starts with the value that its immediate dominator ends with.

use foldhash::{HashMap, HashSet};
use terrace_ir::prelude::*;

use super::flow::Flow;

/// How many edges the search for the blocks in which a slot is live may follow, for each of the slot's loads.
const LIVENESS_BUDGET: usize = 16;

/// Where the content of a slot came from.
#[derive(Clone, Copy)]
pub(super) enum Source {
    Initial,
    /// The operand of a store. It is read late, since it may be a load that gets replaced.
    Stored(Use),
    /// The new argument of a block.
    Join(Block),
}

/// How to replace one slot.
pub(super) struct Plan {
    pub(super) slot: StackSlotOp,
    pub(super) ty: Type,
    /// The slot, and the ops that go with it.
    pub(super) doomed: Vec<Op>,
    pub(super) loads: Vec<(Op, Source)>,
    /// The blocks that need an argument.
    pub(super) joins: Vec<Block>,
    /// What each block passes to a join that follows it.
    pub(super) edges: Vec<(Block, Block, Source)>,
}

/// What the blocks do to a slot, each on its own.
#[derive(Default)]
struct Accesses {
    /// Each load and its block, with what the ops before it there have left in the slot.
    loads: Vec<(Op, Block, Option<Source>)>,
    /// What the blocks that set the content end with.
    at_end: HashMap<Block, Source>,
}

impl Plan {
    /// Fails with an op that is in the way.
    pub(super) fn new(ir: &Ir, flow: &Flow, slot: StackSlotOp) -> Result<Self, Op> {
        let ty = slot.content_type(ir).ok_or(*slot)?;
        let mut plan = Self { slot, ty, doomed: vec![*slot], loads: Vec::new(), joins: Vec::new(), edges: Vec::new() };
        let mut accesses = plan.find_accesses(ir, flow)?;
        accesses.read_only_store(flow);
        plan.trace_loads(ir, flow, &accesses);
        let can_pass = |&(op, edge): &(Op, usize)| {
            op.cast::<BranchOp>(ir).is_some_and(|it| it.forwarded(ir, edge) != Forwarded::Nothing)
        };
        let stuck = plan.joins.iter().flat_map(|join| join.incoming_edges(ir)).find(|edge| !can_pass(edge));
        stuck.map_or(Ok(plan), |(op, _)| Err(op))
    }

    fn find_accesses(&mut self, ir: &Ir, flow: &Flow) -> Result<Accesses, Op> {
        let (slot, mut addresses) = (*self.slot, vec![self.slot.result_at(ir, 0)]);
        // The loads, and the ops that set the content, of each block.
        let mut lists: HashMap<Block, Vec<(Op, Option<Source>)>> = HashMap::default();
        let mut blocks = vec![slot.parent_block(ir).ok_or(slot)?];
        lists.insert(blocks[0], vec![(slot, Some(Source::Initial))]);
        while let Some(address) = addresses.pop() {
            for Use { op, position } in address.uses(ir) {
                let block = op.parent_block(ir).filter(|it| it.parent_region(ir) == Some(flow.region)).ok_or(op)?;
                self.doomed.push(op);
                let source = match op.cast::<SlotUserOp>(ir).and_then(|it| it.slot_access(ir, address, self.ty)) {
                    Some(SlotAccess::Load) => None,
                    Some(SlotAccess::Store(stored)) if stored != position => {
                        Some(Source::Stored(Use { op, position: stored }))
                    }
                    Some(SlotAccess::Hint) => continue,
                    Some(SlotAccess::Alias) => {
                        addresses.push(op.result_at(ir, 0));
                        continue;
                    }
                    _ => return Err(op),
                };
                blocks.extend((!lists.contains_key(&block)).then_some(block));
                lists.entry(block).or_default().push((op, source));
            }
        }
        let mut accesses = Accesses::default();
        for block in blocks {
            let mut list = lists.remove(&block).unwrap_or_default();
            list.sort_by(|a, b| b.0.is_before(ir, a.0).cmp(&a.0.is_before(ir, b.0)));
            for (op, source) in list {
                match source {
                    Some(source) => drop(accesses.at_end.insert(block, source)),
                    None => accesses.loads.push((op, block, accesses.at_end.get(&block).copied())),
                }
            }
        }
        Ok(accesses)
    }

    /// Finds the source of each load, and on the way the joins that are needed.
    fn trace_loads(&mut self, ir: &Ir, flow: &Flow, accesses: &Accesses) {
        let Accesses { loads, at_end } = accesses;
        if let Some(known) = loads.iter().map(|&(load, _, seen)| Some((load, seen?))).collect() {
            self.loads = known;
            return;
        }
        // Either search alone would do, but each is slow on some control flow.
        let live = accesses.few_live_blocks(ir);
        let may_be_live = |block| live.as_ref().is_none_or(|live| live.contains(&block));
        let candidates = flow.joins(at_end.keys().copied().collect(), may_be_live);
        let setting = flow.mark(at_end.keys().chain(&candidates).copied());
        let mut needed = HashSet::default();
        let mut at_start = |block: Block, joins: &mut Vec<Block>| {
            let source = match setting.above(block) {
                _ if candidates.contains(&block) => Source::Join(block),
                Some(above) => at_end.get(&above).copied().unwrap_or(Source::Join(above)),
                None => Source::Initial,
            };
            if let Source::Join(join) = source {
                joins.extend(needed.insert(join).then_some(join));
            }
            source
        };
        let mut pending = Vec::new();
        for &(load, block, seen) in loads {
            self.loads.push((load, seen.unwrap_or_else(|| at_start(block, &mut pending))));
        }
        let mut edges = HashSet::default();
        while let Some(join) = pending.pop() {
            self.joins.push(join);
            for from in join.predecessors(ir).filter(|&from| edges.insert((from, join))) {
                let source = at_end.get(&from).copied().unwrap_or_else(|| at_start(from, &mut pending));
                self.edges.push((from, join, source));
            }
        }
    }
}

impl Accesses {
    /// If just one block stores, the loads that it dominates see its last value.
    fn read_only_store(&mut self, flow: &Flow) {
        let mut storing = self.at_end.iter().filter(|it| !matches!(it.1, Source::Initial));
        let (Some((&home, &source)), None) = (storing.next(), storing.next()) else { return };
        for (_, block, seen) in self.loads.iter_mut().filter(|load| load.2.is_none()) {
            let is_below = *block != home && flow.tree.is_reachable(*block) && flow.tree.dominates(home, *block);
            *seen = is_below.then_some(source);
        }
    }

    /// The blocks whose first value a load may see, unless they are many.
    fn few_live_blocks(&self, ir: &Ir) -> Option<HashSet<Block>> {
        let mut pending: Vec<Block> = self.loads.iter().filter(|load| load.2.is_none()).map(|load| load.1).collect();
        let (mut live, mut budget) = (HashSet::default(), LIVENESS_BUDGET * self.loads.len());
        while let Some(block) = pending.pop() {
            for before in live.insert(block).then(|| block.predecessors(ir)).into_iter().flatten() {
                budget = budget.checked_sub(1)?;
                pending.extend((!self.at_end.contains_key(&before)).then_some(before));
            }
        }
        Some(live)
    }
}
