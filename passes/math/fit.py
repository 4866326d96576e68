"""Fits the polynomials of src/coefficients.rs: python3 fit.py > src/coefficients.rs && cargo fmt. Needs mpmath.

Each is a weighted least-squares fit at Chebyshev nodes, which comes close to the minimax one. Coefficients are rounded
one at a time, lowest first, and the later ones are fitted again to make up for it. The degree is the lowest at which
the weighted error, which is the relative error of the final result, stays under a quarter of the last place.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import mpmath as mp  # type: ignore[import-untyped, import-not-found, unused-ignore]

mp.mp.dps = 120
NODES = 120
Real = Any


@dataclass
class Problem:
    """`function` between `low` and `high`, where an error of one changes the result by the fraction `weight`."""

    name: str
    doc: str
    function: Callable[[Real], Real]
    weight: Callable[[Real], Real]
    low: float
    high: float


def rounded(value: Real, bits: int) -> Real:
    with mp.workprec(bits):
        return +value


def fit(problem: Problem, bits: int, accuracy: int) -> list[float]:
    """Coefficients of `bits` bits, constant term first, with a weighted error under 2 ** -accuracy."""
    middle, radius = (mp.mpf(problem.low) + problem.high) / 2, (mp.mpf(problem.high) - problem.low) / 2
    nodes = [middle + radius * mp.cospi((mp.mpf(k) + 0.5) / NODES) for k in range(NODES)]
    points = [(x, problem.function(x), abs(problem.weight(x))) for x in nodes]
    moments = [mp.fsum(w * w * x**k for x, _, w in points) for k in range(60)]
    targets = [mp.fsum(w * w * y * x**k for x, y, w in points) for k in range(30)]

    def solve(fixed: list[Real], count: int) -> list[Real]:
        free = range(len(fixed), count)
        gram = mp.matrix([[moments[i + j] for j in free] for i in free])
        rest = [targets[i] - mp.fsum(c * moments[i + j] for j, c in enumerate(fixed)) for i in free]
        return fixed + list(mp.lu_solve(gram, rest))

    def is_close(coefficients: list[Real]) -> bool:
        return all(w * abs(mp.polyval(coefficients[::-1], x) - y) < 2.0**-accuracy for x, y, w in points)

    for count in range(2, 30):
        if is_close(solve([], count)):
            fixed: list[Real] = []
            while len(fixed) < count:
                fixed.append(rounded(solve(fixed, count)[len(fixed)], bits))
            if is_close(fixed):
                return [float(c) for c in fixed]
    raise ValueError(f"no polynomial fits {problem.name}")


def odd(name: str, function: Callable[[Real], Real], end: float) -> Problem:
    """`function(x) = x + x z P(z)`, with `z = x^2`."""
    return Problem(
        name.upper(),
        f"`({name}(x) - x) / x^3` in terms of `x^2`, for `|x| <= {end}`",
        lambda z: (function(mp.sqrt(z)) - mp.sqrt(z)) / z**1.5,
        lambda z: z**1.5 / function(mp.sqrt(z)),
        0,
        end * end,
    )


def exp_tail(r: Real) -> Real:
    return (mp.expm1(r) - r) / r**2


EXP2 = Problem("EXP2", "`(2^r - 1) / r`, for `|r| <= 1/2`", lambda r: (2**r - 1) / r, lambda r: r / 2**r, -0.5, 0.5)
LOG = Problem(
    "LOG",
    "`(log(1 + f) - f) / f^2`, for `sqrt(1/2) <= 1 + f <= sqrt(2)`",
    lambda f: (mp.log1p(f) - f) / f**2,
    lambda f: f**2 / mp.log1p(f),
    -0.293,
    0.4143,
)
PROBLEMS = [
    Problem(
        "EXP", "`(e^r - 1 - r) / r^2`, for `|r| <= log(2) / 2`", exp_tail, lambda r: r**2 / mp.exp(r), -0.347, 0.347
    ),
    Problem(
        "EXPM1", "The same, but accurate relative to `e^r - 1`", exp_tail, lambda r: r**2 / mp.expm1(r), -0.347, 0.347
    ),
    EXP2,
    LOG,
    odd("sin", mp.sin, 0.79),
    Problem(
        "COS",
        "`(cos(x) - 1) / x^2` in terms of `x^2`, for `|x| <= 0.79`",
        lambda z: (mp.cos(mp.sqrt(z)) - 1) / z,
        lambda z: z / mp.cos(mp.sqrt(z)),
        0,
        0.79**2,
    ),
    odd("atan", mp.atan, 1),
    odd("sinh", mp.sinh, 1),
    Problem(
        "ERF",
        "`erf(x) / x - 1` in terms of `x^2`, for `|x| <= 1`",
        lambda z: mp.erf(mp.sqrt(z)) / mp.sqrt(z) - 1,
        lambda z: mp.sqrt(z) / mp.erf(mp.sqrt(z)),
        0,
        1,
    ),
]


def erf_tail(end: float) -> Problem:
    doc = "`log2(1 - erf(1 + u))`, until `erf` rounds to one"
    return Problem("ERF_TAIL", doc, lambda u: mp.log(mp.erfc(1 + u), 2), lambda u: mp.erfc(1 + u), 0, end - 1)


def main() -> None:
    print("//! Written by `fit.py`. The constant term comes first.\n")
    print('#![allow(clippy::approx_constant, reason = "fitted numbers lie near known ones")]\n')
    print("use crate::lanes::Polynomial;")
    for single, double in [*zip(PROBLEMS, PROBLEMS, strict=True), (erf_tail(4), erf_tail(6))]:
        fields = f"single: &{fit(single, 24, 26)}, double: &{fit(double, 53, 55)}"
        print(f"\n/// {single.doc}.\npub(crate) const {single.name}: Polynomial = Polynomial {{ {fields} }};")
    for problem, accuracy in [(LOG, 35), (EXP2, 28)]:
        print(f"\n/// [`{problem.name}`] in doubles, as accurate as a power of singles needs.")
        print(f"pub(crate) const SHORT_{problem.name}: &[f64] = &{fit(problem, 53, accuracy)};")


if __name__ == "__main__":
    main()
