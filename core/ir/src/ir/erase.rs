//! Erasing ops, blocks and regions with all that they hold.
//!
//! What is erased may use itself in any order, so all its uses are dropped before any definition is. A use that is left
//! after that comes from outside, and is the caller's bug.

use smallvec::SmallVec;

use super::body::{Body, BodyId, ERASED, NONE, Owner};
use super::{Block, Ir, Op, Region, Value, ValueDef, Values};

/// Everything that one erasure removes from one body.
#[derive(Default)]
struct Doomed {
    ops: SmallVec<[Op; 4]>,
    blocks: SmallVec<[Block; 2]>,
    regions: SmallVec<[Region; 2]>,
}

impl Ir<'_> {
    /// Erases `op`, whose results must be unused.
    pub fn erase_op(&mut self, op: Op) {
        self.detach_op(op);
        self.erase_all(op.body, Doomed { ops: SmallVec::from_slice(&[op]), ..Doomed::default() });
    }

    /// Erases `ops`, none of which holds another. They may use each other, but nothing else may use them.
    pub fn erase_ops(&mut self, ops: &[Op]) {
        let mut ops = ops.to_vec();
        ops.sort_by_key(|op| op.body);
        ops.iter().for_each(|&op| self.detach_op(op));
        for ops in ops.chunk_by(|a, b| a.body == b.body) {
            self.erase_all(ops[0].body, Doomed { ops: ops.into(), ..Doomed::default() });
        }
    }

    /// Makes the users of each result of `op` read the matching one of `values`, and erases `op`.
    ///
    /// In a graph region, one of `values` may be another result of `op`, and then means what replaces that.
    ///
    /// # Panics
    /// If a result that is used would stand for itself, which [`can_replace_op`](Self::can_replace_op) tells.
    pub fn replace_op(&mut self, op: Op, values: &[Value]) {
        let results = op.results(self);
        assert_eq!(results.len(), values.len(), "each result of `{}` needs a replacement", op.name(self));
        for (result, value) in results.into_iter().zip(self.follow_results(op, values)) {
            let is_circular =
                value.defining_op(self) == Some(op) && result.users(self).any(|it| !op.contains(self, it));
            assert!(!is_circular, "a result of `{}` would stand for itself; ask `can_replace_op` first", op.name(self));
            self.replace_all_uses(result, value);
        }
        self.erase_op(op);
    }

    /// Whether `values` can replace the results of `op`: none leads back to itself, as it may in a graph region.
    pub fn can_replace_op(&self, op: Op, values: &[Value]) -> bool {
        self.follow_results(op, values).iter().all(|value| value.defining_op(self) != Some(op))
    }

    /// `values`, with each result of `op` among them followed to what replaces it. Those that lead to a cycle stay
    /// results of `op`.
    fn follow_results(&self, op: Op, values: &[Value]) -> Values {
        let mut values = Values::from(values);
        // Each round halves the chains.
        for _ in 0..values.len().next_power_of_two().ilog2() {
            for position in 0..values.len() {
                if let ValueDef::Result(source, next) = values[position].def(self)
                    && source == op
                {
                    values[position] = values[next];
                }
            }
        }
        values
    }

    /// Erases `block`. Nothing outside it may branch to it or use its values.
    pub fn erase_block(&mut self, block: Block) {
        self.erase_blocks(&[block]);
    }

    /// Erases blocks of one region, which may refer to each other.
    pub fn erase_blocks(&mut self, blocks: &[Block]) {
        if let Some(first) = blocks.first() {
            blocks.iter().for_each(|&block| self.detach_block(block));
            self.erase_all(first.body, Doomed { blocks: blocks.into(), ..Doomed::default() });
        }
    }

    /// Erases all blocks of `region`.
    pub fn clear_region(&mut self, region: Region) {
        self.erase_blocks(&region.blocks(self).collect::<Vec<_>>());
    }

    fn erase_all(&mut self, id: BodyId, mut doomed: Doomed) {
        let (mut seen_ops, mut seen_blocks) = (0, 0);
        while seen_ops < doomed.ops.len() || seen_blocks < doomed.blocks.len() {
            for &block in &doomed.blocks[seen_blocks..] {
                doomed.ops.extend(block.ops(self));
            }
            seen_blocks = doomed.blocks.len();
            for position in seen_ops..doomed.ops.len() {
                self.release(doomed.ops[position], &mut doomed);
            }
            seen_ops = doomed.ops.len();
        }
        let body = self.body_mut(id);
        for op in doomed.ops {
            let data = body.op_mut(op.index);
            data.block = ERASED;
            data.results.indices().for_each(|result| body.erase_value(result));
        }
        for block in doomed.blocks {
            let data = body.block_mut(block.index);
            assert!(data.predecessors.is_empty(), "an erased block is still branched to");
            data.region = ERASED;
            std::mem::take(&mut data.args).into_iter().for_each(|arg| body.erase_value(arg.index));
        }
        doomed.regions.into_iter().for_each(|region| body.region_mut(region.index).erased = true);
    }

    /// Drops all that `op` refers to, and dooms what it holds.
    fn release(&mut self, op: Op, doomed: &mut Doomed) {
        self.forget_symbol(op);
        self.unlink_operands(op);
        for position in 0..op.successors(self).len() {
            self.body_mut(op.body).unlink_edge(op.index, position);
        }
        for position in 0..op.regions(self).len() {
            let region = op.region_at(self, position);
            if region.body == op.body {
                doomed.blocks.extend(region.blocks(self));
                doomed.regions.push(region);
            } else {
                self.unnest_body(op.body, region.body);
                self.take_bodies(region.body, &mut Vec::new());
            }
        }
    }
}

impl Body {
    pub(super) fn erase_value(&mut self, index: u32) {
        let value = self.value_mut(index);
        let (first_use, _) = (value.first_use, std::mem::replace(&mut value.owner, Owner::Erased));
        if first_use != NONE {
            let user = self.ops[self.links[first_use as usize].user as usize].def.name;
            panic!("an erased value is still used by `{user}`");
        }
    }
}
