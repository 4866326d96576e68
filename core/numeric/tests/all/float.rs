use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{FloatConvert, Round};
use terrace_numeric::{Float, FloatFormat, Int, Rounding, Signedness, Status};

use crate::Random;

const ROUNDINGS: [(Rounding, Round); 5] = [
    (Rounding::NearestEven, Round::NearestTiesToEven),
    (Rounding::NearestAway, Round::NearestTiesToAway),
    (Rounding::TowardZero, Round::TowardZero),
    (Rounding::Up, Round::TowardPositive),
    (Rounding::Down, Round::TowardNegative),
];

fn random_float(random: &mut Random, format: FloatFormat) -> Float {
    let bits = u128::from(random.edgy_word()) << 64 | u128::from(random.edgy_word());
    let mut quad = Float::from_bits(FloatFormat::F128, bits);
    if random.word().is_multiple_of(4) && format != FloatFormat::F80 {
        return Float::from_bits(format, bits);
    }
    // Most exponents are moderate, so that the operands overlap.
    if !random.word().is_multiple_of(4) {
        quad = Float::from_bits(
            FloatFormat::F128,
            bits & !(0x7FFF << 112) | u128::from(16_360 + random.word() % 48) << 112,
        );
    }
    quad.convert(format, Rounding::NearestEven).0
}

/// The text that mlir-opt prints, by way of the port of its float library.
fn rival_literal<F: rustc_apfloat::Float>(rival: F) -> String {
    // A width of zero asks for scientific form, and `#` for trailing zeros.
    let (short, long) = (format!("{rival:#width$.6}", width = 0), format!("{rival}"));
    if rival.is_finite() && short.parse::<F>().is_ok_and(|read| read.bitwise_eq(rival)) {
        short
    } else if long.contains('.') {
        long
    } else {
        format!("0x{:X}", rival.to_bits())
    }
}

fn check_against<F: rustc_apfloat::Float>(format: FloatFormat, rounds: usize)
where
    Quad: FloatConvert<F>,
{
    let mut random = Random(format as u64);
    for _ in 0..rounds {
        let [a, b, c] = [(); 3].map(|()| random_float(&mut random, format));
        let [x, y, z] = [a, b, c].map(|float| F::from_bits(float.bits()));
        let same = |what: &str, found: Float, rival: F| {
            let agree = found.bits() == rival.to_bits() || found.is_nan() && rival.is_nan();
            assert!(agree, "{what} of {a:?}, {b:?}, {c:?} is {found}, not {rival}");
        };
        same("sum", a + b, (x + y).value);
        same("difference", a - b, (x - y).value);
        same("product", a * b, (x * y).value);
        same("quotient", a / b, (x / y).value);
        same("remainder", a % b, (x % y).value);
        same("fma", a.mul_add(b, c), x.mul_add(y, z).value);
        assert_eq!(a.compare(b), x.partial_cmp(&y));
        assert_eq!(a.to_string(), rival_literal(x));
        if a.is_finite() && !a.to_string().starts_with("0x") {
            assert_eq!(Float::parse(format, &a.to_string()), Some(a));
        }

        let quad = random_float(&mut random, FloatFormat::F128);
        for (rounding, round) in ROUNDINGS {
            same("integer", a.round_to_integer(rounding), x.round_to_integral(round).value);
            same(
                "narrowing",
                quad.convert(format, rounding).0,
                Quad::convert_r(rival_quad(quad), round, &mut false).value,
            );
        }
        let int = Int::from_words(100, &[random.edgy_word(), random.edgy_word()]);
        let rival = F::from_u128(int.to_u128().unwrap()).value;
        same("conversion", Float::from_int(format, &int, Signedness::Unsigned).0, rival);
        let truncated = x.to_i128(20);
        let valid = !truncated.status.contains(rustc_apfloat::Status::INVALID_OP);
        let found = a.to_int(20, Signedness::Signed).and_then(|int| int.to_i64());
        assert_eq!(found, valid.then_some(truncated.value as i64), "{a:?}");
    }
}

fn rival_quad(quad: Float) -> Quad {
    rustc_apfloat::Float::from_bits(quad.bits())
}

#[test]
fn standard_formats_agree_with_apfloat() {
    check_against::<Half>(FloatFormat::F16, 500);
    check_against::<BFloat>(FloatFormat::BF16, 500);
    check_against::<Single>(FloatFormat::F32, 1500);
    check_against::<Double>(FloatFormat::F64, 500);
    check_against::<X87DoubleExtended>(FloatFormat::F80, 40);
    check_against::<Quad>(FloatFormat::F128, 40);
}

#[test]
fn square_roots_agree_with_the_host() {
    let mut random = Random(7);
    for _ in 0..2000 {
        let value = random_float(&mut random, FloatFormat::F64);
        let (found, host) = (value.sqrt().to_f64(), value.to_f64().sqrt());
        assert!(found.to_bits() == host.to_bits() || found.is_nan() && host.is_nan(), "{value:?}");
    }
}

#[test]
fn small_formats_round_to_the_nearest_of_all_their_values() {
    for format in FloatFormat::ALL.iter().copied().filter(|format| format.width() <= 8) {
        let all = || (0..1 << format.width()).map(|bits| Float::from_bits(format, bits));
        for float in all().filter(|float| float.is_finite()) {
            assert_eq!(Float::parse(format, &float.to_string()), Some(float));
            assert_eq!(
                float.convert(FloatFormat::F32, Rounding::Up).0.convert(format, Rounding::Up),
                (float, Status::Exact)
            );
        }
        let positive: Vec<Float> = all().filter(|float| float.is_finite() && !float.is_negative()).collect();
        assert_eq!(positive.last(), Some(&Float::largest(format, false)));
        for pair in positive.windows(2) {
            let middle = (pair[0].to_f64() + pair[1].to_f64()) / 2.0;
            let even = if format.has_sign() { pair[pair[0].bits() as usize % 2] } else { pair[1] };
            assert_eq!(Float::from_f64(format, middle.next_down()), pair[0]);
            assert_eq!(Float::from_f64(format, middle), even);
            assert_eq!(Float::from_f64(format, middle.next_up()), pair[1]);
        }
    }
}

#[test]
fn small_formats_have_their_published_ranges() {
    use FloatFormat::*;
    let largest = [
        (F4E2M1FN, 6.0),
        (F6E2M3FN, 7.5),
        (F6E3M2FN, 28.0),
        (F8E3M4, 15.5),
        (F8E4M3, 240.0),
        (F8E4M3FN, 448.0),
        (F8E4M3FNUZ, 240.0),
        (F8E4M3B11FNUZ, 30.0),
        (F8E5M2, 57344.0),
        (F8E5M2FNUZ, 57344.0),
        (F8E8M0FNU, 2f64.powi(127)),
    ];
    for (format, value) in largest {
        assert_eq!(Float::largest(format, false).to_f64(), value, "{format:?}");
    }
}

#[test]
fn extreme_literals_are_read_quickly() {
    let read = |text: &str| Float::parse(FloatFormat::F128, text).unwrap();
    assert!(read("1.0e99999999999999999999").is_infinite());
    assert!(read("1.0e-99999999999999999999").is_zero());
    assert!(read("0.0e99999").is_zero());
    assert!(read(&format!("1.{}1", "0".repeat(1_000_000))).is_one());
    assert_eq!(Float::parse(FloatFormat::F32, "inf"), None);
}
