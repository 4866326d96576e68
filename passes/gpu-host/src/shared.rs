//! Finds the memrefs that may view a buffer that the device uses.
//!
//! Two memrefs are linked if one may be made from the other, in either direction and whatever the order of the ops. All
//! that are linked to an operand of a `gpu` op are *shared*. The others need no notice, and cost what they do on the CPU.

use foldhash::{HashMap, HashSet};
use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use crate::host::{is_buffer, is_gpu_op};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Node {
    Value(Value),
    /// All that an op passes on.
    Op(Op),
    /// A result of a function.
    Returned(Op, usize),
    Global(Name),
    /// All that is passed through function pointers.
    Indirect,
    Device,
}

struct Links<'a, 'c> {
    ir: &'a Ir<'c>,
    edges: HashMap<Node, Vec<Node>>,
}

/// The shared memrefs among the operands, results and block arguments of `ops`.
pub(crate) fn shared_memrefs(ir: &Ir, ops: &[Op]) -> HashSet<Value> {
    let mut links = Links { ir, edges: HashMap::default() };
    ops.iter().for_each(|&op| links.add(op));
    let (mut shared, mut pending) = (HashSet::default(), vec![Node::Device]);
    while let Some(node) = pending.pop() {
        pending.extend(links.edges.remove(&node).into_iter().flatten());
        if let Node::Value(value) = node {
            shared.insert(value);
        }
    }
    shared
}

impl Links<'_, '_> {
    fn join(&mut self, a: Node, b: Node) {
        self.edges.entry(a).or_default().push(b);
        self.edges.entry(b).or_default().push(a);
    }

    fn link(&mut self, node: Node, values: impl IntoIterator<Item = Value>) {
        let ir = self.ir;
        values.into_iter().filter(|it| is_buffer(ir, it.ty(ir))).for_each(|value| self.join(node, Node::Value(value)));
    }

    fn add(&mut self, op: Op) {
        let ir = self.ir;
        let (operands, results) = (op.operands(ir).iter().copied(), op.results(ir).iter());
        let call = op.cast::<CallOp>(ir).map(|call| (call, call.resolve(ir)));
        if is_gpu_op(ir, op) {
            self.link(Node::Device, operands.chain(results));
        } else if let Some((call, Some(callee))) = call
            && let Some(body) = callee.definition(ir)
        {
            for (&argument, &parameter) in call.arguments(ir).iter().zip(body.args(ir)) {
                self.link(Node::Value(parameter), [argument]);
            }
            results.zip(0..).for_each(|(result, position)| self.link(Node::Returned(*callee, position), [result]));
        } else if let Some((_, None)) = call {
            self.link(Node::Indirect, operands.chain(results));
        } else if let Some(constant) = op.cast::<func::ConstantOp>(ir) {
            let function = ir.lookup_symbol(op, constant.value(ir)).and_then(|it| it.cast::<FunctionLikeOp>(ir));
            let Some((function, body)) = function.and_then(|it| Some((it, it.definition(ir)?))) else { return };
            self.link(Node::Indirect, body.args(ir).iter().copied());
            (0..function.return_types(ir).len())
                .for_each(|it| self.join(Node::Indirect, Node::Returned(*function, it)));
        } else if let Some(global) = op.cast::<memref::GetGlobalOp>(ir) {
            self.link(Node::Global(global.symbol(ir)), results);
        } else if !op.successors(ir).is_empty() {
            let passed = op.successors(ir).iter().flat_map(|block| block.args(ir)).copied();
            self.link(Node::Op(op), operands.chain(passed));
        } else if let Some(parent) = op.parent(ir).filter(|_| op.has(ir, Trait::Terminator)) {
            let is_return = parent.is::<FunctionLikeOp>(ir);
            for (value, position) in operands.zip(0..) {
                self.link(if is_return { Node::Returned(parent, position) } else { Node::Op(parent) }, [value]);
            }
        } else if !op.is::<FunctionLikeOp>(ir) {
            // Operands that are only read or written are linked to each other too, so a copy has two shared ends or none.
            let inner = op.regions(ir).iter().filter_map(|region| region.entry(ir)).flat_map(|block| block.args(ir));
            self.link(Node::Op(op), operands.chain(results).chain(inner.copied()));
        }
    }
}
