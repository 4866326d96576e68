//! How a command ends early.

use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::process::ExitCode;

pub(super) enum Failure {
    /// Bad input, with the text for the standard error stream; empty if that was printed already.
    Message(String),
    /// Whoever read the output has seen enough.
    ClosedPipe,
}

impl Failure {
    pub(super) const REPORTED: Failure = Failure::Message(String::new());

    pub(super) fn new(cause: impl Display) -> Failure {
        Failure::Message(format!("error: {cause}\n"))
    }

    pub(super) fn in_file(path: &Path, cause: impl Display) -> Failure {
        Failure::Message(format!("{}: error: {cause}\n", path.display()))
    }

    /// `action` is what could not be done to the file, such as `read`.
    pub(super) fn io(path: &Path, action: &str, error: &io::Error) -> Failure {
        if error.kind() == io::ErrorKind::BrokenPipe {
            return Failure::ClosedPipe;
        }
        let cause = error.to_string();
        Failure::in_file(path, format!("cannot {action} it: {}", cause.split(" (os error").next().unwrap_or(&cause)))
    }

    pub(super) fn report(self) -> ExitCode {
        match self {
            Failure::Message(text) => {
                log(&text);
                ExitCode::FAILURE
            }
            Failure::ClosedPipe => ExitCode::SUCCESS,
        }
    }
}

/// Writes to the standard error stream. Unlike `eprint!`, this does not panic when nobody reads it.
pub(super) fn log(text: &str) {
    let _ = io::stderr().write_all(text.as_bytes());
}
