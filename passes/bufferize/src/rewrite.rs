//! Carries out a plan. Each tensor is replaced by its buffer where it is defined, so an op that is still to be
//! rewritten has buffers for operands and tensors for results.

use terrace_bufferization as bufferization;
use terrace_ir::indexing::kept;
use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_scf as scf;
use terrace_vector as vector;

use crate::allocator::{any_layout_type, dense_type};
use crate::analysis::{Plan, Replacement, Step, blocks_in_order, open_regions};
use crate::functions::Boundaries;
use crate::role::{Role, control_role};
use crate::{Allocator, ops};

pub(crate) struct Rewriter<'a> {
    pub(crate) plan: &'a Plan,
    pub(crate) boundaries: &'a Boundaries,
    pub(crate) allocator: &'a mut Allocator,
    /// The `bufferization.to_buffer` ops that have been made for tensors that stay.
    pub(crate) bridges: Vec<Op>,
}

/// Creates a copy of `op` with results of `types`, and moves the regions there.
pub(crate) fn rebuild(b: &mut Builder, op: Op, types: &[Type]) -> Op {
    let (mut state, point) = (OpState::of(b, op), b.point());
    state.types = types.into();
    state.regions = op.regions(b).to_vec().into_iter().map(|region| b.take_region(region)).collect();
    b.create_op(&state, point)
}

/// Bufferizes an op that accepts buffers as it is, and whose results are the operands at `inits` after the writing.
pub fn update_in_place(b: &mut Builder, op: Op, inits: std::ops::Range<usize>) {
    if !op.results(b).is_empty() {
        let buffers = op.operands(b)[inits].to_vec();
        rebuild(b, op, &[]);
        b.replace_op(op, &buffers);
    }
}

/// The place for what `op` needs built, which is in front of a parent that can hold nothing else.
fn point_before(ir: &Ir, op: Op) -> Point {
    let is_closed = |parent: &Op| parent.is::<vector::MaskOp>(ir) || parent.is::<scf::InParallelOp>(ir);
    Point::Before(op.parent(ir).filter(is_closed).unwrap_or(op))
}

/// Gives each of `values` that is a tensor the dense buffer type.
fn make_dense(ir: &mut Ir, values: Vec<Value>) {
    for value in values {
        if value.ty(ir).is_tensor(ir) {
            ir.set_type(value, dense_type(ir, value.ty(ir)));
        }
    }
}

impl Rewriter<'_> {
    pub(crate) fn function(mut self, ir: &mut Ir, function: FunctionLikeOp) -> Result<()> {
        let body = function.region_at(ir, 0);
        for (position, arg) in body.args(ir).to_vec().into_iter().enumerate() {
            self.bridge(ir, arg, self.boundaries.is_writable(ir, function, position));
        }
        self.region(ir, body)?;
        for bridge in self.bridges {
            if bridge.is_unused(ir) {
                ir.erase_op(bridge);
            }
        }
        Ok(())
    }

    /// Has the users of `value` use its buffer, if it is a tensor that stays one.
    fn bridge(&mut self, ir: &mut Ir, value: Value, writable: bool) {
        let point = match value.def(ir) {
            _ if !value.ty(ir).is_tensor(ir) || value.is_unused(ir) => return,
            ValueDef::Result(op, _) => Point::after(ir, op),
            _ => Point::start(ir, value.parent_block(ir).expect("an argument has a block")),
        };
        let (loc, ty) = (value.loc(ir), any_layout_type(ir, value.ty(ir)));
        let bridge = bufferization::ToBufferOp::build(&mut Builder::new(ir, point, loc), value, ty);
        bridge.set_read_only(ir, !writable);
        ir.replace_uses_if(value, bridge.buffer(ir), |_, operand| operand.op != *bridge);
        self.bridges.push(*bridge);
    }

    fn region(&mut self, ir: &mut Ir, region: Region) -> Result<()> {
        for block in blocks_in_order(ir, region) {
            if !block.is_entry(ir) {
                make_dense(ir, block.args(ir).to_vec());
            }
            for op in block.ops(ir).collect::<Vec<_>>() {
                match self.plan.steps.get(&op) {
                    Some(step) => self.op(&mut Builder::before(ir, op), op, step)?,
                    None => self.regions(ir, op)?,
                }
            }
        }
        Ok(())
    }

    fn regions(&mut self, ir: &mut Ir, op: Op) -> Result<()> {
        open_regions(ir, op).to_vec().into_iter().try_for_each(|region| self.region(ir, region))
    }

    fn op(&mut self, b: &mut Builder, op: Op, step: &Step) -> Result<()> {
        for &(position, how) in &step.replaced {
            let buffer = op.operand(b, position);
            let new = match how {
                Replacement::Operand(input) => op.operand(b, input),
                _ => b.at(point_before(b, op), |b| self.allocator.duplicate(b, buffer, how == Replacement::Copy))?,
            };
            b.set_operand(op, position, new);
        }
        if let Some(position) = step.redundant {
            let buffer = op.operand(b, position);
            b.replace_op(op, &[buffer][..op.results(b).len()]);
            return Ok(());
        }
        match step.role {
            Role::Own(own) => {
                self.regions(b, op)?;
                if op.parent(b).is_some_and(|parent| parent.is::<scf::InParallelOp>(b)) {
                    b.move_to(point_before(b, op));
                }
                own.bufferize(b, self.allocator)
            }
            Role::Elementwise => ops::bufferize_elementwise(b, self.allocator, op),
            Role::Call(call) => self.boundaries.rewrite_call(b, self.allocator, call, &step.tensors),
            Role::Return => self.return_(b, op, step),
            Role::Choice => self.choice(b, op),
            Role::Carrying(carrier) => self.carrying(b, carrier, step),
            Role::Passing => self.passing(b, op, step),
            Role::Exit => match op.parent(b).and_then(|parent| self.plan.steps.get(&parent)).map(|step| step.role) {
                Some(Role::Passing) => self.pass_dense(b, op, &step.tensors),
                _ => Ok(()),
            },
            Role::Foreign => self.foreign(b, op, step),
        }
    }

    /// Has `op` pass on dense buffers where it passed `tensors`.
    fn pass_dense(&self, b: &mut Builder, op: Op, tensors: &[(usize, Type)]) -> Result<()> {
        for &(position, ty) in tensors {
            let dense = self.allocator.conform(b, op.operand(b, position), dense_type(b, ty))?;
            b.set_operand(op, position, dense);
        }
        Ok(())
    }

    fn passing(&mut self, b: &mut Builder, op: Op, step: &Step) -> Result<()> {
        self.pass_dense(b, op, &step.tensors)?;
        let args = op.regions(b).iter().flat_map(|region| region.args(b).iter().copied());
        let received = args.chain(op.results(b)).collect();
        make_dense(b, received);
        self.regions(b, op)
    }

    fn return_(&self, b: &mut Builder, op: Op, step: &Step) -> Result<()> {
        let ties = self.boundaries.ties(op.parent(b).expect("a return is in a function"), op.operands(b).len());
        let mut values = op.operands(b).to_vec();
        for &(position, ty) in step.tensors.iter().filter(|&&(position, _)| ties[position].is_none()) {
            values[position] = self.allocator.conform(b, values[position], self.boundaries.result_type(b, ty))?;
        }
        let tied: Vec<_> = ties.iter().map(Option::is_some).collect();
        b.set_operands(op, &kept(&values, &tied));
        Ok(())
    }

    fn choice(&mut self, b: &mut Builder, op: Op) -> Result<()> {
        self.regions(b, op)?;
        let ends = op.regions(b).iter().flat_map(|region| region.blocks(b)).filter_map(|block| block.last_op(b));
        let exits: Vec<_> = ends.filter_map(|end| Some((end, end.returned_range(b)?.start))).collect();
        if op.is::<vector::MaskOp>(b) {
            // It may only yield the results of the op that it masks, and a write to a buffer has none.
            let buffers = exits[0].0.operands(b).to_vec();
            b.set_operands(exits[0].0, &[]);
            rebuild(b, op, &[]);
            b.replace_op(op, &buffers);
            return Ok(());
        }
        for (index, result) in op.results(b).iter().enumerate() {
            if !result.ty(b).is_tensor(b) {
                continue;
            }
            let mut types = exits.iter().map(|&(end, first)| end.operand(b, first + index).ty(b));
            let first = types.next().unwrap_or(dense_type(b, result.ty(b)));
            let ty = if types.all(|ty| ty == first) { first } else { any_layout_type(b, first) };
            for &(end, first) in &exits {
                let buffer = end.operand(b, first + index);
                ensure!(
                    b,
                    op,
                    bufferization::always_casts(b, buffer.ty(b), ty),
                    "yields buffers of different memory spaces"
                );
                let buffer = b.at(Point::Before(end), |b| memref::cast_if_needed(b, buffer, ty));
                b.set_operand(end, first + index, buffer);
            }
            b.set_type(result, ty);
        }
        Ok(())
    }

    /// A tensor that stays in the buffer of its init is no longer carried. The others are carried as dense buffers.
    fn carrying(&mut self, b: &mut Builder, op: LoopLikeOp, step: &Step) -> Result<()> {
        let (args, results, inits) = (op.iter_args(b), op.results(b), op.init_operands(b));
        let (block, mut tied) = (op.region_at(b, 0).block(b), vec![false; args.len()]);
        for &index in &step.tied {
            let init = op.operand(b, inits.start + index);
            b.replace_all_uses(args[index], init);
            b.replace_all_uses(results.at(index), init);
            tied[index] = true;
        }
        let carried: Vec<_> =
            step.tensors.iter().copied().filter(|(position, _)| !tied[position - inits.start]).collect();
        self.pass_dense(b, *op, &carried)?;
        make_dense(b, args.iter().copied().chain(results).collect());
        self.regions(b, *op)?;

        let end = block.last_op(b).expect("the body has a terminator");
        if let Some(yielded) = end.returned_range(b) {
            let carried: Vec<_> =
                carried.iter().map(|&(position, ty)| (position - inits.start + yielded.start, ty)).collect();
            self.pass_dense(&mut Builder::before(b, end), end, &carried)?;
            b.retain_operands(end, |position| !yielded.contains(&position) || !tied[position - yielded.start]);
        }
        if !step.tied.is_empty() {
            b.retain_operands(*op, |position| !inits.contains(&position) || !tied[position - inits.start]);
            let first = block.args(b).len() - args.len();
            b.erase_args(block, |position| position >= first && tied[position - first]);
            let old = kept(&results.to_vec(), &tied);
            let new = rebuild(b, *op, &old.iter().map(|result| result.ty(b)).collect::<Vec<_>>());
            old.into_iter().zip(new.results(b)).for_each(|(old, new)| b.replace_all_uses(old, new));
            b.erase_op(*op);
        }
        Ok(())
    }

    fn foreign(&mut self, b: &mut Builder, op: Op, step: &Step) -> Result<()> {
        debug_assert!(control_role(b, op).is_none());
        for &(position, ty) in &step.tensors {
            let buffer = op.operand(b, position);
            let unchanged = buffer.defined_by::<bufferization::ToBufferOp>(b).filter(|bridge| bridge.read_only(b));
            let tensor =
                unchanged.map(|bridge| bridge.tensor(b)).unwrap_or_else(|| bufferization::to_tensor(b, buffer, ty));
            b.set_operand(op, position, tensor);
        }
        let args = open_regions(b, op).iter().flat_map(|region| region.args(b).iter().copied());
        let defined: Vec<_> = args.chain(op.results(b)).collect();
        defined.into_iter().for_each(|value| self.bridge(b, value, false));
        self.regions(b, op)
    }
}
