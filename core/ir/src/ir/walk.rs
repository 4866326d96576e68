//! Going through nested ops without recursion.

use smallvec::SmallVec;

use super::{Block, Ir, Op, Region};

/// Visits ops in the order of the text: each op before those nested in it.
pub struct Walk<'a, 'c> {
    ir: &'a Ir<'c>,
    /// The next op of the innermost open block.
    next: Option<Op>,
    /// The same for the other open blocks, the outermost first.
    pending: SmallVec<[Op; 8]>,
    /// The regions of the op last visited, which come next.
    nested: &'a [Region],
    /// The op at which a walk of one op starts, and whose neighbours it leaves out.
    root: Option<Op>,
}

impl<'a, 'c> Walk<'a, 'c> {
    fn new(ir: &'a Ir<'c>, next: Option<Op>) -> Self {
        Self { ir, next, pending: SmallVec::new(), nested: &[], root: None }
    }

    /// Leaves out the ops nested in the op last visited.
    pub fn skip_nested(&mut self) {
        self.nested = &[];
    }

    fn enter(&mut self, regions: &[Region]) {
        for region in regions.iter().rev() {
            for block in region.blocks(self.ir).rev() {
                if let Some(later) = block.first_op(self.ir).and_then(|first| self.next.replace(first)) {
                    self.pending.push(later);
                }
            }
        }
    }
}

impl Iterator for Walk<'_, '_> {
    type Item = Op;

    #[inline(always)]
    fn next(&mut self) -> Option<Op> {
        if !self.nested.is_empty() {
            let nested = std::mem::take(&mut self.nested);
            self.enter(nested);
        }
        let op = self.next.or_else(|| self.pending.pop())?;
        (self.next, self.nested) = (op.next(self.ir).filter(|_| self.root != Some(op)), op.regions(self.ir));
        Some(op)
    }
}

impl Op {
    /// This op and all ops nested in it, outer ones first. Collect it before changing the IR.
    pub fn walk<'a, 'c>(self, ir: &'a Ir<'c>) -> Walk<'a, 'c> {
        Walk { root: Some(self), ..Walk::new(ir, Some(self)) }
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
        Walk::new(ir, self.first_op(ir))
    }
}

impl Region {
    /// All ops in the region at any depth, outer ones first.
    pub fn walk<'a, 'c>(self, ir: &'a Ir<'c>) -> Walk<'a, 'c> {
        let mut walk = Walk::new(ir, None);
        walk.enter(&[self]);
        walk
    }
}
