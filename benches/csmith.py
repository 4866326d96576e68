"""Compiles random C programs from Csmith with terrace, and compares their checksums with clang's.

A program that gives no checksum through clang is skipped, and a later seed takes its place.
Run it from the root of the repository, after `cargo build --release`. Unknown arguments go on to `terrace run`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from functools import partial

from harness import TERRACE, import_c

CLANG = ["clang-22", "-w", "-I/usr/include/csmith"]
BACKENDS = ["x86", "cranelift"]
# Csmith does not see to it that its loops end. Nearly every program ends within milliseconds or never.
REFERENCE_SECONDS, OWN_SECONDS = 1, 120


def output(command: list[str], folder: str, text: bytes = b"", seconds: float | None = None) -> bytes:
    return subprocess.run(command, input=text, cwd=folder, timeout=seconds, capture_output=True, check=True).stdout


def mistake(command: list[str], folder: str, module: bytes, expected: bytes) -> str | None:
    """What goes wrong when `command` runs `module`."""
    try:
        found = output(command, folder, module, OWN_SECONDS)
    except subprocess.TimeoutExpired:
        return "timed out"
    except subprocess.CalledProcessError as error:
        return f"status {error.returncode}: {error.stderr.decode(errors='replace')[:200]}"
    # The result of `main` follows the checksum.
    return None if found == expected + b"0\n" else f"printed {found!r}, expected {expected!r}"


def compare(seed: int, optimized: bool, backends: list[str], flags: list[str]) -> dict[str, str | None] | str:
    """The mistake of each back end, or why there is nothing to compare with."""
    with tempfile.TemporaryDirectory() as folder:
        output(["csmith", "--seed", str(seed), "--no-argc", "-o", "program.c"], folder)
        output([*CLANG, "program.c", "-o", "reference"], folder)
        try:
            expected = output(["./reference"], folder, seconds=REFERENCE_SECONDS)
        except subprocess.TimeoutExpired:
            return f"clang's program does not end within {REFERENCE_SECONDS} s"
        except subprocess.CalledProcessError as error:
            return f"clang's program ends with status {error.returncode}"
        module = import_c([*CLANG, "-O2", f"{folder}/program.c"], optimized)
        return {it: mistake([TERRACE, "run", "--backend", it, *flags], folder, module, expected) for it in backends}


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("count", type=int, help="how many programs to compare")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--backend", action="append", choices=BACKENDS, help="a back end to try; by default, both")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to try at once")
    parser.add_argument("--optimized", action="store_true", help="run LLVM's optimizer before the import")
    options, flags = parser.parse_known_args()
    backends = options.backend or BACKENDS
    task = partial(compare, optimized=options.optimized, backends=backends, flags=flags)
    skipped: Counter[str] = Counter()
    wrong: Counter[str] = Counter()
    seeds, compared = range(options.first, options.first), 0
    with ThreadPoolExecutor(options.jobs) as pool:
        while compared < options.count:
            seeds = range(seeds.stop, seeds.stop + options.count - compared)
            for seed, result in zip(seeds, pool.map(task, seeds)):
                if isinstance(result, str):
                    skipped[result] += 1
                    continue
                compared += 1
                for backend, failure in result.items():
                    if failure:
                        print(f"seed {seed}, {backend}: {failure}", flush=True)
                        wrong[backend] += 1
    print(f"seeds {options.first} to {seeds.stop - 1}")
    for reason, count in skipped.items():
        print(f"{count} skipped: {reason}")
    for backend in backends:
        print(f"{backend}: {compared - wrong[backend]} same, {wrong[backend]} wrong")
    return int(wrong.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
