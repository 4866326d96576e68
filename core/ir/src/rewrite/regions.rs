//! Simplifying the blocks of a region, which no pattern can do by looking at one op.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::analysis::{Cfg, Graph};
use crate::def::Trait;
use crate::interfaces::BranchOp;
use crate::{Block, Handle, Ir, Op, Region, SideTable, Value, ValueDef, Values};

/// Erases the blocks of `region` that no path from its entry reaches. Tells whether there were any.
pub fn erase_unreachable_blocks(ir: &mut Ir, region: Region) -> bool {
    if region.entry(ir) == region.last_block(ir) || region.has_fixed_blocks(ir) {
        return false;
    }
    let reachable: HashSet<Block> = Cfg::new(ir, region).post_order().into_iter().collect();
    let unreachable: Vec<Block> = region.blocks(ir).filter(|block| !reachable.contains(block)).collect();
    ir.erase_blocks(&unreachable);
    !unreachable.is_empty()
}

/// Erases the ops and block arguments of `region` that nothing with an effect depends on, even if they depend on each
/// other in a cycle. The arguments of the entry block stay. Tells whether there were any.
pub fn erase_dead_values(ir: &mut Ir, region: Region) -> bool {
    let live = Liveness::of(ir, region);
    let dead_ops: Vec<Op> = region.ops(ir).filter(|op| !live.ops.contains(*op)).collect();
    let has_dead_arg = |block: &Block| block.args(ir).iter().any(|arg| !live.args.contains(*arg));
    let shrinking: Vec<Block> = region.blocks(ir).filter(has_dead_arg).collect();
    stop_passing(ir, &shrinking, |arg| !live.args.contains(arg));
    ir.erase_ops(&dead_ops);
    for &block in &shrinking {
        let args = Values::from(block.args(ir));
        ir.erase_args(block, |position| !live.args.contains(args[position]));
    }
    !dead_ops.is_empty() || !shrinking.is_empty()
}

/// Makes the branches to `blocks` pass nothing for the arguments that `select` picks.
#[doc(hidden)]
pub fn stop_passing(ir: &mut Ir, blocks: &[Block], select: impl Fn(Value) -> bool) {
    let mut seen = HashSet::default();
    let edges = blocks.iter().flat_map(|block| block.incoming_edges(ir));
    for op in edges.map(|(op, _)| op).filter(|&op| seen.insert(op)).collect::<Vec<_>>() {
        let branch = op.cast::<BranchOp>(ir).expect("only branches feed arguments that can go");
        let mut all = branch.all_successor_operands(ir);
        for (passed, successor) in all.iter_mut().zip(op.successors(ir)) {
            let mut args = successor.args(ir).iter();
            passed.retain(|_| !args.next().is_some_and(|&arg| select(arg)));
        }
        branch.set_all_successor_operands(ir, &all);
    }
}

/// A set of handles. A table is quicker, but takes room for a whole isolated region, so a nested region does without.
enum Marks<H> {
    Dense(SideTable<H, bool>),
    Sparse(HashSet<H>),
}

impl<H: Handle + Eq + Hash> Marks<H> {
    fn new(region: Region) -> Self {
        if region.is_isolated() { Self::Dense(SideTable::default()) } else { Self::Sparse(HashSet::default()) }
    }

    fn contains(&self, handle: H) -> bool {
        match self {
            Self::Dense(table) => table.get(handle),
            Self::Sparse(set) => set.contains(&handle),
        }
    }

    /// Tells whether `handle` is new.
    fn insert(&mut self, handle: H) -> bool {
        match self {
            Self::Dense(table) => !std::mem::replace(table.get_mut(handle), true),
            Self::Sparse(set) => set.insert(handle),
        }
    }
}

/// The ops and block arguments directly in one region that are needed.
struct Liveness {
    ops: Marks<Op>,
    args: Marks<Value>,
    /// For each block argument, the values that branches pass to it.
    sources: HashMap<Value, Values>,
    pending: Vec<Value>,
}

impl Liveness {
    fn of(ir: &Ir, region: Region) -> Self {
        let (ops, args) = (Marks::new(region), Marks::new(region));
        let mut live = Self { ops, args, sources: HashMap::default(), pending: Vec::new() };
        let has_unseen_edges = region.has_unseen_edges(ir);
        for block in region.blocks(ir) {
            if has_unseen_edges || block.is_entry(ir) || block.incoming_edges(ir).any(|(op, _)| !op.is::<BranchOp>(ir))
            {
                live.pending.extend(block.args(ir));
            }
            block.ops(ir).filter(|op| !op.is_removable(ir)).for_each(|op| live.keep(ir, op));
        }
        while let Some(value) = live.pending.pop() {
            match value.def(ir) {
                ValueDef::Result(op, _) if live.ops.contains(op) => {}
                _ if value.parent_region(ir) != Some(region) => {}
                ValueDef::Result(op, _) => live.keep(ir, op),
                _ => {
                    live.args.insert(value);
                    live.pending.extend(live.sources.remove(&value).into_iter().flatten());
                }
            }
        }
        live
    }

    fn keep(&mut self, ir: &Ir, op: Op) {
        if !self.ops.insert(op) {
            return;
        }
        if op.successors(ir).is_empty() && op.regions(ir).is_empty() {
            return self.pending.extend_from_slice(op.operands(ir));
        }
        // What a branch passes on is needed only if the argument that receives it is.
        let mut needed = smallvec::SmallVec::<[bool; 16]>::from_elem(true, op.operands(ir).len());
        if let Some(branch) = op.cast::<BranchOp>(ir) {
            for (range, successor) in branch.forwarded_ranges(ir).into_iter().zip(op.successors(ir)) {
                for (&arg, &value) in successor.args(ir).iter().zip(&op.operands(ir)[range.clone()]) {
                    self.sources.entry(arg).or_default().push(value);
                }
                needed[range].fill(false);
            }
        }
        self.pending.extend(op.operands(ir).iter().zip(needed).filter_map(|(&value, needed)| needed.then_some(value)));
        if !op.has(ir, Trait::IsolatedFromAbove) {
            self.pending.extend(op.walk(ir).skip(1).flat_map(|nested| nested.operands(ir)));
        }
    }
}
