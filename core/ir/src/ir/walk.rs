//! Going through nested ops without recursion.

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region};

/// Visits ops in the order of the text: each op before those nested in it.
pub struct Walk<'a, 'c> {
    ir: &'a Ir<'c>,
    /// For each open level, the next op there.
    pending: SmallVec<[Op; 8]>,
    /// The op last visited, whose regions come next.
    last: Option<Op>,
    /// The op at which a walk of one op starts, and whose neighbours it leaves out.
    root: Option<Op>,
}

impl Walk<'_, '_> {
    /// Leaves out the ops nested in the op last visited.
    pub fn skip_nested(&mut self) {
        self.last = None;
    }

    fn enter(&mut self, blocks: impl DoubleEndedIterator<Item = Block>) {
        self.pending.extend(blocks.rev().filter_map(|block| block.first_op(self.ir)));
    }
}

impl Iterator for Walk<'_, '_> {
    type Item = Op;

    #[inline]
    fn next(&mut self) -> Option<Op> {
        let ir = self.ir;
        for region in self.last.take().map_or(&[][..], |op| op.regions(ir)).iter().rev() {
            self.enter(region.blocks(ir));
        }
        let op = self.pending.pop()?;
        if let Some(next) = op.next(ir).filter(|_| self.root != Some(op)) {
            self.pending.push(next);
        }
        self.last = Some(op);
        Some(op)
    }
}

impl Op {
    /// This op and all ops nested in it, outer ones first. Collect it before changing the IR.
    pub fn walk<'a, 'c>(self, ir: &'a Ir<'c>) -> Walk<'a, 'c> {
        Walk { ir, pending: SmallVec::from_slice(&[self]), last: None, root: Some(self) }
    }

    /// This op and all ops nested in it, in the order of the text but with each op after those nested in it.
    pub fn post_order(self, ir: &Ir) -> Vec<Op> {
        let (mut ops, mut pending) = (Vec::new(), vec![self]);
        while let Some(op) = pending.pop() {
            ops.push(op);
            pending.extend(op.regions(ir).iter().flat_map(|region| region.ops(ir)));
        }
        ops.reverse();
        ops
    }

    /// The ops that are a `T` among this op and those nested in it, outer ones first.
    pub fn find_all<T: crate::def::OpView>(self, ir: &Ir) -> Vec<T> {
        self.walk(ir).filter_map(|op| op.cast(ir)).collect()
    }
}

impl Block {
    /// All ops in the block at any depth, outer ones first.
    pub fn walk<'a, 'c>(self, ir: &'a Ir<'c>) -> Walk<'a, 'c> {
        Walk { ir, pending: self.first_op(ir).into_iter().collect(), last: None, root: None }
    }
}

impl Region {
    /// All ops in the region at any depth, outer ones first.
    pub fn walk<'a, 'c>(self, ir: &'a Ir<'c>) -> Walk<'a, 'c> {
        let mut walk = Walk { ir, pending: SmallVec::new(), last: None, root: None };
        walk.enter(self.blocks(ir));
        walk
    }
}
