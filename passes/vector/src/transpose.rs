//! Transposes that move the last dimension, as networks of two-row shuffles.
//!
//! A square of `n` rows takes `n log n` shuffles, each of a kind that machines do in one instruction: first lanes are
//! interleaved within 128-bit chunks, and then whole chunks change rows.

use foldhash::HashMap;
use terrace_ir::prelude::*;
use terrace_vector::{self as vector, TransposeOp};

use crate::rows::{check_size, from_rows, row_of};

/// The width of the chunks within which lanes move cheaply.
const CHUNK_BITS: u32 = 128;

/// The side of the squares that `op` is cut into, if it can be.
pub(crate) fn square_side(ir: &Ir, op: TransposeOp) -> Result<i64, Declined> {
    let (ty, &across) = (op.vector(ir).ty(ir), op.permutation(ir).last().ok_or("there is one lane")?);
    let (shape, across) = (ty.shape(ir), across as usize);
    require(across + 1 < shape.len(), "rows stay as they are")?;
    let (height, width) = (shape[across], shape[shape.len() - 1]);
    let fits = [height, width].iter().all(|&size| size >= 2 && size.count_ones() == 1);
    require(fits && ty.element(ir) != Type::I1, "the sizes are no powers of two").map(|()| height.min(width))
}

pub(crate) fn lower(b: &mut Builder, op: TransposeOp, side: i64) -> Result<()> {
    check_size(b, *op)?;
    let (source, permutation) = (op.vector(b), op.permutation(b));
    let (last, shape) = (permutation.len() - 1, source.ty(b).shape(b));
    let across = permutation[last] as usize;
    let mut squares: HashMap<Vec<i64>, Vec<Value>> = HashMap::default();
    let result = from_rows(b, op.result(b).ty(b), |b, outer| {
        let mut corner = vec![0; last + 1];
        permutation.iter().zip(outer).for_each(|(&dim, &index)| corner[dim as usize] = index);
        let column = corner[last] % side;
        corner[last] -= column;
        let mut pieces = Vec::new();
        for top in (0..shape[across]).step_by(side as usize) {
            corner[across] = top;
            let square = squares.entry(corner.clone()).or_insert_with(|| {
                let rows = cut_square(b, source, &corner, across, side);
                transpose_square(b, rows)
            });
            pieces.push(square[column as usize]);
        }
        concatenate(b, pieces)
    });
    b.replace_op(*op, &[result]);
    Ok(())
}

/// The rows of the square that extends from `corner` along the dimension `across` and the last one.
fn cut_square(b: &mut Builder, source: Value, corner: &[i64], across: usize, side: i64) -> Vec<Value> {
    let (&left, outer) = corner.split_last().expect("the vector has two dimensions");
    let row = |offset: i64| {
        let mut outer = outer.to_vec();
        outer[across] += offset;
        let row = row_of(b, source, &outer);
        let part = vector::shuffle(b, row, row, &(left..left + side).collect::<Vec<_>>());
        b.folded(part)
    };
    (0..side).map(row).collect()
}

fn transpose_square(b: &mut Builder, mut rows: Vec<Value>) -> Vec<Value> {
    let (side, bits) = (rows.len(), rows[0].ty(b).element(b).bit_width(b).unwrap_or(64));
    let chunk = ((CHUNK_BITS / bits.next_power_of_two()) as usize).clamp(1, side);
    let mix = |b: &mut Builder, first: Value, second: Value, pick: &dyn Fn(usize) -> usize| {
        vector::shuffle(b, first, second, &(0..side).map(|lane| pick(lane) as i64).collect::<Vec<_>>())
    };
    // Interleaving the two halves of a group of rows turns the bits of row and lane numbers by one place.
    for _ in 0..chunk.ilog2() {
        let zipped = |row: usize| {
            let (first, start) = (row - row % chunk + row % chunk / 2, row % 2 * chunk / 2);
            let pick = |lane: usize| lane % 2 * side + lane - lane % chunk + start + lane % chunk / 2;
            mix(b, rows[first], rows[first + chunk / 2], &pick)
        };
        rows = (0..side).map(zipped).collect();
    }
    // Each further step exchanges one bit of the row number with the same bit of the lane number.
    for bit in (chunk.ilog2()..side.ilog2()).map(|place| 1 << place) {
        let swapped = |row: usize| {
            let pick = |lane: usize| usize::from(lane & bit != 0) * side + (lane & !bit | row & bit);
            mix(b, rows[row & !bit], rows[row | bit], &pick)
        };
        rows = (0..side).map(swapped).collect();
    }
    rows
}

/// Joins a power of two of rows that are equally long.
fn concatenate(b: &mut Builder, mut pieces: Vec<Value>) -> Value {
    while pieces.len() > 1 {
        let lanes: Vec<i64> = (0..2 * pieces[0].ty(b).shape(b)[0]).collect();
        pieces = pieces.chunks(2).map(|pair| vector::shuffle(b, pair[0], pair[1], &lanes)).collect();
    }
    pieces[0]
}
