//! Unrolls contractions, outer products, reductions and scans.
//!
//! All but scans go through an iteration space and combine a term per point with an accumulator. The last dimension
//! of the accumulator stays in the lanes, and all others are unrolled.

use terrace_arith as arith;
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_vector::{
    self as vector, CombiningKind, ContractOp, Lane, MaskableOp, MultiReductionOp, OuterProductOp, ReductionOp, ScanOp,
    masking_op, positions,
};

use crate::rows::{check_lanes, check_size, from_rows, pick_row, row_of, row_type, scalar_of};

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add(UnrollAccumulation).add(UnrollScan);
}

/// A value, with the dimension of the iteration space that each of its dimensions runs along.
type Indexed = (Value, Vec<usize>);

/// An op as a walk through an iteration space.
pub(crate) struct Accumulation {
    shape: Vec<i64>,
    kind: CombiningKind,
    /// The term at each point is the product of these.
    factors: Vec<Indexed>,
    acc: Option<Value>,
    /// The dimensions that the result has.
    kept: Vec<usize>,
}

impl Accumulation {
    pub(crate) fn of(ir: &Ir, op: MaskableOp) -> Option<Self> {
        let shape = op.mask_type(ir).shape(ir).to_vec();
        let all: Vec<usize> = (0..shape.len()).collect();
        if let Some(op) = op.cast::<ContractOp>(ir) {
            let dims = |operand: usize| op.indexing_maps(ir)[operand].dim_positions(ir);
            let factors = vec![(op.lhs(ir), dims(0)?), (op.rhs(ir), dims(1)?)];
            Some(Self { shape, kind: op.kind(ir), factors, acc: Some(op.acc(ir)), kept: dims(2)? })
        } else if let Some(op) = op.cast::<OuterProductOp>(ir) {
            let factors = vec![(op.lhs(ir), vec![0]), (op.rhs(ir), all[1..].to_vec())];
            Some(Self { shape, kind: op.kind(ir), factors, acc: op.acc(ir), kept: all })
        } else if let Some(op) = op.cast::<MultiReductionOp>(ir) {
            let kept = all.iter().copied().filter(|&dim| !op.reduction_dims(ir).contains(&(dim as i64))).collect();
            Some(Self { shape, kind: op.kind(ir), factors: vec![(op.source(ir), all)], acc: Some(op.acc(ir)), kept })
        } else {
            let op = op.cast::<ReductionOp>(ir)?;
            Some(Self { shape, kind: op.kind(ir), factors: vec![(op.vector(ir), all)], acc: op.acc(ir), kept: vec![] })
        }
    }

    /// Computes the result of `op`, leaving out the points at which `mask` is off.
    pub(crate) fn unroll(&self, b: &mut Builder, op: Op, mask: Option<Value>) -> Result<Value> {
        check_size(b, op)?;
        check_lanes(b, op, &self.shape)?;
        let ty = op.result_at(b, 0).ty(b);
        let (row_ty, mask) = (row_type(b, ty), mask.map(|mask| (mask, (0..self.shape.len()).collect())));
        let reduced: Vec<usize> = (0..self.shape.len()).filter(|dim| !self.kept.contains(dim)).collect();
        let reduced_shape: Vec<i64> = reduced.iter().map(|&dim| self.shape[dim]).collect();
        // Without an accumulator, a masked reduction has no lane that it is sure to start from.
        let start = (mask.is_some() && !reduced.is_empty()).then(|| neutral(b, self.kind, row_ty));
        Ok(from_rows(b, ty, |b, outer| {
            let mut point = vec![0; self.shape.len()];
            self.kept.iter().zip(outer).for_each(|(&dim, &index)| point[dim] = index);
            let mut acc = self.acc.map(|acc| row_of(b, acc, outer)).or(start);
            for inner in positions(&reduced_shape) {
                reduced.iter().zip(inner).for_each(|(&dim, index)| point[dim] = index);
                let next = self.step(b, &point, row_ty, acc);
                acc = Some(match mask.as_ref().zip(acc) {
                    Some((mask, acc)) => {
                        let on = self.row_at(b, mask, &point, row_ty);
                        arith::select(b, on, next, acc)
                    }
                    None => next,
                });
            }
            acc.expect("vectors are not empty")
        }))
    }

    /// The lanes of a value along the last kept dimension, at `point` in all others.
    fn row_at(&self, b: &mut Builder, (value, dims): &Indexed, point: &[i64], like: Type) -> Value {
        let index_of = |dim: &usize, lane| if Some(dim) == self.kept.last() { lane } else { point[*dim] };
        let source =
            |_: &Ir, lane| Some(Lane::new(*value, dims.iter().map(|dim| index_of(dim, lane)).collect::<Vec<_>>()));
        pick_row(b, like.with_element(b, value.ty(b).element(b)), source)
    }

    fn step(&self, b: &mut Builder, point: &[i64], ty: Type, acc: Option<Value>) -> Value {
        let float = ty.element(b).is_float(b);
        let mut factors = Vec::new();
        for factor in &self.factors {
            let row = self.row_at(b, factor, point, ty);
            factors.push(match row.ty(b) == ty {
                true => row,
                false if float => arith::extf(b, row, ty),
                false => arith::cast_int(b, row, ty, Signedness::Signed),
            });
        }
        match (&factors[..], acc) {
            (&[lhs, rhs], Some(acc)) if float && ty.is_vector(b) && self.kind == CombiningKind::Add => {
                vector::fma(b, lhs, rhs, acc)
            }
            _ => {
                let term = factors[1..].iter().fold(factors[0], |term, &it| CombiningKind::Mul.combine(b, term, it));
                acc.map_or(term, |acc| self.kind.combine(b, acc, term))
            }
        }
    }
}

fn neutral(b: &mut Builder, kind: CombiningKind, ty: Type) -> Value {
    let identity = kind.for_type(b, ty).identity(b, ty);
    arith::constant(b, identity.expect("each kind has an identity for the types that it suits"))
}

struct UnrollAccumulation;

impl Pattern for UnrollAccumulation {
    type Root = MaskableOp;
    type Match = Accumulation;

    fn find(&self, ir: &Ir, op: MaskableOp) -> Result<Accumulation, Declined> {
        require(masking_op(ir, *op).is_none(), "the op is unrolled with its mask")?;
        require(!op.is::<ReductionOp>(ir), "machines have this op")?;
        Ok(Accumulation::of(ir, op).ok_or("the op accumulates nothing")?)
    }

    fn apply(&self, b: &mut Builder, op: MaskableOp, accumulation: Accumulation) -> Result<()> {
        let result = accumulation.unroll(b, *op, None)?;
        b.replace_op(*op, &[result]);
        Ok(())
    }
}

/// Computes a scan lane by lane.
struct UnrollScan;

impl Pattern for UnrollScan {
    type Root = ScanOp;
    type Match = ();

    fn find(&self, _: &Ir, _: ScanOp) -> Result<(), Declined> {
        Ok(())
    }

    fn apply(&self, b: &mut Builder, op: ScanOp, (): ()) -> Result<()> {
        check_size(b, *op)?;
        let (source, dim, inclusive) = (op.source(b), op.reduction_dim(b) as usize, op.inclusive(b));
        let shape = source.ty(b).shape(b);
        let stride = shape[dim + 1..].iter().product::<i64>() as usize;
        let (mut running, mut last) = (Vec::new(), Vec::new());
        for mut position in positions(shape) {
            let index = position[dim];
            let value = if index == 0 && !inclusive {
                position.remove(dim);
                scalar_of(b, &Lane::new(op.initial_value(b), position))
            } else {
                position[dim] -= i64::from(!inclusive);
                let term = scalar_of(b, &Lane::new(source, position));
                if index == 0 { term } else { op.kind(b).combine(b, running[running.len() - stride], term) }
            };
            running.push(value);
            last.extend((index + 1 == shape[dim]).then_some(value));
        }
        let running = vector::from_elements(b, &running, source.ty(b));
        let last = vector::from_elements(b, &last, op.initial_value(b).ty(b));
        b.replace_op(*op, &[running, last]);
        Ok(())
    }
}
