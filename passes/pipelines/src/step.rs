//! Pipelines as lists of steps, and the ways from such a list to text and to passes.

use terrace_ir::pass::{Pipeline, PipelineError};

/// One pass of the pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the functions that it runs on, or `None` if it runs on the module.
    pub on: Option<&'static str>,
    /// Its name and options.
    pub pass: String,
}

impl Step {
    /// A step to add to a list, such as `Step::new(Some("func.func"), "canonicalize{top-down=false}")`.
    pub fn new(on: Option<&'static str>, pass: impl Into<String>) -> Self {
        Self { on, pass: pass.into() }
    }
}

/// Whether some passes are wanted, what they run [on](Step::on), and the passes.
pub(crate) type Stage<'a> = (bool, Option<&'static str>, &'a [&'a str]);

/// For a [`Stage`] that no option turns off.
pub(crate) const ALWAYS: bool = true;

/// The steps of those `stages` that are wanted.
pub(crate) fn wanted_steps(stages: &[Stage]) -> Vec<Step> {
    let chosen = stages.iter().filter(|(wanted, ..)| *wanted);
    chosen.flat_map(|&(_, on, passes)| passes.iter().map(move |&pass| Step::new(on, pass))).collect()
}

/// `steps` as `--pass-pipeline` takes them.
pub fn pipeline_text(steps: &[Step]) -> String {
    let group = |steps: &[Step]| {
        let passes = steps.iter().map(|step| step.pass.as_str()).collect::<Vec<_>>().join(",");
        steps[0].on.map_or(passes.clone(), |on| format!("{on}({passes})"))
    };
    format!("builtin.module({})", steps.chunk_by(|a, b| a.on == b.on).map(group).collect::<Vec<_>>().join(","))
}

/// `steps` as a pipeline for a module. Fails only if an option has a value that its pass refuses.
pub fn pipeline(steps: &[Step]) -> Result<Pipeline, PipelineError> {
    let mut module = Pipeline::new("builtin.module");
    for Step { on, pass } in steps {
        let (name, options) = pass.strip_suffix('}').and_then(|it| it.split_once('{')).unwrap_or((pass, ""));
        match on {
            Some(anchor) => module.nest(anchor).push_flag(name, options)?,
            None => module.push_flag(name, options)?,
        }
    }
    Ok(module)
}
