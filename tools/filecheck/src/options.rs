//! FileCheck's flags.

use crate::Error;

/// How directives are found and matched. Each field is the flag of the same name.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The prefixes of directives; `CHECK` if empty.
    pub check_prefixes: Vec<String>,
    /// The prefixes that switch off the rest of their line; `COM` and `RUN` if empty.
    pub comment_prefixes: Vec<String>,
    /// Patterns that may only occur where a directive matches them.
    pub implicit_check_not: Vec<String>,
    /// What follows each `-D`: `NAME=text` or `#NAME=expression`.
    pub definitions: Vec<String>,
    /// Tells a run of spaces and tabs from a single space.
    pub strict_whitespace: bool,
    /// Makes each positive directive cover a whole line.
    pub match_full_lines: bool,
    /// Accepts an input of no bytes.
    pub allow_empty: bool,
    /// Accepts a check prefix that no directive uses.
    pub allow_unused_prefixes: bool,
    /// Forgets, at each label, the variables whose names do not start with `$`.
    pub enable_var_scope: bool,
}

impl Options {
    /// Reads a FileCheck command line, giving the options and the path of the check file.
    pub fn from_arguments<S: AsRef<str>>(arguments: &[S]) -> Result<(Options, String), Error> {
        let mut options = Options::default();
        let mut files = Vec::new();
        let mut rest = arguments.iter().map(AsRef::as_ref);
        while let Some(argument) = rest.next() {
            let Some(flag) = argument.strip_prefix("--").or_else(|| argument.strip_prefix('-')) else {
                files.push(argument.to_owned());
                continue;
            };
            let (name, attached) = match (flag.strip_prefix('D'), flag.split_once('=')) {
                (Some(definition), _) => ("D", Some(definition)),
                (None, Some((name, value))) => (name, Some(value)),
                (None, None) => (flag, None),
            };
            let mut value = || {
                let value = attached.or_else(|| rest.next()).map(str::to_owned);
                value.ok_or_else(|| Error::Invalid(format!("`{argument}` needs a value")))
            };
            match (name, attached) {
                ("check-prefix" | "check-prefixes", _) => {
                    options.check_prefixes.extend(value()?.split(',').map(str::to_owned));
                }
                ("comment-prefixes", _) => options.comment_prefixes.extend(value()?.split(',').map(str::to_owned)),
                ("implicit-check-not", _) => options.implicit_check_not.push(value()?),
                ("D", _) => options.definitions.push(value()?),
                // These only shape upstream's report, and ours always shows the input.
                ("dump-input" | "dump-input-context" | "dump-input-filter", _) => drop(value()?),
                ("strict-whitespace", None) => options.strict_whitespace = true,
                ("match-full-lines", None) => options.match_full_lines = true,
                ("allow-empty", None) => options.allow_empty = true,
                ("allow-unused-prefixes", None) => options.allow_unused_prefixes = true,
                ("enable-var-scope", None) => options.enable_var_scope = true,
                _ => return Err(Error::Invalid(format!("the flag `{argument}` is not supported"))),
            }
        }
        match <[String; 1]>::try_from(files) {
            Ok([file]) => Ok((options, file)),
            Err(files) => Err(Error::Invalid(format!("expected one check file, found {}", files.len()))),
        }
    }

    /// Turns CRLF into LF and, unless whitespace is strict, each run of spaces and tabs into one space.
    pub(crate) fn canonicalize(&self, text: &str) -> String {
        let mut canonical = String::with_capacity(text.len());
        for character in text.replace("\r\n", "\n").chars() {
            if self.strict_whitespace || !matches!(character, ' ' | '\t') {
                canonical.push(character);
            } else if !canonical.ends_with(' ') {
                canonical.push(' ');
            }
        }
        canonical
    }
}
