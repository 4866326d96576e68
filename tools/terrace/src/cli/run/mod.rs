//! `terrace run`: compiles a module to machine code and calls one of its functions in this process.

mod arrays;
mod device;
mod inputs;
mod kernels;
mod process;

use std::ffi::OsString;
use std::num::NonZeroUsize;
use std::time::{Duration, Instant};

use self::device::Activity;
use self::kernels::{Ops, Profile, milliseconds};
use super::Tool;
use super::compile::{self, Stages};
use super::failure::Failure;
use super::files::{self, Input};
use super::flags::{Arguments, Flag, Interface};
use super::observe::{self, Observer};
use super::session::{self, Session};
use crate::array::Compression;
use crate::jit::{Function, Signature};

const SUMMARY: &str = "Compile a program to machine code and run it";

const FLAGS: &[Flag] = &[
    Flag::value("e", "NAME", "The function to call (default: main)"),
    Flag::value("input", "FILE.npy", "The next argument. A.npz gives the next ones, and A.npz:NAME one"),
    Flag::value("output", "FILE.npy", "Takes the next result, or as B.npz all that remain; others are printed"),
    Flag::switch("compress", "Deflate the arrays of an .npz output"),
    Flag::value("threads", "N", "The most threads that the program may use (default: one for each core)"),
    Flag::value("bench", "N", "Call the function N times, and report the best time"),
    Flag::switch("kernels", "Also list the time of each kernel, from further calls"),
    Flag::switch("json", "Print the times as a last line of JSON"),
    Flag::switch("print-asm", "Print the machine code instead of running it"),
];

pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace run [FILE] [-e NAME] [--input FILE.npy]... [--output FILE.npy]... [FLAGS]",
    summary: SUMMARY,
    sections: &[
        ("Flags", FLAGS),
        ("Compiling", compile::FLAGS),
        ("With --backend vulkan", device::FLAGS),
        ("Reading", session::FLAGS),
        ("Watching passes", observe::PASS_FLAGS),
        ("Printing IR", observe::PRINTING_FLAGS),
    ],
};

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    let calls = arguments.parsed::<NonZeroUsize>("bench", "a positive count")?;
    let (compiler, observer) = (compile::compiler(&arguments, None, None)?, Observer::new(&arguments)?);
    let compiler = device::attach(&arguments, compiler)?;
    if !arguments.is_on("print-pipeline") && !arguments.is_on("print-asm") {
        compiler.target.runs_on_host().map_err(Failure::new)?;
    }
    let name = arguments.text("e").unwrap_or_else(|| "main".into());
    let pipeline = compiler.pipeline(&name).map_err(Failure::new);
    if arguments.is_on("print-pipeline") {
        return files::print(&format!("{}\n", tool.lowering()?.then(pipeline?)));
    }
    let input = Input::read(&arguments.file)?;

    let start = Instant::now();
    let session = Session::new(&input, &arguments);
    let ctx = &compile::context(&arguments, tool, &compiler);
    let mut ir = observer.timed("Parser", || session.load(ctx))?;
    let stages = Stages { arguments: &arguments, session: &session, observer: &observer };
    session.check(ctx, stages.run(tool.lowering()?, &mut ir, true))?;
    let function = Signature::find_function(&ir, &name).map_err(|hint| {
        let cause = format!("there is no function '{name}' to run (`-e` names another){hint}");
        Failure::in_file(input.name.as_ref(), cause)
    })?;
    let signature = session.check(ctx, Signature::of(&ir, function))?;
    let mut compile_time = start.elapsed();
    let outputs = arguments.paths("output");
    let mut inputs = match arguments.is_on("print-asm") {
        true => Vec::new(),
        false => inputs::read(&session, ctx, &signature, &arguments.paths("input"), &outputs)?,
    };

    let start = Instant::now();
    if arguments.is_on("print-asm") {
        return files::print(&stages.compile(pipeline?, &mut ir, |ir| compiler.listing(ir))?);
    }
    let code = stages.compile(pipeline?, &mut ir, |ir| compiler.machine_code(ir))?;
    let function = session.check(ctx, Function::load(&compiler, signature, &ir, &code))?;
    compile_time += start.elapsed();

    process::keep_freed_memory();
    let reports = process::FaultReports::start(compiler.options.checked, outputs.is_empty());
    let outcome = inputs::best_of(calls.unwrap_or(NonZeroUsize::MIN), &function, &mut inputs);
    drop(reports);
    let (results, run_time) = session.check(ctx, outcome)?;
    if process::has_lost_output() {
        return Err(Failure::in_file("<stdout>".as_ref(), "cannot write what the program has printed"));
    }
    let compression = if arguments.is_on("compress") { Compression::Deflated } else { Compression::Stored };
    arrays::deliver(&results, &outputs, compression)?;
    let (activity, mut profile) = (Activity::of(&function), None);
    if arguments.is_on("kernels") {
        drop(function);
        let (mut timing, mut ir) = (compiler, session.load(ctx)?);
        timing.options.time_kernels = true;
        let measured = stages.run(tool.lowering()?, &mut ir, true).and_then(|()| {
            let ops = Ops::of(&ir);
            let function = timing.compile(&mut ir, &name)?;
            Profile::measure((&ir, &ops), &function, calls.unwrap_or(NonZeroUsize::MIN), &mut inputs)
        });
        profile = Some(session.check(ctx, measured)?);
    }
    report_times(&arguments, calls, [compile_time, run_time], activity, profile)
}

fn report_times(
    arguments: &Arguments,
    calls: Option<NonZeroUsize>,
    times: [Duration; 2],
    activity: Option<Activity>,
    profile: Option<Profile>,
) -> Result<(), Failure> {
    let [compile, run] = times.map(milliseconds);
    if arguments.is_on("json") {
        let kernels = profile.map_or(String::new(), |profile| format!(", \"kernels\": {}", profile.json()));
        let activity = activity.map_or(String::new(), |activity| activity.json());
        return files::print(&format!("{{\"compile_ms\": {compile:.3}, \"run_ms\": {run:.6}{activity}{kernels}}}\n"));
    }
    let best = calls.map(|calls| format!("compiled in {compile:.1} ms; the best of {calls} calls took {run:.3} ms\n"));
    let activity = activity.filter(|_| best.is_some() || profile.is_some()).map(|activity| activity.text());
    files::print(&[profile.map(|profile| profile.text()), activity, best].into_iter().flatten().collect::<String>())
}
