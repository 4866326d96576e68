//! A filled tensor has the same element everywhere, so moving its elements about gives a filled tensor.

use terrace_ir::prelude::*;
use terrace_tensor as tensor;

use super::replace_with;
use crate::{BroadcastOp, CopyOp, FillOp, PackOp, TransposeOp};

pub(super) fn add(set: &mut PatternSet) {
    set.add_fn("extract from a fill", filled_source::<tensor::ExtractOp>, |b, op, fill| {
        let value = fill.value(b);
        b.replace_op(*op, &[value]);
        Ok(())
    });
    set.add_fn("expand a fill", filled_source::<tensor::ExpandShapeOp>, fill_after);
    set.add_fn("collapse a fill", filled_source::<tensor::CollapseShapeOp>, fill_after);
    set.add_fn("concatenate fills", concatenated_fills, fill_after);
    set.add_fn("pad a fill", padded_fill, |b, pad: tensor::PadOp, value| {
        let shape = pad.result(b).ty(b).shape(b);
        let sizes: Vec<_> = shape.iter().map(|&size| IndexValue::Static(size)).collect();
        let element = value.ty(b);
        let empty = tensor::empty(b, &sizes, element);
        replace_with_fill(b, *pad, value, empty)
    });
    set.add_fn("transpose a fill", filled_source::<TransposeOp>, fill_init);
    set.add_fn("broadcast a fill", filled_source::<BroadcastOp>, fill_init);
    set.add_fn("copy a fill", filled_source::<CopyOp>, fill_init);
    set.add_fn("pack a fill", packed_fill, fill_init);
    set.add_fn(
        "copy over a fill",
        |ir, copy: CopyOp| filled(ir, copy.operand(ir, 1)),
        |b, copy, fill| {
            let init = fill.init(b);
            b.set_operand(*copy, 1, init);
            Ok(())
        },
    );
}

fn filled(ir: &Ir, value: Value) -> Result<FillOp, Declined> {
    value.defined_by(ir).ok_or(Declined("the tensor is no fill"))
}

/// The fill that is the first operand of `op`, unless `op` converts its elements.
fn filled_source<T: OpView>(ir: &Ir, op: T) -> Result<FillOp, Declined> {
    let fill = filled(ir, op.op().operand(ir, 0))?;
    let element = fill.value(ir).ty(ir);
    let keeps_type = |ty: Type| ty == element || ty.element(ir) == element;
    require(op.op().result_types(ir).all(keeps_type), "the elements are converted")?;
    Ok(fill)
}

fn same_value(ir: &Ir, a: Value, b: Value) -> bool {
    a == b || a.constant(ir).is_some_and(|constant| b.constant(ir) == Some(constant))
}

fn concatenated_fills(ir: &Ir, concat: tensor::ConcatOp) -> Result<FillOp, Declined> {
    let first = filled_source(ir, concat)?;
    for &input in concat.inputs(ir) {
        require(same_value(ir, filled(ir, input)?.value(ir), first.value(ir)), "the values differ")?;
    }
    Ok(first)
}

fn padded_fill(ir: &Ir, pad: tensor::PadOp) -> Result<Value, Declined> {
    let (value, ty) = (filled_source(ir, pad)?.value(ir), pad.result(ir).ty(ir));
    require(ty.has_static_shape(ir) && ty == Type::tensor(ir, ty.shape(ir), value.ty(ir)), "the result is not plain")?;
    require(pad.uniform_value(ir).is_some_and(|padding| same_value(ir, padding, value)), "the padding differs")?;
    Ok(value)
}

fn packed_fill(ir: &Ir, pack: PackOp) -> Result<FillOp, Declined> {
    let fill = filled_source(ir, pack)?;
    require(pack.padding_value(ir).is_none_or(|it| same_value(ir, it, fill.value(ir))), "the padding differs")?;
    Ok(fill)
}

/// Has `op` work on the inits of the fills among its operands, and fills its result.
fn fill_after(b: &mut Builder, op: impl OpView, fill: FillOp) -> Result<()> {
    let mut unfilled = Mapping::default();
    for &operand in op.op().operands(b) {
        if let Ok(fill) = filled(b, operand) {
            unfilled.insert(operand, fill.init(b));
        }
    }
    let (value, init) = (fill.value(b), b.copy(op.op(), &mut unfilled).result_at(b, 0));
    replace_with_fill(b, op.op(), value, init)
}

/// Fills the second operand of `op` instead.
fn fill_init(b: &mut Builder, op: impl OpView, fill: FillOp) -> Result<()> {
    let (value, init) = (fill.value(b), op.op().operand(b, 1));
    replace_with_fill(b, op.op(), value, init)
}

fn replace_with_fill(b: &mut Builder, op: Op, value: Value, init: Value) -> Result<()> {
    let filled = crate::fill(b, value, init).result_at(b, 0);
    replace_with(b, op, filled)
}
