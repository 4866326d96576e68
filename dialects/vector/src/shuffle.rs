//! Ops that pick lanes from, or deal them to, two vectors.

use terrace_ir::prelude::*;

use crate::rearrange::{Lane, Rearrange, fold_rearrangement};
use crate::reshape::splat_stays_splat;
use crate::shape::{Fixed, NonZeroRank, dims, vector_of};

/// Picks along the outermost dimension of `v1` followed by `v2`. An index of -1 gives poison.
#[derive(Op)]
#[op(name = "vector.shuffle", traits(Pure, SameOperandsAndResultElementType), interfaces(Rearrange))]
#[op(infer, fold = fold_rearrangement, canonicalize(splat_stays_splat::<ShuffleOp>()))]
#[op(format = "operands $mask attr-dict `:` type(operands)")]
pub struct Shuffle {
    v1: Operand<Fixed>,
    v2: Operand<Fixed>,
    mask: Array<i64>,
    vector: Output<NonZeroRank>,
}

/// The size of the outermost dimension, where a 0-D vector counts as one lane, and the other sizes.
fn outer_and_inner<'c>(ir: &Ir<'c>, value: Value) -> (i64, &'c [i64]) {
    value.ty(ir).shape(ir).split_first().map_or((1, &[]), |(&outer, inner)| (outer, inner))
}

impl InferTypes for ShuffleOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let (v1, v2, mask) = (self.v1(ir), self.v2(ir), self.mask(ir));
        let ((first, inner), (second, other)) = (outer_and_inner(ir, v1), outer_and_inner(ir, v2));
        ensure!(ir, self, v1.ty(ir).rank(ir) == v2.ty(ir).rank(ir), "rank mismatch");
        ensure!(ir, self, inner == other, "dimension mismatch: only the outermost may differ");
        ensure!(ir, self, !mask.is_empty(), "invalid mask length");
        if let Some(index) = mask.iter().position(|index| !(-1..first.saturating_add(second)).contains(index)) {
            return Err(self.error(ir, format!("mask index #{} out of range", index + 1)));
        }
        Ok(Types::from_elem(Type::vector(ir, &[&[mask.len() as i64], inner].concat(), v1.ty(ir).element(ir)), 1))
    }
}

impl Rearrange for ShuffleOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let index = Some(self.mask(ir)[position[0] as usize]).filter(|&index| index >= 0)?;
        let first = outer_and_inner(ir, self.v1(ir)).0;
        let (source, index) = if index < first { (self.v1(ir), index) } else { (self.v2(ir), index - first) };
        Some(Lane::new(source, &[&[index], &position[1..]].concat()[..source.ty(ir).rank(ir)]))
    }
}

fn doubled(ctx: &Context, ty: Type) -> Option<Type> {
    let mut all = Some(dims(ctx, ty)).filter(|all| !all.is_empty()).unwrap_or(vec![(1, false)]);
    let last = &mut all.last_mut()?.0;
    *last = last.checked_mul(2)?;
    ty.is_vector(ctx).then(|| vector_of(ctx, &all, ty.element(ctx)))
}

fn halved(ctx: &Context, ty: Type) -> Option<Type> {
    let mut all = dims(ctx, ty);
    all.last_mut().filter(|last| last.0 % 2 == 0)?.0 /= 2;
    ty.is_vector(ctx).then(|| vector_of(ctx, &all, ty.element(ctx)))
}

/// Takes lanes in turn from two vectors, along the last dimension.
#[derive(Op)]
#[op(name = "vector.interleave", traits(Pure, SameTypeOperands), interfaces(Rearrange), fold = fold_rearrangement)]
#[op(format = "$lhs `,` $rhs attr-dict `:` type($lhs) `->` type($result)")]
pub struct Interleave {
    lhs: Operand<AnyVector>,
    rhs: Operand<AnyVector>,
    #[type_of(lhs, via = doubled)]
    result: Output<NonZeroRank>,
}

impl Rearrange for InterleaveOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let (last, outer) = position.split_last()?;
        let source = self.operand(ir, (last % 2) as usize);
        Some(Lane::new(source, &[outer, &[last / 2]].concat()[..source.ty(ir).rank(ir)]))
    }
}

/// Deals the lanes of the last dimension in turn to two vectors.
#[derive(Op)]
#[op(name = "vector.deinterleave", traits(Pure), interfaces(Rearrange))]
#[op(format = "$source attr-dict `:` type($source) `->` type($res1)")]
pub struct Deinterleave {
    source: Operand<NonZeroRank>,
    /// The even lanes.
    #[type_of(source, via = halved)]
    res1: Output<NonZeroRank>,
    /// The odd lanes.
    #[type_of(res1)]
    res2: Output<NonZeroRank>,
}

impl Rearrange for DeinterleaveOp {
    fn source_of(self, ir: &Ir, result: usize, position: &[i64]) -> Option<Lane> {
        let (last, outer) = position.split_last()?;
        Some(Lane::new(self.source(ir), [outer, &[2 * last + result as i64]].concat()))
    }
}
