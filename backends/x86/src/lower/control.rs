//! Blocks, branches and atomic operations.

use terrace_llvm::Ordering;
use terrace_native::internal::lower::*;

use super::{Builder, Parts};
use crate::ssa::{BlockData, End, Op, Part, Value};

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
        (data.end, data.loc, data.weights) = (end, Some(self.status.loc), weights);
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

    pub(crate) fn jump_to_entry(&mut self, index: Val, targets: &[Block], entries: Vec<u32>, weights: &[u32]) {
        self.end(End::Table { index: self.part(index, 0), targets: targets.to_vec(), entries }, weights);
    }

    /// Stops the program. What is built next cannot be reached.
    pub(crate) fn trap(&mut self) {
        self.leave(End::Trap);
    }

    /// Ends the block with a way out of the function. What is built next cannot be reached.
    pub(super) fn leave(&mut self, end: End) {
        self.end(end, &[]);
        let unreachable = self.new_block(&[]).0;
        self.begin(unreachable);
    }

    pub(crate) fn breakpoint(&mut self) {
        self.append(Op::Breakpoint, Part::WORD, &[]);
    }

    /// The processor keeps every order but that of a store and a later load. Even so, no load may move across a fence.
    pub(crate) fn fence(&mut self, ordering: Ordering) {
        self.append(Op::Fence { in_processor: ordering == Ordering::SeqCst }, Part::WORD, &[]);
    }

    /// An aligned access of up to 8 bytes is atomic as it is.
    pub(crate) fn load_atomically(&mut self, ty: Type, pointer: Val) -> Val {
        self.load(ty, pointer, true)
    }

    pub(crate) fn store_atomically(&mut self, pointer: Val, val: Val, ordering: Ordering) {
        match ordering {
            Ordering::SeqCst => _ = self.exchange(pointer, val, false),
            _ => self.store(pointer, val),
        }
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
        let mut args = self.parts(pointer);
        for &operand in operands {
            let bits = self.bitcast(operand, ty);
            args.push(self.part(bits, 0));
        }
        let old = self.append(op, Part::int((ty.bits() / 8) as u8), &args);
        let old = self.scalar(ty, old);
        self.bitcast(old, operands[0].ty)
    }
}
