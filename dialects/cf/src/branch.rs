//! `cf.br`, and the edges that all branches are made of.

use terrace_ir::prelude::*;

/// Goes on at another block, whose arguments become the operands.
#[derive(Op)]
#[op(
    name = "cf.br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$dest (`(` $dest_operands^ `:` type($dest_operands) `)`)? attr-dict",
    canonicalize(MergeIntoOnlyPredecessor, SkipForwardingBlocks)
)]
pub struct Br {
    dest: Successor,
    dest_operands: Vec<Operand>,
}

impl Branch for BrOp {
    fn forwarded(self, _: &Ir, _: usize) -> Forwarded {
        Forwarded::Field(Self::DEST_OPERANDS)
    }

    fn taken_successor(self, _: &Ir, _: &[Option<Attr>]) -> Option<usize> {
        Some(0)
    }
}

/// A successor, with the values that its arguments get.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edge {
    /// The block that control goes to.
    pub dest: Block,
    /// The values for its arguments.
    pub operands: Values,
}

impl Edge {
    /// The edge to `dest` that passes `operands`.
    pub fn new(dest: Block, operands: &[Value]) -> Self {
        Self { dest, operands: operands.into() }
    }

    /// The edges that leave `op`, which is a branch.
    pub(crate) fn all(ir: &Ir, op: Op) -> Vec<Self> {
        let ranges = op.cast::<BranchOp>(ir).map(|branch| branch.forwarded_ranges(ir)).unwrap_or_default();
        op.successors(ir).iter().zip(ranges).map(|(&dest, range)| Self::new(dest, &op.operands(ir)[range])).collect()
    }

    /// Replaces `op`, which the builder stands before, with a branch along this edge.
    pub(crate) fn replace(&self, b: &mut Builder, op: Op) -> Result<()> {
        br(b, self.dest, &self.operands);
        b.erase_op(op);
        Ok(())
    }
}

/// The one edge that leads to `block`.
pub(crate) fn only_incoming_edge(ir: &Ir, block: Block) -> Option<(Op, usize)> {
    let mut edges = block.incoming_edges(ir);
    edges.next().filter(|_| edges.next().is_none())
}

/// Appends a block to the only block that branches to it.
struct MergeIntoOnlyPredecessor;

impl Pattern for MergeIntoOnlyPredecessor {
    type Root = BrOp;
    type Match = Block;

    fn find(&self, ir: &Ir, branch: BrOp) -> Result<Block, Declined> {
        let (block, dest) = (branch.parent_block(ir).ok_or("it is in no block")?, branch.dest(ir));
        require(dest != block && only_incoming_edge(ir, dest).is_some(), "other edges lead to the successor")?;
        // Only unreachable code can pass a block one of its own values.
        let is_cycle = branch.dest_operands(ir).iter().any(|value| value.parent_block(ir) == Some(dest));
        require(!is_cycle, "the successor is passed its own value")?;
        Ok(block)
    }

    fn apply(&self, b: &mut Builder, branch: BrOp, block: Block) -> Result<()> {
        let edge = Edge::new(branch.dest(b), branch.dest_operands(b));
        b.erase_op(*branch);
        b.inline_block(edge.dest, Point::End(block), &edge.operands);
        Ok(())
    }
}

/// The branch that is all that `block` holds, unless other blocks use the arguments.
fn forwarding_branch(ir: &Ir, block: Block) -> Option<BrOp> {
    let branch = block.first_op(ir)?.cast::<BrOp>(ir)?;
    block.args(ir).iter().flat_map(|arg| arg.users(ir)).all(|user| user == *branch).then_some(branch)
}

/// Whether following the blocks that only branch, from `block` on, comes to an end.
fn forwarding_ends(ir: &Ir, block: Block) -> bool {
    let next = |block: Block| Some(block.first_op(ir)?.cast::<BrOp>(ir)?.dest(ir));
    let (mut slow, mut fast) = (Some(block), Some(block));
    loop {
        (slow, fast) = (slow.and_then(next), fast.and_then(next).and_then(next));
        if fast.is_none() || fast == slow {
            return fast.is_none();
        }
    }
}

/// Sends each edge that leads to a block with nothing but a `cf.br` to where that goes.
pub(crate) struct SkipForwardingBlocks;

impl Pattern for SkipForwardingBlocks {
    type Root = BranchOp;
    type Match = Vec<(usize, Edge)>;

    fn find(&self, ir: &Ir, op: BranchOp) -> Result<Self::Match, Declined> {
        require(op.belongs_to(ir, &crate::DIALECT), "it is a branch of another dialect")?;
        let skips = |dest: Block| forwarding_branch(ir, dest).filter(|_| forwarding_ends(ir, dest));
        require(op.successors(ir).iter().any(|&dest| skips(dest).is_some()), "each successor does some work")?;
        let skip = |(position, edge): (usize, Edge)| {
            let next = skips(edge.dest)?;
            let passed = |&value: &Value| match value.def(ir) {
                ValueDef::Arg(block, arg) if block == edge.dest => edge.operands[arg],
                _ => value,
            };
            Some((
                position,
                Edge { dest: next.dest(ir), operands: next.dest_operands(ir).iter().map(passed).collect() },
            ))
        };
        Ok(Edge::all(ir, *op).into_iter().enumerate().filter_map(skip).collect())
    }

    fn apply(&self, b: &mut Builder, op: BranchOp, edges: Self::Match) -> Result<()> {
        let mut passed = op.all_successor_operands(b);
        for (position, edge) in edges {
            b.set_successor(*op, position, edge.dest);
            passed[position] = edge.operands[..].into();
        }
        op.set_all_successor_operands(b, &passed);
        Ok(())
    }
}
