//! `scf.for`.

use std::ops::Range;

use terrace_arith as arith;
use terrace_ir::prelude::*;

use crate::canonicalize;
use crate::yielding::{fill, terminator, types_of, yielded};

/// Runs its body for each value from a lower bound up to but not including an upper bound, in positive steps.
///
/// The body is given that value and the loop-carried values, and yields the next of those. The last are the results.
#[derive(Op)]
#[op(
    name = "scf.for",
    traits(RecursiveMemoryEffects, AutomaticAllocationScope),
    interfaces(RegionBranch, LoopLike, ConditionallySpeculatable),
    terminator = "scf.yield",
    syntax,
    verify,
    canonicalize = canonicalize::for_loop,
    no_builder
)]
pub struct For {
    lower_bound: Operand<IntOrIndex>,
    #[type_of(lower_bound)]
    upper_bound: Operand<IntOrIndex>,
    #[type_of(lower_bound)]
    step: Operand<IntOrIndex>,
    /// What the loop-carried values start from.
    inits: Vec<Operand>,
    #[type_of(inits)]
    results: Vec<Output>,
    /// Whether the bounds and the step are unsigned.
    #[attr(name = "unsignedCmp")]
    unsigned: Flag,
    body: SingleBlock,
}

/// Builds a loop. `body` is given the induction variable and the loop-carried values, and gives the next of those.
pub fn for_<R: IntoIterator<Item = Value>>(
    b: &mut Builder,
    lower_bound: impl Into<Arg>,
    upper_bound: impl Into<Arg>,
    step: impl Into<Arg>,
    inits: &[Value],
    body: impl FnOnce(&mut Builder, Value, &[Value]) -> R,
) -> ForOp {
    let region = b.empty_region();
    let op = ForOp::build(b, lower_bound, upper_bound, step, inits, region);
    let mut types = types_of(b, inits);
    types.insert(0, op.lower_bound(b).ty(b));
    fill(b, region, &types, |b, args| body(b, args[0], &args[1..]));
    op
}

/// Builds a loop that carries no values.
pub fn for_each(
    b: &mut Builder,
    lower_bound: impl Into<Arg>,
    upper_bound: impl Into<Arg>,
    step: impl Into<Arg>,
    body: impl FnOnce(&mut Builder, Value),
) -> ForOp {
    for_(b, lower_bound, upper_bound, step, &[], |b, induction_var, _| {
        body(b, induction_var);
        []
    })
}

/// Builds a loop for each of `bounds`, one in the other, and gives the results. `body` is given all induction variables
/// and the loop-carried values, and gives the next of those. Without any bounds it is built at the cursor.
pub fn for_nest<R: IntoIterator<Item = Value>>(
    b: &mut Builder,
    bounds: &[LoopBounds],
    inits: &[Value],
    body: impl FnOnce(&mut Builder, &[Value], &[Value]) -> R,
) -> Values {
    let as_values = |it: &LoopBounds| [it.lower, it.upper, it.step].map(|bound| arith::index_value(b, bound));
    let bounds: Vec<[Value; 3]> = bounds.iter().map(as_values).collect();
    let (mut point, mut carried, mut induction_vars) = (b.point(), Values::from(inits), Values::new());
    let mut loops: Vec<ForOp> = Vec::new();
    for [lower, upper, step] in bounds {
        let op = b.at(point, |b| for_(b, lower, upper, step, &carried, |_, _, _| []));
        (point, carried) = (Point::Before(op.yield_op(b)), op.iter_args(b));
        induction_vars.push(op.induction_var(b));
        loops.push(op);
    }
    let mut values: Values = b.at(point, |b| body(b, &induction_vars, &carried).into_iter().collect());
    for op in loops.into_iter().rev() {
        let yield_op = op.yield_op(b);
        b.set_operands(yield_op, &values);
        values = op.results(b).iter().collect();
    }
    values
}

impl ForOp {
    /// The block of the body.
    pub fn block(self, ir: &Ir) -> Block {
        self.body(ir).block(ir)
    }

    /// The value that counts.
    pub fn induction_var(self, ir: &Ir) -> Value {
        self.block(ir).arg(ir, 0)
    }

    /// The `scf.yield` that ends the body.
    pub fn yield_op(self, ir: &Ir) -> Op {
        terminator(ir, self.body(ir))
    }

    /// The loop-carried values for the next iteration.
    pub fn yielded<'a>(self, ir: &'a Ir) -> &'a [Value] {
        yielded(ir, self.body(ir))
    }

    /// How often the body runs, if that is known.
    pub fn trip_count(self, ir: &Ir) -> Option<u64> {
        let (lower, upper) = (self.lower_bound(ir), self.upper_bound(ir));
        if lower == upper {
            return Some(0);
        }
        let number = |value: Value| self.number(ir, value.constant(ir)?);
        let distance = match (number(lower), number(upper)) {
            (Some(lower), Some(upper)) => upper - lower,
            _ => {
                let sum = upper.defined_by::<arith::AddIOp>(ir).filter(|sum| sum.lhs(ir) == lower)?;
                let no_wrap = if self.unsigned(ir) { arith::Overflow::Nuw } else { arith::Overflow::Nsw };
                number(sum.rhs(ir)).filter(|_| sum.overflow(ir).contains(no_wrap))?
            }
        };
        if distance <= 0 { Some(0) } else { count_steps(distance, number(self.step(ir))?) }
    }

    /// A bound or the step as a number, read as the loop reads it.
    fn number(self, ir: &Ir, attr: Attr) -> Option<i128> {
        let value = attr.as_int(ir)?;
        if self.unsigned(ir) { value.to_u64().map(i128::from) } else { value.to_i64().map(i128::from) }
    }
}

/// How many steps start within `distance`; `None` unless `step` is positive.
pub(crate) fn count_steps(distance: i128, step: i128) -> Option<u64> {
    (step > 0).then(|| (distance.max(0) + step - 1) / step)?.try_into().ok()
}

impl Verify for ForOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (args, inits) = (self.body(ir).args(ir), self.inits(ir));
        let counts = args.first().is_some_and(|first| first.ty(ir) == self.lower_bound(ir).ty(ir));
        ensure!(ir, self, counts, "expected induction variable to be same type as bounds and step");
        ensure!(ir, self, args.len() == inits.len() + 1, "mismatch in number of basic block args and defined values");
        if let Some(at) = inits.iter().zip(&args[1..]).position(|(init, arg)| init.ty(ir) != arg.ty(ir)) {
            return Err(self.error(ir, format!("types mismatch between {at}th iter region arg and defined value")));
        }
        Ok(())
    }
}

impl RegionBranch for ForOp {
    fn next_places(self, ir: &Ir, from: Place, constants: &[Option<Attr>]) -> Places {
        let body = Place::Region(self.body(ir));
        let bound = |position: usize| self.number(ir, (*constants.get(position)?)?);
        match (from, bound(0), bound(1)) {
            (Place::Parent, Some(lower), Some(upper)) => [if lower < upper { body } else { Place::Parent }][..].into(),
            _ => [body, Place::Parent].into(),
        }
    }

    fn entry_operands(self, ir: &Ir, _: Place) -> Range<usize> {
        self.init_operands(ir)
    }

    fn inputs_at(self, ir: &Ir, place: Place) -> Values {
        if place == Place::Parent { self.results(ir).iter().collect() } else { self.iter_args(ir) }
    }
}

impl LoopLike for ForOp {
    fn induction_vars(self, ir: &Ir) -> Values {
        [self.induction_var(ir)][..].into()
    }

    fn loop_bounds(self, ir: &Ir) -> Vec<LoopBounds> {
        let [lower, upper, step] = [self.lower_bound(ir), self.upper_bound(ir), self.step(ir)].map(IndexValue::from);
        if self.unsigned(ir) { Vec::new() } else { vec![LoopBounds { lower, upper, step }] }
    }

    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::INITS)
    }

    fn iter_args(self, ir: &Ir) -> Values {
        self.body(ir).args(ir).get(1..).unwrap_or_default().into()
    }
}

impl ConditionallySpeculatable for ForOp {
    /// A larger step could jump over the end of the type's range, and the loop would then never end.
    fn can_speculate(self, ir: &Ir) -> bool {
        self.step(ir).constant_i64(ir) == Some(1) && self.body(ir).ops(ir).all(|op| op.is_speculatable(ir))
    }
}
