//! `terrace run`: compiles a module to machine code and calls one of its functions in this process.

mod call;
mod npy;
mod signature;
mod sizes;
mod text;

use std::ffi::OsString;
use std::num::{NonZeroU32, NonZeroUsize};
use std::path::PathBuf;
use std::time::{Duration, Instant};

use terrace_ir::def::Dialect;
use terrace_ir::pass::{Emitted, Pipeline, RunOptions};
use terrace_ir::{Diagnostic, Store};
use terrace_x86::Target;

use self::npy::Array;
use self::signature::Signature;
use super::failure::{Failure, log};
use super::files::{self, Input, Output};
use super::flags::{Arguments, Flag, Interface};
use super::observe::{self, Observer};
use super::session::{self, Session};

pub(super) const SUMMARY: &str = "Compile a program to machine code and run it";

/// The function that the pass `add-entry-point` adds.
const ENTRY_POINT: &str = "terrace_entry";

const FLAGS: &[Flag] = &[
    Flag::value("e", "NAME", "The function to call (default: main)"),
    Flag::value("input", "FILE.npy", "The next argument"),
    Flag::value("output", "FILE.npy", "Where the next result goes; results without one are printed"),
    Flag::switch("O0", "Take the plain route through loops, without tiling or vectorization"),
    Flag::switch("O3", "Optimize (the default)"),
    Flag::switch("strict-fp", "Round each product of a linalg reduction before adding it"),
    Flag::value("threads", "N", "The most threads that the program may use; compiled code uses one"),
    Flag::value("backend", "x86", "The back end"),
    Flag::value("target-cpu", "NAME", "native (the default), x86-64-v3 or x86-64-v4"),
    Flag::value("bench", "N", "Call the function N times, and report the best time"),
    Flag::switch("json", "Print the times as a last line of JSON"),
    Flag::switch("print-pipeline", "Print the passes, as `terrace opt --pass-pipeline` takes them, and exit"),
    Flag::switch("print-asm", "Print the machine code instead of running it"),
    Flag::switch("verify-each", "Verify the IR after each pass, not only after the last"),
];

const INTERFACE: Interface = Interface {
    usage: "terrace run [FILE] [-e NAME] [--input FILE.npy]... [--output FILE.npy]... [FLAGS]",
    summary: SUMMARY,
    sections: &[
        ("Flags", FLAGS),
        ("Reading", session::FLAGS),
        ("Watching passes", observe::PASS_FLAGS),
        ("Printing IR", observe::PRINTING_FLAGS),
    ],
};

pub(super) fn main(words: Vec<OsString>, dialects: &[&'static Dialect]) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    let calls = arguments.parsed::<NonZeroUsize>("bench", "a positive count")?;
    let cores = || std::thread::available_parallelism().map_or(1, |cores| cores.get() as u32);
    let threads = arguments.parsed::<NonZeroU32>("threads", "a positive count")?.map_or_else(cores, NonZeroU32::get);
    let (target, observer) = (target(&arguments)?, Observer::new(&arguments)?);
    let name = arguments.text("e").unwrap_or_else(|| "main".into());
    let pipeline = pipeline(&arguments, &name, &target, threads);
    if arguments.is_on("print-pipeline") {
        return files::print(&format!("{}\n", pipeline?));
    }
    let input = Input::read(&arguments.file)?;

    let start = Instant::now();
    let (store, session) = (Store::new(dialects), Session::new(&input, &arguments));
    let ctx = &store.context();
    let mut ir = observer.timed("Parser", || session.load(ctx))?;
    let signature = Signature::find(&session, &ir, &name)?;
    let mut compile_time = start.elapsed();
    let outputs = arguments.paths("output");
    let inputs = match arguments.is_on("print-asm") {
        true => Vec::new(),
        false => signature.read_inputs(&session, &ir, &arguments.paths("input"), outputs.len())?,
    };

    let start = Instant::now();
    let (verify_each, threads) = (arguments.is_on("verify-each"), !arguments.is_on("mlir-disable-threading"));
    let mut emitted = Emitted::default();
    let lowered =
        pipeline?.run(&mut ir, &RunOptions { verify_each, threads, instrument: Some(&observer) }, &mut emitted);
    emitted.diagnostics.iter().for_each(|diagnostic| log(&session.render(ctx, diagnostic)));
    let code = lowered
        .and_then(|()| terrace_ir::verify(&ir, ir.root()))
        .and_then(|()| observer.timed("Back end", || terrace_x86::compile(&ir, ir.root(), &target)));
    observer.report_times();
    let code = session.check(ctx, code)?;
    if arguments.is_on("print-asm") {
        return files::print(&code.listing());
    }
    let executable = session.check(ctx, code.load())?;
    let missing = || Diagnostic::error(signature.loc, format!("the pipeline left no `{ENTRY_POINT}` to call"));
    let entry = session.check(ctx, executable.function(ENTRY_POINT).ok_or_else(missing))?;
    compile_time += start.elapsed();

    let (results, run_time) = call::best_of(calls.unwrap_or(NonZeroUsize::MIN), entry, &signature, &inputs);
    deliver(&results, &outputs)?;
    report_times(&arguments, calls, compile_time, run_time)
}

fn target(arguments: &Arguments) -> Result<Target, Failure> {
    if let Some(other) = arguments.text("backend").filter(|backend| backend != "x86") {
        return Err(Failure::new(format!("there is no back end `{other}`; the only one is `x86`")));
    }
    let target: Target = arguments.text("target-cpu").as_deref().unwrap_or("native").parse().map_err(Failure::new)?;
    if !arguments.is_on("print-pipeline") && !arguments.is_on("print-asm") {
        target.runs_on_host().map_err(Failure::new)?;
    }
    Ok(target)
}

fn pipeline(arguments: &Arguments, entry: &str, target: &Target, threads: u32) -> Result<Pipeline, Failure> {
    let level = arguments.in_order().filter(|(name, _)| matches!(*name, "O0" | "O3")).last();
    let text = terrace_pipelines::to_llvm(&terrace_pipelines::Options {
        entry: Some(entry.into()),
        optimize: level.is_none_or(|(name, _)| name == "O3"),
        strict_fp: arguments.is_on("strict-fp"),
        vector_bits: target.vector_bits(),
        vector_registers: target.vector_registers(),
        threads,
    });
    Pipeline::parse(&text).map_err(Failure::new)
}

/// Saves the first results in `outputs`, all or none, and prints the others.
fn deliver(results: &[Array], outputs: &[PathBuf]) -> Result<(), Failure> {
    let mut drafts = Vec::new();
    for (array, path) in results.iter().zip(outputs) {
        drafts.push_mut(Output::new(path)).write(|out| array.encode(out))?;
    }
    drafts.into_iter().try_for_each(Output::commit)?;
    results[outputs.len()..].iter().try_for_each(|array| files::print(&(text::format(array) + "\n")))
}

fn report_times(
    arguments: &Arguments,
    calls: Option<NonZeroUsize>,
    compile: Duration,
    run: Duration,
) -> Result<(), Failure> {
    let [compile, run] = [compile, run].map(|time| time.as_secs_f64() * 1e3);
    match calls {
        _ if arguments.is_on("json") => {
            files::print(&format!("{{\"compile_ms\": {compile:.3}, \"run_ms\": {run:.6}}}\n"))
        }
        Some(calls) => {
            files::print(&format!("compiled in {compile:.1} ms; the best of {calls} calls took {run:.3} ms\n"))
        }
        None => Ok(()),
    }
}
