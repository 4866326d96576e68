//! The edges between blocks, and the values that they pass.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// The op that ends `block`, which is in a function that the optimizer [works on](crate::analysis::body_of).
pub fn terminator(ir: &Ir, block: Block) -> Op {
    block.last_op(ir).expect("the block has a terminator")
}

/// One way from a block to another. Two blocks may be joined by several, which pass different values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edge {
    /// Where it starts.
    pub from: Block,
    /// Its position among the successors. For `llvm.cond_br`, 0 is taken if the condition holds.
    pub index: usize,
}

impl Edge {
    /// The edges that end at `block`.
    pub fn into(ir: &Ir, block: Block) -> impl Iterator<Item = Self> {
        block.incoming_edges(ir).filter_map(|(op, index)| Some(Self { from: op.parent_block(ir)?, index }))
    }

    /// The edges that start at `from`.
    pub fn out_of(ir: &Ir, from: Block) -> impl Iterator<Item = Self> + use<> {
        (0..from.successors(ir).len()).map(move |index| Self { from, index })
    }

    /// The edge that ends at `block`, if there is just one.
    pub fn only_into(ir: &Ir, block: Block) -> Option<Self> {
        Self::into(ir, block).next().filter(|_| block.incoming_edges(ir).len() == 1)
    }

    /// The op that takes it.
    pub fn branch(self, ir: &Ir) -> BranchOp {
        terminator(ir, self.from).cast(ir).expect("an edge starts at a branch")
    }

    /// Where it ends.
    pub fn target(self, ir: &Ir) -> Block {
        self.from.successors(ir)[self.index]
    }

    /// What it passes.
    pub fn args<'a>(self, ir: &'a Ir) -> &'a [Value] {
        let branch = terminator(ir, self.from);
        match branch.operands(ir) {
            all if branch.is::<llvm::BrOp>(ir) => all,
            [_] => &[],
            _ => self.branch(ir).successor_operands(ir, self.index),
        }
    }

    /// Lets it end at `target`, and pass `args`.
    pub fn redirect(self, ir: &mut Ir, target: Block, args: &[Value]) {
        let branch = self.branch(ir);
        if self.args(ir) != args {
            branch.set_successor_operands(ir, self.index, args);
        }
        ir.set_successor(*branch, self.index, target);
    }

    /// Lets it pass `value` too, for an argument that is added to its target.
    pub fn pass(self, ir: &mut Ir, value: Value) {
        let args = [self.args(ir), &[value]].concat();
        self.branch(ir).set_successor_operands(ir, self.index, &args);
    }

    /// Replaces the branch by a `llvm.br` along this edge.
    pub fn take_always(self, ir: &mut Ir) {
        let (target, args) = (self.target(ir), Values::from(self.args(ir)));
        jump(ir, self.from, target, &args);
    }
}

/// Replaces the terminator of `from` by a `llvm.br` to `target`.
pub(crate) fn jump(ir: &mut Ir, from: Block, target: Block, args: &[Value]) {
    let old = terminator(ir, from);
    llvm::br(&mut Builder::before(ir, old), target, args);
    ir.erase_op(old);
}

/// Leads `edges`, which end at one block, through a new block just before that, and gives the edge from the new block.
pub(crate) fn merge_edges(ir: &mut Ir, edges: &[Edge]) -> Edge {
    let (target, loc) = (edges[0].target(ir), edges[0].branch(ir).loc(ir));
    let region = target.parent_region(ir).expect("the block is in a function");
    let from = ir.new_block(region, &[], loc);
    ir.move_block(from, region, Some(target));
    let args: Values = if let [edge] = edges {
        let args = edge.args(ir).into();
        edge.redirect(ir, from, &[]);
        args
    } else {
        edges.iter().for_each(|edge| ir.set_successor(terminator(ir, edge.from), edge.index, from));
        Values::from(target.args(ir)).into_iter().map(|arg| ir.add_arg(from, arg.ty(ir), arg.loc(ir))).collect()
    };
    llvm::br(&mut Builder::new(ir, Point::End(from), loc), target, &args);
    Edge { from, index: 0 }
}

/// Moves the ops of the block that `from` jumps to into `from`, if nothing else leads there. Tells whether it did.
pub(crate) fn absorb_successor(ir: &mut Ir, from: Block) -> bool {
    let &[next] = from.successors(ir) else { return false };
    if next == from || next.incoming_edges(ir).len() != 1 {
        return false;
    }
    let (branch, args) = (terminator(ir, from), Values::from(Edge { from, index: 0 }.args(ir)));
    // Only in a cycle that can no longer be reached is a block passed its own arguments.
    if args.iter().any(|arg| arg.parent_block(ir) == Some(next)) {
        return false;
    }
    ir.erase_op(branch);
    ir.inline_block(next, Point::End(from), &args);
    true
}

/// Erases the arguments of `block` that `is_dropped` marks, which are unused, and what is passed to them.
pub(crate) fn drop_args(ir: &mut Ir, block: Block, is_dropped: &[bool]) {
    let dropped: foldhash::HashSet<Value> =
        block.args(ir).iter().zip(is_dropped).filter_map(|(&arg, &it)| it.then_some(arg)).collect();
    terrace_ir::rewrite::stop_passing(ir, &[block], |arg| dropped.contains(&arg));
    ir.erase_args(block, |position| is_dropped[position]);
}
