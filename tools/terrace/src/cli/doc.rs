//! `terrace doc`: the reference page of a dialect, an op or the passes.

use std::ffi::OsString;

use terrace_ir::{Store, did_you_mean, pass};

use super::failure::Failure;
use super::flags::{Flag, Interface};
use super::{Tool, files};
use crate::reference;

const SUMMARY: &str = "Print the reference page of a dialect, an op or a pass";

pub(super) const INTERFACE: Interface = Interface {
    usage: "terrace doc [DIALECT | OP | PASS | passes] [-o FILE]",
    summary: SUMMARY,
    sections: &[("Flags", &[Flag::value("o", "FILE", "Write the Markdown to FILE")])],
};

pub(super) fn main(words: Vec<OsString>, tool: &Tool) -> Result<(), Failure> {
    let Some(arguments) = INTERFACE.parse(words)? else { return files::print(&INTERFACE.help()) };
    let (store, name) = (Store::new(&tool.dialects), arguments.file.to_string_lossy());
    let ctx = store.context();
    let dialects = || ctx.dialects().iter().map(|dialect| dialect.name);
    let page = match &*name {
        "-" => dialects().chain(["passes"]).map(|topic| format!("{topic}\n")).collect(),
        name if let Some(dialect) = ctx.find_dialect(name) => reference::dialect(dialect),
        name if let Some(def) = ctx.find_op(name) => reference::op(def),
        name if let Some(def) = pass::find(name) => reference::pass(def),
        "passes" => {
            pass::registered().iter().fold("# Passes\n".into(), |page: String, def| page + "\n" + &reference::pass(def))
        }
        name => {
            let ops = ctx.dialects().iter().flat_map(|dialect| dialect.ops()).map(|def| def.name);
            let hint = did_you_mean(name, dialects().chain(ops).chain(pass::registered().iter().map(|def| def.name)));
            return Err(Failure::new(format!("there is no dialect, op or pass '{name}'{hint}")));
        }
    };
    files::write(&arguments.output(), page.as_bytes())
}
