//! The order and the dominators of a function's blocks.

use terrace_ir::SideTable;
use terrace_ir::analysis::{Cfg, Dominators, Graph};
use terrace_ir::prelude::*;
use terrace_llvm::{DataLayout, FuncOp};

use crate::Opcode;

/// The body of the `llvm.func` `function`, if the optimizer may work on it: it is not `optimize_none`, no op in it has
/// regions, and its blocks have no tags and end in `llvm`'s plain branches and returns. Its module has the
/// [usual](DataLayout::is_usual) layout, which the passes take for granted.
pub fn body_of(ir: &Ir, function: Op) -> Option<Region> {
    let body = function.cast::<FuncOp>(ir).filter(|it| !it.optimize_none(ir))?.body(ir);
    let ends_plainly = |block: Block| {
        use Opcode::*;
        block.last_op(ir).is_some_and(|op| matches!(Opcode::of(ir, op), Br | CondBr | Switch | Return | Unreachable))
    };
    let is_flat = || {
        body.blocks(ir)
            .all(|block| block.ops(ir).all(|op| op.regions(ir).is_empty() && !op.is::<terrace_llvm::BlockTagOp>(ir)))
    };
    (!body.is_empty(ir) && body.blocks(ir).all(ends_plainly) && is_flat() && DataLayout::at(ir, function).is_usual())
        .then_some(body)
}

/// The blocks of a function, all of which can be reached.
pub struct Order {
    /// The blocks in reverse post-order, in which definitions precede their uses.
    pub order: Vec<Block>,
    positions: SideTable<Block, u32>,
}

impl Order {
    /// Erases the blocks of `body` that cannot be reached, and orders the others.
    pub fn new(ir: &mut Ir, body: Region) -> Self {
        let (order, mut positions) = (Cfg::new(ir, body).reverse_post_order(), SideTable::default());
        order.iter().zip(1..).for_each(|(&block, position)| positions.set(block, position));
        let unreachable: Vec<Block> = body.blocks(ir).filter(|&block| positions.get(block) == 0).collect();
        ir.erase_blocks(&unreachable);
        Self { order, positions }
    }

    /// Whether `a` comes before `b` in [`order`](Self::order).
    pub fn precedes(&self, a: Block, b: Block) -> bool {
        self.positions.get(a) < self.positions.get(b)
    }

    /// Whether an edge goes back to `block`, so that a cycle starts there.
    pub fn starts_cycle(&self, ir: &Ir, block: Block) -> bool {
        block.predecessors(ir).any(|from| !self.precedes(from, block))
    }
}

/// The [`Order`] of a function's blocks, to which it dereferences, and their dominators.
pub struct Flow {
    blocks: Order,
    /// The dominator tree.
    pub dominators: Dominators<Block>,
}

impl std::ops::Deref for Flow {
    type Target = Order;

    fn deref(&self) -> &Order {
        &self.blocks
    }
}

impl Flow {
    /// Erases the blocks of `body` that cannot be reached, and analyses the others.
    pub fn new(ir: &mut Ir, body: Region) -> Self {
        Self { blocks: Order::new(ir, body), dominators: Dominators::new(&Cfg::new(ir, body)) }
    }

    /// Whether each path to `b` passes `a`.
    pub fn dominates(&self, a: Block, b: Block) -> bool {
        a == b || self.dominators.dominates(a, b)
    }

    /// Whether the edge from `from` to `to` closes a natural loop.
    pub fn is_back_edge(&self, from: Block, to: Block) -> bool {
        !self.precedes(from, to) && self.dominates(to, from)
    }
}
