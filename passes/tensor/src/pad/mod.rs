//! Padding structured ops, and turning `tensor.pad` into other ops.

mod decompose;
mod operands;
mod vectorize;

pub use self::decompose::{ConvertTensorToLinalg, DecomposePad};
pub use self::operands::Pad;
pub use self::vectorize::VectorizePadding;

use terrace_ir::prelude::*;
use terrace_tensor::PadOp;

/// The value of the whole border of `op`, which has one, for use at the cursor.
pub(crate) fn border_value(b: &mut Builder, op: PadOp) -> Value {
    let value = op.uniform_value(b).expect("the border is uniform");
    match value.defining_op(b).filter(|_| value.is_defined_inside(b, *op)) {
        Some(constant) => b.copy(constant, &mut Mapping::default()).result_at(b, 0),
        None => value,
    }
}
