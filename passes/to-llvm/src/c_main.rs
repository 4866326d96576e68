//! The function that the C library starts a program with.

use terrace_ir::analysis::Visibility;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// Makes a function of a lowered module the start of an executable.
///
/// The function takes nothing, or `argc` and `argv`. It returns the exit status as an `i32`, or nothing for a status
/// of 0. Unless it is C's `main` as it is, a new `main` calls it.
#[derive(Pass)]
#[pass(name = "add-c-main", on = "builtin.module")]
pub struct AddCMain {
    /// The function to start with.
    #[pass(default = "main".into())]
    name: String,
}

impl Run for AddCMain {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let (name, main) = (Name::new(ir, &self.name), Name::new(ir, "main"));
        let function = ir.symbol_in(module, name).and_then(|op| op.cast::<llvm::FuncOp>(ir));
        let function = function.ok_or_else(|| module.error(ir, format!("has no function `@{}`", self.name)))?;
        let (signature, pointer) = (function.signature(ir), llvm::ptr_type(ir));
        let (parameters, result) = (signature.parameters(ir), signature.returned(ir));
        let fits = [Type::I32, pointer, pointer].starts_with(&parameters) && result.is_none_or(|ty| ty == Type::I32);
        ensure!(
            ir,
            function,
            fits,
            "must take nothing or `argc` and `argv`, and give nothing or an `i32`, to start a program"
        );
        let is_seen = function.visibility(ir) == llvm::Visibility::Default
            && function.op().visibility(ir) != Visibility::Private
            && function.linkage(ir) == llvm::Linkage::External;
        if name == main && result.is_some() && is_seen {
            return Ok(());
        }
        if let Some(old) = ir.symbol_in(module, main) {
            rename(ir, module, old, ir.fresh_symbol_name(module, "main.body"));
        }
        let (end, loc) = (Point::End(module.region_at(ir, 0).block(ir)), function.loc(ir));
        let c_signature = llvm::FunctionType::of(ir, &parameters, Some(Type::I32));
        llvm::func(&mut Builder::new(ir, end, loc), main, c_signature, |b, arguments| {
            let status = llvm::call(b, function.sym_name(b), signature, arguments).result(b);
            let status = status.unwrap_or_else(|| llvm::number(b, Type::I32, 0));
            llvm::ret(b, Some(status));
        });
        Ok(())
    }
}

/// Renames a symbol, in the ops that call it or take its address too.
fn rename(ir: &mut Ir, module: Op, symbol: Op, name: Name) {
    let (old, new) = (symbol.symbol_name(ir).map(|old| Attr::symbol_ref(ir, old)), Attr::symbol_ref(ir, name));
    let ops: Vec<Op> = module.region_at(ir, 0).walk(ir).collect();
    for (op, attribute) in ops.into_iter().flat_map(|op| [(op, "callee"), (op, "global_name")]) {
        if op.attr(ir, attribute) == old {
            ir.set_attr(op, attribute, Some(new));
        }
    }
    ir.set_attr(symbol, "sym_name", Some(name.attr()));
}
