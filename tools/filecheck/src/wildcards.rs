//! The pattern language of `expected-error-re` comments.

use crate::Error;
use crate::regex::Regex;
use crate::search::{Piece, search};

/// Plain text in which each `{{...}}` is a regular expression. It has no variables.
#[derive(Clone, Debug)]
pub struct Wildcards {
    /// Each expression with the text before it.
    parts: Vec<(String, Regex)>,
    tail: String,
}

impl Wildcards {
    /// Reads a pattern.
    pub fn parse(mut text: &str) -> Result<Wildcards, Error> {
        let mut parts = Vec::new();
        while let Some((before, rest)) = text.split_once("{{") {
            let (regex, rest) = rest.split_once("}}").ok_or_else(|| Error::Invalid("`{{` has no `}}`".to_owned()))?;
            parts.push((before.to_owned(), Regex::parse(regex).map_err(Error::Invalid)?));
            text = rest;
        }
        Ok(Wildcards { parts, tail: text.to_owned() })
    }

    /// Whether some part of `text` matches.
    pub fn occurs_in(&self, text: &str) -> bool {
        let pieces = self.parts.iter().flat_map(|(before, regex)| [Piece::Text(before.into()), Piece::Regex(regex)]);
        let pieces: Vec<_> = pieces.chain([Piece::Text(self.tail.as_str().into())]).collect();
        search(&pieces, text.as_bytes()).is_some()
    }
}
