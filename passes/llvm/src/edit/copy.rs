//! Copying blocks within a function.

use terrace_ir::prelude::*;

use super::{Edge, terminator};
use crate::analysis::Loop;

/// Gives `edge` a copy of its target, with what it passes in place of the arguments, and gives the copy. No other block
/// may use the values of the target; see [`Variables::isolate`](super::Variables::isolate).
pub(crate) fn copy_onto_edge(ir: &mut Ir, edge: Edge) -> Block {
    let (original, mut mapping) = (edge.target(ir), Mapping::default());
    mapping.insert_all(original.args(ir).iter().copied(), edge.args(ir).iter().copied());
    let copy = block_before(ir, original);
    for op in original.ops(ir).collect::<Vec<_>>() {
        copy_op(ir, op, copy, &mut mapping);
    }
    edge.redirect(ir, copy, &[]);
    copy
}

/// Copies the blocks of `it` before its header, and gives the copies in the order of [`Loop::blocks`].
///
/// The edges to the header and out of the loop keep their targets. `mapping` learns the copy of each value. An argument
/// of the header that it names already is left out.
pub(crate) fn copy_iteration(ir: &mut Ir, it: &Loop, mapping: &mut Mapping) -> Vec<Block> {
    let copies: Vec<Block> = it.blocks.iter().map(|_| block_before(ir, it.header)).collect();
    let inner: foldhash::HashMap<Block, Block> =
        it.blocks.iter().copied().zip(copies.iter().copied()).skip(1).collect();
    for (&block, &copy) in it.blocks.iter().zip(&copies) {
        for arg in Values::from(block.args(ir)) {
            if block != it.header || mapping.get(arg).is_none() {
                mapping.insert(arg, ir.add_arg(copy, arg.ty(ir), arg.loc(ir)));
            }
        }
        for op in block.ops(ir).collect::<Vec<_>>() {
            copy_op(ir, op, copy, mapping);
        }
        for edge in Edge::out_of(ir, copy) {
            if let Some(&target) = inner.get(&edge.target(ir)) {
                ir.set_successor(terminator(ir, copy), edge.index, target);
            }
        }
    }
    copies
}

fn copy_op(ir: &mut Ir, op: Op, to: Block, mapping: &mut Mapping) {
    let copy = ir.clone_op(op, Point::End(to), mapping);
    forget_scopes(ir, copy);
}

/// Takes the alias scopes off `op`. They promise something of one iteration or call, which does not hold between copies.
pub(crate) fn forget_scopes(ir: &mut Ir, op: Op) {
    for name in ["alias_scopes", "noalias_scopes"] {
        if !op.has(ir, Trait::NoMemoryEffect) && op.attr(ir, name).is_some() {
            ir.set_attr(op, name, None);
        }
    }
}

fn block_before(ir: &mut Ir, next: Block) -> Block {
    let (block, region) = (ir.new_detached_block(next), next.parent_region(ir).expect("the block is in a function"));
    ir.move_block(block, region, Some(next));
    block
}
