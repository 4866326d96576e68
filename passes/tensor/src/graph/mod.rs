//! Passes that simplify a whole graph of structured ops on tensors, before any op is tiled.
//!
//! Exporters write each step of a formula as an op of its own, with reshapes, transposes and broadcasts between them.
//! These passes leave the contractions and convolutions, each followed by one element-wise op, and the reductions.

mod argmax;
mod collapse;
mod constants;
mod destinations;
mod expand;
mod factor;
mod fuse;
mod hoist;
mod lookups;
mod nest;
mod operands;
mod propagate;
mod reshapes;
mod rows;
mod specialize;
mod strength;
mod subsets;
mod unit_dims;

use terrace_ir::prelude::*;
use terrace_ir::rewrite::apply_greedily;

pub use self::argmax::SplitArgmax;
pub use self::collapse::CollapseDims;
pub use self::constants::FoldConstants;
pub use self::destinations::{ReuseInputs, UnshareDestinations};
pub use self::factor::FactorInvariants;
pub use self::fuse::{FoldMoves, FuseElementwise};
pub use self::hoist::HoistInvariants;
pub use self::operands::InlineScalarOperands;
pub use self::propagate::PropagateReshapes;
pub use self::rows::FuseRows;
pub use self::specialize::{FoldIntoElementwise, Specialize};
pub use self::subsets::FoldSubsets;
pub use self::unit_dims::FoldUnitDims;

/// Applies the patterns that `add` adds, with those that clear up after them, unless `scope` makes no tensor.
fn simplify(ir: &mut Ir, scope: Op, add: impl FnOnce(&mut PatternSet)) -> Result<()> {
    if !scope.walk(ir).any(|op| op.result_types(ir).any(|ty| ty.is_tensor(ir))) {
        return Ok(());
    }
    let mut set = PatternSet::canonicalization(ir);
    reshapes::add_patterns(&mut set);
    add(&mut set);
    apply_greedily(ir, scope, &set).map(drop)
}
