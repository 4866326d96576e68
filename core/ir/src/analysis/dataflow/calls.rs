//! The functions whose every call can be seen.

use foldhash::HashMap;

use crate::def::Trait;
use crate::interfaces::{CallOp, Callee, FunctionLikeOp};
use crate::{Ir, Op};

/// The *closed* functions in some op: those with a body that are hidden from outside and only ever called directly. An
/// analysis may follow values into and out of them, and a pass may change their signatures.
#[derive(Debug)]
pub struct KnownCallers {
    calls: HashMap<Op, Vec<CallOp>>,
}

impl KnownCallers {
    /// Finds the closed functions nested in `scope`.
    pub fn new(ir: &Ir, scope: Op) -> Self {
        let plain = |function: &FunctionLikeOp| {
            let body = function.definition(ir).filter(|body| body.args(ir).len() == function.parameter_types(ir).len());
            let known_exits = |body: crate::Region| {
                body.blocks(ir).filter_map(|block| block.last_op(ir)).all(|op| op.has(ir, Trait::Terminator))
            };
            **function != scope
                && function.is_hidden(ir, scope)
                && !function.is_variadic(ir)
                && body.is_some_and(known_exits)
        };
        let functions = scope.find_all::<FunctionLikeOp>(ir).into_iter().filter(plain);
        let mut calls: HashMap<Op, Vec<CallOp>> = functions.map(|function| (*function, Vec::new())).collect();
        let mut uses = Vec::new();
        if !calls.is_empty() {
            scope.walk(ir).for_each(|op| op.own_symbol_uses(ir, &mut uses));
        }
        for usage in uses {
            let Some(symbol) = ir.resolve_symbol(usage.user, usage.reference) else { continue };
            match usage.user.cast::<CallOp>(ir).filter(|call| call.callee(ir) == Callee::Symbol(usage.reference)) {
                Some(call) => calls.get_mut(&symbol).into_iter().for_each(|calls| calls.push(call)),
                None => drop(calls.remove(&symbol)),
            }
        }
        Self { calls }
    }

    /// All calls of `function`, in the order of the text, if it is closed.
    pub fn calls_of(&self, function: Op) -> Option<&[CallOp]> {
        self.calls.get(&function).map(Vec::as_slice)
    }

    /// `op` as a call, with its callee, if that is closed.
    pub(crate) fn closed_call(&self, ir: &Ir, op: Op) -> Option<(CallOp, FunctionLikeOp)> {
        let call = op.cast::<CallOp>(ir)?;
        Some((call, call.resolve(ir).filter(|callee| self.calls.contains_key(callee))?))
    }
}
