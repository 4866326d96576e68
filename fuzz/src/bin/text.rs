//! Any bytes are valid MLIR text or get an error, and valid text prints as valid text.
#![no_main]

use terrace::Store;
use terrace_fuzz::{assert_reads_back, read};

libfuzzer_sys::fuzz_target!(|text: &[u8]| {
    if let Ok(ir) = read(&Store::new(terrace::DIALECTS).context(), text) {
        assert_reads_back(&ir);
    }
});

libfuzzer_sys::fuzz_mutator!(|data: &mut [u8], size: usize, max_size: usize, seed: u32| {
    terrace_fuzz::mutate(data, size, max_size, seed)
});
