//! Spells out the ops of `arith`, `index` and `math` that SPIR-V lacks, or has only with looser semantics.

use terrace_arith::FloatPredicate::{Oeq, Oge, Ogt, Olt, One, Uge, Ugt, Ule, Ult};
use terrace_arith::{self as arith, FastMath, IntPredicate, RoundingMode, cmpf, cmpi, select};
use terrace_index as index;
use terrace_ir::numeric::FloatFormat;
use terrace_ir::numeric::Signedness;
use terrace_ir::prelude::*;
use terrace_math::{self as math, absf};
use terrace_math_passes::internal::{bits_of, expand_conversion, expand_division, expand_extreme, expand_scaling};
use terrace_scf as scf;
use terrace_vector as vector;

use crate::emit::width;

pub(super) fn patterns(set: &mut ConversionSet) {
    set.add_fn("InWiderType", |ir, op: Op, _| wider_type(ir, op).ok_or("its types suit it".into()), in_wider_type);
    set.add_fn("IndexAsArith", |ir, op: Op, _| arith_twin(ir, op).ok_or("it has no twin in `arith`".into()), as_twin);
    add::<index::CmpOp>(set, |b, op| {
        let predicate = IntPredicate::from_keyword(op.pred(b).keyword()).expect("both dialects have each predicate");
        cmpi(b, predicate, op.lhs(b), op.rhs(b))
    });
    add_if::<arith::CeilDivSIOp>(set, |_, _| true, expand_division);
    add_if::<arith::CeilDivUIOp>(set, |_, _| true, expand_division);
    add_if::<arith::FloorDivSIOp>(set, |_, _| true, expand_division);
    add_if::<arith::ScalingExtFOp>(set, |_, _| true, expand_scaling);
    add_if::<arith::ScalingTruncFOp>(set, |_, _| true, expand_scaling);
    // `FMax` and `FMin` may give either operand if one is a NaN, or if both are zeros.
    let minds_nans = |ir: &Ir, op| !arith::fastmath_of(ir, op).contains(FastMath::Nnan);
    let minds_more =
        |ir: &Ir, op| ![FastMath::Nnan, FastMath::Nsz].iter().all(|&it| arith::fastmath_of(ir, op).contains(it));
    add_if::<arith::MaximumFOp>(set, minds_more, |b, op| {
        against_constant(b, op, true).or_else(|| expand_extreme(b, op))
    });
    add_if::<arith::MinimumFOp>(set, minds_more, |b, op| {
        against_constant(b, op, false).or_else(|| expand_extreme(b, op))
    });
    add_if::<arith::MaxNumFOp>(set, minds_nans, expand_extreme);
    add_if::<arith::MinNumFOp>(set, minds_nans, expand_extreme);
    let from_brain = |ir: &Ir, op: Op| is_brain(ir, op.operand(ir, 0).ty(ir));
    add_if::<arith::ExtFOp>(set, from_brain, |b, op| expand_conversion(b, op, &[FloatFormat::BF16]));
    add_if::<arith::TruncFOp>(set, is_special_truncation, truncate);
    add::<arith::RemFOp>(set, |b, op| lane_by_lane(b, *op).unwrap_or_else(|| remainder(b, op.lhs(b), op.rhs(b))));
    set.add_always(|c, op: arith::AddUIExtendedOp| {
        let (lhs, rhs) = (op.lhs(c), op.rhs(c));
        let sum = arith::addi(c, lhs, rhs);
        let carry = cmpi(c, IntPredicate::Ult, sum, lhs);
        c.replace_op(*op, &[sum, carry]);
        Ok(())
    });
}

/// Adds a pattern that replaces each `Root` by what `expand` builds.
pub(super) fn add<Root: OpView + 'static>(set: &mut ConversionSet, expand: fn(&mut Builder, Root) -> Value) {
    set.add_always(move |c, root: Root| {
        let value = expand(c, root);
        c.replace_op(root.op(), &[value]);
        Ok(())
    });
}

/// The same for each `Root` that is `wanted`, for which `expand` must give a value.
pub(super) fn add_if<Root: OpView>(
    set: &mut ConversionSet,
    wanted: fn(&Ir, Op) -> bool,
    expand: fn(&mut Builder, Op) -> Option<Value>,
) {
    let find = move |ir: &Ir, root: Root, _: &_| require(wanted(ir, root.op()), "an instruction does it");
    set.add_fn("Expand", find, move |c, root, ()| {
        let value = expand(c, root.op()).expect("the op is one that it expands");
        c.replace_op(root.op(), &[value]);
        Ok(())
    });
}

fn is_brain(ctx: &Context, ty: Type) -> bool {
    ty.element(ctx).float_format(ctx) == Some(FloatFormat::BF16)
}

/// The element type in which `op` cannot be computed, and one in which it can.
fn wider_type(ir: &Ir, op: Op) -> Option<(Type, Type)> {
    let (dialect, name) = op.name(ir).split_once('.').filter(|it| matches!(it.0, "arith" | "math"))?;
    let mut elements = op.operand_types(ir).chain(op.result_types(ir)).map(|ty| ty.element(ir));
    if let Some(brain) = elements.clone().find(|&ty| is_brain(ir, ty)) {
        let only_moves = matches!(name, "constant" | "select" | "bitcast" | "extf" | "truncf");
        return (!only_moves).then_some((brain, Type::F32));
    }
    let is_ordering = |op: arith::CmpIOp| !matches!(op.predicate(ir), IntPredicate::Eq | IntPredicate::Ne);
    let counts = match (dialect, name) {
        ("arith", "divsi" | "divui" | "remsi" | "remui" | "shli" | "shrsi" | "shrui") => true,
        ("arith", "maxsi" | "maxui" | "minsi" | "minui") | ("math", "absi") => true,
        _ => op.cast(ir).is_some_and(is_ordering),
    };
    (counts && elements.next() == Some(Type::I1)).then_some((Type::I1, Type::I32))
}

/// An `i1` is extended with its sign, which keeps the unsigned order too.
fn in_wider_type(c: &mut Converter, op: Op, (narrow, wide): (Type, Type)) -> Result<()> {
    let (mut state, is_float) = (OpState::of(c, op), wide.is_float(c));
    for operand in &mut state.operands {
        let (value, ty) = (*operand, operand.ty(c).with_element(c, wide));
        if value.ty(c).element(c) == narrow {
            *operand = if is_float { arith::extf(c, value, ty) } else { arith::extsi(c, value, ty) };
        }
    }
    let types = state.types.clone();
    for ty in state.types.iter_mut().filter(|ty| ty.element(c) == narrow && !op.is::<arith::CmpIOp>(c)) {
        *ty = ty.with_element(c, wide);
    }
    let results = c.create(state).results(c);
    let narrowed = results.iter().zip(types).map(|(value, ty)| match value.ty(c) == ty {
        true => value,
        false if is_float => arith::truncf(c, value, ty),
        false => arith::trunci(c, value, ty),
    });
    let narrowed: Values = narrowed.collect();
    c.replace_op(op, &narrowed);
    Ok(())
}

type Binary = fn(&mut Builder, Value, Value) -> Value;

/// The builder of the `arith` op that does what a binary op of `index` does.
fn arith_twin(ir: &Ir, op: Op) -> Option<Binary> {
    Some(match op.name(ir).strip_prefix("index.")? {
        "add" => arith::addi,
        "sub" => arith::subi,
        "mul" => arith::muli,
        "divs" => arith::divsi,
        "divu" => arith::divui,
        "ceildivs" => arith::ceildivsi,
        "ceildivu" => arith::ceildivui,
        "floordivs" => arith::floordivsi,
        "rems" => arith::remsi,
        "remu" => arith::remui,
        "maxs" => arith::maxsi,
        "maxu" => arith::maxui,
        "mins" => arith::minsi,
        "minu" => arith::minui,
        "shl" => arith::shli,
        "shrs" => arith::shrsi,
        "shru" => arith::shrui,
        "and" => arith::andi,
        "or" => arith::ori,
        "xor" => arith::xori,
        _ => return None,
    })
}

fn as_twin(c: &mut Converter, op: Op, twin: Binary) -> Result<()> {
    let (lhs, rhs) = (op.operand(c, 0), op.operand(c, 1));
    let value = twin(c, lhs, rhs);
    c.replace_op(op, &[value]);
    Ok(())
}

/// The `maximumf` or `minimumf` with a constant that is no NaN, for which one comparison is enough.
fn against_constant(b: &mut Builder, op: Op, is_max: bool) -> Option<Value> {
    let (x, bound) = (op.operand(b, 0), op.operand(b, 1));
    let number = bound.constant(b)?.unsplat(b).as_float(b).filter(|it| !it.is_nan())?;
    // Between two zeros, `x` is right unless the bound is the one that wins.
    let predicate = match (is_max, number.is_negative()) {
        (true, false) => Ugt,
        (true, true) => Uge,
        (false, false) => Ule,
        (false, true) => Ult,
    };
    let takes_x = cmpf(b, predicate, x, bound);
    Some(select(b, takes_x, x, bound))
}

fn rounding(ir: &Ir, op: Op) -> RoundingMode {
    op.cast::<arith::TruncFOp>(ir).and_then(|op| op.rounding(ir)).unwrap_or(RoundingMode::ToNearestEven)
}

fn skips_singles(ir: &Ir, op: Op) -> bool {
    width(ir, op.operand(ir, 0).ty(ir)) == 64 && width(ir, op.result_at(ir, 0).ty(ir)) == 16
}

fn is_special_truncation(ir: &Ir, op: Op) -> bool {
    rounding(ir, op) != RoundingMode::ToNearestEven || skips_singles(ir, op) || is_brain(ir, op.result_at(ir, 0).ty(ir))
}

/// Each mode gives the nearest value, or its neighbour on the other side of the input, whose bits differ by one.
fn truncate(b: &mut Builder, op: Op) -> Option<Value> {
    let (input, ty, mode) = (op.operand(b, 0), op.result_at(b, 0).ty(b), rounding(b, op));
    let is_nearest = mode == RoundingMode::ToNearestEven;
    if is_nearest && !skips_singles(b, op) {
        return expand_conversion(b, op, &[FloatFormat::BF16]);
    }
    let step = if is_nearest { ty.with_element(b, Type::F32) } else { ty };
    let nearest = arith::truncf(b, input, step);
    let (bits, widened) = (bits_of(b, nearest), arith::extf(b, nearest, input.ty(b)));
    let (exact, rounded) = (absf(b, input), absf(b, widened));
    let (is_too_large, smaller, larger) =
        (cmpf(b, Ogt, rounded, exact), arith::subi(b, bits, 1), arith::addi(b, bits, 1));
    if is_nearest {
        // A single that is rounded to an odd last bit can be rounded again without a second error.
        let (below, is_inexact) = (select(b, is_too_large, smaller, bits), cmpf(b, One, rounded, exact));
        let odd = arith::ori(b, below, 1);
        let bits = select(b, is_inexact, odd, bits);
        let single = arith::bitcast(b, bits, step);
        return Some(arith::truncf(b, single, ty));
    }
    let other = select(b, is_too_large, smaller, larger);
    let other = arith::bitcast(b, other, ty);
    let is_wrong = match mode {
        RoundingMode::Downward => cmpf(b, Ogt, widened, input),
        RoundingMode::Upward => cmpf(b, Olt, widened, input),
        RoundingMode::ToNearestAway => {
            let beyond = arith::extf(b, other, input.ty(b));
            let beyond = absf(b, beyond);
            let (below, above) = (arith::subf(b, exact, rounded), arith::subf(b, beyond, exact));
            let (is_tie, is_too_small) = (cmpf(b, Oeq, below, above), cmpf(b, Olt, rounded, exact));
            arith::andi(b, is_tie, is_too_small)
        }
        _ => is_too_large,
    };
    Some(select(b, is_wrong, other, nearest))
}

/// Builds `op` for each lane on its own; `None` if it works on scalars.
fn lane_by_lane(b: &mut Builder, op: Op) -> Option<Value> {
    let ty = Some(op.result_at(b, 0).ty(b)).filter(|ty| ty.is_vector(b))?;
    let positions = vector::positions(ty.shape(b));
    let lane = |position: Vec<i64>| {
        let mut state = OpState::of(b, op);
        state.operands.iter_mut().for_each(|operand| *operand = vector::extract(b, *operand, &position));
        state.types[0] = ty.element(b);
        b.create(state).result_at(b, 0)
    };
    let lanes: Vec<Value> = positions.map(lane).collect();
    Some(vector::from_elements(b, &lanes, ty))
}

/// The exact remainder, by long division of the significands. `OpFRem` rounds the quotient, and so loses all digits.
fn remainder(b: &mut Builder, x: Value, y: Value) -> Value {
    let ty = x.ty(b);
    if width(b, ty) < 32 {
        let (x, y) = (arith::extf(b, x, Type::F32), arith::extf(b, y, Type::F32));
        let wide = remainder(b, x, y);
        return arith::truncf(b, wide, ty);
    }
    let (fraction_bits, magnitudes) = (if ty == Type::F32 { 23 } else { 52 }, [absf(b, x), absf(b, y)]);
    // A significand has its leading one, unless the number is subnormal.
    let [(dividend, high), (divisor, low)] = magnitudes.map(|magnitude| {
        let bits = bits_of(b, magnitude);
        let field = arith::shrui(b, bits, fraction_bits);
        let exponent = arith::maxui(b, field, 1);
        let excess = arith::subi(b, exponent, 1);
        let excess = arith::shli(b, excess, fraction_bits);
        (arith::subi(b, bits, excess), exponent)
    });
    let divisor = arith::maxui(b, divisor, 1);
    let first = arith::remui(b, dividend, divisor);
    let [from, to] = [low, high].map(|it| arith::cast_int(b, it, Type::I32, Signedness::Unsigned));
    let steps = scf::for_(b, from, to, 1, &[first], |b, _, rest| {
        let twice = arith::addi(b, rest[0], rest[0]);
        // The difference wraps round if the divisor does not fit.
        let less = arith::subi(b, twice, divisor);
        [arith::minui(b, twice, less)]
    });
    let units = arith::uitofp(b, steps.result_at(b, 0), ty);
    let (fraction, scale) = (arith::mulf(b, units, 0.5_f64.powi(fraction_bits)), arith::shli(b, low, fraction_bits));
    let scale = arith::bitcast(b, scale, ty);
    let (rest, is_reduced) = (arith::mulf(b, fraction, scale), cmpf(b, Oge, magnitudes[0], magnitudes[1]));
    let rest = select(b, is_reduced, rest, magnitudes[0]);
    let rest = math::copysign(b, rest, x);
    let (is_finite, can_divide) = (cmpf(b, Olt, magnitudes[0], f64::INFINITY), cmpf(b, Ogt, magnitudes[1], 0.0));
    let is_defined = arith::andi(b, is_finite, can_divide);
    select(b, is_defined, rest, f64::NAN)
}
