//! `tensor.pad` as a background into which the source is put.

use terrace_ir::indexing::SlicingOp;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_tensor::{self as tensor, InsertSliceOp, PadOp, ParallelInsertSliceOp};

use super::border_value;
use crate::shaped::update;
use crate::tiling::Tileable;

/// Turns each `tensor.pad` into a `linalg.fill`, or a `tensor.generate`, that the source is inserted into.
#[derive(Pass, Debug)]
#[pass(name = "convert-tensor-to-linalg")]
#[non_exhaustive]
pub struct ConvertTensorToLinalg;

impl Run for ConvertTensorToLinalg {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.post_order(ir) {
            if let Some(op) = op.cast::<PadOp>(ir).filter(|&op| only_adds(ir, op)) {
                decompose(&mut Builder::before(ir, *op), op);
            }
        }
        Ok(())
    }
}

/// Turns each `tensor.pad` with a uniform border into a `linalg.fill` and a `linalg.copy`, which can be vectorized.
///
/// If the pad is only inserted into another tensor, these work on that tensor.
#[derive(Pass, Debug)]
#[pass(name = "linalg-decompose-pad")]
#[non_exhaustive]
pub struct DecomposePad;

impl Run for DecomposePad {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        for op in root.find_all::<PadOp>(ir) {
            if only_adds(ir, op) && op.uniform_value(ir).is_some() {
                fill_and_copy(&mut Builder::before(ir, *op), op);
            }
        }
        Ok(())
    }
}

fn only_adds(ir: &Ir, op: PadOp) -> bool {
    let is_plain = |value: Value| matches!(value.ty(ir).kind(ir), TypeKind::Tensor { encoding: None, .. });
    let mut widths = op.static_low(ir).iter().chain(op.static_high(ir));
    is_plain(op.source(ir)) && is_plain(op.result(ir)) && widths.all(|&it| it >= 0 || it == DYNAMIC)
}

fn padded_sizes(b: &mut Builder, op: PadOp) -> Vec<IndexValue> {
    (0..op.result(b).ty(b).rank(b)).map(|dim| op.loop_size(b, dim)).collect()
}

fn decompose(b: &mut Builder, op: PadOp) {
    let (source, ty, low) = (op.source(b), op.result(b).ty(b), op.low_sizes(b));
    let (inner, sizes, element, body) =
        (tensor::sizes_of(b, source), padded_sizes(b, op), ty.element(b), op.body(b).block(b));
    let background = if op.uniform_value(b).is_some() {
        let (value, empty) = (border_value(b, op), tensor::empty(b, &sizes, element));
        linalg::fill(b, value, empty).result_at(b, 0)
    } else {
        tensor::generate(b, &sizes, element, |b, indices| b.copy_body(body, indices)[0])
    };
    let slice = Slice::new(&low, &inner);
    let fitted = tensor::cast_if_needed(b, source, ty.with_shape(b, &slice.shape()));
    let padded = tensor::insert_slice(b, fitted, background, &slice);
    let padded = tensor::cast_if_needed(b, padded, ty);
    b.replace_op(*op, &[padded]);
}

/// The insertion whose source is all that `pad` is, and the op in the pad's block that it is or lies in.
fn insertion(ir: &Ir, pad: PadOp) -> Option<(SlicingOp, Op)> {
    let Use { op, position: 0 } = pad.result(ir).single_use(ir)? else { return None };
    let anchor = if op.is::<ParallelInsertSliceOp>(ir) { op.parent(ir)? } else { *op.cast::<InsertSliceOp>(ir)? };
    Some((op.cast(ir)?, anchor)).filter(|_| anchor.parent_block(ir) == pad.parent_block(ir))
}

fn fill_and_copy(b: &mut Builder, pad: PadOp) {
    let (source, ty) = (pad.source(b), pad.result(b).ty(b));
    let dest = if let Some((insert, anchor)) = insertion(b, pad) {
        b.move_to(Point::Before(anchor));
        let (whole, slice) = (insert.operand(b, 1), insert.slice(b));
        tensor::extract_slice_as(b, whole, &slice, ty)
    } else {
        let (sizes, element) = (padded_sizes(b, pad), ty.element(b));
        tensor::empty(b, &sizes, element)
    };
    let value = border_value(b, pad);
    let mut padded = linalg::fill(b, value, dest).result_at(b, 0);
    let interior = Slice::new(&pad.low_sizes(b), &tensor::sizes_of(b, source));
    // An interior that is known to be empty may lie at the very end, where no slice may start.
    if !interior.shape().contains(&0) && interior.overrun(padded.ty(b).shape(b)).is_none() {
        padded = update(b, padded, &interior, |b, part| linalg::copy(b, source, part).result_at(b, 0));
    }
    let padded = tensor::cast_if_needed(b, padded, ty);
    b.replace_op(*pad, &[padded]);
}
