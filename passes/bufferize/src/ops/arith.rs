//! Constants, selects, and scalar ops that are applied to whole tensors.

use terrace_arith as arith;
use terrace_bufferization::always_casts;
use terrace_ir::prelude::*;
use terrace_memref as memref;

use super::{for_each_index, replace};
use crate::allocator::any_layout_type;
use crate::{Access, Allocator, Bufferizable, Origin, Part};

attach!(arith::ConstantOp: Bufferizable, arith::SelectOp: Bufferizable);
attach!(terrace_ub::PoisonOp: Bufferizable);

impl Bufferizable for terrace_ub::PoisonOp {
    fn origin(self, _: &Ir, _: usize) -> Origin {
        Origin::Undefined
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let ty = self.result_at(b, 0).ty(b);
        ensure!(b, self, ty.has_static_shape(b), "cannot be bufferized without a static shape");
        let buffer = allocator.allocate(b, ty, &[]);
        replace(b, *self, buffer)
    }
}

impl Bufferizable for arith::ConstantOp {
    fn origin(self, _: &Ir, _: usize) -> Origin {
        Origin::ReadOnly
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let ty = self.result(b).ty(b);
        ensure!(b, self, ty.has_static_shape(b), "cannot be bufferized without a static shape");
        let buffer = allocator.constant(b, *self, self.value(b), ty)?;
        replace(b, *self, buffer)
    }
}

impl Bufferizable for arith::SelectOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        if self.operand(ir, 0).ty(ir) == Type::I1 { Access::view(Part::Whole) } else { Access::READ }
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let [condition, yes, no] = [0, 1, 2].map(|position| self.operand(b, position));
        if condition.ty(b) != Type::I1 {
            return bufferize_elementwise(b, allocator, *self);
        }
        let ty = if yes.ty(b) == no.ty(b) { yes.ty(b) } else { any_layout_type(b, yes.ty(b)) };
        ensure!(b, self, always_casts(b, no.ty(b), ty), "chooses between buffers of different memory spaces");
        let [yes, no] = [yes, no].map(|buffer| memref::cast_if_needed(b, buffer, ty));
        let chosen = arith::select(b, condition, yes, no);
        replace(b, *self, chosen)
    }
}

/// Replaces an op with the trait `Elementwise` by loops that apply it to scalars and fill new buffers.
pub(crate) fn bufferize_elementwise(b: &mut Builder, allocator: &Allocator, op: Op) -> Result<()> {
    let mut state = OpState::of(b, op);
    let is_ranked = op.result_types(b).all(|ty| ty.is::<AnyRankedTensor>(b))
        && !op.operand_types(b).any(|ty| ty.is::<AnyUnrankedMemRef>(b));
    let model = state.operands.iter().copied().find(|operand| operand.ty(b).is_memref(b)).filter(|_| is_ranked);
    let model = model.ok_or_else(|| op.error(b, "can only be bufferized on ranked tensors"))?;
    let sizes = memref::sizes_of(b, model);
    let outputs: Vec<_> = state.types.iter().map(|&ty| allocator.allocate_sized(b, ty, &sizes)).collect();
    for_each_index(b, allocator, model, |b, indices| {
        for operand in &mut state.operands {
            if operand.ty(b).is_memref(b) {
                *operand = memref::load(b, *operand, indices);
            }
        }
        state.types.iter_mut().for_each(|ty| *ty = ty.element(b));
        for (element, &output) in b.create(state).results(b).iter().zip(&outputs) {
            memref::store(b, element, output, indices);
        }
    });
    b.replace_op(op, &outputs);
    Ok(())
}
