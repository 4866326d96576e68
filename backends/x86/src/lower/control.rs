//! Blocks, branches and atomic operations.

use super::{Builder, Parts, Type, Val};
use crate::ssa::{Block, BlockData, End, IntCond, Op, Part, Value};

/// A block, and the values for its parameters.
pub(crate) struct Edge {
    pub(crate) block: Block,
    pub(crate) args: Vec<Val>,
}

impl Builder {
    pub(super) fn param(&mut self, block: Block, part: Part) -> Value {
        let param = self.detached(Op::Param, part, &[]);
        self.function.nodes[param.index()].block = block as u32;
        self.function.blocks[block].params.push(param);
        param
    }

    /// Adds a block, and returns its parameters.
    pub(crate) fn new_block(&mut self, types: &[Type]) -> (Block, Vec<Val>) {
        let block = self.function.blocks.len();
        self.function.blocks.push(BlockData::default());
        self.ranks.push(0);
        let param = |&ty: &Type| {
            let parts: Parts = self.layout(ty).into_iter().map(|part| self.param(block, part)).collect();
            self.val(ty, self.usual_lane(ty), &parts)
        };
        (block, types.iter().map(param).collect())
    }

    /// Starts to fill `block`, which traps unless it is given another end.
    pub(crate) fn begin(&mut self, block: Block) {
        self.next_epoch();
        (self.block, self.ranks[block]) = (block, self.epoch);
    }

    /// Ends the block. `weights` tell how often each successor is taken, unless they are missing or all zero.
    pub(super) fn end(&mut self, end: End, weights: &[u32]) {
        let weights = if weights.iter().any(|&weight| weight > 0) { weights.to_vec() } else { Vec::new() };
        let data = &mut self.function.blocks[self.block];
        (data.end, data.loc, data.weights) = (end, Some(self.loc), weights);
    }

    pub(super) fn usual_parts(&mut self, val: Val) -> Parts {
        let val = self.mask_as(val, self.usual_lane(val.ty));
        self.parts(val)
    }

    pub(crate) fn jump(&mut self, edge: &Edge) {
        let args = edge.args.iter().flat_map(|&arg| self.usual_parts(arg)).collect();
        self.end(End::Jump(edge.block, args), &[]);
    }

    /// Ends the block with a branch to two new ones.
    pub(super) fn fork(&mut self, condition: Val, weights: &[u32; 2]) -> [Block; 2] {
        let (condition, targets) = (self.part(condition, 0), [(); 2].map(|()| self.new_block(&[]).0));
        match self.function.as_int(condition) {
            Some(bit) => self.end(End::Jump(targets[usize::from(bit == 0)], Vec::new()), &[]),
            None => self.end(End::Branch(condition, targets), weights),
        }
        targets
    }

    /// Takes the first edge if `condition` holds, else the second.
    pub(crate) fn branch(&mut self, condition: Val, edges: [&Edge; 2], weights: &[u32; 2]) {
        for (block, edge) in self.fork(condition, weights).into_iter().zip(edges) {
            self.begin(block);
            self.jump(edge);
        }
    }

    /// Stops the program. What is built next cannot be reached.
    pub(crate) fn trap(&mut self) {
        self.end(End::Trap, &[]);
        let unreachable = self.new_block(&[]).0;
        self.begin(unreachable);
    }

    pub(crate) fn breakpoint(&mut self) {
        self.append(Op::Breakpoint, Part::WORD, &[]);
    }

    /// Keeps accesses from moving across here: in the compiler, and if `in_processor` also there.
    pub(crate) fn fence(&mut self, in_processor: bool) {
        self.append(Op::Fence { in_processor }, Part::WORD, &[]);
    }

    /// Atomically stores `new` if memory holds `expected`, and returns what it held.
    pub(crate) fn compare_exchange(&mut self, pointer: Val, expected: Val, new: Val) -> Val {
        self.atomic(Op::CompareExchange, pointer, &[expected, new])
    }

    /// Atomically stores `val`, or else `add`s it to an integer in memory, and returns what memory held.
    pub(crate) fn exchange(&mut self, pointer: Val, val: Val, add: bool) -> Val {
        self.atomic(Op::Exchange { add }, pointer, &[val])
    }

    /// An atomic instruction, whose result starts as its first operand and so is zero-extended too.
    fn atomic(&mut self, op: Op, pointer: Val, operands: &[Val]) -> Val {
        let ty = Type::I1.with_int(operands[0].ty.total_bits() as u32);
        if !matches!(ty.bits(), 8 | 16 | 32 | 64) {
            return self.unsupported(operands[0].ty, "atomic operations on other than 1, 2, 4 or 8 bytes");
        }
        let mut args = self.parts(pointer);
        for &operand in operands {
            let bits = self.bitcast(operand, ty);
            args.push(self.part(bits, 0));
        }
        let old = self.append(op, Part::int((ty.bits() / 8) as u8), &args);
        let old = self.scalar(ty, old);
        self.bitcast(old, operands[0].ty)
    }

    /// Atomically replaces the `ty` in memory by `update` of it, and returns the old value.
    pub(crate) fn atomically(&mut self, ty: Type, pointer: Val, update: impl FnOnce(&mut Builder, Val) -> Val) -> Val {
        let bits = ty.element().with_int(ty.total_bits() as u32);
        let ((retry, params), done) = (self.new_block(&[bits]), self.new_block(&[]).0);
        let first = self.load(bits, pointer, true);
        self.jump(&Edge { block: retry, args: vec![first] });
        self.begin(retry);
        let old = self.bitcast(params[0], ty);
        let new = update(self, old);
        let new = self.bitcast(new, bits);
        let found = self.compare_exchange(pointer, params[0], new);
        let succeeded = self.compare(IntCond::Eq, found, params[0]);
        self.branch(
            succeeded,
            [&Edge { block: done, args: Vec::new() }, &Edge { block: retry, args: vec![found] }],
            &[0, 0],
        );
        self.begin(done);
        old
    }
}
