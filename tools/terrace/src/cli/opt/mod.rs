//! `terrace opt`: reads IR, runs passes on it and prints it, with the flags of `mlir-opt`.

mod expect;
mod reproducer;
mod split;

use std::ffi::OsString;

use terrace_ir::def::Dialect;
use terrace_ir::pass::{self, Emitted, PassDef, Pipeline, RunOptions};
use terrace_ir::print::{PrintOptions, write_op};
use terrace_ir::{Context, Diagnostic, Ir, Loc, Name, Result, Severity, Store};

use self::reproducer::Reproducer;
use self::split::Part;
use super::Tool;
use super::failure::{Failure, log};
use super::files::{self, Input, Output};
use super::flags::{Arguments, Flag, Interface};
use super::observe::{self, Observer};
use super::session::{self, Session};

const SUMMARY: &str = "Read IR, run passes on it and print it";

const FLAGS: &[Flag] = &[
    Flag::value("o", "FILE", "Write to FILE, which is left as it was if anything fails"),
    Flag::value("pass-pipeline", "PIPELINE", "Run a pipeline, such as 'builtin.module(func.func(cse))'"),
    Flag::value("p", "PIPELINE", "The same"),
    Flag::switch("dump-pass-pipeline", "Print the pipeline with all options before running it"),
    Flag::optional("split-input-file", "MARKER", "Treat the parts between `// -----` lines as separate inputs"),
    Flag::value("output-split-marker", "MARKER", "Print this line between their outputs"),
    Flag::optional("verify-diagnostics", "only-expected", "Check diagnostics against `expected-error` comments"),
    Flag::switch("verify-each", "Verify after each pass (on unless `=false`)"),
    Flag::value("mlir-pass-pipeline-crash-reproducer", "FILE", "If a pass fails, write its input and pipeline to FILE"),
    Flag::switch("show-dialects", "List the dialects and exit"),
];

/// Without the passes, which are known only when the program runs.
pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace opt [FILE] [-o FILE] [FLAGS] [PASSES]",
    summary: SUMMARY,
    sections: &[
        ("Flags", FLAGS),
        ("Reading", session::FLAGS),
        ("Printing", observe::PRINTING_FLAGS),
        ("Watching passes", observe::PASS_FLAGS),
    ],
};

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let passes = pass::registered();
    let helps: Vec<_> = passes.iter().map(|def| pass_help(def)).collect();
    let passes: Vec<_> = passes.iter().zip(&helps).map(|(def, help)| Flag::optional(def.name, "", help)).collect();
    let sections = [INTERFACE.sections, &[("Passes, which take options as in --PASS='a=1 b=2'", &passes)]].concat();
    let interface = Interface { sections: &sections, ..INTERFACE };
    let Some(arguments) = interface.parse(words)? else { return files::print(&interface.help()) };
    if arguments.is_on("show-dialects") {
        let names: Vec<_> =
            Store::new(&tool.dialects).context().dialects().iter().map(|dialect| dialect.name).collect();
        return files::print(&format!("Available Dialects: {}\n", names.join(",")));
    }

    let (expectations, pipeline) = (Expectations::read(&arguments)?, pipeline(&arguments)?);
    let (observer, mut printing) = (Observer::new(&arguments)?, observe::print_options(&arguments)?);
    if arguments.is_on("dump-pass-pipeline") {
        log(&format!("{pipeline}\n"));
    }
    let verify_each = arguments.switch("verify-each").unwrap_or(true);
    printing.assume_verified = verify_each || pipeline.is_empty();
    let input = Input::read(&arguments.file)?;
    let (path, session) = (arguments.output(), Session::new(&input, &arguments));
    let driver = Driver { arguments: &arguments, session, expectations, observer, printing: &printing, verify_each };
    let mut output = Output::new(&path);
    let outcome = driver.process_all(&tool.dialects, &mut output);
    let observer = driver.into_observer();
    // Memory peaks while the last part is printed, and no diagnostic can quote the input any more.
    drop(input);
    let outcome = outcome.and_then(|(last, passed)| {
        last.as_ref().map_or(Ok(()), |ir| print(ir, &printing, &observer, &mut output))?;
        // The process ends next, which frees memory faster than we could.
        std::mem::forget(last);
        if passed { output.commit() } else { Err(Failure::REPORTED) }
    });
    observer.report_times();
    outcome
}

fn print(ir: &Ir, options: &PrintOptions, observer: &Observer, output: &mut Output) -> Result<(), Failure> {
    observer.timed("Output", || output.write(|out| write_op(ir, ir.root(), options, out)))
}

/// What the pass does, and then a line for each option.
pub(super) fn pass_help(def: &PassDef) -> String {
    let summary = |doc: &str| doc.split("\n\n").next().unwrap_or(doc).split_whitespace().collect::<Vec<_>>().join(" ");
    let options = def.options.iter().map(|option| format!("\n{}: {}", option.name, summary(option.doc)));
    summary(def.doc) + &options.collect::<String>()
}

fn pipeline(arguments: &Arguments) -> Result<Pipeline, Failure> {
    let mut flags = arguments.in_order().filter(|(name, _)| pass::find(name).is_some());
    if let Some(text) = arguments.text("pass-pipeline").or_else(|| arguments.text("p")) {
        return match flags.next() {
            Some((name, _)) => Err(Failure::new(format!("`--{name}` cannot be combined with `--pass-pipeline`"))),
            None => Pipeline::parse(&text).map_err(Failure::new),
        };
    }
    let mut pipeline = Pipeline::new(if arguments.is_on("no-implicit-module") { "any" } else { "builtin.module" });
    flags.try_for_each(|(name, options)| pipeline.push_flag(name, &options)).map_err(Failure::new)?;
    Ok(pipeline)
}

/// The modes of `--verify-diagnostics`.
#[derive(Clone, Copy, PartialEq)]
enum Expectations {
    Ignored,
    Exact,
    OnlyExpected,
}

impl Expectations {
    fn read(arguments: &Arguments) -> Result<Self, Failure> {
        match arguments.text("verify-diagnostics").as_deref() {
            None => Ok(Self::Ignored),
            Some("" | "all") => Ok(Self::Exact),
            Some("only-expected") => Ok(Self::OnlyExpected),
            Some(mode) => {
                Err(Failure::new(format!("`--verify-diagnostics` expects all or only-expected, found `{mode}`")))
            }
        }
    }
}

struct Driver<'a> {
    arguments: &'a Arguments<'a>,
    session: Session<'a>,
    expectations: Expectations,
    observer: Observer,
    printing: &'a PrintOptions,
    verify_each: bool,
}

impl Driver<'_> {
    /// Compiles every part, and prints all but the last. Gives the IR of that one, and whether no part had an error.
    fn process_all(
        &self,
        dialects: &[&'static Dialect],
        output: &mut Output,
    ) -> Result<(Option<Ir<'static>>, bool), Failure> {
        let separator = self.arguments.text("output-split-marker").unwrap_or_else(|| split::DEFAULT_MARKER.into());
        let (mut parts, mut passed) = (self.parts(), true);
        let Some(last) = parts.pop() else { return Ok((None, passed)) };
        for part in parts {
            let store = Store::new(dialects);
            let (ir, diagnostics) = self.compile(&store.context(), part)?;
            passed &= self.report(&store.context(), part, diagnostics);
            ir.map_or(Ok(()), |ir| print(&ir, self.printing, &self.observer, output))?;
            output.write(|out| writeln!(out, "{separator}"))?;
        }
        let ctx = Box::leak(Box::new(Store::new(dialects))).context();
        let (ir, diagnostics) = self.compile(&ctx, last)?;
        Ok((ir, self.report(&ctx, last, diagnostics) && passed))
    }

    fn into_observer(self) -> Observer {
        self.observer
    }

    fn parts(&self) -> Vec<Part<'_>> {
        let Input { name, bytes } = self.session.input;
        let Some(marker) = self.arguments.text("split-input-file") else {
            return vec![Part { text: bytes, first_line: 1 }];
        };
        let marker = if marker.is_empty() { split::DEFAULT_MARKER } else { &marker };
        let (parts, near_misses) = split::split(bytes, marker);
        for line in near_misses {
            let store = Store::new(&[]);
            let ctx = &store.context();
            let message = format!("this line nearly is the marker `{marker}`, but does not split the file");
            let warning = Diagnostic::new(Severity::Warning, Loc::file(ctx, Name::new(ctx, name), line, 1), message);
            log(&self.session.render(ctx, &warning));
        }
        parts
    }

    /// The IR after the pipeline, unless the last of the diagnostics is an error.
    fn compile<'c>(&self, ctx: &Context<'c>, part: Part) -> Result<(Option<Ir<'c>>, Vec<Diagnostic>), Failure> {
        let mut ir = match self.observer.timed("Parser", || self.session.load_part(ctx, part.text, part.first_line)) {
            Ok(ir) => ir,
            Err(error) => return Ok((None, vec![error])),
        };
        // Passes may cache what belongs to one store, so each part gets its own.
        let pipeline = pipeline(self.arguments)?;
        let threads = !self.arguments.is_on("mlir-disable-threading");
        let options = RunOptions::default()
            .with_verify_each(self.verify_each)
            .with_threads(threads)
            .with_instrument(self.observer.instrument());
        let reproducer = self.arguments.paths("mlir-pass-pipeline-crash-reproducer").pop();
        let reproducer = reproducer.map(|path| Reproducer::arm(path, &ir, &pipeline, &options));
        let mut emitted = Emitted::default();
        let outcome = pipeline.run(&mut ir, &options, &mut emitted);
        log(&emitted.text);
        let Err(error) = outcome else { return Ok((Some(ir), emitted.diagnostics)) };
        reproducer.map(|reproducer| reproducer.write()).transpose()?;
        emitted.diagnostics.push(error);
        Ok((None, emitted.diagnostics))
    }

    /// Prints the diagnostics, or how they differ from those expected. Tells whether there was no error.
    fn report(&self, ctx: &Context, part: Part, mut diagnostics: Vec<Diagnostic>) -> bool {
        if self.expectations != Expectations::Ignored {
            let file = Name::new(ctx, &self.session.input.name);
            diagnostics =
                expect::compare(ctx, file, part, &diagnostics, self.expectations == Expectations::OnlyExpected);
        }
        diagnostics.iter().for_each(|diagnostic| log(&self.session.render(ctx, diagnostic)));
        diagnostics.iter().all(|diagnostic| diagnostic.severity != Severity::Error)
    }
}
