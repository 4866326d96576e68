//! What follows a directive's colon: text, `{{regex}}` and `[[...]]` blocks.

use std::borrow::Cow;
use std::ops::Range;

use crate::numeric::{Expression, Format, NumericBlock};
use crate::regex::Regex;
use crate::search::{Piece, search};
use crate::variables::{Variables, require_name};

#[derive(Clone, Default)]
pub(crate) struct Pattern {
    parts: Vec<Part>,
    /// The variables that a match defines, each with the index of its part.
    definitions: Vec<(usize, Definition)>,
}

#[derive(Clone)]
enum Part {
    Text(String),
    Regex(Regex),
    /// A string variable that an earlier part defines.
    SameAs(usize),
    /// A string variable of an earlier directive.
    Variable(String),
    Number(Format, Expression),
}

#[derive(Clone)]
enum Definition {
    String(String),
    Number(String, Format),
}

impl Pattern {
    pub(crate) fn literal(text: &str) -> Pattern {
        Pattern { parts: vec![Part::Text(text.to_owned())], definitions: Vec::new() }
    }

    pub(crate) fn regex(source: &str) -> Result<Pattern, String> {
        Ok(Pattern { parts: vec![Part::Regex(Regex::parse(source)?)], definitions: Vec::new() })
    }

    /// Adds `text` to the end of the pattern. `line` is the value of `@LINE`.
    pub(crate) fn append(
        &mut self,
        mut text: &str,
        line: Option<usize>,
        variables: &mut Variables,
    ) -> Result<(), String> {
        while !text.is_empty() {
            if let Some(rest) = text.strip_prefix("{{") {
                let (regex, rest) = rest.split_once("}}").ok_or("`{{` has no `}}`")?;
                self.parts.push(Part::Regex(Regex::parse(regex)?));
                text = rest;
            } else if let Some(rest) = text.strip_prefix("[[").filter(|rest| !rest.starts_with('[')) {
                let end = block_end(rest)?;
                self.append_block(&rest[..end], line, variables)?;
                text = &rest[end + 2..];
            } else {
                let opens = |&at: &usize| matches!(text.as_bytes()[at..], [b'{', b'{', ..] | [b'[', b'[', ..]);
                let (plain, rest) = text.split_at((1..text.len()).find(opens).unwrap_or(text.len()));
                self.parts.push(Part::Text(plain.to_owned()));
                text = rest;
            }
        }
        Ok(())
    }

    fn append_block(&mut self, block: &str, line: Option<usize>, variables: &mut Variables) -> Result<(), String> {
        if let Some(numeric) = block.strip_prefix('#') {
            return self.append_number(NumericBlock::parse(numeric, line, variables)?);
        }
        if let Some(offset) = block.strip_prefix("@LINE") {
            if !offset.is_empty() && (!offset.starts_with(['+', '-']) || offset.parse::<i64>().is_err()) {
                return Err(format!("expected `[[@LINE+n]]` or `[[@LINE-n]]`, found `[[{block}]]`"));
            }
            return self.append_number(NumericBlock::parse(block, line, variables)?);
        }
        let part = if let Some((name, regex)) = block.split_once(':') {
            variables.declare_string(name)?;
            self.definitions.push((self.parts.len(), Definition::String(name.to_owned())));
            if regex.is_empty() { Part::Text(String::new()) } else { Part::Regex(Regex::parse(regex)?) }
        } else {
            require_name(block)?;
            let own = self.definitions.iter().rfind(|(_, it)| matches!(it, Definition::String(name) if name == block));
            own.map_or_else(|| Part::Variable(block.to_owned()), |(index, _)| Part::SameAs(*index))
        };
        self.parts.push(part);
        Ok(())
    }

    fn append_number(&mut self, NumericBlock { format, defines, expression }: NumericBlock) -> Result<(), String> {
        for (_, definition) in &self.definitions {
            if let (Definition::Number(name, _), Some(expression)) = (definition, &expression)
                && expression.mentions(name)
            {
                return Err(format!("the numeric variable `{name}` is used in the directive that defines it"));
            }
        }
        self.definitions.extend(defines.map(|name| (self.parts.len(), Definition::Number(name, format))));
        self.parts.push(match expression {
            Some(expression) => Part::Number(format, expression),
            None => Part::Regex(format.wildcard()?),
        });
        Ok(())
    }

    pub(crate) fn has_variables(&self) -> bool {
        self.definitions.iter().any(|(_, definition)| matches!(definition, Definition::String(_)))
            || self.parts.iter().any(|part| matches!(part, Part::Variable(_) | Part::Number(..)))
    }

    /// The first match within `text[range]`, whose captures become the variables' values.
    pub(crate) fn find(
        &self,
        text: &str,
        range: Range<usize>,
        variables: &mut Variables,
    ) -> Result<Option<Range<usize>>, String> {
        let pieces: Vec<_> = self.parts.iter().map(|part| part.resolve(variables)).collect::<Result<_, _>>()?;
        let bytes = &text.as_bytes()[range.clone()];
        let Some(found) = search(&pieces, bytes) else { return Ok(None) };
        for (index, definition) in &self.definitions {
            let captured = String::from_utf8_lossy(&bytes[found[*index].clone()]);
            match definition {
                Definition::String(name) => {
                    variables.strings.insert(name.clone(), captured.into_owned());
                }
                Definition::Number(name, format) => {
                    variables.numbers.insert(name.clone(), format.read(&captured)?);
                }
            }
        }
        Ok(found.first().zip(found.last()).map(|(first, last)| range.start + first.start..range.start + last.end))
    }

    /// For a report: the values that the pattern took from variables, and its text with a space for each regex.
    pub(crate) fn describe(&self, variables: &Variables) -> (Vec<String>, String) {
        let (mut values, mut sketch) = (Vec::new(), String::new());
        for part in &self.parts {
            let Ok(Piece::Text(text)) = part.resolve(variables) else {
                sketch.push(' ');
                continue;
            };
            match part {
                Part::Variable(name) => values.push(format!("{name} is `{text}`")),
                Part::Number(..) => values.push(format!("the numeric expression is `{text}`")),
                _ => {}
            }
            sketch.push_str(&text);
        }
        values.dedup();
        (values, sketch)
    }
}

impl Part {
    fn resolve(&self, variables: &Variables) -> Result<Piece<'_>, String> {
        Ok(match self {
            Part::Text(text) => Piece::Text(Cow::Borrowed(text)),
            Part::Regex(regex) => Piece::Regex(regex),
            Part::SameAs(index) => Piece::SameAs(*index),
            Part::Variable(name) => match variables.strings.get(name) {
                Some(value) => Piece::Text(Cow::Owned(value.clone())),
                None => return Err(format!("the variable `{name}` is undefined")),
            },
            Part::Number(format, expression) => Piece::Text(Cow::Owned(format.print(expression.evaluate(variables)?)?)),
        })
    }
}

/// The offset of the `]]` that closes a block, passing over the brackets of a regex in it.
fn block_end(text: &str) -> Result<usize, &'static str> {
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match text.as_bytes().get(at..).unwrap_or_default() {
            [] => return Err("`[[` has no `]]`"),
            [b']', b']', ..] if depth == 0 => return Ok(at),
            [b']', ..] => depth = depth.checked_sub(1).ok_or("`[[` is closed by a single `]`")?,
            [b'[', ..] => depth += 1,
            [b'\\', ..] => at += 1,
            _ => {}
        }
        at += 1;
    }
}
