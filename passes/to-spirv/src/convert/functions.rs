//! `func`: functions, calls and returns.

use terrace_func as func;
use terrace_ir::prelude::*;
use terrace_spirv as spirv;

/// Builds a `spirv.func` of the given signature that takes over the name and the body of `function`.
pub(crate) fn function_like(b: &mut Builder, function: Op, parameters: &[Type], results: &[Type]) -> Op {
    let mut state = OpState::new(spirv::FuncOp::DEF, b.loc());
    state.set(b, spirv::FuncOp::SYM_NAME, function.symbol_name(b).expect("a function has a name"));
    state.set(b, spirv::FuncOp::FUNCTION_TYPE, Type::function(b, parameters, results));
    state.set(b, spirv::FuncOp::FUNCTION_CONTROL, 0);
    let body = function.region_at(b, 0);
    state.regions.push(b.take_region(body));
    b.erase_op(function);
    b.create(state)
}

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: func::FuncOp| {
        let (parameters, results) = op.function_type(c).as_function(c).unwrap_or_default();
        let mut converted = [Types::new(), Types::new()];
        for (converted, types) in converted.iter_mut().zip([parameters, results]) {
            types.iter().try_for_each(|&ty| c.converted_type_parts(ty).map(|parts| converted.extend(parts)))?;
        }
        ensure!(c, op, converted[1].len() <= 1, "would give several results, but a function of SPIR-V has one at most");
        let kept: Vec<_> = op.extra_attrs(c).as_dictionary(c).unwrap_or_default().to_vec();
        let arg_attrs = op.attr(c, "arg_attrs").filter(|_| converted[0].len() == parameters.len());
        c.convert_region(op.body(c))?;
        let function = function_like(c, *op, &converted[0], &converted[1]);
        let kept = Attr::dictionary(c, &kept);
        c.set_extra_attrs(function, kept);
        c.set_attr(function, "arg_attrs", arg_attrs);
        Ok(())
    });
    set.add_always(|c, op: func::ReturnOp| return_from(c, *op));
    set.add_always(|c, op: terrace_gpu::ReturnOp| return_from(c, *op));
    set.add_always(|c, op: func::CallOp| {
        let results = c.types().convert_all(c, op.result_types(c)).filter(|types| types.len() <= 1);
        let results = results.ok_or_else(|| op.error(c, "would give several results, but a call has one at most"))?;
        let (callee, arguments) = (op.callee(c), c.converted_operands(*op));
        let values = spirv::FunctionCallOp::build(c, callee, &arguments, results.first().copied()).results(c).to_vec();
        c.replace_op_flat(*op, &values)
    });
}

fn return_from(c: &mut Converter, op: Op) -> Result<()> {
    match c.converted_operands(op)[..] {
        [] => _ = spirv::return_(c),
        [value] => _ = spirv::return_value(c, value),
        _ => return Err(op.error(c, "would return several values, but a function of SPIR-V returns one at most")),
    }
    c.erase_op(op);
    Ok(())
}
