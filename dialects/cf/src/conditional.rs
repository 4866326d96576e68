//! `cf.cond_br`.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::branch::{Edge, only_incoming_edge};

/// Goes on at one of two blocks.
#[derive(Op)]
#[op(
    name = "cf.cond_br",
    traits(Pure, Terminator),
    interfaces(Branch),
    format = "$condition (`weights` `(` $branch_weights^ `)`)? `,`
        $true_dest (`(` $true_operands^ `:` type($true_operands) `)`)? `,`
        $false_dest (`(` $false_operands^ `:` type($false_operands) `)`)? attr-dict",
    verify,
    canonicalize(TakeKnownEdge, SelectOperandsOfOneSuccessor, PropagateTruth)
)]
pub struct CondBr {
    condition: Operand<I1>,
    true_dest: Successor,
    true_operands: Vec<Operand>,
    false_dest: Successor,
    false_operands: Vec<Operand>,
    /// How likely each successor is, relative to the other.
    branch_weights: Option<Array<i32>>,
}

impl Verify for CondBrOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(weights) = self.branch_weights(ir).filter(|weights| !weights.is_empty()) else { return Ok(()) };
        let count = weights.len();
        ensure!(ir, self, count == 2, "expects number of branch weights to match number of successors: {count} vs 2");
        ensure!(ir, self, weights != [0, 0], "branch weights cannot all be zero");
        Ok(())
    }
}

impl Branch for CondBrOp {
    fn forwarded(self, _: &Ir, successor: usize) -> Forwarded {
        Forwarded::Field(Self::TRUE_OPERANDS + successor)
    }

    fn taken_successor(self, _: &Ir, constants: &[Option<Attr>]) -> Option<usize> {
        Some(usize::from(!(*constants.first()?)?.as_bool()?))
    }
}

/// Turns into a `cf.br` if the condition is constant, was decided by the only branch that leads here, or would have to
/// lead to `ub.unreachable` to go the other way.
struct TakeKnownEdge;

impl Pattern for TakeKnownEdge {
    type Root = CondBrOp;
    type Match = usize;

    fn find(&self, ir: &Ir, branch: CondBrOp) -> Result<usize, Declined> {
        let condition = branch.condition(ir);
        let decided = || {
            let (before, taken) = only_incoming_edge(ir, branch.parent_block(ir)?)?;
            (before.cast::<CondBrOp>(ir)?.condition(ir) == condition).then_some(taken)
        };
        let is_unreachable =
            |block: &Block| block.first_op(ir).is_some_and(|op| op.is::<terrace_ub::UnreachableOp>(ir));
        let forced = || Some(1 - branch.successors(ir).iter().position(is_unreachable)?);
        let constant = branch.taken_successor(ir, &[condition.constant(ir)]);
        Ok(constant.or_else(decided).or_else(forced).ok_or("either edge may be taken")?)
    }

    fn apply(&self, b: &mut Builder, branch: CondBrOp, taken: usize) -> Result<()> {
        Edge::all(b, *branch)[taken].replace(b, *branch)
    }
}

/// Turns into a `cf.br` if both edges lead to one block, with an `arith.select` for each operand that differs.
struct SelectOperandsOfOneSuccessor;

impl Pattern for SelectOperandsOfOneSuccessor {
    type Root = CondBrOp;
    type Match = ();

    fn find(&self, ir: &Ir, branch: CondBrOp) -> Result<(), Declined> {
        let dest = branch.true_dest(ir);
        require(dest == branch.false_dest(ir), "the successors differ")?;
        // The selects pay off only if the successor can then be merged into this block.
        let is_cheap = branch.true_operands(ir) == branch.false_operands(ir) || dest.incoming_edges(ir).len() == 2;
        require(is_cheap, "other blocks branch to the successor")
    }

    fn apply(&self, b: &mut Builder, branch: CondBrOp, (): ()) -> Result<()> {
        let (condition, mut edge) = (branch.condition(b), Edge::new(branch.true_dest(b), branch.true_operands(b)));
        for (operand, other) in edge.operands.iter_mut().zip(Values::from(branch.false_operands(b))) {
            if *operand != other {
                *operand = arith::select(b, condition, *operand, other);
            }
        }
        edge.replace(b, *branch)
    }
}

/// Replaces the condition by a constant in a successor that only one edge leads to.
struct PropagateTruth;

impl Pattern for PropagateTruth {
    type Root = CondBrOp;
    type Match = Vec<(Use, bool)>;

    fn find(&self, ir: &Ir, branch: CondBrOp) -> Result<Self::Match, Declined> {
        let known = |usage: Use| {
            let (from, taken) = only_incoming_edge(ir, usage.op.parent_block(ir)?)?;
            (from == *branch).then_some((usage, taken == 0))
        };
        require(branch.condition(ir).constant(ir).is_none(), "the condition is a constant already")?;
        let uses: Vec<_> = branch.condition(ir).uses(ir).filter_map(known).collect();
        require(!uses.is_empty(), "no successor of its own uses the condition")?;
        Ok(uses)
    }

    fn apply(&self, b: &mut Builder, _: CondBrOp, uses: Self::Match) -> Result<()> {
        for truth in [true, false].into_iter().filter(|&truth| uses.iter().any(|known| known.1 == truth)) {
            let constant = arith::constant(b, Attr::bool(truth));
            for (usage, _) in uses.iter().filter(|known| known.1 == truth) {
                b.set_operand(usage.op, usage.position, constant);
            }
        }
        Ok(())
    }
}
