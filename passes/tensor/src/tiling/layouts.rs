//! Tiling of the ops that only rearrange a tensor: `tensor.pad`, `linalg.pack` and `linalg.unpack`.

use terrace_affine as affine;
use terrace_ir::prelude::*;
use terrace_linalg::{IteratorType, PackOp, UnpackOp};
use terrace_tensor::{self as tensor, PadOp};

use super::{Extent, Stretch, Tileable};
use crate::pad::border_value;
use crate::shaped::can_slice;

attach!(PadOp: Tileable, PackOp: Tileable, UnpackOp: Tileable);

fn parallel_over(ir: &Ir, value: Value) -> Vec<IteratorType> {
    vec![IteratorType::Parallel; value.ty(ir).rank(ir)]
}

fn has_plain_tensors(ir: &Ir, op: Op) -> bool {
    op.operand_types(ir).chain(op.result_types(ir)).all(|ty| can_slice(ir, ty))
}

fn clamp(b: &mut Builder, index: IndexValue, most: IndexValue) -> IndexValue {
    let positive = affine::maximum(b, index, 0);
    affine::minimum(b, positive, most)
}

/// The indices of the source of `op` that lie in a stretch of its result. There may be none.
fn unpadded(b: &mut Builder, op: PadOp, dim: usize, stretch: Stretch) -> Stretch {
    if op.static_low(b)[dim] == 0 && op.static_high(b)[dim] == 0 {
        return stretch;
    }
    let (low, total) = (op.low_sizes(b)[dim], tensor::size_of(b, op.source(b), dim));
    let start = affine::sub(b, stretch.offset, low);
    let end = affine::add(b, start, stretch.size);
    let (offset, end) = (clamp(b, start, total), clamp(b, end, total));
    // No slice may start at the very end, even if it is empty.
    if offset == total {
        return Stretch { offset: 0.into(), size: 0.into() };
    }
    Stretch { offset, size: affine::sub(b, end, offset) }
}

/// The loops run along the result.
impl Tileable for PadOp {
    fn loop_kinds(self, ir: &Ir) -> Vec<IteratorType> {
        parallel_over(ir, self.result(ir))
    }

    fn loop_size(self, b: &mut Builder, dim: usize) -> IndexValue {
        match self.result(b).ty(b).shape(b)[dim] {
            DYNAMIC => {
                let (low, high) = (self.low_sizes(b)[dim], self.high_sizes(b)[dim]);
                let (inner, border) = (tensor::size_of(b, self.source(b), dim), affine::add(b, low, high));
                affine::add(b, inner, border)
            }
            size => size.into(),
        }
    }

    fn tile_unit(self, ir: &Ir, dim: usize) -> Option<i64> {
        let grows = [self.static_low(ir)[dim], self.static_high(ir)[dim]].iter().all(|&it| it >= 0 || it == DYNAMIC);
        (grows && self.uniform_value(ir).is_some() && has_plain_tensors(ir, *self)).then_some(1)
    }

    fn result_loops(self, ir: &Ir, _: usize) -> Vec<Option<usize>> {
        (0..self.result(ir).ty(ir).rank(ir)).map(Some).collect()
    }

    fn operand_part(self, b: &mut Builder, tile: &Extent, position: usize) -> Vec<Option<Stretch>> {
        let dims = tile.iter().enumerate().filter(|_| position == 0);
        dims.map(|(dim, stretch)| stretch.map(|stretch| unpadded(b, self, dim, stretch))).collect()
    }

    fn build_tile(self, b: &mut Builder, tile: &Extent, parts: &[Value]) -> Op {
        let (mut low, mut high, ty) = (self.low_sizes(b), self.high_sizes(b), self.result(b).ty(b));
        let mut shape = ty.shape(b).to_vec();
        for (dim, stretch) in tile.iter().enumerate().filter_map(|(dim, stretch)| Some((dim, (*stretch)?))) {
            shape[dim] = stretch.size.or_dynamic();
            if (low[dim], high[dim]) != (0.into(), 0.into()) {
                let before = affine::sub(b, low[dim], stretch.offset);
                low[dim] = clamp(b, before, stretch.size);
                let (rest, inner) = (affine::sub(b, stretch.size, low[dim]), tensor::size_of(b, parts[0], dim));
                high[dim] = affine::sub(b, rest, inner);
            }
        }
        let value = border_value(b, self);
        let piece = tensor::pad_as(b, parts[0], &low, &high, value, ty.with_shape(b, &shape));
        let piece = piece.defined_by::<PadOp>(b).expect("a pad was built");
        let nofold = self.nofold(b);
        piece.set_nofold(b, nofold);
        *piece
    }
}

/// The loops run along the outer dimensions of the packed tensor.
impl Tileable for PackOp {
    fn loop_kinds(self, ir: &Ir) -> Vec<IteratorType> {
        parallel_over(ir, self.source(ir))
    }

    fn loop_size(self, b: &mut Builder, dim: usize) -> IndexValue {
        tensor::size_of(b, self.dest(b), dim)
    }

    fn tile_unit(self, ir: &Ir, _: usize) -> Option<i64> {
        has_plain_tensors(ir, *self).then_some(1)
    }

    fn result_loops(self, ir: &Ir, _: usize) -> Vec<Option<usize>> {
        let loops = self.source(ir).ty(ir).rank(ir);
        (0..self.dest(ir).ty(ir).rank(ir)).map(|dim| Some(dim).filter(|_| dim < loops)).collect()
    }

    fn operand_part(self, b: &mut Builder, tile: &Extent, position: usize) -> Vec<Option<Stretch>> {
        let (packing, mut part) = (self.packing(b), vec![None; self.operand(b, position).ty(b).rank(b)]);
        for (outer, stretch) in tile.iter().enumerate().filter_map(|(outer, stretch)| Some((outer, (*stretch)?))) {
            let dim = packing.outer_dim(outer);
            match (position, packing.tile_of(dim)) {
                (Self::DEST, _) => part[outer] = Some(stretch),
                (Self::SOURCE, None) => part[dim] = Some(stretch),
                (Self::SOURCE, Some(width)) => {
                    let (offset, mut size) =
                        (affine::mul(b, stretch.offset, width), affine::mul(b, stretch.size, width));
                    if self.padding_value(b).is_some() && !packing.is_exact(b, self.source(b).ty(b).shape(b)) {
                        let total = tensor::size_of(b, self.source(b), dim);
                        let left = affine::sub(b, total, offset);
                        size = affine::minimum(b, size, left);
                    }
                    part[dim] = Some(Stretch { offset, size });
                }
                _ => {}
            }
        }
        part
    }
}

/// The loops run along the plain tensor, a whole number of its tiles at a time.
impl Tileable for UnpackOp {
    fn loop_kinds(self, ir: &Ir) -> Vec<IteratorType> {
        parallel_over(ir, self.dest(ir))
    }

    fn loop_size(self, b: &mut Builder, dim: usize) -> IndexValue {
        tensor::size_of(b, self.dest(b), dim)
    }

    fn tile_unit(self, ir: &Ir, dim: usize) -> Option<i64> {
        self.packing(ir).tile_of(dim).map_or(Some(1), IndexValue::as_static).filter(|_| has_plain_tensors(ir, *self))
    }

    fn result_loops(self, ir: &Ir, _: usize) -> Vec<Option<usize>> {
        (0..self.dest(ir).ty(ir).rank(ir)).map(Some).collect()
    }

    fn operand_part(self, b: &mut Builder, tile: &Extent, position: usize) -> Vec<Option<Stretch>> {
        if position != Self::SOURCE {
            return if position == Self::DEST { tile.to_vec() } else { Vec::new() };
        }
        let (packing, mut part) = (self.packing(b), vec![None; self.source(b).ty(b).rank(b)]);
        for (outer, part) in part.iter_mut().enumerate().take(tile.len()) {
            let dim = packing.outer_dim(outer);
            let width = packing.tile_of(dim).unwrap_or(1.into());
            *part = tile[dim].map(|Stretch { offset, size }| Stretch {
                offset: affine::floor_div(b, offset, width),
                size: affine::ceil_div(b, size, width),
            });
        }
        part
    }
}
