//! The polynomials of `math-polynomial-approximation` against Rust's own functions, in units of the last place.
//!
//! `TERRACE_MATH_STRIDE=1` tries every `f32`, and prints the largest errors.

use terrace::{Store, jit};

use crate::Test;

pub(crate) const TESTS: &[Test] = &[
    ("math: functions of singles keep their error bounds", singles),
    ("math: functions of doubles keep their error bounds", doubles),
    ("math: powers keep their error bounds", powers),
];

/// An op, the function that it computes, and the bound that docs/math.md states.
type Row = (&'static str, fn(f64) -> f64, f64);

const FUNCTIONS: [Row; 16] = [
    ("exp", f64::exp, 1.5),
    ("exp2", f64::exp2, 1.5),
    ("expm1", f64::exp_m1, 2.0),
    ("sinh", f64::sinh, 2.0),
    ("cosh", f64::cosh, 2.0),
    ("tanh", f64::tanh, 3.0),
    ("erf", libm::erf, 1.5),
    ("log", f64::ln, 1.5),
    ("log2", f64::log2, 1.5),
    ("log10", f64::log10, 2.0),
    ("log1p", f64::ln_1p, 1.5),
    ("sin", f64::sin, 2.0),
    ("cos", f64::cos, 2.0),
    ("tan", f64::tan, 4.0),
    ("atan", f64::atan, 2.0),
    ("rsqrt", |x| 1.0 / x.sqrt(), 1.5),
];

const SPECIAL: [f64; 16] =
    [0.0, 1.0, 2.0, 3.0, 0.5, 1e-45, 5e-324, 88.72, 89.4, 103.9, 709.78, 710.4, 745.1, 3.4e38, f64::INFINITY, f64::NAN];

/// Compiles a function that applies `op` to `%x`, or to `%x` and `%y`, eight lanes at a time.
fn compile(op: &str, [x, y]: [&str; 2]) -> jit::Function {
    let text = format!(
        "func.func @map(%xs: memref<?x{x}>, %ys: memref<?x{y}>, %out: memref<?x{x}>) {{
          %c0 = arith.constant 0 : index
          %c8 = arith.constant 8 : index
          %size = memref.dim %xs, %c0 : memref<?x{x}>
          scf.for %i = %c0 to %size step %c8 {{
            %x = vector.load %xs[%i] : memref<?x{x}>, vector<8x{x}>
            %y = vector.load %ys[%i] : memref<?x{y}>, vector<8x{y}>
            %result = math.{op}
            vector.store %result, %out[%i] : memref<?x{x}>, vector<8x{x}>
          }}
          return
        }}"
    );
    let store = Store::new(terrace::DIALECTS);
    jit::compile(&mut terrace::parse::read(&store.context(), "map.mlir", &text).unwrap(), "map").unwrap()
}

#[allow(unsafe_code, reason = "it calls compiled code")]
fn apply<X: jit::Element + Default, Y: jit::Element>(function: &jit::Function, xs: &[X], ys: &[Y]) -> Vec<X> {
    assert!(xs.len().is_multiple_of(8) && xs.len() == ys.len());
    let (mut xs, mut ys, mut out) = (xs.to_vec(), ys.to_vec(), vec![X::default(); xs.len()]);
    // SAFETY: the arrays have one length, which is a multiple of the vector's.
    unsafe { function.call::<()>((&mut xs, &mut ys, &mut out)) }.unwrap();
    out
}

/// The distance in last places of singles or of doubles. NaNs, infinities and the signs of zeros have to agree.
fn error(found: f64, expected: f64, is_single: bool) -> f64 {
    let (rounded, least, bits) = if is_single { (f64::from(expected as f32), -126, 23) } else { (expected, -1022, 52) };
    if expected == 0.0 || !rounded.is_finite() || !found.is_finite() {
        let agree = found.to_bits() == rounded.to_bits() || found.is_nan() && rounded.is_nan();
        return if agree { 0.0 } else { f64::INFINITY };
    }
    libm::scalbn((found - expected).abs(), bits - libm::ilogb(expected).max(least))
}

fn special_values() -> Vec<f64> {
    SPECIAL.into_iter().flat_map(|x| [x, -x]).collect()
}

/// Any bits, and numbers of the size at which most functions do something.
fn random_values(seed: u64) -> Vec<f64> {
    let mut rng = fastrand::Rng::with_seed(seed);
    let mut values: Vec<_> = (0..4096).map(|_| f64::from_bits(rng.u64(..))).collect();
    values.extend((0..32_768).map(|_| (rng.f64() - 0.5) * 2_f64.powi(rng.i32(-4..12))));
    values.extend((0..1024).map(|_| f64::from(rng.u32(..40_000)) * std::f64::consts::FRAC_PI_2));
    [values, special_values()].concat()
}

fn singles() {
    let stride = std::env::var("TERRACE_MATH_STRIDE").map_or(65_521, |text| text.parse().unwrap());
    for (op, reference, bound) in FUNCTIONS {
        let (function, mut worst) = (compile(&format!("{op} %x : vector<8xf32>"), ["f32"; 2]), 0.0_f64);
        let sweep = (0..=u32::MAX).step_by(stride).map(f32::from_bits);
        let mut values = random_values(1).into_iter().map(|x| x as f32).chain(sweep).peekable();
        while values.peek().is_some() {
            let mut xs: Vec<_> = values.by_ref().take(1 << 16).collect();
            xs.resize(xs.len().next_multiple_of(8), 0.0);
            for (&x, found) in xs.iter().zip(apply(&function, &xs, &xs)) {
                worst = worst.max(error(found.into(), reference(x.into()), true));
                assert!(worst <= bound, "{op}({x:e}) is {found:e}, which is off by {worst}");
            }
        }
        println!("{op}: {worst:.2}");
    }
}

fn doubles() {
    let xs = random_values(2);
    for (op, reference, bound) in FUNCTIONS {
        let function = compile(&format!("{op} %x : vector<8xf64>"), ["f64"; 2]);
        for (&x, found) in xs.iter().zip(apply(&function, &xs, &xs)) {
            // The reference is itself a rounded double.
            let error = error(found, reference(x), false);
            assert!(error <= bound + 1.0, "{op}({x:e}) is {found:e}, which is off by {error}");
        }
    }
}

fn powers() {
    let (special, mut rng) = (special_values(), fastrand::Rng::with_seed(3));
    let mut pairs: Vec<_> = special.iter().flat_map(|&x| special.iter().map(move |&y| (x, y))).collect();
    pairs.extend(random_values(4).into_iter().zip(random_values(5)));
    // Results all over the range of singles.
    pairs.extend(random_values(6).into_iter().map(|x| (x.abs(), (300.0 * rng.f64() - 160.0) / x.abs().log2())));
    let (xs, ys): (Vec<_>, Vec<_>) = pairs.into_iter().map(|(x, y)| (x as f32, y as f32)).unzip();
    let integers: Vec<_> = ys.iter().map(|&y| y as i32).collect();
    let check = |found: Vec<f32>, exponent: &dyn Fn(usize) -> f64| {
        for (position, (&x, found)) in xs.iter().zip(found).enumerate() {
            let y = exponent(position);
            let error = error(found.into(), f64::from(x).powf(y), true);
            assert!(error <= 1.0, "pow({x:e}, {y:e}) is {found:e}, which is off by {error}");
        }
    };
    check(apply(&compile("powf %x, %y : vector<8xf32>", ["f32"; 2]), &xs, &ys), &|it| ys[it].into());
    let function = compile("fpowi %x, %y : vector<8xf32>, vector<8xi32>", ["f32", "i32"]);
    check(apply(&function, &xs, &integers), &|it| integers[it].into());
}
