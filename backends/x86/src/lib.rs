//! The x86-64 back end: a module in the `llvm` dialect in, callable machine code out.
//!
//! The importer of `terrace-native` feeds the ops of each function to the first of these modules, and the others follow.
//!
//! | Module | Job |
//! |---|---|
//! | `lower` | Splits integers and vectors of any size into registers, and picks vector instructions |
//! | `ssa` | Removes dead code, delays loads, finds loops |
//! | `select` | Picks addressing modes, immediates and conditions; applies the calling convention |
//! | `machine` | Allocates registers, lays out the frame, encodes, places blocks |
//! | `code` | Puts the bytes in an image of `terrace-native`, which adds the globals, and loads or writes it |

#![forbid(unsafe_code)]

mod code;
mod listing;
mod lower;
mod machine;
mod select;
mod simd;
mod ssa;
mod target;

use rayon::prelude::*;
use terrace_ir::{Diagnostic, Ir, Op, Result};
use terrace_llvm::FuncOp;
use terrace_native::Architecture;
use terrace_native::internal::Module;
pub use terrace_native::{Entry, Executable};

pub use crate::code::Code;
use crate::machine::Assembled;
pub use crate::target::{Target, TargetError};

/// Compiles a verified module in the `llvm` dialect. Functions are compiled in parallel.
///
/// Whatever cannot be compiled is an error at its place; with several, the first.
pub fn compile(ir: &Ir, module: Op, target: &Target) -> Result<Code> {
    let module = Module::new(ir, module, Architecture::X86_64)?;
    // One task for each function, since their sizes differ widely.
    let tasks = module.functions.par_iter().with_max_len(1);
    let compiled: Vec<_> = tasks.map(|&op| compile_function(&module, op, *target)).collect();
    let mut code = Code { target: *target, image: module.new_image() };
    for (&op, compiled) in module.functions.iter().zip(compiled) {
        let (function, assembled) = compiled?;
        module.align_code(&mut code.image, op)?;
        code.add_function(&module.name(op.into()), module.binding(op.into()), &function, assembled);
    }
    module.add_data(&mut code.image)?;
    Ok(code)
}

/// Builds the tables that the first compilation would otherwise wait for. Call it on a thread that has time.
#[doc(hidden)]
pub fn prepare() {
    drop(iced_x86::Encoder::new(64));
}

fn compile_function(module: &Module, op: FuncOp, target: Target) -> Result<(ssa::Function, Assembled)> {
    let mut builder = lower::Builder::new(target, op.loc(module.ir));
    terrace_native::internal::import::function(module, op, &mut builder)?;
    let mut function = builder.finish();
    let uses = ssa::prune(&mut function);
    ssa::schedule(&mut function);
    let mut machine = select::select(&function, &uses, target);
    machine.prepare_innermost_loops(target);
    let allocation = machine::allocate(&machine, target);
    let assembled = machine::emit(&machine, &allocation, target);
    // Only the constants and the symbols are still needed.
    (function.nodes, function.blocks) = Default::default();
    Ok((function, assembled.map_err(|message| Diagnostic::error(op.loc(module.ir), message))?))
}
