//! Further names for functions and globals.

use terrace_ir::prelude::*;

use super::module::verify_in_module;
use crate::{FuncOp, Linkage, PointerType, ReturnOp, UnnamedAddress, Visibility};

/// A symbol for the address that `initializer` returns, where there is a `ty`.
#[derive(Op)]
#[op(name = "llvm.mlir.alias", traits(Symbol, IsolatedFromAbove), terminator = "llvm.return")]
#[op(syntax, verify, no_builder)]
pub struct GlobalAlias {
    sym_name: SymbolName,
    #[attr(name = "alias_type")]
    ty: Type,
    linkage: Linkage,
    initializer: SingleBlock,
    #[attr(name = "visibility_", default = Visibility::Default)]
    visibility: Visibility,
    #[attr(name = "unnamed_addr")]
    unnamed_address: Option<UnnamedAddress>,
    dso_local: Flag,
    #[attr(name = "thread_local_")]
    thread_local: Flag,
}

impl GlobalAliasOp {
    /// The address that the initializer returns.
    pub fn address(self, ir: &Ir) -> Option<Value> {
        self.initializer(ir).entry(ir)?.last_op(ir)?.cast::<ReturnOp>(ir)?.value(ir)
    }
}

fn verify_defining_linkage(ir: &Ir, op: Op, linkage: Linkage) -> Result<()> {
    let defines = !matches!(linkage, Linkage::Appending | Linkage::Common | Linkage::ExternWeak);
    ensure!(ir, op, defines, "cannot have `{}` linkage", linkage.keyword());
    verify_in_module(ir, op)
}

impl Verify for GlobalAliasOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_defining_linkage(ir, self.op(), self.linkage(ir))?;
        let is_pointer = self.address(ir).is_some_and(|address| address.ty(ir).is::<PointerType>(ir));
        ensure!(ir, self, is_pointer, "needs an initializer that returns a pointer");
        match self.initializer(ir).ops(ir).find(|op| !op.has_no_effects(ir)) {
            Some(op) => Err(op.error(ir, "has effects, so it cannot be in the initializer of an alias")),
            None => Ok(()),
        }
    }
}

/// A function whose address the loader gets by calling `resolver`.
#[derive(Op)]
#[op(name = "llvm.mlir.ifunc", traits(Symbol, IsolatedFromAbove), syntax, verify, no_builder)]
pub struct IFunc {
    sym_name: SymbolName,
    #[attr(name = "i_func_type")]
    ty: Type,
    resolver: SymbolRef,
    resolver_type: Type,
    linkage: Linkage,
    dso_local: Flag,
    #[attr(default = 0)]
    address_space: i32,
    #[attr(name = "unnamed_addr", default = UnnamedAddress::None)]
    unnamed_address: UnnamedAddress,
    #[attr(name = "visibility_", default = Visibility::Default)]
    visibility: Visibility,
}

impl Verify for IFuncOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        verify_defining_linkage(ir, self.op(), self.linkage(ir))?;
        let resolver = ir.lookup_symbol(self.op(), self.resolver(ir));
        let resolves = resolver.is_some_and(|op| op.is::<FuncOp>(ir) || op.is::<GlobalAliasOp>(ir));
        ensure!(ir, self, resolves, "needs a resolver that is a `llvm.func`");
        Ok(())
    }
}
