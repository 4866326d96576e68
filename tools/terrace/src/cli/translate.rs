//! `terrace translate`: from IR to formats of other tools.

use std::ffi::OsString;

use terrace_ir::Store;
use terrace_ir::def::Dialect;

use super::failure::Failure;
use super::files::{self, Input};
use super::flags::{Flag, Interface};
use super::session::{self, Session};

pub(super) const SUMMARY: &str = "Translate IR to another format";

const FLAGS: &[Flag] = &[
    Flag::switch("mlir-to-llvmir", "Write a module of the llvm dialect as LLVM IR text"),
    Flag::value("o", "FILE", "Write to FILE, which is left as it was if anything fails"),
];

const INTERFACE: Interface = Interface {
    usage: "terrace translate [FILE] --mlir-to-llvmir [-o FILE]",
    summary: SUMMARY,
    sections: &[("Flags", FLAGS), ("Reading", session::FLAGS)],
};

pub(super) fn main(words: Vec<OsString>, dialects: &[&'static Dialect]) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    if !arguments.is_on("mlir-to-llvmir") {
        return Err(Failure::new("expected a translation: `--mlir-to-llvmir`"));
    }
    let (input, store) = (Input::read(&arguments.file)?, Store::new(dialects));
    let session = Session::new(&input, &arguments);
    let ir = session.load(&store.context())?;
    let text = session.check(&ir, terrace_llvm_ir::translate(&ir, ir.root()))?;
    files::write(&arguments.output(), text.as_bytes())
}
