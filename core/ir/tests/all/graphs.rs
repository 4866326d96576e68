//! Dominators and components, held against their definitions on random graphs.

use terrace_ir::analysis::{Dominators, Graph, Reversed};

use super::Random;

struct Edges {
    entries: Vec<usize>,
    successors: Vec<Vec<usize>>,
}

impl Graph for Edges {
    type Node = usize;

    fn entries(&self) -> impl Iterator<Item = usize> {
        self.entries.iter().copied()
    }

    fn successors(&self, node: usize) -> impl Iterator<Item = usize> {
        self.successors[node].iter().copied()
    }
}

fn random_graph(seed: u64) -> Edges {
    let mut random = Random(seed);
    let count = 1 + random.below(20);
    let successors = (0..count).map(|_| (0..random.below(4)).map(|_| random.below(count)).collect()).collect();
    Edges { entries: (0..1 + random.below(2)).map(|_| random.below(count)).collect(), successors }
}

fn reached(graph: &impl Graph<Node = usize>, mut pending: Vec<usize>, avoid: Option<usize>) -> Vec<usize> {
    let mut seen = Vec::new();
    while let Some(node) = pending.pop() {
        if Some(node) != avoid && !seen.contains(&node) {
            seen.push(node);
            pending.extend(graph.successors(node));
        }
    }
    seen
}

/// `a` dominates `b` exactly if `b` cannot be reached without `a`.
fn check_dominators(graph: &impl Graph<Node = usize>, count: usize, seed: u64) {
    let tree = Dominators::new(graph);
    for a in 0..count {
        let without = reached(graph, graph.entries().collect(), Some(a));
        (0..count).for_each(|b| assert_eq!(tree.dominates(a, b), !without.contains(&b), "seed {seed}: {a}, {b}"));
        let mut children: Vec<usize> = tree.children(a).collect();
        children.sort_unstable();
        assert_eq!(children, (0..count).filter(|&b| tree.parent(b) == Some(a)).collect::<Vec<_>>(), "seed {seed}");
    }
    for (a, b) in tree.preorder().zip(tree.preorder().rev()) {
        let deepest = tree.preorder().rfind(|&above| tree.dominates(above, a) && tree.dominates(above, b));
        assert_eq!(tree.common_dominator(a, b), deepest, "seed {seed}");
    }
}

#[test]
fn dominators_and_post_dominators_agree_with_deleting_nodes() {
    for seed in 0..500 {
        let graph = random_graph(seed);
        check_dominators(&graph, graph.successors.len(), seed);
        check_dominators(&Reversed::new(&graph), graph.successors.len(), seed);
    }
}

#[test]
fn components_hold_the_nodes_that_reach_each_other() {
    for seed in 0..500 {
        let graph = random_graph(seed);
        let components = graph.components();
        let position = |node| components.iter().position(|members| members.contains(&node)).unwrap();
        for a in graph.post_order() {
            for b in reached(&graph, vec![a], None) {
                let back = reached(&graph, vec![b], None).contains(&a);
                assert!(if back { position(b) == position(a) } else { position(b) < position(a) }, "seed {seed}");
            }
        }
    }
}

#[test]
fn a_long_cycle_needs_no_stack() {
    let count = 200_000;
    let graph = Edges { entries: vec![0], successors: (1..=count).map(|next| vec![next % count, 1]).collect() };
    assert_eq!(Dominators::new(&graph).parent(count - 1), Some(count - 2));
    assert_eq!(graph.components().len(), 1);
}
