//! The ops of `arith`, `index` and `ub` that are a few instructions each.

use terrace_arith::{self as arith, FloatPredicate, IntPredicate};
use terrace_index as index;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::prelude::*;
use terrace_spirv::spec::{GlslStd450Op as Glsl, Op as Opcode};
use terrace_spirv::{self as spirv, StructType};

use super::elementwise::{self, Piece, add, table};
use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    table!(set, Piece::as_instruction, Opcode,
        arith::DivSIOp => SDiv, arith::DivUIOp => UDiv, arith::RemUIOp => UMod, arith::NegFOp => FNegate,
        arith::ShLIOp => ShiftLeftLogical, arith::ShRSIOp => ShiftRightArithmetic, arith::ShRUIOp => ShiftRightLogical,
        arith::ExtFOp => FConvert, arith::TruncFOp => FConvert,
    );
    table!(set, Piece::as_rounded, Opcode,
        arith::AddFOp => FAdd, arith::SubFOp => FSub, arith::MulFOp => FMul, arith::DivFOp => FDiv,
    );
    table!(set, as_glsl, Glsl,
        arith::MaxSIOp => SMax, arith::MaxUIOp => UMax, arith::MinSIOp => SMin, arith::MinUIOp => UMin,
        arith::MaximumFOp => FMax, arith::MaxNumFOp => FMax, arith::MinimumFOp => FMin, arith::MinNumFOp => FMin,
    );
    add::<arith::AddIOp>(set, |b, piece| piece.as_either(b, Opcode::IAdd, Opcode::LogicalNotEqual));
    add::<arith::SubIOp>(set, |b, piece| piece.as_either(b, Opcode::ISub, Opcode::LogicalNotEqual));
    add::<arith::MulIOp>(set, |b, piece| piece.as_either(b, Opcode::IMul, Opcode::LogicalAnd));
    add::<arith::AndIOp>(set, |b, piece| piece.as_either(b, Opcode::BitwiseAnd, Opcode::LogicalAnd));
    add::<arith::OrIOp>(set, |b, piece| piece.as_either(b, Opcode::BitwiseOr, Opcode::LogicalOr));
    add::<arith::XOrIOp>(set, |b, piece| piece.as_either(b, Opcode::BitwiseXor, Opcode::LogicalNotEqual));
    // Under Vulkan, `OpSRem` is undefined for negative operands.
    add::<arith::RemSIOp>(set, |b, piece| {
        let quotient = piece.as_instruction(b, Opcode::SDiv);
        let multiple = emit::binary(b, Opcode::IMul, quotient, piece.operands[1]);
        emit::binary(b, Opcode::ISub, piece.operands[0], multiple)
    });
    set.add_always(|c, op: arith::MulSIExtendedOp| whole_product(c, *op, true));
    set.add_always(|c, op: arith::MulUIExtendedOp| whole_product(c, *op, false));
    add::<arith::CmpIOp>(set, compare_integers);
    add::<arith::CmpFOp>(set, compare_floats);
    add::<arith::SelectOp>(set, |b, piece| emit::select(b, piece.operands[0], piece.operands[1], piece.operands[2]));
    casts(set);
    set.add_always(|c, op: arith::ConstantOp| constant(c, *op));
    set.add_always(|c, op: index::ConstantOp| constant(c, *op));
    set.add_always(|c, op: index::BoolConstantOp| constant(c, *op));
    add::<index::SizeOfOp>(set, |b, piece| emit::number(b, piece.ty, emit::width(b, piece.ty).into()));
    add::<terrace_ub::PoisonOp>(set, |b, piece| emit::undefined(b, piece.ty));
    set.add_always(|c, op: terrace_ub::UnreachableOp| {
        emit::with_attrs(c, Opcode::Unreachable, &[], &[], None);
        c.erase_op(*op);
        Ok(())
    });
}

pub(super) fn as_glsl(piece: &Piece, b: &mut Builder, opcode: Glsl) -> Value {
    emit::glsl(b, opcode, piece.operands)
}

fn casts(set: &mut ConversionSet) {
    let signed: elementwise::Lower = |b, piece| emit::resize(b, piece.operands[0], piece.ty, true);
    let unsigned: elementwise::Lower = |b, piece| emit::resize(b, piece.operands[0], piece.ty, false);
    add::<arith::ExtSIOp>(set, signed);
    add::<arith::TruncIOp>(set, signed);
    add::<arith::IndexCastOp>(set, signed);
    add::<index::CastSOp>(set, signed);
    add::<arith::ExtUIOp>(set, unsigned);
    add::<arith::IndexCastUIOp>(set, unsigned);
    add::<index::CastUOp>(set, unsigned);
    add::<arith::BitcastOp>(set, |b, piece| emit::bitcast(b, piece.operands[0], piece.ty));
    table!(set, to_float, Opcode, arith::SIToFPOp => ConvertSToF, arith::UIToFPOp => ConvertUToF);
    table!(set, to_integer, Opcode, arith::FPToSIOp => ConvertFToS, arith::FPToUIOp => ConvertFToU);
}

/// `ty`, or `i32` in place of `i1`, which is no number to SPIR-V.
fn countable(ctx: &Context, ty: Type) -> Type {
    if ty.element(ctx) == Type::I1 { ty.with_element(ctx, Type::I32) } else { ty }
}

fn to_float(piece: &Piece, b: &mut Builder, opcode: Opcode) -> Value {
    let input = piece.operands[0];
    let input = emit::resize(b, input, countable(b, input.ty(b)), opcode == Opcode::ConvertSToF);
    emit::inst(b, opcode, &[input], piece.ty)
}

fn to_integer(piece: &Piece, b: &mut Builder, opcode: Opcode) -> Value {
    let integer = emit::inst(b, opcode, piece.operands, countable(b, piece.ty));
    emit::resize(b, integer, piece.ty, true)
}

fn whole_product(c: &mut Converter, op: Op, is_signed: bool) -> Result<()> {
    elementwise::convert(c, op, &|b, piece| {
        let (ty, width) = (piece.ty, emit::width(b, piece.ty));
        if width < 32 {
            let wide = ty.with_element(b, Type::I32);
            let [lhs, rhs] = [0, 1].map(|side| emit::resize(b, piece.operands[side], wide, is_signed));
            let (product, distance) = (emit::binary(b, Opcode::IMul, lhs, rhs), emit::number(b, wide, width.into()));
            let high = emit::binary(b, Opcode::ShiftRightLogical, product, distance);
            return [product, high].into_iter().map(|half| emit::resize(b, half, ty, true)).collect();
        }
        let members = Type::new(b, TypeKind::Tuple(&[ty, ty]));
        let pair = *StructType::new(b, None, Some(members), &[Attr::array(b, &[]); 2], &[]);
        let opcode = if is_signed { Opcode::SMulExtended } else { Opcode::UMulExtended };
        let halves = emit::inst(b, opcode, piece.operands, pair);
        (0..2).map(|half| emit::part(b, halves, half)).collect()
    })
}

fn compare_integers(b: &mut Builder, piece: &Piece) -> Value {
    let is_logical = piece.operands[0].ty(b).element(b) == Type::I1;
    let opcode = match piece.op.cast::<arith::CmpIOp>(b).expect("it is the root").predicate(b) {
        IntPredicate::Eq if is_logical => Opcode::LogicalEqual,
        IntPredicate::Ne if is_logical => Opcode::LogicalNotEqual,
        IntPredicate::Eq => Opcode::IEqual,
        IntPredicate::Ne => Opcode::INotEqual,
        IntPredicate::Slt => Opcode::SLessThan,
        IntPredicate::Sle => Opcode::SLessThanEqual,
        IntPredicate::Sgt => Opcode::SGreaterThan,
        IntPredicate::Sge => Opcode::SGreaterThanEqual,
        IntPredicate::Ult => Opcode::ULessThan,
        IntPredicate::Ule => Opcode::ULessThanEqual,
        IntPredicate::Ugt => Opcode::UGreaterThan,
        IntPredicate::Uge => Opcode::UGreaterThanEqual,
    };
    piece.as_instruction(b, opcode)
}

fn compare_floats(b: &mut Builder, piece: &Piece) -> Value {
    let opcode = match piece.op.cast::<arith::CmpFOp>(b).expect("it is the root").predicate(b) {
        FloatPredicate::False => return emit::number(b, piece.ty, 0),
        FloatPredicate::True => return emit::number(b, piece.ty, 1),
        // `OpOrdered` and `OpUnordered` are for OpenCL alone.
        predicate @ (FloatPredicate::Ord | FloatPredicate::Uno) => {
            let (lhs, rhs) = (piece.operands[0], piece.operands[1]);
            let mut either = emit::test(b, Opcode::IsNan, &[lhs]);
            if lhs != rhs {
                let right = emit::test(b, Opcode::IsNan, &[rhs]);
                either = emit::binary(b, Opcode::LogicalOr, either, right);
            }
            return if predicate == FloatPredicate::Uno {
                either
            } else {
                emit::test(b, Opcode::LogicalNot, &[either])
            };
        }
        FloatPredicate::Oeq => Opcode::FOrdEqual,
        FloatPredicate::Ogt => Opcode::FOrdGreaterThan,
        FloatPredicate::Oge => Opcode::FOrdGreaterThanEqual,
        FloatPredicate::Olt => Opcode::FOrdLessThan,
        FloatPredicate::Ole => Opcode::FOrdLessThanEqual,
        FloatPredicate::One => Opcode::FOrdNotEqual,
        FloatPredicate::Ueq => Opcode::FUnordEqual,
        FloatPredicate::Ugt => Opcode::FUnordGreaterThan,
        FloatPredicate::Uge => Opcode::FUnordGreaterThanEqual,
        FloatPredicate::Ult => Opcode::FUnordLessThan,
        FloatPredicate::Ule => Opcode::FUnordLessThanEqual,
        FloatPredicate::Une => Opcode::FUnordNotEqual,
    };
    piece.as_instruction(b, opcode)
}

/// The number `value` of `op` in the converted type `ty`.
pub(super) fn converted_number(ir: &Ir, op: Op, value: Attr, ty: Type) -> Result<Attr> {
    if let Some(float) = value.as_float(ir) {
        let is_bits = float.format() == FloatFormat::BF16;
        return Ok(if is_bits { Attr::from_int(ir, ty, &float.to_int_bits()) } else { value });
    }
    let int = value.as_int(ir).ok_or_else(|| op.error(ir, "holds something other than numbers"))?;
    if ty == Type::I32 && int.width() > 32 {
        let number = int.to_i64().expect("an `index` has 64 bits");
        let fits = i32::try_from(number).is_ok() || u32::try_from(number).is_ok();
        ensure!(ir, op, fits, "holds {number}, but an `index` has 32 bits in a kernel");
    }
    Ok(Attr::from_int(ir, ty, &int.zext(64).resize(emit::width(ir, ty), terrace_ir::numeric::Signedness::Unsigned)))
}

fn constant(c: &mut Converter, op: Op) -> Result<()> {
    let result = op.result_at(c, 0);
    let (value, types) = (result.constant(c).expect("a constant op folds"), c.converted_type_parts(result.ty(c))?);
    let (ty, dense) = (types[0], value.as_loaded_dense(c));
    let (element, lanes) = (ty.element(c), super::types::piece_lanes(c, ty));
    let mut pieces = Values::new();
    for first in (0..types.len()).map(|piece| piece * lanes) {
        let lane = |lane| converted_number(c, op, dense.map_or(value, |it| it.element(c, lane)), element);
        let numbers = (first..first + lanes).map(lane).collect::<Result<Vec<_>>>()?;
        let attr = if ty.is_vector(c) { Attr::dense(c, ty, numbers) } else { numbers[0] };
        pieces.push(spirv::constant(c, attr, ty));
    }
    c.replace_op_parts(op, &[&pieces]);
    Ok(())
}
