//! The default pipeline, from any mix of dialects down to `llvm`.
//!
//! It is a list of named passes, so `terrace opt` can run and print any part of it. It knows of the machine only
//! what [`Options`] and [`Device`] say.

#![forbid(unsafe_code)]

mod device;
mod gpu;
mod structured;
mod upstream;
mod vulkan;

use terrace_ir::pass::{Pipeline, PipelineError};
// The passes register themselves, provided that their crates are linked.
use {
    terrace_bufferize as _, terrace_execution_passes as _, terrace_llvm_passes as _, terrace_llvm_vectorize as _,
    terrace_loop_passes as _, terrace_math_passes as _, terrace_tensor_passes as _, terrace_to_llvm as _,
    terrace_transforms as _, terrace_vector_passes as _,
};

pub use crate::device::Device;
pub use crate::gpu::{KernelPipeline, kernel_steps};
pub use crate::structured::IfStructured;
pub use crate::upstream::LowerToLlvm;
pub use crate::vulkan::{spirv_steps, vulkan_steps};

/// What the pipeline is put together for. Start from the default, and set fields.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Options {
    /// The function that gets an entry point, through which it can be called from outside.
    pub entry: Option<String>,
    /// The function that an executable starts with.
    pub main: Option<String>,
    /// Without a `main` here, whether a public `@main` that could start an executable is given the form that C expects.
    pub may_be_program: bool,
    /// Whether to tile, pack and vectorize. Without that, structured ops become plain loops.
    pub optimize: bool,
    /// Whether a reduction must round each product before it adds it.
    pub strict_fp: bool,
    /// The width of a vector register.
    pub vector_bits: u32,
    /// The number of vector registers.
    pub vector_registers: u32,
    /// Whether vectors are more than rows of scalar registers. If not, they only serve to tile kernels.
    pub has_vectors: bool,
    /// Whether one instruction multiplies and adds. If not, elementary functions are left to the C library.
    pub has_fma: bool,
    /// Whether the most significant byte of a number comes first in memory.
    pub big_endian: bool,
    /// The number of threads that the code is meant for. With one, parallel loops become plain loops.
    pub threads: u32,
    /// Whether the code counts the time that it spends in each kernel.
    pub time_kernels: bool,
    /// Whether the code ends the process at a bad index, shape or divisor. It then uses one thread.
    pub checked: bool,
}

impl Default for Options {
    /// Optimized code for AVX2 and one thread, with no entry point.
    fn default() -> Self {
        Self {
            entry: None,
            main: None,
            may_be_program: false,
            optimize: true,
            strict_fp: false,
            vector_bits: 256,
            vector_registers: 16,
            has_vectors: true,
            has_fma: true,
            big_endian: false,
            threads: 1,
            time_kernels: false,
            checked: false,
        }
    }
}

/// One pass of the pipeline.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    /// The name of the functions that it runs on, or `None` if it runs on the module.
    pub on: Option<&'static str>,
    /// Its name and options.
    pub pass: String,
}

impl Step {
    /// A step to add to a list, such as `Step::new(Some("func.func"), "canonicalize{top-down=false}")`.
    pub fn new(on: Option<&'static str>, pass: impl Into<String>) -> Self {
        Self { on, pass: pass.into() }
    }
}

/// Whether some passes are wanted, what they run [on](Step::on), and the passes.
type Stage<'a> = (bool, Option<&'static str>, &'a [&'a str]);

/// The passes that reduce a graph of structured ops to few, large ones.
const GRAPH: &[&str] = &[
    "convert-elementwise-to-linalg",
    "linalg-hoist-invariants",
    "linalg-fold-constants",
    "linalg-fold-unit-extent-dims{named-ops}",
    "cse",
    "linalg-propagate-reshapes",
    "linalg-fold-moves",
    // With their broadcasts folded, contractions may have loops to merge, and so new reshapes after them.
    "linalg-collapse-dims{contractions}",
    "linalg-propagate-reshapes",
    "linalg-fuse-elementwise-ops",
    "linalg-factor-invariants",
    "linalg-split-argmax",
    "cse",
    "linalg-unshare-destinations",
];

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
        "linalg-collapse-loops".into(),
        format!("linalg-choose-register-tiles{{{machine}}}"),
        "linalg-pack-contractions{invariant-only}".into(),
        format!("linalg-tile-for-cache{{threads={threads}}}"),
        "linalg-pack-contractions".into(),
        "linalg-decompose-pad".into(),
        format!("linalg-vectorize{{{machine}{}}}", if has_fma { "" } else { " no-fma" }),
    ]
}

/// The passes, in order.
pub fn steps(options: &Options) -> Vec<Step> {
    const ALWAYS: bool = true;
    let (module, functions, lowered) = (None, Some("func.func"), Some("llvm.func"));
    let &Options { ref entry, optimize, strict_fp, .. } = options;
    let kernels = kernel_passes(options);
    let kernels: Vec<&str> = kernels.iter().map(String::as_str).collect();
    let name = quote(entry.as_deref().unwrap_or_default());
    let entry_point = format!("add-entry-point{{name={name}}}");
    let outside = if entry.is_some() { format!(" entry={name}") } else { String::new() };
    let bufferize = format!("one-shot-bufferize{{bufferize-function-boundaries{outside}}}");
    let (checked, is_timed) = (options.checked, options.time_kernels);
    // On one thread, the check that fails first is always the same.
    let threads = if checked { 1 } else { options.threads };
    let check_inputs = format!("check-input-shapes{{entry={name}}}");
    let outline = format!("outline-parallel-loops{{strict-fp={strict_fp} only-reductions={}}}", threads == 1);
    let dispatch = format!("dispatch-parallel-calls{{threads={threads}}}");
    let c_main = format!("add-c-main{{name={}}}", quote(options.main.as_deref().unwrap_or_default()));
    let Options { vector_bits, vector_registers, .. } = options;
    let vectorize = format!("llvm-vectorize-loops{{vector-bits={vector_bits} vector-registers={vector_registers}}}");
    let stages: &[Stage] = &[
        (options.big_endian, module, &["set-big-endian"]),
        (is_timed, module, &["mark-kernel-drivers"]),
        (ALWAYS, lowered, &["llvm-strip-debug-intrinsics"]),
        (checked, functions, &["vector-fix-scale", "lower-affine", "convert-elementwise-to-linalg"]),
        (checked, module, &["generate-runtime-verification{report}"]),
        (!checked && entry.is_some(), module, &[&check_inputs]),
        (ALWAYS, functions, &["vector-fix-scale", "lower-affine", "normalize-memrefs"]),
        (ALWAYS, functions, &["linalg-decompose-softmax", "linalg-decompose-winograd"]),
        (optimize, functions, GRAPH),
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

/// The steps of those `stages` that are wanted.
fn wanted_steps(stages: &[Stage]) -> Vec<Step> {
    let chosen = stages.iter().filter(|(wanted, ..)| *wanted);
    chosen.flat_map(|&(_, on, passes)| passes.iter().map(move |&pass| Step::new(on, pass))).collect()
}

/// `steps` as `--pass-pipeline` takes them.
pub fn pipeline_text(steps: &[Step]) -> String {
    let group = |steps: &[Step]| {
        let passes = steps.iter().map(|step| step.pass.as_str()).collect::<Vec<_>>().join(",");
        steps[0].on.map_or(passes.clone(), |on| format!("{on}({passes})"))
    };
    format!("builtin.module({})", steps.chunk_by(|a, b| a.on == b.on).map(group).collect::<Vec<_>>().join(","))
}

/// `steps` as a pipeline for a module. Fails only if an option has a value that its pass refuses.
pub fn pipeline(steps: &[Step]) -> Result<Pipeline, PipelineError> {
    let mut module = Pipeline::new("builtin.module");
    for Step { on, pass } in steps {
        let (name, options) = pass.strip_suffix('}').and_then(|it| it.split_once('{')).unwrap_or((pass, ""));
        match on {
            Some(anchor) => module.nest(anchor).push_flag(name, options)?,
            None => module.push_flag(name, options)?,
        }
    }
    Ok(module)
}

/// `text` as the value of an option.
fn quote(text: &str) -> String {
    match text {
        _ if text.bytes().all(|byte| byte.is_ascii_alphanumeric() || byte == b'_') => text.to_owned(),
        _ if text.contains('"') => format!("'{text}'"),
        _ => format!("\"{text}\""),
    }
}
