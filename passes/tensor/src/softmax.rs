//! `linalg.softmax` as structured ops.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{self as linalg, IteratorType, SoftmaxOp, TensorOrMemRef};
use terrace_math as math;
use terrace_memref as memref;
use terrace_tensor as tensor;

/// Turns each `linalg.softmax` into four loop nests: the maximum, the exponentials, their sum, and the quotients.
///
/// The maximum is subtracted first, so that no exponential overflows.
#[derive(Pass, Debug)]
#[pass(name = "linalg-decompose-softmax")]
#[non_exhaustive]
pub struct DecomposeSoftmax;

impl Run for DecomposeSoftmax {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<SoftmaxOp>(ir) {
            let (input, output) = (op.input(ir).ty(ir), op.output(ir).ty(ir));
            let alike =
                [input, output].iter().all(|ty| ty.is::<TensorOrMemRef>(ir) && ty.is_tensor(ir) == input.is_tensor(ir));
            ensure!(
                ir,
                op,
                alike && input.element(ir).is_float(ir),
                "can only be lowered on ranked tensors or memrefs of floats"
            );
            decompose(&mut Builder::before(ir, *op), op);
        }
        Ok(())
    }
}

fn decompose(b: &mut Builder, op: SoftmaxOp) {
    let (input, output, dim) = (op.input(b), op.output(b), op.dimension(b) as usize);
    let (element, rank, on_tensors) = (input.ty(b).element(b), input.ty(b).rank(b), input.ty(b).is_tensor(b));
    let mut sizes = if on_tensors { tensor::sizes_of(b, input) } else { memref::sizes_of(b, input) };
    sizes.remove(dim);
    let whole = AffineMap::identity(b, rank);
    let row = AffineMap::projection(b, rank, (0..rank).filter(|&other| other != dim));
    // What a structured op has written: its result, or the memref.
    let written = |b: &Builder, op: Op, init: Value| op.results(b).get(0).unwrap_or(init);

    let reduce = |b: &mut Builder, source: Value, start: f64, combine: fn(&mut Builder, Value, Value) -> Value| {
        let init = if on_tensors { tensor::empty(b, &sizes, element) } else { memref::alloc_sized(b, &sizes, element) };
        let start = arith::const_float(b, element, start);
        let fill = linalg::fill(b, start, init);
        let init = written(b, *fill, init);
        let mut iterators = vec![IteratorType::Parallel; rank];
        iterators[dim] = IteratorType::Reduction;
        let op = linalg::generic(b, &[source], &[init], &[whole, row], &iterators, |b, x| vec![combine(b, x[0], x[1])]);
        written(b, *op, init)
    };
    let map = |b: &mut Builder, source: Value, rows: Value, combine: fn(&mut Builder, Value, Value) -> Value| {
        let (maps, iterators) = ([whole, row, whole], vec![IteratorType::Parallel; rank]);
        let op = linalg::generic(b, &[source, rows], &[output], &maps, &iterators, |b, x| vec![combine(b, x[0], x[1])]);
        if !on_tensors {
            memref::dealloc(b, rows);
        }
        written(b, *op, output)
    };

    let maxima = reduce(b, input, f64::NEG_INFINITY, arith::maxnumf);
    let exponentials = map(b, input, maxima, |b, x, maximum| {
        let shifted = arith::subf(b, x, maximum);
        math::exp(b, shifted)
    });
    let sums = reduce(b, exponentials, 0.0, arith::addf);
    let quotients = map(b, exponentials, sums, arith::divf);
    b.replace_op(*op, &[quotients][..usize::from(on_tensors)]);
}
