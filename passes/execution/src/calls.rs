//! What the functions of a module do through their callees.

use foldhash::{HashMap, HashSet};
use terrace_func as func;
use terrace_ir::prelude::*;

/// The functions that `module` itself defines.
pub(crate) fn definitions(ir: &Ir, module: Op) -> Vec<func::FuncOp> {
    let functions = module.region_at(ir, 0).ops(ir).filter_map(|op| op.cast::<func::FuncOp>(ir));
    functions.filter(|function| !function.is_declaration(ir)).collect()
}

/// The function that `op` calls, if it is a call and that function has a body.
pub(crate) fn defined_callee(ir: &Ir, op: Op) -> Option<Op> {
    op.cast::<CallOp>(ir)?.resolve(ir).filter(|callee| callee.definition(ir).is_some()).map(|callee| *callee)
}

/// The ops that pass a test, and the calls that may come to run such an op.
pub struct Reaching {
    test: fn(&Ir, Op) -> bool,
    functions: HashSet<Op>,
}

impl Reaching {
    /// Finds the functions of `module` that may run an op that passes `test`.
    pub fn new(ir: &Ir, module: Op, test: fn(&Ir, Op) -> bool) -> Self {
        let (mut callers, mut pending) = (HashMap::<Op, Vec<Op>>::default(), Vec::new());
        for function in module.find_all::<FunctionLikeOp>(ir) {
            for op in function.walk(ir).skip(1) {
                if let Some(callee) = defined_callee(ir, op) {
                    callers.entry(callee).or_default().push(*function);
                } else if pending.last() != Some(&*function) && test(ir, op) {
                    pending.push(*function);
                }
            }
        }
        let mut functions = HashSet::default();
        while let Some(function) = pending.pop() {
            functions.insert(function);
            pending.extend(callers.remove(&function).into_iter().flatten());
        }
        Self { test, functions }
    }

    /// Whether running the regions of `op` may run an op that passes the test.
    pub(crate) fn is_inside(&self, ir: &Ir, op: Op) -> bool {
        op.walk(ir).skip(1).any(|inner| self.includes(ir, inner))
    }

    /// Whether `op` passes the test, or calls a function that may run an op that does.
    pub fn includes(&self, ir: &Ir, op: Op) -> bool {
        match defined_callee(ir, op) {
            Some(callee) => self.functions.contains(&callee),
            None => (self.test)(ir, op),
        }
    }
}
