//! Command lines in the style of LLVM's tools: one dash or two, and `--flag=value` or `--flag value`.
//!
//! A command describes its flags in tables, from which both the parser and `--help` work.

use std::ffi::{OsStr, OsString};
use std::fmt::Write;
use std::path::PathBuf;
use std::str::FromStr;

use super::failure::Failure;

/// What follows a flag's name.
#[derive(Clone, Copy)]
pub(super) enum Takes {
    /// Nothing, or `=true` or `=false`.
    Nothing,
    /// A value, which `--help` calls by this name. Shells complete a `FILE`, `FOLDER`, `PROGRAM` or `PASS`, and `a|b`.
    Value(&'static str),
    /// A value only if it is attached with `=`.
    Optional(&'static str),
}

pub(super) struct Flag<'a> {
    pub(super) name: &'a str,
    pub(super) takes: Takes,
    pub(super) help: &'a str,
}

impl<'a> Flag<'a> {
    pub(super) const fn switch(name: &'a str, help: &'a str) -> Self {
        Flag { name, takes: Takes::Nothing, help }
    }

    pub(super) const fn value(name: &'a str, placeholder: &'static str, help: &'a str) -> Self {
        Flag { name, takes: Takes::Value(placeholder), help }
    }

    pub(super) const fn optional(name: &'a str, placeholder: &'static str, help: &'a str) -> Self {
        Flag { name, takes: Takes::Optional(placeholder), help }
    }

    fn usage(&self) -> String {
        let name = spell(self.name);
        match self.takes {
            Takes::Nothing | Takes::Optional("") => name,
            Takes::Value(placeholder) => format!("{name} {placeholder}"),
            Takes::Optional(placeholder) => format!("{name}[={placeholder}]"),
        }
    }
}

/// A command's interface.
pub(super) struct Interface<'a> {
    pub(super) usage: &'a str,
    pub(super) summary: &'a str,
    /// The flags, under the headings that `--help` shows.
    pub(super) sections: &'a [(&'a str, &'a [Flag<'a>])],
}

/// A command line whose flags all exist and have the values they need.
pub(super) struct Arguments<'a> {
    given: Vec<(&'a str, OsString)>,
    /// The input file; `-` is the standard input.
    pub(super) file: PathBuf,
}

impl<'a> Interface<'a> {
    /// `None` means that `--help` was asked for.
    pub(super) fn parse(&self, words: Vec<OsString>) -> Result<Option<Arguments<'a>>, Failure> {
        let (mut given, mut files) = (Vec::new(), Vec::new());
        let mut words = words.into_iter();
        while let Some(word) = words.next() {
            if word == "--" {
                files.extend(words.by_ref());
            } else if word == "-" || !word.as_encoded_bytes().starts_with(b"-") {
                files.push(word);
            } else {
                let (flag, attached) = split_at_equals(&word);
                let word = &*word.to_string_lossy();
                let name = flag.strip_prefix("--").unwrap_or(&flag[1..]);
                if matches!(name, "h" | "help") {
                    return Ok(None);
                }
                let flag = self.flags().find(|flag| flag.name == name).ok_or_else(|| self.unknown(word, name))?;
                let value = match (flag.takes, attached.as_ref().map(|it| it.to_string_lossy()).as_deref()) {
                    (Takes::Nothing, None | Some("true" | "1")) => "true".into(),
                    (Takes::Nothing, Some("false" | "0")) => "false".into(),
                    (Takes::Nothing, Some(_)) => return Err(Failure::new(format!("`{word}`: expected true or false"))),
                    (Takes::Value(what), None) => {
                        words.next().ok_or_else(|| Failure::new(format!("`{word}` needs a value: {what}")))?
                    }
                    _ => attached.unwrap_or_default(),
                };
                given.push((flag.name, value));
            }
        }
        if let [first, second, ..] = files.as_slice() {
            let (first, second) = (first.display(), second.display());
            return Err(Failure::new(format!("expected one input file, found `{first}` and `{second}`")));
        }
        Ok(Some(Arguments { given, file: files.pop().unwrap_or_else(|| "-".into()).into() }))
    }

    pub(super) fn help(&self) -> String {
        const COLUMN: usize = 36;
        let mut help = format!("{}\n\nUsage: {}\n", self.summary, as_invoked(self.usage));
        for (heading, flags) in self.sections.iter().filter(|(_, flags)| !flags.is_empty()) {
            let _ = writeln!(help, "\n{heading}:");
            for flag in *flags {
                let usage = flag.usage();
                let gap = if usage.len() < COLUMN { String::new() } else { format!("\n  {:COLUMN$}", "") };
                let text = flag.help.replace('\n', &format!("\n    {:COLUMN$}", ""));
                let _ = writeln!(help, "  {usage:COLUMN$}{gap}{text}");
            }
        }
        help
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = &'a Flag<'a>> {
        self.sections.iter().flat_map(|(_, flags)| *flags)
    }

    fn unknown(&self, word: &str, name: &str) -> Failure {
        let spellings: Vec<_> = self.flags().map(|flag| spell(flag.name)).collect();
        let prefixed = format!("--mlir-{name}");
        let meant = if spellings.contains(&prefixed) { prefixed } else { spell(name) };
        let hint = terrace_ir::did_you_mean(&meant, spellings.iter().map(String::as_str));
        Failure::new(format!("unknown flag '{}'{hint}", word.split('=').next().unwrap_or(word)))
    }
}

/// A flag, and the value after its `=`. That may be a path, so on Unix it keeps bytes that are not UTF-8.
fn split_at_equals(word: &OsStr) -> (String, Option<OsString>) {
    let mut parts = word.as_encoded_bytes().splitn(2, |&byte| byte == b'=');
    let flag = String::from_utf8_lossy(parts.next().unwrap_or_default()).into_owned();
    #[cfg(unix)]
    let value = |bytes: &[u8]| std::os::unix::ffi::OsStringExt::from_vec(bytes.to_vec());
    #[cfg(not(unix))]
    let value = |bytes: &[u8]| String::from_utf8_lossy(bytes).into_owned().into();
    (flag, parts.next().map(value))
}

/// The name of this program, which is not `terrace` in a downstream crate.
pub(super) fn program() -> String {
    let path = std::env::args_os().next().map(PathBuf::from).unwrap_or_default();
    path.file_stem().map_or("terrace".into(), |name| name.to_string_lossy().into())
}

/// `usage`, which starts with `terrace COMMAND`, for this program. That may be the one command alone.
fn as_invoked(usage: &str) -> String {
    let mut words = usage.splitn(3, ' ').skip(1);
    let command = words.next().filter(|&command| std::env::args_os().nth(1).is_some_and(|given| given == command));
    [program().as_str()].into_iter().chain(command).chain(words).collect::<Vec<_>>().join(" ")
}

pub(super) fn spell(name: &str) -> String {
    format!("{}{name}", if name.len() <= 2 { "-" } else { "--" })
}

impl<'a> Arguments<'a> {
    /// Every flag with its value, in the order given.
    pub(super) fn in_order(&self) -> impl Iterator<Item = (&'a str, String)> {
        self.given.iter().map(|(name, value)| (*name, value.to_string_lossy().into_owned()))
    }

    pub(super) fn paths(&self, name: &str) -> Vec<PathBuf> {
        self.given.iter().filter(|(given, _)| *given == name).map(|(_, value)| value.into()).collect()
    }

    /// The values of every occurrence of the flag, split at commas.
    pub(super) fn list(&self, name: &str) -> Vec<String> {
        let values = self.in_order().filter(|(given, _)| *given == name);
        values.flat_map(|(_, value)| value.split(',').map(str::to_owned).collect::<Vec<_>>()).collect()
    }

    /// The value of the last occurrence of the flag.
    pub(super) fn text(&self, name: &str) -> Option<String> {
        self.in_order().filter(|(given, _)| *given == name).last().map(|(_, value)| value)
    }

    pub(super) fn switch(&self, name: &str) -> Option<bool> {
        self.text(name).map(|value| value == "true")
    }

    pub(super) fn is_on(&self, name: &str) -> bool {
        self.switch(name).unwrap_or(false)
    }

    /// `expected` describes the values that `T` accepts.
    pub(super) fn parsed<T: FromStr>(&self, name: &str, expected: &str) -> Result<Option<T>, Failure> {
        let parse = |text: String| {
            text.parse().map_err(|_| Failure::new(format!("`{}` expects {expected}, found `{text}`", spell(name))))
        };
        self.text(name).map(parse).transpose()
    }

    /// The file that `-o` names; `-` is the standard output.
    pub(super) fn output(&self) -> PathBuf {
        self.paths("o").pop().unwrap_or_else(|| "-".into())
    }
}
