//! `convert-scf-to-cf`: structured control flow becomes blocks and branches.
//!
//! Outer ops go first, so that an op's blocks always land in a region that may have several. Within a block the last op
//! goes first, so that splitting the block moves each op once.

use terrace_arith as arith;
use terrace_cf as cf;
use terrace_ir::prelude::*;
use terrace_scf as scf;

use crate::grids::{check_is_bufferized, forall_to_for, parallel_to_for};

/// Lowers the loops and conditionals of `scf` to the branches of `cf`. Parallel loops become sequential.
#[derive(Pass, Debug)]
#[pass(name = "convert-scf-to-cf")]
#[non_exhaustive]
pub struct ConvertScfToCf;

impl Run for ConvertScfToCf {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let is_structured = |op: &Op| op.belongs_to(ir, &scf::DIALECT) && !op.has(ir, Trait::Terminator);
        let mut pending: Vec<Op> =
            root.post_order(ir).into_iter().filter(|&op| op != root).filter(is_structured).collect();
        while let Some(op) = pending.pop() {
            check_takes_blocks(ir, op)?;
            lower(&mut Builder::before(ir, op), op, &mut pending)?;
        }
        Ok(())
    }
}

/// Refuses an op that stands in a region that has to stay one block.
fn check_takes_blocks(ir: &Ir, op: Op) -> Result<()> {
    let Some((region, parent)) = op.parent_region(ir).zip(op.parent(ir)) else { return Ok(()) };
    let def = parent.def(ir);
    let field = def.regions.get(region.position(ir)).or(def.regions.last());
    if def.traits.has(Trait::SingleBlock)
        || def.implicit_terminator.is_some()
        || field.is_some_and(|it| it.blocks.1 == 1)
    {
        let message =
            format!("cannot become branches inside '{}', whose region has to stay one block", parent.name(ir));
        return Err(op.error(ir, message).with_note(parent.loc(ir), "lower this op first"));
    }
    Ok(())
}

/// Lowers `op`, or turns it into loops that it adds to `pending`.
fn lower(b: &mut Builder, op: Op, pending: &mut Vec<Op>) -> Result<()> {
    if let Some(op) = op.cast(b) {
        lower_for(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_if(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_while(b, op);
    } else if let Some(op) = op.cast(b) {
        lower_index_switch(b, op);
    } else if let Some(op) = op.cast::<scf::ExecuteRegionOp>(b) {
        op.inline_blocks(b);
    } else if let Some(op) = op.cast::<scf::ParallelOp>(b) {
        pending.extend(parallel_to_for(b, op));
    } else if let Some(op) = op.cast::<scf::ForallOp>(b) {
        check_is_bufferized(b, op)?;
        pending.extend(forall_to_for(b, op));
    }
    Ok(())
}

/// The blocks before and after an op that is being lowered.
struct Gap {
    before: Block,
    /// It starts with the op.
    after: Block,
    region: Region,
}

impl Gap {
    fn open(b: &mut Builder, op: Op) -> Self {
        let before = Point::Before(op).block(b);
        let after = b.split_block(Point::Before(op));
        b.move_to(Point::End(before));
        Self { before, after, region: before.parent_region(b).expect("the op is in a region") }
    }

    /// Moves the one block of `region` into the gap.
    fn take(&self, b: &mut Builder, region: Region) -> Block {
        let block = region.block(b);
        b.move_block(block, self.region, Some(self.after));
        block
    }

    /// Moves the block of `region` into the gap, and has it branch to `dest` with what it yields.
    fn take_branching(&self, b: &mut Builder, region: Region, dest: Block) -> Block {
        let block = self.take(b, region);
        let yielded = take_terminator(b, block);
        b.at(Point::End(block), |b| cf::br(b, dest, &yielded));
        block
    }
}

/// Erases the terminator of `block`, and gives its operands.
fn take_terminator(b: &mut Builder, block: Block) -> Values {
    let terminator = block.last_op(b).expect("the block has a terminator");
    let operands = terminator.operands(b).into();
    b.erase_op(terminator);
    operands
}

/// Copies what `op` tells LLVM about its loop to the branch that closes the loop.
fn keep_loop_annotations(b: &mut Builder, op: Op, branch: Op) {
    let is_for_llvm = |attr: Attr| matches!(attr.kind(b), AttrKind::Dialect { def, .. } if def.dialect.name == "llvm");
    let mut entries = op.extra_attrs(b).as_dictionary(b).unwrap_or_default().to_vec();
    entries.retain(|&(_, attr)| is_for_llvm(attr));
    let annotations = Attr::dictionary(b, &entries);
    b.set_extra_attrs(branch, annotations);
}

fn lower_for(b: &mut Builder, op: scf::ForOp) {
    let (induction_var, results) = (op.induction_var(b), op.iter_args(b));
    let gap = Gap::open(b, *op);
    let header = gap.take(b, op.body(b));
    let start = Point::start(b, header);
    let body = b.split_block(start);

    let mut next = take_terminator(b, body);
    b.move_to(Point::End(body));
    next.insert(0, arith::addi(b, induction_var, op.step(b)));
    let back_edge = cf::br(b, header, &next);
    keep_loop_annotations(b, *op, *back_edge);

    let first = [&[op.lower_bound(b)], op.inits(b)].concat();
    b.at(Point::End(gap.before), |b| cf::br(b, header, &first));

    b.move_to(Point::End(header));
    let less = if op.unsigned(b) { arith::IntPredicate::Ult } else { arith::IntPredicate::Slt };
    let goes_on = arith::cmpi(b, less, induction_var, op.upper_bound(b));
    cf::cond_br(b, goes_on, body, &[], gap.after, &[]);
    b.replace_op(*op, &results);
}

fn lower_if(b: &mut Builder, op: scf::IfOp) {
    let (mut gap, types, loc) = (Gap::open(b, *op), op.result_types(b).collect::<Types>(), b.loc());
    if !types.is_empty() {
        let (join, rest) = (b.new_block(gap.region, &types, loc), gap.after);
        b.move_block(join, gap.region, Some(rest));
        b.at(Point::End(join), |b| cf::br(b, rest, &[]));
        gap.after = join;
    }
    let [then, otherwise] = [op.then_region(b), op.else_region(b)]
        .map(|region| if region.is_empty(b) { gap.after } else { gap.take_branching(b, region, gap.after) });
    cf::cond_br(b, op.condition(b), then, &[], otherwise, &[]);
    let results = Values::from(gap.after.args(b));
    b.replace_op(*op, &results);
}

fn lower_while(b: &mut Builder, op: scf::WhileOp) {
    let (after, yield_op, inits) = (op.after(b), op.yield_op(b), Values::from(op.inits(b)));
    let only_forwards = yield_op.prev(b).is_none() && yield_op.operands(b) == after.args(b);
    let gap = Gap::open(b, *op);
    let header = gap.take(b, op.before(b));
    cf::br(b, header, &inits);
    let body = if only_forwards { header } else { gap.take_branching(b, after, header) };
    let operands = take_terminator(b, header);
    let (condition, results) = (operands[0], &operands[1..]);
    b.at(Point::End(header), |b| cf::cond_br(b, condition, body, results, gap.after, &[]));
    if let Some(back_edge) = body.last_op(b) {
        keep_loop_annotations(b, *op, back_edge);
    }
    b.replace_op(*op, results);
}

fn lower_index_switch(b: &mut Builder, op: scf::IndexSwitchOp) {
    let (gap, loc) = (Gap::open(b, *op), b.loc());
    let types: Types = op.result_types(b).collect();
    let results: Values = types.into_iter().map(|ty| b.add_arg(gap.after, ty, loc)).collect();
    let mut cases = Vec::new();
    for (&value, region) in op.cases(b).iter().zip(op.case_regions(b).to_vec()) {
        cases.push((Attr::int(b, Type::I64, value), cf::Edge::new(gap.take_branching(b, region, gap.after), &[])));
    }
    let default = cf::Edge::new(gap.take_branching(b, op.default_region(b), gap.after), &[]);
    // All 64 bits are compared: cut to 32, an index could be taken for another case.
    let flag = arith::index_cast(b, op.index(b), Type::I64);
    cf::switch(b, flag, &default, &cases);
    b.replace_op(*op, &results);
}
