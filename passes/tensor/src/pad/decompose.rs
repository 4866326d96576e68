//! `convert-tensor-to-linalg`.

use terrace_affine as affine;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_tensor::{self as tensor, PadOp};

use super::border_value;

/// Turns each `tensor.pad` into a `linalg.fill`, or a `tensor.generate`, that the source is inserted into.
#[derive(Pass)]
#[pass(name = "convert-tensor-to-linalg")]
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

fn only_adds(ir: &Ir, op: PadOp) -> bool {
    let is_plain = |value: Value| matches!(value.ty(ir).kind(ir), TypeKind::Tensor { encoding: None, .. });
    let mut widths = op.static_low(ir).iter().chain(op.static_high(ir));
    is_plain(op.source(ir)) && is_plain(op.result(ir)) && widths.all(|&it| it >= 0 || it == DYNAMIC)
}

fn decompose(b: &mut Builder, op: PadOp) {
    let (source, ty, low, high) = (op.source(b), op.result(b).ty(b), op.low_sizes(b), op.high_sizes(b));
    let (inner, shape) = (tensor::sizes_of(b, source), ty.shape(b));
    let size = |dim: usize| {
        if shape[dim] != DYNAMIC {
            return shape[dim].into();
        }
        let border = affine::add(b, low[dim], high[dim]);
        affine::add(b, inner[dim], border)
    };
    let (sizes, element, body) = ((0..shape.len()).map(size).collect::<Vec<_>>(), ty.element(b), op.body(b).block(b));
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
