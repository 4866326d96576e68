//! `scf.if`.

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::canonicalize;
use crate::yielding::{fill, types_of, yield_, yielded};

/// Runs one of two regions, and gives what that yields. Without results the second may be empty.
#[derive(Op)]
#[op(
    name = "scf.if",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments),
    interfaces(RegionBranch),
    terminator = "scf.yield",
    syntax,
    verify,
    fold,
    canonicalize = canonicalize::conditional,
    no_builder
)]
pub struct If {
    condition: Operand<I1>,
    results: Vec<Output>,
    then_region: SingleBlock,
    else_region: AtMostOneBlock,
}

/// Builds an `scf.if` without results, and with nothing to do if `condition` is false.
pub fn if_then(b: &mut Builder, condition: Value, then: impl FnOnce(&mut Builder)) -> IfOp {
    let op = IfOp::without_blocks(b, condition, &[]);
    fill(b, op.then_region(b), &[], |b, _| {
        then(b);
        []
    });
    op
}

/// Builds an `scf.if`. Each closure gives the values that its region yields, whose types are those of the results.
pub fn if_else<T: IntoIterator<Item = Value>, E: IntoIterator<Item = Value>>(
    b: &mut Builder,
    condition: Value,
    then: impl FnOnce(&mut Builder) -> T,
    otherwise: impl FnOnce(&mut Builder) -> E,
) -> IfOp {
    // The closures build inside an op that is in its place, so that they can look up symbols.
    let scaffold = IfOp::without_blocks(b, condition, &[]);
    fill(b, scaffold.then_region(b), &[], |b, _| then(b));
    fill(b, scaffold.else_region(b), &[], |b, _| otherwise(b));
    let types = types_of(b, yielded(b, scaffold.then_region(b)));
    if types.is_empty() {
        return scaffold;
    }
    let [then, otherwise] = [scaffold.then_region(b), scaffold.else_region(b)].map(|region| b.take_region(region));
    b.erase_op(*scaffold);
    IfOp::build(b, condition, &types, then, otherwise)
}

impl IfOp {
    /// Builds an op whose regions are still empty.
    pub(crate) fn without_blocks(b: &mut Builder, condition: Value, results: &[Type]) -> Self {
        let (then, otherwise) = (b.empty_region(), b.empty_region());
        Self::build(b, condition, results, then, otherwise)
    }

    /// The region that runs if the condition is `truth`.
    pub fn region_for(self, ir: &Ir, truth: bool) -> Region {
        if truth { self.then_region(ir) } else { self.else_region(ir) }
    }

    /// The block that runs if the condition is false, which is added if there is none.
    pub fn ensure_else_block(self, b: &mut Builder) -> Block {
        let region = self.else_region(b);
        if region.is_empty(b) {
            b.fill(region, &[], |b, _| yield_(b, &[]));
        }
        region.block(b)
    }
}

impl Verify for IfOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let always_yields = self.results(ir).is_empty() || !self.else_region(ir).is_empty(ir);
        ensure!(ir, self, always_yields, "must have an else block if defining values");
        Ok(())
    }
}

/// The value that `value` is the logical negation of.
pub(crate) fn negated(ir: &Ir, value: Value) -> Option<Value> {
    let xor = value.defined_by::<arith::XOrIOp>(ir)?;
    (xor.rhs(ir).constant(ir) == Some(Attr::TRUE)).then(|| xor.lhs(ir))
}

/// Swaps the regions in place of negating the condition.
impl Fold for IfOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (then, otherwise) = (self.then_region(ir), self.else_region(ir));
        let (else_block, condition) = (otherwise.entry(ir)?, negated(ir, self.condition(ir))?);
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_condition(ir, condition);
            ir.move_block(then.block(ir), otherwise, None);
            ir.move_block(else_block, then, None);
        })))
    }
}

impl RegionBranch for IfOp {
    fn next_places(self, ir: &Ir, from: Place, constants: &[Option<Attr>]) -> Places {
        if from != Place::Parent {
            return [Place::Parent][..].into();
        }
        let known = constants.first().and_then(|condition| condition.and_then(Attr::as_bool));
        let possible = [true, false].into_iter().filter(|&truth| known != Some(!truth));
        let place = |region: Region| if region.is_empty(ir) { Place::Parent } else { Place::Region(region) };
        possible.map(|truth| place(self.region_for(ir, truth))).collect()
    }
}
