//! Use lists: for each value the operands that read it, and for each block the ops that branch to it.
//!
//! Invariant: every operand and successor of a live op is in exactly one list, that of what it names. Only the
//! functions here edit a list.

use super::body::{Body, BodyId, NONE, Run, UseLink, append, next_index};
use super::{Block, Value};

impl Body {
    /// Appends operands of the op `user` to the arena of the body `id`.
    #[inline(always)]
    pub(super) fn push_operands(&mut self, id: BodyId, user: u32, values: &[Value]) -> Run {
        let start = next_index(&self.operands);
        for (slot, &value) in (start..).zip(values) {
            append(&mut self.operands, value);
            append(&mut self.links, UseLink { user, prev: NONE, next: NONE });
            self.link_use(id, slot, value);
        }
        Run { start, len: values.len() as u32 }
    }

    #[inline(always)]
    pub(super) fn link_use(&mut self, id: BodyId, slot: u32, value: Value) {
        assert!(value.body == id, "an op uses a value from another isolated region");
        self.operands[slot as usize] = value;
        let next = std::mem::replace(&mut self.value_mut(value.index).first_use, slot);
        let link = &mut self.links[slot as usize];
        (link.prev, link.next) = (NONE, next);
        if let Some(next) = self.links.get_mut(next as usize) {
            next.prev = slot;
        }
    }

    /// Takes an operand out of its list, and gives the value that it read.
    #[inline]
    pub(super) fn unlink_use(&mut self, slot: u32) -> Value {
        let (value, UseLink { prev, next, .. }) = (self.operands[slot as usize], self.links[slot as usize]);
        match self.links.get_mut(prev as usize) {
            Some(prev) => prev.next = next,
            None => self.value_mut(value.index).first_use = next,
        }
        if let Some(next) = self.links.get_mut(next as usize) {
            next.prev = prev;
        }
        value
    }

    /// Makes `block` the successor at `position` of `op`, which must have room for it.
    pub(super) fn link_edge(&mut self, id: BodyId, op: u32, position: usize, block: Block) {
        assert!(block.body == id, "an op branches to a block of another isolated region");
        let predecessors = &mut self.block_mut(block.index).predecessors;
        let place = predecessors.len() as u32;
        predecessors.push((op, position as u32));
        let extra = self.op(op).extra as usize;
        let extra = &mut self.extras[extra];
        (extra.successors[position], extra.positions[position]) = (block, place);
    }

    pub(super) fn unlink_edge(&mut self, op: u32, position: usize) {
        let extra = &self.extras[self.op(op).extra as usize];
        let (block, place) = (extra.successors[position], extra.positions[position]);
        let predecessors = &mut self.block_mut(block.index).predecessors;
        predecessors.swap_remove(place as usize);
        if let Some(&(moved, position)) = predecessors.get(place as usize) {
            let extra = self.op(moved).extra as usize;
            self.extras[extra].positions[position as usize] = place;
        }
    }
}
