//! The back end for AArch64, RISC-V, s390x and any x86-64: a module in the `llvm` dialect in, machine code out.
//!
//! | Module | Job |
//! |---|---|
//! | `target` | Names processors, and sets Cranelift up for one |
//! | `build` | Makes Cranelift's IR of what the importer of `terrace-native` reads, splitting any type into registers |
//! | `convention` | Says where C puts each argument |
//! | `reenter` | Makes a function fit for `setjmp` |
//! | `symbols`, `thunks` | List what a function refers to, and supply the code that Cranelift does not make |
//! | `code` | Runs Cranelift, and puts the bytes in an image of `terrace-native`, which loads or writes it |

#![forbid(unsafe_code)]

mod build;
mod code;
mod convention;
mod reenter;
mod symbols;
mod target;
mod thunks;

use rayon::prelude::*;
use terrace_ir::{Ir, Op, Result};
use terrace_llvm::FuncOp;
use terrace_native::Image;
use terrace_native::internal::Module;

use crate::build::Builder;
use crate::code::{Compiled, Emitter, Translated};
pub use crate::target::Target;

/// Compiles a verified module in the `llvm` dialect. Functions are compiled in parallel.
///
/// Whatever cannot be compiled is an error at its place; with several, the first. Before the image is loaded,
/// [`Target::runs_on_host`] should agree.
pub fn compile(ir: &Ir, module: Op, target: &Target) -> Result<Image> {
    let module = Module::new(ir, module, target.triple().architecture)?;
    let mut emitter = Emitter::new(target, module.new_image());
    for (&op, compiled) in module.functions.iter().zip(compile_functions(&module, target, false)) {
        module.align_code(&mut emitter.image, op)?;
        emitter.add_function(&module.name(op.into()), module.binding(op.into()), &compiled?)?;
    }
    module.add_data(&mut emitter.image)?;
    Ok(emitter.image)
}

/// The code that [`compile`] gives for each function, as Cranelift prints it. It is for reading, not for an assembler.
pub fn listing(ir: &Ir, module: Op, target: &Target) -> Result<String> {
    let module = Module::new(ir, module, target.triple().architecture)?;
    let functions = module.functions.iter().zip(compile_functions(&module, target, true));
    functions.map(|(&op, compiled)| Ok(compiled?.listing(&module.name(op.into())))).collect()
}

fn compile_functions(module: &Module, target: &Target, is_listed: bool) -> Vec<Result<Compiled>> {
    // One task for each function, since their sizes differ widely.
    let tasks = module.functions.par_iter().with_max_len(1);
    tasks.map(|&op| translate(module, op, target)?.compile(target, op.loc(module.ir), is_listed)).collect()
}

fn translate(module: &Module, op: FuncOp, target: &Target) -> Result<Translated> {
    let mut builder = Builder::new(target, op.loc(module.ir));
    terrace_native::internal::import::function(module, op, &mut builder)?;
    Ok(builder.finish())
}
