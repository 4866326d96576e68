//! Any bytes are a SPIR-V module or get an error. A module prints as valid text, and what is written of it can be read.
#![no_main]

use terrace::Store;
use terrace::spirv::{deserialize, serialize, words_of};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let store = Store::new(terrace::DIALECTS);
    let ctx = &store.context();
    let Ok((ir, module)) = words_of(bytes).and_then(|words| deserialize(ctx, &words)) else { return };
    terrace_fuzz::assert_reads_back(&ir);
    if let Ok(Err(error)) = serialize(&ir, module).map(|words| deserialize(ctx, &words)) {
        panic!("the written binary does not read back: {error}");
    }
});
