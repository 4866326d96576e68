//! Reading blocks and regions.

use super::body::{BlockData, ERASED};
use super::side_table::handle;
use super::{Ir, Op, Value};
use crate::Type;
use crate::def::Trait;

handle! {
    /// A list of ops, with arguments.
    Block
}

handle! {
    /// A list of blocks, which an op owns.
    Region
}

/// Follows a doubly linked list from both ends.
#[derive(Clone)]
struct Chain<T, F> {
    ends: Option<(T, T)>,
    /// Gives the neighbours of an item: the one before, and the one after.
    links: F,
}

impl<T: Copy + PartialEq, F: Fn(T) -> (Option<T>, Option<T>)> Iterator for Chain<T, F> {
    type Item = T;

    #[inline]
    fn next(&mut self) -> Option<T> {
        let (first, last) = self.ends?;
        self.ends = (self.links)(first).1.filter(|_| first != last).map(|next| (next, last));
        Some(first)
    }
}

impl<T: Copy + PartialEq, F: Fn(T) -> (Option<T>, Option<T>)> DoubleEndedIterator for Chain<T, F> {
    #[inline]
    fn next_back(&mut self) -> Option<T> {
        let (first, last) = self.ends?;
        self.ends = (self.links)(last).0.filter(|_| first != last).map(|prev| (first, prev));
        Some(last)
    }
}

impl Block {
    #[inline]
    pub(super) fn data<'a>(self, ir: &'a Ir) -> &'a BlockData {
        ir.body(self.body).block(self.index)
    }

    /// Whether the block has been erased.
    pub fn is_erased(self, ir: &Ir) -> bool {
        ir.live_body(self.body).is_none_or(|body| body.blocks[self.index as usize].region == ERASED)
    }

    /// The arguments.
    #[inline]
    pub fn args<'a>(self, ir: &'a Ir) -> &'a [Value] {
        &self.data(ir).args
    }

    /// The argument at `position`.
    pub fn arg(self, ir: &Ir, position: usize) -> Value {
        self.args(ir)[position]
    }

    /// The types of the arguments.
    pub fn arg_types(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Type> + ExactSizeIterator + Clone {
        self.args(ir).iter().map(|value| value.ty(ir))
    }

    /// The ops, in order.
    #[inline]
    pub fn ops(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Op> + Clone {
        let body = ir.body(self.body);
        let links = move |op: Op| {
            let data = body.op(op.index);
            (Op::linked(op.body, data.prev), Op::linked(op.body, data.next))
        };
        Chain { ends: self.first_op(ir).zip(self.last_op(ir)), links }
    }

    /// The first op.
    #[inline]
    pub fn first_op(self, ir: &Ir) -> Option<Op> {
        Op::linked(self.body, self.data(ir).first)
    }

    /// The last op.
    #[inline]
    pub fn last_op(self, ir: &Ir) -> Option<Op> {
        Op::linked(self.body, self.data(ir).last)
    }

    /// The last op, if it is known to be a terminator.
    pub fn terminator(self, ir: &Ir) -> Option<Op> {
        self.last_op(ir).filter(|op| op.has(ir, Trait::Terminator))
    }

    /// The blocks that the last op may branch to.
    pub fn successors<'a>(self, ir: &'a Ir) -> &'a [Block] {
        self.last_op(ir).map_or(&[], |op| op.successors(ir))
    }

    /// Each op that branches here, with the position of this block among its successors.
    pub fn incoming_edges(self, ir: &Ir) -> impl ExactSizeIterator<Item = (Op, usize)> + Clone {
        let edge = move |&(index, position): &(u32, u32)| (Op { body: self.body, index }, position as usize);
        self.data(ir).predecessors.iter().map(edge)
    }

    /// The blocks that branch here, once per edge.
    pub fn predecessors(self, ir: &Ir) -> impl Iterator<Item = Block> + Clone {
        self.incoming_edges(ir).filter_map(|(op, _)| op.parent_block(ir))
    }

    /// The region that holds the block.
    #[inline]
    pub fn parent_region(self, ir: &Ir) -> Option<Region> {
        Region::linked(self.body, self.data(ir).region)
    }

    /// The op that holds the block.
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        self.parent_region(ir)?.parent(ir)
    }

    /// Whether this is the first block of its region.
    pub fn is_entry(self, ir: &Ir) -> bool {
        self.parent_region(ir).is_some() && self.prev(ir).is_none()
    }

    /// The block after this one in its region.
    #[inline]
    pub fn next(self, ir: &Ir) -> Option<Block> {
        Block::linked(self.body, self.data(ir).next)
    }

    /// The block before this one in its region.
    #[inline]
    pub fn prev(self, ir: &Ir) -> Option<Block> {
        Block::linked(self.body, self.data(ir).prev)
    }

    /// The op of this block that is `op` or holds it.
    pub fn ancestor_of(self, ir: &Ir, op: Op) -> Option<Op> {
        op.ancestors(ir).find(|op| op.parent_block(ir) == Some(self))
    }
}

impl Region {
    /// The blocks, in order.
    #[inline]
    pub fn blocks(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Block> + Clone {
        Chain { ends: self.entry(ir).zip(self.last_block(ir)), links: |block: Block| (block.prev(ir), block.next(ir)) }
    }

    /// The ops of all blocks, but not those nested in them.
    pub fn ops(self, ir: &Ir) -> impl DoubleEndedIterator<Item = Op> + Clone {
        self.blocks(ir).flat_map(|block| block.ops(ir))
    }

    /// The first block.
    #[inline]
    pub fn entry(self, ir: &Ir) -> Option<Block> {
        Block::linked(self.body, ir.body(self.body).region(self.index).first)
    }

    /// The last block.
    #[inline]
    pub fn last_block(self, ir: &Ir) -> Option<Block> {
        Block::linked(self.body, ir.body(self.body).region(self.index).last)
    }

    /// The block, if there is exactly one.
    pub fn single_block(self, ir: &Ir) -> Option<Block> {
        self.entry(ir).filter(|block| block.next(ir).is_none())
    }

    /// The first block of a region that the verifier has found to have one.
    ///
    /// # Panics
    /// If the region is empty.
    pub fn block(self, ir: &Ir) -> Block {
        self.entry(ir).expect("the region has a block")
    }

    /// Whether there is no block. Of a region that another thread is working on, it tells how it was before that pass.
    pub fn is_empty(self, ir: &Ir) -> bool {
        ir.was_empty_when_lent(self.body).unwrap_or_else(|| self.entry(ir).is_none())
    }

    /// The arguments of the first block.
    pub fn args<'a>(self, ir: &'a Ir) -> &'a [Value] {
        self.entry(ir).map_or(&[], |block| block.args(ir))
    }

    /// The op that owns the region.
    #[inline]
    pub fn parent(self, ir: &Ir) -> Option<Op> {
        Some(ir.body(self.body).region(self.index).parent?.0)
    }

    /// The position among the regions of its op; 0 if it has none.
    pub fn position(self, ir: &Ir) -> usize {
        ir.body(self.body).region(self.index).parent.map_or(0, |(_, position)| position as usize)
    }

    /// The region itself, then the regions around it from the inside out.
    pub fn ancestors(self, ir: &Ir) -> impl Iterator<Item = Region> {
        std::iter::successors(Some(self), |region| region.parent(ir)?.parent_region(ir))
    }

    /// Whether `other` is this region or is nested in it.
    pub fn contains(self, ir: &Ir, other: Region) -> bool {
        other.ancestors(ir).any(|region| region == self)
    }

    /// Whether the region has arenas of its own, as those of isolated ops do.
    pub fn is_isolated(self) -> bool {
        self.index == 0 && self.body != super::ROOT_BODY
    }
}
