//! `scf.while` and `scf.condition`.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::yielding::{fill, terminator, types_of};
use crate::{YieldOp, canonicalize};

/// Runs two regions in turn for as long as the first says so.
///
/// The first is given the loop-carried values and ends in `scf.condition`, whose values go to the second region or
/// become the results. The second yields the next loop-carried values.
#[derive(Op)]
#[op(
    name = "scf.while",
    traits(RecursiveMemoryEffects),
    interfaces(RegionBranch, LoopLike),
    syntax,
    verify,
    canonicalize = canonicalize::while_loop,
    no_builder
)]
pub struct While {
    /// What the loop-carried values start from.
    inits: Vec<Operand>,
    results: Vec<Output>,
    before: SingleBlock,
    after: SingleBlock,
}

/// Builds an `scf.while`. `before` is given the loop-carried values, and gives the condition and values of the types
/// `results`. `after` is given those, and gives the next loop-carried values.
pub fn while_<B: IntoIterator<Item = Value>, A: IntoIterator<Item = Value>>(
    b: &mut Builder,
    inits: &[Value],
    results: &[Type],
    before: impl FnOnce(&mut Builder, &[Value]) -> (Value, B),
    after: impl FnOnce(&mut Builder, &[Value]) -> A,
) -> WhileOp {
    let (first, second, carried) = (b.empty_region(), b.empty_region(), types_of(b, inits));
    let op = WhileOp::build(b, inits, results, first, second);
    b.fill(first, &carried, |b, args| {
        let (goes_on, values) = before(b, args);
        condition(b, goes_on, &values.into_iter().collect::<Values>());
    });
    fill(b, second, results, after);
    op
}

impl WhileOp {
    /// The op that ends the first region.
    pub fn condition_op(self, ir: &Ir) -> ConditionOp {
        terminator(ir, self.before(ir)).cast(ir).expect("the first region ends in `scf.condition`")
    }

    /// The `scf.yield` that ends the second region.
    pub fn yield_op(self, ir: &Ir) -> Op {
        terminator(ir, self.after(ir))
    }
}

impl Verify for WhileOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let last = |region: Region| region.block(ir).last_op(ir);
        let decides = last(self.before(ir)).is_some_and(|op| op.is::<ConditionOp>(ir));
        ensure!(ir, self, decides, "expects the 'before' region to terminate with 'scf.condition'");
        let yields = last(self.after(ir)).is_some_and(|op| op.is::<YieldOp>(ir));
        ensure!(ir, self, yields, "expects the 'after' region to terminate with 'scf.yield'");
        Ok(())
    }
}

impl RegionBranch for WhileOp {
    fn next_places(self, ir: &Ir, from: Place, constants: &[Option<Attr>]) -> Places {
        let (before, after) = (Place::Region(self.before(ir)), Place::Region(self.after(ir)));
        match constants.first().and_then(|condition| condition.and_then(Attr::as_bool)) {
            _ if from != before => [before][..].into(),
            Some(goes_on) => [if goes_on { after } else { Place::Parent }][..].into(),
            None => [Place::Parent, after].into(),
        }
    }

    fn entry_operands(self, ir: &Ir, _: Place) -> Range<usize> {
        self.init_operands(ir)
    }
}

impl LoopLike for WhileOp {
    fn init_operands(self, ir: &Ir) -> Range<usize> {
        0..self.inits(ir).len()
    }

    fn iter_args(self, ir: &Ir) -> Values {
        self.before(ir).args(ir).into()
    }
}

/// Ends the first region of an `scf.while`. Its values go to the second if the condition holds, else to the results.
#[derive(Op)]
#[op(
    name = "scf.condition",
    traits(Pure, Terminator),
    parents("scf.while"),
    interfaces(RegionExit),
    format = "`(` $condition `)` attr-dict ($values^ `:` type($values))?"
)]
pub struct Condition {
    condition: Operand<I1>,
    values: Vec<Operand>,
}

impl RegionExit for ConditionOp {
    fn exit_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::VALUES)
    }
}
