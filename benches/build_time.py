#!/usr/bin/env python3
"""Measures how long a downstream crate waits for `cargo build`.

Usage: benches/build_time.py [clean] [ops] [edit]      (default: all)

clean  A crate with only the core and the macros, from nothing. It takes terrace from this repository's HEAD through a
       git URL, under another name, and must pull in no dialect and no back end.
ops    What 200 ops, each with a format, a verifier and a fold, add to compiling that crate from nothing.
edit   examples/signal, with all of terrace, after one op is edited. The first build is not counted.

Downloads are not counted. CPU seconds depend less on the machine's load than wall-clock seconds do.
"""

import os
import resource
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).resolve().parent.parent
OPS, EDITS = 200, 3
CORE = {"terrace"} | {f"terrace-{part}" for part in ("derive", "filecheck", "format", "ir", "numeric", "transforms")}

MANIFEST = f"""[package]
name = "toy"
edition = "2024"

[dependencies]
renamed = {{ package = "terrace", git = "{ROOT.as_uri()}", default-features = false }}

[workspace]
"""

MAIN = """use renamed::prelude::*;

static DIALECT: Dialect = Dialect::new("toy");

fn main() -> std::process::ExitCode {
    renamed::opt_main(&[&DIALECT])
}
"""

OP = """
#[derive(Op)]
#[op(name = "toy.shift_N", traits(Pure, SameOperandsAndResultType), verify, fold)]
#[op(format = "$lhs `,` $rhs `by` $bits attr-dict `:` type($result)")]
pub struct Shift_N { lhs: Operand<IntegerLike>, rhs: Operand<IntegerLike>, bits: i32, result: Output<IntegerLike> }

impl Verify for Shift_NOp {
    fn verify(self, ir: &Ir) -> Result<()> {
        ensure!(ir, self, self.bits(ir) >= 0, "shifts backwards");
        Ok(())
    }
}

impl Fold for Shift_NOp {
    fn fold(self, ir: &Ir, constants: &[Option<Attr>]) -> Option<Folded> {
        constants[1]?.is_zero(ir).then(|| self.lhs(ir).into())
    }
}
"""


class Seconds(NamedTuple):
    wall: float
    cpu: float


def cpu_so_far() -> float:
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    return usage.ru_utime + usage.ru_stime


def cargo(crate: Path, target: Path, *arguments: str) -> str:
    environment = {**os.environ, "CARGO_TARGET_DIR": str(target)}
    command = ["cargo", "--quiet", *arguments]
    return subprocess.run(command, cwd=crate, env=environment, check=True, stdout=subprocess.PIPE, text=True).stdout


def build(crate: Path, target: Path) -> Seconds:
    wall, cpu = time.monotonic(), cpu_so_far()
    cargo(crate, target, "build")
    return Seconds(time.monotonic() - wall, cpu_so_far() - cpu)


def report(what: str, seconds: Seconds) -> None:
    print(f"{what:36}{seconds.wall:6.1f} s{seconds.cpu:8.1f} s of CPU", flush=True)


def small_crate(crate: Path, with_ops: bool) -> None:
    def write(ops: int) -> None:
        (crate / "src/main.rs").write_text(MAIN + "".join(OP.replace("_N", str(number)) for number in range(ops)))

    def afresh(ops: int) -> Seconds:
        write(ops)
        cargo(crate, target, "clean", "--package", "toy")
        return build(crate, target)

    target = crate / "target"
    (crate / "src").mkdir()
    (crate / "Cargo.toml").write_text(MANIFEST)
    shutil.copy(ROOT / "Cargo.lock", crate)
    write(1)
    cargo(crate, target, "fetch")
    packages = {line.split()[0] for line in cargo(crate, target, "tree", "--prefix", "none").splitlines()}
    if extra := {name for name in packages if name.startswith("terrace")} - CORE:
        sys.exit(f"the core pulls in {', '.join(sorted(extra))}")
    report("core and macros, from clean", build(crate, target))
    if with_ops:
        one, many = afresh(1), afresh(1 + OPS)
        report(f"{OPS} more ops", Seconds(many.wall - one.wall, many.cpu - one.cpu))


def edited_example() -> None:
    crate, target = ROOT / "examples/signal", ROOT / "target"
    source = crate / "src/ops.rs"
    original = source.read_text()
    shutil.copy(ROOT / "Cargo.lock", crate)
    build(crate, target)
    times = []
    try:
        for edit in range(EDITS):
            source.write_text(original.replace("    bits: i32,\n", f"    bits: i32,\n    added_{edit}: Flag,\n"))
            times.append(build(crate, target))
    finally:
        source.write_text(original)
    report(f"one op edited, median of {EDITS}", sorted(times)[EDITS // 2])


def main() -> None:
    known = {"clean", "ops", "edit"}
    chosen = set(sys.argv[1:]) or known
    if not chosen <= known:
        sys.exit(__doc__)
    if chosen & {"clean", "ops"}:
        with tempfile.TemporaryDirectory() as folder:
            small_crate(Path(folder), "ops" in chosen)
    if "edit" in chosen:
        edited_example()


if __name__ == "__main__":
    main()
