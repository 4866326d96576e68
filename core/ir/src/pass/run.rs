//! Running a pipeline.
//!
//! Each pass runs on all its ops before the next pass starts. Ops other than the outermost are always lent to workers,
//! with one thread as with many, and all that comes back is merged in the order of the IR. So the outcome does not
//! depend on the number of threads, and between two passes the IR is whole: it can be verified and printed.

use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::pipeline::Step;
use super::{Emitted, Pass, PassContext, Pipeline};
use crate::def::Trait;
use crate::verify::verify_changes;
use crate::{Diagnostic, Ir, Op, Result, ensure};

/// Below this many ops, waking threads costs more than it saves.
pub(super) const PARALLEL_FROM: usize = 1_000;

/// How to run a pipeline.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct RunOptions<'a> {
    /// Whether to verify, after each pass, what it has changed.
    pub verify_each: bool,
    /// Whether a pass may run on several ops at once, in rayon's current pool. A pass may use that pool itself anyway.
    pub threads: bool,
    /// What watches the passes.
    pub instrument: Option<&'a dyn Instrument>,
}

impl<'a> RunOptions<'a> {
    __setters! {
        with_verify_each(verify_each: bool),
        with_threads(threads: bool),
        with_instrument(instrument: Option<&'a dyn Instrument>),
    }
}

impl Default for RunOptions<'_> {
    fn default() -> Self {
        Self { verify_each: true, threads: true, instrument: None }
    }
}

/// Watches passes, to print the IR or to time them.
///
/// All calls come from the thread that runs the pipeline, while the whole IR can be read: `before` for each op of a
/// pass, and once the pass has run on all of them, `after` for each.
pub trait Instrument {
    /// `pass` is about to run on `op`.
    fn before(&self, _pass: &dyn Pass, _ir: &Ir, _op: Op) {}

    /// `pass` has run on `op`.
    fn after(&self, _pass: &dyn Pass, _ir: &Ir, _op: Op, _outcome: &Outcome) {}

    /// Whether passes are to [say](PassContext::remark) what they did, and why they declined.
    fn wants_remarks(&self) -> bool {
        false
    }
}

/// How a pass fared on one op.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Outcome {
    /// Whether it edited anything.
    pub changed: bool,
    /// Whether it returned an error, or left IR that does not verify.
    pub failed: bool,
    /// How long it took.
    pub elapsed: Duration,
}

impl Pipeline {
    /// Runs the pipeline on the outermost op of `ir`, which is valid.
    ///
    /// # Errors
    /// If the pipeline is for another op, a pass fails, or with `verify_each` a pass leaves invalid IR. The IR is then only
    /// good for printing.
    ///
    /// # Panics
    /// A pass may if the IR was not valid.
    pub fn run(&self, ir: &mut Ir, options: &RunOptions, emitted: &mut Emitted) -> Result<()> {
        self.run_on(ir, ir.root(), options, emitted)
    }

    pub(super) fn run_on(&self, ir: &mut Ir, root: Op, options: &RunOptions, emitted: &mut Emitted) -> Result<()> {
        if !self.may_start_on(root.name(ir)) {
            let message = format!("can't run '{}' pass manager on '{}' op", self.anchor(), root.name(ir));
            return Err(Diagnostic::error(root.loc(ir), message));
        }
        let verified = (options.verify_each && !self.is_empty()).then(|| Snapshot::of(ir, root));
        Runner { root, options, emitted, contexts: HashMap::default(), verified }.run_steps(ir, self, &[root])
    }
}

struct Runner<'a> {
    root: Op,
    options: &'a RunOptions<'a>,
    emitted: &'a mut Emitted,
    /// The analyses of each op that a pass has run on.
    contexts: HashMap<Op, PassContext>,
    /// The state in which the IR was last found valid.
    verified: Option<Snapshot>,
}

/// One pass on one op.
struct Job {
    op: Op,
    cx: PassContext,
    /// Only if something watches the passes.
    outcome: Option<Outcome>,
    result: Result<()>,
}

impl Job {
    fn run(&mut self, pass: &dyn Pass, ir: &mut Ir) {
        let before = self.outcome.map(|_| (ir.fingerprint(self.op), Instant::now()));
        self.cx.settle(ir);
        self.result = pass.run(ir, self.op, &mut self.cx);
        self.cx.settle(ir);
        self.outcome = before.map(|(before, start)| Outcome {
            changed: before != ir.fingerprint(self.op),
            failed: self.result.is_err(),
            elapsed: start.elapsed(),
        });
    }
}

impl Runner<'_> {
    fn run_steps(&mut self, ir: &mut Ir, pipeline: &Pipeline, ops: &[Op]) -> Result<()> {
        for step in &pipeline.steps {
            match step {
                Step::Pass(pass) => self.run_pass(ir, &**pass, ops)?,
                Step::Nested(nested) => {
                    let members = ops.iter().flat_map(|op| op.regions(ir)).flat_map(|region| region.ops(ir));
                    let chosen: Vec<Op> = members.filter(|op| nested.is_for(op.def(ir))).collect();
                    for &op in &chosen {
                        let isolated = op.has(ir, Trait::IsolatedFromAbove) && ir.can_lend(op);
                        ensure!(
                            ir,
                            op,
                            isolated,
                            "trying to schedule a pass on an operation not marked as 'IsolatedFromAbove'"
                        );
                    }
                    self.run_steps(ir, nested, &chosen)?;
                }
            }
        }
        Ok(())
    }

    fn run_pass(&mut self, ir: &mut Ir, pass: &dyn Pass, ops: &[Op]) -> Result<()> {
        let name = pass.def().name;
        let mut jobs = Vec::with_capacity(ops.len());
        for &op in ops {
            let fits = pass.def().anchor.accepts(op.def(ir));
            ensure!(ir, op, fits, "trying to schedule the pass '{name}' on an unsupported operation");
            if let Some(instrument) = self.options.instrument {
                instrument.before(pass, ir, op);
            }
            let mut cx = self.contexts.remove(&op).unwrap_or_else(|| PassContext::new(op));
            cx.wants_remarks = self.options.instrument.is_some_and(Instrument::wants_remarks);
            let outcome =
                self.options.instrument.map(|_| Outcome { changed: false, failed: false, elapsed: Duration::ZERO });
            jobs.push(Job { op, cx, outcome, result: Ok(()) });
        }
        match &mut jobs[..] {
            [job] if job.op == self.root => job.run(pass, ir),
            jobs => {
                let is_large = || ir.size_of(ops.iter().copied(), PARALLEL_FROM) == PARALLEL_FROM;
                let parallel = self.options.threads && jobs.len() > 1 && is_large();
                ir.run_lent(jobs, parallel, |job| job.op, |ir, job| job.run(pass, ir));
            }
        }

        let mut result = jobs.iter().try_for_each(|job| job.result.clone());
        if result.is_ok()
            && let Err(error) = self.verify(ir)
        {
            jobs.iter_mut().flat_map(|job| &mut job.outcome).for_each(|outcome| outcome.failed = outcome.changed);
            let note = format!("the IR became invalid in the pass '{name}'");
            let loc = error.loc;
            result = Err(error.with_note(loc, note));
        }
        for mut job in jobs {
            self.emitted.append(&mut job.cx.emitted);
            if let Some((instrument, outcome)) = self.options.instrument.zip(job.outcome) {
                instrument.after(pass, ir, job.op, &outcome);
            }
            self.contexts.insert(job.op, job.cx);
        }
        result
    }

    fn verify(&mut self, ir: &Ir) -> Result<()> {
        let Some(verified) = &mut self.verified else { return Ok(()) };
        let before = std::mem::replace(verified, Snapshot::of(ir, self.root));
        if before.fingerprint == verified.fingerprint {
            Ok(())
        } else {
            verify_changes(ir, self.root, Some(before.time))
        }
    }
}

/// Enough about the IR to tell later which of its parts have changed.
struct Snapshot {
    time: u64,
    fingerprint: u64,
}

impl Snapshot {
    fn of(ir: &Ir, root: Op) -> Self {
        Self { time: ir.now(), fingerprint: ir.fingerprint(root) }
    }
}
