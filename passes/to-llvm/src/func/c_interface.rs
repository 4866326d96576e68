//! `llvm.emit_c_interface`: a second form of a function, `_mlir_ciface_NAME`, which suits C.
//!
//! That form takes each memref as a pointer to its descriptor. If the result is a struct, it is written through a
//! pointer that comes first. Whichever of the two forms the module does not define calls the other.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use super::{gather, spread};
use crate::descriptor::spill;
use crate::types::lowered;

/// Marks each function with `llvm.emit_c_interface`, so that lowering gives it a form that suits C.
#[derive(Pass, Debug)]
#[pass(name = "llvm-request-c-wrappers", on = "func.func")]
#[non_exhaustive]
pub struct RequestCWrappers;

impl Run for RequestCWrappers {
    fn run(&self, ir: &mut Ir, function: Op, _: &mut PassContext) -> Result<()> {
        ir.set_attr(function, "llvm.emit_c_interface", Some(Attr::UNIT));
        Ok(())
    }
}

/// Adds the C form of `function`, whose parameters were of `types` before it was lowered.
pub(super) fn add(b: &mut Builder, function: llvm::FuncOp, types: &[Type]) -> Result<()> {
    let (name, signature, pointer) = (function.sym_name(b), function.signature(b), llvm::ptr_type(b));
    ensure!(b, function, !signature.variadic(b), "cannot have a C interface, since it is variadic");
    let written = signature.returned(b).filter(|ty| ty.is::<llvm::StructType>(b));
    let inputs = types.iter().map(|&ty| if ty.is_memref(b) { pointer } else { lowered(b, ty) });
    let parameters: Types = written.map(|_| pointer).into_iter().chain(inputs).collect();
    let c_signature = llvm::FunctionType::of(b, &parameters, signature.returned(b).filter(|_| written.is_none()));
    let c_name = Name::from_bytes(b, &[b"_mlir_ciface_", name.bytes(b)].concat());

    let body = function.body(b);
    if body.is_empty(b) {
        b.declare_symbol(function.op(), c_name, move |b| _ = llvm::declare(b, c_name, c_signature));
        function.set_linkage(b, llvm::Linkage::Private);
        let parameters = signature.parameters(b);
        b.fill(body, &parameters, |b, arguments| {
            let (slot, values) = (written.map(|ty| llvm::alloca(b, ty, 1, None)), gather(b, types, arguments));
            let pass = |(value, ty): (Value, &Type)| if ty.is_memref(b) { spill(b, value) } else { value };
            let arguments: Values = slot.into_iter().chain(values.into_iter().zip(types).map(pass)).collect();
            let call = llvm::call(b, c_name, c_signature, &arguments);
            let result = slot.zip(written).map(|(slot, ty)| llvm::load(b, slot, ty)).or(call.result(b));
            llvm::ret(b, result);
        });
        return Ok(());
    }
    llvm::func(b, c_name, c_signature, |b, arguments| {
        let (slot, arguments) = arguments.split_at(usize::from(written.is_some()));
        let receive =
            |(&it, &ty): (&Value, &Type)| if ty.is_memref(b) { llvm::load(b, it, lowered(b, ty)) } else { it };
        let values: Values = arguments.iter().zip(types).map(receive).collect();
        let arguments = spread(b, types, &values);
        let mut result = llvm::call(b, name, signature, &arguments).result(b);
        if let Some(&slot) = slot.first()
            && let Some(value) = result.take()
        {
            llvm::store(b, value, slot);
        }
        llvm::ret(b, result);
    });
    Ok(())
}
