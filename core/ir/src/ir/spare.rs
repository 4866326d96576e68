//! Roomy arenas that are lent to one isolated region after another while each is filled.
//!
//! Growing a function's arenas from nothing takes some thirty allocations, and leaves a quarter of them unused. Filled
//! in lent arenas and then copied out, it takes one allocation per arena, of just the right size.

use super::body::Body;
use super::{Ir, Region};

/// An arena with more entries is not worth copying, and stays with its region.
const LARGEST_COPIED: usize = 4096;

/// Empty arenas that keep their capacity.
#[derive(Default)]
pub(crate) struct SpareArenas(Box<Body>);

/// Moves the entries of `arena` into `spare`, and exchanges the two.
fn exchange<T>(arena: &mut Vec<T>, spare: &mut Vec<T>) {
    if arena.len() <= LARGEST_COPIED {
        spare.reserve_exact(arena.len());
        spare.append(arena);
        std::mem::swap(arena, spare);
    }
}

impl Ir<'_> {
    /// Exchanges the arenas of the isolated `region` for `spare`: once before it is filled, and once after.
    pub(crate) fn exchange_arenas(&mut self, region: Region, SpareArenas(spare): &mut SpareArenas) {
        let body = self.body_mut(region.body);
        exchange(&mut body.ops, &mut spare.ops);
        exchange(&mut body.extras, &mut spare.extras);
        exchange(&mut body.slots, &mut spare.slots);
        exchange(&mut body.operands, &mut spare.operands);
        exchange(&mut body.links, &mut spare.links);
        exchange(&mut body.values, &mut spare.values);
        exchange(&mut body.blocks, &mut spare.blocks);
    }
}
