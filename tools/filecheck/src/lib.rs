//! Matches text against `CHECK` lines, with the syntax and the verdicts of LLVM's FileCheck.
//!
//! A flag, a directive or a piece of regex syntax that is not implemented is an error, never a pass.
//!
//! ```
//! use terrace_filecheck::{Options, Source, check};
//!
//! let checks = Source { name: "test.mlir", text: "// CHECK: [[X:%[0-9]+]] = load\n// CHECK-NEXT: return [[X]]" };
//! let input = Source { name: "<stdin>", text: "%7 = load\nreturn %7\n" };
//! assert!(check(checks, input, &Options::default()).is_ok());
//! ```

#![forbid(unsafe_code)]

mod directive;
mod matcher;
mod numeric;
mod options;
mod pattern;
mod regex;
mod report;
mod search;
mod variables;
mod wildcards;

pub use options::Options;
pub use report::Error;

/// What `terrace opt --verify-diagnostics` needs. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::wildcards::Wildcards;
}

/// A text with the name that messages give it.
#[derive(Clone, Copy, Debug)]
pub struct Source<'a> {
    /// A path, or something like `<stdin>`.
    pub name: &'a str,
    /// The whole content.
    pub text: &'a str,
}

/// Succeeds if `input` satisfies every directive in `checks`.
pub fn check(checks: Source<'_>, input: Source<'_>, options: &Options) -> Result<(), Error> {
    let mut variables = variables::Variables::from_definitions(&options.definitions).map_err(Error::Invalid)?;
    let script = directive::read(checks, options, &mut variables)?;
    if input.text.is_empty() && !options.allow_empty {
        return Err(Error::Invalid(format!("{} is empty; pass --allow-empty if it should be", input.name)));
    }
    let text = options.canonicalize(input.text);
    matcher::run(&script, &text, variables, options).map_err(|failures| report::render(&failures, checks, input, &text))
}
