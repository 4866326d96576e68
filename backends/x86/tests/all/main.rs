//! Tests that need more than a file test offers: generated programs, and the library's own interface.

mod constants;
mod graphs;
mod interface;
mod random;

use std::ffi::c_void;

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::{Ir, Result, Store};
use terrace_x86::{Code, Executable, Target};

fn parse<'c>(store: &'c Store, text: &str) -> Result<Ir<'c>> {
    let source = Source::new("test.mlir", text.as_bytes());
    let ir = parse_module(&store.context(), source, &ParseOptions::default())?;
    terrace_ir::verify(&ir, ir.root())?;
    Ok(ir)
}

fn compile(text: &str, target: Target) -> Result<Code> {
    let store = Store::new(&[&terrace_llvm::DIALECT]);
    let ir = parse(&store, text)?;
    terrace_x86::compile(&ir, ir.root(), &target)
}

/// Calls `@main(%slots: !llvm.ptr)` with a slot for each buffer.
fn run(code: &Code, buffers: &mut [&mut [u8]]) {
    call(&code.load().expect("the code loads"), "main", buffers);
}

#[allow(unsafe_code, reason = "the tests run what they compile")]
fn call(executable: &Executable, name: &str, buffers: &mut [&mut [u8]]) {
    let mut slots: Vec<*mut c_void> = buffers.iter_mut().map(|buffer| buffer.as_mut_ptr().cast()).collect();
    // SAFETY: every test's function takes the slots, and stays within their buffers.
    unsafe { executable.function(name).expect("the module defines it").call(&mut slots) };
}
