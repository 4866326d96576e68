//! A way in that has the same signature for every program.

use terrace_ir::builtin::UnrealizedConversionCastOp;
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::types::{convert_type, lowered};

/// The name of the function that [`AddEntryPoint`] adds.
pub const ENTRY_POINT: &str = "terrace_entry";

/// Adds `void terrace_entry(void **slots)`, which calls a function of the module.
///
/// There is a slot for each argument and then for each result. It points at a scalar, or at the descriptor of a ranked
/// memref. The pass runs after bufferization, and before `convert-to-llvm`.
#[derive(Pass, Debug)]
#[pass(name = "add-entry-point", on = "builtin.module")]
#[non_exhaustive]
pub struct AddEntryPoint {
    /// The function to call.
    #[pass(default = "main".into())]
    name: String,
}

impl Run for AddEntryPoint {
    fn run(&self, ir: &mut Ir, module: Op, _: &mut PassContext) -> Result<()> {
        let (name, entry) = (Name::new(ir, &self.name), Name::new(ir, ENTRY_POINT));
        let function = ir.symbol_in(module, name).and_then(|op| op.cast::<FunctionLikeOp>(ir));
        let function = function.ok_or_else(|| module.error(ir, format!("has no function `@{}`", self.name)))?;
        ensure!(ir, module, ir.symbol_in(module, entry).is_none(), "already has a `@{ENTRY_POINT}`");
        let (parameters, results) = (function.parameter_types(ir), function.return_types(ir));
        for &ty in parameters.iter().chain(&results) {
            let fits = convert_type(ir, ty).is_some() && !ty.is::<AnyUnrankedMemRef>(ir);
            ensure!(ir, function, fits, "cannot be the entry point, since `{}` cannot be passed", ty.display(ir));
        }

        let (end, loc, pointer) = (Point::End(module.region_at(ir, 0).block(ir)), function.loc(ir), llvm::ptr_type(ir));
        let signature = llvm::FunctionType::of(ir, &[pointer], None);
        llvm::func(&mut Builder::new(ir, end, loc), entry, signature, |b, slots| {
            let read = |(&ty, position): (&Type, usize)| {
                let address = slot(b, slots[0], position);
                let value = llvm::load(b, address, lowered(b, ty));
                bridge(b, value, ty)
            };
            let arguments: Values = parameters.iter().zip(0..).map(read).collect();
            let call = match function.cast::<llvm::FuncOp>(b) {
                Some(function) => llvm::call(b, name, function.signature(b), &arguments).op(),
                None => terrace_func::call(b, name, &arguments, &results).op(),
            };
            for (result, position) in call.results(b).iter().zip(parameters.len()..) {
                let (value, address) = (bridge(b, result, lowered(b, result.ty(b))), slot(b, slots[0], position));
                llvm::store(b, value, address);
            }
            llvm::ret(b, None);
        });
        Ok(())
    }
}

fn slot(b: &mut Builder, slots: Value, position: usize) -> Value {
    let pointer = slots.ty(b);
    let address = llvm::advance(b, pointer, slots, position as i64);
    llvm::load(b, address, pointer)
}

/// A cast between a type and its lowered form, which cancels once the call is lowered.
fn bridge(b: &mut Builder, value: Value, ty: Type) -> Value {
    if value.ty(b) == ty { value } else { UnrealizedConversionCastOp::build(b, &[value], &[ty]).result_at(b, 0) }
}
