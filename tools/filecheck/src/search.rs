//! Finds the leftmost, longest match of a sequence of pieces.
//!
//! Among matches of equal length, earlier pieces take as much as they can, as POSIX prescribes for groups.

use std::borrow::Cow;
use std::collections::HashMap;
use std::ops::Range;

use crate::regex::Regex;

/// A part of a pattern once the variables of earlier lines are filled in.
pub(crate) enum Piece<'a> {
    Text(Cow<'a, str>),
    Regex(&'a Regex),
    /// The text that the piece with this index matched.
    SameAs(usize),
}

/// Where each piece lies in the first match in `text`.
pub(crate) fn search(pieces: &[Piece<'_>], text: &[u8]) -> Option<Vec<Range<usize>>> {
    let mut search = Search { pieces, text, taken: Vec::new(), known: HashMap::new() };
    let start = (0..=text.len()).find(|&at| search.best(at).is_some())?;
    let mut at = start;
    while search.taken.len() < pieces.len() {
        let end = search.best(at)?.piece_end;
        search.taken.push(at..end);
        at = end;
    }
    Some(search.taken)
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Choice {
    match_end: usize,
    piece_end: usize,
}

/// What the remaining pieces' outcome depends on: how many are done, the position, and the ranges they will repeat.
type State = (usize, usize, Vec<Range<usize>>);

struct Search<'a> {
    pieces: &'a [Piece<'a>],
    text: &'a [u8],
    /// The ranges of the pieces matched so far.
    taken: Vec<Range<usize>>,
    known: HashMap<State, Option<Choice>>,
}

impl Search<'_> {
    /// The best way to match the pieces after `taken`, starting at `at`.
    fn best(&mut self, at: usize) -> Option<Choice> {
        let index = self.taken.len();
        let literal = match self.pieces.get(index) {
            None => return Some(Choice { match_end: at, piece_end: at }),
            Some(Piece::Text(text)) => text.as_bytes(),
            Some(Piece::SameAs(earlier)) => &self.text[self.taken[*earlier].clone()],
            Some(Piece::Regex(regex)) => {
                let repeated = self.pieces[index..].iter().filter_map(|piece| match piece {
                    Piece::SameAs(earlier) => self.taken.get(*earlier).cloned(),
                    _ => None,
                });
                let state = (index, at, repeated.collect());
                if let Some(known) = self.known.get(&state) {
                    return *known;
                }
                let best = regex.ends(self.text, vec![at]).into_iter().filter_map(|end| self.take(at..end)).max();
                self.known.insert(state, best);
                return best;
            }
        };
        self.text[at..].starts_with(literal).then(|| self.take(at..at + literal.len()))?
    }

    fn take(&mut self, range: Range<usize>) -> Option<Choice> {
        let piece_end = range.end;
        self.taken.push(range);
        let rest = self.best(piece_end);
        self.taken.pop();
        Some(Choice { match_end: rest?.match_end, piece_end })
    }
}
