//! Reading a module and running passes, each in one call, for programs that embed the compiler.

use crate::parse::{ParseOptions, Source, parse_module};
use crate::pass::{Emitted, Pipeline, PipelineError, RunOptions};
use crate::{Context, Diagnostic, Ir, Loc, Result, verify};

/// Parses and verifies `text`, whose locations get the file name `name`.
///
/// # Errors
/// At the first fault in the syntax, limit that is exceeded, or op that does not verify.
pub fn read<'c>(ctx: &Context<'c>, name: &str, text: &str) -> Result<Ir<'c>> {
    let ir = parse_module(ctx, Source::new(name, text), &ParseOptions::default())?;
    verify(&ir, ir.root())?;
    Ok(ir)
}

impl Ir<'_> {
    /// Verifies the IR, runs passes such as `inline,canonicalize{top-down=false}`, and gives their remarks and text.
    ///
    /// Each pass is nested under the op that it runs on. [`Pipeline`] offers more control.
    ///
    /// # Errors
    /// If `passes` has an unknown pass or option, or the IR is not valid; it is then unchanged. If a pass fails; the IR is
    /// then only good for printing.
    pub fn run_passes(&mut self, passes: &str) -> Result<Emitted> {
        let (mut pipeline, mut emitted) = (Pipeline::new(self.root().name(self)), Emitted::default());
        pipeline.push_text(passes)?;
        verify(self, self.root())?;
        pipeline.run(self, &RunOptions::default(), &mut emitted)?;
        Ok(emitted)
    }
}

impl From<PipelineError> for Diagnostic {
    fn from(error: PipelineError) -> Self {
        Diagnostic::error(Loc::UNKNOWN, error.to_string())
    }
}
