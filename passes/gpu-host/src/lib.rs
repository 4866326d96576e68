//! Lowers the host's side of a GPU program to calls of a run-time library, which `terrace::jit` supplies.
//!
//! Every buffer is an allocation of the host, and the library keeps a mirror of it on the device. So memrefs stay what
//! they are on the CPU, and the compiler only has to say when the host is about to touch one.
//!
//! | Module | Job |
//! |---|---|
//! | `host` | Lists the host's ops, and tells their kinds |
//! | `expand` | Turns the memory ops that need a kernel into ops that get one |
//! | `shared` | Finds the memrefs that may reach the device |
//! | `track` | Tells the library when those are allocated, accessed and freed |
//! | `calls` | Lowers launches, copies and waits |
//! | `routines`, `program` | What the loader has to know: the library's functions, and the kernels |

#![forbid(unsafe_code)]

mod calls;
mod expand;
mod host;
mod program;
mod routines;
mod shared;
mod track;

pub use crate::calls::ConvertToRuntimeCalls;
pub use crate::expand::ExpandMemoryOps;
pub use crate::track::TrackBuffers;

/// What the run-time library has to know. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::calls::GUARD;
    pub use crate::program::{Program, Shader};
    pub use crate::routines::Routine;
}
