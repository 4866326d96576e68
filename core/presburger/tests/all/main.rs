//! Seeded random sets against the enumeration of their points, and the cases that enumeration cannot reach.

use fastrand::Rng;
use terrace_presburger::{Expr, Set};

const RADIUS: i64 = 3;

fn points() -> Vec<[i64; 3]> {
    let range = || -RADIUS..=RADIUS;
    range().flat_map(|x| range().flat_map(move |y| range().map(move |z| [x, y, z]))).collect()
}

fn between(low: i64, expr: &Expr, high: i64) -> Set {
    Set::nonnegative(expr.minus(&low.into())).intersect(&Set::nonnegative(Expr::from(high).minus(expr)))
}

fn cube() -> Set {
    Set::all((0..3).map(|position| between(-RADIUS, &Expr::variable(position), RADIUS)))
}

fn dot(coefficients: &[i64]) -> Expr {
    coefficients.iter().enumerate().fold(0.into(), |sum: Expr, (at, &it)| sum.plus(&Expr::variable(at).times(it)))
}

/// An expression, and its value at each point as plain arithmetic gives it.
fn random_expr(rng: &mut Rng, depth: u32) -> (Expr, Vec<i64>) {
    let (factors, constant) = ([(); 3].map(|()| rng.i64(-5..=5) * i64::from(rng.u8(..4) > 0)), rng.i64(-8..=8));
    let value = |point: &[i64; 3]| constant + point.iter().zip(factors).map(|(x, factor)| x * factor).sum::<i64>();
    let (expr, values) = (dot(&factors).plus(&constant.into()), points().iter().map(value).collect::<Vec<_>>());
    if depth == 0 || rng.bool() {
        return (expr, values);
    }
    let ((inner, inner_values), divisor, factor) = (random_expr(rng, depth - 1), rng.i64(1..=5), rng.i64(-3..=3));
    let (term, plain): (_, fn(i64, i64) -> i64) = match rng.u8(..3) {
        0 => (inner.floor_div(divisor), i64::div_euclid),
        1 => (inner.ceil_div(divisor), |a, b| -(-a).div_euclid(b)),
        _ => (inner.modulo(divisor), i64::rem_euclid),
    };
    let sums = values.iter().zip(inner_values).map(|(value, inner)| value + factor * plain(inner, divisor));
    (expr.plus(&term.times(factor)), sums.collect())
}

/// A set, and for each point whether it is in it.
fn random_set(rng: &mut Rng, depth: u32) -> (Set, Vec<bool>) {
    if depth == 0 {
        let (expr, values) = random_expr(rng, 2);
        return match rng.u8(..4) {
            0 => (Set::zero(expr), values.iter().map(|&value| value == 0).collect()),
            1 => (between(0, &expr, 2), values.iter().map(|value| (0..=2).contains(value)).collect()),
            _ => (Set::nonnegative(expr), values.iter().map(|&value| value >= 0).collect()),
        };
    }
    let ((left, in_left), (right, in_right)) = (random_set(rng, depth - 1), random_set(rng, depth - 1));
    let before = format!("{left:?} {right:?}");
    let (set, rule): (_, fn(bool, bool) -> bool) = match rng.u8(..4) {
        0 => (left.union(&right), |a, b| a || b),
        1 => (left.subtract(&right), |a, b| a && !b),
        _ => (left.intersect(&right), |a, b| a && b),
    };
    assert_eq!(before, format!("{left:?} {right:?}"), "an operand has changed");
    (set, in_left.into_iter().zip(in_right).map(|(a, b)| rule(a, b)).collect())
}

#[test]
fn sets_have_the_points_that_enumeration_finds() {
    let (mut empty, mut unknown) = (0, 0);
    for seed in 0..400 {
        let (set, members) = random_set(&mut Rng::with_seed(seed), 2);
        let Some(answer) = set.intersect(&cube()).is_empty() else {
            unknown += 1;
            continue;
        };
        assert_eq!(answer, !members.contains(&true), "seed {seed}");
        empty += u32::from(answer);
        for (point, member) in points().iter().zip(members) {
            assert_eq!(set.contains(point), Some(member), "seed {seed} at {point:?}");
        }
    }
    assert!(empty >= 40 && unknown <= 4, "{empty} empty and {unknown} unknown");
}

/// No band is narrow enough to be enumerated, so shadows and splinters decide.
#[test]
fn thin_triangles_agree_with_enumeration() {
    let mut empty = 0;
    for seed in 0..1500 {
        let rng = &mut Rng::with_seed(seed);
        let (a, b) = ([rng.i64(2..9), rng.i64(-9..-1)], [rng.i64(-9..-1), rng.i64(10..20)]);
        let sides = [a, b, [-a[0] - b[0], -a[1] - b[1]]].map(|normal| (normal, rng.i64(-6..9)));
        if a[0] * b[1] == a[1] * b[0] {
            continue;
        }
        let inside = |x: i64, y: i64| sides.iter().all(|(normal, shift)| normal[0] * x + normal[1] * y + shift >= 0);
        let found = (-40..=40).any(|x| (-40..=40).any(|y| inside(x, y)));
        let triangle = Set::all(sides.map(|(normal, shift)| Set::nonnegative(dot(&normal).plus(&shift.into()))));
        let bounds = Set::all([0, 1].map(|position| between(-40, &Expr::variable(position), 40)));
        assert_eq!(triangle.intersect(&bounds).is_empty(), Some(!found), "seed {seed}");
        empty += u32::from(!found);
    }
    assert!((200..1300).contains(&empty), "{empty} empty");
}

#[test]
fn unbounded_sets_are_decided() {
    let x = Expr::variable(0);
    let multiples = |of| Set::zero(x.modulo(of));
    assert_eq!(multiples(2).intersect(&multiples(3)).is_subset_of(&multiples(6)), Some(true));
    assert_eq!(multiples(2).intersect(&multiples(6)).is_subset_of(&multiples(12)), Some(false));
    assert_eq!(multiples(2).complement().is_subset_of(&Set::zero(x.plus(&1.into()).modulo(2))), Some(true));
    assert_eq!(Set::zero(dot(&[6, 10]).minus(&7.into())).is_empty(), Some(true));
    assert_eq!(Set::zero(dot(&[6, 10, 15]).minus(&7.into())).is_empty(), Some(false));
    assert_eq!(Set::empty().complement().is_empty(), Some(false));
    assert_eq!(Set::universe().complement().is_empty(), Some(true));
}

#[test]
fn overflow_is_unknown() {
    let x = Expr::variable(0);
    assert_eq!(Set::zero(x.times(i64::MIN).minus(&i64::MAX.into())).is_empty(), Some(true));
    assert_eq!(Set::zero(x.times(i64::MAX).times(i64::MAX).times(i64::MAX)).is_empty(), None);
    assert_eq!(Set::zero(x.floor_div(0)).union(&Set::empty()).contains(&[0]), None);
    let nested = (0..10_000).fold(x, |expr, _| expr.plus(&expr.floor_div(3)));
    assert_eq!(Set::zero(nested).is_empty(), None);
}

#[test]
fn a_hard_question_is_given_up() {
    let rng = &mut Rng::with_seed(0);
    let weights: Vec<i64> = (0..40).map(|_| rng.i64(1 << 40..1 << 41)).collect();
    let knapsack = Set::zero(dot(&weights).minus(&(weights.iter().sum::<i64>() / 2).into()));
    let bits = Set::all((0..40).map(|position| between(0, &Expr::variable(position), 1)));
    assert_eq!(knapsack.intersect(&bits).is_empty(), None);
    let either = |position| Set::zero(Expr::variable(position)).complement();
    assert_eq!(Set::all((0..64).map(either)).is_empty(), None);
}
