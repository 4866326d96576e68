//! What a pass has beside the IR: cached analyses, and a place for its output.
//!
//! Invariant: a cached analysis is handed out only if nothing in its op has changed since it was computed, or since a
//! pass vouched for it. So a pass that forgets to say what it preserves loses time, never correctness.

use std::any::{Any, TypeId};
use std::sync::Arc;

use super::{Pipeline, RunOptions};
use crate::analysis::Dominance;
use crate::{Diagnostic, Ir, Op, Result};

/// Facts about an op and what it holds, which passes share through [`PassContext::analysis`].
pub trait Analysis: Send + Sync + 'static {
    /// Works the facts out.
    fn compute(ir: &Ir, op: Op) -> Self;
}

impl Analysis for Dominance {
    fn compute(ir: &Ir, op: Op) -> Self {
        Dominance::new(ir, op)
    }
}

/// What passes had to say, in the order of the passes and then of the ops.
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Emitted {
    /// Warnings and remarks.
    pub diagnostics: Vec<Diagnostic>,
    /// Reports, such as statistics.
    pub text: String,
}

impl Emitted {
    pub(super) fn append(&mut self, other: &mut Emitted) {
        self.diagnostics.append(&mut other.diagnostics);
        self.text.extend(other.text.drain(..));
    }
}

struct Cached {
    kind: TypeId,
    /// The fingerprint of the op for which it holds.
    valid_for: u64,
    preserved: bool,
    facts: Arc<dyn Any + Send + Sync>,
}

/// The services for a pass that runs on one op.
pub struct PassContext {
    op: Op,
    analyses: Vec<Cached>,
    pub(super) emitted: Emitted,
    pub(super) wants_remarks: bool,
}

impl PassContext {
    /// A context for running passes on `op` by hand.
    pub(crate) fn new(op: Op) -> Self {
        Self { op, analyses: Vec::new(), emitted: Emitted::default(), wants_remarks: false }
    }

    /// The analysis `A` of the op as it is now: the cached one if that still holds, or else a new one.
    pub fn analysis<A: Analysis>(&mut self, ir: &Ir) -> Arc<A> {
        let (kind, now) = (TypeId::of::<A>(), ir.fingerprint(self.op));
        self.analyses.retain(|cached| cached.kind != kind || cached.valid_for == now);
        let found = self.analyses.iter().find_map(|cached| cached.facts.clone().downcast().ok());
        found.unwrap_or_else(|| {
            let facts = Arc::new(A::compute(ir, self.op));
            self.analyses.push(Cached { kind, valid_for: now, preserved: false, facts: facts.clone() });
            facts
        })
    }

    /// Vouches that the cached analysis `A` will still hold when this pass ends.
    pub fn preserve<A: Analysis>(&mut self) {
        self.analyses.iter_mut().filter(|cached| cached.kind == TypeId::of::<A>()).for_each(|it| it.preserved = true);
    }

    /// Reports a warning or a remark. An error is returned instead.
    pub fn emit(&mut self, diagnostic: Diagnostic) {
        self.emitted.diagnostics.push(diagnostic);
    }

    /// Reports the remark that `describe` gives, if the driver [asks for remarks](super::Instrument::wants_remarks).
    pub fn remark(&mut self, describe: impl FnOnce() -> Diagnostic) {
        if self.wants_remarks {
            self.emit(describe());
        }
    }

    /// Adds text to the report that the driver shows.
    pub fn report(&mut self, text: &str) {
        self.emitted.text.push_str(text);
    }

    /// Runs `pipeline` on `op`, which is the op of this pass or is nested in it.
    pub fn run_pipeline(&mut self, ir: &mut Ir, op: Op, pipeline: &Pipeline) -> Result<()> {
        let options = RunOptions { verify_each: false, threads: false, instrument: None };
        pipeline.run_on(ir, op, &options, &mut self.emitted)
    }

    /// Drops the analyses that do not hold for the op as it is now, unless the pass has vouched for them.
    pub(super) fn settle(&mut self, ir: &Ir) {
        if self.analyses.is_empty() {
            return;
        }
        let now = ir.fingerprint(self.op);
        self.analyses.retain(|cached| cached.preserved || cached.valid_for == now);
        self.analyses.iter_mut().for_each(|cached| (cached.valid_for, cached.preserved) = (now, false));
    }
}
