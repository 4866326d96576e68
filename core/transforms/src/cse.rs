//! `cse`: common subexpression elimination.
//!
//! Blocks are visited down the dominator tree, with a table of the ops that dominate the current one. An op that reads
//! memory is entered together with an *epoch*, which changes with each block and at each op that may write.

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::{Cfg, Dominance, Dominators};
use terrace_ir::pass::for_each_part;
use terrace_ir::prelude::*;

/// Replaces each op by an equivalent one that dominates it, and erases dead ops.
#[derive(Pass)]
#[pass(name = "cse")]
pub struct Cse;

impl Run for Cse {
    fn run(&self, ir: &mut Ir, op: Op, cx: &mut PassContext) -> Result<()> {
        let parts = for_each_part(ir, op, |ir, part| {
            eliminate_outside(ir, part, None, HashSet::default());
            Ok(part)
        })?;
        eliminate_outside(ir, op, None, parts.into_iter().flatten().collect());
        cx.preserve::<Dominance>();
        Ok(())
    }
}

/// Does what [`Cse`] does, on the ops nested in `scope`, for which `dominance` was computed.
pub fn eliminate_common_subexpressions(ir: &mut Ir, scope: Op, dominance: &Dominance) {
    eliminate_outside(ir, scope, Some(dominance), HashSet::default());
}

fn eliminate_outside(ir: &mut Ir, scope: Op, dominance: Option<&Dominance>, done: HashSet<Op>) {
    let known = HashMap::default();
    let mut walker = Walker { dominance, done, known, entered: Vec::new(), epoch: 0, dead: Vec::new() };
    walker.visit_regions(ir, scope);
    walker.dead.into_iter().for_each(|op| ir.erase_op(op));
}

/// The hash of an op, and its epoch if it reads.
type Key = (u64, Option<u64>);

struct Walker<'a> {
    /// Without it, the tree of each region is computed when the region is met.
    dominance: Option<&'a Dominance>,
    /// The functions and modules that have been seen to on their own.
    done: HashSet<Op>,
    known: HashMap<Key, Op>,
    /// The keys of `known` in the order of entering, so that a scope can be left.
    entered: Vec<Key>,
    epoch: u64,
    /// Inner ops come before those that hold them.
    dead: Vec<Op>,
}

impl Walker<'_> {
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
            let computed;
            let tree = match self.dominance.and_then(|dominance| dominance.tree(region)) {
                Some(tree) => tree,
                None => {
                    computed = Dominators::new(&Cfg::new(ir, region));
                    &computed
                }
            };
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
        while let Some(op) = next {
            next = op.next(ir);
            if !op.regions(ir).is_empty() && !self.done.contains(&op) {
                self.visit_regions(ir, op);
            }
            if op.is_trivially_dead(ir) {
                self.dead.push(op);
            } else if op.has_no_effects(ir) {
                self.share(ir, op, None);
            } else if op.only_reads(ir) {
                self.share(ir, op, Some(epoch));
            } else if op.all_effects(ir).is_none_or(|all| all.iter().any(changes_memory)) {
                epoch = self.new_epoch();
            }
        }
    }

    fn new_epoch(&mut self) -> u64 {
        self.epoch += 1;
        self.epoch
    }

    /// Replaces `op` by a known equivalent, or else makes it known.
    fn share(&mut self, ir: &mut Ir, op: Op, epoch: Option<u64>) {
        if op.results(ir).is_empty() || op.has(ir, Trait::Terminator) {
            return;
        }
        let key = (op.equivalence_hash(ir), epoch);
        let known = *self.known.entry(key).or_insert(op);
        if known == op {
            self.entered.push(key);
        } else if known.is_equivalent(ir, op) {
            op.results(ir).iter().zip(known.results(ir)).for_each(|(old, new)| ir.replace_all_uses(old, new));
            if known.loc(ir) == Loc::UNKNOWN {
                ir.set_loc(known, op.loc(ir));
            }
            self.dead.push(op);
        }
    }
}

fn changes_memory(effect: &Effect) -> bool {
    matches!(effect.kind, EffectKind::Write | EffectKind::Free)
}
