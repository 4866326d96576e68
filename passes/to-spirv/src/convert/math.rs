//! `math`: an instruction of GLSL.std.450 where that is defined for all operands, and else arithmetic.

use terrace_arith::FloatPredicate::{Oge, Ogt, Olt};
use terrace_arith::{self as arith, FastMath, IntPredicate, cmpf, cmpi, select};
use terrace_ir::numeric::Float;
use terrace_ir::prelude::*;
use terrace_math::{self as math, absf, copysign, floor};
use terrace_math_passes::internal::{approximate_standalone, bits_of, is_approximated};
use terrace_scf as scf;
use terrace_spirv::spec::{GlslStd450Op as Glsl, Op as Opcode};

use super::arith::as_glsl;
use super::elementwise::{self, Piece, add, table};
use super::expand;
use crate::emit;

pub(super) fn patterns(set: &mut ConversionSet) {
    // lavapipe's `RoundEven` gives 1 for the double 1.5.
    let is_double = |ir: &Ir, op: Op| op.result_at(ir, 0).ty(ir).element(ir) == Type::F64;
    expand::add_if::<math::RoundEvenOp>(set, is_double, |b, op| Some(round(b, op.operand(b, 0), true)));
    table!(set, as_glsl, Glsl,
        math::AbsFOp => FAbs, math::AbsIOp => SAbs, math::CeilOp => Ceil, math::FloorOp => Floor,
        math::RoundEvenOp => RoundEven, math::SqrtOp => Sqrt, math::RsqrtOp => InverseSqrt, math::FmaOp => Fma,
        terrace_vector::FmaOp => Fma,
    );
    table!(set, Piece::as_instruction, Opcode, math::IsNaNOp => IsNan, math::IsInfOp => IsInf);
    set.add_fn(
        "Glsl",
        |ir, op: Op, _| instruction(ir, op).ok_or("no instruction does it".into()),
        |c, op, opcode| elementwise::convert(c, op, &|b, piece| Values::from_elem(as_glsl(piece, b, opcode), 1)),
    );
    set.add_fn(
        "Polynomial",
        |ir, op: Op, _| require(is_approximated(ir, op), "it has no polynomial"),
        |c, op, ()| {
            let values = approximate_standalone(c, op).expect("the op has a polynomial");
            c.replace_op(op, &values);
            Ok(())
        },
    );
    add::<math::CtPopOp>(set, |b, piece| by_words(b, piece, count_ones));
    add::<math::CountLeadingZerosOp>(set, |b, piece| by_words(b, piece, count_leading_zeros));
    add::<math::CountTrailingZerosOp>(set, |b, piece| by_words(b, piece, count_trailing_zeros));
    set.add_always(|c, op: math::IPowIOp| {
        let (base, exponent) = (op.lhs(c), op.rhs(c));
        let piece = c.converted_type(base.ty(c).element(c))?;
        let bits = emit::width(c, piece);
        let power = integer_power(c, base, exponent, bits);
        c.replace_op(*op, &[power]);
        Ok(())
    });
    expansions(set);
}

fn expansions(set: &mut ConversionSet) {
    expand::add::<math::CopySignOp>(set, |b, op| {
        let (x, y) = (op.operand(b, 0), op.operand(b, 1));
        let highest = -1_i64 << (emit::width(b, x.ty(b)) - 1);
        let (magnitude, sign) = (bits_of(b, x), bits_of(b, y));
        let (magnitude, sign) = (arith::andi(b, magnitude, !highest), arith::andi(b, sign, highest));
        let bits = arith::ori(b, magnitude, sign);
        arith::bitcast(b, bits, x.ty(b))
    });
    expand::add::<math::TruncOp>(set, |b, op| nested!(copysign(b, floor(b, absf(b, op.operand(b))), op.operand(b))));
    // `Round` may take a half either way.
    expand::add::<math::RoundOp>(set, |b, op| round(b, op.operand(b), false));
    expand::add::<math::ClampFOp>(set, |b, op| {
        let [x, low, high] = [0, 1, 2].map(|position| (*op).operand(b, position));
        let below = arith::minimumf(b, x, high);
        arith::maximumf(b, below, low)
    });
    expand::add::<math::IsFiniteOp>(set, |b, op| nested!(cmpf(b, Olt, absf(b, op.operand(b)), f64::INFINITY)));
    expand::add::<math::IsNormalOp>(set, |b, op| {
        let x = op.operand(b);
        let least = Float::smallest_normal(x.ty(b).element(b).float_format(b).expect("a float is tested"));
        let magnitude = absf(b, x);
        let (is_large, is_finite) = (cmpf(b, Oge, magnitude, least.to_f64()), cmpf(b, Olt, magnitude, f64::INFINITY));
        arith::andi(b, is_large, is_finite)
    });
}

/// The nearest integer. A half goes away from zero, or else `to_even`.
fn round(b: &mut Builder, x: Value, to_even: bool) -> Value {
    let magnitude = absf(b, x);
    let below = floor(b, magnitude);
    let (rest, above) = (arith::subf(b, magnitude, below), arith::addf(b, below, 1.0));
    let mut goes_up = cmpf(b, Oge, rest, 0.5);
    if to_even {
        let half = arith::mulf(b, below, 0.5);
        let is_odd = nested!(cmpf(b, Ogt, half, floor(b, half)));
        goes_up = nested!(select(b, is_odd, goes_up, cmpf(b, Ogt, rest, 0.5)));
    }
    nested!(copysign(b, select(b, goes_up, above, below), x))
}

/// The instruction for an elementary function. None takes doubles, and some overflow early or lose all digits near a
/// zero, so that only `afn` allows them.
fn instruction(ir: &Ir, op: Op) -> Option<Glsl> {
    let name = op.name(ir).strip_prefix("math.").filter(|_| op.result_at(ir, 0).ty(ir).element(ir) != Type::F64)?;
    Some(match name {
        "exp" => Glsl::Exp,
        "exp2" => Glsl::Exp2,
        "log" => Glsl::Log,
        "log2" => Glsl::Log2,
        "sin" => Glsl::Sin,
        "cos" => Glsl::Cos,
        _ if !arith::fastmath_of(ir, op).contains(FastMath::Afn) => return None,
        "tan" => Glsl::Tan,
        "asin" => Glsl::Asin,
        "acos" => Glsl::Acos,
        "atan" => Glsl::Atan,
        "sinh" => Glsl::Sinh,
        "cosh" => Glsl::Cosh,
        _ => return None,
    })
}

/// Builds a count of bits with `count`, from the words of 32 bits that Vulkan counts in, lowest first, and the width.
fn by_words(b: &mut Builder, piece: &Piece, count: fn(&mut Builder, &[Value], i64) -> Value) -> Value {
    let (x, width, word) = (piece.operands[0], emit::width(b, piece.ty), piece.ty.with_element(b, Type::I32));
    let mut words = vec![emit::resize(b, x, word, false)];
    if width == 64 {
        let distance = emit::number(b, piece.ty, 32);
        let high = emit::binary(b, Opcode::ShiftRightLogical, x, distance);
        words.push(emit::resize(b, high, word, false));
    }
    let counted = count(b, &words, width.into());
    emit::resize(b, counted, piece.ty, false)
}

fn count_ones(b: &mut Builder, words: &[Value], _: i64) -> Value {
    let counts: Vec<Value> = words.iter().map(|&word| emit::inst(b, Opcode::BitCount, &[word], word.ty(b))).collect();
    counts.into_iter().reduce(|sum, count| emit::binary(b, Opcode::IAdd, sum, count)).expect("there is a word")
}

/// The position of the bit that `find` finds in each word, counted over all words. It stays -1 in a word of zeros.
fn positions(b: &mut Builder, words: &[Value], find: Glsl) -> Vec<Value> {
    let mut positions: Vec<Value> = words.iter().map(|&word| emit::glsl(b, find, &[word])).collect();
    if let Some(high) = positions.get_mut(1) {
        let offset = emit::number(b, high.ty(b), 32);
        *high = emit::binary(b, Opcode::BitwiseOr, *high, offset);
    }
    positions
}

fn count_leading_zeros(b: &mut Builder, words: &[Value], width: i64) -> Value {
    let found = positions(b, words, Glsl::FindUMsb);
    let highest =
        found.into_iter().reduce(|low, high| emit::glsl(b, Glsl::SMax, &[low, high])).expect("there is a word");
    let last = emit::number(b, highest.ty(b), width - 1);
    emit::binary(b, Opcode::ISub, last, highest)
}

fn count_trailing_zeros(b: &mut Builder, words: &[Value], width: i64) -> Value {
    let all = emit::number(b, words[0].ty(b), width);
    positions(b, words, Glsl::FindILsb).into_iter().fold(all, |least, it| emit::glsl(b, Glsl::UMin, &[least, it]))
}

/// Squares and multiplies for each of the `bits` of the exponent.
fn integer_power(b: &mut Builder, base: Value, exponent: Value, bits: u32) -> Value {
    let known = exponent.constant(b).and_then(|it| it.unsplat(b).as_i64(b)).filter(|&it| it >= 0);
    let (bits, one) = (known.map_or(bits, |it| i64::BITS - it.leading_zeros()), arith::const_int(b, base.ty(b), 1));
    let steps = scf::for_(b, 0, i64::from(bits), 1, &[one, base, exponent], |b, _, carried| {
        let &[power, square, rest] = carried else { unreachable!("three values are carried") };
        let (lowest, product) = (arith::andi(b, rest, one), arith::muli(b, power, square));
        let is_set = cmpi(b, IntPredicate::Eq, lowest, one);
        [select(b, is_set, product, power), arith::muli(b, square, square), arith::shrui(b, rest, one)]
    });
    // With a negative exponent, that is right for 1 and -1. The power of any other base rounds to zero.
    let (power, magnitude) = (steps.result_at(b, 0), math::absi(b, base));
    let (is_unit, is_natural) = (cmpi(b, IntPredicate::Eq, magnitude, one), cmpi(b, IntPredicate::Sge, exponent, 0));
    let is_right = arith::ori(b, is_unit, is_natural);
    select(b, is_right, power, 0)
}
