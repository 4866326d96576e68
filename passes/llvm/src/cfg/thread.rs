//! Jump threading: an edge that decides the branch of the block that it leads to gets its own copy of that block.

use terrace_ir::prelude::*;

use super::taken_edge;
use crate::edit::{Edge, Variables, copy_onto_edge, terminator};
use crate::{Cast, Node, Opcode, Predicate, small_width, unsigned, wrap};

/// The most ops, beside the branch, that are copied for one edge.
const MAX_OPS: usize = 6;
/// The most edges that the branch may have, since each copy starts with all of them.
const MAX_EDGES: usize = 32;

/// Threads the edges into `block`, which starts no cycle.
pub(super) fn thread_jumps(ir: &mut Ir, variables: &mut Variables, block: Block) -> bool {
    if block.args(ir).is_empty() || !(2..=MAX_EDGES).contains(&block.successors(ir).len()) {
        return false;
    }
    let may_copy = |op: Op| {
        !matches!(Opcode::of(ir, op), Opcode::Alloca | Opcode::Call)
            && (op.has(ir, Trait::NoMemoryEffect) || Opcode::of(ir, op) != Opcode::Other)
    };
    if block.ops(ir).nth(MAX_OPS + 1).is_some() || !block.ops(ir).all(may_copy) {
        return false;
    }
    let branch = terminator(ir, block);
    let condition = branch.operand(ir, 0);
    // A block that only branches on its argument is best joined with each comparison that it is passed.
    let is_bare = block.first_op(ir) == Some(branch) && block.args(ir) == [condition] && condition.ty(ir) == Type::I1;
    let decided = Edge::into(ir, block).map(|edge| (edge, evaluate(ir, block, edge.args(ir), condition, 0)));
    let wanted =
        |&(edge, known): &(Edge, Option<i64>)| known.is_some() || is_bare && edge.from.successors(ir).len() == 1;
    let edges: Vec<(Edge, Option<i64>)> = decided.filter(wanted).filter(|it| it.0.from != block).collect();
    if edges.is_empty() {
        return false;
    }
    variables.isolate(ir, block);
    for (edge, known) in edges {
        let copy = copy_onto_edge(ir, edge);
        if let Some(number) = known {
            taken_edge(ir, copy, number).take_always(ir);
        }
    }
    true
}

/// The constant that `value` is when `block` is passed `args`.
fn evaluate(ir: &Ir, block: Block, args: &[Value], value: Value, depth: usize) -> Option<i64> {
    let node = Node::of(ir, value);
    if let Node::Int(number) = node {
        return Some(number);
    }
    if depth > MAX_OPS || value.parent_block(ir) != Some(block) {
        return None;
    }
    let (of, width) = (|value| evaluate(ir, block, args, value, depth + 1), small_width(ir, value)?);
    match (value.def(ir), node) {
        (ValueDef::Arg(_, position), _) => crate::int_constant(ir, args[position]),
        (_, Node::Binary(kind, lhs, rhs)) => kind.evaluate(of(lhs)?, of(rhs)?, width),
        (_, Node::Cast(Cast::ZExt, input)) => Some(unsigned(of(input)?, small_width(ir, input)?) as i64),
        (_, Node::Cast(_, input)) => Some(wrap(of(input)?, width)),
        (_, Node::Compare(predicate, lhs, rhs)) => Some(-i64::from(predicate.test(of(lhs)?, of(rhs)?))),
        _ => None,
    }
}
