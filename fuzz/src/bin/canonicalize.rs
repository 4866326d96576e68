//! What the verifier accepts, the canonicalizer takes, and leaves valid.
#![no_main]

use terrace::Store;
use terrace::pass::{Emitted, Pipeline, RunOptions};
use terrace::passes::transforms::Canonicalizer;

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    let store = Store::new(terrace::DIALECTS);
    let Ok(mut ir) = terrace_fuzz::read(&store.context(), text) else { return };
    let mut pipeline = Pipeline::new("builtin.module");
    pipeline.push(Canonicalizer::default());
    let options = RunOptions::default().with_threads(false);
    if let Err(error) = pipeline.run(&mut ir, &options, &mut Emitted::default()) {
        panic!("{error}");
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    terrace_fuzz::mutate(data, size, max_size, seed)
});
