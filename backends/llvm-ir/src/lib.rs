//! Writes a module of the `llvm` dialect as LLVM IR text, for LLVM 22 to compile for any of its targets.
//!
//! Intrinsics are called by their plain names, which LLVM declares and mangles as it reads them.

#![forbid(unsafe_code)]

mod attributes;
mod calls;
mod constants;
mod debug;
mod function;
mod global;
mod instructions;
mod linking;
mod locations;
mod metadata;
mod target;
mod text;

use std::collections::{BTreeMap, HashMap, HashSet};

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// The text of `module`, which has been verified. It is an error if it holds an op of another dialect.
pub fn translate(ir: &Ir, module: Op) -> Result<String> {
    let (structs, metadata, nodes, described, debug, subprogram, attached, places) = Default::default();
    let mut writer =
        Writer { ir, at: module, structs, metadata, nodes, described, debug, subprogram, attached, places };
    let (mut globals, mut functions) = (String::new(), String::new());
    for op in module.regions(ir).iter().flat_map(|body| body.ops(ir)) {
        writer.at = op;
        match (op.cast::<llvm::GlobalOp>(ir), op.cast::<llvm::FuncOp>(ir)) {
            (Some(global), _) => globals += &writer.global(global)?,
            (_, Some(function)) => functions += &writer.function(function)?,
            _ if let Some(alias) = op.cast::<llvm::GlobalAliasOp>(ir) => globals += &writer.alias(alias)?,
            _ if let Some(ifunc) = op.cast::<llvm::IFuncOp>(ir) => globals += &writer.ifunc(ifunc)?,
            _ => globals += &writer.linker_directive(op)?,
        }
    }
    let is_version = |flag: &llvm::ModuleFlagAttr| flag.key(ir).as_str(ir) == "Debug Info Version";
    let flags =
        module.regions(ir).iter().flat_map(|body| body.ops(ir)).filter_map(|op| op.cast::<llvm::ModuleFlagsOp>(ir));
    globals += &writer.finish_debug({ flags }.any(|op| op.flags(ir).iter().any(is_version)));
    let header = writer.header(module);
    let structs: String = writer.structs.iter().map(|(name, (_, body))| format!("{name} = type {body}\n")).collect();
    let metadata = writer
        .metadata
        .iter()
        .enumerate()
        .map(|(number, node)| format!("{}!{number} = {node}\n", text::when(number == 0, "\n")));
    Ok([header, structs, globals, functions, metadata.collect()].concat().trim_start().into())
}

/// What lasts through the writing of one module.
struct Writer<'a, 'c> {
    ir: &'a Ir<'c>,
    /// The op being written, which errors point to.
    at: Op,
    /// Each named struct that has been mentioned, with the text of its body.
    structs: BTreeMap<String, (Type, String)>,
    /// The text of each metadata node, by its number.
    metadata: Vec<String>,
    /// The number of each node that is not distinct, by its text.
    nodes: HashMap<String, usize>,
    /// The reference to the node for each attribute that has one. Loop hints hold locations, so each subprogram has its own.
    described: HashMap<(Attr, Option<Attr>), String>,
    debug: debug::Debug,
    /// The subprogram of the function being written, and its node.
    subprogram: Option<(Attr, String)>,
    /// The nodes of the subprograms that have a function.
    attached: HashSet<String>,
    /// The node for a location of this function, by its scope and the call that it is inlined at.
    places: HashMap<(Loc, Option<Attr>, Option<String>), Option<locations::Place>>,
}

impl Writer<'_, '_> {
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.at.error(self.ir, message)
    }

    fn unsupported(&self) -> Diagnostic {
        self.error("cannot be translated to LLVM IR here; lower it to the `llvm` dialect first")
    }
}
