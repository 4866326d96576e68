//! Changes to MLIR text that often leave it well formed, and so reach the verifiers and the folds.

use fastrand::Rng;

const NUMBERS: &str = "0 1 -1 2 3 63 64 65 255 2147483647 -2147483648 4294967296 4611686018427387904 \
    9223372036854775807 -9223372036854775808";
const ELEMENTS: &str = "i0 i1 i7 i64 i65 i128 si8 ui8 index f16 bf16 f64 f80 f8E8M0FNU none complex<f32> vector<2xf32> \
    vector<[2]xi1> vector<i8> tensor<2xi8> tensor<?xf32> tensor<*xf32> memref<*xf32> !llvm.ptr !t.unknown";

/// For `fuzz_mutator!`. A quarter of the changes are libFuzzer's own, on bytes.
pub fn mutate(data: &mut [u8], size: usize, max_size: usize, seed: u32) -> usize {
    let rng = &mut Rng::with_seed(seed.into());
    let text = str::from_utf8(&data[..size]).ok().filter(|_| rng.u8(..4) > 0);
    match text.and_then(|text| changed(text, rng)).filter(|text| text.len() <= max_size.min(data.len())) {
        Some(text) => {
            data[..text.len()].copy_from_slice(text.as_bytes());
            text.len()
        }
        None => libfuzzer_sys::fuzzer_mutate(data, size, max_size),
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Number,
    Element,
    Value,
    Word,
    Mark,
}

fn changed(text: &str, rng: &mut Rng) -> Option<String> {
    let mut tokens = tokens(text);
    let kind = rng.choice([Kind::Number, Kind::Number, Kind::Element, Kind::Value, Kind::Word, Kind::Mark])?;
    let places: Vec<usize> = (0..tokens.len()).filter(|&at| tokens[at].0 == kind).collect();
    let (&at, &other) = (rng.choice(&places)?, rng.choice(&places)?);
    let pick = |list: &'static str, rng: &mut Rng| rng.choice(list.split(' ').collect::<Vec<_>>());
    let new = match kind {
        Kind::Number if rng.u8(..8) == 0 => "?",
        Kind::Number => pick(NUMBERS, rng)?,
        Kind::Element => pick(ELEMENTS, rng)?,
        Kind::Value | Kind::Word => tokens[other].1,
        Kind::Mark => return Some(without_or_twice(text, rng)),
    };
    // A type or a size that changes in only one place seldom gets past the parser.
    let (old, everywhere) = (tokens[at], kind == Kind::Element || kind == Kind::Number && rng.bool());
    for (position, token) in tokens.iter_mut().enumerate() {
        if position == at || everywhere && *token == old {
            token.1 = new;
        }
    }
    Some(tokens.into_iter().map(|(_, text)| text).collect())
}

/// Drops or repeats a line, an item of a list or a size.
fn without_or_twice(text: &str, rng: &mut Rng) -> String {
    let mut parts: Vec<&str> = text.split_inclusive(['\n', ',', 'x'][rng.usize(..3)]).collect();
    let at = rng.usize(..parts.len());
    if rng.bool() {
        parts.remove(at);
    } else {
        parts.insert(at, parts[at]);
    }
    parts.concat()
}

/// Cuts `4x8xf32` at each `x`, so that sizes and elements change by themselves.
fn tokens(mut text: &str) -> Vec<(Kind, &str)> {
    let mut tokens: Vec<(Kind, &str)> = Vec::new();
    while let Some(first) = text.chars().next() {
        let run = |holds: fn(char) -> bool| 1 + text[1..].find(|c| !holds(c)).unwrap_or(text.len() - 1);
        let word = || run(|c| c.is_ascii_alphanumeric() || "_.".contains(c));
        let is_element =
            |word: &str| word == "index" || word.trim_start_matches(['b', 'f', 'i', 's', 'u']).parse::<u32>().is_ok();
        let (kind, length) = match first {
            'x' if tokens.last().is_some_and(|last| last.0 == Kind::Number || last.1 == "]") => (Kind::Mark, 1),
            '?' => (Kind::Number, 1),
            '0'..='9' => (Kind::Number, run(|c| c.is_ascii_digit())),
            '%' | '^' | '@' => (Kind::Value, word()),
            'a'..='z' | 'A'..='Z' => (if is_element(&text[..word()]) { Kind::Element } else { Kind::Word }, word()),
            _ => (Kind::Mark, first.len_utf8()),
        };
        tokens.push((kind, &text[..length]));
        text = &text[length..];
    }
    tokens
}
