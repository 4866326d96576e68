//! Unfolding the window of a convolution whose lanes run along an image's rows, as with NCHW.
//!
//! The input gets a copy for each column of the window, which holds just the elements that this column meets. Lanes
//! then lie side by side whatever the stride, and rows are as long as the result's, so that they can be merged into one
//! loop. Unlike a full im2col, this takes room for the window's width only, not its area.

use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, LinalgOp};
use terrace_tensor as tensor;

use super::{copy_through, replace_input};
use crate::kernel::{Nest, RegisterTile};

/// How many filters have to read the copy for it to pay just by ending strided loads.
const MIN_FILTERS: f64 = 8.0;

/// About how many multiply-adds of a vector take as long as writing one to the copy and reading it back.
const COPY_COST: f64 = 12.0;

/// The most times as large as the input that a copy may be.
const MAX_GROWTH: f64 = 8.0;

/// Copies the input of a convolution so that its lanes are adjacent, if they are strided or its rows are short.
#[derive(Pass, Debug)]
#[pass(name = "linalg-unfold-windows")]
#[non_exhaustive]
pub struct UnfoldWindows {
    /// The width of a vector register.
    #[pass(default = 256)]
    vector_bits: u32,
}

impl Run for UnfoldWindows {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for op in scope.find_all::<LinalgOp>(ir) {
            let nest = Nest::of(ir, op).filter(|_| op.is_on_tensors(ir) && !RegisterTile::is_recorded(ir, *op));
            if let Some((unfolding, nest)) = nest.and_then(|nest| Some((self.plan(ir, &nest)?, nest))) {
                unfolding.apply(&mut Builder::before(ir, *op), &nest);
            }
        }
        Ok(())
    }
}

struct Unfolding {
    input: usize,
    /// The dimensions of the input that are unfolded.
    positions: Vec<usize>,
    /// The dimension of the input before which those of the window go.
    before: usize,
}

impl UnfoldWindows {
    fn plan(&self, ir: &Ir, nest: &Nest) -> Option<Unfolding> {
        let (input, &column) = nest.right_input(ir).zip(nest.parallel.last())?;
        let (access, filters) = (&nest.stage.operands[input], nest.reuse(input));
        // The stride of a loop in a dimension, and how many times as large unfolding that makes the input.
        let window = |position: usize, dim: usize| {
            let terms =
                Some(access.subscripts[position].terms()).filter(|_| access.position_of(dim) == Some(position))?;
            let taps = terms.iter().filter(|term| term.0 != dim).map(|&(tap, _)| {
                let is_tap = nest.reductions.contains(&tap) && access.position_of(tap).is_some();
                nest.bounds[tap].filter(|_| is_tap).map(|count| count as f64)
            });
            let stride = Some(access.subscripts[position].factor_of(dim)).filter(|&stride| stride > 0)?;
            Some((stride, taps.product::<Option<f64>>()? / stride as f64))
        };
        let last = access.innermost(ir).filter(|&last| access.exact[last].is_none())?;
        let (stride, mut growth) = window(last, column)?;
        let row = nest.parallel.iter().rev().nth(1).zip(last.checked_sub(1));
        let rows = row.and_then(|(&row, position)| Some((nest.ranges[row], window(position, row)?)));

        let bits = nest.stage.inits()[0].value.ty(ir).element(ir).bit_width(ir)?;
        let vectors = |count: f64| (count * f64::from(bits) / f64::from(self.vector_bits)).ceil();
        let merges = rows.is_some_and(|(height, (row_stride, row_growth))| {
            let (is_static, width) = (height != DYNAMIC && nest.ranges[column] != DYNAMIC, nest.ranges[column] as f64);
            // A row that is shorter than a vector needs a mask, which takes a register from the tile.
            let apart = vectors(width) * height as f64 * if vectors(width + 1.0) <= 1.0 { 1.1 } else { 1.0 };
            let (saved, terms) = (apart - vectors(width * height as f64), filters * row_growth * row_stride as f64);
            is_static
                && saved * terms > COPY_COST * apart * if row_stride > 1 { row_growth * row_stride as f64 } else { 1.0 }
        });
        let mut unfolding = Unfolding { input, positions: vec![last], before: last - usize::from(merges) };
        if let Some((_, (_, more))) = rows.filter(|&(_, (stride, more))| stride > 1 && (merges || more <= 1.0)) {
            (unfolding.positions, unfolding.before, growth) = (vec![last - 1, last], last - 1, growth * more);
        }
        let pays = merges || (stride > 1 && filters >= MIN_FILTERS);
        (pays && growth <= MAX_GROWTH && nest.stage.widens(ir, column)).then_some(unfolding)
    }
}

/// A dimension of the copy.
#[derive(Clone, Copy, PartialEq)]
enum Dimension {
    /// This one of the input.
    Kept(usize),
    /// One that runs along this loop.
    Loop(usize),
}

impl Unfolding {
    fn apply(&self, b: &mut Builder, nest: &Nest) {
        let (op, access) = (nest.stage.op, &nest.stage.operands[self.input]);
        let is_unfolded = |dim: &&usize| self.positions.iter().any(|&it| access.subscripts[it].uses(**dim));
        let mut dimensions = Vec::new();
        for (position, subscript) in access.subscripts.iter().enumerate() {
            if position == self.before {
                dimensions.extend(nest.reductions.iter().filter(is_unfolded).map(|&tap| Dimension::Loop(tap)));
            }
            let along = nest.parallel.iter().find(|&&dim| self.positions.contains(&position) && subscript.uses(dim));
            dimensions.push(along.map_or(Dimension::Kept(position), |&dim| Dimension::Loop(dim)));
        }
        let (plain, mut sizes, mut subscripts) = (op.indexing_maps(b)[self.input].results(b), Vec::new(), Vec::new());
        for &dimension in &dimensions {
            let (size, subscript) = match dimension {
                Dimension::Kept(position) => (linalg::size_of(b, access.value, position), plain[position]),
                Dimension::Loop(dim) => (op.loop_range(b, dim), AffineExpr::dim(b, dim)),
            };
            sizes.push(size);
            subscripts.push(subscript);
        }
        let counter = |wanted: Dimension| Some(AffineExpr::dim(b, dimensions.iter().position(|&it| it == wanted)?));
        let loops: Vec<AffineExpr> = (0..nest.ranges.len())
            .map(|dim| counter(Dimension::Loop(dim)).unwrap_or(AffineExpr::constant(b, 0)))
            .collect();
        let source = |(position, expr): (usize, &AffineExpr)| {
            counter(Dimension::Kept(position)).unwrap_or_else(|| expr.substitute(b, &loops, &[]))
        };
        let from = AffineMap::new(b, sizes.len(), 0, &plain.iter().enumerate().map(source).collect::<Vec<_>>());
        let (to, element) = (AffineMap::identity(b, sizes.len()), access.value.ty(b).element(b));
        let empty = tensor::empty(b, &sizes, element);
        let unfolded = copy_through(b, access.value, empty, [from, to]);
        replace_input(b, op, self.input, unfolded, &subscripts);
    }
}
