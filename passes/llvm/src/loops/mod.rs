//! The passes on loops.
//!
//! They leave alone the loops that hold vectors: whatever made those has already hoisted, tiled and unrolled them.

mod carry;
mod delete;
mod idioms;
mod licm;
mod promote;
mod rotate;
mod strength;
mod unroll;
mod unswitch;
mod widen;

use terrace_ir::prelude::*;

pub use self::carry::CarryLoads;
pub use self::delete::DeleteLoops;
pub use self::licm::Licm;
pub use self::rotate::RotateLoops;
pub use self::strength::ReduceStrength;
pub use self::unroll::Unroll;
pub use self::unswitch::UnswitchLoops;
pub use self::widen::WidenInductions;
use crate::analysis::{Evolution, Flow, Loop, Loops, TripCount, body_of};
use crate::edit::{canonical_loops, has_cycle};

/// The body of `function` with the loops that `wanted` picks in canonical form, unless it has no loop.
fn prepare(ir: &mut Ir, function: Op, wanted: impl Fn(&Ir, &Loop) -> bool) -> Option<(Region, Flow, Loops)> {
    let body = has_cycle(ir, function.region_at(ir, 0)).then(|| body_of(ir, function))??;
    let (flow, loops) = canonical_loops(ir, body, wanted);
    Some((body, flow, loops))
}

fn is_scalar(ir: &Ir, it: &Loop) -> bool {
    !it.has_vectors(ir)
}

fn is_inner_scalar(ir: &Ir, it: &Loop) -> bool {
    it.is_innermost && is_scalar(ir, it)
}

/// When the latch of `it` leaves it.
fn latch_count(ir: &Ir, it: &Loop) -> Option<TripCount> {
    Evolution::new(it).trip_count(ir, it.latch_exit()?)
}
