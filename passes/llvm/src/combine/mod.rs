//! `llvm-combine`: local simplification, in one sweep over the blocks with definitions before their uses.
//!
//! A rule gives a value that can stand for an op's result. The ops that it builds are simplified at once, so nothing is
//! queued. No rule changes what an existing value means, which keeps the known bits right. A branch on a constant is
//! folded when the sweep meets it, and the blocks that are cut off count for nothing in the arguments of later ones.

mod address;
mod arithmetic;
mod bitwise;
mod bytes;
mod casts;
mod compare;
mod control;
mod floats;
mod memory;
mod select;

use foldhash::HashMap;
use terrace_ir::SideTable;
use terrace_ir::prelude::*;
use terrace_ir::rewrite::{erase_dead_values, erase_unreachable_blocks, fold_op};
use terrace_llvm::{self as llvm, IntPredicate, Overflow};

use crate::analysis::{Bits, Flow, KnownBits, body_of};
use crate::{Binary, Cast, Node, Opcode, int_constant, small_width};

/// How deep rules may call each other through the ops that they build.
const MAX_DEPTH: u32 = 8;

/// Folds constants, simplifies ops by algebra and known bits, brings addresses into one form, and erases dead code.
#[derive(Pass, Debug)]
#[pass(name = "llvm-combine", on = "llvm.func")]
#[non_exhaustive]
pub struct Combine;

impl Run for Combine {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        if let Some(body) = body_of(ir, function) {
            combine(ir, body);
        }
        Ok(())
    }
}

pub(crate) fn combine(ir: &mut Ir, body: Region) {
    let (flow, entry) = (Flow::new(ir, body), body.block(ir));
    let (constants, bits, orphans) = Default::default();
    let at = crate::edit::terminator(ir, entry);
    let mut combiner = Combiner { ir, entry, constants, last_constant: None, bits, at, depth: 0, orphans };
    let (mut is_dead, mut has_dead, mut ops) = (SideTable::<Block, bool>::default(), false, Vec::new());
    for &block in &flow.order {
        let is_live = |from: Block| !is_dead.get(from) && !flow.is_back_edge(from, block);
        if block != entry && !block.predecessors(combiner.ir).any(is_live) {
            is_dead.set(block, true);
            has_dead = true;
            continue;
        }
        combiner.block_args(&flow, &is_dead, block);
        ops.extend(block.ops(combiner.ir));
        ops.drain(..).for_each(|op| combiner.visit(op));
    }
    if has_dead {
        erase_unreachable_blocks(ir, body);
    }
    erase_dead_values(ir, body);
}

struct Combiner<'a, 'c> {
    ir: &'a mut Ir<'c>,
    entry: Block,
    /// The one op of each constant. They are at the start of the function, and stay until the sweep ends.
    constants: HashMap<(Attr, Type), Value>,
    last_constant: Option<Op>,
    bits: KnownBits,
    /// The op that is being simplified, before which new ones go.
    at: Op,
    depth: u32,
    /// Values that have lost a use. They are erased between ops, when no rule holds them.
    orphans: Vec<Value>,
}

impl<'c> Combiner<'_, 'c> {
    fn visit(&mut self, op: Op) {
        if op.is_erased(self.ir) {
            return;
        }
        self.at = op;
        match Opcode::of(self.ir, op) {
            opcode if opcode.is_constant() => self.pool(op),
            Opcode::Br | Opcode::Return | Opcode::Store => {}
            Opcode::CondBr | Opcode::Switch => self.branch(op),
            Opcode::Call => self.call(op),
            Opcode::Copy | Opcode::Fill => self.block_operation(op),
            _ => match self.simplify(op) {
                Some(value) => self.replace(op, value),
                None => self.fold(op),
            },
        }
        while let Some(value) = self.orphans.pop() {
            let op = Some(value).filter(|it| !it.is_erased(self.ir) && it.is_unused(self.ir));
            let op = op.and_then(|it| it.defining_op(self.ir)).filter(|&op| !Opcode::of(self.ir, op).is_constant());
            if let Some(op) = op.filter(|op| op.has(self.ir, Trait::NoMemoryEffect) && op.is_unused(self.ir)) {
                self.erase(op);
            }
        }
    }

    /// Applies the dialect's own folds, which also cover vectors, aggregates and wide integers.
    fn fold(&mut self, op: Op) {
        let has_rules = matches!(Opcode::of(self.ir, op), Opcode::Binary(_) | Opcode::Cast(_) | Opcode::Gep)
            && !op.result_at(self.ir, 0).ty(self.ir).is_vector(self.ir)
            && op.operand(self.ir, 0).ty(self.ir).int_width(self.ir).is_none_or(|width| width <= 64);
        while !has_rules && fold_op(self.ir, op) && !op.is_erased(self.ir) {}
    }

    fn simplify(&mut self, op: Op) -> Option<Value> {
        let result = op.results(self.ir).get(0)?;
        let simpler = match Node::of(self.ir, result) {
            Node::Binary(kind, lhs, rhs) => self.simplify_binary(result, kind, lhs, rhs),
            Node::Cast(kind, input) => self.simplify_cast(result, kind, input),
            Node::Compare(predicate, lhs, rhs) => self.simplify_compare(predicate, lhs, rhs),
            Node::Select(condition, if_true, if_false) => self.simplify_select(condition, if_true, if_false),
            _ => match Opcode::of(self.ir, op) {
                Opcode::Gep => self.simplify_gep(op.cast(self.ir)?),
                Opcode::Load => self.constant_load(op),
                _ if op.is::<llvm::ExpectOp>(self.ir) => Some(self.expectation(op)),
                _ => self.simplify_float(op),
            },
        };
        simpler.filter(|&value| value != result)
    }

    fn replace(&mut self, op: Op, value: Value) {
        self.ir.replace_all_uses(op.result_at(self.ir, 0), value);
        self.erase(op);
    }

    fn erase(&mut self, op: Op) {
        self.orphans.extend(op.operands(self.ir));
        self.ir.erase_op(op);
    }

    /// Builds an op with one result, and gives what that simplifies to.
    fn make(&mut self, build: impl FnOnce(&mut Builder<'_, 'c>) -> Value) -> Value {
        let value = build(&mut Builder::before(self.ir, self.at));
        let op = value.defining_op(self.ir).expect("an op has been built");
        if self.depth == MAX_DEPTH {
            return value;
        }
        let outer = std::mem::replace(&mut self.at, op);
        self.depth += 1;
        let simpler = self.simplify(op);
        (self.at, self.depth) = (outer, self.depth - 1);
        simpler.inspect(|_| self.erase(op)).unwrap_or(value)
    }

    fn binary(&mut self, kind: Binary, lhs: Value, rhs: Value) -> Value {
        self.flagged(kind, lhs, rhs, Flags::NONE)
    }

    fn flagged(&mut self, kind: Binary, lhs: Value, rhs: Value, flags: Flags<Overflow>) -> Value {
        self.make(|b| kind.build(b, lhs, rhs, flags))
    }

    fn with_int(&mut self, kind: Binary, lhs: Value, rhs: i64, flags: Flags<Overflow>) -> Value {
        let rhs = self.int_like(lhs, rhs);
        self.flagged(kind, lhs, rhs, flags)
    }

    /// `input` as a `to`: cut, or extended by `extension`.
    fn resize(&mut self, extension: Cast, input: Value, to: Type) -> Value {
        match input.ty(self.ir).int_width(self.ir).cmp(&to.int_width(self.ir)) {
            std::cmp::Ordering::Equal => input,
            std::cmp::Ordering::Less => self.make(|b| extension.build(b, input, to, Flags::NONE)),
            std::cmp::Ordering::Greater => self.make(|b| Cast::Trunc.build(b, input, to, Flags::NONE)),
        }
    }

    fn compare(&mut self, predicate: IntPredicate, lhs: Value, rhs: Value) -> Value {
        self.make(|b| llvm::icmp(b, predicate, lhs, rhs))
    }

    fn not(&mut self, value: Value) -> Value {
        self.with_int(Binary::Xor, value, -1, Flags::NONE)
    }

    fn node(&self, value: Value) -> Node {
        Node::of(self.ir, value)
    }

    /// How `value` is computed, if its one user is all that keeps it.
    fn sole_node(&self, value: Value) -> Node {
        let mut users =
            value.users(self.ir).filter(|&user| !user.is_unused(self.ir) || user.results(self.ir).is_empty());
        if users.nth(1).is_none() { self.node(value) } else { Node::Other }
    }

    /// The parts of `value`, if it is an op whose right operand is a constant.
    fn with_constant(&self, value: Value) -> Option<(Binary, Value, i64)> {
        let Node::Binary(kind, lhs, rhs) = self.node(value) else { return None };
        Some((kind, lhs, int_constant(self.ir, rhs)?))
    }

    fn bits(&mut self, value: Value) -> Option<Bits> {
        self.bits.of(self.ir, value)
    }

    fn width(&self, value: Value) -> Option<u32> {
        small_width(self.ir, value)
    }

    fn int(&mut self, ty: Type, number: i64) -> Value {
        self.constant(Attr::int(self.ir, ty, number), ty)
    }

    fn int_like(&mut self, model: Value, number: i64) -> Value {
        self.int(model.ty(self.ir), number)
    }

    fn truth(&mut self, holds: bool) -> Value {
        self.constant(Attr::bool(holds), Type::I1)
    }

    fn constant(&mut self, attr: Attr, ty: Type) -> Value {
        if let Some(&value) = self.constants.get(&(attr, ty)) {
            return value;
        }
        let (point, loc) = (self.pool_end(), self.at.loc(self.ir));
        let value = llvm::constant(&mut Builder::new(self.ir, point, loc), attr, ty);
        self.last_constant = value.defining_op(self.ir);
        self.constants.insert((attr, ty), value);
        value
    }

    fn pool_end(&self) -> Point {
        self.last_constant.map_or_else(|| Point::start(self.ir, self.entry), |op| Point::after(self.ir, op))
    }

    fn pool(&mut self, op: Op) {
        let value = op.result_at(self.ir, 0);
        let ty = value.ty(self.ir);
        let attr = int_constant(self.ir, value).map(|number| Attr::int(self.ir, ty, number));
        let Some(attr) = attr.or_else(|| value.constant(self.ir)) else { return };
        let first = *self.constants.entry((attr, ty)).or_insert(value);
        if first != value {
            return self.replace(op, first);
        }
        let point = self.pool_end();
        if point != Point::Before(op) {
            self.ir.move_op(op, point);
        }
        self.last_constant = Some(op);
    }
}
