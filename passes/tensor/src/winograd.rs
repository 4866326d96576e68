//! `linalg-decompose-winograd`. Each transform multiplies a tile by a constant matrix along its height and its width.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_linalg::{
    self as linalg, IteratorType, WinogradFilterTransformOp, WinogradFmr, WinogradInputTransformOp,
    WinogradOutputTransformOp,
};

/// Turns the three Winograd transforms into `linalg.generic`.
#[derive(Pass, Debug)]
#[pass(name = "linalg-decompose-winograd")]
#[non_exhaustive]
pub struct DecomposeWinograd;

#[derive(Clone, Copy, PartialEq)]
enum Stage {
    Filter,
    Input,
    Output,
}

impl Run for DecomposeWinograd {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let transform = |op: Op| {
            (op.cast::<WinogradFilterTransformOp>(ir).map(|it| (op, Stage::Filter, it.fmr(ir))))
                .or_else(|| Some((op, Stage::Input, op.cast::<WinogradInputTransformOp>(ir)?.fmr(ir))))
                .or_else(|| Some((op, Stage::Output, op.cast::<WinogradOutputTransformOp>(ir)?.fmr(ir))))
        };
        for (op, stage, fmr) in root.walk(ir).filter_map(transform).collect::<Vec<_>>() {
            let (ty, element) = (op.result_at(ir, 0).ty(ir), op.operand(ir, 0).ty(ir).element(ir));
            let fits = element.is_float(ir) && ty.element(ir) == element && ty == op.operand(ir, 1).ty(ir);
            ensure!(ir, op, fits, "can only be lowered on one type of floats, with a result of its output's type");
            decompose(&mut Builder::before(ir, op), op, stage, fmr);
        }
        Ok(())
    }
}

/// Rows of numerators, and their denominator.
type Matrix = (&'static [&'static [i8]], f64);

const UNIT: Matrix = (&[&[1]], 1.0);

/// The matrices interpolate at 0, ±1, then ±2 or 2 and -1/2, and infinity. They are scaled as MLIR's are, so that
/// transformed filters can be exchanged with it.
#[rustfmt::skip]
fn matrix(stage: Stage, fmr: WinogradFmr) -> Matrix {
    match (fmr, stage) {
        (WinogradFmr::F23, Stage::Filter) => (&[&[-2, 0, 0], &[1, -1, 1], &[1, 1, 1], &[0, 0, 2]], 2.0),
        (WinogradFmr::F23, Stage::Input) => (&[&[-1, 0, 1, 0], &[0, -1, 1, 0], &[0, 1, 1, 0], &[0, -1, 0, 1]], 1.0),
        (WinogradFmr::F23, Stage::Output) => (&[&[1, 1, 1, 0], &[0, -1, 1, 1]], 1.0),
        (WinogradFmr::F43, Stage::Filter) => {
            (&[&[12, 0, 0], &[-4, 4, -4], &[-4, -4, -4], &[1, -2, 4], &[1, 2, 4], &[0, 0, 12]], 12.0)
        }
        (WinogradFmr::F43, Stage::Input) => (&[
            &[4, 0, -5, 0, 1, 0], &[0, 4, -4, -1, 1, 0], &[0, -4, -4, 1, 1, 0],
            &[0, 4, -2, -4, 2, 0], &[0, -4, -2, 4, 2, 0], &[0, 4, 0, -5, 0, 1],
        ], 16.0),
        (WinogradFmr::F43, Stage::Output) => {
            (&[&[4, 8, 8, 4, 4, 0], &[0, -8, 8, -8, 8, 0], &[0, 8, 8, 16, 16, 0], &[0, -8, 8, -32, 32, 16]], 1.0)
        }
        (WinogradFmr::F25, Stage::Filter) => (&[
            &[60, 0, 0, 0, 0], &[10, -10, 10, -10, 10], &[-10, -10, -10, -10, -10],
            &[-16, 8, -4, 2, -1], &[1, 2, 4, 8, 16], &[0, 0, 0, 0, 60],
        ], 60.0),
        (WinogradFmr::F25, Stage::Input) => (&[
            &[2, 3, -4, -3, 2, 0], &[0, 2, 1, -5, 2, 0], &[0, -2, -5, -1, 2, 0],
            &[0, 4, -2, -4, 2, 0], &[0, -2, -4, 2, 4, 0], &[0, 2, 3, -4, -3, 2],
        ], 16.0),
        (WinogradFmr::F25, Stage::Output) => (&[&[8, 16, 16, 32, 16, 0], &[0, -16, 16, -16, 32, 8]], 1.0),
    }
}

fn constant(b: &mut Builder, (rows, denominator): Matrix, element: Type) -> Value {
    let ty = Type::tensor(b, &[rows.len() as i64, rows[0].len() as i64], element);
    let entries = rows.concat().into_iter().map(|entry| Attr::float(b, element, f64::from(entry) / denominator));
    let entries = Attr::dense(b, ty, entries);
    arith::constant(b, entries)
}

fn decompose(b: &mut Builder, op: Op, stage: Stage, fmr: WinogradFmr) {
    let (source, mut init) = (op.operand(b, 0), op.operand(b, 1));
    let (element, rank) = (init.ty(b).element(b), init.ty(b).rank(b));
    // An axis along which the tiles have size 1 is not transformed.
    let tiles = if stage == Stage::Output { source } else { init }.ty(b).shape(b);
    let step = matrix(Stage::Output, fmr).0.len() as i64;
    let axes = [0, 1].map(|axis| if tiles[axis] == 1 { (UNIT, 1) } else { (matrix(stage, fmr), step) });
    // The loops are the dimensions of the result, and then the columns of the two matrices.
    let dim = |position| AffineExpr::dim(b, position);
    let (columns, steps) = ([dim(rank), dim(rank + 1)], axes.map(|axis| axis.1));
    let (rows, subscripts) = match stage {
        Stage::Filter => ([dim(0), dim(1)], vec![dim(3), columns[0], columns[1], dim(2)]),
        Stage::Input => {
            let [y, x] = [0, 1].map(|axis| dim(2 + axis).mul(b, steps[axis]).add(b, columns[axis]));
            ([dim(0), dim(1)], vec![dim(4), y, x, dim(5)])
        }
        Stage::Output => {
            let [y, x] = [0, 1].map(|axis| dim(1 + axis).floor_div(b, steps[axis]));
            (
                [0, 1].map(|axis| dim(1 + axis).modulo(b, steps[axis])),
                vec![columns[0], columns[1], y, x, dim(0), dim(3)],
            )
        }
    };
    let results = [subscripts, vec![rows[0], columns[0]], vec![rows[1], columns[1]], (0..rank).map(dim).collect()];
    let maps = results.map(|results| AffineMap::new(b, rank + 2, 0, &results));
    let iterators = [vec![IteratorType::Parallel; rank], vec![IteratorType::Reduction; 2]].concat();
    let [vertical, horizontal] = axes.map(|axis| constant(b, axis.0, element));
    // Only the last stage adds to what its output holds, as a convolution does.
    if stage != Stage::Output {
        let zero = arith::const_float(b, element, 0.0);
        init = linalg::fill(b, zero, init).result_at(b, 0);
    }
    let generic = linalg::generic(b, &[source, vertical, horizontal], &[init], &maps, &iterators, |b, elements| {
        let weight = arith::mulf(b, elements[1], elements[2]);
        let term = arith::mulf(b, elements[0], weight);
        vec![arith::addf(b, elements[3], term)]
    });
    b.replace_op_with(op, *generic);
}
