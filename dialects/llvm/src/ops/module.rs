//! The ops that tell the linker and the loader about a module.

use terrace_ir::prelude::*;

use crate::{ComdatKind, FuncOp, ModuleFlagAttr};

/// Facts about the module, such as the size of `wchar_t`.
#[derive(Op)]
#[op(name = "llvm.module_flags", format = "$flags attr-dict", verify = verify_in_module)]
pub struct ModuleFlags {
    flags: Vec<ModuleFlagAttr>,
}

/// Options for the linker, which the object file carries.
#[derive(Op)]
#[op(name = "llvm.linker_options", format = "$options attr-dict", verify = verify_in_module)]
pub struct LinkerOptions {
    options: Vec<Name>,
}

pub(super) fn verify_in_module(ir: &Ir, op: Op) -> Result<()> {
    ensure!(ir, op, op.parent(ir).is_none_or(|op| op.has(ir, Trait::SymbolTable)), "must be directly in a module");
    Ok(())
}

/// Holds the comdats of a module: groups of symbols that the linker keeps or drops together.
#[derive(Op)]
#[op(name = "llvm.comdat", traits(NoTerminator, NoRegionArguments, SymbolTable, Symbol), verify)]
#[op(format = "$sym_name $body attr-dict")]
pub struct Comdat {
    sym_name: SymbolName,
    body: SingleBlock,
}

impl Verify for ComdatOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        match self.body(ir).ops(ir).find(|op| !op.is::<ComdatSelectorOp>(ir)) {
            Some(op) => Err(op.error(ir, "cannot be in a `llvm.comdat`, which holds only selectors")),
            None => Ok(()),
        }
    }
}

/// One comdat.
#[derive(Op)]
#[op(name = "llvm.comdat_selector", traits(Symbol), format = "$sym_name $kind attr-dict")]
pub struct ComdatSelector {
    sym_name: SymbolName,
    #[attr(name = "comdat")]
    kind: ComdatKind,
}

pub(super) fn verify_comdat(ir: &Ir, op: Op, comdat: Option<Attr>) -> Result<()> {
    let is_selector = |it| ir.resolve_symbol(op, it).is_some_and(|target| target.is::<ComdatSelectorOp>(ir));
    ensure!(ir, op, comdat.is_none_or(is_selector), "has a comdat that is no `llvm.comdat_selector`");
    Ok(())
}

/// The functions that run before `main`, in ascending order of priority.
#[derive(Op)]
#[op(name = "llvm.mlir.global_ctors", verify = verify_hooks, builder = global_ctors)]
#[op(format = "`ctors` `=` $ctors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")]
pub struct GlobalCtors {
    ctors: Vec<SymbolRef>,
    priorities: Vec<i32>,
    /// For each function, the global without which it is dropped, or `#llvm.zero`.
    data: ArrayAttr,
}

/// The functions that run after `main`, in descending order of priority.
#[derive(Op)]
#[op(name = "llvm.mlir.global_dtors", verify = verify_hooks, builder = global_dtors)]
#[op(format = "`dtors` `=` $dtors `,` `priorities` `=` $priorities `,` `data` `=` $data attr-dict")]
pub struct GlobalDtors {
    dtors: Vec<SymbolRef>,
    priorities: Vec<i32>,
    /// For each function, the global without which it is dropped, or `#llvm.zero`.
    data: ArrayAttr,
}

fn verify_hooks(ir: &Ir, op: Op) -> Result<()> {
    let [functions, priorities, data] =
        [0, 1, 2].map(|slot| op.slots(ir)[slot].and_then(|it| it.as_array(ir)).unwrap_or_default());
    let is_even = priorities.len() == functions.len() && data.len() == functions.len();
    ensure!(ir, op, is_even, "needs a priority and an item of data for each function");
    match functions.iter().find(|&&name| !ir.resolve_symbol(op, name).is_some_and(|it| it.is::<FuncOp>(ir))) {
        Some(name) => Err(op.error(ir, format!("`{}` is no `llvm.func`", name.display(ir)))),
        None => Ok(()),
    }
}
