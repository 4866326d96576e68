//! Input texts, and diagnostics shown in them.

use std::borrow::Cow;
use std::fmt::Write;
use std::sync::OnceLock;

use super::FileKind;
use crate::{Context, Diagnostic, Loc, LocKind, Name, Result, Severity};

const BYTE_ORDER_MARK: &[u8] = b"\xEF\xBB\xBF";

/// The most bytes of a line that are shown on either side of the caret.
const EXCERPT: usize = 200;
/// The most callers that are listed for a call site.
const CALLERS: usize = 10;

/// A text to read.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Source<'s> {
    /// The file name that its locations get.
    pub name: &'s str,
    /// The text, which is UTF-8 but may have any bytes in strings and comments.
    pub text: &'s [u8],
    /// The number of its first line, which is not 1 for a part of a file.
    pub first_line: u32,
}

impl<'s> Source<'s> {
    /// A whole file.
    pub fn new(name: &'s str, text: &'s (impl AsRef<[u8]> + ?Sized)) -> Self {
        Self { name, text: text.as_ref(), first_line: 1 }
    }

    __setters! {
        with_first_line(first_line: u32),
    }

    /// The bytes after any byte order mark, and a string of the same length with `?` for each that is not UTF-8.
    pub(super) fn decode(self, ctx: &Context) -> Result<(&'s [u8], Cow<'s, str>)> {
        if let Some(kind) = FileKind::of(self.text) {
            let loc = Loc::file(ctx, Name::new(ctx, self.name), self.first_line, 1);
            let remedy = kind.remedy.map_or(String::new(), |remedy| format!("; {remedy}"));
            return Err(Diagnostic::error(loc, format!("the input is {kind}, not MLIR text{remedy}")));
        }
        let bytes = self.text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(self.text);
        let text = str::from_utf8(bytes).map(Cow::Borrowed).unwrap_or_else(|_| {
            let parts = bytes.utf8_chunks().flat_map(|chunk| [chunk.valid(), &"????"[..chunk.invalid().len()]]);
            Cow::Owned(parts.collect())
        });
        Ok((bytes, text))
    }
}

/// The files that diagnostics can quote.
#[derive(Default)]
pub struct SourceMap<'s> {
    files: Vec<File<'s>>,
}

struct File<'s> {
    name: String,
    text: &'s [u8],
    line_starts: OnceLock<Vec<usize>>,
}

impl File<'_> {
    fn line(&self, number: u32) -> Option<&[u8]> {
        let starts = || std::iter::once(0).chain(memchr::memchr_iter(b'\n', self.text).map(|end| end + 1)).collect();
        let rest = &self.text[*self.line_starts.get_or_init(starts).get(number.checked_sub(1)? as usize)?..];
        let line = &rest[..memchr::memchr(b'\n', rest).unwrap_or(rest.len())];
        Some(line.strip_suffix(b"\r").unwrap_or(line))
    }
}

impl<'s> SourceMap<'s> {
    /// Adds the whole text of the file that locations call `name`.
    pub fn add(&mut self, name: &str, text: &'s [u8]) {
        let text = text.strip_prefix(BYTE_ORDER_MARK).unwrap_or(text);
        self.files.push(File { name: name.into(), text, line_starts: OnceLock::new() });
    }

    /// The diagnostic and its notes, each as `file:line:column: error: message` with its source line and a caret.
    pub fn render(&self, ctx: &Context, diagnostic: &Diagnostic) -> String {
        let (mut out, mut shown) = (String::new(), None);
        let mut add = |loc, severity, message: &str| self.write(ctx, &mut out, &mut shown, loc, severity, message);
        add(diagnostic.loc, diagnostic.severity, &diagnostic.message);
        for caller in std::iter::successors(caller_of(ctx, diagnostic.loc), |&loc| caller_of(ctx, loc)).take(CALLERS) {
            add(caller, Severity::Note, "called from");
        }
        for (loc, message) in &diagnostic.notes {
            add(*loc, Severity::Note, message);
        }
        out
    }

    /// Writes one message. The line is not quoted again if the place is the one last `shown`.
    fn write(
        &self,
        ctx: &Context,
        out: &mut String,
        shown: &mut Option<Loc>,
        loc: Loc,
        severity: Severity,
        message: &str,
    ) {
        let severity = match severity {
            Severity::Error => "error",
            Severity::Warning => "warning",
            Severity::Remark => "remark",
            Severity::Note => "note",
        };
        let Some((file, line, column)) = loc.place(ctx) else {
            let _ = match loc {
                Loc::UNKNOWN => writeln!(out, "<unknown>:0: {severity}: {message}"),
                _ => writeln!(out, "{}: {severity}: {message}", loc.display(ctx)),
            };
            return;
        };
        let name = file.as_str(ctx);
        let _ = writeln!(out, "{name}:{line}:{column}: {severity}: {message}");
        if shown.replace(loc) != Some(loc)
            && let Some(text) = self.files.iter().find(|file| file.name == name).and_then(|file| file.line(line))
        {
            quote(out, text, (column.max(1) as usize - 1).min(text.len()));
        }
    }
}

/// Writes `line`, or the part of it near `caret`, and a caret below.
fn quote(out: &mut String, line: &[u8], caret: usize) {
    let (start, end) = (caret.saturating_sub(EXCERPT), line.len().min(caret + EXCERPT));
    let printable = |bytes: &[u8]| -> String {
        let text = String::from_utf8_lossy(bytes);
        text.chars().map(|it| if it.is_control() && it != '\t' { char::REPLACEMENT_CHARACTER } else { it }).collect()
    };
    let ellipsis = |cut| if cut { "..." } else { "" };
    let before = format!("{}{}", ellipsis(start > 0), printable(&line[start..caret]));
    let indent: String = before.chars().map(|it| if it == '\t' { it } else { ' ' }).collect();
    let _ = writeln!(out, "{before}{}{}\n{indent}^", printable(&line[caret..end]), ellipsis(end < line.len()));
}

fn caller_of(ctx: &Context, mut loc: Loc) -> Option<Loc> {
    loop {
        match loc.kind(ctx) {
            LocKind::Named { child, .. } => loc = child,
            LocKind::CallSite { caller, .. } => return Some(caller),
            _ => return None,
        }
    }
}
