//! What is wrong with a format, and where.

use std::fmt;
use std::ops::Range;

/// A mistake in a format.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Error {
    /// The bytes of the format at fault; all of them if something is missing.
    pub range: Range<usize>,
    /// The cause and, where there is one, the remedy.
    pub message: String,
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.message)
    }
}

impl std::error::Error for Error {}

pub(crate) type Result<T> = std::result::Result<T, Error>;

pub(crate) fn fail<T>(range: &Range<usize>, message: impl Into<String>) -> Result<T> {
    Err(Error { range: range.clone(), message: message.into() })
}

/// Reports a variable that names no field, listing those that exist.
pub(crate) fn unknown_field<T>(range: &Range<usize>, name: &str, owner: &str, fields: &[&str]) -> Result<T> {
    let quoted: Vec<String> = fields.iter().map(|field| format!("`{field}`")).collect();
    let known = match quoted.as_slice() {
        [] => "it has no fields".to_owned(),
        [only] => format!("its only field is {only}"),
        [rest @ .., last] => format!("its fields are {} and {last}", rest.join(", ")),
    };
    fail(range, format!("`${name}` is not a field of `{owner}`; {known}"))
}
