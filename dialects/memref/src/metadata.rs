//! Asking a memref for its rank, sizes, strides and address.

use terrace_ir::indexing::{SizeQuery, fold_size_query};
use terrace_ir::prelude::*;

use crate::cast::skip_casts;
use crate::{CastOp, StridedMemRef, relaxed_source, type_like};

/// Gives the size of a dimension.
#[derive(Op)]
#[op(name = "memref.dim", traits(NoMemoryEffect), interfaces(ConditionallySpeculatable, SizeQuery))]
#[op(fold = fold_size_query::<CastOp>)]
#[op(canonicalize = dim_patterns, result_name = "dim", format = "attr-dict $source `,` $index `:` type($source)")]
pub struct Dim {
    source: Operand<And<AnyRankedOrUnrankedMemRef, Not<terrace_ir::fields::Rank<0>>>>,
    index: Operand<Index>,
    result: Output<Index>,
}

/// The size of a dimension of `memref`. It creates a `memref.dim` only if the producers of `memref` do not tell.
pub fn size_of(b: &mut Builder, memref: Value, position: usize) -> IndexValue {
    match Size::of(b, memref, position) {
        Size::Known(size) => size,
        Size::Of(origin, position) => dim(b, origin, position).into(),
    }
}

/// The sizes of all dimensions of a ranked memref; see [`size_of`].
pub fn sizes_of(b: &mut Builder, memref: Value) -> Vec<IndexValue> {
    (0..memref.ty(b).rank(b)).map(|position| size_of(b, memref, position)).collect()
}

/// A value for each size that the type of `memref` leaves dynamic.
pub fn dynamic_sizes_of(b: &mut Builder, memref: Value) -> Vec<Value> {
    let shape = memref.ty(b).shape(b);
    let size = |position| {
        let size = size_of(b, memref, position);
        terrace_arith::index_value(b, size)
    };
    (0..shape.len()).filter(|&position| shape[position] == DYNAMIC).map(size).collect()
}

impl SizeQuery for DimOp {}

impl ConditionallySpeculatable for DimOp {
    fn can_speculate(self, ir: &Ir) -> bool {
        self.is_in_range(ir)
    }
}

fn dim_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, op: DimOp| op.traced(ir).ok_or(Declined("the size is not that of another memref"));
    set.add_fn("size of a view", find, |b, op: DimOp, (origin, position)| {
        let size = dim(b, origin, position);
        b.replace_op(*op, &[size]);
        Ok(())
    });
}

/// Gives the number of dimensions.
#[derive(Op)]
#[op(name = "memref.rank", traits(Pure), fold, format = "$memref attr-dict `:` type($memref)")]
pub struct Rank {
    memref: Operand<AnyRankedOrUnrankedMemRef>,
    result: Output<Index>,
}

impl Fold for RankOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        match self.memref(ir).ty(ir).ranked_shape(ir) {
            Some(shape) => Some(Attr::index(ir, shape.len() as i64).into()),
            None => skip_casts(ir, *self, constants),
        }
    }
}

/// Gives the address that the offset of a memref counts from. All views of one buffer give the same.
#[derive(Op)]
#[op(name = "memref.extract_aligned_pointer_as_index", traits(Pure), result_name = "intptr")]
#[op(format = "$source `:` type($source) `->` type(results) attr-dict")]
pub struct ExtractAlignedPointerAsIndex {
    source: Operand<AnyRankedOrUnrankedMemRef>,
    address: Output<Index>,
}

/// Takes a memref apart: into the buffer that it views, and its offset, sizes and strides.
#[derive(Op)]
#[op(name = "memref.extract_strided_metadata", traits(Pure, SameVariadicResultSize), interfaces(ViewLike))]
#[op(infer, names, canonicalize = metadata_patterns, format = "$source `:` type($source) `->` type(results) attr-dict")]
pub struct ExtractStridedMetadata {
    source: Operand<StridedMemRef>,
    base_buffer: Output<StridedMemRef>,
    offset: Output<Index>,
    sizes: Vec<Output<Index>>,
    strides: Vec<Output<Index>>,
}

views_first_operand!(ExtractStridedMetadataOp);

impl InferTypes for ExtractStridedMetadataOp {
    fn infer_types(self, ir: &Ir) -> Result<Types> {
        let ty = self.source(ir).ty(ir);
        let numbers = std::iter::repeat_n(Type::INDEX, 1 + 2 * ty.rank(ir));
        Ok([type_like(ir, ty, &[], None)].into_iter().chain(numbers).collect())
    }
}

impl NameValues for ExtractStridedMetadataOp {
    fn name_values(self, ir: &Ir, names: &mut ValueNames) {
        names.set(self.base_buffer(ir), "base_buffer");
        names.set(self.offset(ir), "offset");
        if let Some((size, stride)) = self.sizes(ir).get(0).zip(self.strides(ir).get(0)) {
            names.set(size, "sizes");
            names.set(stride, "strides");
        }
    }
}

fn metadata_patterns(set: &mut PatternSet) {
    let find_static = |ir: &Ir, op: ExtractStridedMetadataOp| {
        let ty = op.source(ir).ty(ir);
        let layout = ty.strides(ir).ok_or("the layout has no strides")?;
        let numbers = [&[layout.offset], ty.shape(ir), &layout.strides].concat();
        let known: Vec<_> = op
            .results(ir)
            .iter()
            .skip(1)
            .zip(numbers)
            .filter(|&(value, it)| it != DYNAMIC && !value.is_unused(ir))
            .collect();
        require(!known.is_empty(), "no static result is used").map(|()| known)
    };
    set.add_fn("static metadata", find_static, |b, _, known: Vec<(Value, i64)>| {
        for (value, number) in known {
            let constant = terrace_arith::const_index(b, number);
            b.replace_all_uses(value, constant);
        }
        Ok(())
    });
    let find_cast =
        |ir: &Ir, op: ExtractStridedMetadataOp| relaxed_source(ir, op.source(ir)).ok_or(Declined("it has no cast"));
    set.add_fn("metadata of a cast", find_cast, |b, op: ExtractStridedMetadataOp, source| {
        op.set_source(b, source);
        Ok(())
    });
}
