//! The function that the C library starts a program with.

use terrace_ir::analysis::Visibility;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::library::{call_declared, string_constant};

/// Makes a function of a lowered module the start of an executable.
///
/// The function takes nothing, or `argc` and `argv`. One `i32` that it returns is the exit status. Any other numbers are
/// printed, one on each line, and the status is 0. Unless it is C's `main` as it is, a new `main` calls it.
#[derive(Pass, Debug)]
#[pass(name = "add-c-main", on = "builtin.module")]
#[non_exhaustive]
pub struct AddCMain {
    /// The function to start with.
    #[pass(default = "main".into())]
    name: String,
    /// Do nothing, rather than fail, unless the module exports such a function.
    if_fit: bool,
}

impl Run for AddCMain {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let (name, main) = (Name::new(ir, &self.name), Name::new(ir, "main"));
        let function = ir.symbol_in(module, name).and_then(|op| op.cast::<llvm::FuncOp>(ir));
        if self.if_fit && !function.is_some_and(|it| fits(ir, it) && is_exported(ir, it) && !it.body(ir).is_empty(ir)) {
            return Ok(());
        }
        let function = function.ok_or_else(|| module.error(ir, format!("has no function `@{}`", self.name)))?;
        let rule = "must take nothing or `argc` and `argv`, and give only numbers, to start a program";
        ensure!(ir, function, fits(ir, function), "{rule}");
        let signature = function.signature(ir);
        if name == main && signature.returned(ir) == Some(Type::I32) && is_exported(ir, function) {
            return Ok(());
        }
        if let Some(old) = ir.symbol_in(module, main) {
            rename(ir, module, old, ir.fresh_symbol_name(module, "main.body"));
        }
        let (end, loc) = (Point::End(module.region_at(ir, 0).block(ir)), function.loc(ir));
        let c_signature = llvm::FunctionType::of(ir, &signature.parameters(ir), Some(Type::I32));
        let mut printed = None;
        let start = llvm::func(&mut Builder::new(ir, end, loc), main, c_signature, |b, arguments| {
            let result = llvm::call(b, function.sym_name(b), signature, arguments).result(b);
            printed = result.filter(|result| result.ty(b) != Type::I32);
            let status = result.filter(|_| printed.is_none()).unwrap_or_else(|| llvm::number(b, Type::I32, 0));
            llvm::ret(b, Some(status));
        });
        // Only from within the module can `printf` be declared.
        if let (Some(result), Some(end)) = (printed, start.body(ir).block(ir).last_op(ir)) {
            print(&mut Builder::before(ir, end), result);
        }
        Ok(())
    }
}

fn fits(ir: &Ir, function: llvm::FuncOp) -> bool {
    let (signature, pointer) = (function.signature(ir), llvm::ptr_type(ir));
    let is_number = |ty: Type| {
        ty.int_width(ir).is_some_and(|bits| bits <= 64) || [Type::F16, Type::BF16, Type::F32, Type::F64].contains(&ty)
    };
    let is_printable = |ty: Type| match llvm::StructType::cast(ir, ty) {
        Some(record) => record.fields(ir).into_iter().all(is_number),
        None => is_number(ty),
    };
    [Type::I32, pointer, pointer].starts_with(&signature.parameters(ir))
        && signature.returned(ir).is_none_or(is_printable)
}

fn is_exported(ir: &Ir, function: llvm::FuncOp) -> bool {
    function.visibility(ir) == llvm::Visibility::Default
        && function.op().visibility(ir) != Visibility::Private
        && function.linkage(ir) == llvm::Linkage::External
}

/// Prints a number, or each of a struct of them, on a line. A float gets the digits that read back exactly.
fn print(b: &mut Builder, value: Value) {
    let ty = value.ty(b);
    if let Some(record) = llvm::StructType::cast(b, ty) {
        for position in 0..record.fields(b).len() as i64 {
            let field = llvm::member(b, value, &[position]);
            print(b, field);
        }
        return;
    }
    let (format, wide) = match ty.int_width(b) {
        Some(64) => ("%lld\n", value),
        Some(1) => ("%lld\n", llvm::zext(b, value, Type::I64)),
        Some(_) => ("%lld\n", llvm::sext(b, value, Type::I64)),
        None if ty == Type::F64 => ("%.17g\n", value),
        None => ("%.9g\n", llvm::fpext(b, value, Type::F64)),
    };
    let format = string_constant(b, format.as_bytes());
    let signature = llvm::FunctionType::new(b, Type::I32, &[format.ty(b)], true);
    call_declared(b, "printf", signature, &[format, wide]);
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
