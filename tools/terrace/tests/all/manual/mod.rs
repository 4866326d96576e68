//! The code in the manual is code that is compiled and run.

#![allow(unreachable_pub, unsafe_code, reason = "it is written as a downstream crate would write it")]

pub(crate) mod dialects;
mod embedding;
mod rewriting;

use std::fs;
use std::path::{Path, PathBuf};

use crate::Test;
use crate::sandbox::Sandbox;

pub(crate) const TESTS: &[Test] = &[
    ("manual: defining a dialect", dialects::test),
    ("manual: embedding", embedding::test),
    ("manual: rewriting", rewriting::test),
    ("manual: the pages show the tested code", pages_show_the_tested_code),
    ("manual: each stock dialect has an example that verifies", stock_dialects_have_examples),
    ("manual: the tutorial shows its crate", tutorial_shows_its_crate),
];

fn in_project(path: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..").join(path)
}

/// The code blocks of a page that are in one of `languages`.
fn blocks(page: &str, languages: &[&str]) -> Vec<String> {
    let text = fs::read_to_string(in_project(&format!("docs/{page}.md"))).unwrap();
    let fenced = text.split("\n```").skip(1).step_by(2).filter_map(|block| block.split_once('\n'));
    fenced.filter(|(language, _)| languages.contains(language)).map(|(_, code)| format!("{code}\n")).collect()
}

fn pages_show_the_tested_code() {
    for page in ["dialects", "embedding", "rewriting"] {
        let code = fs::read_to_string(in_project(&format!("tools/terrace/tests/all/manual/{page}.rs"))).unwrap();
        for block in blocks(page, &["rust"]) {
            assert!(code.contains(&block), "manual/{page}.rs lacks this block of docs/{page}.md:\n{block}");
        }
    }
}

fn stock_dialects_have_examples() {
    let examples = blocks("stock-dialects", &["mlir"]);
    assert_eq!(examples.len(), terrace::DIALECTS.len() + 1, "one for each dialect, and one for `builtin`");
    for example in &examples {
        let output = Sandbox::with(&[("in.mlir", example.as_bytes())]).command("opt in.mlir").output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn tutorial_shows_its_crate() {
    let files_in = |folder: &str| {
        let entries = fs::read_dir(in_project("examples/signal").join(folder)).unwrap();
        entries.map(|entry| fs::read_to_string(entry.unwrap().path()).unwrap()).collect::<Vec<_>>()
    };
    let manifest = fs::read_to_string(in_project("examples/signal/Cargo.toml")).unwrap();
    let (code, others) = ([files_in("src"), files_in("tests")].concat(), [files_in("test"), vec![manifest]].concat());
    let shown = blocks("tutorial", &["rust", "toml", "mlir"]);
    for block in &shown {
        assert!(code.iter().chain(&others).any(|file| file.contains(block)), "the crate lacks:\n{block}");
    }
    let whole = shown.join("\n");
    for file in &code {
        assert!(whole.contains(file), "the tutorial lacks some of:\n{file}");
    }
    let whole_op = shown.iter().find(|block| block.contains("pub struct Damp")).unwrap();
    assert!(whole_op.lines().count() <= 25, "an op with syntax, a verifier, a fold and a pattern has grown");
}
