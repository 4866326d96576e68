//! The cases of `math`.

use std::f64::consts::FRAC_2_SQRT_PI;

use terrace::prelude::*;

use super::{Template, fold_constants, parse};

fn ops(names: &str, operands: &str, operand: &'static str, result: &'static str) -> Vec<Template> {
    let op = |name| Template { text: format!("math.{name} {operands} : {operand}"), operand, results: vec![result] };
    names.split(' ').map(op).collect()
}

pub(super) fn integers() {
    for ty in ["i1", "i2", "i3", "i5"] {
        fold_constants(&ops("absi ctlz cttz ctpop", "$a", ty, ty));
        fold_constants(&ops("ipowi", "$a, $b", ty, ty));
    }
}

pub(super) fn exact_functions() {
    for ty in ["f8E5M2", "f8E4M3"] {
        fold_constants(&ops("absf ceil floor round roundeven trunc", "$a", ty, ty));
        fold_constants(&ops("isfinite isinf isnan isnormal", "$a", ty, "i1"));
    }
    for (name, operands) in [("copysign", "$a, $b"), ("fma", "$a, $b, %z"), ("clampf", "$a to [$b, %z]")] {
        fold_constants(&ops(name, operands, "f8E5M2", "f8E5M2"));
    }
}

/// The integral of the error function's derivative, by Simpson's rule.
fn bell(from: f64, to: f64) -> f64 {
    const STEPS: usize = 1000;
    let step = (to - from) / STEPS as f64;
    let weight = |at| if at == 0 || at == STEPS { 1.0 } else { [2.0, 4.0][at % 2] };
    let sum: f64 = (0..=STEPS).map(|at| weight(at) * (-(from + step * at as f64).powi(2)).exp()).sum();
    sum * step / 3.0 * FRAC_2_SQRT_PI
}

fn erf(x: f64) -> f64 {
    bell(0.0, x.clamp(-6.0, 6.0))
}

type Function = fn(f64, f64) -> f64;

/// The host's functions, where the folds use the `libm` crate.
const ROUNDED: [(&str, Function); 26] = [
    ("sqrt", |x, _| x.sqrt()),
    ("rsqrt", |x, _| x.sqrt().recip()),
    ("cbrt", |x, _| x.cbrt()),
    ("exp", |x, _| x.exp()),
    ("exp2", |x, _| x.exp2()),
    ("expm1", |x, _| x.exp_m1()),
    ("log", |x, _| x.ln()),
    ("log2", |x, _| x.log2()),
    ("log10", |x, _| x.log10()),
    ("log1p", |x, _| x.ln_1p()),
    ("sin", |x, _| x.sin()),
    ("cos", |x, _| x.cos()),
    ("tan", |x, _| x.tan()),
    ("asin", |x, _| x.asin()),
    ("acos", |x, _| x.acos()),
    ("atan", |x, _| x.atan()),
    ("sinh", |x, _| x.sinh()),
    ("cosh", |x, _| x.cosh()),
    ("tanh", |x, _| x.tanh()),
    ("asinh", |x, _| x.asinh()),
    ("acosh", |x, _| x.acosh()),
    ("atanh", |x, _| x.atanh()),
    ("erf", |x, _| erf(x)),
    ("erfc", |x, _| if x < 1.0 { 1.0 - erf(x) } else { bell(x.min(30.0), x.min(30.0) + 4.0) }),
    ("atan2", f64::atan2),
    ("powf", f64::powf),
];

/// These fold only for `f32` and `f64`, so they get every `f32` with two bits of mantissa, or pairs of some. Each must be
/// within one unit in the last place, and must decline exactly if its result is a NaN.
pub(super) fn rounded_functions() {
    let store = terrace::Store::new(terrace::DIALECTS);
    let all: Vec<f32> = (0..1 << 11).map(|top| f32::from_bits(top << 21)).filter(|it| !it.is_nan()).collect();
    let some = [0.0, 0.25, 0.5, 1.0, 2.0, 3.0, 2.5, 100.0, 1e-40, 1e30, f32::INFINITY].map(|it| [it, -it]).concat();
    for (name, function) in ROUNDED {
        let (operands, inputs): (_, Vec<_>) = match name {
            "atan2" | "powf" => ("$a, $b", some.iter().flat_map(|&x| some.iter().map(move |&y| [x, y])).collect()),
            _ => ("$a", all.iter().map(|&x| [x, 0.0]).collect()),
        };
        let (ir, body) =
            &parse(&store.context(), &ops(name, operands, "f32", "f32")[0].function(["f32"; 2], "", "%x", "%y"));
        let op = body.first_op(ir).unwrap();
        for input in inputs {
            let constants = input.map(|it| Some(Attr::float(ir, Type::F32, it.into())));
            let found = match op.fold_with(ir, &constants[..op.operands(ir).len()]) {
                Some(Folded::Attr(attr)) => f32::from_bits(attr.as_float(ir).unwrap().bits() as u32),
                _ => f32::NAN,
            };
            let expected = function(input[0].into(), input[1].into()) as f32;
            let is_close = found.to_bits().abs_diff(expected.to_bits()) <= 1 || found.is_nan() && expected.is_nan();
            assert!(is_close, "math.{name} on {input:?}: {found:e}, expected {expected:e}");
        }
    }
}
