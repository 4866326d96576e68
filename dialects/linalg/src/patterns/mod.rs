//! Canonicalization patterns. Many are rooted at an interface or at another dialect's op, so they are added together.

mod fill;
mod moves;
mod pack;
mod shapes;

use terrace_ir::prelude::*;

pub(crate) fn all(set: &mut PatternSet) {
    fill::add(set);
    moves::add(set);
    pack::add(set);
    shapes::add(set);
}

/// Replaces the one result of `op` with `value`, through a cast if that tells more or less about its sizes.
fn replace_with(b: &mut Builder, op: Op, value: Value) -> Result<()> {
    let ty = op.result_at(b, 0).ty(b);
    let value = terrace_tensor::cast_if_needed(b, value, ty);
    b.replace_op(op, &[value]);
    Ok(())
}
