//! Tests that need more than a file test offers: generated programs, and the library's own interface.

mod constants;
mod graphs;
mod interface;
mod random;

use std::ffi::c_void;

use terrace_ir::parse::{ParseOptions, Source, parse_module};
use terrace_ir::{Result, Store};
use terrace_x86::{Code, Target};

fn compile(text: &str, target: Target) -> Result<Code> {
    let store = Store::new(&[&terrace_llvm::DIALECT]);
    let source = Source { name: "test.mlir", text: text.as_bytes(), first_line: 1 };
    let ir = parse_module(&store.context(), source, &ParseOptions::default())?;
    terrace_ir::verify(&ir, ir.root())?;
    terrace_x86::compile(&ir, ir.root(), &target)
}

/// Calls `@main(%slots: !llvm.ptr)` with a slot for each buffer.
#[allow(unsafe_code, reason = "the tests run what they compile")]
fn run(code: &Code, buffers: &mut [&mut [u8]]) {
    let executable = code.load().expect("the code loads");
    let mut slots: Vec<*mut c_void> = buffers.iter_mut().map(|buffer| buffer.as_mut_ptr().cast()).collect();
    // SAFETY: every test's `@main` takes the slots, and stays within their buffers.
    unsafe { executable.function("main").expect("the module defines @main").call(&mut slots) };
}
