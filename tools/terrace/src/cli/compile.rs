//! What `run` and `build` share: the flags that steer compilation, and the way from IR to machine code.

use std::num::NonZeroU32;

use terrace_ir::Ir;
use terrace_ir::pass::{Emitted, Pipeline, RunOptions};

use super::failure::{Failure, log};
use super::flags::{Arguments, Flag};
use super::observe::Observer;
use super::session::Session;
use crate::jit::Compiler;

pub(super) const FLAGS: &[Flag] = &[
    Flag::switch("O0", "Take the plain route through loops, without tiling or vectorization"),
    Flag::switch("O3", "Optimize (the default)"),
    Flag::switch("strict-fp", "Round each product of a linalg reduction before adding it"),
    Flag::switch("checked", "Stop at an index out of bounds, a mismatch of shapes or a division by zero"),
    Flag::value("backend", "x86", "The back end"),
    Flag::value("target-cpu", "NAME", "native (the default), x86-64-v3 or x86-64-v4"),
    Flag::switch("print-pipeline", "Print the passes, as `terrace opt --pass-pipeline` takes them, and exit"),
    Flag::switch("verify-each", "Verify the IR after each pass, not only after the last"),
];

/// The compiler that the flags ask for. Without `--threads` it is for so many `threads`, or else for one on each core.
pub(super) fn compiler(arguments: &Arguments, threads: Option<u32>) -> Result<Compiler, Failure> {
    if let Some(other) = arguments.text("backend").filter(|backend| backend != "x86") {
        return Err(Failure::new(format!("there is no back end `{other}`; the only one is `x86`")));
    }
    let threads = arguments.parsed::<NonZeroU32>("threads", "a positive count")?.map(NonZeroU32::get).or(threads);
    let level = arguments.in_order().filter(|(name, _)| matches!(*name, "O0" | "O3")).last();
    let target = arguments.text("target-cpu").as_deref().unwrap_or("native").parse().map_err(Failure::new)?;
    let mut compiler = Compiler::new(target);
    let options = &mut compiler.options;
    options.optimize = level.is_none_or(|(name, _)| name == "O3");
    options.strict_fp = arguments.is_on("strict-fp");
    options.checked = arguments.is_on("checked");
    options.threads = threads.unwrap_or(options.threads);
    Ok(compiler)
}

/// Runs passes and the back end as the flags say, and shows what they report.
pub(super) struct Stages<'a> {
    pub(super) arguments: &'a Arguments<'a>,
    pub(super) session: &'a Session<'a>,
    pub(super) observer: &'a Observer,
}

impl Stages<'_> {
    pub(super) fn run(&self, pipeline: Pipeline, ir: &mut Ir, verify_each: bool) -> terrace_ir::Result<()> {
        let (threads, mut emitted) = (!self.arguments.is_on("mlir-disable-threading"), Emitted::default());
        let options = RunOptions { verify_each, threads, instrument: Some(self.observer) };
        let outcome = pipeline.run(ir, &options, &mut emitted);
        emitted.diagnostics.iter().for_each(|diagnostic| log(&self.session.render(ir, diagnostic)));
        outcome
    }

    pub(super) fn machine_code(
        &self,
        compiler: &Compiler,
        pipeline: Pipeline,
        ir: &mut Ir,
    ) -> Result<terrace_x86::Code, Failure> {
        let lowered = self.run(pipeline, ir, self.arguments.is_on("verify-each"));
        let code = lowered.and_then(|()| self.observer.timed("Back end", || compiler.machine_code(ir)));
        self.observer.report_times();
        self.session.check(ir, code)
    }
}
