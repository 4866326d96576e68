//! Folds of integer, boolean and composite instructions. Floats are left to the driver, whose rounding may differ.

use terrace_ir::numeric::{Int, Signedness};
use terrace_ir::prelude::*;

use super::views::InstructionOp;
use crate::spec::Op as Opcode;
use crate::{SpecConstantOperationOp, UndefinedAttr};

pub(super) fn fold(ir: &Ir, op: Op, constants: &[Option<Attr>]) -> Option<Folded> {
    // A decoration such as `NonUniform` would be lost, and a wrapped op must stay where it is.
    if op.extra_attrs(ir) != Attr::EMPTY_DICTIONARY || op.parent(ir)?.is::<SpecConstantOperationOp>(ir) {
        return None;
    }
    let (opcode, ty) = (op.cast::<InstructionOp>(ir)?.opcode(), op.result_types(ir).next()?);
    let operands = op.operands(ir);
    let same = |value: Value| (value.ty(ir) == ty).then_some(Folded::Value(value));
    match opcode {
        Opcode::CopyObject => same(operands[0]),
        Opcode::Select if operands[1] == operands[2] => same(operands[1]),
        Opcode::Select => same(operands[if constants[0]?.unsplat(ir).as_bool()? { 1 } else { 2 }]),
        Opcode::CompositeExtract => extract(ir, op, constants[0], ty),
        Opcode::Bitcast if operands[0].ty(ir) == ty => same(operands[0]),
        _ => on_constants(ir, opcode, constants, ty).map(Folded::Attr).or_else(|| {
            let (position, _) = constants.iter().enumerate().find(|&(at, it)| is_neutral(ir, opcode, at, *it))?;
            same(operands[1 - position])
        }),
    }
}

/// Whether `constant`, as the operand at `position`, makes the result equal to the other operand.
fn is_neutral(ctx: &Context, opcode: Opcode, position: usize, constant: Option<Attr>) -> bool {
    use Opcode::*;
    let Some(value) = constant.and_then(|constant| constant.unsplat(ctx).as_int(ctx)) else { return false };
    match opcode {
        IAdd | BitwiseOr | BitwiseXor | LogicalOr | LogicalNotEqual => value.is_zero(),
        ISub | ShiftLeftLogical | ShiftRightLogical | ShiftRightArithmetic => position == 1 && value.is_zero(),
        IMul => value.is_one(),
        UDiv | SDiv => position == 1 && value.is_one(),
        BitwiseAnd | LogicalAnd | LogicalEqual => value.is_all_ones(),
        _ => false,
    }
}

fn on_constants(ctx: &Context, opcode: Opcode, constants: &[Option<Attr>], ty: Type) -> Option<Attr> {
    let element = |constant: Option<Attr>, position: usize| match constant?.as_dense(ctx) {
        Some(dense) if dense.ty.element_count(ctx) == ty.ranked_shape(ctx)?.first().copied() => {
            dense.element(ctx, position).as_int(ctx)
        }
        Some(_) => None,
        None => constant.filter(|_| !ty.is_vector(ctx))?.as_int(ctx),
    };
    let scalar = ty.element(ctx);
    let width = scalar.int_width(ctx)?;
    let at = |position: usize| {
        let value = match *constants {
            [a] => unary(opcode, &element(a, position)?, width)?,
            [a, b] => binary(opcode, &element(a, position)?, &element(b, position)?)?,
            _ => return None,
        };
        (value.width() == width).then(|| Attr::from_int(ctx, scalar, &value))
    };
    if !ty.is_vector(ctx) {
        return at(0);
    }
    let elements: Vec<Attr> = (0..ty.element_count(ctx)? as usize).map(at).collect::<Option<_>>()?;
    Some(Attr::dense(ctx, ty, elements))
}

fn unary(opcode: Opcode, a: &Int, width: u32) -> Option<Int> {
    match opcode {
        Opcode::Not | Opcode::LogicalNot => Some(a.not()),
        Opcode::SNegate => Some(a.neg()),
        Opcode::Bitcast => Some(a.clone()),
        Opcode::SConvert => Some(a.resize(width, Signedness::Signed)),
        Opcode::UConvert => Some(a.resize(width, Signedness::Unsigned)),
        _ => None,
    }
}

/// `None` where SPIR-V leaves the result undefined.
fn binary(opcode: Opcode, a: &Int, b: &Int) -> Option<Int> {
    use Opcode::*;
    use Signedness::{Signed, Unsigned};
    let amount = || b.to_u64().filter(|&amount| amount < a.width().into()).map(|amount| amount as u32);
    Some(match opcode {
        ShiftLeftLogical => a.shl(amount()?),
        ShiftRightLogical => a.lshr(amount()?),
        ShiftRightArithmetic => a.ashr(amount()?),
        _ if a.width() != b.width() => return None,
        IAdd => a.add(b),
        ISub => a.sub(b),
        IMul => a.mul(b),
        UDiv => a.div(b, Unsigned)?,
        SDiv => a.div(b, Signed)?,
        UMod => a.rem(b, Unsigned)?,
        SRem => a.rem(b, Signed)?,
        SMod => a.sub(&a.floor_div(b, Signed)?.mul(b)),
        BitwiseAnd | LogicalAnd => a.and(b),
        BitwiseOr | LogicalOr => a.or(b),
        BitwiseXor | LogicalNotEqual => a.xor(b),
        IEqual | LogicalEqual => Int::from_bool(a == b),
        INotEqual => Int::from_bool(a != b),
        SLessThan => Int::from_bool(a.compare(b, Signed).is_lt()),
        SLessThanEqual => Int::from_bool(a.compare(b, Signed).is_le()),
        SGreaterThan => Int::from_bool(a.compare(b, Signed).is_gt()),
        SGreaterThanEqual => Int::from_bool(a.compare(b, Signed).is_ge()),
        ULessThan => Int::from_bool(a.compare(b, Unsigned).is_lt()),
        ULessThanEqual => Int::from_bool(a.compare(b, Unsigned).is_le()),
        UGreaterThan => Int::from_bool(a.compare(b, Unsigned).is_gt()),
        UGreaterThanEqual => Int::from_bool(a.compare(b, Unsigned).is_ge()),
        _ => return None,
    })
}

/// Takes a part from a constant, or from the op that put it there.
fn extract(ir: &Ir, op: Op, constant: Option<Attr>, ty: Type) -> Option<Folded> {
    let (indices, composite) = (op.slots(ir)[0]?, op.operand(ir, 0));
    let path = || indices.as_array(ir).unwrap_or_default().iter().map(|index| index.as_i64(ir).unwrap_or(0) as usize);
    if let Some(constant) = constant {
        let part = path().try_fold(constant, |whole, index| match whole.as_dense(ir) {
            Some(dense) => (dense.ty.is_vector(ir) && index < dense.count(ir)).then(|| dense.element(ir, index)),
            None => whole.as_array(ir)?.get(index).copied(),
        })?;
        let is_value = part.ty(ir) == Some(ty) && UndefinedAttr::cast(ir, part).is_none();
        return is_value.then_some(Folded::Attr(part));
    }
    let source = composite.defined_by::<InstructionOp>(ir)?;
    let part = match source.opcode() {
        Opcode::CompositeInsert if source.slots(ir)[0] == Some(indices) => source.operand(ir, 0),
        Opcode::CompositeConstruct if crate::part_count(ir, composite.ty(ir)) == Some(source.operands(ir).len()) => {
            *source.operands(ir).get(path().next().filter(|_| path().count() == 1)?)?
        }
        _ => return None,
    };
    (part.ty(ir) == ty).then_some(Folded::Value(part))
}
