//! The text of a format as a tree, before any name is resolved.

use std::ops::Range;

use pest::Parser as _;
use pest::error::InputLocation;
use pest::iterators::Pair;

use crate::error::{Result, fail};
use grammar::{Grammar, Rule};

mod grammar {
    #![allow(unreachable_pub, reason = "pest makes its `Rule` public")]

    #[derive(pest_derive::Parser)]
    #[grammar = "grammar.pest"]
    pub(super) struct Grammar;
}

const PUNCTUATION: [&str; 18] =
    ["->", ":", ",", "=", "<", ">", "(", ")", "{", "}", "[", "]", "?", "+", "-", "*", "|", "..."];

pub(crate) struct Node<'a> {
    pub(crate) kind: Kind<'a>,
    pub(crate) range: Range<usize>,
    /// Whether `^` follows.
    pub(crate) anchor: bool,
}

pub(crate) enum Kind<'a> {
    Literal(Literal<'a>),
    Text(&'a str),
    Variable(&'a str),
    Group { then: Vec<Node<'a>>, otherwise: Vec<Node<'a>> },
    Directive { name: &'a str, tag: Option<&'a str>, arguments: Vec<Vec<Node<'a>>> },
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Literal<'a> {
    Keyword(&'a str),
    Punctuation(&'static str),
    Space,
    NoSpace,
    Newline,
}

impl<'a> Node<'a> {
    /// Whether the parser skips this node.
    pub(crate) fn is_spacing(&self) -> bool {
        matches!(self.kind, Kind::Literal(Literal::Space | Literal::NoSpace | Literal::Newline))
    }

    /// The name of the directive that this node is.
    pub(crate) fn directive(&self) -> Option<&'a str> {
        match self.kind {
            Kind::Directive { name, .. } => Some(name),
            _ => None,
        }
    }

    /// The arguments of a directive, each a single element.
    pub(crate) fn arguments(&self) -> Result<Vec<&Node<'a>>> {
        let Kind::Directive { arguments, .. } = &self.kind else { return Ok(Vec::new()) };
        if matches!(arguments.as_slice(), [only] if only.is_empty()) {
            return Ok(Vec::new());
        }
        let mut nodes = Vec::new();
        for argument in arguments {
            match argument.as_slice() {
                [node] if !node.anchor => nodes.push(node),
                [node] => return fail(&node.range, "put the `^` after the whole directive"),
                _ => return fail(&self.range, "expected one element between each pair of commas"),
            }
        }
        Ok(nodes)
    }

    /// The arguments of a directive that takes `N`.
    pub(crate) fn exactly<const N: usize>(&self) -> Result<[&Node<'a>; N]> {
        self.arguments()?.try_into().or_else(|_| {
            let name = self.directive().unwrap_or_default();
            let plural = if N == 1 { "" } else { "s" };
            fail(&self.range, format!("`{name}` takes {N} argument{plural}"))
        })
    }

    /// The `Name` of `custom<Name>(...)`.
    pub(crate) fn custom_name(&self) -> Result<Box<str>> {
        match self.kind {
            Kind::Directive { tag: Some(tag), .. } => Ok(tag.into()),
            _ => fail(&self.range, "`custom` needs a name, as in `custom<Name>(...)`"),
        }
    }
}

/// Finds the one anchor of an optional group, and says whether it is in the second branch.
pub(crate) fn find_anchor<'n, 'a>(
    group: &Range<usize>,
    then: &'n [Node<'a>],
    otherwise: &'n [Node<'a>],
) -> Result<(&'n Node<'a>, bool)> {
    let mut anchors = then.iter().chain(otherwise).filter(|node| node.anchor);
    let Some(anchor) = anchors.next() else {
        return fail(
            group,
            "this optional group has no anchor; put `^` after the element \
             that decides whether it is printed",
        );
    };
    if let Some(second) = anchors.next() {
        return fail(&second.range, "an optional group has only one anchor");
    }
    Ok((anchor, otherwise.iter().any(|node| node.anchor)))
}

/// Refuses an anchor among `nodes`, which are not the elements of an optional group.
pub(crate) fn forbid_anchors(nodes: &[Node<'_>]) -> Result<()> {
    match nodes.iter().find(|node| node.anchor) {
        Some(node) => fail(&node.range, "`^` is only allowed directly in an optional group"),
        None => Ok(()),
    }
}

pub(crate) fn parse(format: &str) -> Result<Vec<Node<'_>>> {
    match Grammar::parse(Rule::format, format) {
        Ok(pairs) => pairs.filter(|pair| pair.as_rule() == Rule::element).map(node).collect(),
        Err(error) => {
            let (InputLocation::Pos(start) | InputLocation::Span((start, _))) = error.location;
            let found = format[start..].chars().next();
            let message = match found {
                None => "the format ends too soon; a group is written `( ... )?`".to_owned(),
                Some('`') => "this literal has no closing backtick".to_owned(),
                Some(c) => format!(
                    "unexpected `{c}`; expected a literal in backticks, a `$variable`, a directive or a group `( ... )?`"
                ),
            };
            fail(&(start..start + found.map_or(0, char::len_utf8)), message)
        }
    }
}

fn sequence(pair: Pair<'_, Rule>) -> Result<Vec<Node<'_>>> {
    pair.into_inner().map(node).collect()
}

fn node(element: Pair<'_, Rule>) -> Result<Node<'_>> {
    let mut parts = element.into_inner();
    let pair = parts.next().expect("the grammar gives every element a body");
    let text = pair.as_str().trim_end();
    let start = pair.as_span().start();
    let range = start..start + text.len();
    let kind = match pair.as_rule() {
        Rule::literal => Kind::Literal(literal(&text[1..text.len() - 1], &range)?),
        Rule::string => Kind::Text(&text[1..text.len() - 1]),
        Rule::variable => Kind::Variable(&text[1..]),
        Rule::group => {
            let mut branches = pair.into_inner().map(sequence);
            let mut next = || branches.next().unwrap_or(Ok(Vec::new()));
            Kind::Group { then: next()?, otherwise: next()? }
        }
        _ => directive(pair)?,
    };
    Ok(Node { kind, range, anchor: parts.next().is_some() })
}

fn directive(pair: Pair<'_, Rule>) -> Result<Kind<'_>> {
    let mut parts = pair.into_inner();
    let name = parts.next().expect("the grammar gives every directive a name").as_str();
    let (mut tag, mut arguments) = (None, Vec::new());
    for part in parts {
        match part.as_rule() {
            Rule::name => tag = Some(part.as_str()),
            _ => arguments = part.into_inner().map(sequence).collect::<Result<_>>()?,
        }
    }
    Ok(Kind::Directive { name, tag, arguments })
}

fn literal<'a>(text: &'a str, range: &Range<usize>) -> Result<Literal<'a>> {
    if let Some(punctuation) = PUNCTUATION.iter().find(|&&known| known == text) {
        return Ok(Literal::Punctuation(punctuation));
    }
    let is_keyword = text.starts_with(|c: char| c.is_ascii_alphabetic() || c == '_')
        && text.chars().all(|c| c.is_ascii_alphanumeric() || matches!(c, '_' | '$' | '.'));
    match text {
        "" => Ok(Literal::NoSpace),
        " " => Ok(Literal::Space),
        "\\n" | "\n" => Ok(Literal::Newline),
        _ if is_keyword => Ok(Literal::Keyword(text)),
        _ => fail(
            range,
            format!("`{text}` is not one token; a literal is a keyword or one of {}", PUNCTUATION.join(" ")),
        ),
    }
}
