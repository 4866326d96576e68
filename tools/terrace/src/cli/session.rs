//! From an input file to verified IR, and from a diagnostic to its text.

use terrace_ir::parse::{ParseOptions, Source, SourceMap, parse_module};
use terrace_ir::{Context, Diagnostic, Ir, Result};

use super::files::Input;
use super::flags::{Arguments, Flag};

pub(super) const FLAGS: &[Flag] = &[
    Flag::switch("allow-unregistered-dialect", "Keep ops, types and attributes of unknown dialects as they are"),
    Flag::switch("no-implicit-module", "Do not wrap the input in a module"),
    Flag::switch("mlir-disable-threading", "Compile on one thread"),
];

pub(super) struct Session<'a> {
    pub(super) input: &'a Input,
    options: ParseOptions,
    sources: SourceMap<'a>,
}

impl<'a> Session<'a> {
    pub(super) fn new(input: &'a Input, arguments: &Arguments) -> Self {
        super::workers::start(arguments);
        let options = ParseOptions::default()
            .with_allow_unregistered(arguments.is_on("allow-unregistered-dialect"))
            .with_implicit_module(!arguments.is_on("no-implicit-module"));
        let mut sources = SourceMap::default();
        sources.add(&input.name, &input.bytes);
        Session { input, options, sources }
    }

    /// Parses and verifies `text`, the part of the input that starts at `first_line`.
    pub(super) fn load_part<'c>(&self, ctx: &Context<'c>, text: &[u8], first_line: u32) -> Result<Ir<'c>> {
        let ir = parse_module(ctx, Source::new(&self.input.name, text).with_first_line(first_line), &self.options)?;
        terrace_ir::verify(&ir, ir.root())?;
        Ok(ir)
    }

    pub(super) fn render(&self, ctx: &Context, diagnostic: &Diagnostic) -> String {
        self.sources.render(ctx, diagnostic)
    }
}

#[cfg(any(feature = "llvm-ir", feature = "spirv", feature = "native"))]
impl Session<'_> {
    /// The whole input. It is never freed, since the process ends with the command.
    pub(super) fn load<'c>(&self, ctx: &Context<'c>) -> Result<std::mem::ManuallyDrop<Ir<'c>>, super::Failure> {
        self.check(ctx, self.load_part(ctx, &self.input.bytes, 1)).map(std::mem::ManuallyDrop::new)
    }

    /// Turns an error into the failure that reports it.
    pub(super) fn check<T>(&self, ctx: &Context, result: Result<T>) -> Result<T, super::Failure> {
        result.map_err(|error| super::Failure::Message(self.render(ctx, &error)))
    }
}
