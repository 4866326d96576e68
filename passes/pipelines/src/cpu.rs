//! The pipeline from any mix of dialects down to `llvm`, for a processor.

use terrace_ir::pass::OptionValue;

use crate::Options;
use crate::graph::graph_passes;
use crate::step::{ALWAYS, Stage, Step, wanted_steps};

/// The passes that bring each `llvm` function into SSA form, so that its size says what inlining it costs.
const BEFORE_INLINING: &[&str] =
    &["llvm-sroa", "llvm-combine", "llvm-simplify-cfg", "llvm-tail-recursion", "llvm-switch-tables"];

const ACROSS_FUNCTIONS: &[&str] = &["llvm-inline", "llvm-optimize-globals", "llvm-infer-attributes"];

/// The passes that leave loops rotated, with nothing invariant in them and with counters of 64 bits.
const BEFORE_VECTORIZING: &[&str] = &[
    "llvm-forward-copies",
    "llvm-sroa",
    "llvm-combine",
    "llvm-gvn",
    "llvm-simplify-cfg",
    "llvm-rotate-loops",
    "llvm-licm",
    "llvm-unswitch-loops",
    "llvm-widen-inductions",
    "llvm-delete-loops",
    "llvm-unroll{max-trips=8 partial-size=0}",
    "llvm-combine",
    "llvm-sroa",
    "llvm-gvn",
    "llvm-dead-stores",
    "llvm-simplify-cfg",
];

/// The passes that shape the loops that stay scalar for the processor.
const AFTER_VECTORIZING: &[&str] =
    &["llvm-carry-loads", "llvm-reduce-strength", "llvm-unroll", "llvm-combine", "llvm-gvn", "llvm-simplify-cfg"];

/// The passes that make loops over vectors of each structured op.
fn kernel_passes(&Options { vector_bits, vector_registers, has_fma, strict_fp, threads, .. }: &Options) -> Vec<String> {
    let machine = format!("vector-bits={vector_bits} vector-registers={vector_registers} strict-fp={strict_fp}");
    vec![
        "canonicalize".into(),
        "linalg-pair-products".into(),
        "linalg-hoist-conversions".into(),
        format!("linalg-unfold-windows{{vector-bits={vector_bits}}}"),
        "linalg-collapse-kernel-loops".into(),
        format!("linalg-choose-register-tiles{{{machine}}}"),
        "linalg-pack-contractions{invariant-only}".into(),
        format!("linalg-tile-for-cache{{threads={threads}}}"),
        "linalg-pack-contractions".into(),
        "linalg-decompose-pad".into(),
        format!("linalg-vectorize{{{machine}{}}}", if has_fma { "" } else { " no-fma" }),
    ]
}

/// The passes that lower a module to the `llvm` dialect, in order.
pub fn steps(options: &Options) -> Vec<Step> {
    [buffer_steps(options), lowering_steps(options)].concat()
}

/// The threads that run parallel loops. On one thread, the check that fails first is always the same.
fn threads(options: &Options) -> u32 {
    if options.checked { 1 } else { options.threads }
}

/// The passes that leave functions on memrefs, which free their buffers.
fn buffer_steps(options: &Options) -> Vec<Step> {
    let (module, functions, lowered) = (None, Some("func.func"), Some("llvm.func"));
    let &Options { ref entry, optimize, strict_fp, .. } = options;
    let kernels = kernel_passes(options);
    let kernels: Vec<&str> = kernels.iter().map(String::as_str).collect();
    let name = entry.text().unwrap_or_default();
    let outside = if entry.is_some() { format!(" entry={name}") } else { String::new() };
    let bufferize = format!("one-shot-bufferize{{bufferize-function-boundaries{outside}}}");
    let (checked, is_timed) = (options.checked, options.time_kernels);
    let check_inputs = format!("check-input-shapes{{entry={name}}}");
    let outline = format!("outline-parallel-loops{{strict-fp={strict_fp} only-reductions={}}}", threads(options) == 1);
    let stages: &[Stage] = &[
        (options.big_endian, module, &["set-big-endian"]),
        (is_timed, module, &["mark-kernel-drivers"]),
        (ALWAYS, lowered, &["llvm-strip-debug-intrinsics"]),
        (checked, functions, &["vector-fix-scale", "lower-affine", "convert-elementwise-to-linalg"]),
        (checked, module, &["generate-runtime-verification{report}"]),
        (!checked && entry.is_some(), module, &[&check_inputs]),
        (ALWAYS, functions, &["vector-fix-scale", "lower-affine", "normalize-memrefs"]),
        (ALWAYS, functions, &["linalg-decompose-softmax", "linalg-decompose-winograd"]),
        (optimize, functions, &graph_passes("linalg-fuse-elementwise-ops", "linalg-split-argmax")),
        (optimize, functions, &[&format!("linalg-fuse-rows{{threads={}}}", options.threads), "linalg-reuse-inputs"]),
        (ALWAYS, functions, &["linalg-lower-pack"]),
        (optimize, functions, &kernels),
        (ALWAYS, functions, &["lower-vector-mask"]),
        (optimize, functions, &["canonicalize", "eliminate-empty-tensors"]),
        // Equal fills of one `tensor.empty` would become one, which each writer then has to copy.
        (optimize, functions, &["empty-tensor-to-alloc-tensor", "cse"]),
        (ALWAYS, module, &[&bufferize]),
        (is_timed, module, &["time-kernels"]),
        (optimize, module, &[&outline]),
        // The buffers of an iteration can leave a loop that is known to be sequential.
        (optimize, functions, &["scf-forall-to-for"]),
        (ALWAYS, module, &["buffer-deallocation-pipeline"]),
        (
            optimize,
            functions,
            &["promote-buffers-to-stack{max-alloc-size-in-bytes=16384}", "plan-buffers", "expand-strided-copies"],
        ),
        (optimize, module, &["share-repeated-loops"]),
    ];
    wanted_steps(stages)
}

/// The passes that take functions on memrefs to optimized `llvm`, with an entry point and the run-time support.
pub(crate) fn lowering_steps(options: &Options) -> Vec<Step> {
    let (module, functions, lowered) = (None, Some("func.func"), Some("llvm.func"));
    let (&Options { ref entry, optimize, strict_fp, .. }, threads) = (options, threads(options));
    let entry_point = format!("add-entry-point{{name={}}}", entry.text().unwrap_or_default());
    let dispatch = format!("dispatch-parallel-calls{{threads={threads}}}");
    let c_main = format!("add-c-main{{name={}}}", options.main.text().unwrap_or_default());
    let Options { vector_bits, vector_registers, .. } = options;
    let vectorize = format!("llvm-vectorize-loops{{vector-bits={vector_bits} vector-registers={vector_registers}}}");
    let stages: &[Stage] = &[
        (entry.is_some(), module, &[&entry_point]),
        (ALWAYS, functions, &["convert-linalg-to-loops", "memref-expand"]),
        (optimize, functions, &["canonicalize"]),
        (ALWAYS, functions, &["convert-vector-to-scf", "unroll-vectors", "lower-affine"]),
        (optimize && !strict_fp && options.has_fma, functions, &["math-polynomial-approximation"]),
        (optimize, functions, &["canonicalize", "cse"]),
        (ALWAYS, module, &["convert-to-llvm"]),
        // While loops are still ops, the parts of addresses that do not change in them can be hoisted.
        (optimize, lowered, &["if-structured"]),
        (optimize && threads > 1, module, &[&dispatch]),
        (ALWAYS, module, &["convert-scf-to-cf", "convert-to-llvm{complete}"]),
        (options.main.is_some(), module, &[&c_main]),
        (options.main.is_none() && options.may_be_program, module, &["add-c-main{if-fit}"]),
        (optimize, lowered, BEFORE_INLINING),
        (optimize, module, ACROSS_FUNCTIONS),
        (optimize, lowered, BEFORE_VECTORIZING),
        (optimize && options.has_vectors, lowered, &[&vectorize]),
        (optimize, lowered, AFTER_VECTORIZING),
        (optimize && options.has_vectors, lowered, &[&format!("llvm-vectorize-slp{{vector-bits={vector_bits}}}")]),
        (optimize, lowered, &["llvm-combine-vectors"]),
        (ALWAYS, module, &["add-runtime"]),
    ];
    wanted_steps(stages)
}
