//! Rectangular parts of vectors.

use terrace_ir::prelude::*;

use crate::rearrange::{Lane, Rearrange, fold_rearrangement};
use crate::reshape::splat_stays_splat;
use crate::shape::{Dim, NonZeroRank, dims, has_type, vector_of};

/// Gives a box of a vector. Dimensions that the lists do not reach are taken whole. All strides are 1.
#[derive(Op)]
#[op(name = "vector.extract_strided_slice", traits(Pure), interfaces(Rearrange), verify, fold)]
#[op(canonicalize(splat_stays_splat::<ExtractStridedSliceOp>()))]
#[op(format = "$source attr-dict `:` type($source) `to` type($result)")]
pub struct ExtractStridedSlice {
    source: Operand<NonZeroRank>,
    offsets: Vec<i64>,
    sizes: Vec<i64>,
    strides: Vec<i64>,
    result: Output<NonZeroRank>,
}

/// Checks that a box with unit strides lies inside `whole`, and takes scalable dimensions whole.
fn check_box(ir: &Ir, op: Op, whole: &[Dim], offsets: &[i64], sizes: &[i64], strides: &[i64]) -> Result<()> {
    ensure!(ir, op, strides.iter().all(|&stride| stride == 1), "expected strides to be 1");
    for (dim, ((&(limit, scalable), &offset), &size)) in whole.iter().zip(offsets).zip(sizes).enumerate() {
        let inside = offset >= 0 && size >= 1 && offset <= limit - size;
        ensure!(ir, op, inside, "offset {offset} and size {size} do not fit in dimension {dim}, of size {limit}");
        ensure!(ir, op, !scalable || size == limit, "expected the whole of the scalable dimension {dim}");
    }
    Ok(())
}

impl Verify for ExtractStridedSliceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (ty, offsets, sizes, strides) =
            (self.source(ir).ty(ir), self.offsets(ir), self.sizes(ir), self.strides(ir));
        let same_length = offsets.len() == sizes.len() && offsets.len() == strides.len();
        ensure!(ir, self, same_length, "expected offsets, sizes and strides attributes of same size");
        ensure!(ir, self, offsets.len() <= ty.rank(ir), "expected no more offsets than the vector has dimensions");
        let mut all = dims(ir, ty);
        check_box(ir, *self, &all, &offsets, &sizes, &strides)?;
        all.iter_mut().zip(sizes).for_each(|(dim, size)| dim.0 = size);
        has_type(ir, *self, "a result", self.result(ir), vector_of(ir, &all, ty.element(ir)))
    }
}

impl Rearrange for ExtractStridedSliceOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let mut source = position.to_vec();
        source.iter_mut().zip(self.offsets(ir)).for_each(|(index, offset)| *index += offset);
        Some(Lane::new(self.source(ir), source))
    }
}

impl Fold for ExtractStridedSliceOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        let mut offsets = self.offsets(ir);
        offsets.resize(ty.rank(ir), 0);
        let inserted = source.defined_by::<InsertStridedSliceOp>(ir).filter(|it| it.offsets(ir) == offsets);
        let whole = inserted.map(|insert| insert.value(ir)).into_iter().chain([source]).find(|it| it.ty(ir) == ty);
        whole.map(Folded::Value).or_else(|| constants[0].and_then(|_| fold_rearrangement(ir, *self, constants)))
    }
}

/// Replaces a box in the inner dimensions of a vector. There is an offset per dimension of `dest`. All strides are 1.
#[derive(Op)]
#[op(name = "vector.insert_strided_slice", traits(Pure, SameOperandsAndResultElementType), interfaces(Rearrange))]
#[op(verify, fold, canonicalize(splat_stays_splat::<InsertStridedSliceOp>()))]
#[op(format = "$value `,` $dest attr-dict `:` type($value) `into` type($dest)")]
pub struct InsertStridedSlice {
    value: Operand<NonZeroRank>,
    dest: Operand<NonZeroRank>,
    offsets: Vec<i64>,
    strides: Vec<i64>,
    #[type_of(dest)]
    result: Output<NonZeroRank>,
}

impl InsertStridedSliceOp {
    /// The size of the box in each dimension of `dest`.
    fn sizes(self, ir: &Ir) -> Vec<i64> {
        let inner = self.value(ir).ty(ir).shape(ir);
        [&vec![1; self.dest(ir).ty(ir).rank(ir) - inner.len()], inner].concat()
    }
}

impl Verify for InsertStridedSliceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        let (part, whole) = (dims(ir, self.value(ir).ty(ir)), dims(ir, self.dest(ir).ty(ir)));
        let (offsets, strides) = (self.offsets(ir), self.strides(ir));
        ensure!(ir, self, part.len() <= whole.len(), "expected source rank to be no greater than destination rank");
        ensure!(ir, self, offsets.len() == whole.len(), "expected offsets of same size as destination vector rank");
        ensure!(ir, self, strides.len() == part.len(), "expected strides of same size as source vector rank");
        let alike = part.iter().rev().zip(whole.iter().rev()).all(|(part, whole)| part.1 == whole.1);
        ensure!(ir, self, alike, "mismatching scalable flags");
        check_box(ir, *self, &whole, &offsets, &self.sizes(ir), &strides)
    }
}

impl Rearrange for InsertStridedSliceOp {
    fn source_of(self, ir: &Ir, _: usize, position: &[i64]) -> Option<Lane> {
        let inner: Vec<i64> = position.iter().zip(self.offsets(ir)).map(|(index, offset)| index - offset).collect();
        Some(if inner.iter().zip(self.sizes(ir)).all(|(index, size)| (0..size).contains(index)) {
            Lane::new(self.value(ir), &inner[inner.len() - self.value(ir).ty(ir).rank(ir)..])
        } else {
            Lane::new(self.dest(ir), position)
        })
    }
}

impl Fold for InsertStridedSliceOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (value, dest) = (self.value(ir), self.dest(ir));
        let put_back = |part: ExtractStridedSliceOp| part.source(ir) == dest && part.offsets(ir) == self.offsets(ir);
        if value.ty(ir) == dest.ty(ir) {
            Some(value.into())
        } else if value.defined_by(ir).is_some_and(put_back) {
            Some(dest.into())
        } else {
            constants[0].and(constants[1]).and_then(|_| fold_rearrangement(ir, *self, constants))
        }
    }
}
