//! Any text is a pipeline or gets an error, and a pipeline prints as text that means the same.
#![no_main]

use terrace::pass::Pipeline;
use terrace::prelude::*;

/// Has the kinds of option that the general passes lack.
#[derive(Pass)]
#[pass(name = "options")]
struct Options {
    text: String,
    texts: Vec<String>,
    sizes: Vec<i64>,
    limit: Option<u32>,
}

impl Run for Options {
    fn run(&self, _: &mut Ir, _: Op, _: &mut PassContext) -> Result<()> {
        Ok(())
    }
}

libfuzzer_sys::fuzz_target!(|text: &str| {
    if let Some((name, options)) = text.split_once('=') {
        let _ = Pipeline::new("builtin.module").push_flag(name, options);
    }
    let _ = Pipeline::new("builtin.module").push_text(text);
    let Ok(printed) = Pipeline::parse(text).map(|pipeline| pipeline.to_string()) else { return };
    match Pipeline::parse(&printed) {
        Ok(again) => assert_eq!(again.to_string(), printed),
        // Quotes and braces that printing adds may pass the limit.
        Err(error) => assert!(error.to_string().contains("is limited to"), "{error}"),
    }
});
