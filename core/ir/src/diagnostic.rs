//! Errors and remarks, each tied to a place in the input.

use std::ops::Deref;

use crate::Loc;

/// The result of anything that can meet bad input.
pub type Result<T, E = Diagnostic> = std::result::Result<T, E>;

/// How grave a diagnostic is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Severity {
    /// The input is refused.
    Error,
    /// The input is accepted, but is probably not what its author meant.
    Warning,
    /// Information that the user asked for.
    Remark,
    /// An addition to another diagnostic.
    Note,
}

/// A located message. It is one pointer wide, so that a `Result` stays small.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic(Box<Report>);

/// What a [`Diagnostic`] says.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// How grave it is.
    pub severity: Severity,
    /// The place that it is about.
    pub loc: Loc,
    /// What was found and what was expected.
    pub message: String,
    /// Other places that explain it.
    pub notes: Vec<(Loc, String)>,
}

impl Diagnostic {
    /// Makes a diagnostic of any severity.
    #[cold]
    pub fn new(severity: Severity, loc: Loc, message: impl Into<String>) -> Self {
        Self(Box::new(Report { severity, loc, message: message.into(), notes: Vec::new() }))
    }

    /// Makes an error.
    #[cold]
    pub fn error(loc: Loc, message: impl Into<String>) -> Self {
        Self::new(Severity::Error, loc, message)
    }

    /// Adds a note, such as where an expectation came from.
    #[must_use]
    pub fn with_note(mut self, loc: Loc, message: impl Into<String>) -> Self {
        self.0.notes.push((loc, message.into()));
        self
    }
}

impl Deref for Diagnostic {
    type Target = Report;

    fn deref(&self) -> &Report {
        &self.0
    }
}

impl std::fmt::Display for Diagnostic {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}

/// Returns an error about an op from the enclosing function unless a condition holds.
///
/// The message is a format string, and is prefixed with the op's name:
/// `ensure!(ir, self, rank == 2, "expects a matrix, found rank {rank}")`.
#[macro_export]
macro_rules! ensure {
    ($ir:expr, $op:expr, $condition:expr, $($message:tt)+) => {
        if !$condition {
            return Err($op.error($ir, format!($($message)+)));
        }
    };
}

/// The end of a message about the unknown name `name`: `; did you mean 'x'?` if one of `known` is close, or nothing.
#[cold]
pub fn did_you_mean<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> String {
    let limit = (name.len() / 3).clamp(1, 8);
    let candidates = known.into_iter().filter(|known| known.len().abs_diff(name.len()) <= limit);
    let nearest = candidates.map(|known| (strsim::osa_distance(name, known), known)).min();
    nearest.filter(|it| it.0 <= limit).map_or(String::new(), |(_, known)| format!("; did you mean '{known}'?"))
}
