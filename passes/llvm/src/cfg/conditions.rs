//! Joining tests of one value, as in `c == ' ' || c == '\n'`, into one branch.
//!
//! Each is hard to predict alone. As they compare one value with constants, the second is poison only if the first is.

use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, CondBrOp};

use crate::edit::{Edge, terminator};
use crate::{Binary, Node, int_constant};

/// How many tests are looked through for the value.
const MAX_DEPTH: u32 = 6;
/// The most ops of the second test.
const MAX_OPS: usize = 6;

/// The value that `condition` is a function of, if it only compares that with constants.
fn subject(ir: &Ir, condition: Value, depth: u32) -> Option<Value> {
    match Node::of(ir, condition) {
        _ if depth > MAX_DEPTH => None,
        Node::Compare(_, value, bound) => int_constant(ir, bound).map(|_| value),
        Node::Binary(Binary::Xor, inner, ones) if int_constant(ir, ones).is_some() => subject(ir, inner, depth + 1),
        Node::Binary(Binary::And | Binary::Or, a, b) => {
            subject(ir, b, depth + 1).filter(|&value| subject(ir, a, depth + 1) == Some(value))
        }
        _ => None,
    }
}

/// Lets `from` also do the test of a block that only it leads to, if both tests share an outcome.
pub(super) fn join_tests(ir: &mut Ir, from: Block) -> bool {
    let plain = |block| terminator(ir, block).cast::<CondBrOp>(ir).filter(|it| it.branch_weights(ir).is_none());
    let Some((first, value)) = plain(from).and_then(|it| Some((it, subject(ir, it.condition(ir), 0)?))) else {
        return false;
    };
    let find = |onward: Edge| {
        let (shared, next) = (Edge { index: 1 - onward.index, ..onward }, onward.target(ir));
        let second =
            plain(next).filter(|_| next != from && next.incoming_edges(ir).len() == 1 && next.args(ir).is_empty())?;
        let is_test = |op: Op| {
            op == *second
                || op
                    .results(ir)
                    .get(0)
                    .is_some_and(|it| subject(ir, it, 0) == Some(value) || int_constant(ir, it).is_some())
        };
        let is_short = next.ops(ir).nth(MAX_OPS).is_none() && next.ops(ir).all(is_test);
        let same =
            Edge::out_of(ir, next).find(|it| it.target(ir) == shared.target(ir) && it.args(ir) == shared.args(ir))?;
        (is_short && subject(ir, second.condition(ir), 0) == Some(value)).then_some((shared, second, same))
    };
    let Some((shared, second, same)) = Edge::out_of(ir, from).find_map(find) else { return false };
    let (mut earlier, later) = (first.condition(ir), second.condition(ir));
    ir.erase_op(*first);
    ir.inline_block(same.from, Point::End(from), &[]);
    let b = &mut Builder::before(ir, *second);
    if shared.index != same.index {
        earlier = llvm::xor(b, earlier, true);
    }
    let both = if same.index == 0 { Binary::Or } else { Binary::And }.build(b, earlier, later, Flags::NONE);
    ir.set_operand(*second, 0, both);
    true
}
