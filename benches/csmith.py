"""Compiles random C programs from Csmith with terrace, and compares their checksums with clang's.

Run it from the root of the repository, after `cargo build --release`. Unknown arguments go on to `terrace run`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

from harness import TERRACE, import_c

CLANG = ["clang-22", "-w", "-I/usr/include/csmith"]
# Some programs never end. One that takes this long through clang is skipped.
REFERENCE_SECONDS, OWN_SECONDS = 1, 120


def output(command: list[str], folder: str, text: bytes = b"", seconds: float | None = None) -> bytes:
    return subprocess.run(command, input=text, cwd=folder, timeout=seconds, capture_output=True, check=True).stdout


def verdict(seed: int, optimized: bool, flags: list[str]) -> str:
    """`same`, `skipped`, or what went wrong."""
    with tempfile.TemporaryDirectory() as folder:
        output(["csmith", "--seed", str(seed), "--no-argc", "-o", "program.c"], folder)
        output([*CLANG, "program.c", "-o", "reference"], folder)
        try:
            expected = output(["./reference"], folder, seconds=REFERENCE_SECONDS)
        except (subprocess.TimeoutExpired, subprocess.CalledProcessError):
            return "skipped"
        module = import_c([*CLANG, "-O2", f"{folder}/program.c"], optimized)
        try:
            found = output([TERRACE, "run", *flags], folder, module, OWN_SECONDS)
        except subprocess.TimeoutExpired:
            return "timed out"
        except subprocess.CalledProcessError as error:
            return f"status {error.returncode}: {error.stderr.decode(errors='replace')[:200]}"
        # The result of `main` follows the checksum.
        return "same" if found == expected + b"0\n" else f"printed {found!r}, expected {expected!r}"


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many seeds to try")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to try at once")
    parser.add_argument("--optimized", action="store_true", help="run LLVM's optimizer before the import")
    options, flags = parser.parse_known_args()
    seeds = range(options.first, options.first + options.count)
    tally: Counter[str] = Counter()
    with ThreadPoolExecutor(options.jobs) as pool:
        for seed, result in zip(seeds, pool.map(lambda seed: verdict(seed, options.optimized, flags), seeds)):
            if result not in ("same", "skipped"):
                print(f"seed {seed}: {result}", flush=True)
                result = "wrong"
            tally[result] += 1
    print(f"{tally['same']} same, {tally['wrong']} wrong, {tally['skipped']} skipped")
    return int(tally["wrong"] > 0)


if __name__ == "__main__":
    sys.exit(main())
