//! Holds the hand-written parser against the grammar in the docs, on a sample, on random files and on small damage.

use pest::Parser;
use terrace_ir::print::PrintOptions;

use super::{Random, random_text, read, reprint};

#[derive(pest_derive::Parser)]
#[grammar = "../../docs/generic-form.pest"]
struct Reference;

const SAMPLE: &str = include_str!("generic-form.mlir");

fn parts() -> impl Iterator<Item = &'static str> {
    SAMPLE.split("// -----\n").skip(1)
}

/// Cuts `text` into words, strings and single marks, each with the space after it.
fn tokens(mut text: &str) -> Vec<&str> {
    let mut tokens = Vec::new();
    while !text.is_empty() {
        let length = match text.strip_prefix('"') {
            Some(rest) => rest.find('"').unwrap() + 2,
            None => text.find(|it: char| !it.is_alphanumeric() && !"_.%^#!@".contains(it)).unwrap().max(1),
        };
        let (token, rest) = text.split_at(text.len() - text[length..].trim_start().len());
        tokens.push(token);
        text = rest;
    }
    tokens
}

#[test]
fn both_accept_valid_text_and_it_reads_back_as_it_is_printed() {
    let options = PrintOptions::default().with_generic(true).with_debug_info(true);
    for text in parts().map(String::from).chain((0..300).map(random_text::file)) {
        let printed = reprint(&text, &options).unwrap_or_else(|error| panic!("{error}"));
        let again = reprint(&printed, &options).unwrap_or_else(|error| panic!("{error}"));
        assert!(again == printed, "{text}\nprints as\n{printed}\nand then as\n{again}");
        for text in [text, printed] {
            Reference::parse(Rule::file, &text).unwrap_or_else(|error| panic!("{error}"));
        }
    }
}

/// Drops, doubles and swaps the token at `position`, and tells where the grammar and the parser disagree.
fn disagreements(tokens: &[&str], position: usize) -> Vec<String> {
    let (first, second) = (tokens[position], tokens[position + 1]);
    let judge = |middle: &[&str]| {
        let text = [&tokens[..position], &[" "], middle, &tokens[position + 2..]].concat().concat();
        // Only errors of syntax say what they found; the grammar knows nothing of names, ranges or types.
        match (Reference::parse(Rule::file, &text), read(&text)) {
            (Err(error), Ok(_)) => Some(format!("only the grammar refuses:\n{error}")),
            (Ok(_), Err(error)) if error.contains(", found ") => Some(error),
            _ => None,
        }
    };
    [&[second][..], &[first, first, second], &[second, first]].into_iter().filter_map(judge).collect()
}

#[test]
fn both_agree_on_damaged_text() {
    let mut all = Vec::new();
    for tokens in parts().map(tokens) {
        all.extend((0..tokens.len() - 1).flat_map(|position| disagreements(&tokens, position)));
    }
    for seed in 0..200 {
        let (text, mut random) = (random_text::file(seed), Random(seed));
        let tokens = tokens(&text);
        all.extend((0..3).flat_map(|_| disagreements(&tokens, random.below(tokens.len() - 1))));
    }
    assert!(all.is_empty(), "{}", all.join("\n"));
}
