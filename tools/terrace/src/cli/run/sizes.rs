//! Checks the inputs' dynamic sizes against each other.
//!
//! Compiled code trusts that the operands of a linalg op agree, and would run out of bounds if they did not. So the
//! sizes are traced to the ops that the entry function is sure to run. Sizes that it computes are not followed.

use terrace_ir::indexing::Size;
use terrace_ir::prelude::*;
use terrace_ir::shapes_compatible;
use terrace_linalg::{LinalgOp, looped_shape};

use super::npy::Array;

/// `entry` is the function's first block, whose arguments are `arrays`.
pub(super) fn check(ir: &Ir, entry: Block, arrays: &[Array]) -> Result<()> {
    if entry.arg_types(ir).all(|ty| !looped_shape(ir, ty).contains(&DYNAMIC)) {
        return Ok(());
    }
    let size = |value: Value, dim: usize| {
        let mut size = Size::of(ir, value, dim);
        while let Size::Known(index) = size {
            match Size::of_index(ir, index) {
                earlier if earlier != size => size = earlier,
                _ => break,
            }
        }
        match size {
            Size::Known(index) => index.or_dynamic(),
            Size::Of(origin, dim) => {
                let position = entry.args(ir).iter().position(|&arg| arg == origin);
                position.map_or(DYNAMIC, |position| arrays[position].shape[dim] as i64)
            }
        }
    };
    let shape = |&value: &Value| (0..looped_shape(ir, value.ty(ir)).len()).map(|dim| size(value, dim)).collect();
    for op in entry.ops(ir) {
        if let Some(op) = op.cast::<LinalgOp>(ir) {
            let shapes: Vec<Vec<_>> = op.operands(ir).iter().map(shape).collect();
            op.check_shapes(ir, &shapes.iter().map(Vec::as_slice).collect::<Vec<_>>())?;
        } else if op.is::<terrace_tensor::CastOp>(ir) || op.is::<terrace_memref::CastOp>(ir) {
            let (source, target) = (op.operand(ir, 0), op.result_at(ir, 0).ty(ir));
            let fits = source
                .ty(ir)
                .ranked_shape(ir)
                .and(target.ranked_shape(ir))
                .is_none_or(|to| shapes_compatible(&shape(&source), to));
            ensure!(ir, op, fits, "casts to `{}` a value of another shape", target.display(ir));
        }
    }
    Ok(())
}
