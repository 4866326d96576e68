//! `arith` and `ub`.

use terrace_arith as arith;
use terrace_ir::conversion::{ConversionSet, Converter};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, IntPredicate};

use crate::elementwise::{self, Row, add, add_checked, add_with_results, outer_dims, renamed, same, with_flags};
use crate::types::lowered;

pub(crate) fn patterns(set: &mut ConversionSet) {
    renamed!(set,
        arith::AddIOp => llvm::AddOp, arith::SubIOp => llvm::SubOp, arith::MulIOp => llvm::MulOp,
        arith::DivSIOp => llvm::SDivOp, arith::DivUIOp => llvm::UDivOp,
        arith::RemSIOp => llvm::SRemOp, arith::RemUIOp => llvm::URemOp,
        arith::AndIOp => llvm::BitAndOp, arith::OrIOp => llvm::BitOrOp, arith::XOrIOp => llvm::BitXorOp,
        arith::ShLIOp => llvm::ShlOp, arith::ShRSIOp => llvm::AShrOp, arith::ShRUIOp => llvm::LShrOp,
        arith::MinSIOp => llvm::SMinOp, arith::MaxSIOp => llvm::SMaxOp,
        arith::MinUIOp => llvm::UMinOp, arith::MaxUIOp => llvm::UMaxOp,
        arith::AddFOp => llvm::FAddOp, arith::SubFOp => llvm::FSubOp, arith::MulFOp => llvm::FMulOp,
        arith::DivFOp => llvm::FDivOp, arith::RemFOp => llvm::FRemOp, arith::NegFOp => llvm::FNegOp,
        arith::MinimumFOp => llvm::MinimumOp, arith::MaximumFOp => llvm::MaximumOp,
        arith::MinNumFOp => llvm::MinNumOp, arith::MaxNumFOp => llvm::MaxNumOp,
        arith::ExtSIOp => llvm::SExtOp, arith::ExtUIOp => llvm::ZExtOp, arith::TruncIOp => llvm::TruncOp,
        arith::SIToFPOp => llvm::SiToFpOp, arith::UIToFPOp => llvm::UiToFpOp,
        arith::FPToSIOp => llvm::FpToSiOp, arith::FPToUIOp => llvm::FpToUiOp, arith::ExtFOp => llvm::FpExtOp,
    );
    add::<arith::TruncFOp>(set, crate::rounding::truncate);
    add_checked::<arith::SelectOp>(set, check_size, same::<llvm::SelectOp>);
    add_checked::<arith::BitcastOp>(set, check_size, reinterpret);
    add_checked::<arith::IndexCastOp>(set, check_values, |b, row| llvm::resize(b, row.operands[0], row.ty, true));
    add_checked::<arith::IndexCastUIOp>(set, check_values, |b, row| llvm::resize(b, row.operands[0], row.ty, false));
    add::<arith::CeilDivSIOp>(set, ceil_div_signed);
    add::<arith::CeilDivUIOp>(set, ceil_div_unsigned);
    add::<arith::FloorDivSIOp>(set, floor_div_signed);
    add::<arith::CmpIOp>(set, |b, row| llvm::icmp(b, predicate(b, row.op), row.operands[0], row.operands[1]));
    add::<arith::CmpFOp>(set, |b, row| {
        let result = llvm::fcmp(b, predicate(b, row.op), row.operands[0], row.operands[1]);
        with_flags(b, row.op, result)
    });
    add_with_results::<arith::AddUIExtendedOp>(set, |b, row| {
        let sum = llvm::add(b, row.operands[0], row.operands[1]);
        [sum, llvm::icmp(b, IntPredicate::Ult, sum, row.operands[0])]
    });
    add_with_results::<arith::MulSIExtendedOp>(set, |b, row| multiply_wide(b, row, true));
    add_with_results::<arith::MulUIExtendedOp>(set, |b, row| multiply_wide(b, row, false));
    set.add_fn("Constant", check_constant, lower_constant);
}

pub(crate) fn ub_patterns(set: &mut ConversionSet) {
    set.add_always(|c, op: terrace_ub::PoisonOp| {
        let ty = lowered(c, op.result(c).ty(c));
        let poison = llvm::poison(c, ty);
        c.replace_op(op.op(), &[poison]);
        Ok(())
    });
    set.add_always(|c, op: terrace_ub::UnreachableOp| {
        llvm::unreachable(c);
        c.erase_op(op.op());
        Ok(())
    });
}

/// The predicate of a comparison, which `arith` and `llvm` number alike.
fn predicate<P: Enumeration>(ir: &Ir, op: Op) -> P {
    op.attr(ir, "predicate").and_then(|attr| P::from_bits(attr.as_i64(ir)? as u64)).expect("a verified comparison")
}

fn check_size(ir: &Ir, op: Op) -> Result<(), Declined> {
    elementwise::check_unrolled(outer_dims(ir, op.result_at(ir, 0).ty(ir)))
}

fn check_values(ir: &Ir, op: Op) -> Result<(), Declined> {
    require(!op.operand(ir, 0).ty(ir).is_memref(ir), "it casts a memref")?;
    check_size(ir, op)
}

fn reinterpret(b: &mut Builder, row: &Row) -> Value {
    let input = row.operands[0];
    if input.ty(b) == row.ty { input } else { llvm::bitcast(b, input, row.ty) }
}

fn multiply_wide(b: &mut Builder, row: &Row, is_signed: bool) -> [Value; 2] {
    let width = row.ty.element(b).int_width(b).expect("integers are multiplied");
    let wide = row.ty.with_element(b, Type::int(b, 2 * width));
    let [lhs, rhs] = [0, 1].map(|position| llvm::resize(b, row.operands[position], wide, is_signed));
    let product = llvm::mul(b, lhs, rhs);
    let high = llvm::lshr(b, product, i64::from(width));
    [product, high].map(|half| llvm::trunc(b, half, row.ty))
}

/// The quotient rounded towards zero, plus `step` if it is inexact and the operands' signs compare as `signs` says.
fn round_quotient(b: &mut Builder, row: &Row, signs: IntPredicate, step: i64) -> Value {
    let (lhs, rhs) = (row.operands[0], row.operands[1]);
    let quotient = llvm::sdiv(b, lhs, rhs);
    let product = llvm::mul(b, quotient, rhs);
    let is_inexact = llvm::icmp(b, IntPredicate::Ne, product, lhs);
    let mixed = llvm::xor(b, lhs, rhs);
    let has_sign = llvm::icmp(b, signs, mixed, 0);
    let (is_short, stepped) = (llvm::and(b, is_inexact, has_sign), llvm::add(b, quotient, step));
    llvm::select(b, is_short, stepped, quotient)
}

pub(crate) fn ceil_div_signed(b: &mut Builder, row: &Row) -> Value {
    round_quotient(b, row, IntPredicate::Sge, 1)
}

pub(crate) fn floor_div_signed(b: &mut Builder, row: &Row) -> Value {
    round_quotient(b, row, IntPredicate::Slt, -1)
}

pub(crate) fn ceil_div_unsigned(b: &mut Builder, row: &Row) -> Value {
    let (lhs, rhs) = (row.operands[0], row.operands[1]);
    let (is_zero, below) = (llvm::icmp(b, IntPredicate::Eq, lhs, 0), llvm::sub(b, lhs, 1));
    let quotient = llvm::udiv(b, below, rhs);
    let above = llvm::add(b, quotient, 1);
    llvm::select(b, is_zero, lhs, above)
}

fn check_constant(ir: &Ir, op: arith::ConstantOp, _: &TypeConverter) -> Result<(), Declined> {
    let (value, ty) = (op.value(ir), op.result(ir).ty(ir));
    let is_number = value.as_int(ir).is_some() || value.as_float(ir).is_some();
    require(is_number || ty.is_vector(ir) && value.as_dense(ir).is_some(), "it is no number or dense vector")?;
    check_size(ir, op.op())
}

/// Each row of a vector becomes a constant of its own, which the ops that use the rows then see.
fn lower_constant(c: &mut Converter, op: arith::ConstantOp, (): ()) -> Result<()> {
    let (value, ty) = (op.value(c), op.result(c).ty(c));
    let (row_type, count) = (elementwise::row_type(c, ty), outer_dims(c, ty).iter().product::<i64>() as usize);
    let rows = match (value.as_splat(c), value.as_dense(c)) {
        (None, Some(dense)) => {
            let ctx = c.ctx();
            let row =
                |bytes: &[u8]| llvm::constant(c, Attr::dense_from_bytes(&ctx, row_type, bytes.to_vec()), row_type);
            dense.data.chunks(dense.data.len() / count).map(row).collect()
        }
        (scalar, _) => {
            let scalar = lower_scalar(c, scalar.unwrap_or(value), row_type.element(c));
            let row = scalar.broadcast(c, row_type).expect("the scalar has the element type");
            vec![llvm::constant(c, row, row_type); count]
        }
    };
    let result = elementwise::from_rows(c, ty, &rows);
    c.replace_op(op.op(), &[result]);
    Ok(())
}

/// The number with the bits of `scalar` and the type `ty`, which is that of `scalar` lowered.
pub(crate) fn lower_scalar(ctx: &Context, scalar: Attr, ty: Type) -> Attr {
    match (scalar.as_int(ctx), scalar.as_float(ctx)) {
        (Some(int), _) => Attr::from_int(ctx, ty, &int),
        (_, Some(float)) if ty.is_int(ctx) => Attr::int(ctx, ty, float.bits() as i64),
        _ => scalar,
    }
}
