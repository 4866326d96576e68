//! `arith-expand`: rewrites `arith` ops that targets seldom have into those that they all have.

use terrace_arith::{self as arith, FloatPredicate, IntPredicate, RoundingMode};
use terrace_ir::numeric::{FloatFormat, Signedness};
use terrace_ir::prelude::*;

/// Rewrites rounding divisions, minima, maxima and scaled conversions into simpler `arith` ops.
#[derive(Pass, Debug)]
#[pass(name = "arith-expand")]
#[non_exhaustive]
pub struct ArithExpand {
    /// Also rewrite conversions between `bf16` and `f32` into integer ops.
    include_bf16: bool,
    /// Also rewrite conversions from and to `f4E2M1FN`.
    include_f4e2m1: bool,
    /// Also rewrite conversions from and to `f8E8M0FNU`.
    include_f8e8m0: bool,
}

impl Run for ArithExpand {
    fn run(&self, ir: &mut Ir, root: Op, _: &mut PassContext) -> Result<()> {
        let wanted = [
            (self.include_bf16, FloatFormat::BF16),
            (self.include_f4e2m1, FloatFormat::F4E2M1FN),
            (self.include_f8e8m0, FloatFormat::F8E8M0FNU),
        ];
        let formats: Vec<_> = wanted.iter().filter(|it| it.0).map(|it| it.1).collect();
        // The scaled conversions give plain ones, which the second round sees.
        for_each_op(ir, root, |b, op| {
            expand_division(b, op).or_else(|| expand_extreme(b, op)).or_else(|| expand_scaling(b, op))
        });
        if !formats.is_empty() {
            for_each_op(ir, root, |b, op| expand_conversion(b, op, &formats));
        }
        Ok(())
    }
}

/// Replaces each `arith` op for which `expand` gives a value. Ops on dynamic shapes stay: no constant has their type.
fn for_each_op(ir: &mut Ir, root: Op, expand: impl Fn(&mut Builder, Op) -> Option<Value>) {
    let has_constants = |ty: Type| !ty.is_shaped(ir) || ty.has_static_shape(ir);
    let is_candidate = |op: &Op| op.belongs_to(ir, &arith::DIALECT) && op.result_types(ir).all(has_constants);
    for op in root.walk(ir).filter(is_candidate).collect::<Vec<_>>() {
        let b = &mut Builder::before(ir, op);
        if let Some(value) = expand(b, op) {
            b.replace_op(op, &[value]);
        }
    }
}

/// Builds what an `arith.ceildivsi`, `arith.ceildivui` or `arith.floordivsi` computes; `None` for any other op.
pub fn expand_division(b: &mut Builder, op: Op) -> Option<Value> {
    let &[lhs, rhs] = op.operands(b) else { return None };
    if op.is::<arith::CeilDivUIOp>(b) {
        Some(ceil_div_unsigned(b, lhs, rhs))
    } else {
        let up = op.is::<arith::CeilDivSIOp>(b);
        (up || op.is::<arith::FloorDivSIOp>(b)).then(|| rounding_div_signed(b, lhs, rhs, up))
    }
}

/// Builds the unsigned quotient, rounded up.
fn ceil_div_unsigned(b: &mut Builder, lhs: Value, rhs: Value) -> Value {
    let is_zero = arith::cmpi(b, IntPredicate::Eq, lhs, 0);
    let below = arith::subi(b, lhs, 1);
    let quotient = arith::divui(b, below, rhs);
    let above = arith::addi(b, quotient, 1);
    arith::select(b, is_zero, lhs, above)
}

/// Builds the signed quotient, rounded `up` or down. It corrects the truncated quotient, so nothing overflows on the way.
fn rounding_div_signed(b: &mut Builder, lhs: Value, rhs: Value, up: bool) -> Value {
    let quotient = arith::divsi(b, lhs, rhs);
    let product = arith::muli(b, quotient, rhs);
    let inexact = arith::cmpi(b, IntPredicate::Ne, lhs, product);
    let signs = arith::xori(b, lhs, rhs);
    let wrong_way = arith::cmpi(b, if up { IntPredicate::Sge } else { IntPredicate::Slt }, signs, 0);
    let needs_step = arith::andi(b, inexact, wrong_way);
    let stepped = arith::addi(b, quotient, if up { 1 } else { -1 });
    arith::select(b, needs_step, stepped, quotient)
}

/// Builds what a minimum or a maximum computes, from comparisons; `None` for any other op.
pub fn expand_extreme(b: &mut Builder, op: Op) -> Option<Value> {
    let &[lhs, rhs] = op.operands(b) else { return None };
    let integers = [
        (arith::MaxSIOp::DEF, IntPredicate::Sgt),
        (arith::MaxUIOp::DEF, IntPredicate::Ugt),
        (arith::MinSIOp::DEF, IntPredicate::Slt),
        (arith::MinUIOp::DEF, IntPredicate::Ult),
    ];
    if let Some(&(_, predicate)) = integers.iter().find(|it| it.0 == op.def(b)) {
        let takes_left = arith::cmpi(b, predicate, lhs, rhs);
        return Some(arith::select(b, takes_left, lhs, rhs));
    }
    let is_max = op.is::<arith::MaximumFOp>(b) || op.is::<arith::MaxNumFOp>(b);
    let keeps_nan = op.is::<arith::MaximumFOp>(b) || op.is::<arith::MinimumFOp>(b);
    if !is_max && !keeps_nan && !op.is::<arith::MinNumFOp>(b) {
        return None;
    }
    // This comparison also holds if either is a NaN.
    let takes_left = arith::cmpf(b, if is_max { FloatPredicate::Ugt } else { FloatPredicate::Ult }, lhs, rhs);
    let mut chosen = arith::select(b, takes_left, lhs, rhs);
    if keeps_nan {
        // Equal operands differ at most in the sign of a zero.
        let (left, right) = (bits_of(b, lhs), bits_of(b, rhs));
        let merged = if is_max { arith::andi(b, left, right) } else { arith::ori(b, left, right) };
        let merged = arith::bitcast(b, merged, lhs.ty(b));
        let equal = arith::cmpf(b, FloatPredicate::Oeq, lhs, rhs);
        chosen = arith::select(b, equal, merged, chosen);
    }
    let tested = if keeps_nan { rhs } else { lhs };
    let takes_right = arith::cmpf(b, FloatPredicate::Uno, tested, tested);
    Some(arith::select(b, takes_right, rhs, chosen))
}

/// Builds what a scaled conversion computes; `None` for any other op.
pub fn expand_scaling(b: &mut Builder, op: Op) -> Option<Value> {
    let truncation = op.cast::<arith::ScalingTruncFOp>(b);
    if truncation.is_none() && !op.is::<arith::ScalingExtFOp>(b) {
        return None;
    }
    let (input, mut scale, to) = (op.operand(b, 0), op.operand(b, 1), op.result_at(b, 0).ty(b));
    let exponent = like(b, scale, Type::float(b, FloatFormat::F8E8M0FNU));
    if scale.ty(b) != exponent {
        // Only the exponent of the scale counts.
        let single = resize_float(b, scale, Type::F32);
        scale = narrow(b, single, exponent, Some(RoundingMode::TowardZero));
    }
    let scale = resize_float(b, scale, if truncation.is_some() { input.ty(b) } else { to }.element(b));
    Some(match truncation {
        Some(truncation) => {
            let scaled = arith::divf(b, input, scale);
            narrow(b, scaled, to, truncation.rounding(b))
        }
        None => {
            let wide = arith::extf(b, input, to);
            arith::mulf(b, wide, scale)
        }
    })
}

fn narrow(b: &mut Builder, value: Value, ty: Type, rounding: Option<RoundingMode>) -> Value {
    let op = arith::TruncFOp::build(b, value, ty);
    op.set_rounding(b, rounding);
    op.out(b)
}

/// The type of `value` with another element type.
fn like(ir: &Ir, value: Value, element: Type) -> Type {
    value.ty(ir).with_element(ir, element)
}

fn width(ir: &Ir, ty: Type) -> u32 {
    ty.element(ir).bit_width(ir).unwrap_or(0)
}

/// Builds the integer that has the bits of `float`.
pub fn bits_of(b: &mut Builder, float: Value) -> Value {
    arith::bitcast(b, float, like(b, float, Type::int(b, width(b, float.ty(b)))))
}

fn resize_int(b: &mut Builder, value: Value, width: u32) -> Value {
    arith::cast_int(b, value, like(b, value, Type::int(b, width)), Signedness::Unsigned)
}

fn resize_float(b: &mut Builder, value: Value, element: Type) -> Value {
    let ty = like(b, value, element);
    match width(b, ty).cmp(&width(b, value.ty(b))) {
        _ if ty == value.ty(b) => value,
        std::cmp::Ordering::Greater => arith::extf(b, value, ty),
        std::cmp::Ordering::Less => arith::truncf(b, value, ty),
        std::cmp::Ordering::Equal => {
            let single = arith::extf(b, value, like(b, value, Type::F32));
            arith::truncf(b, single, ty)
        }
    }
}

/// Rewrites a conversion from or to one of `formats` through the bits of an `f32`.
pub fn expand_conversion(b: &mut Builder, op: Op, formats: &[FloatFormat]) -> Option<Value> {
    let (&input, to) = (op.operands(b).first()?, op.results(b).get(0)?.ty(b));
    let listed = |ty: Type| ty.element(b).float_format(b).filter(|format| formats.contains(format));
    if op.is::<arith::ExtFOp>(b) {
        let format = listed(input.ty(b))?;
        let bits = bits_of(b, input);
        let bits = resize_int(b, bits, 32);
        let bits = widen_bits(b, bits, format);
        let single = arith::bitcast(b, bits, like(b, input, Type::F32));
        return Some(resize_float(b, single, to.element(b)));
    }
    let rounding = op.cast::<arith::TruncFOp>(b)?.rounding(b).unwrap_or(RoundingMode::ToNearestEven);
    // Coming from a wider type by way of `f32` would round twice.
    let format = listed(to).filter(|_| width(b, input.ty(b)) <= 32)?;
    let truncates = rounding == RoundingMode::TowardZero && format == FloatFormat::F8E8M0FNU;
    if rounding != RoundingMode::ToNearestEven && !truncates {
        return None;
    }
    let single = resize_float(b, input, Type::F32);
    let bits = bits_of(b, single);
    let bits = narrow_bits(b, bits, format, truncates);
    let bits = resize_int(b, bits, format.width());
    Some(arith::bitcast(b, bits, to))
}

/// `if lhs predicate rhs { yes } else { no }`, where `no` gives the type.
fn choose(b: &mut Builder, (lhs, predicate, rhs): (Value, IntPredicate, i64), yes: impl Into<Arg>, no: Value) -> Value {
    let holds = arith::cmpi(b, predicate, lhs, rhs);
    arith::select(b, holds, yes, no)
}

/// The bits of the `f32` that equals the value of `format` in the low bits of `bits`.
fn widen_bits(b: &mut Builder, bits: Value, format: FloatFormat) -> Value {
    match format {
        FloatFormat::BF16 => arith::shli(b, bits, 16),
        FloatFormat::F8E8M0FNU => {
            let power = arith::shli(b, bits, 23);
            // The smallest power is subnormal as an `f32`.
            let power = choose(b, (bits, IntPredicate::Eq, 0), 0x0040_0000, power);
            choose(b, (bits, IntPredicate::Eq, 0xFF), 0x7FC0_0000, power)
        }
        _ => {
            let magnitude = arith::andi(b, bits, 7);
            let rebiased = arith::addi(b, magnitude, (127 - 1) << 1);
            let normal = arith::shli(b, rebiased, 22);
            let subnormal = arith::muli(b, magnitude, i64::from(0.5f32.to_bits()));
            let magnitude = choose(b, (magnitude, IntPredicate::Ult, 2), subnormal, normal);
            let sign = arith::andi(b, bits, 8);
            let sign = arith::shli(b, sign, 28);
            arith::ori(b, magnitude, sign)
        }
    }
}

/// The encoding in `format` of the `f32` whose bits are `bits`, rounded to nearest unless it `truncates`.
fn narrow_bits(b: &mut Builder, bits: Value, format: FloatFormat, truncates: bool) -> Value {
    let magnitude = arith::andi(b, bits, i32::MAX);
    let is_nan = (magnitude, IntPredicate::Ugt, i64::from(f32::INFINITY.to_bits()));
    match format {
        FloatFormat::BF16 => {
            // Adding just under half a unit, and the lowest kept bit, carries exactly when the value rounds up.
            let upper = arith::shrui(b, bits, 16);
            let odd = arith::andi(b, upper, 1);
            let bias = arith::addi(b, odd, 0x7FFF);
            let biased = arith::addi(b, bits, bias);
            let rounded = arith::shrui(b, biased, 16);
            let quiet = arith::ori(b, upper, 0x40);
            choose(b, is_nan, quiet, rounded)
        }
        FloatFormat::F8E8M0FNU if truncates => arith::shrui(b, magnitude, 23),
        FloatFormat::F8E8M0FNU => {
            let biased = arith::addi(b, magnitude, 0x0040_0000);
            let exponent = arith::shrui(b, biased, 23);
            let exponent = choose(b, (magnitude, IntPredicate::Ult, 0x0060_0000), 0, exponent);
            choose(b, is_nan, 0xFF, exponent)
        }
        _ => {
            let mut code = arith::const_int(b, bits.ty(b), 0);
            for (above, midpoint) in (1..).zip([0.25f32, 0.75, 1.25, 1.75, 2.5, 3.5, 5.0]) {
                let passes = if above % 2 == 0 { IntPredicate::Uge } else { IntPredicate::Ugt };
                code = choose(b, (magnitude, passes, midpoint.to_bits().into()), above, code);
            }
            let sign = arith::shrui(b, bits, 28);
            let sign = arith::andi(b, sign, 8);
            arith::ori(b, code, sign)
        }
    }
}
