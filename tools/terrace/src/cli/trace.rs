//! The flags that list rewrites, and that stop them after a number, to bisect for a bad one.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use terrace_ir::rewrite::{Declined, Rewrite, Watcher};
use terrace_ir::{Ir, Op, Type};

use super::failure::{Failure, log};
use super::flags::Arguments;

pub(super) struct Tracer {
    lists_applied: bool,
    lists_declined: bool,
    limit: Option<u64>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    /// The pass that is running, if its rewrites are watched.
    pass: Option<&'static str>,
    count: u64,
    /// The op that a conversion is at, which is gone once its pattern is known.
    converting: String,
}

/// Whether rewrites are numbered, for which they must come in one order.
pub(super) fn is_on(arguments: &Arguments) -> bool {
    arguments.text("trace-rewrites").or(arguments.text("rewrite-limit")).is_some()
}

impl Tracer {
    pub(super) fn new(arguments: &Arguments) -> Result<Option<Arc<Tracer>>, Failure> {
        let (lists_applied, lists_declined) = match arguments.text("trace-rewrites").as_deref() {
            None => (false, false),
            Some("") => (true, false),
            Some("all") => (true, true),
            Some(mode) => return Err(Failure::new(format!("`--trace-rewrites` expects all, found `{mode}`"))),
        };
        let limit = arguments.parsed("rewrite-limit", "a count")?;
        Ok(is_on(arguments).then(|| Arc::new(Tracer { lists_applied, lists_declined, limit, state: Mutex::default() })))
    }

    /// Watches the rewrites of `pass` from now on, or none.
    pub(super) fn enter(self: &Arc<Self>, ir: &Ir, pass: Option<&'static str>) {
        ir.watch_rewrites(self.clone());
        self.state().pass = pass;
    }

    fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl Watcher for Tracer {
    fn allows(&self, ir: &Ir, op: Op, rewrite: Rewrite) -> bool {
        let mut state = self.state();
        let Some(pass) = state.pass else { return true };
        if Some(state.count) == self.limit {
            return false;
        }
        state.count += 1;
        if self.lists_applied || Some(state.count) == self.limit {
            let name = if let Rewrite::Pattern(name) = rewrite { name } else { "fold" };
            log(&format!("rewrite {} in {pass}: {name} on {}\n", state.count, describe(ir, op)));
        }
        true
    }

    fn declined(&self, ir: &Ir, op: Op, name: &'static str, reason: Declined) {
        if let Some(pass) = self.state().pass.filter(|_| self.lists_declined) {
            log(&format!("declined in {pass}: {name} on {}: {reason}\n", describe(ir, op)));
        }
    }

    fn converting(&self, ir: &Ir, op: Op) {
        if self.lists_applied {
            self.state().converting = describe(ir, op);
        }
    }

    fn converted(&self, name: &'static str) {
        let state = self.state();
        if let Some(pass) = state.pass.filter(|_| self.lists_applied) {
            log(&format!("converted in {pass}: {name} on {}\n", state.converting));
        }
    }
}

/// The op is not printed, since the IR need not be valid in the middle of a pass.
fn describe(ir: &Ir, op: Op) -> String {
    let (operands, results): (Vec<_>, Vec<_>) = (op.operand_types(ir).collect(), op.result_types(ir).collect());
    let place = match op.loc(ir).place(ir) {
        Some((file, line, column)) => format!("{}:{line}:{column}", file.as_str(ir)),
        None => op.loc(ir).display(ir).to_string(),
    };
    format!("'{}' : {} at {place}", op.name(ir), Type::function(ir, &operands, &results).display(ir))
}
