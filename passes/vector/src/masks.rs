//! Turns masks into comparisons, and takes ops out from under `vector.mask`.

use terrace_arith::{self as arith, IntPredicate};
use terrace_ir::prelude::*;
use terrace_vector::{
    self as vector, ConstantMaskOp, CreateMaskOp, GatherOp, MaskOp, MaskableOp, StepOp, TransferReadOp,
    TransferWriteOp, positions,
};

use crate::contraction::Accumulation;
use crate::rows::{check_size, from_rows, row_type};

pub(crate) fn add_unmasking(set: &mut PatternSet) {
    set.add_fn("Unmask", |_, _| Ok(()), |b, op, ()| unmask(b, op));
}

pub(crate) fn add_patterns(set: &mut PatternSet) {
    set.add_fn("CreateMask", |_, _| Ok(()), |b, op: CreateMaskOp, ()| replace(b, *op, |b| create_mask(b, op)));
    set.add_fn("ConstantMask", |_, _| Ok(()), |b, op: ConstantMaskOp, ()| replace(b, *op, |b| constant_mask(b, op)));
    set.add_fn("Step", |_, _| Ok(()), |b, op: StepOp, ()| replace(b, *op, |b| steps(b, op.result(b).ty(b))));
}

fn replace(b: &mut Builder, op: Op, build: impl FnOnce(&mut Builder) -> Value) -> Result<()> {
    check_size(b, op)?;
    let value = build(b);
    b.replace_op(op, &[value]);
    Ok(())
}

/// The constant `0, 1, 2, ...` of a row type.
fn steps(b: &mut Builder, ty: Type) -> Value {
    let numbers = (0..ty.element_count(b).unwrap_or(1)).map(|number| Attr::int(b, ty.element(b), number));
    let numbers = Attr::dense(b, ty, numbers);
    arith::constant(b, numbers)
}

fn constant_mask(b: &mut Builder, op: ConstantMaskOp) -> Value {
    let (ty, sizes) = (op.result(b).ty(b), op.mask_dim_sizes(b));
    let on = |position: Vec<i64>| position.iter().chain(&[0]).zip(sizes).all(|(index, size)| index < size);
    arith::constant(b, Attr::dense(b, ty, positions(ty.shape(b)).map(on).map(Attr::bool)))
}

fn create_mask(b: &mut Builder, op: CreateMaskOp) -> Value {
    let (ty, sizes) = (op.result(b).ty(b), op.sizes(b).to_vec());
    let lanes = row_type(b, ty).with_element(b, Type::I32);
    // Clamped first, so that comparing in narrow lanes is right for any size.
    let count = arith::maxsi(b, sizes[sizes.len() - 1], 0);
    let count = arith::minsi(b, count, lanes.element_count(b).unwrap_or(1));
    let count = arith::index_cast(b, count, Type::I32);
    from_rows(b, ty, |b, outer| {
        let count = outer.iter().zip(&sizes).fold(count, |count, (&index, &size)| {
            let inside = arith::cmpi(b, IntPredicate::Sgt, size, index);
            arith::select(b, inside, count, 0)
        });
        let (steps, counts) = (steps(b, lanes), vector::broadcast(b, count, lanes));
        arith::cmpi(b, IntPredicate::Slt, steps, counts)
    })
}

fn unmask(b: &mut Builder, op: MaskOp) -> Result<()> {
    let (mask, mut values) = (op.mask(b), op.yielded(b).to_vec());
    let masked = op.masked_op(b).and_then(|masked| masked.cast::<MaskableOp>(b));
    if let Some((masked, accumulation)) = masked.and_then(|masked| Some((masked, Accumulation::of(b, masked)?))) {
        values = vec![accumulation.unroll(b, *masked, Some(mask))?];
    } else if let Some(masked) = masked {
        let field = match () {
            () if masked.is::<TransferReadOp>(b) => TransferReadOp::MASK,
            () if masked.is::<TransferWriteOp>(b) => TransferWriteOp::MASK,
            () if masked.is::<GatherOp>(b) => GatherOp::MASK,
            () => return Err(masked.error(b, "cannot be lowered under a mask")),
        };
        let own = masked.operand_group(b, field).first().copied();
        let both = own.map_or(mask, |own| arith::andi(b, own, mask));
        b.set_operand_group(*masked, field, &[both]);
        b.move_op(*masked, Point::Before(*op));
    }
    if let Some(passthru) = op.passthru(b) {
        let on =
            masked.and_then(|masked| masked.cast(b)).map_or(mask, |read| crate::transfer::lane_mask(b, read, mask));
        values[0] = arith::select(b, on, values[0], passthru);
    }
    b.replace_op(*op, &values);
    Ok(())
}
