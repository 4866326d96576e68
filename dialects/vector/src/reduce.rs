//! Reductions and scans.

use terrace_arith::FastMath;
use terrace_ir::prelude::*;

use crate::shape::{Dim, NonZeroRank, dims, has_type, vector_of, vector_or_scalar};
use crate::{CombiningKind, Maskable, extract};

/// Combines the lanes of a vector of rank 0 or 1, and `acc` if there is one, into a scalar.
#[derive(Op)]
#[op(name = "vector.reduction", traits(Pure), interfaces(Maskable), verify, canonicalize(ReduceOneLane))]
#[op(format = "$kind `,` $vector (`,` $acc^)? (`fastmath` `` $fastmath^)? attr-dict `:` type($vector) `into` \
               type($dest)")]
pub struct Reduction {
    kind: CombiningKind,
    vector: Operand<AnyVector>,
    #[type_of(dest)]
    acc: Option<Operand>,
    #[attr(default)]
    fastmath: Flags<FastMath>,
    #[type_of(vector, via = element_type)]
    dest: Output,
}

impl Verify for ReductionOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let rank = self.vector(ir).ty(ir).rank(ir);
        ensure!(ir, self, rank <= 1, "unsupported reduction rank: {rank}");
        self.kind(ir).check(ir, *self, self.dest(ir).ty(ir))
    }
}

impl Maskable for ReductionOp {
    fn mask_type(self, ir: &Ir) -> Type {
        self.vector(ir).ty(ir).with_element(ir, Type::I1)
    }
}

/// Replaces the reduction of a single lane with that lane.
struct ReduceOneLane;

impl Pattern for ReduceOneLane {
    type Root = ReductionOp;
    type Match = ();

    fn find(&self, ir: &Ir, op: ReductionOp) -> Result<(), Declined> {
        require(crate::masking_op(ir, *op).is_none(), "the op is masked")?;
        require(dims(ir, op.vector(ir).ty(ir)).iter().all(|&dim| dim == (1, false)), "there are several lanes")
    }

    fn apply(&self, b: &mut Builder, op: ReductionOp, (): ()) -> Result<()> {
        let lane = extract(b, op.vector(b), &vec![0; op.vector(b).ty(b).rank(b)]);
        let combined = op.acc(b).map_or(lane, |acc| op.kind(b).combine(b, lane, acc));
        b.replace_op(*op, &[combined]);
        Ok(())
    }
}

/// Combines the lanes along some dimensions with `acc`, which has the others.
#[derive(Op)]
#[op(name = "vector.multi_reduction", traits(Pure), interfaces(Maskable), verify)]
#[op(format = "$kind `,` $source `,` $acc attr-dict $reduction_dims `:` type($source) `to` type($dest)")]
pub struct MultiReduction {
    kind: CombiningKind,
    source: Operand<NonZeroRank>,
    acc: Operand,
    reduction_dims: Array<i64>,
    #[type_of(acc)]
    dest: Output,
}

/// The dimensions of `ty` but those at `dropped`, which are checked to exist.
fn without(ir: &Ir, op: Op, ty: Type, dropped: &[i64]) -> Result<Vec<Dim>> {
    let rank = ty.rank(ir) as i64;
    if let Some(dim) = dropped.iter().find(|dim| !(0..rank).contains(dim)) {
        return Err(op.error(ir, format!("reduction dimension {dim} has to be less than {rank}")));
    }
    Ok((0..).zip(dims(ir, ty)).filter(|(position, _)| !dropped.contains(position)).map(|(_, dim)| dim).collect())
}

impl Verify for MultiReductionOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.source(ir).ty(ir);
        let kept = without(ir, *self, ty, self.reduction_dims(ir))?;
        has_type(ir, *self, "a result", self.dest(ir), vector_or_scalar(ir, &kept, ty.element(ir)))?;
        self.kind(ir).check(ir, *self, ty.element(ir))
    }
}

impl Maskable for MultiReductionOp {
    fn mask_type(self, ir: &Ir) -> Type {
        self.source(ir).ty(ir).with_element(ir, Type::I1)
    }
}

/// The running combination along one dimension, and its last value.
#[derive(Op)]
#[op(name = "vector.scan", traits(Pure), verify)]
#[op(format = "$kind `,` $source `,` $initial_value attr-dict `:` type($source) `,` type($initial_value)")]
pub struct Scan {
    kind: CombiningKind,
    source: Operand<NonZeroRank>,
    /// What an exclusive scan starts with.
    initial_value: Operand<AnyVector>,
    reduction_dim: i64,
    /// Whether each lane of the result takes in the lane of the source at the same place.
    inclusive: bool,
    #[type_of(source)]
    dest: Output<NonZeroRank>,
    #[type_of(initial_value)]
    accumulated_value: Output<AnyVector>,
}

impl Verify for ScanOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let ty = self.source(ir).ty(ir);
        let kept = without(ir, *self, ty, &[self.reduction_dim(ir)])?;
        has_type(ir, *self, "an initial value", self.initial_value(ir), vector_of(ir, &kept, ty.element(ir)))?;
        self.kind(ir).check(ir, *self, ty.element(ir))
    }
}
