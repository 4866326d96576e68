//! Taking a rectangular part out of a tensor, and putting one in.

use terrace_ir::indexing::{DynamicIndexList, dropped_dims, kept};
use terrace_ir::prelude::*;

use crate::slice_patterns::{extract_patterns, insert_patterns};
use crate::{resized_splat, verify_same_elements};

/// Gives a slice of `source`. The type of the result may leave out dimensions of size one.
#[derive(Op)]
#[op(name = "tensor.extract_slice", traits(Pure), interfaces(Slicing, ResultSizes), verify, fold, no_builder)]
#[op(canonicalize = extract_patterns, result_name = "extracted_slice")]
#[op(format = "$source `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `to` type($result)")]
pub struct ExtractSlice {
    source: Operand<AnyRankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Array<i64>,
    static_sizes: Array<i64>,
    static_strides: Array<i64>,
    result: Output<AnyRankedTensor>,
}

/// Gives `dest` with a slice replaced by `source`, whose type may leave out dimensions of size one.
#[derive(Op)]
#[op(name = "tensor.insert_slice", traits(NoMemoryEffect), interfaces(Slicing, DestinationStyle), fold, no_builder)]
#[op(verify = verify_insertion, canonicalize = insert_patterns::<InsertSliceOp>, result_name = "inserted_slice")]
#[op(format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `into` type($dest)")]
pub struct InsertSlice {
    source: Operand<AnyRankedTensor>,
    dest: Operand<AnyRankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Array<i64>,
    static_sizes: Array<i64>,
    static_strides: Array<i64>,
    #[type_of(dest)]
    result: Output<AnyRankedTensor>,
}

/// In the terminator of a parallel loop: puts one iteration's slice into a tensor that all iterations share.
#[derive(Op)]
#[op(name = "tensor.parallel_insert_slice", parents("scf.forall.in_parallel"), no_builder)]
#[op(interfaces(Slicing, ParallelCombining))]
#[op(verify = verify_insertion, canonicalize = insert_patterns::<ParallelInsertSliceOp>)]
#[op(format = "$source `into` $dest `` custom<DynamicIndexList>($offsets, $static_offsets)
    custom<DynamicIndexList>($sizes, $static_sizes) custom<DynamicIndexList>($strides, $static_strides)
    attr-dict `:` type($source) `into` type($dest)")]
pub struct ParallelInsertSlice {
    source: Operand<AnyRankedTensor>,
    dest: Operand<AnyRankedTensor>,
    offsets: Vec<Operand<Index>>,
    sizes: Vec<Operand<Index>>,
    strides: Vec<Operand<Index>>,
    static_offsets: Array<i64>,
    static_sizes: Array<i64>,
    static_strides: Array<i64>,
}

/// A slice of `source`, with the same rank.
pub fn extract_slice(b: &mut Builder, source: Value, slice: &Slice) -> Value {
    extract_slice_as(b, source, slice, source.ty(b).with_shape(b, &slice.shape()))
}

/// A slice of `source` without the `dropped` dimensions, which have size one.
pub fn extract_slice_dropping(b: &mut Builder, source: Value, slice: &Slice, dropped: &[bool]) -> Value {
    extract_slice_as(b, source, slice, source.ty(b).with_shape(b, &kept(&slice.shape(), dropped)))
}

/// A slice of `source` as a `ty`.
pub fn extract_slice_as(b: &mut Builder, source: Value, slice: &Slice, ty: Type) -> Value {
    let ([offsets, sizes, strides], numbers) = slice.split();
    ExtractSliceOp::build(b, source, &offsets, &sizes, &strides, &numbers[0], &numbers[1], &numbers[2], ty).result(b)
}

/// `dest` with a slice replaced by `source`.
pub fn insert_slice(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> Value {
    let ([offsets, sizes, strides], numbers) = slice.split();
    InsertSliceOp::build(b, source, dest, &offsets, &sizes, &strides, &numbers[0], &numbers[1], &numbers[2]).result(b)
}

/// Puts `source` into a slice of `dest`, which the iterations of a parallel loop share.
pub fn parallel_insert_slice(b: &mut Builder, source: Value, dest: Value, slice: &Slice) -> ParallelInsertSliceOp {
    let ([offsets, sizes, strides], numbers) = slice.split();
    ParallelInsertSliceOp::build(b, source, dest, &offsets, &sizes, &strides, &numbers[0], &numbers[1], &numbers[2])
}

/// `slice` with the static sizes of `shape`, which lacks the `dropped` dimensions.
pub(crate) fn with_reduced_shape(mut slice: Slice, dropped: &[bool], shape: &[i64]) -> Slice {
    let sizes = slice.sizes.iter_mut().zip(dropped).filter(|(_, dropped)| !**dropped);
    sizes.zip(shape).filter(|&(_, &size)| size != DYNAMIC).for_each(|((old, _), &size)| *old = size.into());
    slice
}

/// For each of `sizes`, whether the type of `part` leaves it out.
pub(crate) fn dims_dropped_by(ir: &Ir, sizes: &[i64], part: Value) -> Vec<bool> {
    dropped_dims(sizes, part.ty(ir).shape(ir)).expect("the op is verified")
}

impl ExtractSliceOp {
    /// For each dimension of the source, whether the result leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dims_dropped_by(ir, self.static_sizes(ir), self.result(ir))
    }
}

impl InsertSliceOp {
    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dims_dropped_by(ir, self.static_sizes(ir), self.source(ir))
    }
}

impl ParallelInsertSliceOp {
    /// For each dimension of the destination, whether the source leaves it out.
    pub fn dropped_dims(self, ir: &Ir) -> Vec<bool> {
        dims_dropped_by(ir, self.static_sizes(ir), self.source(ir))
    }
}

impl Slicing for ExtractSliceOp {}
impl Slicing for InsertSliceOp {}
impl Slicing for ParallelInsertSliceOp {}

impl ParallelCombining for ParallelInsertSliceOp {
    fn destination_operand(self, _: &Ir) -> usize {
        Self::DEST
    }

    fn build_sequential(self, b: &mut Builder, destination: Value) -> Value {
        insert_slice(b, self.source(b), destination, &self.slice(b))
    }
}

impl DestinationStyle for InsertSliceOp {
    fn init_operands(self, _: &Ir) -> std::ops::Range<usize> {
        1..2
    }
}

impl ResultSizes for ExtractSliceOp {
    fn result_size(self, ir: &Ir, _: usize, dim: usize) -> Option<Size> {
        Size::among(ir, self.result(ir).ty(ir), self.sizes(ir), dim)
    }
}

fn verify_part(ir: &Ir, op: Op, whole: Type, part: Type) -> Result<()> {
    let slicing = op.cast::<terrace_ir::indexing::SlicingOp>(ir).expect("the op holds a slice");
    let shape = slicing.verify_slice(ir, whole.shape(ir))?.shape();
    if dropped_dims(&shape, part.shape(ir)).is_none() {
        let (found, expected) = (part.display(ir), Type::tensor(ir, &shape, whole.element(ir)).display(ir));
        return Err(op.error(
            ir,
            format!("has a slice of type `{found}`, expected `{expected}` or that without unit dimensions"),
        ));
    }
    Ok(())
}

impl Verify for ExtractSliceOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_same_elements(ir, *self, self.result(ir).ty(ir))?;
        verify_part(ir, *self, self.source(ir).ty(ir), self.result(ir).ty(ir))
    }
}

fn verify_insertion(ir: &Ir, op: Op) -> Result<()> {
    verify_same_elements(ir, op, op.operand(ir, 1).ty(ir))?;
    verify_part(ir, op, op.operand(ir, 1).ty(ir), op.operand(ir, 0).ty(ir))
}

impl Fold for ExtractSliceOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        let (source, ty) = (self.source(ir), self.result(ir).ty(ir));
        if source.ty(ir) == ty && self.slice(ir).covers(ir, source) {
            return Some(source.into());
        }
        match source.defined_by::<InsertSliceOp>(ir) {
            Some(insert) if insert.source(ir).ty(ir) == ty && insert.slice(ir).same_as(ir, &self.slice(ir)) => {
                Some(insert.source(ir).into())
            }
            _ => resized_splat(ir, constants[0], ty),
        }
    }
}

impl Fold for InsertSliceOp {
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let (source, dest, slice) = (self.source(ir), self.dest(ir), self.slice(ir));
        if source.ty(ir) == dest.ty(ir) && dest.ty(ir).has_static_shape(ir) && slice.covers(ir, dest) {
            return Some(source.into());
        }
        let puts_back = |extract: ExtractSliceOp| extract.source(ir) == dest && extract.slice(ir).same_as(ir, &slice);
        if self.static_sizes(ir).contains(&0) || source.defined_by(ir).is_some_and(puts_back) {
            return Some(dest.into());
        }
        let overwritten = dest.defined_by::<Self>(ir).filter(|earlier| earlier.slice(ir).same_as(ir, &slice))?;
        Folded::with_operands(ir, *self, |position, _| (position == Self::DEST).then(|| overwritten.dest(ir)))
    }
}
