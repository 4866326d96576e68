//! POSIX extended regular expressions over bytes, with newline-sensitive `.`, `[^...]`, `^` and `$`.
//!
//! FileCheck takes the longest match and repeats captured text within a line. The `regex` crate does neither, and
//! both decide verdicts, so an expression here gives *every* position where it can end, and the caller chooses.

use std::collections::BTreeSet;

const MAX_REPEAT: usize = 255;
const MAX_DEPTH: usize = 100;

/// A parsed expression.
#[derive(Clone, Debug)]
pub(crate) enum Regex {
    /// One byte out of a set.
    Class(Box<[bool; 256]>),
    LineStart,
    LineEnd,
    Sequence(Vec<Regex>),
    Choice(Vec<Regex>),
    Repeat {
        inner: Box<Regex>,
        min: usize,
        max: Option<usize>,
    },
}

impl Regex {
    pub(crate) fn parse(source: &str) -> Result<Regex, String> {
        let mut reader = Reader { rest: source.as_bytes() };
        let parsed = reader.choice(0).and_then(|regex| reader.rest.is_empty().then_some(regex).ok_or("unbalanced `)`"));
        parsed.map_err(|reason| format!("invalid regex `{source}`: {reason}"))
    }

    /// The positions of `text` at which a match that begins at one of `starts` can end. Both lists ascend.
    pub(crate) fn ends(&self, text: &[u8], mut starts: Vec<usize>) -> Vec<usize> {
        match self {
            Regex::Class(class) => {
                starts.retain(|&at| text.get(at).is_some_and(|&byte| class[usize::from(byte)]));
                starts.iter_mut().for_each(|at| *at += 1);
            }
            Regex::LineStart => starts.retain(|&at| at == 0 || text[at - 1] == b'\n'),
            Regex::LineEnd => starts.retain(|&at| text.get(at).is_none_or(|&byte| byte == b'\n')),
            Regex::Sequence(items) => return items.iter().fold(starts, |starts, item| item.ends(text, starts)),
            Regex::Choice(choices) => {
                starts = choices.iter().flat_map(|choice| choice.ends(text, starts.clone())).collect();
                starts.sort_unstable();
                starts.dedup();
            }
            Regex::Repeat { inner, min, max } => {
                let mut frontier = (0..*min).fold(starts, |starts, _| inner.ends(text, starts));
                let mut reached: BTreeSet<usize> = frontier.iter().copied().collect();
                for _ in *min..max.unwrap_or(usize::MAX) {
                    frontier = inner.ends(text, frontier);
                    frontier.retain(|&at| reached.insert(at));
                    if frontier.is_empty() {
                        break;
                    }
                }
                return reached.into_iter().collect();
            }
        }
        starts
    }

    fn class(contains: impl Fn(u8) -> bool) -> Regex {
        Regex::Class(Box::new(std::array::from_fn(|byte| contains(byte as u8))))
    }
}

struct Reader<'a> {
    rest: &'a [u8],
}

type Parsed<T> = Result<T, &'static str>;

impl Reader<'_> {
    fn next(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    fn eat(&mut self, prefix: &str) -> bool {
        self.rest.strip_prefix(prefix.as_bytes()).map(|rest| self.rest = rest).is_some()
    }

    fn at_repetition(&self) -> bool {
        matches!(self.rest, [b'*' | b'+' | b'?', ..] | [b'{', b'0'..=b'9', ..])
    }

    fn choice(&mut self, depth: usize) -> Parsed<Regex> {
        let mut choices = Vec::new();
        loop {
            let mut items = Vec::new();
            while !matches!(self.rest, [] | [b'|' | b')', ..]) {
                let atom = self.atom(depth)?;
                items.push(self.repetition(atom)?);
            }
            if items.is_empty() {
                return Err("an alternative is empty");
            }
            choices.push(Regex::Sequence(items));
            if !self.eat("|") {
                return Ok(Regex::Choice(choices));
            }
        }
    }

    fn atom(&mut self, depth: usize) -> Parsed<Regex> {
        if self.at_repetition() {
            return Err("a repetition has nothing to repeat");
        }
        Ok(match self.next().ok_or("it ends early")? {
            b'(' if self.eat(")") => Regex::Sequence(Vec::new()),
            b'(' if depth == MAX_DEPTH => return Err("groups nest too deeply"),
            b'(' => {
                let inner = self.choice(depth + 1)?;
                self.eat(")").then_some(inner).ok_or("unbalanced `(`")?
            }
            b'[' => self.bracket()?,
            b'^' if self.at_repetition() => return Err("`^` cannot be repeated"),
            b'^' => Regex::LineStart,
            b'$' => Regex::LineEnd,
            b'.' => Regex::class(|byte| byte != b'\n'),
            b'\\' => match self.next().ok_or("it ends in a backslash")? {
                b'1'..=b'9' | b'g' => return Err("back-references are not supported; capture with [[NAME:...]]"),
                escaped => Regex::class(|byte| byte == escaped),
            },
            literal => Regex::class(|byte| byte == literal),
        })
    }

    fn repetition(&mut self, atom: Regex) -> Parsed<Regex> {
        if !self.at_repetition() {
            return Ok(atom);
        }
        let (min, max) = match self.next() {
            Some(b'*') => (0, None),
            Some(b'+') => (1, None),
            Some(b'?') => (0, Some(1)),
            _ => {
                let min = self.count().unwrap_or(0);
                let max = if self.eat(",") { self.count() } else { Some(min) };
                if !self.eat("}") || !(min..=MAX_REPEAT).contains(&max.unwrap_or(min)) {
                    return Err("a repetition count is malformed or above 255");
                }
                (min, max)
            }
        };
        Ok(Regex::Repeat { inner: Box::new(atom), min, max })
    }

    fn count(&mut self) -> Option<usize> {
        let digits = self.rest.split_off(..self.rest.iter().take_while(|byte| byte.is_ascii_digit()).count())?;
        digits.iter().map(|digit| usize::from(digit - b'0')).reduce(|sum, digit| (sum * 10 + digit).min(MAX_REPEAT + 1))
    }

    fn bracket(&mut self) -> Parsed<Regex> {
        let negated = self.eat("^");
        let mut members = [false; 256];
        if self.eat("]") {
            members[usize::from(b']')] = true;
        } else if self.eat("-") {
            members[usize::from(b'-')] = true;
        }
        while !self.eat("]") {
            match self.rest {
                [b'[', b'.' | b'=', ..] => return Err("collating elements are not supported"),
                [b'[', b':', ..] => {
                    let contains = self.named_class()?;
                    (0..=u8::MAX).filter(contains).for_each(|byte| members[usize::from(byte)] = true);
                }
                [b'-', next, ..] if *next != b']' => return Err("a range has no start"),
                [first, b'-', last, rest @ ..] if *last != b']' => {
                    if first > last {
                        return Err("a range runs backwards");
                    }
                    members[usize::from(*first)..=usize::from(*last)].fill(true);
                    self.rest = rest;
                }
                _ => members[usize::from(self.next().ok_or("unbalanced `[`")?)] = true,
            }
        }
        Ok(Regex::class(|byte| members[usize::from(byte)] != negated && !(negated && byte == b'\n')))
    }

    fn named_class(&mut self) -> Parsed<ByteTest> {
        let classes: [(&str, ByteTest); 12] = [
            ("[:alnum:]", u8::is_ascii_alphanumeric),
            ("[:alpha:]", u8::is_ascii_alphabetic),
            ("[:blank:]", |byte| matches!(byte, b' ' | b'\t')),
            ("[:cntrl:]", u8::is_ascii_control),
            ("[:digit:]", u8::is_ascii_digit),
            ("[:graph:]", u8::is_ascii_graphic),
            ("[:lower:]", u8::is_ascii_lowercase),
            ("[:print:]", |byte| matches!(byte, b' '..=b'~')),
            ("[:punct:]", u8::is_ascii_punctuation),
            ("[:space:]", |byte| matches!(byte, b' ' | b'\t'..=b'\r')),
            ("[:upper:]", u8::is_ascii_uppercase),
            ("[:xdigit:]", u8::is_ascii_hexdigit),
        ];
        let found = classes.into_iter().find(|(name, _)| self.eat(name));
        found.map(|(_, contains)| contains).ok_or("the character class is unknown or not supported")
    }
}

type ByteTest = fn(&u8) -> bool;
