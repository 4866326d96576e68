//! `affine.if`.

use terrace_ir::prelude::*;

use crate::loops::verify_yields;
use crate::ranges::Ranges;
use crate::syntax::{parse_inputs, print_inputs};
use crate::validity::{survive_inlining, verify_operands};
use crate::{Applied, Scope};

/// Runs its first region if the operands are in an integer set, and else its second, which may be empty.
#[derive(Op)]
#[op(
    name = "affine.if",
    traits(RecursiveMemoryEffects, RecursivelySpeculatable, NoRegionArguments),
    interfaces(RegionBranch, Inlining),
    terminator = "affine.yield",
    syntax,
    verify,
    fold,
    canonicalize(InlineKnownBranch, DropEmptyElse)
)]
pub struct If {
    #[attr(implied)]
    condition: IntegerSet,
    inputs: Vec<Operand<Index>>,
    then_region: SingleBlock,
    else_region: AtMostOneBlock,
    outputs: Vec<Output>,
}

impl IfOp {
    /// The constrained expressions with their operands.
    pub fn constraints(self, ir: &Ir) -> Applied {
        Applied::new(self.condition(ir).constraints(ir), self.inputs(ir))
    }

    /// Whether the condition holds, if that is the same for all values that the operands can have.
    fn known_outcome(self, ir: &Ir) -> Option<bool> {
        let constraints = self.constraints(ir);
        let ranges = Ranges::of(ir, &constraints);
        let mut outcome = Some(true);
        for (&expr, &is_equality) in constraints.map.results(ir).iter().zip(self.condition(ir).equalities(ir)) {
            match ranges.range(ir, expr) {
                Some((low, high)) if high < 0 || is_equality && low > 0 => return Some(false),
                Some((low, high)) if low >= 0 && (!is_equality || high == 0) => {}
                _ => outcome = None,
            }
        }
        outcome
    }
}

impl Verify for IfOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let complete = self.outputs(ir).is_empty() || !self.else_region(ir).is_empty(ir);
        ensure!(ir, self, complete, "has results, so it needs an else region");
        verify_operands(ir, self.op(), "condition", self.condition(ir).constraints(ir), self.inputs(ir))?;
        verify_yields(ir, self.op())
    }
}

impl Fold for IfOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let old = self.constraints(ir);
        let new = Some(old.canonical(ir, Scope::of(ir, self.op()))).filter(|new| *new != old)?;
        let condition = IntegerSet::new(ir, new.map, self.condition(ir).equalities(ir));
        Some(Folded::InPlace(Box::new(move |ir| {
            self.set_condition(ir, condition);
            self.set_inputs(ir, &new.operands);
        })))
    }
}

impl RegionBranch for IfOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        let start = |&region: &Region| if region.is_empty(ir) { Place::Parent } else { Place::Region(region) };
        match from {
            Place::Parent => self.regions(ir).iter().map(start).collect(),
            Place::Region(_) => Places::from_slice(&[Place::Parent]),
        }
    }
}

impl Inlining for IfOp {
    fn can_inline(self, ir: &Ir, call: Op) -> bool {
        survive_inlining(ir, call, self.inputs(ir))
    }
}

impl Syntax for IfOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let condition = parser.field::<IntegerSet>()?;
        state.set(parser, Self::CONDITION, condition);
        let constraints = condition.constraints(parser);
        state.operands.extend(parse_inputs(parser, constraints)?.operands);
        state.types.extend(parser.optional_arrow_types()?);
        let then_region = parser.region()?;
        parser.ensure_terminator(then_region);
        let mut else_region = parser.empty_region();
        if parser.eat("else") {
            else_region = parser.region()?;
            parser.ensure_terminator(else_region);
        }
        state.regions.extend([then_region, else_region]);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        print_inputs(printer.text(" ").attr(self.condition(ir).attr()), &self.constraints(ir));
        printer.optional_arrow_types(self.result_types(ir)).text(" ").body(self.then_region(ir));
        if !self.else_region(ir).is_empty(ir) {
            printer.text(" else ").body(self.else_region(ir));
        }
        printer.attr_dict(self.op(), &[]);
    }
}

/// Replaces a condition that always or never holds with the region that runs.
struct InlineKnownBranch;

impl Pattern for InlineKnownBranch {
    type Root = IfOp;
    type Match = Option<Block>;

    fn find(&self, ir: &Ir, branch: IfOp) -> Result<Option<Block>, Declined> {
        let holds = branch.known_outcome(ir).ok_or("the outcome is not known")?;
        Ok(if holds { branch.then_region(ir) } else { branch.else_region(ir) }.entry(ir))
    }

    fn apply(&self, b: &mut Builder, branch: IfOp, taken: Option<Block>) -> Result<()> {
        let mut values = Vec::new();
        if let Some((block, terminator)) = taken.and_then(|block| Some((block, block.terminator(b)?))) {
            values.extend(terminator.operands(b));
            b.erase_op(terminator);
            b.inline_block(block, Point::Before(branch.op()), &[]);
        }
        b.replace_op(branch.op(), &values);
        Ok(())
    }
}

/// Removes an else region that does nothing.
struct DropEmptyElse;

impl Pattern for DropEmptyElse {
    type Root = IfOp;
    type Match = Region;

    fn find(&self, ir: &Ir, branch: IfOp) -> Result<Region, Declined> {
        let region = branch.else_region(ir);
        require(branch.outputs(ir).is_empty() && region.ops(ir).take(2).count() == 1, "the else region is needed")?;
        Ok(region)
    }

    fn apply(&self, b: &mut Builder, _: IfOp, region: Region) -> Result<()> {
        b.clear_region(region);
        Ok(())
    }
}
