//! Lowers the other dialects to `llvm`, and adds what the result needs to run.
//!
//! Each module gives the patterns for one dialect, and all share the types of [`convert_type`]. Patterns create no
//! blocks inside structured ops, so they can run while `scf` is still there, and once more when it is gone.

#![forbid(unsafe_code)]

mod address;
mod arith;
mod byte_order;
mod c_main;
mod cf;
mod debug;
mod descriptor;
mod dispatch;
mod elementwise;
mod entry;
mod func;
mod index;
mod libm;
mod library;
mod math;
mod memref;
mod passes;
mod rounding;
mod runtime;
mod types;
mod vector;

pub use crate::address::element_address;
pub use crate::byte_order::SetBigEndian;
pub use crate::c_main::AddCMain;
pub use crate::debug::StripDebugIntrinsics;
pub use crate::descriptor::{Descriptor, Fields};
pub use crate::dispatch::{DispatchParallelCalls, STOP_THREADS};
pub use crate::entry::{AddEntryPoint, ENTRY_POINT};
pub use crate::func::RequestCWrappers;
pub use crate::libm::ConvertMathToLibm;
pub use crate::library::{call_library, string_constant};
pub use crate::passes::*;
pub use crate::runtime::AddRuntime;
pub use crate::types::{convert_type, type_converter};

/// What the command, and the passes that outline parallel loops, need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::dispatch::PARALLEL;

    /// Builds the tables that the first lowering would otherwise wait for. Call it on a thread that has time.
    pub fn prepare(ctx: &terrace_ir::Context) {
        std::sync::LazyLock::force(&crate::passes::ALL_PATTERNS);
        crate::runtime::prepare(ctx);
    }
}
