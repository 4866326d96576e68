"""Times elementary functions as polynomials, against the C library called for each lane, as under `--strict-fp`.

Run it from the root of the repository, after `cargo build --release`. The data fits the first-level cache.
"""

import json

from harness import TERRACE, output, print_head, print_row

FUNCTIONS, ELEMENTS, LANES, SWEEPS = ["exp", "tanh", "erf", "log", "sin"], 4096, 16, 100


def source(function: str) -> bytes:
    """Applies `function` to numbers from 0.1 to 4, over and over."""
    buffer, vector = f"memref<{ELEMENTS}xf32>", f"vector<{LANES}xf32>"
    numbers = ", ".join(f"{0.1 + 3.9 * (index * 61 % ELEMENTS) / ELEMENTS:.6f}" for index in range(ELEMENTS))
    return f"""
        memref.global @given : {buffer} = dense<[{numbers}]>
        memref.global @found : {buffer} = uninitialized
        func.func @main() -> {buffer} {{
          %given = memref.get_global @given : {buffer}
          %found = memref.get_global @found : {buffer}
          affine.for %sweep = 0 to {SWEEPS} {{
            affine.for %i = 0 to {ELEMENTS} step {LANES} {{
              %x = vector.load %given[%i] : {buffer}, {vector}
              %y = math.{function} %x : {vector}
              vector.store %y, %found[%i] : {buffer}, {vector}
            }}
          }}
          return %found : {buffer}
        }}""".encode()


def nanoseconds(function: str, *flags: str) -> float:
    report = output([TERRACE, "run", "--threads=1", "--bench=20", "--json", *flags], source(function))
    return float(json.loads(report.splitlines()[-1])["run_ms"]) * 1e6 / (ELEMENTS * SWEEPS)


def main() -> None:
    print_head("Function", "Polynomial, ns", "glibc, ns")
    for function in FUNCTIONS:
        ours, theirs = nanoseconds(function), nanoseconds(function, "--strict-fp")
        print_row(f"`{function}`", f"{ours:.2f}", f"{theirs:.2f}")


if __name__ == "__main__":
    main()
