#!/usr/bin/env python3
"""Builds the fuzz targets, seeds them from the repository, and runs each in turn. Exits with 1 if any finds a fault."""

import argparse
import hashlib
import io
import os
import re
import resource
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
MAX_BYTES = 4096
# Edges only: tracing comparisons halves the speed, and a sanitizer would need a nightly compiler.
COVERAGE = [
    "-Cpasses=sancov-module",
    "-Cllvm-args=-sanitizer-coverage-level=3",
    "-Cllvm-args=-sanitizer-coverage-inline-8bit-counters",
    "-Cllvm-args=-sanitizer-coverage-pc-table",
]


def texts(*patterns: str) -> Iterator[str]:
    return (path.read_text(errors="replace") for pattern in patterns for path in sorted(ROOT.glob(pattern)))


def parts() -> Iterator[str]:
    """The parts of the file tests, without comments."""
    for text in texts("test/**/*.mlir"):
        yield from (re.sub(r"(?m)^\s*//.*\n", "", part) for part in text.split("// -----"))


def modules() -> Iterator[bytes]:
    """Each top-level op, after the aliases that it names. Small seeds are read faster, and stay valid more often."""
    for part in parts():
        aliases = re.findall(r"(?m)^([#!][\w.]+)( =.*\n)", part)
        for piece in re.split(r"(?m)^(?=[a-z]\w*\.\w|module\b)", part):
            named = "".join(name + rest for name, rest in aliases if name in piece and name + rest not in piece)
            yield (named + piece).encode()


def formats() -> Iterator[bytes]:
    for text in texts("dialects/*/src/**/*.rs"):
        yield from (re.sub(r"\\\n\s*", "", it).encode() for it in re.findall(r'(?s)format = "(.*?)"', text))


def pipelines() -> Iterator[bytes]:
    yield b"""any(options{text='a "b"' texts={x,"y z",{1,2}} sizes=1,-2 limit=3}, func.func(cse))"""
    for text in texts("test/**/*.mlir"):
        yield from (it.encode() for it in re.findall(r"pipeline='(.*?)'", text))
        yield from ("=".join(it).encode() for it in re.findall(r"--([\w-]+)='(.*?)'", text))


def shaders() -> Iterator[bytes]:
    command = [os.environ.get("TERRACE", str(ROOT / "target/debug/terrace")), "translate", "--serialize-spirv"]
    for part in (part for part in parts() if "spirv.module" in part):
        yield subprocess.run(command, input=part.encode(), capture_output=True, check=False).stdout


def arrays() -> Iterator[bytes]:
    import numpy

    for kind in ["?", "u1", "<i2", ">f4", "<f8", ">c8", "V2"]:
        for shape in [(), (0, 3), (2, 1, 3)]:
            for save in (numpy.save, numpy.savez, numpy.savez_compressed):
                file = io.BytesIO()
                save(file, numpy.zeros(shape, kind, order="F"))
                yield file.getvalue()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {
    "text": modules,
    "canonicalize": modules,
    "format": formats,
    "pipeline": pipelines,
    "spirv": shaders,
    "npy": arrays,
}


def build(work: Path) -> Path:
    """Gives the folder of the programs."""
    # Naming the target keeps the flags away from the macros.
    host = subprocess.check_output(["rustc", "--print", "host-tuple"], text=True).strip()
    (ROOT / "fuzz/Cargo.lock").write_bytes((ROOT / "Cargo.lock").read_bytes())
    command = ["cargo", "build", "--target", host, "--target-dir", str(work / "target")]
    subprocess.run(command, cwd=ROOT / "fuzz", env=os.environ | {"RUSTFLAGS": " ".join(COVERAGE)}, check=True)
    return work / "target" / host / "debug"


def children_seconds() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def fuzz(program: Path, work: Path, seconds: int) -> list[str]:
    """Goes on after a fault, until `seconds` of processor time are spent. Gives a command that repeats each fault."""
    corpus, faults = work / "corpus" / program.name, work / "faults" / program.name
    for folder in (corpus, faults):
        folder.mkdir(parents=True, exist_ok=True)
    for seed in SEEDS[program.name]():
        if 0 < len(seed) <= MAX_BYTES:
            (corpus / hashlib.sha1(seed).hexdigest()).write_bytes(seed)
    # Weighing the inputs by their rare features takes longer than running them.
    flags = [f"-max_len={MAX_BYTES}", "-timeout=10", "-entropic=0", "-print_final_stats=1"]
    end, unexplained = children_seconds() + seconds, False
    while (left := round(end - children_seconds())) > 0:
        known = set(faults.iterdir())
        command: list[Path | str] = [program, *flags, f"-max_total_time={left}", f"-artifact_prefix={faults}/", corpus]
        failed = subprocess.run(command, check=False).returncode != 0
        unexplained |= failed and not any(faults.iterdir())
        for slow in set(faults.glob("slow-unit-*")) | set(faults.glob("timeout-*")) - known:
            # A busy machine makes any input slow.
            if subprocess.run([program, *flags, slow], capture_output=True, check=False).returncode == 0:
                slow.unlink()
    found = [f"{program} {fault}" for fault in sorted(faults.iterdir())]
    if unexplained:
        found.append(f"{program} has failed and left no input, as it does when its stack overflows")
    return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("minutes", type=float, help="the processor time for each target")
    parser.add_argument("targets", nargs="*", metavar="target", help=f"{', '.join(SEEDS)}; all by default")
    parser.add_argument("--work", type=Path, default=ROOT / "fuzz/work", help="for the build, corpora and faults")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(SEEDS):
        parser.error(f"there is no target {min(unknown)}")
    programs = build(work := options.work.resolve())
    # As much as the command gives itself for the deepest nesting.
    resource.setrlimit(resource.RLIMIT_STACK, (256 << 20, resource.getrlimit(resource.RLIMIT_STACK)[1]))
    seconds = max(1, round(60 * options.minutes))
    faults = [fault for name in options.targets or SEEDS for fault in fuzz(programs / name, work, seconds)]
    for fault in faults:
        print(f"fault: {fault}")
    sys.exit(1 if faults else 0)


if __name__ == "__main__":
    main()
