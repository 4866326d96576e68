//! Removes and merges the structured ops that only move elements.

use terrace_arith as arith;
use terrace_ir::prelude::*;
use terrace_tensor as tensor;

use super::replace_with;
use crate::permute::other_dims;
use crate::{BroadcastOp, CopyOp, LinalgOp, TransposeOp};

pub(super) fn add(set: &mut PatternSet) {
    set.add_fn("identity", forwarded_operands, |b, op: LinalgOp, sources| {
        let types: Types = op.result_types(b).collect();
        let values: Values = sources.into_iter().zip(types).map(|(it, ty)| tensor::cast_if_needed(b, it, ty)).collect();
        b.replace_op(*op, &values);
        Ok(())
    });
    set.add_fn(
        "transpose of a transpose",
        |ir, outer: TransposeOp| outer.input(ir).defined_by::<TransposeOp>(ir).ok_or(Declined("no transpose")),
        |b, outer, inner| {
            let (first, source) = (inner.permutation(b), inner.input(b));
            let both: Vec<_> = outer.permutation(b).iter().map(|&dim| first[dim as usize]).collect();
            outer.set_input(b, source);
            outer.set_permutation(b, &both);
            Ok(())
        },
    );
    set.add_fn(
        "broadcast of a broadcast",
        |ir, outer: BroadcastOp| outer.input(ir).defined_by::<BroadcastOp>(ir).ok_or(Declined("no broadcast")),
        |b, outer, inner| {
            let (source, added) = (inner.input(b), outer.dimensions(b));
            let kept: Vec<_> = other_dims(added, outer.init(b).ty(b).rank(b)).collect();
            let mut both: Vec<_> = inner.dimensions(b).iter().map(|&dim| kept[dim as usize] as i64).collect();
            both.extend(added);
            both.sort_unstable();
            outer.set_input(b, source);
            outer.set_dimensions(b, &both);
            Ok(())
        },
    );
    set.add_fn("transpose of a splat", |ir, op: TransposeOp| splat_like_result(ir, *op), replace_with_constant);
}

/// The operand that each result equals, if the op copies operands to the same positions of its inits.
fn forwarded_operands(ir: &Ir, op: LinalgOp) -> Result<Vec<Value>, Declined> {
    let (body, operands) = (op.body(ir), op.operands(ir));
    require(body.first_op(ir) == body.last_op(ir), "the body computes something")?;
    let maps = op.indexing_maps(ir);
    let source = |(position, yielded): (usize, &Value)| {
        let init = op.input_count(ir) + position;
        let source = body.args(ir).iter().position(|arg| arg == yielded).ok_or("a value from outside is yielded")?;
        require(maps[source] == maps[init] && maps[init].is_permutation(ir), "the elements move")?;
        let (from, to) = (operands[source].ty(ir), operands[init].ty(ir));
        // A copy between tensors is how one asks bufferization for a particular destination.
        let may_differ = from.is_tensor(ir) && !op.is::<CopyOp>(ir) && from.with_shape(ir, to.shape(ir)) == to;
        let fits = may_differ && terrace_ir::shapes_compatible(from.shape(ir), to.shape(ir));
        require(fits || operands[source] == operands[init], "the copy has an effect")?;
        Ok(operands[source])
    };
    op.yielded(ir).iter().enumerate().map(source).collect()
}

/// The splat constant that is the first operand of `op`, in the static type of its result.
pub(super) fn splat_like_result(ir: &Ir, op: Op) -> Result<Attr, Declined> {
    let element = op.operand(ir, 0).constant(ir).and_then(|it| it.as_splat(ir)).ok_or("the input is no splat")?;
    let ty = op.result_types(ir).next().filter(|ty| ty.has_static_shape(ir)).ok_or("the result is not static")?;
    element.broadcast(ir, ty).ok_or(Declined("no constant has this type"))
}

pub(super) fn replace_with_constant(b: &mut Builder, op: impl OpView, constant: Attr) -> Result<()> {
    let constant = arith::constant(b, constant);
    replace_with(b, op.op(), constant)
}
