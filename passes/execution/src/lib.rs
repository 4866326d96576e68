//! Passes that change how a program runs, and not what it computes: on threads, timed, or checked.

mod calls;
mod checks;
mod parallel;
mod sharing;
mod timing;

pub use crate::calls::Reaching;
pub use crate::checks::{CheckInputShapes, GenerateRuntimeVerification};
pub use crate::parallel::{ConvertScfToOpenMp, OutlineParallelLoops};
pub use crate::sharing::ShareRepeatedLoops;
pub use crate::timing::{KERNEL_TIMES, MarkKernelDrivers, TimeKernels, timed_kernels};
