//! Conversions of the types that processors lack: halves, and integers of several words.

use super::long::mode;
use super::wide::RUNTIME_BITS;
use super::*;

/// The bits of the fraction of a double, and the bias of its exponent.
const FRACTION_BITS: i64 = 52;
const BIAS: i64 = 1023;

impl<B: Build + ?Sized> Casts for B {}

/// The conversions that any builder can make of its simpler ones.
pub trait Casts: Build {
    /// Converts floats from or to `f16` or `bf16`. Each rounds only once.
    fn resize_half(&mut self, val: Val, ty: Type) -> Val {
        let singles = ty.with(Scalar::F32);
        match (val.ty.scalar, ty.scalar) {
            (Scalar::BF16, Scalar::F32) => {
                let low = self.bitcast(val, ty.with_int(16));
                let low = self.resize_int(low, ty.with_int(32), false);
                let high = self.int_with(IntOp::Shl, low, 16);
                self.bitcast(high, ty)
            }
            (Scalar::F16, Scalar::F32) => extend_f16(self, val),
            (Scalar::F32, half) => {
                let bits = if half == Scalar::F16 { round_to_f16(self, val) } else { round_to_bf16(self, val) };
                self.bitcast(bits, ty)
            }
            (Scalar::F64, _) => {
                let nearest = self.resize_float(val, singles);
                let back = self.resize_float(nearest, val.ty);
                let inexact = self.compare_floats(FloatCond::One, back, val);
                let [rounded, exact] = [back, val].map(|val| self.magnitude(val));
                let overshot = self.compare_floats(FloatCond::Ogt, rounded, exact);
                let odd = self.make_odd(nearest, inexact, overshot);
                self.resize_float(odd, ty)
            }
            _ => {
                let exact = self.resize_float(val, singles);
                self.resize_float(exact, ty)
            }
        }
    }

    /// Converts integers to floats, if the floats are halves or the integers have more than 64 bits.
    fn unusual_int_to_float(&mut self, val: Val, ty: Type, signed: bool) -> Option<Val> {
        Some(if ty.scalar.is_half() {
            let exact = if val.ty.bits() <= 24 { Scalar::F32 } else { Scalar::F64 };
            let val = shorten_for_half(self, val, signed);
            let exact = self.int_to_float(val, ty.with(exact), signed);
            self.resize_float(exact, ty)
        } else if val.ty.bits() <= 64 {
            return None;
        } else if ty.lanes.is_some() {
            self.by_lane(ty, [val], |b, [lane]| b.int_to_float(lane, ty.element(), signed))
        } else if val.ty.bits() > RUNTIME_BITS {
            huge_int_to_float(self, val, ty, signed)
        } else {
            runtime_int_to_float(self, val, ty, signed)
        })
    }

    /// Converts floats to integers, if the floats are halves or the integers have more than 64 bits.
    fn unusual_float_to_int(&mut self, val: Val, ty: Type, signed: bool) -> Option<Val> {
        Some(if val.ty.scalar.is_half() {
            let exact = self.resize_float(val, ty.with(Scalar::F32));
            self.float_to_int(exact, ty, signed)
        } else if ty.bits() <= 64 {
            return None;
        } else if ty.lanes.is_some() {
            self.by_lane(ty, [val], |b, [lane]| b.float_to_int(lane, ty.element(), signed))
        } else if ty.bits() > RUNTIME_BITS {
            float_to_huge_int(self, val, ty)
        } else {
            runtime_float_to_int(self, val, ty, signed)
        })
    }
}

/// Has the compiler's runtime convert a scalar integer of up to 128 bits.
pub(super) fn runtime_int_to_float(b: &mut (impl Build + ?Sized), val: Val, ty: Type, signed: bool) -> Val {
    let val = b.resize_int(val, ty.with_int(RUNTIME_BITS), signed);
    let name = format!("__float{}ti{}", if signed { "" } else { "un" }, mode(ty));
    b.call_library(&name, &[val], ty)
}

/// Has the compiler's runtime convert a float to a scalar integer of up to 128 bits.
pub(super) fn runtime_float_to_int(b: &mut (impl Build + ?Sized), val: Val, ty: Type, signed: bool) -> Val {
    let name = format!("__fix{}{}ti", if signed { "" } else { "uns" }, mode(val.ty));
    let whole = b.call_library(&name, &[val], ty.with_int(RUNTIME_BITS));
    b.resize_int(whole, ty, signed)
}

/// Moved to their places in an `f32`, the bits of an `f16` are a number that is 2^112 times too small.
fn extend_f16(b: &mut (impl Build + ?Sized), val: Val) -> Val {
    let (ints, singles) = (val.ty.with_int(32), val.ty.with(Scalar::F32));
    let bits = b.bitcast(val, val.ty.with_int(16));
    let bits = b.resize_int(bits, ints, false);
    let (magnitude, sign) = (b.int_with(IntOp::And, bits, 0x7fff), b.int_with(IntOp::And, bits, 0x8000));
    let (moved, sign) = (b.int_with(IntOp::Shl, magnitude, 13), b.int_with(IntOp::Shl, sign, 16));
    let largest = b.ints(ints, 0x7bff);
    let (is_special, special) = (b.compare(IntCond::Sgt, magnitude, largest), b.int_with(IntOp::Or, moved, 0xff << 23));
    let small = b.select(is_special, special, moved);
    let small = b.int(IntOp::Or, small, sign);
    let (small, scale) = (b.bitcast(small, singles), b.ints(singles, (127 + 112) << 23));
    b.float(FloatOp::Mul, small, scale)
}

fn round_to_f16(b: &mut (impl Build + ?Sized), val: Val) -> Val {
    const INFINITY: i64 = 0x7c00;
    const HALF: i64 = 126 << 23;
    let ints = val.ty.with_int(32);
    let (bits, positive) = (b.bitcast(val, ints), b.magnitude(val));
    let magnitude = b.bitcast(positive, ints);
    let truncated = b.int_with(IntOp::LShr, magnitude, 13);
    let is_odd = b.int_with(IntOp::And, truncated, 1);
    let bias = b.int_with(IntOp::Add, is_odd, 0xfff - (112 << 23));
    let biased = b.int(IntOp::Add, magnitude, bias);
    let normal = b.int_with(IntOp::LShr, biased, 13);
    let normal = b.int_with(IntOp::SMin, normal, INFINITY);
    // The last bit of a half is worth as much as that of a subnormal `f16`, so adding it does the rounding.
    let half = b.ints(val.ty, HALF);
    let sum = b.float(FloatOp::Add, positive, half);
    let sum = b.bitcast(sum, ints);
    let (subnormal, least_normal) = (b.int_with(IntOp::Sub, sum, HALF), b.ints(ints, 113 << 23));
    let is_small = b.compare(IntCond::Slt, magnitude, least_normal);
    let number = b.select(is_small, subnormal, normal);
    let (is_nan, payload) = (b.compare_floats(FloatCond::Uno, val, val), b.int_with(IntOp::And, truncated, 0x3ff));
    let nan = b.int_with(IntOp::Or, payload, INFINITY | 0x200);
    let (result, high) = (b.select(is_nan, nan, number), b.int_with(IntOp::LShr, bits, 16));
    let sign = b.int_with(IntOp::And, high, 0x8000);
    let result = b.int(IntOp::Or, result, sign);
    b.resize_int(result, val.ty.with_int(16), false)
}

fn round_to_bf16(b: &mut (impl Build + ?Sized), val: Val) -> Val {
    const QUIET: i64 = 0x40;
    let bits = b.bitcast(val, val.ty.with_int(32));
    let truncated = b.int_with(IntOp::LShr, bits, 16);
    let is_odd = b.int_with(IntOp::And, truncated, 1);
    let bias = b.int_with(IntOp::Add, is_odd, 0x7fff);
    let biased = b.int(IntOp::Add, bits, bias);
    let rounded = b.int_with(IntOp::LShr, biased, 16);
    let (is_nan, nan) = (b.compare_floats(FloatCond::Uno, val, val), b.int_with(IntOp::Or, truncated, QUIET));
    let result = b.select(is_nan, nan, rounded);
    b.resize_int(result, val.ty.with_int(16), false)
}

/// Rounds integers to odd until a double holds them exactly, keeping far more bits than a half has.
fn shorten_for_half(b: &mut (impl Build + ?Sized), mut val: Val, signed: bool) -> Val {
    for threshold in (52..i64::from(val.ty.bits())).step_by(32) {
        let magnitude = if signed { b.abs(val) } else { val };
        let (high, zero) = (b.int_with(IntOp::LShr, magnitude, threshold), b.zero(val.ty));
        let is_long = b.compare(IntCond::Ne, high, zero);
        let kept = b.int_with(IntOp::LShr, val, threshold - 16);
        let truncated = b.int_with(IntOp::Shl, kept, threshold - 16);
        let inexact = b.compare(IntCond::Ne, truncated, val);
        let inexact = b.resize_int(inexact, val.ty, false);
        let odd = b.int(IntOp::Or, kept, inexact);
        let odd = b.int_with(IntOp::Shl, odd, threshold - 16);
        val = b.select(is_long, odd, val);
    }
    val
}

/// Converts the leading 64 bits, rounded to odd, and scales the result.
fn huge_int_to_float(b: &mut (impl Build + ?Sized), val: Val, ty: Type, signed: bool) -> Val {
    let (magnitude, zero) = (if signed { b.abs(val) } else { val }, b.zero(val.ty));
    let (zeros, excess) = (b.count(Count::LeadingZeros, magnitude), b.ints(val.ty, i64::from(val.ty.bits()) - 64));
    let dropped = b.saturating(IntOp::Sub, false, excess, zeros);
    let leading = b.int(IntOp::LShr, magnitude, dropped);
    let truncated = b.int(IntOp::Shl, leading, dropped);
    let inexact = b.compare(IntCond::Ne, truncated, magnitude);
    let [leading, inexact] = [leading, inexact].map(|val| b.resize_int(val, Type::I64, false));
    let odd = b.int(IntOp::Or, leading, inexact);
    let (small, exponent) = (b.int_to_float(odd, ty, false), b.resize_int(dropped, Type::I32, false));
    let positive = b.scale(small, exponent);
    let is_negative = b.compare(if signed { IntCond::Slt } else { IntCond::Ult }, val, zero);
    let negative = b.negate(positive);
    b.select(is_negative, negative, positive)
}

/// Shifts the significand of a double to its place.
fn float_to_huge_int(b: &mut (impl Build + ?Sized), val: Val, ty: Type) -> Val {
    let double = b.resize_float(val, Type::of(Scalar::F64));
    let bits = b.bitcast(double, Type::I64);
    let (fraction, high) =
        (b.int_with(IntOp::And, bits, (1 << FRACTION_BITS) - 1), b.int_with(IntOp::LShr, bits, FRACTION_BITS));
    let (significand, exponent) =
        (b.int_with(IntOp::Or, fraction, 1 << FRACTION_BITS), b.int_with(IntOp::And, high, 2 * BIAS + 1));
    let whole = b.ints(Type::I64, BIAS + FRACTION_BITS);
    let [down, up] = [[whole, exponent], [exponent, whole]].map(|[x, y]| b.saturating(IntOp::Sub, false, x, y));
    let down = b.int_with(IntOp::UMin, down, 63);
    let (lowered, sign) = (b.int(IntOp::LShr, significand, down), b.int_with(IntOp::AShr, bits, 63));
    let [lowered, up, sign] = [lowered, up, sign].map(|val| b.resize_int(val, ty, true));
    let magnitude = b.int(IntOp::Shl, lowered, up);
    let flipped = b.int(IntOp::Xor, magnitude, sign);
    b.int(IntOp::Sub, flipped, sign)
}
