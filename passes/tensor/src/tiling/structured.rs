//! Tiling of structured ops. A tile keeps the op's maps, and sees slices that start where its first iteration reads.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, LinalgOp};

use super::{Extent, Stretch, Tileable, copy_on_parts};
use crate::shaped::can_slice;
use crate::subscript::Subscript;

attach!(LinalgOp: Tileable);

impl Tileable for LinalgOp {
    fn loop_kinds(self, ir: &Ir) -> Vec<IteratorType> {
        self.iterator_types(ir)
    }

    fn loop_size(self, b: &mut Builder, dim: usize) -> IndexValue {
        self.loop_range(b, dim)
    }

    fn tile_unit(self, ir: &Ir, dim: usize) -> Option<i64> {
        let (inputs, is_empty, mut unit) = (self.input_count(ir), self.static_loop_ranges(ir).contains(&0), 1);
        for (position, map) in self.indexing_maps(ir).into_iter().enumerate() {
            for &expr in map.results(ir).iter().filter(|it| it.uses_dim(ir, dim) && it.as_dim(ir).is_none()) {
                match Subscript::of(ir, expr).filter(|_| position < inputs && !is_empty)? {
                    Subscript::Sum { terms, constant } if constant >= 0 && terms.iter().all(|term| term.1 > 0) => {}
                    Subscript::Panel { width, .. } | Subscript::Lane { width, .. } if unit == 1 || unit == width => {
                        unit = width;
                    }
                    _ => return None,
                }
            }
        }
        self.operand_types(ir).all(|ty| can_slice(ir, ty)).then_some(unit)
    }

    fn result_loops(self, ir: &Ir, result: usize) -> Vec<Option<usize>> {
        self.indexing_maps(ir)[self.input_count(ir) + result].results(ir).iter().map(|it| it.as_dim(ir)).collect()
    }

    fn operand_part(self, b: &mut Builder, tile: &Extent, position: usize) -> Vec<Option<Stretch>> {
        self.indexing_maps(b)[position].results(b).iter().map(|&expr| touched(b, self, tile, expr)).collect()
    }

    fn build_tile(self, b: &mut Builder, tile: &Extent, parts: &[Value]) -> Op {
        let piece = copy_on_parts(b, *self, parts).cast::<LinalgOp>(b).expect("a copy of a structured op");
        // `linalg.index` goes on counting from the start of the whole loop.
        for index in piece.index_ops(b) {
            let dim = index.dim(b);
            let Some(Stretch { offset, .. }) = tile[dim as usize] else { continue };
            let b = &mut Builder::before(b, *index);
            let local = linalg::index(b, dim);
            let global = arith::addi(b, local, offset);
            b.replace_op(*index, &[global]);
        }
        *piece
    }
}

/// The indices that `expr` takes over `tile`, unless none of its loops is cut.
fn touched(b: &mut Builder, op: LinalgOp, tile: &Extent, expr: AffineExpr) -> Option<Stretch> {
    if let Some(dim) = expr.as_dim(b) {
        return tile[dim];
    }
    match Subscript::of(b, expr)? {
        Subscript::Lane { .. } => None,
        Subscript::Panel { dim, width } => tile[dim].map(|Stretch { offset, size }| Stretch {
            offset: affine::floor_div(b, offset, width),
            size: affine::ceil_div(b, size, width),
        }),
        Subscript::Sum { terms, .. } if terms.iter().all(|&(dim, _)| tile[dim].is_none()) => None,
        Subscript::Sum { terms, constant } => {
            let (mut offsets, mut sizes) = (Vec::new(), Vec::new());
            let (mut first, mut span) = (AffineExpr::constant(b, 0), AffineExpr::constant(b, constant + 1));
            for (position, &(dim, factor)) in terms.iter().enumerate() {
                let stretch = tile[dim].unwrap_or_else(|| Stretch { offset: 0.into(), size: op.loop_range(b, dim) });
                offsets.push(stretch.offset);
                sizes.push(stretch.size);
                let term = AffineExpr::dim(b, position).mul(b, factor);
                (first, span) = (first.add(b, term), span.add(b, term).sub(b, factor));
            }
            let [first, span] = [first, span].map(|expr| AffineMap::new(b, terms.len(), 0, &[expr]));
            let offset = affine::composed_apply(b, first, &offsets);
            Some(Stretch { offset, size: affine::composed_apply(b, span, &sizes) })
        }
    }
}
