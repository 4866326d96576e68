"""Builds programs for other machines, runs them under qemu-user, and compares what they print with what they must.

Run it from the root of the repository, after `cargo build --release`. The programs are those of `test/programs` that
have a `.out`, and with `--csmith` random ones in C. Unknown arguments go on to `terrace build`.
"""

import argparse
import os
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from harness import TERRACE, Command, import_c

MACHINES = ["aarch64", "riscv64", "s390x"]
# Some of Csmith's programs never end. One that takes this long through GCC is skipped.
REFERENCE_SECONDS, OWN_SECONDS = 3, 120


def output(command: Command, folder: str, text: bytes = b"", seconds: float = OWN_SECONDS) -> bytes:
    return subprocess.run(command, input=text, cwd=folder, timeout=seconds, capture_output=True, check=True).stdout


def expected_output(machine: str, program: Path) -> bytes:
    """What `program` must print. One that looks at the bytes of a number has a second answer."""
    other = program.with_suffix(".big-endian")
    return (other if machine == "s390x" and other.exists() else program.with_suffix(".out")).read_bytes()


def random_program(machine: str, seed: int, folder: str) -> tuple[bytes, bytes] | None:
    """A module from Csmith and what it prints through GCC, unless that takes too long."""
    flags = ["-w", "-I/usr/include/csmith", f"{folder}/program.c"]
    output(["csmith", "--seed", str(seed), "--no-argc", "-o", "program.c"], folder)
    output([f"{machine}-linux-gnu-gcc", *flags, "-static", "-o", "reference"], folder)
    try:
        expected = output([f"qemu-{machine}", "reference"], folder, seconds=REFERENCE_SECONDS)
    except subprocess.TimeoutExpired:
        return None
    return import_c(["clang-22", f"--target={machine}-linux-gnu", "-O2", *flags]), expected


def verdict(machine: str, program: Path | int, flags: list[str]) -> str:
    """`same`, `skipped`, or what went wrong. A number is a seed for Csmith."""
    with tempfile.TemporaryDirectory() as folder:
        if isinstance(program, Path):
            module, expected = program.read_bytes(), expected_output(machine, program)
        elif made := random_program(machine, program, folder):
            module, expected = made
        else:
            return "skipped"
        try:
            output([TERRACE, "build", "--target", f"{machine}-linux-gnu", "-o", "program", *flags], folder, module)
            found = output([f"qemu-{machine}", "program"], folder)
        except subprocess.TimeoutExpired:
            return "timed out"
        except subprocess.CalledProcessError as error:
            return f"{error.cmd[0]}: status {error.returncode}: {error.stderr.decode(errors='replace')[:300]}"
    # The sign of a NaN that an operation makes is the machine's choice.
    lines = zip(*(text.replace(b"-nan", b"nan").split(b"\n") + [b"the end"] for text in (found, expected)))
    return next((f"printed {ours!r}, expected {theirs!r}" for ours, theirs in lines if ours != theirs), "same")


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--machine", choices=MACHINES, action="append", help="only this one (default: all)")
    parser.add_argument("--only", default="", metavar="WORD", help="only the programs whose name holds this")
    parser.add_argument("--csmith", type=int, metavar="COUNT", help="try so many of Csmith's programs instead")
    parser.add_argument("--first", type=int, default=1, help="the first seed")
    parser.add_argument("--jobs", type=int, default=os.cpu_count(), help="how many to try at once")
    options, flags = parser.parse_known_args()
    programs: list[Path | int] = [
        path.with_suffix(".mlir") for path in sorted(Path("test/programs").glob("*.out")) if options.only in path.stem
    ]
    if options.csmith:
        programs = list(range(options.first, options.first + options.csmith))
    cases = [(machine, program) for machine in options.machine or MACHINES for program in programs]
    results = []
    with ThreadPoolExecutor(options.jobs) as pool:
        for (machine, program), result in zip(cases, pool.map(lambda case: verdict(case[0], case[1], flags), cases)):
            if result not in ("same", "skipped"):
                print(f"{machine}, {program}: {result}", flush=True)
            results.append(result)
    same, skipped = results.count("same"), results.count("skipped")
    print(f"{same} same, {len(results) - same - skipped} wrong, {skipped} skipped")
    return int(same == 0 or same + skipped < len(results))


if __name__ == "__main__":
    sys.exit(main())
