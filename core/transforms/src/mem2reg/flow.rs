//! What all slots of a region need to know about its control flow.

use std::ops::Range;

use foldhash::{HashMap, HashSet};
use terrace_ir::analysis::{Cfg, Dominators};
use terrace_ir::prelude::*;

/// The dominator tree of a region, and the dominance frontier of each block.
pub(super) struct Flow {
    pub(super) region: Region,
    pub(super) tree: Dominators<Block>,
    frontiers: HashMap<Block, Vec<Block>>,
    /// Where each block, followed by all that it dominates, lies in the tree's preorder.
    spans: HashMap<Block, Range<usize>>,
}

impl Flow {
    pub(super) fn new(ir: &Ir, region: Region) -> Self {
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
        let mut spans: HashMap<Block, Range<usize>> = tree.preorder().zip((0..).map(|at| at..at + 1)).collect();
        for block in tree.preorder().rev() {
            let end = spans[&block].end;
            if let Some(span) = tree.parent(block).and_then(|parent| spans.get_mut(&parent)) {
                span.end = span.end.max(end);
            }
        }
        Self { region, tree, frontiers, spans }
    }

    /// The iterated dominance frontier of `blocks`, as far as it leads through blocks that are `wanted`.
    pub(super) fn joins(&self, mut blocks: Vec<Block>, wanted: impl Fn(Block) -> bool) -> HashSet<Block> {
        let mut joins = HashSet::default();
        while let Some(block) = blocks.pop() {
            let frontier = self.frontiers.get(&block).into_iter().flatten();
            blocks.extend(frontier.filter(|&&join| wanted(join) && joins.insert(join)));
        }
        joins
    }

    /// Prepares for finding the nearest of `blocks` that dominates any other block.
    pub(super) fn mark(&self, blocks: impl Iterator<Item = Block>) -> Marked<'_> {
        let mut marked: Vec<_> = blocks.filter_map(|block| Some((self.spans.get(&block)?, block))).collect();
        marked.sort_unstable_by_key(|(span, _)| span.start);
        let (mut changes, mut open) = (Vec::new(), Vec::<(usize, Block)>::new());
        for next in marked.into_iter().map(Some).chain([None]) {
            while let Some((end, _)) = open.pop_if(|(end, _)| next.is_none_or(|(span, _)| *end <= span.start)) {
                changes.push((end, open.last().map(|outer| outer.1)));
            }
            if let Some((span, block)) = next {
                changes.push((span.start, Some(block)));
                open.push((span.end, block));
            }
        }
        Marked { flow: self, changes }
    }
}

/// Some blocks of a [`Flow`]. Climbing the tree to one of them would take time in step with the whole region.
pub(super) struct Marked<'a> {
    flow: &'a Flow,
    /// The places in the preorder from which on another marked block is the nearest.
    changes: Vec<(usize, Option<Block>)>,
}

impl Marked<'_> {
    /// The nearest marked block, other than `block`, that dominates it.
    pub(super) fn above(&self, block: Block) -> Option<Block> {
        let place = self.flow.spans[&self.flow.tree.parent(block)?].start;
        self.changes[..self.changes.partition_point(|change| change.0 <= place)].last()?.1
    }
}
