//! What `run` and `build` share: the flags that steer compilation, and the way from IR to machine code.

use std::num::NonZeroU32;

use terrace_gpu::{LaunchFuncOp, LaunchOp};
use terrace_ir::pass::{Emitted, Pipeline, RunOptions};
use terrace_ir::rewrite::PatternSet;
use terrace_ir::{Context, Ir, Store};
use terrace_native::Triple;
use terrace_pipelines::Options;

use super::Tool;
use super::failure::{Failure, log};
use super::flags::{Arguments, Flag};
use super::observe::Observer;
use super::session::Session;
use crate::jit::{Compiler, Target};

pub(super) const FLAGS: &[Flag] = &[
    Flag::switch("O0", "Take the plain route through loops, without tiling or vectorization"),
    Flag::switch("O3", "Optimize (the default)"),
    Flag::switch("strict-fp", "Round each product of a linalg reduction before adding it"),
    Flag::switch("checked", "Stop at an index out of bounds, a mismatch of shapes or a division by zero"),
    Flag::value(
        "backend",
        "x86|cranelift|vulkan",
        "The back end (default: x86 wherever it can serve); vulkan is for `run`",
    ),
    Flag::value("target-cpu", "NAME", "native (the default for this machine), or a level such as x86-64-v2"),
    Flag::switch("print-pipeline", "Print the passes, as `terrace opt --pass-pipeline` takes them, and exit"),
    Flag::switch("verify-each", "Verify the IR after each pass, not only after the last"),
];

/// The compiler that the flags ask for, for `triple` or else this machine. Without `--threads` it is for so many
/// `threads`, or else for one on each core.
pub(super) fn compiler(
    arguments: &Arguments,
    triple: Option<Triple>,
    threads: Option<u32>,
) -> Result<Compiler, Failure> {
    // The host of a GPU's kernels gets the default.
    let backend = arguments.text("backend").filter(|name| name != "vulkan");
    let backend = backend.map(|name| name.parse()).transpose().map_err(Failure::new)?;
    let target = Target::new(backend, triple, arguments.text("target-cpu").as_deref()).map_err(Failure::new)?;
    let threads = arguments.parsed::<NonZeroU32>("threads", "a positive count")?.map(NonZeroU32::get).or(threads);
    let mut compiler = Compiler::new(target);
    compiler.options.threads = threads.unwrap_or(compiler.options.threads);
    compiler.options = with_flags(arguments, compiler.options);
    Ok(compiler)
}

/// `options`, with what the flags say about optimizing and checking.
pub(super) fn with_flags(arguments: &Arguments, mut options: Options) -> Options {
    let level = arguments.in_order().filter(|(name, _)| matches!(*name, "O0" | "O3")).last();
    options.optimize = level.is_none_or(|(name, _)| name == "O3");
    options.strict_fp = arguments.is_on("strict-fp");
    options.checked = arguments.is_on("checked");
    options
}

/// A context that lasts as long as the process. While the input is read, an idle thread builds the tables for later stages.
pub(super) fn context(arguments: &Arguments, tool: &Tool, compiler: &Compiler) -> Context<'static> {
    super::workers::start(arguments);
    let (ctx, target) = (Box::leak(Box::new(Store::new(&tool.dialects))).context(), compiler.target.clone());
    if rayon::current_num_threads() > 1 {
        rayon::spawn(move || {
            PatternSet::canonicalization(&ctx);
            terrace_to_llvm::internal::prepare(&ctx);
            target.prepare();
        });
    }
    ctx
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
        let options = RunOptions::default()
            .with_verify_each(verify_each)
            .with_threads(threads)
            .with_instrument(self.observer.instrument());
        let outcome = pipeline.run(ir, &options, &mut emitted);
        emitted.diagnostics.iter().for_each(|diagnostic| log(&self.session.render(ir, diagnostic)));
        outcome
    }

    /// Runs the `pipeline`, and then the `back_end` on what it leaves.
    pub(super) fn compile<T>(
        &self,
        pipeline: Pipeline,
        ir: &mut Ir,
        back_end: impl FnOnce(&Ir) -> terrace_ir::Result<T>,
    ) -> Result<T, Failure> {
        let lowered = self.run(pipeline, ir, self.arguments.is_on("verify-each"));
        let code = lowered.and_then(|()| self.observer.timed("Back end", || back_end(ir)));
        self.observer.report_times();
        self.session.check(ir, code).map_err(|failure| self.advise(ir, failure))
    }

    /// Adds advice to a `failure` to compile `ir`, if that has kernels and no device to run them.
    fn advise(&self, ir: &Ir, failure: Failure) -> Failure {
        const ADVICE: &str = "note: a program that launches kernels needs `--backend vulkan` with `terrace run`, \
            or `--target spirv` with `terrace build`\n";
        let is = |flag, value| self.arguments.text(flag).as_deref() == Some(value);
        let has_device = is("backend", "vulkan") || is("target", "spirv");
        let has_launch = || ir.root().walk(ir).any(|op| op.is::<LaunchOp>(ir) || op.is::<LaunchFuncOp>(ir));
        match failure {
            Failure::Message(text) if !has_device && has_launch() => Failure::Message(text + ADVICE),
            other => other,
        }
    }
}
