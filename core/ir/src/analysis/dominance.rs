//! Dominance between ops, blocks and values, through nested regions.

use foldhash::HashMap;

use super::{Cfg, Dominators};
use crate::def::Trait;
use crate::{Block, Ir, Op, Region, Value, ValueDef};

/// Answers what runs before what. It stays right while ops change, as long as no branch or block does.
///
/// A region of several blocks that it was not computed for still gets right answers, but slowly.
#[derive(Default)]
pub struct Dominance {
    /// Only regions with several blocks need one.
    trees: HashMap<Region, Dominators<Block>>,
}

impl Dominance {
    /// Computes dominance for all regions in `op`.
    pub fn new(ir: &Ir, op: Op) -> Self {
        let mut dominance = Self::default();
        op.walk(ir).for_each(|op| dominance.add_regions_of(ir, op));
        dominance
    }

    /// Computes, or computes anew, dominance between the blocks of each region of `op` itself.
    #[inline]
    pub(crate) fn add_regions_of(&mut self, ir: &Ir, op: Op) {
        for &region in op.regions(ir).iter().filter(|region| region.entry(ir) != region.last_block(ir)) {
            self.trees.insert(region, Dominators::new(&Cfg::new(ir, region)));
        }
    }

    /// The tree of a region with several blocks.
    pub fn tree(&self, region: Region) -> Option<&Dominators<Block>> {
        self.trees.get(&region)
    }

    /// Whether a path from the entry of its region reaches `block`.
    pub fn is_reachable(&self, ir: &Ir, block: Block) -> bool {
        block.is_entry(ir) || self.ask(ir, block, |tree| tree.is_reachable(block))
    }

    /// Whether `a` is `b`, holds it, or is passed on each path to it.
    pub fn block_dominates(&self, ir: &Ir, a: Block, b: Block) -> bool {
        let region = a.parent_region(ir);
        let mut around = std::iter::successors(Some(b), |block| block.parent(ir)?.parent_block(ir));
        around.find(|block| block.parent_region(ir) == region).is_some_and(|b| self.precedes(ir, a, b))
    }

    /// Whether `a` has run whenever `b` starts. That is not so if `a` is `b` or holds it, except in a graph region.
    pub fn op_dominates(&self, ir: &Ir, a: Op, b: Op) -> bool {
        a.parent_block(ir).is_some_and(|block| self.reaches(ir, block, Some(a), b))
    }

    /// Whether `user` may have `value` as an operand.
    #[inline(always)]
    pub fn value_dominates(&self, ir: &Ir, value: Value, user: Op) -> bool {
        match value.def(ir) {
            ValueDef::Result(op, _) => self.op_dominates(ir, op, user),
            ValueDef::Arg(block, _) => self.reaches(ir, block, None, user),
            ValueDef::Placeholder => false,
        }
    }

    /// Whether the place after the op `after` in `home`, or else its start, dominates `op`.
    #[inline]
    fn reaches(&self, ir: &Ir, home: Block, after: Option<Op>, mut op: Op) -> bool {
        loop {
            let Some(block) = op.parent_block(ir) else { return false };
            if block == home {
                return after.is_none_or(|after| after.is_before(ir, op)) || is_graph(ir, home);
            }
            let Some(region) = block.parent_region(ir) else { return false };
            if Some(region) == home.parent_region(ir) {
                return self.precedes(ir, home, block);
            }
            let Some(parent) = region.parent(ir) else { return false };
            op = parent;
        }
    }

    /// Dominance between two blocks of one region.
    fn precedes(&self, ir: &Ir, a: Block, b: Block) -> bool {
        a == b || a.is_entry(ir) || self.ask(ir, a, |tree| tree.dominates(a, b))
    }

    fn ask(&self, ir: &Ir, about: Block, question: impl Fn(&Dominators<Block>) -> bool) -> bool {
        about.parent_region(ir).is_some_and(|region| match self.trees.get(&region) {
            Some(tree) => question(tree),
            None => question(&Dominators::new(&Cfg::new(ir, region))),
        })
    }
}

/// Whether the order of the ops in `block` means nothing.
fn is_graph(ir: &Ir, block: Block) -> bool {
    block.parent_region(ir).is_some_and(|region| region.is_graph(ir))
}

impl Region {
    /// Whether a value may be used here before its definition, as it may be in an op that no dialect defines.
    pub fn is_graph(self, ir: &Ir) -> bool {
        let allows = |op: Op| op.has(ir, Trait::GraphRegions) || !op.def(ir).is_registered();
        self.single_block(ir).is_some() && self.parent(ir).is_some_and(allows)
    }
}
