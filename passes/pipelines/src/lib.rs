//! The default pipelines, from any mix of dialects down to `llvm` and `spirv`.
//!
//! Each is a list of named passes, so `terrace opt` can run and print any part of it. It knows of the machine only
//! what [`Options`] and [`Device`] say.

#![forbid(unsafe_code)]

mod cpu;
mod device;
mod gpu;
mod graph;
mod options;
mod step;
mod structured;
mod upstream;
mod vulkan;

// The passes register themselves, provided that their crates are linked.
use {
    terrace_bufferize as _, terrace_execution_passes as _, terrace_gpu_host as _, terrace_gpu_passes as _,
    terrace_llvm_passes as _, terrace_llvm_vectorize as _, terrace_loop_passes as _, terrace_math_passes as _,
    terrace_tensor_passes as _, terrace_to_llvm as _, terrace_transforms as _, terrace_vector_passes as _,
};

pub use crate::cpu::steps;
pub use crate::device::Device;
pub use crate::gpu::{KernelPipeline, kernel_steps};
pub use crate::options::Options;
pub use crate::step::{Step, pipeline, pipeline_text};
pub use crate::structured::IfStructured;
pub use crate::upstream::LowerToLlvm;
pub use crate::vulkan::{spirv_steps, vulkan_steps};
