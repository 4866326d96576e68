//! Finds the directives in a check file.

use crate::pattern::Pattern;
use crate::report::{Error, quote_directive};
use crate::variables::Variables;
use crate::{Options, Source};

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Kind {
    /// `CHECK`, which matches once, or `CHECK-COUNT-n`.
    Plain(u32),
    Next,
    Same,
    Empty,
    Label,
    Not,
    Dag,
}

#[derive(Clone)]
pub(crate) struct Directive {
    pub(crate) kind: Kind,
    /// Prefix and suffix as written, or the whole flag for an implicit directive.
    pub(crate) name: String,
    /// `None` for an implicit directive.
    pub(crate) line: Option<usize>,
    pub(crate) pattern: Pattern,
}

/// A directive that moves the position, with the `DAG` and `NOT` directives before it.
pub(crate) struct Step {
    pub(crate) unordered: Vec<Directive>,
    /// `None` stands for the end of the input.
    pub(crate) ordered: Option<Directive>,
}

pub(crate) fn read(checks: Source<'_>, options: &Options, variables: &mut Variables) -> Result<Vec<Step>, Error> {
    let prefixes = Prefixes::new(options).map_err(Error::Invalid)?;
    let mut implicit = Vec::new();
    for text in &options.implicit_check_not {
        let name = format!("--implicit-check-not={text}");
        let pattern = pattern(Kind::Not, text, None, options, variables);
        let pattern = pattern.map_err(|reason| Error::Invalid(format!("{name}: {reason}")))?;
        implicit.push(Directive { kind: Kind::Not, name, line: None, pattern });
    }

    let (mut steps, mut unordered) = (Vec::new(), implicit.clone());
    let mut unused = prefixes.check.clone();
    for (line, text) in (1..).zip(options.canonicalize(checks.text).lines()) {
        let invalid = |reason: String| Error::Invalid(quote_directive(checks, line, &reason));
        let Some(head) = prefixes.find(text).map_err(invalid)? else { continue };
        unused.retain(|prefix| *prefix != head.prefix);
        let keeps_spaces = options.strict_whitespace && options.match_full_lines;
        let text = if keeps_spaces { head.rest } else { head.rest.trim_matches([' ', '\t']) };
        let pattern = match head.literal && head.kind != Kind::Empty && !text.is_empty() {
            true => Pattern::literal(text),
            false => pattern(head.kind, text, Some(line), options, variables).map_err(invalid)?,
        };
        let directive = Directive { kind: head.kind, name: head.name.to_owned(), line: Some(line), pattern };
        match head.kind {
            Kind::Label if directive.pattern.has_variables() => {
                return Err(invalid("a label cannot define or use variables".to_owned()));
            }
            Kind::Next | Kind::Same | Kind::Empty if steps.is_empty() => {
                return Err(invalid(format!("{} needs an earlier {} line to follow", head.name, head.prefix)));
            }
            Kind::Not | Kind::Dag => unordered.push(directive),
            _ => steps.push(Step {
                unordered: std::mem::replace(&mut unordered, implicit.clone()),
                ordered: Some(directive),
            }),
        }
    }

    let may_have_none = !implicit.is_empty() && options.check_prefixes.is_empty();
    let tolerated = options.allow_unused_prefixes && unused.len() < prefixes.check.len();
    if let (Some(prefix), false) = (unused.first(), may_have_none || tolerated) {
        return Err(Error::Invalid(format!("{} has no `{prefix}:` directive", checks.name)));
    }
    if !unordered.is_empty() {
        steps.push(Step { unordered, ordered: None });
    }
    Ok(steps)
}

fn pattern(
    kind: Kind,
    text: &str,
    line: Option<usize>,
    options: &Options,
    variables: &mut Variables,
) -> Result<Pattern, String> {
    match (kind == Kind::Empty, text.is_empty()) {
        (true, true) => return Pattern::regex("\n$"),
        (true, false) => return Err("an EMPTY directive takes no pattern".to_owned()),
        (false, true) => return Err("the pattern is empty".to_owned()),
        (false, false) => {}
    }
    let whole_line = options.match_full_lines && kind != Kind::Not;
    let margin = if options.strict_whitespace { "" } else { " *" };
    let mut pattern = if whole_line { Pattern::regex(&format!("^{margin}"))? } else { Pattern::default() };
    pattern.append(text, line, variables)?;
    if whole_line {
        pattern.append(&["{{", margin, "$}}"].concat(), line, variables)?;
    }
    Ok(pattern)
}

/// A directive up to its colon.
struct Head<'a> {
    prefix: &'a str,
    name: &'a str,
    kind: Kind,
    literal: bool,
    rest: &'a str,
}

struct Prefixes<'a> {
    check: Vec<&'a str>,
    comment: Vec<&'a str>,
}

fn in_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || matches!(character, '-' | '_')
}

impl<'a> Prefixes<'a> {
    fn new(options: &'a Options) -> Result<Self, String> {
        let or_default = |given: &'a [String], default: &[&'a str]| match given {
            [] => default.to_vec(),
            _ => given.iter().map(String::as_str).collect(),
        };
        let check = or_default(&options.check_prefixes, &["CHECK"]);
        let comment = or_default(&options.comment_prefixes, &["COM", "RUN"]);
        let all = [check.as_slice(), &comment].concat();
        for (index, prefix) in all.iter().enumerate() {
            if prefix.is_empty() || !prefix.chars().all(in_word) {
                return Err(format!("`{prefix}` is no prefix: only letters, digits, `-` and `_` are allowed"));
            }
            if all[..index].contains(prefix) {
                return Err(format!("the prefix `{prefix}` is given twice"));
            }
        }
        Ok(Prefixes { check, comment })
    }

    /// The first directive of `line`, unless a comment prefix precedes it.
    fn find(&self, mut line: &'a str) -> Result<Option<Head<'a>>, String> {
        while let Some(start) = line.find(in_word) {
            let word = &line[start..];
            line = word.trim_start_matches(in_word);
            let candidates = self.check.iter().chain(&self.comment).filter(|prefix| word.starts_with(**prefix));
            let Some(&prefix) = candidates.max_by_key(|prefix| prefix.len()) else { continue };
            let name = &word[..word.len() - line.len()];
            if self.comment.contains(&prefix) {
                if name == prefix && line.starts_with(':') {
                    break;
                }
                continue;
            }
            let modifiers = line.strip_prefix('{').and_then(|rest| rest.split_once("}:"));
            let Some(rest) = modifiers.map(|(_, rest)| rest).or_else(|| line.strip_prefix(':')) else { continue };
            let Some(kind) = kind(&name[prefix.len()..]).map_err(|reason| format!("{name}: {reason}"))? else {
                continue;
            };
            if modifiers.is_some_and(|(list, _)| list.split(',').any(|modifier| modifier.trim() != "LITERAL")) {
                return Err("the only modifier is {LITERAL}".to_owned());
            }
            return Ok(Some(Head { prefix, name, kind, literal: modifiers.is_some(), rest }));
        }
        Ok(None)
    }
}

/// What a suffix means; `None` if the word is another prefix, such as `CHECK-GENERIC`.
fn kind(suffix: &str) -> Result<Option<Kind>, &'static str> {
    Ok(Some(match suffix {
        "" => Kind::Plain(1),
        "-NEXT" => Kind::Next,
        "-SAME" => Kind::Same,
        "-EMPTY" => Kind::Empty,
        "-LABEL" => Kind::Label,
        "-NOT" => Kind::Not,
        "-DAG" => Kind::Dag,
        "-DAG-NOT" | "-NOT-DAG" | "-NEXT-NOT" | "-NOT-NEXT" | "-SAME-NOT" | "-NOT-SAME" | "-EMPTY-NOT"
        | "-NOT-EMPTY" => return Err("NOT cannot be combined with another suffix"),
        _ if suffix.starts_with('_') && kind(&suffix.replacen('_', "-", 1))?.is_some() => {
            return Err("the suffix follows a `-`, not a `_`");
        }
        _ => match suffix.strip_prefix("-COUNT-") {
            Some(count) => Kind::Plain(count.parse().ok().filter(|&n| n > 0).ok_or("the count must be positive")?),
            None => return Ok(None),
        },
    }))
}
