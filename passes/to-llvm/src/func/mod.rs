//! `func`, with the calling convention of MLIR's own lowering.
//!
//! A memref argument is passed as the scalars of its descriptor. Several results are returned as a struct. The
//! descriptor behind an unranked result is on the heap, and the caller moves it to its stack.

mod c_interface;

use terrace_func as func;
use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

pub use self::c_interface::RequestCWrappers;
use crate::descriptor::{Unranked, pack_scalars, scalar_paths};
use crate::library::{allocate, free};
use crate::types::{convert_type, lowered};

pub(crate) fn patterns(set: &mut ConversionSet) {
    set.add_fn("Function", find_signature, lower_function);
    set.add_always(|c, op: func::CallOp| lower_call(c, op.op()));
    set.add_always(|c, op: func::CallIndirectOp| lower_call(c, op.op()));
    set.add_fn("Return", find_lowered_parent, lower_return);
    set.add_fn("Address", find_lowerable_callee, |c, op, symbol| {
        let address = llvm::addressof(c, symbol);
        c.replace_op(op.op(), &[address]);
        Ok(())
    });
}

/// The function that `op` names, unless that keeps a type of its own, and so gets no address.
fn find_lowerable_callee(ir: &Ir, op: func::ConstantOp, _: &TypeConverter) -> Result<Name, Declined> {
    let (inputs, results) = op.result_at(ir, 0).ty(ir).as_function(ir).ok_or("it is no function")?;
    let converts = inputs.iter().chain(results).all(|&ty| convert_type(ir, ty).is_some());
    require(converts, "a type of the function's signature is no LLVM type")?;
    Ok(op.attr(ir, "value").and_then(|attr| attr.as_symbol_ref(ir)).expect("a verified reference"))
}

/// The signature that `function` has once it is lowered, if its types convert.
pub(crate) fn lowered_signature(ir: &Ir, function: FunctionLikeOp) -> Option<llvm::FunctionType> {
    if let Some(function) = function.cast::<llvm::FuncOp>(ir) {
        return Some(function.signature(ir));
    }
    let is_variadic = function.attr(ir, "func.varargs") == Some(Attr::TRUE);
    Some(signature(ir, &function.parameter_types(ir), &function.return_types(ir))?.with_variadic(ir, is_variadic))
}

fn signature(ctx: &Context, parameters: &[Type], results: &[Type]) -> Option<llvm::FunctionType> {
    let parameters = parameters.iter().map(|&ty| passed_types(ctx, ty)).collect::<Option<Vec<_>>>()?;
    let result = match results.iter().map(|&ty| convert_type(ctx, ty)).collect::<Option<Vec<_>>>()?[..] {
        [] => None,
        [only] => Some(only),
        ref several => Some(llvm::struct_type(ctx, several)),
    };
    Some(llvm::FunctionType::of(ctx, &parameters.concat(), result))
}

/// The types of the arguments that one of type `ty` is passed as.
fn passed_types(ctx: &Context, ty: Type) -> Option<Vec<Type>> {
    let whole = convert_type(ctx, ty)?;
    if !ty.is_memref(ctx) {
        return Some(vec![whole]);
    }
    scalar_paths(ctx, ty).iter().map(|path| llvm::nested_type(ctx, whole, path)).collect()
}

/// The arguments that lowered `values` of the source `types` are passed as.
fn spread(b: &mut Builder, types: &[Type], values: &[Value]) -> Vec<Value> {
    let mut arguments = Vec::new();
    for (&ty, &value) in types.iter().zip(values) {
        let paths = if ty.is_memref(b) { scalar_paths(b, ty) } else { vec![Vec::new()] };
        arguments.extend(paths.iter().map(|path| llvm::member(b, value, path)));
    }
    arguments
}

/// The inverse of [`spread`].
fn gather(b: &mut Builder, types: &[Type], mut arguments: &[Value]) -> Vec<Value> {
    let gather_one = |&ty: &Type| {
        let own = arguments.split_off(..if ty.is_memref(b) { scalar_paths(b, ty).len() } else { 1 });
        let own = own.expect("an argument per scalar");
        if ty.is_memref(b) { pack_scalars(b, ty, own) } else { own[0] }
    };
    types.iter().map(gather_one).collect()
}

fn find_signature(ir: &Ir, op: func::FuncOp, _: &TypeConverter) -> Result<llvm::FunctionType, Declined> {
    Ok(op
        .cast(ir)
        .and_then(|function| lowered_signature(ir, function))
        .ok_or("a type of its signature is no LLVM type")?)
}

fn lower_function(c: &mut Converter, op: func::FuncOp, signature: llvm::FunctionType) -> Result<()> {
    let (name, types, body) =
        (op.symbol_name(c).expect("a function is a symbol"), op.parameter_types(c), op.region_at(c, 0));
    if let Some(entry) = body.entry(c) {
        let (old, loc, start) = (entry.args(c).to_vec(), c.loc(), Point::start(c, entry));
        let arguments: Vec<_> = signature.parameters(c).into_iter().map(|ty| c.add_arg(entry, ty, loc)).collect();
        let new = c.at(start, |b| gather(b, &types, &arguments));
        old.iter().zip(new).for_each(|(&old, new)| c.replace_value(old, &[new]));
        c.erase_args(entry, |position| position < old.len());
    }
    // No branch will convert these.
    let unreached: Vec<_> = body.blocks(c).skip(1).filter(|block| block.predecessors(c).next().is_none()).collect();
    unreached.into_iter().try_for_each(|block| c.convert_block(block))?;

    let body = c.take_region(body);
    let function = llvm::FuncOp::build(c, name, signature, body);
    function.set_unnamed_address(c, Some(llvm::UnnamedAddress::None));
    carry_attributes(c, op, function, &types);
    c.erase_op(op.op());
    if function.attr(c, "llvm.emit_c_interface").is_some() {
        c_interface::add(c, function, &types)?;
    }
    Ok(())
}

fn carry_attributes(ir: &mut Ir, from: func::FuncOp, to: llvm::FuncOp, types: &[Type]) {
    for &(name, value) in from.extra_attrs(ir).as_dictionary(ir).unwrap_or_default() {
        match name.as_str(ir) {
            "func.varargs" => {}
            "llvm.linkage" => ir.set_attr(to.op(), "linkage", Some(value)),
            name => ir.set_attr(to.op(), name, Some(value)),
        }
    }
    for name in ["sym_visibility", "no_inline"] {
        ir.set_attr(to.op(), name, from.attr(ir, name));
    }
    if from.return_types(ir).len() == 1 {
        ir.set_attr(to.op(), "res_attrs", from.attr(ir, "res_attrs"));
    }
    // What is said of a memref is said of its pointers.
    let Some(lists) = from.attr(ir, "arg_attrs").and_then(|lists| lists.as_array(ir)) else { return };
    let mut spread = Vec::new();
    for (&attrs, &ty) in lists.iter().zip(types) {
        let keeps = |part: Type| !ty.is_memref(ir) || part.is::<llvm::PointerType>(ir);
        let parts = passed_types(ir, ty).into_iter().flatten();
        spread.extend(parts.map(|part| if keeps(part) { attrs } else { Attr::EMPTY_DICTIONARY }));
    }
    to.set_arg_attrs(ir, Some(&spread));
}

fn lower_call(c: &mut Converter, op: Op) -> Result<()> {
    let call = op.cast::<CallOp>(c).expect("a call has the interface");
    let (sources, results): (Values, Types) = (call.arguments(c).into(), op.result_types(c).collect());
    let types: Types = sources.iter().map(|value| value.ty(c)).collect();
    let values = c.converted_all(sources);
    let arguments = spread(c, &types, &values);
    let declared = call.resolve(c).and_then(|function| lowered_signature(c, function));
    let signature = declared.or_else(|| signature(c, &types, &results)).expect("the types convert");
    let new = match call.callee(c) {
        Callee::Symbol(symbol) => {
            let name = symbol.as_symbol_ref(c).expect("a flat reference");
            llvm::call(c, name, signature, &arguments)
        }
        Callee::Value(function) => {
            let pointer = c.converted(function);
            llvm::call_indirect(c, pointer, signature, &arguments)
        }
    };
    let receive = |(&ty, position): (&Type, i64)| {
        let all = new.result_at(c, 0);
        let value = if results.len() == 1 { all } else { llvm::extractvalue(c, all, &[position]) };
        if ty.is::<AnyUnrankedMemRef>(c) { move_descriptor(c, value, Home::Stack) } else { value }
    };
    let values: Values = results.iter().zip(0..).map(receive).collect();
    c.replace_op(op, &values);
    Ok(())
}

fn find_lowered_parent(ir: &Ir, op: func::ReturnOp, _: &TypeConverter) -> Result<(), Declined> {
    require(op.parent(ir).is_some_and(|parent| parent.is::<llvm::FuncOp>(ir)), "its function is not lowered")
}

fn lower_return(c: &mut Converter, op: func::ReturnOp, (): ()) -> Result<()> {
    let (types, mut values): (Types, Values) = (op.operand_types(c).collect(), c.converted_operands(op.op()));
    for (value, ty) in values.iter_mut().zip(&types) {
        if ty.is::<AnyUnrankedMemRef>(c) {
            *value = move_descriptor(c, *value, Home::Heap);
        }
    }
    let result = if values.len() > 1 {
        let ty = llvm::struct_type(c, &types.iter().map(|&ty| lowered(c, ty)).collect::<Types>());
        Some(llvm::aggregate(c, ty, &values))
    } else {
        values.first().copied()
    };
    llvm::ret(c, result);
    c.erase_op(op.op());
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum Home {
    Stack,
    Heap,
}

/// The unranked memref `value`, with its descriptor moved from the other home to `home`.
fn move_descriptor(b: &mut Builder, value: Value, home: Home) -> Value {
    let unranked = Unranked::of(b, value);
    let bytes = unranked.descriptor_size(b);
    let copy = if home == Home::Heap { allocate(b, bytes) } else { llvm::alloca(b, Type::I8, bytes, Some(8)) };
    llvm::memcpy(b, copy, unranked.descriptor, bytes, false);
    if home == Home::Stack {
        free(b, unranked.descriptor);
    }
    llvm::insertvalue(b, value, copy, &[1])
}
