//! Creating, placing, splitting and joining blocks, and editing their arguments.

use smallvec::SmallVec;

use super::body::{BlockData, Body, NONE, Owner, next_index};
use super::{Block, Handle, Ir, Point, Region, Value};
use crate::{Loc, Type};

impl Ir<'_> {
    /// Makes a block that is in no region yet. It can be placed anywhere in the isolated region around `near`.
    pub fn new_detached_block(&mut self, near: impl Handle) -> Block {
        let body = near.parts().0;
        let blocks = &mut self.body_mut(body).blocks;
        let index = next_index(blocks);
        blocks.push(BlockData {
            region: NONE,
            prev: NONE,
            next: NONE,
            first: NONE,
            last: NONE,
            args: SmallVec::new(),
            arg_locs: SmallVec::new(),
            predecessors: SmallVec::new(),
        });
        Block { body, index }
    }

    /// Appends a block with arguments of `types`, all from `loc`, to `region`.
    pub fn new_block(&mut self, region: Region, types: &[Type], loc: Loc) -> Block {
        let block = self.new_detached_block(region);
        self.move_block(block, region, None);
        for &ty in types {
            self.add_arg(block, ty, loc);
        }
        block
    }

    /// Moves `block` into `region`: before the block `before`, or else to the end.
    ///
    /// # Panics
    /// If `region` lies in another isolated region than `block`, or does not hold `before`.
    pub fn move_block(&mut self, block: Block, region: Region, before: Option<Block>) {
        assert!(block.body == region.body, "a block is moved to another isolated region; clone it instead");
        assert!(before.is_none_or(|before| before.parent_region(self) == Some(region)), "`before` is in `region`");
        if before == Some(block) {
            return;
        }
        self.detach_block(block);
        let (body, next) = (self.body_mut(block.body), before.map_or(NONE, |before| before.index));
        let prev = std::mem::replace(body.block_link_before(region.index, next), block.index);
        *body.block_link_after(region.index, prev) = block.index;
        let data = body.block_mut(block.index);
        (data.region, data.prev, data.next) = (region.index, prev, next);
    }

    /// Moves all blocks of `from` into `to`: before the block `before`, or else to the end.
    ///
    /// # Panics
    /// If `from` is `to`.
    pub fn move_blocks(&mut self, from: Region, to: Region, before: Option<Block>) {
        assert!(from != to, "a region is moved into itself");
        while let Some(block) = from.entry(self) {
            self.move_block(block, to, before);
        }
    }

    pub(super) fn detach_block(&mut self, block: Block) {
        let body = self.body_mut(block.body);
        let data = body.block_mut(block.index);
        let (region, prev, next) = (data.region, data.prev, data.next);
        if region != NONE {
            (data.region, data.prev, data.next) = (NONE, NONE, NONE);
            *body.block_link_after(region, prev) = next;
            *body.block_link_before(region, next) = prev;
        }
    }

    /// Moves the ops from `point` on into a new block, which follows theirs, and gives that block.
    pub fn split_block(&mut self, point: Point) -> Block {
        let old = point.block(self);
        let new = self.new_detached_block(old);
        self.move_block(new, old.parent_region(self).expect("the block is in a region"), old.next(self));
        let mut next = if let Point::Before(op) = point { Some(op) } else { None };
        while let Some(op) = next {
            next = op.next(self);
            self.move_op(op, Point::End(new));
        }
        new
    }

    /// Moves all ops of `block` to `point`, with `args` in place of its arguments, and erases it.
    ///
    /// # Panics
    /// Unless `args` has a value for each argument.
    pub fn inline_block(&mut self, block: Block, point: Point, args: &[Value]) {
        assert_eq!(block.args(self).len(), args.len(), "each argument of the block needs a value");
        for (position, &value) in args.iter().enumerate() {
            self.replace_all_uses(block.arg(self, position), value);
        }
        while let Some(op) = block.first_op(self) {
            self.move_op(op, point);
        }
        self.erase_block(block);
    }

    /// Appends an argument to `block`.
    #[inline]
    pub fn add_arg(&mut self, block: Block, ty: Type, loc: Loc) -> Value {
        self.insert_arg(block, block.args(self).len(), ty, loc)
    }

    /// Inserts an argument into `block` at `position`.
    pub fn insert_arg(&mut self, block: Block, position: usize, ty: Type, loc: Loc) -> Value {
        let body = self.body_mut(block.body);
        let arg = Value { body: block.body, index: body.new_value(ty, Owner::Placeholder) };
        let data = body.block_mut(block.index);
        data.args.insert(position, arg);
        data.arg_locs.insert(position, loc);
        body.number_args(block.index, position);
        arg
    }

    /// Erases those arguments of `block` whose positions `select` picks. They must be unused.
    pub fn erase_args(&mut self, block: Block, mut select: impl FnMut(usize) -> bool) {
        let body = self.body_mut(block.body);
        let data = body.block_mut(block.index);
        let (args, locs) = (std::mem::take(&mut data.args), std::mem::take(&mut data.arg_locs));
        for (position, (arg, loc)) in args.into_iter().zip(locs).enumerate() {
            if select(position) {
                body.erase_value(arg.index);
            } else {
                let data = body.block_mut(block.index);
                data.args.push(arg);
                data.arg_locs.push(loc);
            }
        }
        body.number_args(block.index, 0);
    }
}

impl Body {
    fn block_link_after(&mut self, region: u32, prev: u32) -> &mut u32 {
        if prev == NONE { &mut self.region_mut(region).first } else { &mut self.block_mut(prev).next }
    }

    fn block_link_before(&mut self, region: u32, next: u32) -> &mut u32 {
        if next == NONE { &mut self.region_mut(region).last } else { &mut self.block_mut(next).prev }
    }

    fn number_args(&mut self, block: u32, from: usize) {
        for (position, arg) in self.blocks[block as usize].args.iter().enumerate().skip(from) {
            self.values[arg.index as usize].owner = Owner::Block { block, position: position as u32 };
        }
    }
}
