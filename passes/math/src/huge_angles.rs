//! Reduces an angle of any size by quarter turns, with integers, after Payne and Hanek.
//!
//! The angle is `m 2^e` with an integer `m`. Of `2/pi`, the bits above `2^-e` add only whole turns to the product, and
//! those far below do not show in it. So three words of `2/pi` are enough, from a place that `e` gives.

use std::f64::consts::FRAC_PI_2;

use terrace_arith::{self as arith, FloatPredicate, IntPredicate, addi, andi, ori, select, shli, shrsi, shrui, xori};
use terrace_ir::prelude::*;
use terrace_math::fma;

use crate::lanes::Lanes;

/// The bits of `2/pi`, highest first.
const TWO_OVER_PI: [u64; 19] = [
    0xA2F9_836E_4E44_1529,
    0xFC27_57D1_F534_DDC0,
    0xDB62_9599_3C43_9041,
    0xFE51_63AB_DEBB_C561,
    0xB724_6E3A_424D_D2E0,
    0x0649_2EEA_09D1_921C,
    0xFE1D_EB1C_B129_A73E,
    0xE882_35F5_2EBB_4484,
    0xE99C_7026_B45F_7E41,
    0x3991_D639_8353_39F4,
    0x9C84_5F8B_BDF9_283B,
    0x1FF8_97FF_DE05_980F,
    0xEF2F_118B_5A0A_6D1F,
    0x6D36_7ECF_27CB_09B7,
    0x4F46_3F66_9E5F_EA2D,
    0x7527_BAC7_EBE5_F17B,
    0x3D07_39F7_8A52_92EA,
    0x6BFB_5FB1_1F8D_5D08,
    0x5603_3046_FC7B_6BAB,
];

/// `r`, and an integer whose low bits are `n`, for a `magnitude` above 1,000 that is `n pi/2 + r`.
pub(crate) fn reduce(b: &mut Lanes, magnitude: Value) -> [Value; 2] {
    let (width, fraction_bits, bias, bits) = (b.choose(32_i64, 64), b.fraction_bits(), b.bias(), b.bits(magnitude));
    let significand = nested!(ori(b, andi(b, bits, (1_i64 << fraction_bits) - 1), 1_i64 << fraction_bits));
    // A word of zeros comes before the table.
    let place = nested!(addi(b, shrui(b, bits, fraction_bits), width - 2 - bias - fraction_bits));
    let [high, middle, low] = window(b, place);

    let (upper, lower) =
        (arith::MulUIExtendedOp::build(b, significand, middle), arith::MulUIExtendedOp::build(b, significand, low));
    let sum = nested!(arith::AddUIExtendedOp::build(b, upper.result_at(b, 0), lower.result_at(b, 1)));
    let (bottom, carry) = (sum.sum(b), nested!(arith::extui(b, sum.overflow(b), bits.ty(b))));
    let top = nested!(addi(b, addi(b, arith::muli(b, significand, high), upper.result_at(b, 1)), carry));
    let quadrant = nested!(shrui(b, addi(b, top, 1_i64 << (width - 3)), width - 2));

    // The rest is a signed fraction of two words. Its magnitude is converted, so that the words do not cancel.
    let rest = [nested!(ori(b, shli(b, top, 2), shrui(b, bottom, width - 2))), shli(b, bottom, 2)];
    let (sign, ty, unit) = (shrsi(b, rest[0], width - 1), b.ty, 0.5_f64.powi(width as i32));
    let [coarse, fine] = rest.map(|word| nested!(arith::uitofp(b, xori(b, word, sign), ty)));
    let r = nested!(arith::mulf(b, fma(b, fine, unit, coarse), FRAC_PI_2 * unit));
    let r = nested!(select(b, arith::cmpi(b, IntPredicate::Eq, sign, 0), r, arith::negf(b, r)));
    [b.pick((magnitude, FloatPredicate::Oeq, f64::INFINITY), f64::NAN, r), quadrant]
}

/// The three words of the table that start at the bit `place`.
fn window(b: &mut Lanes, place: Value) -> [Value; 3] {
    let halves = TWO_OVER_PI[..4].iter().flat_map(|&word| [(word >> 32) as i32, word as i32]).map(i64::from).take(7);
    let table: Vec<i64> = b.choose(halves.collect(), TWO_OVER_PI.iter().map(|&word| word as i64).collect());
    let (width, table) = (b.choose(32_i64, 64), [vec![0], table].concat());
    let (first, distance) = (shrui(b, place, i64::from(width.ilog2())), andi(b, place, width - 1));
    let mut words = [0, 1, 2, 3].map(|at| nested!(arith::const_int(b, place.ty(b), table[at])));
    for (start, row) in table.windows(4).enumerate().skip(1) {
        let is_hit = arith::cmpi(b, IntPredicate::Eq, first, start);
        words = [0, 1, 2, 3].map(|at| select(b, is_hit, row[at], words[at]));
    }
    // A shift by the whole width is undefined, so that to the right takes two steps.
    let back = xori(b, distance, width - 1);
    [0, 1, 2].map(|at| nested!(ori(b, shli(b, words[at], distance), shrui(b, shrui(b, words[at + 1], 1), back))))
}
