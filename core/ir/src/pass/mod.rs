//! Passes, pipelines of them, and their running.
//!
//! A pass is a struct with `#[derive(Pass)]`, whose fields are its options, and an implementation of [`Run`]. It works
//! on one op at a time and changes nothing outside it, so a [`Pipeline`] can run it on all functions at once.

mod context;
mod functions;
mod options;
mod pipeline;
mod registry;
mod run;
mod text;

pub use self::context::{Analysis, Emitted, PassContext};
pub use self::functions::for_each_part;
pub use self::options::OptionValue;
pub use self::pipeline::{Pipeline, PipelineError};
pub use self::registry::{Anchor, OptionDef, Pass, PassDef, Registered, Run, find, registered};
pub use self::run::{Instrument, Outcome, RunOptions};
