//! Runs SPIR-V compute shaders on a Vulkan device. It knows nothing of the IR.
//!
//! The Vulkan loader is opened at run time, so a program that links this crate still starts on a machine without one.
//! [`Device::open`] picks a device, and [`Device::dispatch`] runs one [`Dispatch`] on buffers and waits for it.

mod device;
mod dispatch;
mod error;
mod interface;
mod job;

pub use crate::device::{Device, Limits};
pub use crate::dispatch::Dispatch;
pub use crate::error::Error;
