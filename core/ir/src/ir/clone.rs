//! Copying ops and regions, within an isolated region or into another.
//!
//! An operand may name a value that is defined further on, so copies get their operands only once all exist.

use foldhash::HashMap;
use smallvec::SmallVec;

use super::body::BodyId;
use super::{Block, Ir, Op, OpState, Point, Region, Value};

/// What stands for each value and block in a copy. What it does not name stands for itself.
#[derive(Clone, Debug, Default)]
pub struct Mapping {
    values: HashMap<Value, Value>,
    blocks: HashMap<Block, Block>,
}

impl Mapping {
    /// Lets `new` stand for `old`.
    pub fn insert(&mut self, old: Value, new: Value) {
        self.values.insert(old, new);
    }

    /// Lets each of `new` stand for the matching one of `old`.
    pub fn insert_all(&mut self, old: impl IntoIterator<Item = Value>, new: impl IntoIterator<Item = Value>) {
        self.values.extend(old.into_iter().zip(new));
    }

    /// What was set for `value`.
    pub fn get(&self, value: Value) -> Option<Value> {
        self.values.get(&value).copied()
    }

    /// What stands for `value`.
    pub fn value(&self, value: Value) -> Value {
        self.get(value).unwrap_or(value)
    }

    /// What stands for `block`.
    pub fn block(&self, block: Block) -> Block {
        self.blocks.get(&block).copied().unwrap_or(block)
    }
}

/// Originals with their copies, which lack operands.
type Copies = SmallVec<[(Op, Op); 4]>;

impl Ir<'_> {
    /// Copies `op` and all it holds to `point`. `mapping` supplies operands, and learns the copied values and blocks.
    pub fn clone_op(&mut self, op: Op, point: Point, mapping: &mut Mapping) -> Op {
        let mut copies = Copies::new();
        let copy = self.copy_op(op, point.body(), mapping, &mut copies);
        self.connect(copies, mapping);
        self.link_op(copy, point);
        copy
    }

    /// Does [`clone_op`](Self::clone_op) on all of `ops`, which may use each other in any order.
    pub fn clone_ops(&mut self, ops: &[Op], point: Point, mapping: &mut Mapping) {
        let mut copies = Copies::new();
        let outermost: Vec<Op> = ops.iter().map(|&op| self.copy_op(op, point.body(), mapping, &mut copies)).collect();
        self.connect(copies, mapping);
        outermost.into_iter().for_each(|copy| self.link_op(copy, point));
    }

    /// Copies the blocks of `from` into `to`: before the block `before`, or else to the end.
    ///
    /// A block argument that `mapping` names already is left out of the copy.
    pub fn clone_blocks(&mut self, from: Region, to: Region, before: Option<Block>, mapping: &mut Mapping) {
        let mut copies = Copies::new();
        self.copy_blocks(from, (to, before), true, mapping, &mut copies);
        self.connect(copies, mapping);
    }

    fn copy_op(&mut self, op: Op, body: BodyId, mapping: &mut Mapping, copies: &mut Copies) -> Op {
        let mut state = OpState::of(self, op);
        state.operands.clear();
        state.successors.iter_mut().for_each(|block| *block = mapping.block(*block));
        for position in 0..op.regions(self).len() {
            let region = op.region_at(self, position);
            let copy = if region.body == op.body { self.new_region_in(body) } else { self.new_isolated_region() };
            self.copy_blocks(region, (copy, None), false, mapping, copies);
            state.regions.push(copy);
        }
        let copy = self.create_in(body, &state);
        mapping.insert_all(op.results(self), copy.results(self));
        copies.push((op, copy));
        copy
    }

    fn copy_blocks(
        &mut self,
        from: Region,
        (to, before): (Region, Option<Block>),
        skip_mapped_args: bool,
        mapping: &mut Mapping,
        copies: &mut Copies,
    ) {
        let blocks: SmallVec<[Block; 2]> = from.blocks(self).collect();
        for &block in &blocks {
            let copy = self.new_detached_block(to);
            mapping.blocks.insert(block, copy);
            for position in 0..block.args(self).len() {
                let arg = block.arg(self, position);
                if !skip_mapped_args || mapping.get(arg).is_none() {
                    mapping.insert(arg, self.add_arg(copy, arg.ty(self), arg.loc(self)));
                }
            }
        }
        for &block in &blocks {
            let mut next = block.first_op(self);
            while let Some(op) = next {
                let copy = self.copy_op(op, to.body, mapping, copies);
                self.link_op(copy, Point::End(mapping.block(block)));
                next = op.next(self);
            }
        }
        // Placed last, since `to` may lie inside `from`.
        blocks.into_iter().for_each(|block| self.move_block(mapping.block(block), to, before));
    }

    fn connect(&mut self, copies: Copies, mapping: &Mapping) {
        for (op, copy) in copies {
            let operands: SmallVec<[Value; 6]> = op.operands(self).iter().map(|&value| mapping.value(value)).collect();
            let body = self.body_mut(copy.body);
            body.op_mut(copy.index).operands = body.push_operands(copy.body, copy.index, &operands);
        }
    }
}
