//! `math`: an intrinsic where LLVM has one, and else a call of the C library for each lane.

use terrace_ir::conversion::ConversionSet;
use terrace_ir::numeric::{Float, FloatFormat};
use terrace_ir::prelude::*;
use terrace_llvm::{self as llvm, FloatPredicate, IntPredicate};
use terrace_math as math;

use crate::call_library;
use crate::elementwise::{self, Row, add, add_checked, add_with_results, renamed, same, with_flags};

pub(crate) fn patterns(set: &mut ConversionSet) {
    renamed!(set,
        math::AbsFOp => llvm::FAbsOp, math::CopySignOp => llvm::CopySignOp, math::FmaOp => llvm::FmaOp,
        math::CeilOp => llvm::CeilOp, math::FloorOp => llvm::FloorOp, math::TruncOp => llvm::FTruncOp,
        math::RoundOp => llvm::RoundOp, math::RoundEvenOp => llvm::RoundEvenOp, math::SqrtOp => llvm::SqrtOp,
        math::ExpOp => llvm::ExpOp, math::Exp2Op => llvm::Exp2Op, math::PowFOp => llvm::PowOp,
        math::LogOp => llvm::LogOp, math::Log2Op => llvm::Log2Op, math::Log10Op => llvm::Log10Op,
        math::SinOp => llvm::SinOp, math::CosOp => llvm::CosOp, math::TanOp => llvm::TanOp,
        math::AsinOp => llvm::AsinOp, math::AcosOp => llvm::AcosOp, math::AtanOp => llvm::AtanOp,
        math::SinhOp => llvm::SinhOp, math::CoshOp => llvm::CoshOp, math::TanhOp => llvm::TanhOp,
        math::Atan2Op => llvm::Atan2Op, math::CtPopOp => llvm::CtPopOp,
    );
    add::<math::AbsIOp>(set, |b, row| llvm::abs(b, row.operands[0], false));
    add::<math::CountLeadingZerosOp>(set, |b, row| llvm::ctlz(b, row.operands[0], false));
    add::<math::CountTrailingZerosOp>(set, |b, row| llvm::cttz(b, row.operands[0], false));
    add::<math::IPowIOp>(set, integer_power);
    add::<math::FPowIOp>(set, float_power);
    add::<math::RsqrtOp>(set, |b, row| {
        let root = same::<llvm::SqrtOp>(b, row);
        let inverse = llvm::fdiv(b, 1, root);
        with_flags(b, row.op, inverse)
    });
    add::<math::ClampFOp>(set, |b, row| {
        let below = same::<llvm::MinimumOp>(b, &Row { operands: &[row.operands[0], row.operands[2]], ..*row });
        same::<llvm::MaximumOp>(b, &Row { operands: &[below, row.operands[1]], ..*row })
    });
    add_with_results::<math::SincosOp>(set, |b, row| [same::<llvm::SinOp>(b, row), same::<llvm::CosOp>(b, row)]);
    add::<math::IsNaNOp>(set, |b, row| llvm::fcmp(b, FloatPredicate::Uno, row.operands[0], row.operands[0]));
    add::<math::IsInfOp>(set, |b, row| compare_with_infinity(b, row, FloatPredicate::Oeq));
    add::<math::IsFiniteOp>(set, |b, row| compare_with_infinity(b, row, FloatPredicate::Olt));
    add::<math::IsNormalOp>(set, is_normal);
    add_library::<math::CbrtOp>(set);
    add_library::<math::ExpM1Op>(set);
    add_library::<math::Log1pOp>(set);
    add_library::<math::AsinhOp>(set);
    add_library::<math::AcoshOp>(set);
    add_library::<math::AtanhOp>(set);
    add_library::<math::ErfOp>(set);
    add_library::<math::ErfcOp>(set);
}

/// Adds the lowering of an op to the function of the C library that has its name.
fn add_library<Root: OpView>(set: &mut ConversionSet) {
    add_checked::<Root>(set, check_lanes, |b, row| {
        let (name, input) = (row.op.name(b).trim_start_matches("math."), row.operands[0]);
        if !row.ty.is_vector(b) {
            return call_scalar(b, name, input);
        }
        (0..row.ty.shape(b)[0]).fold(llvm::poison(b, row.ty), |results, lane| {
            let scalar = llvm::extractelement(b, input, lane);
            let result = call_scalar(b, name, scalar);
            llvm::insertelement(b, results, result, lane)
        })
    });
}

fn check_lanes(ir: &Ir, op: Op) -> Result<(), Declined> {
    let ty = op.result_at(ir, 0).ty(ir);
    require(ty.scalable_dims(ir).is_empty(), "a scalable vector cannot be taken lane by lane")?;
    elementwise::check_unrolled(ty.ranked_shape(ir).unwrap_or_default())?;
    elementwise::check(ir, op)
}

fn call_scalar(b: &mut Builder, name: &str, input: Value) -> Value {
    let ty = input.ty(b);
    let suffix = match ty.float_format(b) {
        Some(FloatFormat::F32) => "f",
        Some(FloatFormat::F64) => "",
        Some(FloatFormat::F80) => "l",
        Some(FloatFormat::F128) => "f128",
        _ => {
            let wide = llvm::fpext(b, input, Type::F32);
            let result = call_scalar(b, name, wide);
            return llvm::fptrunc(b, result, ty);
        }
    };
    call_library(b, &format!("{name}{suffix}"), &[input], Some(ty)).result_at(b, 0)
}

fn compare_with_infinity(b: &mut Builder, row: &Row, predicate: FloatPredicate) -> Value {
    let magnitude = llvm::fabs(b, row.operands[0]);
    llvm::fcmp(b, predicate, magnitude, f64::INFINITY)
}

fn is_normal(b: &mut Builder, row: &Row) -> Value {
    let ty = row.operands[0].ty(b);
    let least = Float::smallest_normal(ty.element(b).float_format(b).expect("a float is tested"));
    let least = Attr::from_float(b, least).broadcast(b, ty).expect("the scalar has the element type");
    let (least, magnitude) = (llvm::constant(b, least, ty), llvm::fabs(b, row.operands[0]));
    let is_large = llvm::fcmp(b, FloatPredicate::Oge, magnitude, least);
    let is_finite = llvm::fcmp(b, FloatPredicate::Olt, magnitude, f64::INFINITY);
    llvm::and(b, is_large, is_finite)
}

/// Squares and multiplies for each bit of the exponent, without a loop, which suits vectors and structured ops alike.
fn integer_power(b: &mut Builder, row: &Row) -> Value {
    let (base, exponent) = (row.operands[0], row.operands[1]);
    let known = exponent.constant(b).and_then(|attr| attr.unsplat(b).as_i64(b)).filter(|&it| it >= 0);
    let bits = known.map_or(row.ty.element(b).int_width(b).unwrap_or(0), |it| i64::BITS - it.leading_zeros());
    let (mut power, mut square, flags) = (llvm::number(b, row.ty, 1), base, row.ty.with_element(b, Type::I1));
    for bit in 0..bits {
        let shifted = llvm::lshr(b, exponent, i64::from(bit));
        let (is_set, product) = (llvm::resize(b, shifted, flags, false), llvm::mul(b, power, square));
        (power, square) = (llvm::select(b, is_set, product, power), llvm::mul(b, square, square));
    }
    // With a negative exponent, that is right for 1 and -1. The power of any other base rounds to zero.
    let magnitude = llvm::abs(b, base, false);
    let (is_unit, is_natural) =
        (llvm::icmp(b, IntPredicate::Eq, magnitude, 1), llvm::icmp(b, IntPredicate::Sge, exponent, 0));
    let is_right = llvm::or(b, is_unit, is_natural);
    llvm::select(b, is_right, power, 0)
}

/// LLVM's `powi` takes one `i32` for all lanes. Other exponents become floats, which may round an odd one to even, so
/// the sign is put in apart.
fn float_power(b: &mut Builder, row: &Row) -> Value {
    let (base, exponent) = (row.operands[0], row.operands[1]);
    if exponent.ty(b).int_width(b).is_some_and(|width| width <= 32) {
        let exponent = llvm::resize(b, exponent, Type::I32, true);
        return same::<llvm::PowIOp>(b, &Row { operands: &[base, exponent], ..*row });
    }
    let operands = [llvm::fabs(b, base), llvm::sitofp(b, exponent, row.ty)];
    let magnitude = same::<llvm::PowOp>(b, &Row { operands: &operands, ..*row });
    let (signed, flags) = (llvm::copysign(b, magnitude, base), row.ty.with_element(b, Type::I1));
    let is_odd = llvm::resize(b, exponent, flags, false);
    llvm::select(b, is_odd, signed, magnitude)
}
