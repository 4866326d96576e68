//! `scf.parallel`, and the ops that say how its iterations are reduced.

use std::ops::Range;

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::canonicalize;
use crate::yielding::{inline_region, terminator, types_of};

/// Runs its body for each point of a grid, in any order or at once. Each result reduces a value of each iteration.
#[derive(Op)]
#[op(
    name = "scf.parallel",
    traits(RecursiveMemoryEffects, AutomaticAllocationScope),
    interfaces(RegionBranch, LoopLike),
    terminator = "scf.reduce",
    syntax,
    verify,
    canonicalize = canonicalize::parallel,
    no_builder
)]
pub struct Parallel {
    lower_bounds: Vec<Operand<Index>>,
    upper_bounds: Vec<Operand<Index>>,
    steps: Vec<Operand<Index>>,
    /// What each reduction starts from.
    inits: Vec<Operand>,
    #[type_of(inits)]
    results: Vec<Output>,
    body: SingleBlock,
}

/// Builds an `scf.parallel` without results. `body` is given the induction variables.
pub fn parallel(b: &mut Builder, bounds: &[LoopBounds], body: impl FnOnce(&mut Builder, &[Value])) -> ParallelOp {
    let region = b.empty_region();
    let op = ParallelOp::around(b, bounds, &[], region);
    b.fill(region, &vec![Type::INDEX; bounds.len()], |b, induction_vars| {
        body(b, induction_vars);
        ReduceOp::build(b, &[], &[]);
    });
    op
}

impl ParallelOp {
    /// Builds the op around `body`, a region that no op owns.
    pub fn around(b: &mut Builder, bounds: &[LoopBounds], inits: &[Value], body: Region) -> Self {
        let mut values = |part: fn(&LoopBounds) -> IndexValue| -> Values {
            bounds.iter().map(|bounds| arith::index_value(b, part(bounds))).collect()
        };
        let (lower, upper, steps) = (values(|it| it.lower), values(|it| it.upper), values(|it| it.step));
        Self::build(b, &lower, &upper, &steps, inits, body)
    }

    /// The op that ends the body.
    pub fn reduce_op(self, ir: &Ir) -> ReduceOp {
        terminator(ir, self.body(ir)).cast(ir).expect("the body ends in `scf.reduce`")
    }

    /// Moves the body to the cursor as the iteration at `induction_vars`, and gives `partial` with that iteration
    /// reduced into it. The op is left without a body, to be erased.
    pub fn inline_iteration(self, b: &mut Builder, induction_vars: &[Value], partial: &[Value]) -> Values {
        let (reduce, block, point) = (self.reduce_op(b), self.body(b).block(b), b.point());
        b.inline_block(block, point, induction_vars);
        let combine = |(position, &partial): (usize, &Value)| {
            inline_region(b, reduce.region_at(b, position), &[partial, reduce.operand(b, position)])[0]
        };
        let reduced = partial.iter().enumerate().map(combine).collect();
        b.erase_op(*reduce);
        reduced
    }

    /// Whether no step is a constant that is zero or negative.
    pub(crate) fn may_advance(self, ir: &Ir) -> bool {
        self.steps(ir).iter().all(|step| step.constant_i64(ir).is_none_or(|step| step > 0))
    }
}

impl Verify for ParallelOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (steps, args) = (self.steps(ir), self.body(ir).args(ir));
        let rank = steps.len();
        ensure!(ir, self, rank > 0, "needs at least one tuple element for lowerBound, upperBound and step");
        let agree = self.lower_bounds(ir).len() == rank && self.upper_bounds(ir).len() == rank;
        ensure!(ir, self, agree, "expects as many lower bounds and upper bounds as steps");
        ensure!(ir, self, self.may_advance(ir), "constant step operand must be positive");
        let count = args.len();
        ensure!(
            ir,
            self,
            count == rank,
            "expects the same number of induction variables: {count} as bound and step values: {rank}"
        );
        let are_indices = args.iter().all(|arg| arg.ty(ir) == Type::INDEX);
        ensure!(ir, self, are_indices, "expects arguments for the induction variable to be of index type");

        let (reduce, results) = (self.reduce_op(ir), self.results(ir));
        let (count, reductions) = (results.len(), reduce.values(ir).len());
        ensure!(
            ir,
            self,
            count == reductions,
            "expects number of results: {count} to be the same as number of reductions: {reductions}"
        );
        for (value, result) in reduce.values(ir).iter().zip(results) {
            let (found, expected) = (value.ty(ir), result.ty(ir));
            ensure!(
                ir,
                reduce,
                found == expected,
                "expects type of reduce: '{}' to be the same as result type: '{}'",
                found.display(ir),
                expected.display(ir)
            );
        }
        Ok(())
    }
}

/// No value is passed on as it is: the results come out of the reductions.
impl RegionBranch for ParallelOp {
    fn next_places(self, ir: &Ir, _: Place, _: &[Option<Attr>]) -> Places {
        [Place::Region(self.body(ir)), Place::Parent].into()
    }

    fn inputs_at(self, _: &Ir, _: Place) -> Values {
        Values::new()
    }
}

impl LoopLike for ParallelOp {
    fn induction_vars(self, ir: &Ir) -> Values {
        self.body(ir).args(ir).into()
    }

    fn loop_bounds(self, ir: &Ir) -> Vec<LoopBounds> {
        let all = self.lower_bounds(ir).iter().zip(self.upper_bounds(ir)).zip(self.steps(ir));
        all.map(|((&lower, &upper), &step)| LoopBounds { lower: lower.into(), upper: upper.into(), step: step.into() })
            .collect()
    }
}

/// Ends the body of an `scf.parallel`. Each value has a region that combines two of its kind, in any order.
#[derive(Op)]
#[op(
    name = "scf.reduce",
    traits(Terminator, RecursiveMemoryEffects),
    parents("scf.parallel"),
    interfaces(RegionExit),
    format = "(`(` $values^ `:` type($values) `)`)? $reductions attr-dict",
    verify,
    no_builder
)]
pub struct Reduce {
    values: Vec<Operand>,
    reductions: Vec<SingleBlock>,
}

/// Builds an `scf.reduce`. `combine` is given the position of a value and two of its kind, and gives their combination.
pub fn reduce(
    b: &mut Builder,
    values: &[Value],
    mut combine: impl FnMut(&mut Builder, usize, Value, Value) -> Value,
) -> ReduceOp {
    let regions: Vec<Region> = values.iter().map(|_| b.empty_region()).collect();
    let op = ReduceOp::build(b, values, &regions);
    for (position, ty) in types_of(b, values).into_iter().enumerate() {
        b.fill(regions[position], &[ty, ty], |b, args| {
            let combined = combine(b, position, args[0], args[1]);
            reduce_return(b, combined)
        });
    }
    op
}

impl Verify for ReduceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (values, regions) = (self.values(ir), self.reductions(ir));
        let (count, expected) = (regions.len(), values.len());
        ensure!(
            ir,
            self,
            count == expected,
            "expects number of reduction regions: {count} to be the same as number of reduction operands: {expected}"
        );
        for (at, (value, region)) in values.iter().zip(regions).enumerate() {
            let (ty, block) = (value.ty(ir), region.block(ir));
            let takes_two = block.arg_types(ir).eq([ty, ty]);
            ensure!(
                ir,
                self,
                takes_two,
                "expected two block arguments with type '{}' in the {at}-th reduction region",
                ty.display(ir)
            );
            let returns = block.last_op(ir).is_some_and(|op| op.is::<ReduceReturnOp>(ir));
            ensure!(ir, self, returns, "reduction bodies must be terminated with an 'scf.reduce.return' op");
        }
        Ok(())
    }
}

impl RegionExit for ReduceOp {
    fn exit_operands(self, _: &Ir) -> Range<usize> {
        0..0
    }
}

/// Ends a region of an `scf.reduce` with the combined value.
#[derive(Op)]
#[op(
    name = "scf.reduce.return",
    traits(Pure, Terminator),
    parents("scf.reduce"),
    format = "$value attr-dict `:` type($value)",
    verify,
    builder = reduce_return
)]
pub struct ReduceReturn {
    value: Operand,
}

impl Verify for ReduceReturnOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(expected) = self.parent_block(ir).and_then(|block| block.arg_types(ir).next()) else { return Ok(()) };
        let fits = self.value(ir).ty(ir) == expected;
        ensure!(ir, self, fits, "must have type '{}' (the type of the reduction inputs)", expected.display(ir));
        Ok(())
    }
}
