//! Reading a module and running passes, each in one call, for programs that embed the compiler.

use crate::parse::{ParseOptions, Source, parse_module};
use crate::pass::{Emitted, Pipeline, PipelineError, RunOptions};
use crate::{Context, Diagnostic, Ir, Loc, Result, verify};

/// Parses and verifies `text`, whose locations get the file name `name`.
pub fn read<'c>(ctx: &Context<'c>, name: &str, text: &str) -> Result<Ir<'c>> {
    let ir = parse_module(ctx, Source::new(name, text), &ParseOptions::default())?;
    verify(&ir, ir.root())?;
    Ok(ir)
}

impl Ir<'_> {
    /// Verifies the IR, runs passes such as `inline,canonicalize{top-down=false}`, and gives their remarks and text.
    ///
    /// Each pass is nested under the op that it runs on. [`Pipeline`] offers more control.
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
