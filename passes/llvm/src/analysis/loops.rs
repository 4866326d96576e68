//! Natural loops: cycles that are entered only through one block, their header.

use foldhash::HashSet;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_llvm::{BrOp, CondBrOp, LoopAnnotationAttr};

use super::Flow;
use crate::edit::Edge;

/// A loop that holds more levels of loops is not reported, so that work for each loop's blocks stays linear.
const MAX_HEIGHT: u32 = 24;

/// A natural loop.
///
/// It is *canonical* if it has a preheader and a latch, and each block that it exits to is reached only from it.
/// [`canonical_loops`](crate::edit::canonical_loops) makes it so. It is *rotated* if its latch is also an exit.
#[derive(Clone)]
pub struct Loop {
    /// The block through which it is entered. Its arguments are what the loop carries.
    pub header: Block,
    /// All blocks, also those of inner loops, in reverse post-order. The first is the header.
    pub blocks: Vec<Block>,
    /// The one block outside that leads to the header, if it leads nowhere else.
    pub preheader: Option<Block>,
    /// The one edge from inside to the header, if there is only one. It starts at the latch.
    pub back_edge: Option<Edge>,
    /// The edges that leave the loop, in the order of `blocks`.
    pub exits: Vec<Edge>,
    /// The position, among all loops, of the one around it.
    pub parent: Option<usize>,
    /// Whether it holds no other natural loop.
    pub is_innermost: bool,
    members: HashSet<Block>,
}

impl Loop {
    /// Whether `block` is in the loop, at any depth.
    pub fn contains(&self, block: Block) -> bool {
        self.members.contains(&block)
    }

    /// Whether `value` is defined outside the loop.
    pub fn is_invariant(&self, ir: &Ir, value: Value) -> bool {
        !value.parent_block(ir).is_some_and(|block| self.contains(block))
    }

    /// The block at which the one back edge starts.
    pub fn latch(&self) -> Option<Block> {
        self.back_edge.map(|edge| edge.from)
    }

    /// The edge from the preheader to the header.
    pub fn entry(&self) -> Option<Edge> {
        self.preheader.map(|from| Edge { from, index: 0 })
    }

    /// The edge by which the latch leaves the loop, if the loop is rotated.
    pub fn latch_exit(&self) -> Option<Edge> {
        self.exits.iter().copied().find(|exit| Some(exit.from) == self.latch())
    }

    /// All ops, definitions before their uses.
    pub fn ops(&self, ir: &Ir) -> impl Iterator<Item = Op> {
        self.blocks.iter().flat_map(|block| block.ops(ir))
    }

    /// Whether some op gives a vector, which means that an earlier stage has laid the loop out.
    pub fn has_vectors(&self, ir: &Ir) -> bool {
        self.ops(ir).any(|op| op.result_types(ir).any(|ty| ty.is_vector(ir)))
    }

    /// Whether no path through one iteration can go round in a cycle, natural or not.
    pub fn has_acyclic_body(&self, ir: &Ir, flow: &Flow) -> bool {
        let advances = |from: Block, to: Block| to == self.header || flow.precedes(from, to) || !self.contains(to);
        self.blocks.iter().all(|&from| from.successors(ir).iter().all(|&to| advances(from, to)))
    }

    /// The hints on the back edge.
    pub fn annotation(&self, ir: &Ir) -> Option<LoopAnnotationAttr> {
        let branch = self.back_edge?.branch(ir);
        let conditional = || branch.cast::<CondBrOp>(ir)?.loop_annotation(ir);
        branch.cast::<BrOp>(ir).and_then(|it| it.loop_annotation(ir)).or_else(conditional)
    }
}

/// The natural loops of a function.
pub struct Loops {
    /// The loops, each before the loop around it.
    pub all: Vec<Loop>,
    innermost: SideTable<Block, Option<u32>>,
}

impl Loops {
    /// Finds the loops, in nearly linear time.
    pub fn new(ir: &Ir, flow: &Flow) -> Self {
        let (found, mut innermost) = find(ir, flow);
        let mut numbers = vec![None; found.len()];
        let reported = || found.iter().enumerate().filter(|(_, it)| it.height <= MAX_HEIGHT);
        reported().enumerate().for_each(|(number, (position, _))| numbers[position] = Some(number));
        let describe = |(_, it): (usize, &Found)| Loop {
            header: it.header,
            blocks: Vec::new(),
            preheader: None,
            back_edge: None,
            exits: Vec::new(),
            parent: it.parent.and_then(|parent| numbers[parent]),
            is_innermost: it.height == 0,
            members: HashSet::default(),
        };
        let mut all: Vec<Loop> = reported().map(describe).collect();
        for &block in &flow.order {
            let mut around = innermost.get(block).and_then(|position| numbers[position as usize]);
            innermost.set(block, around.map(|number| number as u32));
            while let Some(number) = around {
                all[number].blocks.push(block);
                around = all[number].parent;
            }
        }
        all.iter_mut().for_each(|it| find_edges(ir, it));
        Self { all, innermost }
    }

    /// The position in [`all`](Self::all) of the innermost loop that holds `block`.
    pub fn around(&self, block: Block) -> Option<usize> {
        self.innermost.get(block).map(|number| number as usize)
    }
}

struct Found {
    header: Block,
    parent: Option<usize>,
    /// Some loop around it, or itself. Following these leads to the outermost one found so far.
    outer: usize,
    height: u32,
}

/// Walks back from the back edges of each header, inner headers first, stepping over the loops that are known.
fn find(ir: &Ir, flow: &Flow) -> (Vec<Found>, SideTable<Block, Option<u32>>) {
    let (mut found, mut innermost) = (Vec::<Found>::new(), SideTable::<Block, Option<u32>>::default());
    let mut pending = Vec::new();
    for &header in flow.order.iter().rev() {
        pending.extend(header.predecessors(ir).filter(|&from| flow.is_back_edge(from, header)));
        if pending.is_empty() {
            continue;
        }
        let this = found.len();
        found.push(Found { header, parent: None, outer: this, height: 0 });
        innermost.set(header, Some(this as u32));
        while let Some(block) = pending.pop() {
            let Some(mut inner) = innermost.get(block).map(|it| it as usize) else {
                innermost.set(block, Some(this as u32));
                pending.extend(block.predecessors(ir));
                continue;
            };
            while found[inner].outer != inner {
                found[inner].outer = found[found[inner].outer].outer;
                inner = found[inner].outer;
            }
            if inner != this {
                (found[inner].parent, found[inner].outer) = (Some(this), this);
                found[this].height = found[this].height.max(found[inner].height + 1);
                pending.extend(found[inner].header.predecessors(ir));
            }
        }
    }
    (found, innermost)
}

fn find_edges(ir: &Ir, it: &mut Loop) {
    it.members = it.blocks.iter().copied().collect();
    let (back, entries): (Vec<Edge>, Vec<Edge>) = Edge::into(ir, it.header).partition(|edge| it.contains(edge.from));
    if let [edge] = back[..] {
        it.back_edge = Some(edge);
    }
    if let [Edge { from, .. }] = entries[..] {
        it.preheader = (from.successors(ir).len() == 1).then_some(from);
    }
    let edges = it.blocks.iter().flat_map(|&block| Edge::out_of(ir, block));
    it.exits = edges.filter(|edge| !it.contains(edge.target(ir))).collect();
}
