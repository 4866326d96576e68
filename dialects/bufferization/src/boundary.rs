//! Going from a buffer to a tensor and back.

use terrace_ir::prelude::*;
use terrace_memref as memref;
use terrace_tensor as tensor;

/// Gives what a buffer holds, as a tensor.
#[derive(Op)]
#[op(name = "bufferization.to_tensor", verify = verify_counterparts, fold, canonicalize = to_tensor_patterns)]
#[op(
    format = "$buffer (`restrict` $restrict^)? (`writable` $writable^)? attr-dict `:` type($buffer) `to` type($result)"
)]
pub struct ToTensor {
    #[effects(read)]
    buffer: Operand<AnyRankedOrUnrankedMemRef>,
    /// Whether the program promises that no other tensor is made of this memory.
    restrict: Flag,
    /// Whether bufferization may write to the buffer.
    writable: Flag,
    result: Output<AnyTensor>,
}

/// Gives a buffer that holds a tensor.
#[derive(Op)]
#[op(name = "bufferization.to_buffer", traits(Pure), verify = verify_counterparts, canonicalize = to_buffer_patterns)]
#[op(format = "$tensor (`read_only` $read_only^)? attr-dict `:` type($tensor) `to` type($buffer)")]
pub struct ToBuffer {
    tensor: Operand<AnyTensor>,
    /// Whether the program promises not to write to the buffer.
    read_only: Flag,
    buffer: Output<AnyRankedOrUnrankedMemRef>,
}

fn verify_counterparts(ir: &Ir, op: Op) -> Result<()> {
    let (from, to) = (op.operand(ir, 0).ty(ir), op.result_at(ir, 0).ty(ir));
    let fits = from.ranked_shape(ir) == to.ranked_shape(ir) && from.element(ir) == to.element(ir);
    ensure!(ir, op, fits, "expects one shape and element type, found `{}` and `{}`", from.display(ir), to.display(ir));
    Ok(())
}

impl Fold for ToTensorOp {
    /// With an op in between, the buffer might have been written.
    fn fold(self, ir: &Ir, _: &[Option<Attr>]) -> Option<Folded> {
        let inverse = self.buffer(ir).defined_by::<ToBufferOp>(ir)?;
        (self.prev(ir) == Some(*inverse)).then(|| inverse.tensor(ir).into())
    }
}

fn to_tensor_patterns(set: &mut PatternSet) {
    let find = |ir: &Ir, dim: tensor::DimOp| {
        dim.source(ir).defined_by::<ToTensorOp>(ir).ok_or(Declined("the tensor is not made of a buffer"))
    };
    set.add_fn("size of a buffer's tensor", find, |b, dim: tensor::DimOp, source: ToTensorOp| {
        let size = memref::dim(b, source.buffer(b), dim.index(b));
        b.replace_op(*dim, &[size]);
        Ok(())
    });
}

fn to_buffer_patterns(set: &mut PatternSet) {
    let find_inverse = |ir: &Ir, op: ToBufferOp| {
        let buffer = op.tensor(ir).defined_by::<ToTensorOp>(ir).ok_or("the tensor is not made of a buffer")?.buffer(ir);
        require(always_casts(ir, buffer.ty(ir), op.buffer(ir).ty(ir)), "the layouts may differ").map(|()| buffer)
    };
    set.add_fn("buffer of a buffer's tensor", find_inverse, |b, op: ToBufferOp, buffer| {
        let buffer = memref::cast_if_needed(b, buffer, op.buffer(b).ty(b));
        b.replace_op(*op, &[buffer]);
        Ok(())
    });
    let find_read_only = |ir: &Ir, buffer: Value| {
        let source = buffer.defined_by::<ToBufferOp>(ir).ok_or("the buffer is not made of a tensor")?;
        require(source.read_only(ir), "the buffer may be written").map(|()| source.tensor(ir))
    };
    let find_load = move |ir: &Ir, load: memref::LoadOp| find_read_only(ir, load.memref(ir));
    set.add_fn("load from a tensor's buffer", find_load, |b, load: memref::LoadOp, source| {
        let indices = load.indices(b).to_vec();
        let element = tensor::extract(b, source, &indices);
        b.replace_op(*load, &[element]);
        Ok(())
    });
}

/// Whether every buffer of type `from` is also one of type `to`, given that its sizes fit.
pub fn always_casts(ctx: &Context, from: Type, to: Type) -> bool {
    let layout_follows = || {
        let (a, b) = (from.strides(ctx)?, to.strides(ctx)?);
        let follows = |(&a, &b): (&i64, &i64)| a == b || b == DYNAMIC;
        // A `?` in the strides of the identity layout is not free: it is the product of the sizes after it.
        let is_dense = to.layout(ctx).is_some() || !b.strides.contains(&DYNAMIC);
        Some(is_dense && a.strides.iter().zip(&b.strides).all(follows) && follows((&a.offset, &b.offset)))
    };
    let keeps_layout = to.ranked_shape(ctx).is_none()
        || from.ranked_shape(ctx).is_some() && from.layout(ctx) == to.layout(ctx)
        || layout_follows() == Some(true);
    from == to || keeps_layout && memref::can_cast(ctx, from, to)
}
