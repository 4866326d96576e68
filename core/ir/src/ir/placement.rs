//! The order of ops in their blocks.
//!
//! Invariant: the `order` labels grow along a block. They have gaps, and an insertion that finds no gap spreads out
//! only a stretch that is crowded, so comparing places is constant time and inserting is nearly so.

use super::body::{Body, BodyId, NONE};
use super::{Block, Change, Ir, Op};

const GAP: u64 = 1 << 32;

/// A place between the ops of a block.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Point {
    /// Just before an op.
    Before(Op),
    /// After the last op of a block.
    End(Block),
}

impl Point {
    /// The place just after `op`, which is in a block.
    pub fn after(ir: &Ir, op: Op) -> Self {
        op.next(ir).map_or_else(|| Self::End(Self::Before(op).block(ir)), Self::Before)
    }

    /// The place before the first op of `block`.
    pub fn start(ir: &Ir, block: Block) -> Self {
        block.first_op(ir).map_or(Self::End(block), Self::Before)
    }

    /// The block that the place is in.
    #[inline]
    pub fn block(self, ir: &Ir) -> Block {
        match self {
            Self::Before(op) => op.parent_block(ir).expect("the op is in a block"),
            Self::End(block) => block,
        }
    }

    #[inline]
    pub(super) fn body(self) -> BodyId {
        match self {
            Self::Before(op) => op.body,
            Self::End(block) => block.body,
        }
    }
}

impl Ir<'_> {
    /// Moves `op` to `point`, which is in the same isolated region.
    pub fn move_op(&mut self, op: Op, point: Point) {
        if point != Point::Before(op) {
            self.detach_op(op);
            self.link_op(op, point);
        }
    }

    /// Takes `op` out of its block, and leaves its operands and results as they are.
    pub fn detach_op(&mut self, op: Op) {
        let body = self.body_mut(op.body);
        let data = body.op_mut(op.index);
        let (block, prev, next) = (data.block, data.prev, data.next);
        if block == NONE {
            return;
        }
        (data.block, data.prev, data.next) = (NONE, NONE, NONE);
        *body.link_after(block, prev) = next;
        *body.link_before(block, next) = prev;
    }

    #[inline]
    pub(super) fn link_op(&mut self, op: Op, point: Point) {
        assert!(op.body == point.body(), "an op is moved to another isolated region; clone it instead");
        let block = point.block(self).index;
        let next = if let Point::Before(next) = point { next.index } else { NONE };
        let body = self.body_mut(op.body);
        let prev = std::mem::replace(body.link_before(block, next), op.index);
        *body.link_after(block, prev) = op.index;
        let low = body.ops.get(prev as usize).map_or(0, |prev| prev.order);
        let high = body.ops.get(next as usize).map_or(low + 2 * GAP, |next| next.order);
        let data = body.op_mut(op.index);
        (data.block, data.prev, data.next, data.order) = (block, prev, next, low + (high - low) / 2);
        if high - low < 2 {
            body.spread(op.index, low);
        }
        self.record(Change::Inserted(op));
    }
}

impl Body {
    /// The link that leads to the op after `prev`.
    #[inline]
    fn link_after(&mut self, block: u32, prev: u32) -> &mut u32 {
        if prev == NONE { &mut self.block_mut(block).first } else { &mut self.op_mut(prev).next }
    }

    /// The link that leads to the op before `next`.
    #[inline]
    fn link_before(&mut self, block: u32, next: u32) -> &mut u32 {
        if next == NONE { &mut self.block_mut(block).last } else { &mut self.op_mut(next).prev }
    }

    /// Relabels the shortest stretch from `first` whose labels above `low` span more than its length squared.
    #[cold]
    fn spread(&mut self, first: u32, low: u64) {
        let (mut count, mut end) = (2, self.op(first).next);
        while end != NONE && self.op(end).order - low <= count * count {
            (count, end) = (count + 1, self.op(end).next);
        }
        let step = if end == NONE { GAP } else { (self.op(end).order - low) / count };
        let (mut op, mut label) = (first, low);
        while op != end {
            label += step;
            let data = self.op_mut(op);
            (data.order, op) = (label, data.next);
        }
    }
}
