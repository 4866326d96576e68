//! `expand-strided-metadata`: views become `memref.reinterpret_cast` of a buffer.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_memref::{self as memref, ExtractStridedMetadataOp, ReinterpretCastOp};

/// Spells out the offset, sizes and strides of each subview and reshape, which becomes a `memref.reinterpret_cast`.
#[derive(Pass, Debug)]
#[pass(name = "expand-strided-metadata")]
#[non_exhaustive]
pub struct ExpandStridedMetadata;

impl Run for ExpandStridedMetadata {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir).into_iter().filter(|&op| op != root) {
            let b = &mut Builder::before(ir, op);
            if let Some(layout) = layout_of_view(b, op) {
                layout.replace(b, op);
            } else if let Some(query) = op.cast(b) {
                answer(b, query);
            }
        }
        let is_spelt_out = |ir: &Ir, op: Op| op.is::<ReinterpretCastOp>(ir) || op.is::<ExtractStridedMetadataOp>(ir);
        for op in root.post_order(ir).into_iter().rev() {
            if is_spelt_out(ir, op) && op.is_unused(ir) {
                ir.erase_op(op);
            }
        }
        Ok(())
    }
}

/// Where the elements of a memref lie in the buffer behind `base`.
pub(super) struct Layout {
    pub(super) base: Value,
    pub(super) offset: IndexValue,
    pub(super) sizes: Vec<IndexValue>,
    pub(super) strides: Vec<IndexValue>,
}

impl Layout {
    /// The layout of a strided memref.
    pub(super) fn of(b: &mut Builder, value: Value) -> Self {
        if let Some(cast) = value.defined_by::<ReinterpretCastOp>(b) {
            let Slice { offsets, sizes, strides } = cast.slice(b);
            return Self { base: cast.source(b), offset: offsets[0], sizes, strides };
        }
        let query = ExtractStridedMetadataOp::build(b, value);
        let values = |results: Results| results.iter().map(IndexValue::from).collect();
        let (sizes, strides) = (values(query.sizes(b)), values(query.strides(b)));
        let layout = Self { base: query.base_buffer(b), offset: query.offset(b).into(), sizes, strides };
        let ty = value.ty(b);
        layout.fitted(b, ty, |_, index| index)
    }

    /// With the numbers that `ty` has, and what `dynamic` makes of the others.
    fn fitted(mut self, b: &mut Builder, ty: Type, dynamic: fn(&mut Builder, IndexValue) -> IndexValue) -> Self {
        let known = ty.strides(b).expect("the type is strided");
        let numbers = [&[known.offset], ty.shape(b), &known.strides].concat();
        for (index, number) in
            [&mut self.offset].into_iter().chain(&mut self.sizes).chain(&mut self.strides).zip(numbers)
        {
            *index = if number == DYNAMIC { dynamic(b, *index) } else { number.into() };
        }
        self
    }

    /// How many elements into the buffer the one at `indices` lies.
    pub(super) fn offset_of(&self, b: &mut Builder, indices: &[IndexValue]) -> IndexValue {
        indices.iter().zip(&self.strides).fold(self.offset, |offset, (&index, &stride)| {
            let skipped = product(b, index, stride);
            affine::add(b, offset, skipped)
        })
    }

    pub(super) fn replace(self, b: &mut Builder, op: Op) {
        let ty = op.result_at(b, 0).ty(b);
        let Self { base, offset, sizes, strides } = self.fitted(b, ty, |b, index| arith::index_value(b, index).into());
        let view = memref::reinterpret_cast(b, base, &Slice { offsets: vec![offset], sizes, strides }, ty);
        b.replace_op(op, &[view]);
    }
}

/// A loop counter may be no factor in an affine map, so two values are multiplied by `arith`.
pub(super) fn product(b: &mut Builder, lhs: IndexValue, rhs: IndexValue) -> IndexValue {
    match (lhs.folded(b), rhs.folded(b)) {
        (IndexValue::Dynamic(lhs), IndexValue::Dynamic(rhs)) => arith::muli(b, lhs, rhs).into(),
        (lhs, rhs) => affine::mul(b, lhs, rhs),
    }
}

/// The strides of contiguous dimensions of `sizes`, of which the last has the stride `innermost`.
pub(super) fn nested_strides(b: &mut Builder, sizes: &[IndexValue], innermost: IndexValue) -> Vec<IndexValue> {
    let mut strides = vec![innermost; sizes.len()];
    for dim in (1..sizes.len()).rev() {
        strides[dim - 1] = product(b, strides[dim], sizes[dim]);
    }
    strides
}

fn layout_of_view(b: &mut Builder, op: Op) -> Option<Layout> {
    if let Some(op) = op.cast::<memref::SubViewOp>(b) {
        let (slice, dropped, source) = (op.slice(b), op.dropped_dims(b), op.source(b));
        let source = Layout::of(b, source);
        let offset = source.offset_of(b, &slice.offsets);
        let steps = kept(&slice.strides, &dropped).into_iter().zip(kept(&source.strides, &dropped));
        let strides = steps.map(|(step, stride)| product(b, step, stride)).collect();
        Some(Layout { offset, sizes: kept(&slice.sizes, &dropped), strides, ..source })
    } else if let Some(op) = op.cast::<memref::ExpandShapeOp>(b) {
        let (sizes, groups, source) = (op.output_sizes(b), op.groups(b), op.source(b));
        let source = Layout::of(b, source);
        let split = groups.iter().zip(&source.strides);
        let mut strides: Vec<_> =
            split.flat_map(|(group, &stride)| nested_strides(b, &sizes[group.clone()], stride)).collect();
        strides.resize(sizes.len(), 1.into());
        Some(Layout { sizes, strides, ..source })
    } else {
        op.cast(b).map(|op| collapsed(b, op))
    }
}

/// The stride of a dimension of size 1 says nothing, so a group takes that of the last one that is longer.
fn collapsed(b: &mut Builder, op: memref::CollapseShapeOp) -> Layout {
    let (source, known) = (op.source(b), op.result(b).ty(b).strides(b).expect("the result is strided"));
    let (source, mut sizes, mut strides) = (Layout::of(b, source), Vec::new(), Vec::new());
    for (group, &known) in op.groups(b).iter().zip(&known.strides) {
        sizes.push(source.sizes[group.clone()].iter().fold(1.into(), |all, &size| product(b, all, size)));
        let mut stride = source.strides[group.start];
        for dim in group.clone().skip(1).filter(|&dim| known == DYNAMIC && source.sizes[dim] != 1.into()) {
            stride = source.sizes[dim].as_value().map_or(source.strides[dim], |size| {
                let is_unit = arith::cmpi(b, arith::IntPredicate::Eq, size, 1);
                let outer = arith::index_value(b, stride);
                arith::select(b, is_unit, outer, source.strides[dim]).into()
            });
        }
        strides.push(stride);
    }
    Layout { sizes, strides, ..source }
}

/// Replaces what `query` asks about a view that has been spelt out.
fn answer(b: &mut Builder, query: ExtractStridedMetadataOp) {
    let source = query.source(b);
    let has_strides = |cast: ReinterpretCastOp| cast.source(b).ty(b).strides(b).is_some();
    if source.defined_by(b).is_some_and(has_strides) {
        let Layout { base, offset, sizes, strides } = Layout::of(b, source);
        let is_bare = base.defined_by::<ExtractStridedMetadataOp>(b).is_some();
        let base = if is_bare { base } else { ExtractStridedMetadataOp::build(b, base).base_buffer(b) };
        let numbers = arith::index_values(b, &[vec![offset], sizes, strides].concat());
        b.replace_op(*query, &[vec![base], numbers].concat());
    }
}
