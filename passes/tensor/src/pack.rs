//! Packing: copying the right operand of a tiled contraction into the order in which its tiles are read.
//!
//! A tile of a matrix is a few elements of many rows. Read in place, each row is another cache line and often another
//! page, and rows a power of two apart evict each other. Packed, the tile is one run of memory.

use terrace_affine as affine;
use terrace_arith as arith;
use terrace_ir::indexing::Slice;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp, Packing};
use terrace_scf::ForOp;
use terrace_tensor::{self as tensor, ExtractSliceOp};

use crate::bounds::{is_multiple, loop_of, size_bound, upper_bound};
use crate::contraction::Contraction;
use crate::tile::innermost_ops;
use crate::vectorize::Shape;

/// Where a loop goes over the same column tiles of a contraction's right operand again and again, packs them first.
#[derive(Pass)]
#[pass(name = "linalg-pack-contractions")]
pub struct PackContractions;

/// A tensor that has been packed into panels of `width` along `dim`.
struct Packed {
    source: Value,
    dim: usize,
    width: i64,
    /// Panels, then the other dimensions in their order, then the lanes of a panel.
    value: Value,
}

/// The right operand of a contraction, if it is a stretch of `source` along the result's columns.
struct Panel {
    operand: usize,
    source: Value,
    dim: usize,
    slice: Slice,
}

impl Run for PackContractions {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        // The tiles of one contraction follow each other, so only the latest packing can serve again.
        let mut latest: Option<Packed> = None;
        for op in innermost_ops(ir, scope) {
            let Some(panel) = Panel::of(ir, op) else { continue };
            if !latest.as_ref().is_some_and(|packed| packed.serves(ir, op, &panel)) {
                latest = pack_before_loops(ir, op, &panel);
            }
            if let Some(packed) = &latest {
                packed.feed(&mut Builder::before(ir, *op), op, &panel);
            }
        }
        Ok(())
    }
}

impl Panel {
    fn of(ir: &Ir, op: LinalgOp) -> Option<Self> {
        let Contraction { n, right, .. } = Shape::of(ir, op).and(Contraction::of(ir, op))?;
        let extract = op.operand(ir, right).defined_by::<ExtractSliceOp>(ir)?;
        let (source, slice) = (extract.source(ir), extract.slice(ir));
        let dim = op.indexing_maps(ir)[right].result_of_dim(ir, n)?;
        let keeps_rank = extract.result(ir).ty(ir).rank(ir) == slice.sizes.len();
        (keeps_rank && slice.has_unit_strides(ir)).then_some(Self { operand: right, source, dim, slice })
    }

    fn fits(&self, ir: &Ir, width: i64) -> bool {
        is_multiple(ir, self.slice.offsets[self.dim], width)
            && upper_bound(ir, self.slice.sizes[self.dim]).is_some_and(|size| size <= width)
    }
}

/// The loops around `op` that `value` is defined outside of, from the inside out.
fn loops_within(ir: &Ir, op: Op, value: Option<Value>) -> Vec<Op> {
    let is_inside = |outer: &Op| outer.is::<ForOp>(ir) && value.is_none_or(|it| !it.is_defined_inside(ir, *outer));
    op.ancestors(ir).skip(1).take_while(is_inside).collect()
}

/// Packs the source of `panel` before the loops in which it does not change, if one of them reads each panel again.
fn pack_before_loops(ir: &mut Ir, op: LinalgOp, panel: &Panel) -> Option<Packed> {
    let (source, dim) = (panel.source, panel.dim);
    let across = panel.slice.offsets[dim].as_value().and_then(|offset| loop_of(ir, offset));
    let widest = upper_bound(ir, panel.slice.sizes[dim]).filter(|&size| size > 0)?;
    let width = widest.cast_unsigned().checked_next_power_of_two()?.cast_signed();
    let loops = loops_within(ir, *op, Some(source));
    let reused = loops.iter().any(|&outer| across.is_none_or(|across| *across != outer));
    let outermost = *loops.last().filter(|_| reused && panel.fits(ir, width))?;

    let b = &mut Builder::before(ir, outermost);
    let (rank, element) = (source.ty(b).rank(b), source.ty(b).element(b));
    let outer_dims = [dim].into_iter().chain((0..rank).filter(|&other| other != dim)).map(|it| it as i64).collect();
    let packing = Packing { outer_dims, inner_dims: vec![dim as i64], tiles: vec![width.into()] };
    let mut sizes = tensor::sizes_of(b, source);
    let columns = sizes.remove(dim);
    sizes.insert(0, affine::ceil_div(b, columns, width));
    sizes.push(width.into());
    let bounds: Option<Vec<i64>> = (0..rank).map(|dim| size_bound(b, source, dim)).collect();
    let dest = match (bounds, loops_within(b, outermost, None).last()) {
        // One buffer of the largest size serves all blocks.
        (Some(bounds), Some(&top)) => {
            let largest: Vec<IndexValue> = packing.packed_shape(&bounds).into_iter().map(Into::into).collect();
            let scratch = b.at(Point::Before(top), |b| tensor::empty(b, &largest, element));
            tensor::extract_slice(b, scratch, &Slice::from_origin(&sizes))
        }
        _ => tensor::empty(b, &sizes, element),
    };
    let padding = arith::const_int(b, element, 0);
    Some(Packed { source, dim, width, value: linalg::pack(b, source, dest, &packing, Some(padding)) })
}

impl Packed {
    /// Whether `panel` is one of the panels, and these are at hand where `op` stands, which is after their packing.
    fn serves(&self, ir: &Ir, op: LinalgOp, panel: &Panel) -> bool {
        let in_scope = self.value.parent_block(ir).is_some_and(|block| block.ancestor_of(ir, *op).is_some());
        (self.source, self.dim) == (panel.source, panel.dim) && panel.fits(ir, self.width) && in_scope
    }

    /// Replaces `op` with one that reads its panel from the packed tensor.
    fn feed(&self, b: &mut Builder, op: LinalgOp, panel: &Panel) {
        let (mut offsets, mut sizes) = (panel.slice.offsets.clone(), panel.slice.sizes.clone());
        let (start, lanes) = (offsets.remove(self.dim), sizes.remove(self.dim));
        let number = affine::floor_div(b, start, self.width);
        let slice =
            Slice::new(&[&[number], &offsets[..], &[0.into()]].concat(), &[&[1.into()], &sizes[..], &[lanes]].concat());
        let (mut inputs, inits) = (op.inputs(b).to_vec(), op.inits(b).to_vec());
        inputs[panel.operand] = tensor::extract_slice(b, self.value, &slice);

        let mut maps = op.indexing_maps(b);
        let mut results = maps[panel.operand].results(b).to_vec();
        results[self.dim..].rotate_left(1);
        results.insert(0, AffineExpr::constant(b, 0));
        maps[panel.operand] = maps[panel.operand].with_results(b, &results);
        let (iterators, body) = (op.iterator_types(b), op.region_at(b, 0));
        let body = b.take_region(body);
        let packed = linalg::generic_with_region(b, &inputs, &inits, &maps, &iterators, body);
        b.replace_op_with(*op, *packed);
    }
}
