//! terrace is a compiler framework with MLIR's model and text format, from tensors down to machine code.
//!
//! This crate gathers the others. The core is at its root, and [`prelude`] has what defining ops, patterns and passes
//! needs. Each dialect and back end is a module with a Cargo feature of the same name; all are on by default.
//!
//! Settings and passes are `#[non_exhaustive]`: start from `default()` or a constructor, and call `with_` and a field's
//! name. What this documentation hides is no part of the API.
//!
//! A driver for a dialect of your own has every flag of `terrace opt`:
//!
//! ```no_run
//! use terrace::prelude::*;
//!
//! static DIALECT: Dialect = Dialect::new("toy");
//!
//! fn main() -> std::process::ExitCode {
//!     terrace::opt_main(&[&DIALECT])
//! }
//! ```

#[cfg(all(feature = "native", not(any(feature = "cranelift", feature = "x86"))))]
compile_error!("the feature `native` needs a back end: turn on `cranelift` or `x86` instead");

#[cfg(feature = "array")]
pub mod array;
mod cli;
#[cfg(feature = "native")]
pub mod jit;
pub mod reference;

pub use terrace_ir::*;

#[cfg(feature = "native")]
pub use crate::cli::run_main;
pub use crate::cli::{main, main_with, opt_main};

#[cfg(feature = "affine")]
pub use terrace_affine as affine;
#[cfg(feature = "arith")]
pub use terrace_arith as arith;
#[cfg(feature = "bufferization")]
pub use terrace_bufferization as bufferization;
#[cfg(feature = "cf")]
pub use terrace_cf as cf;
#[cfg(feature = "filetest")]
pub use terrace_filetest as filetest;
#[cfg(feature = "func")]
pub use terrace_func as func;
#[cfg(feature = "gpu")]
pub use terrace_gpu as gpu;
#[cfg(feature = "index")]
pub use terrace_index as index;
#[cfg(feature = "linalg")]
pub use terrace_linalg as linalg;
#[cfg(feature = "llvm")]
pub use terrace_llvm as llvm;
#[cfg(feature = "math")]
pub use terrace_math as math;
#[cfg(feature = "memref")]
pub use terrace_memref as memref;
#[cfg(feature = "scf")]
pub use terrace_scf as scf;
#[cfg(feature = "spirv")]
pub use terrace_spirv as spirv;
#[cfg(feature = "tensor")]
pub use terrace_tensor as tensor;
#[cfg(feature = "ub")]
pub use terrace_ub as ub;
#[cfg(feature = "vector")]
pub use terrace_vector as vector;

/// The passes. Each is known to pipelines by its name as soon as its crate is linked.
pub mod passes {
    #[cfg(feature = "passes")]
    pub use terrace_bufferize as bufferize;
    #[cfg(feature = "passes")]
    pub use terrace_execution_passes as execution;
    #[cfg(feature = "passes")]
    pub use terrace_gpu_host as gpu_host;
    #[cfg(feature = "passes")]
    pub use terrace_gpu_passes as gpu;
    #[cfg(feature = "passes")]
    pub use terrace_llvm_passes as llvm;
    #[cfg(feature = "passes")]
    pub use terrace_llvm_vectorize as llvm_vectorize;
    #[cfg(feature = "passes")]
    pub use terrace_loop_passes as loops;
    #[cfg(feature = "passes")]
    pub use terrace_math_passes as math;
    #[cfg(feature = "passes")]
    pub use terrace_pipelines as pipelines;
    #[cfg(feature = "passes")]
    pub use terrace_tensor_passes as tensor;
    #[cfg(feature = "passes")]
    pub use terrace_to_llvm as to_llvm;
    #[cfg(feature = "passes")]
    pub use terrace_to_spirv as to_spirv;
    pub use terrace_transforms as transforms;
    #[cfg(feature = "passes")]
    pub use terrace_vector_passes as vector;
}

/// The back ends, which take the `llvm` or the `spirv` dialect.
pub mod backends {
    #[cfg(feature = "cranelift")]
    pub use terrace_cranelift as cranelift;
    #[cfg(feature = "llvm-ir")]
    pub use terrace_llvm_ir as llvm_ir;
    #[cfg(feature = "native")]
    pub use terrace_native as native;
    #[cfg(feature = "vulkan")]
    pub use terrace_vulkan as vulkan;
    #[cfg(feature = "x86")]
    pub use terrace_x86 as x86;
}

/// The dialects whose features are on, for [`Store::new`].
pub static DIALECTS: &[&def::Dialect] = &[
    #[cfg(feature = "affine")]
    &affine::DIALECT,
    #[cfg(feature = "arith")]
    &arith::DIALECT,
    #[cfg(feature = "index")]
    &index::DIALECT,
    #[cfg(feature = "linalg")]
    &linalg::DIALECT,
    #[cfg(feature = "llvm")]
    &llvm::DIALECT,
    #[cfg(feature = "llvm")]
    &llvm::dlti::DIALECT,
    #[cfg(feature = "math")]
    &math::DIALECT,
    #[cfg(feature = "ub")]
    &ub::DIALECT,
    #[cfg(feature = "bufferization")]
    &bufferization::DIALECT,
    #[cfg(feature = "memref")]
    &memref::DIALECT,
    #[cfg(feature = "tensor")]
    &tensor::DIALECT,
    #[cfg(feature = "cf")]
    &cf::DIALECT,
    #[cfg(feature = "func")]
    &func::DIALECT,
    #[cfg(feature = "gpu")]
    &gpu::DIALECT,
    #[cfg(feature = "scf")]
    &scf::DIALECT,
    #[cfg(feature = "spirv")]
    &spirv::DIALECT,
    #[cfg(feature = "vector")]
    &vector::DIALECT,
];

/// How many threads this process can run at once. Finding out reads several files, so it is done once.
fn cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, usize::from))
}
