//! Combining values of the threads of a workgroup in workgroup memory, in a logarithmic number of rounds.

use terrace_arith as arith;
use terrace_gpu as gpu;
use terrace_ir::IndexValue::Static;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use crate::index;

/// Combines two lists of values, each with an entry for each buffer.
pub(crate) type Combine<'a> = &'a dyn Fn(&mut Builder, &[Value], &[Value]) -> Values;

/// A thread's view of its team: the threads whose values are combined.
pub(crate) struct Team {
    /// The thread's own place in the buffers.
    pub(crate) slot: IndexValue,
    /// Its number in the team.
    pub(crate) lane: IndexValue,
    /// How far apart the places of neighbouring lanes are.
    pub(crate) stride: i64,
    /// The number of lanes.
    pub(crate) size: IndexValue,
    /// A power of two that `size` does not exceed.
    pub(crate) capacity: i64,
}

impl Team {
    /// Leaves the combination of all `values` of the team at the place of lane 0, for all to read. All threads of the
    /// workgroup must run this.
    pub(crate) fn reduce(&self, b: &mut Builder, buffers: &[Value], values: &[Value], combine: Combine) {
        let slot = arith::index_value(b, self.slot);
        let store = |b: &mut Builder, values: &[Value]| {
            buffers.iter().zip(values).for_each(|(&buffer, &value)| _ = memref::store(b, value, buffer, &[slot]));
        };
        store(b, values);
        gpu::barrier(b);
        for distance in (0..self.capacity.ilog2()).rev().map(|round| 1 << round) {
            let partner = index::add(b, self.lane, Static(distance));
            let is_active = index::test_below(b, self.lane, Static(distance), false);
            let has_partner = index::test_below(b, partner, self.size, self.size == Static(self.capacity));
            index::guarded(b, &[is_active, has_partner], |b| {
                let other = arith::addi(b, slot, distance * self.stride);
                let (own, other) = (load_all(b, buffers, slot), load_all(b, buffers, other));
                let combined = combine(b, &own, &other);
                store(b, &combined);
            });
            gpu::barrier(b);
        }
    }
}

/// The element at `slot` of each buffer.
pub(crate) fn load_all(b: &mut Builder, buffers: &[Value], slot: impl Into<IndexValue>) -> Values {
    let slot = arith::index_value(b, slot);
    buffers.iter().map(|&buffer| memref::load(b, buffer, &[slot])).collect()
}

/// The bytes that an integer or a float takes in workgroup memory, at most.
pub(crate) fn element_bytes(ctx: &Context, ty: Type) -> Option<i64> {
    let bits = ty.bit_width(ctx).filter(|_| ty.is_int_or_index(ctx) || ty.is_float(ctx))?;
    Some(i64::from(bits.next_power_of_two().div_ceil(8)).max(4))
}
