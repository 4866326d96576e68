//! Holds the hand-written parser against the grammar in the docs, on a sample and on every small damage to it.

use pest::Parser;
use terrace_ir::print::PrintOptions;

use super::{read, reprint};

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
fn both_accept_the_sample_and_what_it_prints_as() {
    let options = PrintOptions { generic: true, debug_info: true, ..PrintOptions::default() };
    for part in parts() {
        let printed = reprint(part, &options).unwrap_or_else(|error| panic!("{error}"));
        assert_eq!(reprint(&printed, &options).as_ref(), Ok(&printed));
        for text in [part, &printed] {
            Reference::parse(Rule::file, text).unwrap_or_else(|error| panic!("{error}"));
        }
    }
}

#[test]
fn both_agree_on_damaged_text() {
    let mut disagreements = Vec::new();
    for tokens in parts().map(tokens) {
        for (position, pair) in tokens.windows(2).enumerate() {
            let (first, second) = (pair[0], pair[1]);
            for middle in [&[second][..], &[first, first, second], &[second, first]] {
                let text = [&tokens[..position], &[" "], middle, &tokens[position + 2..]].concat().concat();
                // Only errors of syntax say what they found; the grammar knows nothing of names, ranges or types.
                match (Reference::parse(Rule::file, &text), read(&text)) {
                    (Err(error), Ok(_)) => disagreements.push(format!("only the grammar refuses:\n{error}")),
                    (Ok(_), Err(error)) if error.contains(", found ") => disagreements.push(error),
                    _ => {}
                }
            }
        }
    }
    assert!(disagreements.is_empty(), "{}", disagreements.join("\n"));
}
