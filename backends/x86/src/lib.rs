//! The x86-64 back end: a module in the `llvm` dialect in, callable machine code out.
//!
//! Each function goes through these modules in turn. Only the first knows the dialect.
//!
//! | Module | Job |
//! |---|---|
//! | `import` | Walks the ops, and takes structs and arrays apart |
//! | `lower` | Splits integers and vectors of any size into registers, and picks vector instructions |
//! | `ssa` | Removes dead code, delays loads, finds loops |
//! | `select` | Picks addressing modes, immediates and conditions; applies the calling convention |
//! | `machine` | Allocates registers, lays out the frame, encodes, places blocks |
//! | `code`, `load` | Hold sections and relocations; map, link and call |

mod code;
mod import;
mod listing;
mod load;
mod lower;
mod machine;
mod select;
mod simd;
mod ssa;
mod target;

use rayon::prelude::*;
use terrace_ir::{Diagnostic, Ir, Op, Result};
use terrace_llvm::FuncOp;

pub use crate::code::Code;
use crate::import::Module;
pub use crate::load::{Entry, Executable, flush_c_output};
use crate::machine::Assembled;
pub use crate::target::{Target, TargetError};

/// Compiles a verified module in the `llvm` dialect. Functions are compiled in parallel.
///
/// Whatever cannot be compiled is an error at its place; with several, the first.
pub fn compile(ir: &Ir, module: Op, target: &Target) -> Result<Code> {
    let contents = Module::new(ir, module, *target)?;
    let compiled: Vec<_> = contents.functions.par_iter().map(|&(_, op)| compile_function(&contents, op)).collect();
    let mut code = Code::new(*target, module.loc(ir));
    for (&(name, _), compiled) in contents.functions.iter().zip(compiled) {
        let (function, assembled) = compiled?;
        code.add_function(name, &function, &assembled);
    }
    for &(name, op) in &contents.globals {
        code.add_global(name, op.loc(ir), contents.global(op)?)?;
    }
    Ok(code)
}

fn compile_function(module: &Module, op: FuncOp) -> Result<(ssa::Function, Assembled)> {
    let mut function = module.function(op)?;
    let uses = ssa::prune(&mut function);
    ssa::schedule(&mut function);
    let mut machine = select::select(&function, &uses, module.target);
    machine.isolate_innermost_loops();
    let allocation = machine::allocate(&machine, module.target);
    let assembled = machine::emit(&machine, &allocation, module.target);
    Ok((function, assembled.map_err(|message| Diagnostic::error(op.loc(module.ir), message))?))
}
