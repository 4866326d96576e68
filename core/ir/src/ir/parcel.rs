//! Building isolated ops on another thread, and handing them over without copying their regions.

use super::bodies::Bodies;
use super::{Ir, Op, OpState, Point};

/// An isolated op between two IRs. The handles of what is inside it stay as they are.
pub(crate) struct Parcel {
    state: OpState,
    bodies: Bodies,
}

impl<'c> Ir<'c> {
    /// An empty IR whose ops can be sent to this one.
    pub(crate) fn workshop(&self) -> Ir<'c> {
        Ir { next_body: self.next_body.clone(), ..Ir::empty(self) }
    }

    /// Takes `op` out of a workshop, unless it refers to something around it. What is left of it may not be read.
    pub(crate) fn wrap(&mut self, op: Op) -> Option<Parcel> {
        if !op.operands(self).is_empty() || !op.successors(self).is_empty() || !self.can_lend(op) {
            return None;
        }
        let mut parcel = Parcel { state: OpState::of(self, op), bodies: Bodies::new() };
        parcel.state.regions.extend_from_slice(op.regions(self));
        for region in &parcel.state.regions {
            self.body_mut(region.body).region_mut(region.index).parent = None;
            self.unnest_body(op.body, region.body);
            self.take_bodies(region.body, &mut parcel.bodies);
        }
        Some(parcel)
    }

    /// Creates the op that one of this IR's workshops has sent.
    pub(crate) fn unwrap(&mut self, mut parcel: Parcel, point: Point) -> Op {
        self.put_bodies(&mut parcel.bodies);
        self.create_op(&parcel.state, point)
    }
}
