//! Calls of the C library and of the run-time support, which are declared in the module on first use.

use terrace_ir::prelude::*;
use terrace_llvm as llvm;

/// What the names of string constants start with. The text follows.
pub(crate) const STRING_PREFIX: &str = ".str.";

/// Calls the function `name`, which takes the types of `arguments` and returns `result`.
pub fn call_library(b: &mut Builder, name: &str, arguments: &[Value], result: Option<Type>) -> llvm::CallOp {
    let parameters: Types = arguments.iter().map(|value| value.ty(b)).collect();
    let signature = llvm::FunctionType::of(b, &parameters, result);
    call_declared(b, name, signature, arguments)
}

/// Calls the function `name`, which has `signature`.
pub(crate) fn call_declared(
    b: &mut Builder,
    name: &str,
    signature: llvm::FunctionType,
    arguments: &[Value],
) -> llvm::CallOp {
    let (name, scope) = (Name::new(b, name), scope(b));
    b.declare_symbol(scope, name, move |b| _ = llvm::declare(b, name, signature));
    call_as(b, name, signature, arguments)
}

/// Calls `name` as if it had `signature`, which takes a pointer if the module has declared it otherwise.
pub(crate) fn call_as(b: &mut Builder, name: Name, signature: llvm::FunctionType, arguments: &[Value]) -> llvm::CallOp {
    let declared = b.lookup_symbol(scope(b), name).and_then(|op| op.cast::<FunctionLikeOp>(b));
    if declared.is_none_or(|function| crate::func::lowered_signature(b, function) == Some(signature)) {
        return llvm::call(b, name, signature, arguments);
    }
    let pointer = llvm::addressof(b, name);
    llvm::call_indirect(b, pointer, signature, arguments)
}

/// The address of a constant that holds `text` and a zero byte. Equal texts share a constant.
pub fn string_constant(b: &mut Builder, text: &[u8]) -> Value {
    let (name, bytes, scope) =
        (Name::new(b, &format!("{STRING_PREFIX}{}", text.escape_ascii())), [text, &[0]].concat(), scope(b));
    b.declare_symbol(scope, name, move |b| _ = llvm::global_string(b, name, &bytes));
    llvm::addressof(b, name)
}

/// Gives `global`, which holds a `ty` and has no value yet, an initializer that is all zeros.
pub(crate) fn fill_with_zeros(b: &mut Builder, global: llvm::GlobalOp, ty: Type) {
    let initializer = global.initializer(b);
    b.fill(initializer, &[], |b, _| {
        let zero = llvm::zero(b, ty);
        llvm::ret(b, Some(zero));
    });
}

/// `bytes` of memory from `malloc`.
pub(crate) fn allocate(b: &mut Builder, bytes: Value) -> Value {
    let pointer = llvm::ptr_type(b);
    call_library(b, "malloc", &[bytes], Some(pointer)).result_at(b, 0)
}

/// Frees what [`allocate`] gave, in whatever address space it is by now.
pub(crate) fn free(b: &mut Builder, pointer: Value) {
    let pointer = in_space_of(b, pointer, llvm::ptr_type(b));
    call_library(b, "free", &[pointer], None);
}

/// `pointer` as one of type `ty`.
pub(crate) fn in_space_of(b: &mut Builder, pointer: Value, ty: Type) -> Value {
    if pointer.ty(b) == ty { pointer } else { llvm::addrspacecast(b, pointer, ty) }
}

fn scope(b: &Builder) -> Op {
    b.block().parent(b).expect("the cursor is inside an op")
}
