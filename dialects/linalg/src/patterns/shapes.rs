//! Makes the operands of structured ops as static as they are known to be.

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;

use crate::{BroadcastOp, LinalgOp, MapOp, ReduceOp, TransposeOp, looped_shape};

pub(super) fn add(set: &mut PatternSet) {
    set.add_fn("refine the tensors of a structured op", refined_shapes, refine);
    set.add_fn(
        "refine a structured op from a cast of its result",
        |ir, cast: tensor::CastOp| {
            let op = cast.source(ir).defined_by::<LinalgOp>(ir).ok_or("the producer is no structured op")?;
            refined_shapes(ir, op).map(|shapes| (op, shapes))
        },
        |b, _, (op, shapes)| b.at(Point::Before(*op), |b| refine(b, op, shapes)),
    );
    set.add_fn("skip memref casts", uncast_buffers, |b, op: LinalgOp, operands| {
        b.set_operands(*op, &operands);
        Ok(())
    });
    let has_no_iterations = |ir: &Ir, op: LinalgOp| {
        require(op.is_on_buffers(ir) && op.static_loop_ranges(ir).contains(&0), "the loops may run")
    };
    set.add_fn("erase an empty loop nest", has_no_iterations, |b, op, ()| {
        b.erase_op(*op);
        Ok(())
    });
}

/// The shape of each operand, from casts of it, casts of its result, and other operands that share its loops.
fn refined_shapes(ir: &Ir, op: LinalgOp) -> Result<Vec<Vec<i64>>, Declined> {
    let old = || op.operand_types(ir).map(|ty| looped_shape(ir, ty));
    require(op.is_on_tensors(ir) && old().any(|shape| shape.contains(&DYNAMIC)), "no tensor is dynamic")?;
    let known =
        |&operand: &Value| looped_shape(ir, tensor::relaxed_source(ir, operand).unwrap_or(operand).ty(ir)).to_vec();
    let mut shapes: Vec<_> = op.operands(ir).iter().map(known).collect();
    for (result, shape) in op.results(ir).iter().zip(&mut shapes[op.input_count(ir)..]) {
        // A cast in another block may never run, so it promises nothing.
        let casts = result.users(ir).filter(|user| user.parent_block(ir) == op.parent_block(ir));
        for cast in casts.filter_map(|user| user.cast::<tensor::CastOp>(ir)) {
            shape
                .iter_mut()
                .zip(looped_shape(ir, cast.dest(ir).ty(ir)))
                .try_for_each(|(own, &told)| learn(own, told))?;
        }
    }
    let maps = op.indexing_maps(ir);
    if maps.iter().all(|map| map.is_projected_permutation(ir)) {
        let ranges = loop_ranges(ir, &maps, &shapes)?;
        shapes = maps.iter().filter_map(|map| map.permute(ir, &ranges)).collect();
    }
    require(old().ne(shapes.iter().map(Vec::as_slice)), "nothing more is known")?;
    require_valid(ir, op, &shapes)?;
    Ok(shapes)
}

fn learn(size: &mut i64, told: i64) -> Result<(), Declined> {
    if *size == DYNAMIC {
        *size = told;
    }
    require(told == DYNAMIC || told == *size, "the sizes contradict each other")
}

fn loop_ranges(ir: &Ir, maps: &[AffineMap], shapes: &[Vec<i64>]) -> Result<Vec<i64>, Declined> {
    let mut ranges = vec![DYNAMIC; maps.first().map_or(0, |map| map.dims(ir))];
    for (expr, &size) in maps.iter().zip(shapes).flat_map(|(map, shape)| map.results(ir).iter().zip(shape)) {
        expr.as_dim(ir).map_or(Ok(()), |dim| learn(&mut ranges[dim], size))?;
    }
    Ok(ranges)
}

/// A program that would misbehave when it runs must still verify.
fn require_valid(ir: &Ir, op: LinalgOp, shapes: &[Vec<i64>]) -> Result<(), Declined> {
    let maps = op.indexing_maps(ir);
    let ranges = loop_ranges(ir, &maps, shapes)?;
    if op.is::<MapOp>(ir) || op.is::<ReduceOp>(ir) || op.is::<TransposeOp>(ir) || op.is::<BroadcastOp>(ir) {
        let agree = maps.iter().zip(shapes).all(|(map, shape)| map.permute(ir, &ranges).as_ref() == Some(shape));
        require(agree, "the op needs its operands to be equally static")?;
    }
    require(
        shapes.iter().all(|shape| shape.contains(&DYNAMIC) || terrace_ir::element_count(shape).is_some()),
        "too large",
    )?;
    let shapes: Vec<_> = shapes.iter().map(Vec::as_slice).collect();
    require(op.check_shapes(ir, &shapes).is_ok(), "the loops would leave an operand")
}

fn refine(b: &mut Builder, op: LinalgOp, shapes: Vec<Vec<i64>>) -> Result<()> {
    let inputs = op.input_count(b);
    for (position, shape) in shapes.iter().enumerate() {
        if refine_operand(b, *op, position, shape) && position >= inputs {
            let result = op.result_at(b, position - inputs);
            tensor::refine_result(b, result, shape);
        }
    }
    Ok(())
}

/// Gives a tensor operand `shape`, and tells whether it had another.
pub(super) fn refine_operand(b: &mut Builder, op: Op, position: usize, shape: &[i64]) -> bool {
    let old = op.operand(b, position);
    if looped_shape(b, old.ty(b)) == shape {
        return false;
    }
    let (source, ty) = (tensor::relaxed_source(b, old).unwrap_or(old), old.ty(b).with_shape(b, shape));
    let new = tensor::cast_if_needed(b, source, ty);
    b.set_operand(op, position, new);
    true
}

fn uncast_buffers(ir: &Ir, op: LinalgOp) -> Result<Vec<Value>, Declined> {
    let source = |&operand: &Value| memref::relaxed_source(ir, operand);
    require(op.operands(ir).iter().any(|operand| source(operand).is_some()), "no operand is a cast")?;
    let operands: Vec<_> = op.operands(ir).iter().map(|operand| source(operand).unwrap_or(*operand)).collect();
    require_valid(ir, op, &operands.iter().map(|it| looped_shape(ir, it.ty(ir)).to_vec()).collect::<Vec<_>>())?;
    Ok(operands)
}
