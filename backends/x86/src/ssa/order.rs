//! Finds the loops, and orders the blocks so that each loop is contiguous and starts with its header.
//!
//! The register allocator reads loop depths off this order, and block placement finds its loops in it. In a graph that
//! is not reducible the loops are approximate, which affects only speed.

use std::ops::Range;

use terrace_ir::analysis::Graph;

use super::{Block, Function};

/// The reachable blocks of a function, in order.
pub(crate) struct Order {
    /// Definitions come before their uses here.
    pub(crate) reverse_post_order: Vec<Block>,
    /// Loops are contiguous here.
    pub(crate) nested: Vec<Block>,
    /// The loops, outer ones first.
    pub(crate) loops: Vec<Loop>,
}

#[derive(Clone)]
pub(crate) struct Loop {
    /// Positions in [`Order::nested`].
    pub(crate) blocks: Range<usize>,
    pub(crate) innermost: bool,
}

impl Graph for Function {
    type Node = Block;

    fn entries(&self) -> impl Iterator<Item = Block> {
        std::iter::once(0)
    }

    /// Last first, so that in reverse post-order a branch is followed by the block for a true condition.
    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        self.blocks[block].end.successors().into_iter().rev()
    }
}

pub(super) fn predecessors(graph: &impl Graph<Node = Block>, count: usize, blocks: &[Block]) -> Vec<Vec<Block>> {
    let mut preds = vec![Vec::new(); count];
    for &block in blocks {
        for next in graph.successors(block) {
            preds[next].push(block);
        }
    }
    preds
}

impl Order {
    /// Orders a graph of `count` blocks, in which no edge leads to the entry.
    pub(crate) fn new(graph: &impl Graph<Node = Block>, count: usize) -> Order {
        let reverse_post_order = graph.reverse_post_order();
        let (parents, is_header) = find_loops(&predecessors(graph, count, &reverse_post_order), &reverse_post_order);
        // The entry block is in no loop, so it stands for the function.
        let mut members = vec![Vec::new(); count];
        for &block in reverse_post_order[1..].iter().rev() {
            members[parents[block]].push(block);
        }
        let (mut nested, mut loops) = (vec![0], Vec::<Loop>::new());
        let mut open = vec![(0, None::<usize>)];
        while let Some(&(header, number)) = open.last() {
            let Some(block) = members[header].pop() else {
                if let Some(number) = number {
                    loops[number].blocks.end = nested.len();
                    loops[number].innermost = number + 1 == loops.len();
                }
                open.pop();
                continue;
            };
            if is_header[block] {
                open.push((block, Some(loops.len())));
                loops.push(Loop { blocks: nested.len()..nested.len(), innermost: true });
            }
            nested.push(block);
        }
        Order { reverse_post_order, nested, loops }
    }
}

/// For each block, the header of the nearest loop around it (not its own, and 0 for none), and whether it is a header.
fn find_loops(preds: &[Vec<Block>], blocks: &[Block]) -> (Vec<Block>, Vec<bool>) {
    let mut rank = vec![0; preds.len()];
    for (position, &block) in blocks.iter().enumerate() {
        rank[block] = position;
    }
    let mut parents = vec![0; preds.len()];
    let mut is_header = vec![false; preds.len()];
    for &header in blocks.iter().rev() {
        let mut pending: Vec<Block> = preds[header].iter().copied().filter(|&b| rank[b] >= rank[header]).collect();
        is_header[header] = !pending.is_empty();
        while let Some(mut block) = pending.pop() {
            while parents[block] != 0 {
                block = parents[block];
            }
            if rank[block] > rank[header] {
                parents[block] = header;
                pending.extend(&preds[block]);
            }
        }
    }
    (parents, is_header)
}
