//! Lowers GPU kernels to the `spirv` dialect, for Vulkan.

mod layout;

pub use crate::layout::{ArgumentLayout, MAX_PUSH_CONSTANT_BYTES, Place};
