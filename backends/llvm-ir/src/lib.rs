//! Writes a module of the `llvm` dialect as LLVM IR text, for LLVM 22 to compile for any of its targets.
//!
//! Intrinsics are called by their plain names, which LLVM declares and mangles as it reads them. Metadata that only
//! guides optimization (aliasing, loops, branch weights) is left out.

mod attributes;
mod calls;
mod constants;
mod function;
mod global;
mod instructions;
mod text;

use std::collections::BTreeMap;

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// The text of `module`, which has been verified. It is an error if it holds an op of another dialect.
pub fn translate(ir: &Ir, module: Op) -> Result<String> {
    let mut writer = Writer { ir, at: module, structs: BTreeMap::new(), uses_nontemporal: false };
    let (mut globals, mut functions) = (String::new(), String::new());
    for op in module.regions(ir).iter().flat_map(|body| body.ops(ir)) {
        writer.at = op;
        match (op.cast::<llvm::GlobalOp>(ir), op.cast::<llvm::FuncOp>(ir)) {
            (Some(global), _) => globals += &writer.global(global)?,
            (_, Some(function)) => functions += &writer.function(function)?,
            _ if op.name(ir) == "llvm.module_flags" => {}
            _ => return Err(writer.unsupported()),
        }
    }
    let mut header = String::new();
    for (attribute, key) in [("llvm.data_layout", "datalayout"), ("llvm.target_triple", "triple")] {
        if let Some(value) = module.attr(ir, attribute).and_then(|value| value.as_name(ir)) {
            header += &format!("target {key} = {}\n", text::quoted(value.bytes(ir)));
        }
    }
    let structs: String = writer.structs.iter().map(|(name, (_, body))| format!("{name} = type {body}\n")).collect();
    let metadata = if writer.uses_nontemporal { "\n!0 = !{i32 1}\n" } else { "" };
    Ok([header, structs, globals, functions, metadata.into()].concat().trim_start().into())
}

/// What lasts through the writing of one module.
struct Writer<'a, 'c> {
    ir: &'a Ir<'c>,
    /// The op being written, which errors point to.
    at: Op,
    /// Each named struct that has been mentioned, with the text of its body.
    structs: BTreeMap<String, (Type, String)>,
    uses_nontemporal: bool,
}

impl Writer<'_, '_> {
    fn error(&self, message: impl std::fmt::Display) -> Diagnostic {
        self.at.error(self.ir, message)
    }

    fn unsupported(&self) -> Diagnostic {
        self.error("cannot be translated to LLVM IR here; lower it to the `llvm` dialect first")
    }
}
