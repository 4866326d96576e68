//! Lowers the host's side of a GPU program to calls of a run-time library, which `terrace::jit` supplies.
//!
//! Every buffer is an allocation of the host, and the library keeps a mirror of it on the device. So memrefs stay what
//! they are on the CPU, and the compiler only has to say when the host is about to touch one.
//!
//! | Module | Job |
//! |---|---|
//! | `expand` | Turns the memory ops that need a kernel into ops that get one |
//! | `shared` | Finds the memrefs that may reach the device |
//! | `track` | Tells the library when those are allocated, accessed and freed |
//! | `calls` | Lowers launches, copies and waits |
//! | `routines`, `program` | What the loader has to know: the library's functions, and the kernels |

#![forbid(unsafe_code)]

mod calls;
mod expand;
mod program;
mod routines;
mod shared;
mod track;

use terrace_ir::builtin::ModuleOp;
use terrace_ir::prelude::*;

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

/// The ops in `module` that the host runs, each before those in it.
fn host_ops(ir: &Ir, module: Op) -> Vec<Op> {
    let (mut walk, mut ops) = (module.region_at(ir, 0).walk(ir), Vec::new());
    while let Some(op) = walk.next() {
        if op.has(ir, Trait::SymbolTable) && !op.is::<ModuleOp>(ir) || op.is::<terrace_gpu::LaunchOp>(ir) {
            walk.skip_nested();
        }
        ops.push(op);
    }
    ops
}

fn is_gpu_op(ir: &Ir, op: Op) -> bool {
    op.belongs_to(ir, &terrace_gpu::DIALECT)
}

/// Whether `ty` is a memref, ranked or not.
fn is_buffer(ctx: &Context, ty: Type) -> bool {
    ty.is::<AnyRankedOrUnrankedMemRef>(ctx)
}

/// The name of the function that `op` calls, if that has no body.
fn external_callee<'c>(ir: &Ir<'c>, op: Op) -> Option<&'c str> {
    let callee = op.cast::<CallOp>(ir)?.resolve(ir).filter(|callee| callee.definition(ir).is_none())?;
    Some(callee.symbol_name(ir)?.as_str(ir))
}
