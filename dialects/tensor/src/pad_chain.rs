//! Two pads with a slice between them, as padding at two levels of tiling leaves.

use terrace_ir::prelude::*;

use crate::pad::require_same_border;
use crate::{ExtractSliceOp, PadOp, extract_slice, size_of};

/// Turns `pad(slice(pad(x)))` into `pad(slice(x))`, if the slice takes all of each dimension that the inner pad has padded,
/// and the outer pad leaves those alone.
pub(crate) struct ComposeAcrossSlice;

fn pads(ir: &Ir, op: PadOp, dim: usize) -> bool {
    [op.low_sizes(ir)[dim], op.high_sizes(ir)[dim]].iter().any(|width| width.constant(ir) != Some(0))
}

impl Pattern for ComposeAcrossSlice {
    type Root = PadOp;
    type Match = (ExtractSliceOp, PadOp);

    fn find(&self, ir: &Ir, op: PadOp) -> Result<Self::Match, Declined> {
        let between = op.source(ir).defined_by::<ExtractSliceOp>(ir).ok_or("its source is no slice")?;
        let inner = between.source(ir).defined_by::<PadOp>(ir).filter(|it| !it.nofold(ir));
        let inner = inner.ok_or("the slice is not of a pad")?;
        // The dimensions of the two pads would not correspond.
        require(!between.dropped_dims(ir).contains(&true), "the slice reduces the rank")?;
        require_same_border(ir, op, inner)?;
        let (slice, shape) = (between.slice(ir), inner.result(ir).ty(ir).shape(ir));
        let passes_through = |dim: usize| {
            let numbers = [slice.offsets[dim], slice.sizes[dim], slice.strides[dim]].map(IndexValue::as_static);
            numbers == [0, shape[dim], 1].map(Some) && !pads(ir, op, dim)
        };
        let are_apart = (0..shape.len()).all(|dim| !pads(ir, inner, dim) || passes_through(dim));
        require(are_apart, "the inner border is cut or padded again").map(|()| (between, inner))
    }

    fn apply(&self, b: &mut Builder, op: PadOp, (between, inner): Self::Match) -> Result<()> {
        let (mut slice, mut low, mut high) = (between.slice(b), op.low_sizes(b), op.high_sizes(b));
        let mut source = inner.source(b);
        for dim in 0..low.len() {
            if pads(b, inner, dim) {
                slice.sizes[dim] = size_of(b, source, dim);
                (low[dim], high[dim]) = (inner.low_sizes(b)[dim], inner.high_sizes(b)[dim]);
            }
        }
        let is_plain =
            |first: &ExtractSliceOp| first.slice(b).has_unit_strides(b) && !first.dropped_dims(b).contains(&true);
        if let Some(first) = source.defined_by::<ExtractSliceOp>(b).filter(is_plain) {
            source = first.source(b);
            for (offset, start) in slice.offsets.iter_mut().zip(first.slice(b).offsets) {
                let start = terrace_arith::index_value(b, start);
                let sum = terrace_arith::addi(b, start, *offset);
                *offset = IndexValue::from(b.folded(sum)).folded_size(b);
            }
        }
        let part = extract_slice(b, source, &slice);
        op.set_source(b, part);
        op.set_sizes(b, &low, &high);
        Ok(())
    }
}
