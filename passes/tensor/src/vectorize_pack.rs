//! Vectorizing a `linalg.pack` whose tiles are single rows: each tile is one read and one write.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{PackOp, Packing};
use terrace_scf as scf;
use terrace_tensor as tensor;
use terrace_vector as vector;

use crate::vectorize::{MAX_LANES, suits_lanes};

/// Replaces `op` with loops, if it tiles one dimension by a static size.
pub(crate) fn vectorize_pack(b: &mut Builder, op: PackOp) {
    let (packing, source, element) = (op.packing(b), op.source(b), op.source(b).ty(b).element(b));
    let (&[dim], &[IndexValue::Static(width @ ..=MAX_LANES)]) = (&packing.inner_dims[..], &packing.tiles[..]) else {
        return;
    };
    if !suits_lanes(element) {
        return;
    }
    let padding = op.padding_value(b).unwrap_or_else(|| arith::const_int(b, element, 0));
    let (dim, sizes) = (dim as usize, tensor::sizes_of(b, source));
    let position = (0..sizes.len()).position(|position| packing.outer_dim(position) == dim).unwrap_or(dim);
    let (full, all) = (affine::floor_div(b, sizes[dim], width), tensor::size_of(b, op.dest(b), position));
    let mut copier =
        Copier { source, padding, packing: &packing, dim, width, sizes, tiles: (0.into(), full), whole: true };
    let mut packed = copier.copy(b, &mut Vec::new(), op.dest(b));
    if full != all {
        (copier.tiles, copier.whole) = ((full, all), false);
        packed = copier.copy(b, &mut Vec::new(), packed);
    }
    b.replace_op(*op, &[packed]);
}

struct Copier<'a> {
    source: Value,
    padding: Value,
    packing: &'a Packing,
    dim: usize,
    width: i64,
    sizes: Vec<IndexValue>,
    /// The first tile to copy, and the one after the last.
    tiles: (IndexValue, IndexValue),
    /// Whether those tiles lie wholly inside the source.
    whole: bool,
}

impl Copier<'_> {
    /// Builds the loops inside those of `point`. They follow the source's order, so that it is read as a stream.
    fn copy(&self, b: &mut Builder, point: &mut Vec<Value>, dest: Value) -> Value {
        if let Some(&size) = self.sizes.get(point.len()) {
            let (start, end) = if point.len() == self.dim { self.tiles } else { (0.into(), size) };
            let nest = scf::for_(b, start, end, 1, &[dest], |b, index, dest| {
                point.push(index);
                vec![self.copy(b, point, dest[0])]
            });
            return nest.result_at(b, 0);
        }
        let (rank, mut from) = (point.len(), point.clone());
        let first = affine::mul(b, point[self.dim], self.width);
        from[self.dim] = arith::index_value(b, first);
        let (ty, along) =
            (Type::vector(b, &[self.width], self.padding.ty(b)), AffineMap::projection(b, rank, [self.dim]));
        let row = vector::transfer_read(b, self.source, &from, along, self.padding, None, &[self.whole], ty);
        let mut to: Vec<Value> = (0..rank).map(|position| point[self.packing.outer_dim(position)]).collect();
        to.push(arith::const_index(b, 0));
        let last = AffineMap::minor_identity(b, rank + 1, 1);
        vector::transfer_write(b, row, dest, &to, last, None, &[true]).result_at(b, 0)
    }
}
