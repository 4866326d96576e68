//! Lowers GPU kernels to the `spirv` dialect, for Vulkan.
//!
//! `prepare` brings kernels into a form that SPIR-V can express, still in the dialects that they came in. `convert` has
//! the patterns. `kernels` applies both to each kernel, `entry_points` gives it its interface, and `requirements` says
//! what it needs of a device. [`Kernel`] is what a host needs of the outcome.

#![forbid(unsafe_code)]

mod convert;
mod dialect_passes;
mod emit;
mod entry_points;
mod kernels;
mod layout;
mod memory_spaces;
mod prepare;
mod requirements;
mod target;

// The passes that kernels are prepared with register themselves, provided that their crates are linked.
use {terrace_loop_passes as _, terrace_transforms as _};

pub use crate::dialect_passes::*;
pub use crate::entry_points::LowerAbiAttrs;
pub use crate::kernels::{ConvertGpuToSpirv, Grouping, Kernel};
pub use crate::layout::{ArgumentLayout, MAX_PUSH_CONSTANT_BYTES, Place};
pub use crate::memory_spaces::MapMemRefStorageClass;
pub use crate::prepare::{FlattenKernelArgs, FlattenMemRefs, StructureBranches};
pub use crate::requirements::UpdateVce;
pub use crate::target::AttachTarget;

/// What other crates of terrace need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::requirements::vulkan_feature;
}
