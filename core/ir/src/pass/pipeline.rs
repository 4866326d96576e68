//! Pipelines: passes in order, nested as the ops are that they run on.

use std::fmt;

use super::text::{self, Setting, Written};
use super::{Anchor, Pass, find, registered};
use crate::def::{OpDef, Trait};
use crate::did_you_mean;

/// In place of an op's name: each isolated op that all passes of the pipeline can run on.
const ANY: &str = "any";
const MODULE: &str = "builtin.module";

/// Steps to run on one kind of op. A step is a pass, or a pipeline for the ops directly in that op.
///
/// Its text is MLIR's: `builtin.module(inline, func.func(canonicalize{top-down=false}, cse))`.
pub struct Pipeline {
    anchor: String,
    pub(super) steps: Vec<Step>,
}

pub(super) enum Step {
    Pass(Box<dyn Pass>),
    Nested(Pipeline),
}

/// What is wrong with the text of a pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PipelineError(pub(super) String);

impl fmt::Display for PipelineError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

impl std::error::Error for PipelineError {}

impl Default for Pipeline {
    /// An empty pipeline for any op.
    fn default() -> Self {
        Self::new(ANY)
    }
}

impl Pipeline {
    /// An empty pipeline for the op named `anchor`, or for `any`.
    pub fn new(anchor: &str) -> Self {
        Self { anchor: anchor.into(), steps: Vec::new() }
    }

    /// Reads a whole pipeline, such as `builtin.module(cse)`. Each pass must be nested under an op that it runs on.
    ///
    /// # Errors
    /// If the text is malformed, or has an unknown pass or option.
    ///
    /// # Panics
    /// If it names a pass that the program defines twice.
    pub fn parse(text: &str) -> Result<Self, PipelineError> {
        let [Written::Nested(anchor, steps)] = &text::parse_steps(text)?[..] else {
            let message =
                "expected pass pipeline to be wrapped with the anchor operation type, e.g. 'builtin.module(...)'";
            return Err(PipelineError(message.into()));
        };
        let mut pipeline = Self::new(anchor);
        pipeline.extend(steps, false)?;
        Ok(pipeline)
    }

    /// The name of the op that the pipeline runs on, or `any`.
    pub fn anchor(&self) -> &str {
        &self.anchor
    }

    /// Whether there is no step.
    pub fn is_empty(&self) -> bool {
        self.steps.is_empty()
    }

    /// Appends a pass. One that runs on another op than the pipeline does is nested under that op.
    pub fn push(&mut self, pass: impl Pass) -> &mut Self {
        self.push_boxed(Box::new(pass));
        self
    }

    /// This pipeline, and after it the steps of `next`, which is for the same op.
    #[must_use]
    pub fn then(mut self, next: Pipeline) -> Self {
        self.steps.extend(next.steps);
        self
    }

    /// The pipeline for the ops named `anchor` directly in this one's op. It is appended unless it is the last step.
    pub fn nest(&mut self, anchor: &str) -> &mut Pipeline {
        // Passes under `any` choose their ops together, so two such pipelines are not one.
        if anchor == ANY || !matches!(self.steps.last(), Some(Step::Nested(last)) if last.anchor == anchor) {
            self.steps.push(Step::Nested(Self::new(anchor)));
        }
        let Some(Step::Nested(nested)) = self.steps.last_mut() else { unreachable!("it was just pushed") };
        nested
    }

    /// Appends the steps of `text`, such as `inline,func.func(cse)`, and nests passes as [`push`](Self::push) does.
    pub fn push_text(&mut self, text: &str) -> Result<(), PipelineError> {
        self.extend(&text::parse_steps(text)?, true)
    }

    /// Appends the pass called `name`, with options such as `top-down=false max-iterations=2`, as a flag does.
    pub fn push_flag(&mut self, name: &str, options: &str) -> Result<(), PipelineError> {
        self.push_boxed(create(name, &text::parse_settings(text::unquote(options))?)?);
        Ok(())
    }

    fn extend(&mut self, steps: &[Written], may_nest: bool) -> Result<(), PipelineError> {
        for step in steps {
            match step {
                Written::Nested(anchor, steps) => self.nest(anchor).extend(steps, may_nest)?,
                Written::Pass(name, settings) if may_nest => self.push_boxed(create(name, settings)?),
                Written::Pass(name, settings) => {
                    let pass = create(name, settings)?;
                    if let Anchor::Named(needed) = pass.def().anchor
                        && ![needed, ANY].contains(&self.anchor())
                    {
                        let anchor = &self.anchor;
                        let message =
                            format!("`{name}` runs on '{needed}', not on '{anchor}'; write `{needed}({name})`");
                        return Err(PipelineError(message));
                    }
                    self.steps.push(Step::Pass(pass));
                }
            }
        }
        Ok(())
    }

    fn push_boxed(&mut self, pass: Box<dyn Pass>) {
        let pipeline = match pass.def().anchor {
            Anchor::Named(name) if name != self.anchor && (name, self.anchor()) != (MODULE, ANY) => self.nest(name),
            Anchor::Covered(_) if [MODULE, ANY].contains(&self.anchor()) => self.nest(ANY),
            _ => self,
        };
        pipeline.steps.push(Step::Pass(pass));
    }

    /// Whether the pipeline, nested in another, is for the ops of `def`.
    #[doc(hidden)]
    pub fn is_for(&self, def: &'static OpDef) -> bool {
        let fits = |step: &Step| !matches!(step, Step::Pass(pass) if !pass.def().anchor.accepts(def));
        match self.anchor() {
            ANY => def.traits.has(Trait::IsolatedFromAbove) && self.steps.iter().all(fits),
            name => def.name == name,
        }
    }

    /// Whether the pipeline may be started on an op named `name`.
    pub(super) fn may_start_on(&self, name: &str) -> bool {
        [name, ANY].contains(&self.anchor())
    }
}

fn create(name: &str, settings: &[Setting]) -> Result<Box<dyn Pass>, PipelineError> {
    let Some(def) = find(name) else {
        let hint = did_you_mean(name, registered().iter().map(|def| def.name));
        return Err(PipelineError(format!("'{name}' does not refer to a registered pass or pass pipeline{hint}")));
    };
    let mut pass = (def.create)();
    for &(option, text) in settings {
        let Some(position) = def.options.iter().position(|known| known.name == option) else {
            let hint = did_you_mean(option, def.options.iter().map(|known| known.name));
            return Err(PipelineError(format!("the pass '{name}' has no such option '{option}'{hint}")));
        };
        pass.set_option(position, text).map_err(|expected| {
            PipelineError(format!("the option '{option}' of '{name}' must be {expected}, but is '{text}'"))
        })?;
    }
    Ok(pass)
}

impl fmt::Display for Pipeline {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}(", self.anchor)?;
        for (position, step) in self.steps.iter().enumerate() {
            f.write_str(if position > 0 { "," } else { "" })?;
            match step {
                Step::Pass(pass) => pass.fmt(f)?,
                Step::Nested(pipeline) => pipeline.fmt(f)?,
            }
        }
        f.write_str(")")
    }
}

/// The pass with all its options, as a pipeline writes it.
impl fmt::Display for dyn Pass {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let options = self.def().options.iter().enumerate();
        let mut settings: Vec<_> =
            options.filter_map(|(at, it)| Some(format!("{}={}", it.name, self.option(at)?))).collect();
        settings.sort();
        f.write_str(self.def().name)?;
        if settings.is_empty() { Ok(()) } else { write!(f, "{{{}}}", settings.join(" ")) }
    }
}
