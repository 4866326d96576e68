//! The dominator tree of any graph, by Lengauer and Tarjan's algorithm with path compression.
//!
//! Nodes are numbered in depth-first order from 1. Number 0 is a root with an edge to each entry, so a graph may have
//! any number of them. A dominator has a lower number than what it dominates.

use std::hash::Hash;

use super::Graph;
use super::numbering::{FEW, Numbering};

const NONE: usize = usize::MAX;

/// Which nodes of a graph lie on every path from an entry to which others.
pub struct Dominators<N> {
    /// Each node's number, less one.
    numbering: Numbering<N>,
    parents: Vec<usize>,
    /// For each number, where its subtree lies in `preorder`.
    subtrees: Vec<std::ops::Range<usize>>,
    preorder: Vec<usize>,
}

impl<N: Copy + Eq + Hash> Dominators<N> {
    /// Computes the tree, in time O(edges × log nodes).
    pub fn new(graph: &impl Graph<Node = N>) -> Self {
        let (mut numbering, mut search_parents) = (Numbering::default(), Vec::with_capacity(FEW));
        let (mut edges, mut pending) = (Vec::with_capacity(2 * FEW), Vec::with_capacity(FEW));
        search_parents.push(0);
        pending.extend(graph.entries().map(|entry| (0, entry)));
        while let Some((from, node)) = pending.pop() {
            let (position, is_new) = numbering.insert(node);
            let to = position + 1;
            if is_new {
                search_parents.push(from);
                let first = pending.len();
                pending.extend(graph.successors(node).map(|next| (to, next)));
                pending[first..].reverse();
            }
            edges.push((to, from));
        }
        let parents = immediate_dominators(&search_parents, edges);

        let mut sizes = vec![1; parents.len()];
        (1..parents.len()).rev().for_each(|number| sizes[parents[number]] += sizes[number]);
        // Each range first holds only its node, and grows as the children claim their places.
        let (mut subtrees, mut preorder) = (vec![0..1; parents.len()], vec![0; parents.len()]);
        for number in 1..parents.len() {
            let start = subtrees[parents[number]].end;
            subtrees[parents[number]].end += sizes[number];
            (subtrees[number], preorder[start]) = (start..start + 1, number);
        }
        Self { numbering, parents, subtrees, preorder }
    }

    /// Whether a path from an entry reaches `node`.
    pub fn is_reachable(&self, node: N) -> bool {
        self.number(node).is_some()
    }

    /// Whether each path to `b` passes `a`. A node dominates itself, and all nodes dominate an unreachable one.
    pub fn dominates(&self, a: N, b: N) -> bool {
        let Some(b) = self.number(b) else { return true };
        self.number(a).is_some_and(|a| self.subtrees[a].contains(&self.subtrees[b].start))
    }

    /// The nearest other node that dominates `node`.
    pub fn parent(&self, node: N) -> Option<N> {
        self.node(self.parents[self.number(node)?])
    }

    /// The nodes whose parent is `node`.
    pub fn children(&self, node: N) -> impl Iterator<Item = N> {
        let mut left = self.number(node).map_or(0..0, |it| self.subtrees[it].start + 1..self.subtrees[it].end);
        std::iter::from_fn(move || {
            let child = self.preorder[left.next()?];
            left.start = self.subtrees[child].end;
            self.node(child)
        })
    }

    /// The reachable nodes, each followed at once by all that it dominates.
    pub fn preorder(&self) -> impl DoubleEndedIterator<Item = N> {
        self.preorder.iter().filter_map(|&number| self.node(number))
    }

    /// The nearest node that dominates both of two reachable nodes.
    pub fn common_dominator(&self, a: N, b: N) -> Option<N> {
        let (mut a, mut b) = (self.number(a)?, self.number(b)?);
        while a != b {
            (a, b) = (a.min(b), self.parents[a.max(b)]);
        }
        self.node(a)
    }

    #[inline]
    fn number(&self, node: N) -> Option<usize> {
        Some(self.numbering.get(node)? + 1)
    }

    fn node(&self, number: usize) -> Option<N> {
        Some(self.numbering.node(number.checked_sub(1)?))
    }
}

/// The parent of each number in the dominator tree, from its parent in the search and all edges as `(to, from)`.
fn immediate_dominators(search_parents: &[usize], mut edges: Vec<(usize, usize)>) -> Vec<usize> {
    let count = search_parents.len();
    edges.sort_unstable();
    let identity: Vec<usize> = (0..count).collect();
    let mut forest = Forest { ancestors: vec![NONE; count], best: identity.clone(), semi: identity, path: Vec::new() };
    let mut parents = vec![0; count];
    // For each node, a linked list of the nodes that it semi-dominates.
    let (mut first_waiting, mut next_waiting) = (vec![NONE; count], vec![NONE; count]);
    for node in (1..count).rev() {
        while let Some((_, from)) = edges.pop_if(|edge| edge.0 == node) {
            let best = forest.best_above(from);
            forest.semi[node] = forest.semi[node].min(forest.semi[best]);
        }
        next_waiting[node] = std::mem::replace(&mut first_waiting[forest.semi[node]], node);
        let parent = search_parents[node];
        forest.ancestors[node] = parent;
        let mut waiting = std::mem::replace(&mut first_waiting[parent], NONE);
        while waiting != NONE {
            let best = forest.best_above(waiting);
            parents[waiting] = if forest.semi[best] < forest.semi[waiting] { best } else { parent };
            waiting = next_waiting[waiting];
        }
    }
    for node in 1..count {
        if parents[node] != forest.semi[node] {
            parents[node] = parents[parents[node]];
        }
    }
    parents
}

/// The part of the search tree that has been dealt with.
struct Forest {
    ancestors: Vec<usize>,
    /// The node with the lowest semi-dominator on the path that `ancestors` skips.
    best: Vec<usize>,
    semi: Vec<usize>,
    path: Vec<usize>,
}

impl Forest {
    /// The node with the lowest semi-dominator from `node` up to, but without, the root of its tree.
    fn best_above(&mut self, node: usize) -> usize {
        let mut top = node;
        while self.ancestors[top] != NONE && self.ancestors[self.ancestors[top]] != NONE {
            self.path.push(top);
            top = self.ancestors[top];
        }
        while let Some(below) = self.path.pop() {
            let above = self.ancestors[below];
            if self.semi[self.best[above]] < self.semi[self.best[below]] {
                self.best[below] = self.best[above];
            }
            self.ancestors[below] = self.ancestors[above];
        }
        self.best[node]
    }
}
