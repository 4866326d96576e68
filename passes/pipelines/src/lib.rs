//! The default pipeline, from any mix of dialects down to `llvm`.
//!
//! It is a list of named passes, so `terrace opt` can run and print any part of it. It knows of the machine only the
//! size and number of its vector registers.

// The passes register themselves, provided that their crates are linked.
use {
    terrace_bufferize as _, terrace_loop_passes as _, terrace_tensor_passes as _, terrace_to_llvm as _,
    terrace_transforms as _, terrace_vector_passes as _,
};

/// What the pipeline is put together for.
#[derive(Clone, Debug)]
pub struct Options {
    /// The function that gets an entry point, through which it can be called from outside.
    pub entry: Option<String>,
    /// Whether to tile, pack and vectorize. Without that, structured ops become plain loops.
    pub optimize: bool,
    /// Whether a reduction must round each product before it adds it.
    pub strict_fp: bool,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// The number of vector registers.
    pub vector_registers: u32,
}

impl Default for Options {
    /// Optimized code for AVX2, with no entry point.
    fn default() -> Self {
        Self { entry: None, optimize: true, strict_fp: false, vector_bits: 256, vector_registers: 16 }
    }
}

/// The pipeline, as `--pass-pipeline` takes it.
pub fn to_llvm(options: &Options) -> String {
    let &Options { optimize, strict_fp, vector_bits, vector_registers, .. } = options;
    let registers = format!("{{vector-bits={vector_bits} vector-registers={vector_registers}}}");
    let optimized = |passes: &str| if optimize { passes.to_owned() } else { String::new() };
    let nested = |op: &str, passes: &[&str]| format!("{op}({})", join(passes));

    let tile_and_vectorize = optimized(&join(&[
        "canonicalize",
        &format!("linalg-tile-for-cache{registers}"),
        &format!("linalg-tile-for-registers{registers}"),
        "linalg-pack-contractions",
        &format!("linalg-vectorize{{strict-fp={strict_fp}}}"),
    ]));
    let tidy = optimized("canonicalize,cse");
    let hoist = optimized("loop-invariant-code-motion,cse");
    let entry = options.entry.as_ref().map_or(String::new(), |name| format!("add-entry-point{{name={}}}", quote(name)));
    let passes: [&str; 12] = [
        &nested(
            "func.func",
            &[
                "lower-affine",
                "linalg-decompose-softmax",
                &tile_and_vectorize,
                "linalg-lower-pack",
                "lower-vector-mask",
                &tidy,
            ],
        ),
        "one-shot-bufferize{bufferize-function-boundaries}",
        "buffer-deallocation-pipeline",
        &entry,
        &nested("func.func", &["convert-linalg-to-loops", &tidy, "convert-vector-to-scf", "unroll-vectors"]),
        &nested("func.func", &["lower-affine", &tidy, &hoist, &optimized("sink-vector-loads")]),
        // While loops are still ops, the parts of addresses that do not change in them can be hoisted.
        "convert-to-llvm",
        &optimized(&nested("llvm.func", &["canonicalize", "cse", &hoist])),
        "convert-scf-to-cf",
        "convert-to-llvm{complete}",
        "add-runtime",
        &tidy,
    ];
    nested("builtin.module", &passes)
}

fn join(passes: &[&str]) -> String {
    passes.iter().copied().filter(|pass| !pass.is_empty()).collect::<Vec<_>>().join(",")
}

/// `text` as the value of an option.
fn quote(text: &str) -> String {
    match text {
        _ if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => text.to_owned(),
        _ if text.contains('"') => format!("'{text}'"),
        _ => format!("\"{text}\""),
    }
}
