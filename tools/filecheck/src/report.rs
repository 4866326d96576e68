//! Failure messages: the directive, the values of its variables, and the input where it was sought.

use std::fmt;
use std::ops::Range;

use crate::Source;
use crate::directive::Directive;

const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 12;
const MAX_LINE_CHARACTERS: usize = 300;

/// Why a check did not pass. The text is a complete report.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Error {
    /// The flags or directives are malformed, or the input is empty. FileCheck exits with 2 for these.
    Invalid(String),
    /// The input does not satisfy the directives. FileCheck exits with 1.
    Mismatch(String),
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (Error::Invalid(report) | Error::Mismatch(report)) = self;
        f.write_str(report)
    }
}

impl std::error::Error for Error {}

pub(crate) enum Problem {
    Missing,
    /// A `COUNT` directive matched only this often.
    TooFew(u32),
    /// The match is this many lines after the previous one.
    WrongLine(usize),
    Forbidden,
    /// The pattern could not be evaluated.
    Unusable(String),
}

pub(crate) struct Failure<'s> {
    pub(crate) directive: &'s Directive,
    pub(crate) problem: Problem,
    /// From the start of the search to the offending match, or to the section's end if there is none.
    pub(crate) searched: Range<usize>,
    pub(crate) values: Vec<String>,
    /// The pattern's plain text, for finding the line that was probably meant.
    pub(crate) sketch: String,
}

pub(crate) fn quote_directive(checks: Source<'_>, line: usize, message: &str) -> String {
    let text = checks.text.lines().nth(line - 1).unwrap_or_default();
    format!("{}:{line}: error: {message}\n  {}", checks.name, text.trim())
}

/// `canonical` is the text that the failures' offsets refer to; it has the same lines as `input`.
pub(crate) fn render(failures: &[Failure<'_>], checks: Source<'_>, input: Source<'_>, canonical: &str) -> Error {
    let reports: Vec<_> = failures.iter().map(|failure| failure.render(checks, input, canonical)).collect();
    Error::Mismatch(reports.join("\n"))
}

impl Failure<'_> {
    fn render(&self, checks: Source<'_>, input: Source<'_>, canonical: &str) -> String {
        let name = &self.directive.name;
        let message = match &self.problem {
            Problem::Missing => format!("{name} is not found"),
            Problem::TooFew(count) => format!("{name} is found only {count} times"),
            Problem::WrongLine(0) => format!("{name} is found on the line of the previous match"),
            Problem::WrongLine(1) => format!("{name} is found on the line after the previous match"),
            Problem::WrongLine(lines) => format!("{name} is found {lines} lines after the previous match"),
            Problem::Forbidden => format!("{name} is found"),
            Problem::Unusable(reason) => format!("{name}: {reason}"),
        };
        let mut report = match self.directive.line {
            Some(line) => quote_directive(checks, line, &message),
            None => format!("error: {message}"),
        };
        self.values.iter().for_each(|value| report += &format!("\n  where {value}"));
        report += &format!("\nin {}:\n", input.name);

        let line_of = |offset: usize| canonical.as_bytes()[..offset].iter().filter(|&&byte| byte == b'\n').count();
        let (first, last) = (line_of(self.searched.start), line_of(self.searched.end));
        let mut marks = vec![(first, "the search starts here")];
        match self.problem {
            Problem::WrongLine(_) | Problem::Forbidden => marks.push((last, "the match is here")),
            _ => marks.extend(self.most_alike(canonical).map(|line| (first + line, "the closest line"))),
        }
        report + &excerpt(input.text, &marks)
    }

    /// The searched line that holds most of the pattern's words, counted from the first.
    fn most_alike(&self, canonical: &str) -> Option<usize> {
        let words: Vec<_> = self.sketch.split_whitespace().collect();
        let shared = |line: &str| words.iter().filter(|word| line.contains(**word)).map(|word| word.len()).sum();
        let scores = canonical.get(self.searched.clone())?.lines().map(shared).enumerate();
        let (line, score): (usize, usize) = scores.min_by_key(|&(_, score)| std::cmp::Reverse(score))?;
        (score > 0).then_some(line)
    }
}

/// The numbered lines around each mark.
fn excerpt(text: &str, marks: &[(usize, &str)]) -> String {
    let (mut shown, mut previous) = (String::new(), None);
    for (index, line) in text.split('\n').enumerate() {
        if !marks.iter().any(|&(marked, _)| index + LINES_BEFORE >= marked && index <= marked + LINES_AFTER) {
            continue;
        }
        if previous.replace(index).is_some_and(|previous| previous + 1 < index) {
            shown += "   ...\n";
        }
        let kept = &line[..line.char_indices().nth(MAX_LINE_CHARACTERS).map_or(line.len(), |(at, _)| at)];
        shown += &format!("{:6} | {kept}{}\n", index + 1, if kept.len() < line.len() { " ..." } else { "" });
        for (_, remark) in marks.iter().filter(|(marked, _)| *marked == index) {
            shown += &format!("       ^ {remark}\n");
        }
    }
    shown
}
