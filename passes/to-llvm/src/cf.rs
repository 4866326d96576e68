//! `cf`. A branch converts the arguments of the blocks that it goes to.

use terrace_cf as cf;
use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm as llvm;

use crate::{call_library, string_constant};

pub(crate) fn patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: cf::BrOp| {
        let (targets, lists) = edges(c, op.op())?;
        llvm::br(c, targets[0], &lists[0]);
        c.erase_op(op.op());
        Ok(())
    });
    set.add_always(|c, op: cf::CondBrOp| {
        let (targets, lists) = edges(c, op.op())?;
        let (condition, weights) = (op.operand(c, 0), op.attr(c, "branch_weights"));
        let branch = llvm::cond_br(c, condition, targets[0], &lists[0], targets[1], &lists[1]);
        c.set_attr(branch.op(), "branch_weights", weights);
        c.erase_op(op.op());
        Ok(())
    });
    set.add_always(|c, op: cf::SwitchOp| {
        let (targets, lists) = edges(c, op.op())?;
        let (value, cases) = (op.operand(c, 0), op.attr(c, "case_values").and_then(|attr| attr.as_dense(c)));
        let value = c.converted(value);
        let cases = cases.map(|it| Attr::dense_from_bytes(c, it.ty.with_element(c, value.ty(c)), it.data.to_vec()));
        let lists: Vec<&[Value]> = lists.iter().map(|list| &list[..]).collect();
        llvm::switch(c, value, targets[0], lists[0], cases, &targets[1..], &lists[1..]);
        c.erase_op(op.op());
        Ok(())
    });
    set.add_fn("Assert", |ir, op: cf::AssertOp, _| check_can_branch(ir, op.op()), lower_assert);
}

/// The successors of a branch, and the converted values that it passes to each.
fn edges(c: &mut Converter, op: Op) -> Result<(Vec<Block>, Vec<Values>)> {
    let targets = op.successors(c).to_vec();
    targets.iter().try_for_each(|&target| c.convert_block(target))?;
    let ranges = op.cast::<BranchOp>(c).map(|branch| branch.forwarded_ranges(c)).unwrap_or_default();
    let operands = c.converted_operands(op);
    Ok((targets, ranges.into_iter().map(|range| operands[range].into()).collect()))
}

/// Declines an op whose lowering needs blocks of its own while it is still inside a structured op.
pub(crate) fn check_can_branch(ir: &Ir, op: Op) -> Result<(), Declined> {
    require(op.parent(ir).is_some_and(|parent| parent.is::<FunctionLikeOp>(ir)), "it is not directly in a function")
}

/// Appends a block to the region that the cursor is in.
pub(crate) fn new_block(b: &mut Builder, types: &[Type]) -> Block {
    let (region, loc) = (b.block().parent_region(b).expect("the cursor is in a region"), b.loc());
    b.new_block(region, types, loc)
}

/// Lowers the later assertions of the block too. Splitting it at the last one first moves each op only once.
fn lower_assert(c: &mut Converter, first: cf::AssertOp, (): ()) -> Result<()> {
    let ops = std::iter::successors(Some(first.op()), |op| op.next(c));
    let (asserts, mut before): (Vec<Op>, _) = (ops.filter(|op| op.is::<cf::AssertOp>(c)).collect(), c.block());
    let rests: Vec<Block> = asserts.iter().rev().map(|&op| c.split_block(Point::Before(op))).collect();
    for (op, rest) in asserts.into_iter().zip(rests.into_iter().rev()) {
        let (condition, message, loc) = (op.operand(c, 0), op.attr(c, "msg").and_then(|it| it.as_name(c)), op.loc(c));
        let b = &mut Builder::new(c, Point::End(before), loc);
        let failure = new_block(b, &[]);
        llvm::cond_br(b, condition, rest, &[], failure, &[]);
        b.move_to(Point::End(failure));
        let message = string_constant(b, message.map_or(&[], |text| text.bytes(b)));
        call_library(b, "puts", &[message], Some(Type::I32));
        // `abort` drops what is buffered, which includes the message.
        let all_streams = llvm::zero(b, llvm::ptr_type(b));
        call_library(b, "fflush", &[all_streams], Some(Type::I32));
        call_library(b, "abort", &[], None);
        llvm::unreachable(b);
        c.erase_op(op);
        before = rest;
    }
    Ok(())
}
