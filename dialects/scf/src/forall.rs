//! `scf.forall`, and the terminator that merges what its iterations make.

use std::ops::Range;

use terrace_ir::indexing::verify_index_list;
use terrace_ir::prelude::*;

use crate::canonicalize;
use crate::yielding::{terminator, types_of};

/// Runs its body for each point of a grid, each in a thread of its own.
///
/// The body is given the induction variables and the shared output tensors, into which its terminator inserts.
/// The results are those tensors once all threads have done so. Each bound is static or an operand.
#[derive(Op)]
#[op(
    name = "scf.forall",
    traits(RecursiveMemoryEffects, AutomaticAllocationScope),
    interfaces(RegionBranch, LoopLike, DestinationStyle),
    terminator = "scf.forall.in_parallel",
    syntax,
    verify,
    canonicalize = canonicalize::forall,
    no_builder
)]
pub struct Forall {
    dynamic_lower_bounds: Vec<Operand<Index>>,
    dynamic_upper_bounds: Vec<Operand<Index>>,
    dynamic_steps: Vec<Operand<Index>>,
    #[attr(name = "staticLowerBound")]
    static_lower_bounds: Array<i64>,
    #[attr(name = "staticUpperBound")]
    static_upper_bounds: Array<i64>,
    #[attr(name = "staticStep")]
    static_steps: Array<i64>,
    /// What the shared tensors start from.
    outputs: Vec<Operand<AnyRankedTensor>>,
    #[type_of(outputs)]
    results: Vec<Output>,
    /// For each dimension, the processors that it is spread over.
    mapping: Option<ArrayAttr>,
    body: SingleBlock,
}

/// Builds an `scf.forall`. `body` is given the induction variables and the shared tensors. It has to end with
/// [`in_parallel`] if there are any.
pub fn forall(
    b: &mut Builder,
    bounds: &[LoopBounds],
    outputs: &[Value],
    body: impl FnOnce(&mut Builder, &[Value], &[Value]),
) -> ForallOp {
    let region = b.empty_region();
    let op = ForallOp::around(b, bounds, outputs, region);
    let types: Types = std::iter::repeat_n(Type::INDEX, bounds.len()).chain(types_of(b, outputs)).collect();
    b.fill(region, &types, |b, args| {
        body(b, &args[..bounds.len()], &args[bounds.len()..]);
        if b.block().terminator(b).is_none() {
            in_parallel(b, |_| {});
        }
    });
    op
}

impl ForallOp {
    /// Builds the op around `body`, a region that no op owns.
    pub fn around(b: &mut Builder, bounds: &[LoopBounds], outputs: &[Value], body: Region) -> Self {
        let split =
            |part: fn(&LoopBounds) -> IndexValue| IndexValue::split(&bounds.iter().map(part).collect::<Vec<_>>());
        let (lower, upper, steps) = (split(|it| it.lower), split(|it| it.upper), split(|it| it.step));
        Self::build(b, &lower.1, &upper.1, &steps.1, &lower.0, &upper.0, &steps.0, outputs, body)
    }

    /// How many induction variables it has.
    pub fn rank(self, ir: &Ir) -> usize {
        self.static_steps(ir).len()
    }

    /// Whether each dimension counts from zero in steps of one.
    pub fn is_normalized(self, ir: &Ir) -> bool {
        self.static_lower_bounds(ir).iter().all(|&lower| lower == 0)
            && self.static_steps(ir).iter().all(|&step| step == 1)
    }

    /// The op that ends the body.
    pub fn in_parallel_op(self, ir: &Ir) -> InParallelOp {
        terminator(ir, self.body(ir)).cast(ir).expect("the body ends in `scf.forall.in_parallel`")
    }

    /// The lower bounds, the upper bounds and the steps, each as the op holds them.
    pub(crate) fn lists<'a>(self, ir: &'a Ir<'a>) -> [(&'a [i64], &'a [Value]); 3] {
        [
            (self.static_lower_bounds(ir), self.dynamic_lower_bounds(ir)),
            (self.static_upper_bounds(ir), self.dynamic_upper_bounds(ir)),
            (self.static_steps(ir), self.dynamic_steps(ir)),
        ]
    }
}

impl Verify for ForallOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (rank, outputs, args) = (self.rank(ir), self.outputs(ir), self.body(ir).args(ir));
        for ((statics, values), name) in self.lists(ir).into_iter().zip(["lower bounds", "upper bounds", "steps"]) {
            verify_index_list(ir, *self, name, rank, statics, values)?;
        }
        ensure!(ir, self, args.len() == rank + outputs.len(), "region expects {} arguments", rank + outputs.len());
        if let Some(at) = args[..rank].iter().position(|arg| arg.ty(ir) != Type::INDEX) {
            return Err(self.error(ir, format!("expects {at}-th block argument to be an index")));
        }
        if let Some(at) = args[rank..].iter().zip(outputs).position(|(arg, output)| arg.ty(ir) != output.ty(ir)) {
            return Err(
                self.error(ir, format!("type mismatch between {at}-th output and corresponding block argument"))
            );
        }
        let mapping = self.mapping(ir).unwrap_or_default();
        let is_of_dialect = |attr: &Attr| matches!(attr.kind(ir), AttrKind::Dialect { .. } | AttrKind::Opaque { .. });
        ensure!(ir, self, mapping.iter().all(is_of_dialect), "expects 'mapping' to hold device mapping attributes");
        // Beside an entry per dimension there may be a mask, which says which processors take part.
        let fits = mapping.is_empty() || mapping.iter().filter(|&&attr| !is_mask(ir, attr)).count() == rank;
        ensure!(ir, self, fits, "mapping attribute size must match op rank");
        Ok(())
    }
}

fn is_mask(ctx: &Context, attr: Attr) -> bool {
    matches!(attr.kind(ctx), AttrKind::Dialect { def, .. } if def.name.ends_with(".mask"))
}

/// No value is passed on as it is: the results come out of the ops in the terminator.
impl RegionBranch for ForallOp {
    fn next_places(self, ir: &Ir, _: Place, _: &[Option<Attr>]) -> Places {
        [Place::Region(self.body(ir)), Place::Parent].into()
    }

    fn inputs_at(self, _: &Ir, _: Place) -> Values {
        Values::new()
    }
}

impl LoopLike for ForallOp {
    fn induction_vars(self, ir: &Ir) -> Values {
        self.body(ir).args(ir)[..self.rank(ir)].into()
    }

    fn loop_bounds(self, ir: &Ir) -> Vec<LoopBounds> {
        let [lower, upper, steps] = self.lists(ir).map(|(statics, values)| IndexValue::merge(statics, values));
        (0..steps.len()).map(|dim| LoopBounds { lower: lower[dim], upper: upper[dim], step: steps[dim] }).collect()
    }

    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::OUTPUTS)
    }

    fn iter_args(self, ir: &Ir) -> Values {
        self.body(ir).args(ir)[self.rank(ir)..].into()
    }
}

impl DestinationStyle for ForallOp {
    fn init_operands(self, ir: &Ir) -> Range<usize> {
        self.operand_range(ir, Self::OUTPUTS)
    }
}

/// Ends the body of an `scf.forall`. The ops in it insert what one thread made into the shared tensors.
#[derive(Op)]
#[op(
    name = "scf.forall.in_parallel",
    traits(Pure, Terminator, NoTerminator, SingleBlock, GraphRegions, NoRegionArguments),
    parents("scf.forall"),
    format = "$body attr-dict",
    verify,
    no_builder
)]
pub struct InParallel {
    body: SingleBlock,
}

/// Builds the terminator of an `scf.forall`, which `body` fills.
pub fn in_parallel(b: &mut Builder, body: impl FnOnce(&mut Builder)) -> InParallelOp {
    let region = b.empty_region();
    let op = InParallelOp::build(b, region);
    b.fill(region, &[], |b, _| body(b));
    op
}

impl Verify for InParallelOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let Some(forall) = self.enclosing::<ForallOp>(ir) else { return Ok(()) };
        let shared = forall.body(ir).args(ir).get(forall.rank(ir)..).unwrap_or_default();
        for op in self.body(ir).ops(ir) {
            let Some(op) = op.cast::<ParallelCombiningOp>(ir) else {
                return Err(self.error(ir, "expected only ops that insert into a shared tensor"));
            };
            ensure!(ir, op, shared.contains(&op.destination(ir)), "may only insert into an output block argument");
        }
        Ok(())
    }
}
