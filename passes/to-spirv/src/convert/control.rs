//! `scf` and `cf`. Structured ops stay structured, as selections and loops.

use terrace_cf as cf;
use terrace_ir::def::OpDef;
use terrace_ir::prelude::*;
use terrace_scf as scf;
use terrace_spirv::spec::Op as Opcode;
use terrace_spirv::{self as spirv, BranchConditionalOp, LoopOp, SelectionOp, SwitchOp};

use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_always(for_loop).add_always(while_loop).add_always(branch).add_always(switch);
    set.add_fn("Inline", |ir, op: scf::ExecuteRegionOp, _| only_block(ir, *op), |c, op, block| inline(c, *op, block));
    let find = |ir: &Ir, op: terrace_memref::AllocaScopeOp, _: &_| only_block(ir, *op);
    set.add_fn("Inline", find, |c, op, block| inline(c, *op, block));
    jumps(set);
    // Vulkan has no way to stop a kernel.
    super::erase::<cf::AssertOp>(set);
}

fn only_block(ir: &Ir, op: Op) -> Result<Block, Declined> {
    Ok(op.region_at(ir, 0).single_block(ir).ok_or("it has several blocks")?)
}

fn inline(c: &mut Converter, op: Op, block: Block) -> Result<()> {
    let values = c.copy_body(block, &[]);
    c.replace_op(op, &values);
    Ok(())
}

/// The body of a selection or a loop, to which blocks are added in their order.
struct Construct(Region);

impl Construct {
    fn block(&self, c: &mut Converter, types: &[Type]) -> Block {
        let loc = c.loc();
        c.new_block(self.0, types, loc)
    }

    /// Adds the block of `region`, and gives it with what its terminator passed on, which is erased.
    fn adopt(&self, c: &mut Converter, region: Region) -> Result<(Block, Values)> {
        let block = region.block(c);
        c.move_block(block, self.0, None);
        c.convert_block(block)?;
        let terminator = block.terminator(c).expect("the op has been verified");
        let passed = c.converted_operands(terminator);
        c.erase_op(terminator);
        Ok((block, passed))
    }

    /// Ends the `merge` block, and replaces `op` by a construct of the kind `def` that gives `results`.
    fn finish(self, c: &mut Converter, op: Op, def: &'static OpDef, merge: Block, results: &[Value]) -> Result<()> {
        c.at(Point::End(merge), |b| spirv::merge(b, results));
        let mut state = OpState::new(def, c.loc());
        match def == LoopOp::DEF {
            true => state.set(c, LoopOp::LOOP_CONTROL, 0),
            false => state.set(c, SelectionOp::SELECTION_CONTROL, 0),
        }
        state.types = types_of(c, results);
        state.regions.push(self.0);
        let values = c.create(state).results(c).to_vec();
        c.replace_op_flat(op, &values)
    }
}

fn types_of(ir: &Ir, values: &[Value]) -> Types {
    values.iter().map(|value| value.ty(ir)).collect()
}

fn jump(c: &mut Converter, from: Block, to: Block, passed: &[Value]) {
    c.at(Point::End(from), |b| spirv::branch(b, to, passed));
}

/// Refuses to carry a memref, since a variable pointer is beyond most devices.
fn check_carried(ir: &Ir, op: Op) -> Result<()> {
    let carries = op.operand_types(ir).chain(op.result_types(ir)).any(|ty| ty.is_memref(ir));
    ensure!(ir, op, !carries, "cannot carry a memref in SPIR-V; `spirv-flatten-memrefs` resolves it");
    Ok(())
}

fn for_loop(c: &mut Converter, op: scf::ForOp) -> Result<()> {
    check_carried(c, *op)?;
    let mut inits = c.converted_operands(*op);
    let (upper, step) = (inits.remove(1), inits.remove(1));
    ensure!(c, op, step.ty(c) != Type::I1, "cannot count in `i1` in SPIR-V");
    let (construct, types) = (Construct(c.empty_region()), types_of(c, &inits));
    let (entry, header) = (construct.block(c, &[]), construct.block(c, &types));
    let (body, yielded) = construct.adopt(c, op.body(c))?;
    let (latch, merge, carried) = (construct.block(c, &[]), construct.block(c, &[]), header.args(c).to_vec());
    let below = if op.unsigned(c) { Opcode::ULessThan } else { Opcode::SLessThan };
    jump(c, entry, header, &inits);
    c.at(Point::End(header), |b| {
        let goes_on = emit::test(b, below, &[carried[0], upper]);
        BranchConditionalOp::with_edges(b, goes_on, [(body, &[]), (merge, &[])]);
    });
    jump(c, body, latch, &[]);
    c.at(Point::End(latch), |b| {
        let next = emit::binary(b, Opcode::IAdd, carried[0], step);
        spirv::branch(b, header, &[&[next], &yielded[..]].concat());
    });
    bind_args(c, body, &carried);
    construct.finish(c, *op, LoopOp::DEF, merge, &carried[1..])
}

/// Replaces the arguments of `block` by `values`.
fn bind_args(ir: &mut Ir, block: Block, values: &[Value]) {
    for (arg, &value) in block.args(ir).to_vec().into_iter().zip(values) {
        ir.replace_all_uses(arg, value);
    }
    ir.erase_args(block, |_| true);
}

fn while_loop(c: &mut Converter, op: scf::WhileOp) -> Result<()> {
    check_carried(c, *op)?;
    let (inits, construct) = (c.converted_operands(*op), Construct(c.empty_region()));
    let entry = construct.block(c, &[]);
    let (header, decided) = construct.adopt(c, op.before(c))?;
    let (body, yielded) = construct.adopt(c, op.after(c))?;
    let (latch, merge) = (construct.block(c, &[]), construct.block(c, &[]));
    jump(c, entry, header, &inits);
    c.at(Point::End(header), |b| BranchConditionalOp::with_edges(b, decided[0], [(body, &[]), (merge, &[])]));
    jump(c, body, latch, &[]);
    jump(c, latch, header, &yielded);
    bind_args(c, body, &decided[1..]);
    construct.finish(c, *op, LoopOp::DEF, merge, &decided[1..])
}

/// Replaces `op` by a selection with an arm for each of its regions, among which `choose` branches. An empty region
/// stands for the merge block.
fn selection(c: &mut Converter, op: Op, choose: &dyn Fn(&mut Builder, &[Block])) -> Result<()> {
    check_carried(c, op)?;
    let construct = Construct(c.empty_region());
    let (header, mut arms) = (construct.block(c, &[]), Vec::new());
    for region in op.regions(c).to_vec() {
        arms.push((!region.is_empty(c)).then(|| construct.adopt(c, region)).transpose()?);
    }
    let types = arms[0].as_ref().map_or(Types::new(), |arm| types_of(c, &arm.1));
    let merge = construct.block(c, &types);
    arms.iter().flatten().for_each(|(arm, yielded)| jump(c, *arm, merge, yielded));
    let targets: Vec<Block> = arms.iter().map(|arm| arm.as_ref().map_or(merge, |arm| arm.0)).collect();
    c.at(Point::End(header), |b| choose(b, &targets));
    let results = merge.args(c).to_vec();
    construct.finish(c, op, SelectionOp::DEF, merge, &results)
}

fn branch(c: &mut Converter, op: scf::IfOp) -> Result<()> {
    let condition = op.condition(c);
    selection(c, *op, &|b, arms| _ = BranchConditionalOp::with_edges(b, condition, [(arms[0], &[]), (arms[1], &[])]))
}

fn switch(c: &mut Converter, op: scf::IndexSwitchOp) -> Result<()> {
    let selector = c.converted(op.index(c));
    let case = |&case: &i64| super::arith::converted_number(c, *op, Attr::index(c, case), selector.ty(c));
    let cases = op.cases(c).iter().map(case).collect::<Result<Vec<_>>>()?;
    selection(c, *op, &|b, arms| {
        SwitchOp::with_edges(b, selector, &cases, &arms.iter().map(|&arm| (arm, Vec::new())).collect::<Vec<_>>());
    })
}

/// Plain branches, which only OpenCL takes as they are.
fn jumps(set: &mut ConversionSet) {
    fn convert(c: &mut Converter, op: Op) -> Result<()> {
        let ranges = op.cast::<BranchOp>(c).expect("it is a branch").forwarded_ranges(c);
        let mut edges = Vec::new();
        for (block, range) in op.successors(c).to_vec().into_iter().zip(ranges) {
            c.convert_block(block)?;
            edges.push((block, c.converted_all(op.operands(c)[range].to_vec()).to_vec()));
        }
        if let Some(switch) = op.cast::<cf::SwitchOp>(c) {
            let (selector, values) = (switch.flag(c), switch.case_values(c).and_then(|it| it.as_dense(c)));
            ensure!(c, op, selector.ty(c) != Type::I1, "cannot choose by an `i1` in SPIR-V");
            let cases: Vec<Attr> = values.iter().flat_map(|it| (0..it.count(c)).map(|at| it.element(c, at))).collect();
            SwitchOp::with_edges(c, selector, &cases, &edges);
        } else if let [yes, no] = &edges[..] {
            let condition = op.operand(c, 0);
            BranchConditionalOp::with_edges(c, condition, [(yes.0, &yes.1), (no.0, &no.1)]);
        } else {
            spirv::branch(c, edges[0].0, &edges[0].1);
        }
        c.erase_op(op);
        Ok(())
    }
    set.add_always(|c, op: cf::BrOp| convert(c, *op));
    set.add_always(|c, op: cf::CondBrOp| convert(c, *op));
    set.add_always(|c, op: cf::SwitchOp| convert(c, *op));
}
