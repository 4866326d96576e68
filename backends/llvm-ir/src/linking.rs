//! What a module tells the linker and the loader.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::Writer;
use crate::text::{list, quoted};

impl Writer<'_, '_> {
    /// The lines for an op of a module that is neither a function nor a global.
    pub(crate) fn linker_directive(&mut self, op: Op) -> Result<String> {
        let ir = self.ir;
        if let Some(comdats) = op.cast::<llvm::ComdatOp>(ir) {
            let selectors = comdats.body(ir).ops(ir).filter_map(|op| op.cast::<llvm::ComdatSelectorOp>(ir));
            let line = |it: llvm::ComdatSelectorOp| {
                Ok(format!("{} = comdat {}\n", self.name('$', it.sym_name(ir))?, it.kind(ir).keyword()))
            };
            return selectors.map(line).collect();
        }
        if let Some(options) = op.cast::<llvm::LinkerOptionsOp>(ir) {
            let options = list(options.options(ir), |option| Ok(format!("!{}", quoted(option.bytes(ir)))))?;
            return Ok(format!("!llvm.linker.options = !{{{}}}\n", self.node(&options)));
        }
        if let Some(op) = op.cast::<llvm::GlobalCtorsOp>(ir) {
            return self.hooks("ctors", &op.ctors(ir), &op.priorities(ir), op.data(ir));
        }
        if let Some(op) = op.cast::<llvm::GlobalDtorsOp>(ir) {
            return self.hooks("dtors", &op.dtors(ir), &op.priorities(ir), op.data(ir));
        }
        self.module_flags(op.cast(ir).ok_or_else(|| self.unsupported())?)
    }

    fn hooks(&mut self, kind: &str, functions: &[Name], priorities: &[i32], data: &[Attr]) -> Result<String> {
        const ENTRY: &str = "{ i32, ptr, ptr }";
        let entries = list(functions.iter().zip(priorities).zip(data), |((&function, priority), &data)| {
            let (function, data) = (self.name('@', function)?, self.constant(data, llvm::ptr_type(self.ir))?);
            Ok(format!("{ENTRY} {{ i32 {priority}, ptr {function}, ptr {data} }}"))
        })?;
        Ok(format!("@llvm.global_{kind} = appending global [{} x {ENTRY}] [{entries}]\n", functions.len()))
    }

    /// `comdat($name)`, for the reference to a selector.
    pub(crate) fn comdat(&self, reference: Option<Attr>) -> Result<Option<String>> {
        let name = reference.and_then(|it| self.ir.resolve_symbol(self.at, it)?.symbol_name(self.ir));
        name.map(|name| Ok(format!("comdat({})", self.name('$', name)?))).transpose()
    }
}
