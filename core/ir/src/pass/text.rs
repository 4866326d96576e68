//! The syntax of pipelines and of the values of options.

use pest::Parser;
use pest::error::InputLocation;
use pest::iterators::{Pair, Pairs};

use self::grammar::{Grammar, Rule};
use super::PipelineError;

/// How deep brackets may nest. The grammar recurses on them.
const MAX_NESTING: usize = 100;

#[allow(unreachable_pub, reason = "pest makes `Rule` public")]
mod grammar {
    #[derive(pest_derive::Parser)]
    #[grammar = "pass/pipeline.pest"]
    pub(super) struct Grammar;
}

/// An option's name, and the text after its `=`.
pub(super) type Setting<'a> = (&'a str, &'a str);

/// One step of a pipeline as it is written.
pub(super) enum Written<'a> {
    Pass(&'a str, Vec<Setting<'a>>),
    Nested(&'a str, Vec<Written<'a>>),
}

pub(super) fn parse_steps(text: &str) -> Result<Vec<Written<'_>>, PipelineError> {
    parse(Rule::pipeline, text).map(steps)
}

pub(super) fn parse_settings(text: &str) -> Result<Vec<Setting<'_>>, PipelineError> {
    if text.is_empty() { Ok(Vec::new()) } else { parse(Rule::option_list, text).map(settings) }
}

fn parse(rule: Rule, text: &str) -> Result<Pairs<'_, Rule>, PipelineError> {
    let (mut depth, mut quote) = (0_usize, None);
    for c in text.chars() {
        match (quote, c) {
            (Some(open), _) => quote = (c != open).then_some(open),
            (None, '"' | '\'') => quote = Some(c),
            (None, '{' | '(' | '[') => depth += 1,
            (None, '}' | ')' | ']') => depth = depth.saturating_sub(1),
            _ => {}
        }
        if depth > MAX_NESTING {
            return Err(PipelineError(format!("the nesting of a pipeline is limited to {MAX_NESTING} levels")));
        }
    }
    Grammar::parse(rule, text).map_err(|error| {
        let (InputLocation::Pos(offset) | InputLocation::Span((offset, _))) = error.location;
        let problem = match (quote, depth) {
            (Some(_), _) => "a quote is not closed",
            (None, 1..) => "a bracket is not closed",
            (None, 0) => "unexpected text",
        };
        PipelineError(format!("{problem} at column {} of `{text}`", text[..offset].chars().count() + 1))
    })
}

fn steps(pairs: Pairs<'_, Rule>) -> Vec<Written<'_>> {
    pairs.filter(|pair| pair.as_rule() == Rule::step).map(step).collect()
}

fn step(pair: Pair<'_, Rule>) -> Written<'_> {
    let mut parts = pair.into_inner();
    let name = parts.next().map_or("", |name| name.as_str());
    match parts.peek().filter(|part| part.as_rule() == Rule::nested) {
        Some(nested) => Written::Nested(name, steps(nested.into_inner())),
        None => Written::Pass(name, settings(parts)),
    }
}

fn settings(pairs: Pairs<'_, Rule>) -> Vec<Setting<'_>> {
    let options = pairs.filter(|pair| pair.as_rule() == Rule::option).map(|pair| pair.as_str());
    options.map(|option| option.split_once('=').unwrap_or((option, ""))).collect()
}

/// `text` without the quotes or braces around all of it.
pub(super) fn unquote(text: &str) -> &str {
    let text = text.trim();
    let enclosed = text.starts_with(['{', '"', '\'']) && parse(Rule::enclosed, text).is_ok();
    if enclosed { &text[1..text.len() - 1] } else { text }
}

/// `text` as one value or item, which [`unquote`] undoes.
pub(super) fn quote(text: &str) -> String {
    match text {
        _ if !text.is_empty() && !text.contains(|c: char| c.is_whitespace() || "{}()[],\"'".contains(c)) => text.into(),
        _ if text.contains('"') && text.contains('\'') => format!("{{{text}}}"),
        _ if text.contains('"') => format!("'{text}'"),
        _ => format!("\"{text}\""),
    }
}

/// The items of a list, which may be in braces or quotes.
pub(super) fn split_list(text: &str) -> Vec<&str> {
    let text = unquote(text);
    match parse(Rule::item_list, text) {
        _ if text.is_empty() => Vec::new(),
        Ok(items) => items.filter(|pair| pair.as_rule() == Rule::item).map(|pair| pair.as_str().trim()).collect(),
        Err(_) => vec![text],
    }
}
