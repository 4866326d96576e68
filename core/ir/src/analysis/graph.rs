//! Directed graphs of any kind, and the orders in which to visit them. Nothing here recurses.

use std::hash::Hash;

use foldhash::{HashMap, HashSet};
use smallvec::SmallVec;

use super::numbering::{FEW, Numbering};
use crate::def::Trait;
use crate::{Block, Ir, Op, Region, Value};

/// A directed graph. Only the nodes that can be reached from an entry count.
pub trait Graph {
    /// A handle of a node.
    type Node: Copy + Eq + Hash;

    /// The nodes at which paths start.
    fn entries(&self) -> impl Iterator<Item = Self::Node>;

    /// The nodes that the edges from `node` lead to.
    fn successors(&self, node: Self::Node) -> impl Iterator<Item = Self::Node>;

    /// The nodes, each after its successors unless the edge closes a cycle.
    fn post_order(&self) -> Vec<Self::Node> {
        let (mut order, mut seen, mut path) =
            (Vec::with_capacity(FEW), Numbering::default(), SmallVec::<[_; FEW]>::new());
        for entry in self.entries() {
            if seen.insert(entry).1 {
                path.push((entry, self.successors(entry)));
            }
            while let Some((node, successors)) = path.last_mut() {
                if let Some(next) = successors.find(|&next| seen.insert(next).1) {
                    path.push((next, self.successors(next)));
                } else {
                    order.push(*node);
                    path.pop();
                }
            }
        }
        order
    }

    /// The nodes, each before its successors unless the edge closes a cycle. Definitions thus precede their uses.
    fn reverse_post_order(&self) -> Vec<Self::Node> {
        let mut order = self.post_order();
        order.reverse();
        order
    }

    /// The strongly connected components, each after those that it has edges to.
    fn components(&self) -> Vec<Vec<Self::Node>> {
        let order = self.reverse_post_order();
        let (predecessors, mut seen) = (predecessors(self, &order), HashSet::default());
        let mut components = Vec::new();
        for root in order {
            let mut component = Vec::from_iter(seen.insert(root).then_some(root));
            let mut done = 0;
            while let Some(node) = component.get(done) {
                component.extend(predecessors[node].iter().filter(|&&other| seen.insert(other)));
                done += 1;
            }
            components.extend((done > 0).then_some(component));
        }
        components.reverse();
        components
    }

    /// Whether one of the [components](Self::components) holds a cycle: it has several nodes, or one that leads to itself.
    fn is_cycle(&self, component: &[Self::Node]) -> bool {
        component.len() > 1 || component.iter().any(|&node| self.successors(node).any(|next| next == node))
    }
}

/// The graph with these entries, whose edges the function `successors` gives.
pub fn graph_of<N: Copy + Eq + Hash, I: IntoIterator<Item = N>>(
    entries: impl IntoIterator<Item = N>,
    successors: impl Fn(N) -> I,
) -> impl Graph<Node = N> {
    FromFn(Vec::from_iter(entries), successors)
}

struct FromFn<N, F>(Vec<N>, F);

impl<N: Copy + Eq + Hash, I: IntoIterator<Item = N>, F: Fn(N) -> I> Graph for FromFn<N, F> {
    type Node = N;

    fn entries(&self) -> impl Iterator<Item = N> {
        self.0.iter().copied()
    }

    fn successors(&self, node: N) -> impl Iterator<Item = N> {
        self.1(node).into_iter()
    }
}

fn predecessors<G: Graph + ?Sized>(graph: &G, nodes: &[G::Node]) -> HashMap<G::Node, Vec<G::Node>> {
    let mut all: HashMap<_, _> = nodes.iter().map(|&node| (node, Vec::new())).collect();
    for &node in nodes {
        graph.successors(node).for_each(|next| all.entry(next).or_default().push(node));
    }
    all
}

/// The blocks of a region and the branches between them.
#[derive(Clone, Copy)]
pub struct Cfg<'a, 'c> {
    ir: &'a Ir<'c>,
    region: Region,
}

impl<'a, 'c> Cfg<'a, 'c> {
    /// The graph of `region`.
    pub fn new(ir: &'a Ir<'c>, region: Region) -> Self {
        Self { ir, region }
    }
}

impl Graph for Cfg<'_, '_> {
    type Node = Block;

    fn entries(&self) -> impl Iterator<Item = Block> {
        self.region.entry(self.ir).into_iter()
    }

    fn successors(&self, block: Block) -> impl Iterator<Item = Block> {
        block.successors(self.ir).iter().copied()
    }
}

impl Block {
    /// The ops, each after those whose results it or its regions read, unless that closes a cycle. Only in a graph
    /// region can this differ from their own order.
    pub fn definitions_first(self, ir: &Ir) -> Vec<Op> {
        graph_of(self.ops(ir), |op| self.results_read_by(ir, op).map(|(_, source)| source)).post_order()
    }

    /// The results of this block's ops that `op` or its regions read, each with its op.
    pub(super) fn results_read_by(self, ir: &Ir, op: Op) -> impl Iterator<Item = (Value, Op)> {
        let readers = op.walk(ir).take(if op.has(ir, Trait::IsolatedFromAbove) { 1 } else { usize::MAX });
        let results = readers.flat_map(|op| op.operands(ir)).filter_map(|&value| Some((value, value.defining_op(ir)?)));
        results.filter(move |(_, source)| source.parent_block(ir) == Some(self))
    }
}

/// A graph with its edges turned round, and its exits as entries. Its dominators are the post-dominators of the
/// original.
///
/// Nodes that reach no exit are not reachable in it.
pub struct Reversed<N> {
    exits: Vec<N>,
    predecessors: HashMap<N, Vec<N>>,
}

impl<N: Copy + Eq + Hash> Reversed<N> {
    /// Turns `graph` round. Its exits are the nodes without successors, of which there may be any number.
    pub fn new(graph: &impl Graph<Node = N>) -> Self {
        let mut nodes = graph.post_order();
        let predecessors = predecessors(graph, &nodes);
        nodes.retain(|&node| graph.successors(node).next().is_none());
        Self { exits: nodes, predecessors }
    }
}

impl<N: Copy + Eq + Hash> Graph for Reversed<N> {
    type Node = N;

    fn entries(&self) -> impl Iterator<Item = N> {
        self.exits.iter().copied()
    }

    fn successors(&self, node: N) -> impl Iterator<Item = N> {
        self.predecessors.get(&node).into_iter().flatten().copied()
    }
}
