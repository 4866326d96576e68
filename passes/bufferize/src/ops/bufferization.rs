//! The ops through which a program says where its tensors live.

use foldhash::HashSet;
use terrace_bufferization::{AllocTensorOp, DeallocTensorOp, MaterializeInDestinationOp, ToBufferOp, ToTensorOp};
use terrace_ir::prelude::*;
use terrace_memref as memref;

use super::replace;
use crate::allocator::disown;
use crate::{Access, Allocator, Bufferizable, Needs, Origin, Part};

attach!(AllocTensorOp: Bufferizable, DeallocTensorOp: Bufferizable, MaterializeInDestinationOp: Bufferizable);
attach!(ToTensorOp: Bufferizable, ToBufferOp: Bufferizable);

impl Bufferizable for AllocTensorOp {
    fn origin(self, ir: &Ir, _: usize) -> Origin {
        if self.copy(ir).is_some() { Origin::Fresh } else { Origin::Undefined }
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (tensor, copied) = (self.result(b).ty(b), self.copy(b));
        let space = self.memory_space(b).or(copied.and_then(|source| source.ty(b).memory_space(b)));
        let ty =
            Type::new(b, TypeKind::MemRef { shape: tensor.shape(b), element: tensor.element(b), layout: None, space });
        let sizes = self.dynamic_sizes(b).to_vec();
        let buffer = match copied {
            Some(source) => allocator.duplicate_as(b, source, ty, true)?,
            None => allocator.allocate(b, ty, &sizes),
        };
        replace(b, *self, buffer)
    }
}

impl Bufferizable for DeallocTensorOp {
    fn access(self, _: &Ir, _: usize) -> Access {
        Access::SHAPE
    }

    /// Which tensors share the buffer is not the program's to know. Deallocation frees it after the last of them.
    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        b.erase_op(*self);
        Ok(())
    }
}

impl Bufferizable for MaterializeInDestinationOp {
    fn access(self, _: &Ir, operand: usize) -> Access {
        if operand == Self::SOURCE { Access::READ } else { Access::update(0, Needs::Nothing, Part::Whole) }
    }

    fn copied_operand(self, _: &Ir) -> Option<usize> {
        Some(Self::SOURCE)
    }

    fn bufferize(self, b: &mut Builder, _: &mut Allocator) -> Result<()> {
        let (source, dest) = (self.source(b), self.dest(b));
        if source != dest {
            memref::copy(b, source, dest);
        }
        b.replace_op(*self, &[dest][..self.results(b).len()]);
        Ok(())
    }
}

/// Whether the tensor can stay in the buffer that it is made of. Without `restrict`, something else may write there.
fn stays(ir: &Ir, op: ToTensorOp) -> bool {
    let ty = op.buffer(ir).ty(ir);
    op.restrict(ir) && (ty.strides(ir).is_some() || ty.is::<AnyUnrankedMemRef>(ir))
}

impl Bufferizable for ToTensorOp {
    fn origin(self, ir: &Ir, _: usize) -> Origin {
        match (stays(ir, self), self.writable(ir)) {
            (false, _) => Origin::Fresh,
            (true, true) => Origin::Borrowed,
            (true, false) => Origin::ReadOnly,
        }
    }

    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let buffer = if stays(b, self) { self.buffer(b) } else { allocator.duplicate(b, self.buffer(b), true)? };
        replace(b, *self, buffer)
    }
}

/// The most that a program does with a buffer.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Usage {
    Reads,
    Writes,
    /// It frees the buffer, or passes it to where it cannot be followed.
    Keeps,
}

/// Follows `buffer` through views and into the functions that it is passed to.
fn usage(ir: &Ir, buffer: Value) -> Usage {
    let (mut usage, mut pending, mut seen, mut effects) = (Usage::Reads, vec![buffer], HashSet::default(), Vec::new());
    while let Some(value) = pending.pop() {
        for Use { op, position } in value.uses(ir) {
            effects.clear();
            let is_known = op.own_effects(ir, &mut effects);
            let has = |kind| effects.contains(&Effect::new(kind, value));
            let found = if let Some(call) = op.cast::<CallOp>(ir) {
                let parameter = position.checked_sub(call.argument_operands(ir).start);
                let body = call.resolve(ir).and_then(|callee| callee.definition(ir));
                let inside = body.zip(parameter).and_then(|(body, parameter)| body.args(ir).get(parameter).copied());
                pending.extend(inside.filter(|&arg| seen.insert(arg)));
                if call.resolve(ir).is_none() {
                    Usage::Keeps
                } else if inside.is_some() {
                    Usage::Reads
                } else {
                    Usage::Writes
                }
            } else if op.is::<ViewLikeOp>(ir) {
                pending.push(op.result_at(ir, 0));
                Usage::Reads
            } else if op.is::<memref::DimOp>(ir) || op.is::<memref::RankOp>(ir) {
                Usage::Reads
            } else if !is_known || has(EffectKind::Free) || op.is::<ToTensorOp>(ir) {
                Usage::Keeps
            } else if has(EffectKind::Write) {
                Usage::Writes
            } else if has(EffectKind::Read) || op.is::<terrace_linalg::LinalgOp>(ir) {
                Usage::Reads
            } else {
                Usage::Keeps
            };
            usage = usage.max(found);
        }
    }
    usage
}

impl Bufferizable for ToBufferOp {
    fn access(self, ir: &Ir, _: usize) -> Access {
        match usage(ir, self.buffer(ir)) {
            Usage::Keeps => Access::READ,
            Usage::Writes if !self.read_only(ir) => Access::TAKE,
            _ => Access::EXPOSE,
        }
    }

    /// A buffer that the program may keep or free is a copy, which is then the program's own.
    fn bufferize(self, b: &mut Builder, allocator: &mut Allocator) -> Result<()> {
        let (source, ty) = (self.tensor(b), self.buffer(b).ty(b));
        if usage(b, self.buffer(b)) != Usage::Keeps {
            let buffer = allocator.conform(b, source, ty)?;
            return replace(b, *self, buffer);
        }
        let copy = allocator.duplicate_as(b, source, ty, true)?;
        disown(b, copy);
        replace(b, *self, copy)
    }
}
