//! A plan: the vector code for one loop, worked out in full before the IR changes.
//!
//! It is a graph of blocks and regions. A region holds blocks and other regions, is entered at one block, and is left by
//! any number of jumps. Blocks hold recipes, each of which says how to make one value, and are in SSA form with
//! parameters. The graph ends in blocks of the IR. A plan is [drafted](Draft), [costed](Plan::cost) and then
//! [emitted](Plan::emit) or dropped.

mod cost;
mod draft;
mod emit;
mod print;

use terrace_ir::analysis::{Dominators, Graph};
use terrace_ir::prelude::*;
use terrace_llvm::IntPredicate;
use terrace_llvm_passes::internal::Binary;
use terrace_llvm_passes::internal::analysis::{Affine, TripCount};

pub(crate) use self::cost::Cost;
pub(crate) use self::draft::{Draft, Join};
pub(crate) use self::emit::like;

/// A recipe, and the value that it makes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Id(usize);

/// A block or a region.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct NodeId(usize);

/// An associative way to combine numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Combiner {
    Int(Binary),
    FAdd,
    FMul,
    MinNum,
    MaxNum,
    Minimum,
    Maximum,
}

/// What a recipe does with its operands.
#[derive(Clone, Debug)]
pub(crate) enum Kind {
    /// A parameter of a block.
    Parameter,
    /// A value from outside the loop.
    Given(Value),
    /// A sum of values from outside the loop.
    Sum(Affine),
    /// How often an exit is passed by.
    BackEdges(Box<TripCount>),
    /// The same integer in all lanes.
    Int(i64),
    /// The same float in all lanes.
    Float(f64),
    /// The multiples of a number, from 0.
    Steps(i64),
    Poison,
    /// An op of the loop, with other operands and another type.
    Like(Op),
    Binary(Binary),
    Compare(IntPredicate),
    Select,
    Freeze,
    /// The magnitude, as an unsigned number.
    Abs,
    /// A cut or an extension, which may be signed.
    Resize(bool),
    /// A pointer as an integer.
    Address,
    /// A pointer plus an index times so many bytes.
    Advance(i64),
    Splat,
    Shuffle(Vec<i32>),
    Extract(u32),
    Insert(u32),
    /// Of an address, and perhaps a mask, with this alignment.
    Load(i64),
    /// Of a value, an address and perhaps a mask, with this alignment.
    Store(i64),
    /// Combines a scalar with all lanes of a vector, in any order.
    Reduce(Combiner),
    /// Whether some lane of a mask is on.
    Any,
    /// Whether two floats are equal.
    EqualFloats,
    /// The number of the first lane of a mask that is on.
    FirstLane,
    /// The `i32` sums of neighbouring lanes of an `i16` vector, or of the product of two. It is one instruction.
    PairSums,
}

pub(crate) struct Recipe {
    kind: Kind,
    operands: Vec<Id>,
    /// `None` for a store.
    ty: Option<Type>,
    loc: Loc,
    /// `None` for what has no operands and is computed before the plan starts.
    block: Option<NodeId>,
}

struct Jump {
    to: NodeId,
    args: Vec<Id>,
}

#[derive(Default)]
struct Basic {
    parameters: Vec<Id>,
    recipes: Vec<Id>,
    /// If there is one, it chooses the first of two jumps.
    condition: Option<Id>,
    jumps: Vec<Jump>,
}

enum Content {
    Block(Basic),
    /// The node that it is entered at follows it in the list.
    Region {
        is_loop: bool,
    },
    /// A block of the IR, at which the plan ends.
    Original(Block),
}

struct Node {
    name: &'static str,
    loc: Loc,
    parent: Option<NodeId>,
    content: Content,
}

/// The first node is the entry, and each region comes right before what it holds.
#[derive(Default)]
pub(crate) struct Plan {
    nodes: Vec<Node>,
    recipes: Vec<Recipe>,
}

/// The view that looks into regions: a region leads to its entry, and so dominates all that it holds.
impl Graph for Plan {
    type Node = NodeId;

    fn entries(&self) -> impl Iterator<Item = NodeId> {
        std::iter::once(NodeId(0))
    }

    fn successors(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        let entry = matches!(self.nodes[node.0].content, Content::Region { .. }).then_some(NodeId(node.0 + 1));
        self.basic(node).into_iter().flat_map(|it| &it.jumps).map(|jump| jump.to).chain(entry)
    }
}

impl Plan {
    fn basic(&self, node: NodeId) -> Option<&Basic> {
        if let Content::Block(basic) = &self.nodes[node.0].content { Some(basic) } else { None }
    }

    fn blocks(&self) -> impl Iterator<Item = (NodeId, &Basic)> {
        (0..self.nodes.len()).filter_map(|at| Some((NodeId(at), self.basic(NodeId(at))?)))
    }

    /// The regions around `node`, from the inside.
    fn regions_around(&self, node: NodeId) -> impl Iterator<Item = NodeId> {
        std::iter::successors(self.nodes[node.0].parent, |region| self.nodes[region.0].parent)
    }

    /// The blocks of `region`, at any depth.
    fn blocks_in(&self, region: NodeId) -> impl Iterator<Item = (NodeId, &Basic)> {
        self.blocks().filter(move |&(node, _)| self.regions_around(node).any(|it| it == region))
    }

    /// The nodes that jumps out of `region` lead to.
    fn exits(&self, region: NodeId) -> impl Iterator<Item = NodeId> {
        let targets = self.blocks_in(region).flat_map(|(node, _)| self.successors(node));
        targets.filter(move |&to| self.regions_around(to).all(|it| it != region))
    }

    /// For each recipe, whether a store or a jump needs it.
    fn live(&self) -> Vec<bool> {
        let mut live: Vec<bool> = self.recipes.iter().map(|recipe| recipe.ty.is_none()).collect();
        self.blocks().flat_map(|(_, basic)| basic.ending()).for_each(|id| live[id.0] = true);
        for at in (0..live.len()).rev() {
            if live[at] {
                self.recipes[at].operands.iter().for_each(|id| live[id.0] = true);
            }
        }
        live
    }

    /// Whether each definition dominates its uses.
    fn is_in_ssa_form(&self) -> bool {
        let dominators = Dominators::new(self);
        self.blocks().all(|(node, basic)| {
            let operands = basic.recipes.iter().flat_map(|id| self.recipes[id.0].operands.iter().copied());
            let mut homes = operands.chain(basic.ending()).filter_map(|id| self.recipes[id.0].block);
            homes.all(|home| dominators.dominates(home, node))
        })
    }
}

impl Basic {
    /// What its jumps use.
    fn ending(&self) -> impl Iterator<Item = Id> {
        self.jumps.iter().flat_map(|jump| jump.args.iter().copied()).chain(self.condition)
    }
}
