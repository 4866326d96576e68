//! `--verify-diagnostics`: holds diagnostics against the `expected-error` comments of the input, and their kin.

use terrace_filecheck::internal::Wildcards;
use terrace_ir::{Context, Diagnostic, Loc, Name, Severity};

use super::split::Part;

const SEVERITIES: [(&str, Severity); 4] = [
    ("error", Severity::Error),
    ("warning", Severity::Warning),
    ("remark", Severity::Remark),
    ("note", Severity::Note),
];

/// Where a comment expects its diagnostic.
enum Place {
    Offset(i64),
    Above,
    Below,
    Unknown,
}

struct Expectation {
    /// The comment itself.
    loc: Loc,
    severity: Severity,
    /// `None` for a diagnostic with no place in this file.
    line: Option<i64>,
    text: String,
    wildcards: Option<Wildcards>,
    met: bool,
}

/// The errors to report: malformed comments, diagnostics that nothing announced, and announced ones that never came.
pub(super) fn compare(
    ctx: &Context,
    file: Name,
    part: Part,
    found: &[Diagnostic],
    only_expected: bool,
) -> Vec<Diagnostic> {
    let mut expected = match read(ctx, file, part) {
        Ok(expected) => expected,
        Err(malformed) => return vec![malformed],
    };
    let mut errors = Vec::new();
    for diagnostic in found {
        let notes = diagnostic.notes.iter().map(|(loc, message)| (Severity::Note, *loc, message));
        for (severity, loc, message) in
            [(diagnostic.severity, diagnostic.loc, &diagnostic.message)].into_iter().chain(notes)
        {
            let line = loc.place(ctx).filter(|&(name, ..)| name == file).map(|(_, line, _)| i64::from(line));
            let mut fitting =
                expected.iter_mut().filter(|it| it.severity == severity && it.line == line && it.fits(message));
            let first = fitting.next().map(|it| it.met = true);
            fitting.for_each(|it| it.met = true);
            if first.is_none() && !only_expected {
                errors.push(Diagnostic::error(loc, format!("unexpected {}: {message}", keyword(severity))));
            }
        }
    }
    let missing = expected.iter().filter(|it| !it.met);
    errors.extend(missing.map(|it| {
        Diagnostic::error(it.loc, format!("expected {} \"{}\" was not produced", keyword(it.severity), it.text))
    }));
    errors
}

impl Expectation {
    fn fits(&self, message: &str) -> bool {
        self.wildcards.as_ref().map_or_else(|| message.contains(&self.text), |pattern| pattern.occurs_in(message))
    }
}

fn keyword(severity: Severity) -> &'static str {
    SEVERITIES.iter().find(|(_, it)| *it == severity).map_or("", |(keyword, _)| keyword)
}

fn read(ctx: &Context, file: Name, part: Part) -> Result<Vec<Expectation>, Diagnostic> {
    let mut expected: Vec<Expectation> = Vec::new();
    // The last line without such a comment, and the comments that wait for the next one.
    let (mut above, mut below) = (i64::from(part.first_line) - 1, Vec::<usize>::new());
    for (number, line) in (part.first_line..).zip(String::from_utf8_lossy(part.text).lines()) {
        let Some((column, severity, is_regex, rest)) = find_comment(line) else {
            above = number.into();
            below.drain(..).for_each(|waiting| expected[waiting].line = Some(above));
            continue;
        };
        let loc = Loc::file(ctx, file, number, column as u32 + 1);
        let malformed =
            || Diagnostic::error(loc, "expected `@+n`, `@-n`, `@above`, `@below` or `@unknown`, then `{{text}}`");
        let (place, text) = place_and_text(rest).ok_or_else(malformed)?;
        let line = match place {
            Place::Offset(offset) => Some(offset.saturating_add(number.into())),
            Place::Above => Some(above),
            Place::Below => {
                below.push(expected.len());
                Some(i64::MAX)
            }
            Place::Unknown => None,
        };
        let wildcards = is_regex.then(|| Wildcards::parse(text)).transpose();
        let wildcards = wildcards.map_err(|error| Diagnostic::error(loc, error.to_string()))?;
        expected.push(Expectation { loc, severity, line, text: text.to_owned(), wildcards, met: false });
    }
    Ok(expected)
}

/// The offset and severity of the line's comment, whether it has `-re`, and the rest. Prose does not count.
fn find_comment(line: &str) -> Option<(usize, Severity, bool, &str)> {
    line.match_indices("expected-").find_map(|(at, start)| {
        let rest = &line[at + start.len()..];
        let (severity, rest) = SEVERITIES.iter().find_map(|&(word, it)| Some((it, rest.strip_prefix(word)?)))?;
        let (is_regex, rest) = rest.strip_prefix("-re").map_or((false, rest), |rest| (true, rest));
        rest.trim_start().starts_with(['@', '{']).then_some((at, severity, is_regex, rest))
    })
}

fn place_and_text(rest: &str) -> Option<(Place, &str)> {
    let (place, text) = rest.split_once("{{")?;
    let place = match place.trim() {
        "" => Place::Offset(0),
        "@above" => Place::Above,
        "@below" => Place::Below,
        "@unknown" => Place::Unknown,
        offset => Place::Offset(offset.strip_prefix('@').filter(|it| it.starts_with(['+', '-']))?.parse().ok()?),
    };
    Some((place, text.trim_end().strip_suffix("}}")?))
}
