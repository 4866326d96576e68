//! `cse`: common subexpression elimination.
//!
//! Blocks are visited down the dominator tree, with a table of the ops that dominate the current one. An op that reads
//! memory is entered together with an *epoch*, which changes with each block and at each op that may write.
//! In a graph region an op can change after its visit, as its operands are shared, and is then visited again.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::{Cfg, Dominance, Dominators};
use terrace_ir::pass::for_each_part;
use terrace_ir::prelude::*;

/// Replaces each op by an equivalent one that dominates it, and erases dead ops.
#[derive(Debug, Pass)]
#[pass(name = "cse")]
#[non_exhaustive]
pub struct Cse;

impl Run for Cse {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let parts = for_each_part(ir, op, |ir, part| {
            eliminate_outside(ir, part, HashSet::default());
            Ok(part)
        })?;
        eliminate_outside(ir, op, parts.into_iter().flatten().collect());
        cx.preserve::<Dominance>();
        Ok(())
    }
}

fn eliminate_outside(ir: &mut Ir, scope: Op, done: HashSet<Op>) {
    let known = HashMap::default();
    let mut walker = Walker { done, known, entered: Vec::new(), epoch: 0, dead: Vec::new() };
    walker.visit_regions(ir, scope);
    walker.dead.into_iter().for_each(|op| ir.erase_op(op));
}

/// The hash of an op, and its epoch if it reads.
type Key = (u64, Option<u64>);

struct Walker {
    /// The functions and modules that have been seen to on their own.
    done: HashSet<Op>,
    known: HashMap<Key, Op>,
    /// The keys of `known` in the order of entering, so that a scope can be left.
    entered: Vec<Key>,
    epoch: u64,
    /// Inner ops come before those that hold them.
    dead: Vec<Op>,
}

impl Walker {
    fn visit_regions(&mut self, ir: &mut Ir, op: Op) {
        // An op that no dialect defines might be isolated.
        let isolated =
            op.has(ir, Trait::IsolatedFromAbove) || op.has(ir, Trait::AltersNestedOps) || !op.def(ir).is_registered();
        let outer = isolated.then(|| std::mem::take(&mut self.known));
        for position in 0..op.regions(ir).len() {
            self.visit_region(ir, op.region_at(ir, position));
        }
        if let Some(outer) = outer {
            self.known = outer;
        }
    }

    fn visit_region(&mut self, ir: &mut Ir, region: Region) {
        let start = self.entered.len();
        if let Some(block) = region.single_block(ir) {
            self.visit_block(ir, block);
        } else if region.has_unseen_edges(ir) {
            for block in region.blocks(ir).collect::<Vec<_>>() {
                self.visit_block(ir, block);
                self.leave(start);
            }
        } else if region.entry(ir).is_some() {
            let tree = Dominators::new(&Cfg::new(ir, region));
            // The dominators of the current block, each with the size of the table at its end.
            let mut path: Vec<(Block, usize)> = Vec::new();
            for block in tree.preorder() {
                while path.pop_if(|(above, _)| Some(*above) != tree.parent(block)).is_some() {}
                self.leave(path.last().map_or(start, |&(_, size)| size));
                self.visit_block(ir, block);
                path.push((block, self.entered.len()));
            }
        }
        self.leave(start);
    }

    fn leave(&mut self, size: usize) {
        for key in self.entered.drain(size..) {
            self.known.remove(&key);
        }
    }

    fn visit_block(&mut self, ir: &mut Ir, block: Block) {
        let (mut next, mut epoch) = (block.first_op(ir), self.new_epoch());
        let (is_graph, mut stale) = (block.parent_region(ir).is_some_and(|region| region.is_graph(ir)), Vec::new());
        while let Some(op) = next {
            next = op.next(ir);
            if !op.regions(ir).is_empty() && !self.done.contains(&op) {
                self.visit_regions(ir, op);
            }
            if op.is_trivially_dead(ir) {
                self.dead.push(op);
            } else if op.has_no_effects(ir) {
                if let Some(known) = self.find(ir, op, None) {
                    if is_graph {
                        stale.extend(users_in(ir, block, op).filter(|user| user.is_before(ir, op)));
                    }
                    self.replace(ir, op, known);
                }
            } else if op.only_reads(ir) {
                if let Some(known) = self.find(ir, op, Some(epoch)) {
                    self.replace(ir, op, known);
                }
            } else if op.all_effects(ir).is_none_or(|all| all.iter().any(changes_memory)) {
                epoch = self.new_epoch();
            }
        }
        if !stale.is_empty() {
            self.revisit(ir, block, stale);
        }
    }

    /// Shares the `stale` ops of a graph, and those that change in turn. Definitions go first as far as cycles allow, so
    /// that an op with many operands is not hashed for each.
    fn revisit(&mut self, ir: &mut Ir, block: Block, stale: Vec<Op>) {
        let order = block.definitions_first(ir);
        let ranks: HashMap<Op, usize> = order.iter().copied().zip(0..).collect();
        let mut pending: BTreeSet<usize> = stale.iter().map(|op| ranks[op]).collect();
        while let Some(op) = pending.pop_first().map(|rank| order[rank]) {
            // An unused op may be among the dead already.
            if !op.is_unused(ir)
                && op.has_no_effects(ir)
                && let Some(known) = self.find(ir, op, None)
            {
                pending.extend(users_in(ir, block, op).map(|user| ranks[&user]));
                self.replace(ir, op, known);
            }
        }
    }

    fn new_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    /// Gives a known equivalent of `op`, or else makes it known.
    fn find(&mut self, ir: &Ir, op: Op, epoch: Option<u64>) -> Option<Op> {
        if op.results(ir).is_empty() || op.has(ir, Trait::Terminator) {
            return None;
        }
        let key = (op.equivalence_hash(ir), epoch);
        let known = *self.known.entry(key).or_insert(op);
        if known == op {
            self.entered.push(key);
        }
        (known != op && known.is_equivalent(ir, op)).then_some(known)
    }

    fn replace(&mut self, ir: &mut Ir, op: Op, known: Op) {
        op.results(ir).iter().zip(known.results(ir)).for_each(|(old, new)| ir.replace_all_uses(old, new));
        if known.loc(ir) == Loc::UNKNOWN {
            ir.set_loc(known, op.loc(ir));
        }
        self.dead.push(op);
    }
}

/// The ops of `block` that read a result of `op`, or hold an op that does.
fn users_in(ir: &Ir, block: Block, op: Op) -> impl Iterator<Item = Op> {
    op.results(ir).iter().flat_map(|result| result.users(ir)).filter_map(move |user| block.ancestor_of(ir, user))
}

fn changes_memory(effect: &Effect) -> bool {
    matches!(effect.kind, EffectKind::Write | EffectKind::Free)
}
