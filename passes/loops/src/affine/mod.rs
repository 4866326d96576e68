//! Transformations of `affine.for` loops. Each declines where it cannot prove that the program stays the same.

mod frame;
mod fusion;
mod invariants;
mod normalize;
mod parallelize;
mod scalars;
mod tile;
mod unroll;

use terrace_affine::{Applied, ForOp};
use terrace_ir::prelude::*;

pub use self::fusion::{AffineLoopFusion, FusionMode};
pub use self::invariants::AffineLoopInvariantCodeMotion;
pub use self::normalize::{AffineLoopNormalize, AffineSimplifyStructures};
pub use self::parallelize::AffineParallelize;
pub use self::scalars::AffineScalarReplacement;
pub use self::tile::AffineLoopTile;
pub use self::unroll::AffineLoopUnroll;

/// The loops in `root`, outer ones first.
fn loops_in(ir: &Ir, root: Op) -> Vec<ForOp> {
    root.walk(ir).skip(1).filter_map(|op| op.cast(ir)).collect()
}

fn terminator(ir: &Ir, op: ForOp) -> Op {
    op.body(ir).last_op(ir).expect("the body has a terminator")
}

fn set_bounds(ir: &mut Ir, op: ForOp, lower: &Applied, upper: &Applied) {
    op.set_lower_map(ir, lower.map);
    op.set_lower_operands(ir, &lower.operands);
    op.set_upper_map(ir, upper.map);
    op.set_upper_operands(ir, &upper.operands);
}

fn constant_bound(ctx: &Context, number: i64) -> Applied {
    Applied::new(AffineMap::constants(ctx, &[number]), &[])
}

/// A copy of `op` at the cursor.
fn copy_loop(b: &mut Builder, op: ForOp) -> ForOp {
    b.copy(*op, &mut Mapping::default()).cast(b).expect("a copy is of the same kind")
}
