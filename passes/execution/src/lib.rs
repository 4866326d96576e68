//! Passes that change how a program runs, and not what it computes: on threads, timed, or checked.

#![forbid(unsafe_code)]

mod calls;
mod checks;
mod parallel;
mod sharing;
mod timing;

pub use crate::checks::{CheckInputShapes, GenerateRuntimeVerification};
pub use crate::parallel::{ConvertScfToOpenMp, OutlineParallelLoops};
pub use crate::sharing::ShareRepeatedLoops;
pub use crate::timing::{MarkKernelDrivers, TimeKernels};

/// What other crates of terrace need. It is no part of the API, and may change in any release.
#[doc(hidden)]
pub mod internal {
    pub use crate::calls::Reaching;
    pub use crate::timing::{KERNEL_TIMES, timed_kernels};
}
