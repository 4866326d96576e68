//! The rules that come with the standard interfaces. General passes rely on them.

use super::quoted;
use crate::def::{OpDef, OpView};
use crate::interfaces::*;
use crate::{Diagnostic, Ir, Op, Result, Value, ensure};

/// Whether there is anything to check here for the ops of `def`.
pub(super) fn has_rules(def: &'static OpDef) -> bool {
    BranchOp::covers(def)
        || RegionBranchOp::covers(def)
        || EarlyExitOp::covers(def)
        || FunctionLikeOp::covers(def)
        || CallOp::covers(def)
        || DestinationStyleOp::covers(def)
        || CastLikeOp::covers(def)
}

/// Checks all but the edges between regions.
pub(super) fn check(ir: &Ir, op: Op) -> Result<()> {
    if op.cast::<CastLikeOp>(ir).is_some_and(|cast| !cast.is_valid_cast(ir)) {
        let (from, to) = (quoted(ir, op.operand_types(ir)), quoted(ir, op.result_types(ir)));
        return Err(op.error(ir, format!("operand type {from} and result type {to} are cast incompatible")));
    }
    op.cast(ir).map_or(Ok(()), |op| check_branch(ir, op))?;
    op.cast(ir).map_or(Ok(()), |op| check_early_exit(ir, op))?;
    op.cast(ir).map_or(Ok(()), |op| check_function(ir, op))?;
    op.cast(ir).map_or(Ok(()), |op| check_call(ir, op))?;
    op.cast(ir).map_or(Ok(()), |op| check_destinations(ir, op))
}

fn check_branch(ir: &Ir, branch: BranchOp) -> Result<()> {
    for (successor, (block, range)) in branch.successors(ir).iter().zip(branch.forwarded_ranges(ir)).enumerate() {
        let (passed, args) = (&branch.operands(ir)[range], block.args(ir));
        let message = if passed.len() != args.len() {
            format!(
                "branch has {} operands for successor #{successor}, but target block has {}",
                passed.len(),
                args.len()
            )
        } else if let Some(at) = first_mismatch(ir, passed, args) {
            let (found, expected) = (quoted(ir, [passed[at].ty(ir)]), quoted(ir, [args[at].ty(ir)]));
            format!(
                "type mismatch for bb argument #{at} of successor #{successor}: expected {expected}, but got {found}"
            )
        } else {
            continue;
        };
        return Err(Diagnostic::error(branch.loc(ir), message));
    }
    Ok(())
}

fn first_mismatch(ir: &Ir, a: &[Value], b: &[Value]) -> Option<usize> {
    a.iter().zip(b).position(|(a, b)| a.ty(ir) != b.ty(ir))
}

/// Checks that on each edge into, between and out of the regions of `op`, what is passed fits what receives it.
pub(super) fn check_region_edges(ir: &Ir, op: RegionBranchOp) -> Result<()> {
    for to in op.next_places(ir, Place::Parent, &[]) {
        let passed = op.operands(ir).get(op.entry_operands(ir, to)).unwrap_or_default();
        check_edge(ir, op, None, to, passed)?;
    }
    for &region in op.regions(ir) {
        for exit in region.blocks(ir).filter_map(|block| block.last_op(ir)) {
            let Some(range) = exit.returned_range(ir) else { continue };
            for to in op.next_places(ir, Place::Region(region), &[]) {
                check_edge(ir, op, Some(exit), to, &exit.operands(ir)[range.clone()])?;
            }
        }
    }
    Ok(())
}

fn check_early_exit(ir: &Ir, exit: EarlyExitOp) -> Result<()> {
    let (target, to) = exit.exit_target(ir);
    ensure!(ir, exit, target != *exit && target.contains(ir, *exit), "must leave for an op around it");
    target.cast(ir).map_or(Ok(()), |target| check_edge(ir, target, Some(*exit), to, exit.operands(ir)))
}

fn check_edge(ir: &Ir, op: RegionBranchOp, from: Option<Op>, to: Place, passed: &[Value]) -> Result<()> {
    let inputs = op.inputs_at(ir, to);
    let mismatch = first_mismatch(ir, passed, &inputs);
    if passed.len() == inputs.len() && mismatch.is_none() {
        return Ok(());
    }
    let problem = match mismatch.filter(|_| passed.len() == inputs.len()) {
        Some(at) => {
            let (found, expected) = (quoted(ir, [passed[at].ty(ir)]), quoted(ir, [inputs[at].ty(ir)]));
            format!("successor operand type #{at} {found} should match successor input type #{at} {expected}")
        }
        None => format!(
            "region branch point has {} operands, but region successor needs {} inputs",
            passed.len(),
            inputs.len()
        ),
    };
    let source = from.map_or("parent".into(), |exit| format!("Operation {}", exit.name(ir)));
    let target =
        if let Place::Region(region) = to { format!("Region #{}", region.position(ir)) } else { "parent".into() };
    let error = op.error(ir, format!("along control flow edge from {source} to {target}: {problem}"));
    Err(error.with_note(from.unwrap_or(*op).loc(ir), "region branch point"))
}

fn check_function(ir: &Ir, function: FunctionLikeOp) -> Result<()> {
    let parameters = function.parameter_types(ir);
    check_attr_lists(ir, *function, "arg_attrs", "argument", parameters.len())?;
    check_attr_lists(ir, *function, "res_attrs", "result", function.return_types(ir).len())?;
    let Some(body) = function.definition(ir) else { return Ok(()) };
    let (args, count) = (body.args(ir), parameters.len());
    let enough = args.len() == count || args.len() > count && function.has_hidden_args(ir);
    ensure!(ir, function, enough, "entry block must have {count} arguments to match function signature");
    for (at, (arg, expected)) in args.iter().zip(parameters).enumerate() {
        ensure!(
            ir,
            function,
            arg.ty(ir) == expected,
            "type of entry block argument #{at}({}) must match the type of the corresponding argument in function \
             signature({})",
            quoted(ir, [arg.ty(ir)]),
            quoted(ir, [expected])
        );
    }
    Ok(())
}

/// Checks the attribute `name`, which holds a dictionary for each of the `count` arguments or results.
fn check_attr_lists(ir: &Ir, function: Op, name: &str, noun: &str, count: usize) -> Result<()> {
    let Some(lists) = function.attr(ir, name).and_then(|attr| attr.as_array(ir)) else { return Ok(()) };
    ensure!(
        ir,
        function,
        lists.len() == count,
        "expects {noun} attribute array to have the same number of elements as the number of function {noun}s, got {}, \
         but expected {count}",
        lists.len()
    );
    for &list in lists {
        let Some(entries) = list.as_dictionary(ir) else {
            let message =
                format!("expects {noun} attribute dictionary to be a DictionaryAttr, but got `{}`", list.display(ir));
            return Err(function.error(ir, message));
        };
        let prefixed = entries.iter().all(|(name, _)| name.bytes(ir).contains(&b'.'));
        ensure!(ir, function, prefixed, "{noun}s may only have dialect attributes");
    }
    Ok(())
}

fn check_call(ir: &Ir, call: CallOp) -> Result<()> {
    let Callee::Symbol(reference) = call.callee(ir) else { return Ok(()) };
    let Some(callee) = call.resolve(ir) else {
        let name = reference.display(ir).to_string();
        return Err(call.error(ir, format!("'{}' does not reference a valid function", name.trim_start_matches('@'))));
    };
    let (arguments, parameters) = (call.arguments(ir), callee.parameter_types(ir));
    let enough = arguments.len() == parameters.len() || arguments.len() > parameters.len() && callee.is_variadic(ir);
    ensure!(
        ir,
        call,
        enough,
        "incorrect number of operands for callee: expected {}, got {}",
        parameters.len(),
        arguments.len()
    );
    for (at, (argument, expected)) in arguments.iter().zip(parameters).enumerate() {
        ensure!(
            ir,
            call,
            argument.ty(ir) == expected,
            "operand type mismatch: expected operand type {}, but provided {} for operand number {at}",
            quoted(ir, [expected]),
            quoted(ir, [argument.ty(ir)])
        );
    }
    let (results, returned) = (call.results(ir), callee.return_types(ir));
    let (expected, found) = (returned.len(), results.len());
    ensure!(ir, call, found == expected, "incorrect number of results for callee: expected {expected}, got {found}");
    let Some(at) = results.iter().zip(&returned).position(|(result, &ty)| result.ty(ir) != ty) else { return Ok(()) };
    let error = call.error(ir, format!("result type mismatch at index {at}"));
    let error = error.with_note(call.loc(ir), format!("      op result types: {}", quoted(ir, call.result_types(ir))));
    Err(error.with_note(call.loc(ir), format!("function result types: {}", quoted(ir, returned))))
}

fn check_destinations(ir: &Ir, op: DestinationStyleOp) -> Result<()> {
    for at in op.init_operands(ir) {
        let ty = op.operand(ir, at).ty(ir);
        ensure!(ir, op, ty.is_tensor(ir) || ty.is_memref(ir), "expected that operand #{at} is a tensor or a memref");
    }
    let (inits, results) = (op.tensor_inits(ir).count(), op.result_types(ir).filter(|ty| ty.is_tensor(ir)).count());
    ensure!(
        ir,
        op,
        inits == results,
        "expected the number of tensor results ({results}) to be equal to the number of output tensors ({inits})"
    );
    for (at, found) in op.tensor_inits(ir).zip(op.result_types(ir)) {
        let expected = op.operand(ir, at).ty(ir);
        ensure!(
            ir,
            op,
            found == expected,
            "expected type of operand #{at} ({}) to match type of corresponding result ({})",
            quoted(ir, [expected]),
            quoted(ir, [found])
        );
    }
    Ok(())
}
