//! Runs SPIR-V compute shaders on a Vulkan device. It knows nothing of the IR.
//!
//! The Vulkan loader is opened at run time, so a program that links this crate still starts on a machine without one.
//! A [`Device`] owns [`Buffer`]s and [`Kernel`]s, and runs transfers and launches as if in the order of the calls.
//!
//! | Module | Job |
//! |---|---|
//! | `instance`, `validation` | Load Vulkan, list its devices, and collect what Khronos's layer reports |
//! | `limits` | What a device allows |
//! | `device` | Opens a device, and owns all that is made on it |
//! | `interface`, `kernel` | Read what a shader needs, and make its pipeline |
//! | `memory` | Allocates buffers, and reuses them |
//! | `queue`, `commands` | Record transfers and launches in batches, with barriers |
//! | `mirrors` | Tracks which side holds the contents of each allocation |

mod commands;
mod device;
mod error;
mod instance;
mod interface;
mod kernel;
mod limits;
mod memory;
mod mirrors;
mod queue;
mod validation;

pub use crate::commands::{Binding, Counters};
pub use crate::device::{Device, Options};
pub use crate::error::Error;
pub use crate::kernel::{Access, Kernel};
pub use crate::limits::{Features, Limits};
pub use crate::memory::Buffer;

/// What `terrace::jit` needs to tie allocations of the host to buffers. It is no part of the API,
/// and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::mirrors::{Mirrors, Origin, Span};
}
