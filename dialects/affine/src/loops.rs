//! `affine.for`, and the terminator of all affine regions.

use std::ops::Range;

use terrace_ir::prelude::*;

use crate::syntax::{parse_bound, print_bound};
use crate::validity::{survive_inlining, verify_operands};
use crate::{Applied, Extreme, Scope};

/// Counts from the largest result of one map up to the smallest of another, by a constant step.
///
/// The body takes the induction variable and the loop-carried values, and yields the next of those.
#[derive(Op)]
#[op(
    name = "affine.for",
    traits(AutomaticAllocationScope, RecursiveMemoryEffects, RecursivelySpeculatable),
    interfaces(LoopLike, RegionBranch, ConditionallySpeculatable, Inlining),
    terminator = "affine.yield",
    syntax,
    verify,
    fold,
    infer,
    no_builder
)]
pub struct For {
    #[attr(name = "lowerBoundMap", implied)]
    lower_map: AffineMap,
    lower_operands: Vec<Operand<Index>>,
    #[attr(name = "upperBoundMap", implied)]
    upper_map: AffineMap,
    upper_operands: Vec<Operand<Index>>,
    #[attr(implied)]
    step: IndexAttr,
    inits: Vec<Operand>,
    region: SingleBlock,
    outputs: Vec<Output>,
}

/// Builds an `affine.for`. `body` gets the induction variable and the loop-carried values, and gives the next of those.
pub fn for_loop(
    b: &mut Builder,
    lower: &Applied,
    upper: &Applied,
    step: i64,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> Vec<Value>,
) -> ForOp {
    let types: Types = [Type::INDEX].into_iter().chain(inits.iter().map(|init| init.ty(b))).collect();
    let region = b.region(&types, |b, args| {
        let next = body(b, args[0], &args[1..]);
        YieldOp::build(b, &next);
    });
    ForOp::build(b, lower.map, &lower.operands, upper.map, &upper.operands, step, inits, region)
}

impl ForOp {
    /// The map whose largest result is the first value of the induction variable.
    pub fn lower_bound(self, ir: &Ir) -> Applied {
        Applied::new(self.lower_map(ir), self.lower_operands(ir))
    }

    /// The map whose smallest result is the value at which the loop has ended.
    pub fn upper_bound(self, ir: &Ir) -> Applied {
        Applied::new(self.upper_map(ir), self.upper_operands(ir))
    }

    /// The block that is repeated.
    pub fn body(self, ir: &Ir) -> Block {
        self.region(ir).block(ir)
    }

    /// The counter.
    pub fn induction_var(self, ir: &Ir) -> Value {
        self.body(ir).arg(ir, 0)
    }

    /// How often the body runs, if both bounds are constant.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_map(ir).as_constant(ir)?, self.upper_map(ir).as_constant(ir)?);
        Some(upper.max(lower).abs_diff(lower).div_ceil(self.step(ir).max(1) as u64))
    }

    /// The results of a loop whose body only yields, if each is the same after any iteration.
    fn idle_results(self, ir: &Ir) -> Option<Vec<FoldResult>> {
        let body = self.body(ir);
        let yielded = body.first_op(ir)?.cast::<YieldOp>(ir)?.values(ir);
        let runs = self.trip_count(ir).is_some_and(|count| count > 0);
        let result = |((&next, &arg), &init): ((&Value, &Value), &Value)| match next {
            _ if next == arg || next == init => Some(FoldResult::Value(init)),
            _ => (runs && next.parent_block(ir) != Some(body)).then_some(FoldResult::Value(next)),
        };
        yielded.iter().zip(&body.args(ir)[1..]).zip(self.inits(ir)).map(result).collect()
    }
}

impl InferTypes for ForOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        Ok(self.inits(ir).iter().map(|init| init.ty(ir)).collect())
    }
}

impl Verify for ForOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let counts = self.body(ir).arg_types(ir).next() == Some(Type::INDEX);
        ensure!(ir, self, counts, "expects the first argument of its body to be an `index`");
        ensure!(ir, self, self.step(ir) > 0, "expects a positive step, found {}", self.step(ir));
        for (what, bound) in [("lower bound", self.lower_bound(ir)), ("upper bound", self.upper_bound(ir))] {
            ensure!(ir, self, !bound.map.results(ir).is_empty(), "expects its {what} to have at least one result");
            verify_operands(ir, self.op(), what, bound.map, &bound.operands)?;
        }
        verify_yields(ir, self.op())
    }
}

impl Fold for ForOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        if self.trip_count(ir) == Some(0) {
            return Some(Folded::Results(self.inits(ir).iter().copied().map(FoldResult::Value).collect()));
        }
        if let Some(results) = self.idle_results(ir) {
            return Some(Folded::Results(results));
        }
        let (scope, old) = (Scope::of(ir, self.op()), (self.lower_bound(ir), self.upper_bound(ir)));
        let (lower, upper) = (Extreme::Max.canonical(ir, scope, &old.0), Extreme::Min.canonical(ir, scope, &old.1));
        (lower != old.0 || upper != old.1).then(|| {
            Folded::InPlace(Box::new(move |ir| {
                self.set_lower_map(ir, lower.map);
                self.set_lower_operands(ir, &lower.operands);
                self.set_upper_map(ir, upper.map);
                self.set_upper_operands(ir, &upper.operands);
            }))
        })
    }
}

impl LoopLike for ForOp {
    fn induction_vars(self, ir: &Ir) -> Values {
        Values::from_slice(&[self.induction_var(ir)])
    }

    fn loop_bounds(self, ir: &Ir) -> Vec<LoopBounds> {
        let simple = |bound: Applied| match *bound.map.results(ir) {
            [only] => bound.as_index(ir, only),
            _ => None,
        };
        let bounds = simple(self.lower_bound(ir)).zip(simple(self.upper_bound(ir)));
        bounds.map(|(lower, upper)| LoopBounds { lower, upper, step: self.step(ir).into() }).into_iter().collect()
    }

    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::INITS)
    }

    fn iter_args(self, ir: &Ir) -> Values {
        self.body(ir).args(ir).iter().skip(1).copied().collect()
    }
}

impl RegionBranch for ForOp {
    fn next_places(self, ir: &Ir, from: Place, _: &[Option<Attr>]) -> Places {
        let body = Place::Region(self.region(ir));
        match (from, self.trip_count(ir)) {
            (Place::Parent, Some(0)) | (Place::Region(_), Some(1)) => Places::from_slice(&[Place::Parent]),
            (Place::Parent, Some(_)) => Places::from_slice(&[body]),
            _ => Places::from_slice(&[body, Place::Parent]),
        }
    }

    fn entry_operands(self, ir: &Ir, _: Place) -> Range<usize> {
        self.init_operands(ir)
    }

    fn inputs_at(self, ir: &Ir, place: Place) -> Values {
        if place == Place::Parent { self.outputs(ir).iter().collect() } else { self.iter_args(ir) }
    }
}

impl ConditionallySpeculatable for ForOp {
    /// With a larger step, the counter could wrap past the bound.
    fn can_speculate(self, ir: &Ir) -> bool {
        self.step(ir) == 1
    }
}

impl Inlining for ForOp {
    fn can_inline(self, ir: &Ir, call: Op) -> bool {
        survive_inlining(ir, call, &self.operands(ir)[..self.init_operands(ir).start])
    }
}

impl Syntax for ForOp {
    fn parse(parser: &mut Parser, state: &mut OpState) -> Result<()> {
        let mut args = vec![parser.argument_of_type(Type::INDEX)?];
        parser.expect("=")?;
        let lower = parse_bound(parser, Extreme::Max)?;
        parser.expect("to")?;
        let upper = parse_bound(parser, Extreme::Min)?;
        let step = if parser.eat("step") { parser.integer()? } else { 1 };
        if parser.eat("iter_args") {
            let (names, values) = parser.assignments()?;
            parser.expect("->")?;
            let types = parser.result_types()?;
            parser.add_operands(state, &values, &types)?;
            args.extend(names.into_iter().zip(&types).map(|(name, &ty)| Argument::new(name, ty)));
        }
        let inits = std::mem::take(&mut state.operands);
        state.set_operand_groups(parser, &[&lower.operands, &upper.operands, &inits]);
        state.set(parser, Self::LOWER_MAP, lower.map);
        state.set(parser, Self::UPPER_MAP, upper.map);
        state.set(parser, Self::STEP, step);
        let region = parser.region_with(&args)?;
        parser.ensure_terminator(region);
        state.regions.push(region);
        parser.attr_dict(state)
    }

    fn print(self, printer: &mut Printer) {
        let ir = printer.ir();
        printer.text(" ").value(self.induction_var(ir)).optional_loc(self.induction_var(ir).loc(ir)).text(" = ");
        print_bound(printer, Extreme::Max, &self.lower_bound(ir));
        print_bound(printer.text(" to "), Extreme::Min, &self.upper_bound(ir));
        if self.step(ir) != 1 {
            printer.text(" step ").int(self.step(ir));
        }
        if !self.inits(ir).is_empty() {
            printer.text(" iter_args(").assignments(&self.iter_args(ir), self.inits(ir));
            printer.text(") -> (").types(self.result_types(ir)).text(")");
        }
        printer.text(" ").body(self.region(ir)).attr_dict(self.op(), &[]);
    }
}

/// Ends the body of an affine loop or condition, and gives it its values.
#[derive(Op)]
#[op(
    name = "affine.yield",
    traits(Pure, Terminator, ReturnLike),
    parents("affine.for", "affine.if", "affine.parallel"),
    format = "attr-dict ($values^ `:` type($values))?"
)]
pub struct Yield {
    values: Vec<Operand>,
}

/// Checks that each block of `op` yields values of its result types.
pub(crate) fn verify_yields(ir: &Ir, op: Op) -> Result<()> {
    for terminator in op.regions(ir).iter().filter_map(|region| region.entry(ir)?.last_op(ir)) {
        if !terminator.operand_types(ir).eq(op.result_types(ir)) {
            let found = Type::display_list(ir, terminator.operand_types(ir));
            let expected = Type::display_list(ir, op.result_types(ir));
            let error = terminator.error(ir, format!("yields `{found}`, expected `{expected}`"));
            return Err(error.with_note(op.loc(ir), "the result types are declared here"));
        }
    }
    Ok(())
}
