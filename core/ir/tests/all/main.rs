//! Tests of the core that need Rust: a dialect of their own, or a rival implementation.
#![allow(unreachable_pub, reason = "the derives make public wrappers")]

mod calc;
mod conversion;
mod dialects;
mod editing;
mod formats;
mod graphs;
mod limits;
mod passes;
mod printing;
mod random_text;
mod reference_grammar;
mod rewriting;
mod rules;
mod verifier;

use terrace_ir::Store;
use terrace_ir::def::Dialect;
use terrace_ir::parse::{ParseOptions, Source, SourceMap, parse_module};
use terrace_ir::print::{PrintOptions, write_op};

static DIALECT: Dialect = Dialect::new("toy");

/// What `text` prints as once it is read, or the error as a user would see it.
fn reprint(text: impl AsRef<[u8]>, options: &PrintOptions) -> Result<String, String> {
    let (store, mut sources, mut out) = (Store::new(&[&DIALECT]), SourceMap::default(), Vec::new());
    let ctx = store.context();
    sources.add("in", text.as_ref());
    let lenient = ParseOptions::default().with_allow_unregistered(true);
    let ir = parse_module(&ctx, Source::new("in", &text), &lenient).map_err(|error| sources.render(&ctx, &error))?;
    write_op(&ir, ir.root(), options, &mut out).unwrap();
    Ok(String::from_utf8(out).unwrap())
}

fn read(text: impl AsRef<[u8]>) -> Result<String, String> {
    reprint(text, &PrintOptions::default())
}

#[track_caller]
fn refused(text: impl AsRef<[u8]>, expected: &str) {
    let error = read(text).expect_err("the text is accepted");
    assert!(error.contains(expected), "expected `{expected}` in:\n{error}");
}

/// Seeded pseudo-random numbers.
struct Random(u64);

impl Random {
    fn below(&mut self, limit: usize) -> usize {
        self.0 = self.0.wrapping_mul(6_364_136_223_846_793_005).wrapping_add(1_442_695_040_888_963_407);
        (self.0 >> 33) as usize % limit
    }
}
