//! Numbers for the nodes of a graph. Most graphs are the few blocks of one region, and need no hash table.

use std::hash::Hash;

use foldhash::HashMap;

/// Up to this many nodes are searched one by one.
pub(super) const FEW: usize = 8;

/// Numbers nodes from 0, in the order in which they are first met.
pub(super) struct Numbering<N> {
    nodes: Vec<N>,
    numbers: Option<Box<HashMap<N, usize>>>,
}

impl<N> Default for Numbering<N> {
    fn default() -> Self {
        Self { nodes: Vec::with_capacity(FEW), numbers: None }
    }
}

impl<N: Copy + Eq + Hash> Numbering<N> {
    #[inline]
    pub(super) fn get(&self, node: N) -> Option<usize> {
        match &self.numbers {
            Some(numbers) => numbers.get(&node).copied(),
            None => self.nodes.iter().position(|&other| other == node),
        }
    }

    /// The number of `node`, and whether it is new.
    #[inline]
    pub(super) fn insert(&mut self, node: N) -> (usize, bool) {
        if let Some(number) = self.get(node) {
            return (number, false);
        }
        let number = self.nodes.len();
        if number >= FEW {
            let earlier = || Box::new(self.nodes.iter().copied().zip(0..).collect());
            self.numbers.get_or_insert_with(earlier).insert(node, number);
        }
        self.nodes.push(node);
        (number, true)
    }

    pub(super) fn node(&self, number: usize) -> N {
        self.nodes[number]
    }
}
