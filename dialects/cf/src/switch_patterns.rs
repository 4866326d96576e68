//! The canonicalizations of `cf.switch`.

use terrace_ir::prelude::*;

use crate::branch::{Edge, only_incoming_edge};
use crate::{SwitchOp, switch};

/// The switch on the same flag whose one edge is the only way to reach `op`, and the position of that edge.
fn deciding_switch(ir: &Ir, op: SwitchOp) -> Option<(SwitchOp, usize)> {
    let (before, taken) = only_incoming_edge(ir, op.parent_block(ir)?)?;
    let before = before.cast::<SwitchOp>(ir).filter(|before| before.flag(ir) == op.flag(ir) && *before != op)?;
    Some((before, taken))
}

/// Turns into a `cf.br` if there is no case, or the flag is constant, or is known from the case that leads here.
pub(crate) struct TakeKnownCase;

impl Pattern for TakeKnownCase {
    type Root = SwitchOp;
    type Match = usize;

    fn find(&self, ir: &Ir, op: SwitchOp) -> Result<usize, Declined> {
        let decided =
            || deciding_switch(ir, op).and_then(|(before, taken)| before.cases(ir).nth(taken.checked_sub(1)?));
        let flag = op.flag(ir).constant(ir).or_else(decided);
        Ok(op.taken_successor(ir, &[flag]).ok_or("the flag is not known")?)
    }

    fn apply(&self, b: &mut Builder, op: SwitchOp, taken: usize) -> Result<()> {
        Edge::all(b, *op)[taken].replace(b, *op)
    }
}

/// Drops the cases that do what the default does, and those that the switch whose default leads here has ruled out.
pub(crate) struct DropUselessCases;

impl Pattern for DropUselessCases {
    type Root = SwitchOp;
    type Match = (Edge, Vec<(Attr, Edge)>);

    fn find(&self, ir: &Ir, op: SwitchOp) -> Result<Self::Match, Declined> {
        let before = deciding_switch(ir, op).filter(|&(_, taken)| taken == 0);
        // Only the first of equal cases can be taken, so dropping that one must not uncover another.
        let mut excluded: std::collections::HashSet<Attr> = before.iter().flat_map(|(op, _)| op.cases(ir)).collect();
        let mut edges = Edge::all(ir, *op).into_iter();
        let default = edges.next().ok_or("it has no default")?;
        let is_useful = |(value, edge): &(Attr, Edge)| excluded.insert(*value) && *edge != default;
        let cases: Vec<_> = op.cases(ir).zip(edges).filter(is_useful).collect();
        require(cases.len() < op.case_dests(ir).len(), "each case is needed")?;
        Ok((default, cases))
    }

    fn apply(&self, b: &mut Builder, op: SwitchOp, (default, cases): Self::Match) -> Result<()> {
        switch(b, op.flag(b), &default, &cases);
        b.erase_op(*op);
        Ok(())
    }
}
