use num_bigint::{BigInt, Sign};
use terrace_numeric::Signedness::{Signed, Unsigned};
use terrace_numeric::{Int, Signedness};

use crate::Random;

fn value(int: &Int, signedness: Signedness) -> BigInt {
    let mut bytes = Vec::new();
    int.write_le_bytes(&mut bytes);
    assert_eq!(Int::from_le_bytes(int.width(), &bytes), *int);
    wrap(BigInt::from_bytes_le(Sign::Plus, &bytes), int.width(), signedness)
}

fn wrap(value: BigInt, width: u32, signedness: Signedness) -> BigInt {
    let modulus = BigInt::from(1) << width;
    let low = value & (&modulus - 1u8);
    if signedness == Signed && &low * 2u8 >= modulus { low - modulus } else { low }
}

/// Compares every operation on the pair with unbounded arithmetic.
fn check(a: &Int, b: &Int, signedness: Signedness) {
    let width = a.width();
    let read = |int: Int| value(&int, signedness);
    let (x, y) = (read(a.clone()), read(b.clone()));
    let wrapped = |exact: BigInt| wrap(exact, width, signedness);
    let same = |found: Int, exact: BigInt| assert_eq!(read(found), wrapped(exact), "{a:?}, {b:?}, {signedness:?}");
    let reported = |(found, overflow): (Int, bool), exact: BigInt| {
        assert_eq!(overflow, wrapped(exact.clone()) != exact, "{a:?}, {b:?}, {signedness:?}");
        same(found, exact);
    };
    reported(a.overflowing_add(b, signedness), &x + &y);
    reported(a.overflowing_sub(b, signedness), &x - &y);
    reported(a.overflowing_mul(b, signedness), &x * &y);
    same(a.mul(b), &x * &y);
    same(a.mul_high(b, signedness), (&x * &y) >> width);
    same(a.and(b), &x & &y);
    same(a.or(b), &x | &y);
    same(a.xor(b), &x ^ &y);
    assert_eq!(a.compare(b, signedness), x.cmp(&y));

    let amount = (b.words()[0] % u64::from(width + 2)) as u32;
    reported(a.overflowing_shl(amount, signedness), &x << amount);
    same(if signedness == Signed { a.ashr(amount) } else { a.lshr(amount) }, &x >> amount);
    same(a.pow(&Int::from_u64(3, amount.into())), x.pow(amount % 8));
    assert_eq!(read(a.resize(amount, signedness)), wrap(x.clone(), amount, signedness));
    assert_eq!(a.fits(amount, signedness), wrap(x.clone(), amount, signedness) == x);

    let divisible = y != BigInt::ZERO;
    let fitting = |exact: BigInt| (wrapped(exact.clone()) == exact).then_some(exact);
    let floor = |x: &BigInt| (x - (x % &y + &y) % &y) / &y;
    assert_eq!(a.rem(b, signedness).map(read), divisible.then(|| &x % &y));
    assert_eq!(a.div(b, signedness).map(read), divisible.then(|| &x / &y).and_then(fitting));
    assert_eq!(a.floor_div(b, signedness).map(read), divisible.then(|| floor(&x)).and_then(fitting));
    assert_eq!(a.ceil_div(b, signedness).map(read), divisible.then(|| -floor(&-&x)).and_then(fitting));

    assert_eq!(a.to_decimal(signedness), x.to_string());
    let literal = Int::parse_literal(width, Some(signedness), x.sign() == Sign::Minus, &x.magnitude().to_string());
    assert_eq!(literal.as_ref(), Some(a));
    let mut hex = String::new();
    a.write_hex(&mut hex);
    assert_eq!(Int::parse(width, &hex).as_ref(), Some(a));
    assert_eq!(a.to_i64(), value(a, Signed).try_into().ok());
    assert_eq!(a.to_u64(), value(a, Unsigned).try_into().ok());
}

#[test]
fn every_pair_of_narrow_integers() {
    for width in 0..=5 {
        for pair in 0..1 << (2 * width) {
            let (a, b) = (Int::from_u64(width, pair), Int::from_u64(width, pair >> width));
            check(&a, &b, Signed);
            check(&a, &b, Unsigned);
        }
    }
}

#[test]
fn random_wide_integers() {
    let mut random = Random(1);
    for width in [31, 63, 64, 65, 127, 128, 129, 192, 250] {
        for _ in 0..200 {
            let [a, b] = [(); 2].map(|()| Int::from_words(width, &[(); 4].map(|()| random.edgy_word())));
            check(&a, &b, Signed);
            check(&a, &b, Unsigned);
        }
    }
}

#[test]
fn literals_outside_their_range_are_refused() {
    assert!(Int::parse_literal(8, None, false, "255").is_some());
    assert!(Int::parse_literal(8, None, false, "256").is_none());
    assert!(Int::parse_literal(8, None, true, "129").is_none());
    assert!(Int::parse_literal(8, Some(Signed), false, "128").is_none());
    assert!(Int::parse_literal(8, Some(Unsigned), true, "1").is_none());
    assert!(Int::parse(Int::MAX_WIDTH, &"9".repeat(1_000_000)).is_none());
    for malformed in ["", "0x", "+1", "1_0", "1f"] {
        assert!(Int::parse(64, malformed).is_none(), "{malformed}");
    }
}
