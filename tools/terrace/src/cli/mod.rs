//! The command line. Only this module touches files, streams and exit statuses.

#[cfg(feature = "native")]
mod build;
#[cfg(feature = "native")]
mod build_spirv;
#[cfg(feature = "native")]
mod compile;
mod completions;
mod doc;
mod failure;
mod files;
mod flags;
#[cfg(feature = "spirv")]
mod heap;
#[cfg(feature = "native")]
mod json;
mod observe;
mod opt;
#[cfg(feature = "native")]
mod run;
mod session;
mod trace;
#[cfg(any(feature = "llvm-ir", feature = "spirv"))]
mod translate;
mod workers;

use std::ffi::OsString;
use std::process::ExitCode;

use terrace_ir::def::Dialect;

use self::failure::Failure;
use self::flags::Interface;

/// Enough for nesting of 1,000. Only the pages that are touched take memory.
const STACK_BYTES: usize = if cfg!(debug_assertions) { 256 << 20 } else { 32 << 20 };

/// What a program adds to the commands.
struct Tool<'a> {
    /// Its dialects, and the stock ones.
    dialects: Vec<&'static Dialect>,
    /// The passes that turn its dialects into stock ones.
    #[cfg_attr(not(feature = "native"), expect(dead_code, reason = "only commands that compile read it"))]
    lowering: &'a str,
}

impl Tool<'_> {
    /// Runs `command` on a large stack, unless the dialects clash.
    fn start(
        dialects: &[&'static Dialect],
        lowering: &str,
        command: impl FnOnce(Vec<OsString>, &Tool) -> Result<(), Failure>,
    ) -> ExitCode {
        on_large_stack(|| {
            let tool = Tool { dialects: [crate::DIALECTS, dialects].concat(), lowering };
            if !dialects.is_empty() {
                Dialect::check_together(&tool.dialects, dialects).map_err(Failure::new)?;
            }
            command(std::env::args_os().skip(1).collect(), &tool)
        })
    }

    #[cfg(feature = "native")]
    fn lowering(&self) -> Result<terrace_ir::pass::Pipeline, Failure> {
        let mut pipeline = terrace_ir::pass::Pipeline::new("builtin.module");
        pipeline.push_text(self.lowering).map_err(Failure::new)?;
        Ok(pipeline)
    }
}

struct Command {
    name: &'static str,
    run: fn(Vec<OsString>, &Tool) -> Result<(), Failure>,
    /// Its flags, but for the passes that `opt` takes as flags.
    interface: &'static Interface<'static>,
}

const COMMANDS: &[Command] = &[
    Command { name: "opt", run: opt::main, interface: &opt::INTERFACE },
    #[cfg(any(feature = "llvm-ir", feature = "spirv"))]
    Command { name: "translate", run: translate::main, interface: &translate::INTERFACE },
    #[cfg(feature = "native")]
    Command { name: "run", run: run::main, interface: &run::INTERFACE },
    #[cfg(feature = "native")]
    Command { name: "build", run: build::main, interface: &build::INTERFACE },
    Command { name: "doc", run: doc::main, interface: &doc::INTERFACE },
    Command { name: "completions", run: completions::main, interface: &completions::INTERFACE },
];

/// The whole `terrace` command, on the arguments of this process.
pub fn main() -> ExitCode {
    main_with(&[], "")
}

/// The whole `terrace` command with your own dialects and passes, for use as your `main`.
///
/// The commands that compile first run the passes `lowering`, such as `inline,lower-toy`, which must leave only stock
/// dialects.
pub fn main_with(dialects: &[&'static Dialect], lowering: &str) -> ExitCode {
    Tool::start(dialects, lowering, |words, tool| {
        let mut words = words.into_iter();
        let first = words.next().ok_or_else(|| Failure::Message(format!("error: expected a command\n\n{}", help())))?;
        let name = first.to_string_lossy();
        match (&*name, COMMANDS.iter().find(|command| command.name == name)) {
            (_, Some(command)) => (command.run)(words.collect(), tool),
            ("help" | "-h" | "-help" | "--help", _) => files::print(&help()),
            ("-version" | "--version", _) => files::print(concat!("terrace ", env!("CARGO_PKG_VERSION"), "\n")),
            _ => {
                let hint = terrace_ir::did_you_mean(&name, COMMANDS.iter().map(|command| command.name));
                Err(Failure::Message(format!("error: unknown command '{name}'{hint}\n\n{}", help())))
            }
        }
    })
}

/// `terrace opt` on the arguments of this process, for use as the `main` of your own driver.
///
/// It knows `dialects` beside [`DIALECTS`](crate::DIALECTS), and every pass that the program links.
pub fn opt_main(dialects: &[&'static Dialect]) -> ExitCode {
    Tool::start(dialects, "", opt::main)
}

/// `terrace run` on the arguments of this process, for use as your `main`. [`main_with`] explains the parameters.
#[cfg(feature = "native")]
pub fn run_main(dialects: &[&'static Dialect], lowering: &str) -> ExitCode {
    Tool::start(dialects, lowering, run::main)
}

fn help() -> String {
    let commands: String = COMMANDS.iter().map(|it| format!("  {:13}{}\n", it.name, it.interface.summary)).collect();
    format!(
        "Usage: {0} COMMAND [FILE] [FLAGS]\n\nCommands:\n{commands}\n`{0} COMMAND --help` lists a command's flags.\n",
        flags::program()
    )
}

/// Starting a thread for the sake of its stack would take longer.
fn on_large_stack(work: impl FnOnce() -> Result<(), Failure>) -> ExitCode {
    stacker::grow(STACK_BYTES, work).map_or_else(Failure::report, |()| ExitCode::SUCCESS)
}
