//! Delays vector loads, broadcasts and the steps of counters until their first use.
//!
//! A kernel that fills the registers with accumulators has room for one broadcast at a time, in whatever order its
//! text makes them. A counter that is stepped after its last other use can stay in its register. No load moves across
//! an effect, and nothing moves out of its block.

use super::{Alu, Class, Function, Op, Value};

/// Reorders the nodes of every block, and numbers the epochs anew for the blocks that have been merged.
pub(crate) fn schedule(function: &mut Function) {
    let mut scheduler = Scheduler {
        waiting: vec![false; function.nodes.len()],
        delayed: Vec::new(),
        steps: Vec::new(),
        body: Vec::new(),
    };
    let mut epoch = 0;
    for block in 0..function.blocks.len() {
        for &value in &function.blocks[block].body {
            scheduler.visit(function, value);
        }
        scheduler.flush(function);
        std::mem::take(&mut scheduler.steps).into_iter().for_each(|step| scheduler.release(function, step));
        epoch += 1;
        for value in &scheduler.body {
            let node = &mut function.nodes[value.index()];
            node.epoch = epoch;
            epoch += u32::from(node.op.is_barrier());
        }
        (function.blocks[block].body, function.blocks[block].epoch) = (std::mem::take(&mut scheduler.body), epoch);
    }
}

struct Scheduler {
    waiting: Vec<bool>,
    delayed: Vec<Value>,
    steps: Vec<Value>,
    body: Vec<Value>,
}

/// Whether `value` adds a small constant to a parameter.
fn is_step(function: &Function, value: Value) -> bool {
    let node = &function[value];
    let is_small =
        |step: u64| i16::try_from(if node.part.bytes == 8 { step as i64 } else { (step as i32).into() }).is_ok();
    node.op == Op::Alu(Alu::Add)
        && function[node.args[0]].op == Op::Param
        && function.as_int(node.args[1]).is_some_and(is_small)
}

impl Scheduler {
    fn visit(&mut self, function: &Function, value: Value) {
        let node = &function[value];
        let is_load = |value| function[value].op == Op::Load { volatile: false };
        let is_broadcast = matches!(node.op, Op::Simd(simd, _) if simd.is_broadcast());
        // A broadcast and its load wait together. No longer chain forms, so `release` recurses only once.
        if !(is_broadcast && is_load(node.args[0])) {
            // An address absorbs a step, and so reads only the parameter.
            let is_access = matches!(node.op, Op::Load { .. } | Op::Store);
            let absorbs = is_access && function[node.args[0]].part.bytes == 8 && is_step(function, node.args[0]);
            node.args[usize::from(absorbs)..].iter().for_each(|&arg| self.release(function, arg));
        }
        if is_step(function, value) {
            self.waiting[value.index()] = true;
            self.steps.push(value);
            return;
        }
        if is_broadcast || (is_load(value) && node.part.class == Class::Vector) {
            self.waiting[value.index()] = true;
            self.delayed.push(value);
            return;
        }
        if node.op.is_barrier() {
            self.flush(function);
        }
        self.body.push(value);
    }

    fn release(&mut self, function: &Function, value: Value) {
        if std::mem::take(&mut self.waiting[value.index()]) {
            let node = &function[value];
            if !(matches!(node.op, Op::Load { .. }) && is_step(function, node.args[0])) {
                self.release(function, node.args[0]);
            }
            self.body.push(value);
        }
    }

    fn flush(&mut self, function: &Function) {
        for value in std::mem::take(&mut self.delayed) {
            self.release(function, value);
        }
    }
}
