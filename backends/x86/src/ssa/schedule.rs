//! Delays vector loads and broadcasts until their first use.
//!
//! A kernel that fills the registers with accumulators has room for one broadcast at a time, in whatever order its
//! text makes them. Nothing moves across an effect or out of its block.

use super::{Class, Function, Op, Value};

/// Reorders the nodes of every block.
pub(crate) fn schedule(function: &mut Function) {
    let mut scheduler = Scheduler { waiting: vec![false; function.nodes.len()], delayed: Vec::new(), body: Vec::new() };
    for block in 0..function.blocks.len() {
        for &value in &function.blocks[block].body {
            scheduler.visit(function, value);
        }
        scheduler.flush(function);
        function.blocks[block].body = std::mem::take(&mut scheduler.body);
    }
}

struct Scheduler {
    waiting: Vec<bool>,
    delayed: Vec<Value>,
    body: Vec<Value>,
}

impl Scheduler {
    fn visit(&mut self, function: &Function, value: Value) {
        let node = &function[value];
        let is_load = |value| function[value].op == Op::Load { volatile: false };
        let is_broadcast = matches!(node.op, Op::Simd(simd, _) if simd.is_broadcast());
        // A broadcast and its load wait together. No longer chain forms, so `release` recurses only once.
        if !(is_broadcast && is_load(node.args[0])) {
            node.args.iter().for_each(|&arg| self.release(function, arg));
        }
        if is_broadcast || (is_load(value) && node.part.class == Class::Vector) {
            self.waiting[value.index()] = true;
            self.delayed.push(value);
            return;
        }
        if node.op.has_effect() && !matches!(node.op, Op::Prefetch(_)) {
            self.flush(function);
        }
        self.body.push(value);
    }

    fn release(&mut self, function: &Function, value: Value) {
        if std::mem::take(&mut self.waiting[value.index()]) {
            self.release(function, function[value].args[0]);
            self.body.push(value);
        }
    }

    fn flush(&mut self, function: &Function) {
        for value in std::mem::take(&mut self.delayed) {
            self.release(function, value);
        }
    }
}
