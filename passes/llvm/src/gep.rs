//! What a `llvm.getelementptr` adds to its base.

use smallvec::SmallVec;
use terrace_ir::prelude::*;
use terrace_llvm::{GepOp, Layout};

use crate::int_constant;

/// Indices, each to be extended with its sign and multiplied by the number beside it.
pub(crate) type ScaledIndices = SmallVec<[(Value, i64); 2]>;

/// The bytes that `gep` adds: a constant, which takes in the operands that are constants, and scaled indices. `None` for
/// a vector of pointers, or a type without a size.
pub(crate) fn gep_offset(ir: &Ir, gep: GepOp) -> Option<(i64, ScaledIndices)> {
    if gep.result(ir).ty(ir).is_vector(ir) {
        return None;
    }
    let (mut constant, mut scaled) = match (gep.constant_indices(ir), gep.dynamic_indices(ir)) {
        (&[count], []) => (i64::from(count).wrapping_mul(stride(ir, gep)?), ScaledIndices::new()),
        (&[_], &[index]) => (0, ScaledIndices::from_slice(&[(index, stride(ir, gep)?)])),
        _ => gep
            .byte_offset_in(ir, &terrace_llvm::DataLayout::default())
            .map(|offset| (offset.constant, offset.scaled.into()))?,
    };
    scaled.retain(|&mut (index, scale)| {
        let known = int_constant(ir, index);
        constant = constant.wrapping_add(known.unwrap_or(0).wrapping_mul(scale));
        known.is_none()
    });
    Some((constant, scaled))
}

/// The bytes that one step of the first index of `gep` adds.
fn stride(ir: &Ir, gep: GepOp) -> Option<i64> {
    let element = gep.element(ir);
    if element == Type::I8 { Some(1) } else { Some(Layout::of(ir, element)?.size as i64) }
}
