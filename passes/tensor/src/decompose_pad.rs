//! `tensor.pad` as a fill and a copy, which are structured ops and so become vector code.

use terrace_ir::indexing::SlicingOp;
use terrace_ir::prelude::*;
use terrace_linalg as linalg;
use terrace_tensor::{self as tensor, InsertSliceOp, PadOp, ParallelInsertSliceOp};

use crate::shaped::{border_value, update};
use crate::tiling::Tileable;

/// Turns each `tensor.pad` with a uniform border into a `linalg.fill`, and a `linalg.copy` into its interior.
///
/// If the pad is only inserted into another tensor, these work on that tensor.
#[derive(Pass)]
#[pass(name = "linalg-decompose-pad")]
pub struct DecomposePad;

impl Run for DecomposePad {
    fn run(&self, ir: &mut Ir, scope: Op, _: &mut PassContext) -> Result<()> {
        for pad in scope.find_all::<PadOp>(ir) {
            let shape = pad.source(ir).ty(ir).shape(ir);
            if !shape.is_empty() && (0..shape.len()).all(|dim| pad.tile_unit(ir, dim).is_some()) {
                decompose(&mut Builder::before(ir, *pad), pad);
            }
        }
        Ok(())
    }
}

/// The insertion whose source is all that `pad` is, and the op in the pad's block that it is or lies in.
fn insertion(ir: &Ir, pad: PadOp) -> Option<(SlicingOp, Op)> {
    let Use { op, position: 0 } = pad.result(ir).single_use(ir)? else { return None };
    let anchor = match op.is::<ParallelInsertSliceOp>(ir) {
        true => op.parent(ir)?,
        false => *op.cast::<InsertSliceOp>(ir)?,
    };
    Some((op.cast(ir)?, anchor)).filter(|_| anchor.parent_block(ir) == pad.parent_block(ir))
}

fn decompose(b: &mut Builder, pad: PadOp) {
    let (source, ty) = (pad.source(b), pad.result(b).ty(b));
    let dest = match insertion(b, pad) {
        Some((insert, anchor)) => {
            b.move_to(Point::Before(anchor));
            let (whole, slice) = (insert.operand(b, 1), insert.slice(b));
            tensor::extract_slice_as(b, whole, &slice, ty)
        }
        None => {
            let sizes: Vec<IndexValue> = (0..ty.rank(b)).map(|dim| pad.loop_size(b, dim)).collect();
            tensor::empty(b, &sizes, ty.element(b))
        }
    };
    let value = border_value(b, pad).expect("a pad that can be tiled is uniform");
    let mut padded = linalg::fill(b, value, dest).result_at(b, 0);
    let interior = Slice::new(&pad.low_sizes(b), &tensor::sizes_of(b, source));
    // An interior that is known to be empty may lie at the very end, where no slice may start.
    if !interior.shape().contains(&0) && interior.overrun(padded.ty(b).shape(b)).is_none() {
        padded = update(b, padded, &interior, |b, part| linalg::copy(b, source, part).result_at(b, 0));
    }
    let padded = tensor::cast_if_needed(b, padded, ty);
    b.replace_op(*pad, &[padded]);
}
