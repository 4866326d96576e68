"""Times small C programs, imported without optimization and built by terrace, against clang -O3 -march=native.

Run it from the root of the repository, after `cargo build --release`. Unknown arguments go on to `terrace build`.
Both sides are executables, so the time to compile is in neither. Each program prints a checksum, which must agree.
"""

import argparse
import sys
import tempfile
from pathlib import Path

from harness import TERRACE, import_c, output, print_head, print_row, print_summary, race

# Both sides round each operation, and neither may tell accesses apart by their types.
CLANG = ["clang-22", "-O3", "-w", "-fno-strict-aliasing", "-ffp-contract=off", "-fno-math-errno"]


def measure(source: Path, folder: Path, rounds: int, flags: list[str]) -> float | None:
    """Prints a row of the table, and gives the ratio unless the checksums differ."""
    ours, theirs = folder / "terrace", folder / "clang"
    output([TERRACE, "build", "--target-cpu=native", *flags, "-o", ours], import_c([*CLANG, source]))
    output([*CLANG, "-march=native", source, "-o", theirs, "-lm"])
    if output([ours]) != output([theirs]):
        print_row(source.stem, "wrong checksum", "", "")
        return None
    mine, other = race([[ours], [theirs]], rounds)
    print_row(source.stem, f"{mine * 1e3:.0f}", f"{other * 1e3:.0f}", f"{other / mine:.2f}x")
    return other / mine


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="*", help="by default, all in benches/loops")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many runs counts")
    options, flags = parser.parse_known_args()
    sources = options.sources or sorted(Path(__file__).with_suffix("").glob("*.c"))
    print_head("Program", "terrace, ms", "clang, ms", "Speed over clang -O3")
    with tempfile.TemporaryDirectory() as folder:
        results = [measure(source, Path(folder), options.rounds, flags) for source in sources]
    ratios = [ratio for ratio in results if ratio is not None]
    if len(ratios) < len(sources):
        return 1
    print_summary(ratios, "clang -O3")
    return 0


if __name__ == "__main__":
    sys.exit(main())
