"""Times `terrace build`, from text to an object file, against upstream's tools.

Run it from the root of the repository, after `cargo build --release`. A `.mlir` file is compared with mlir-opt,
mlir-translate and `clang -O2` in a row. A `.c` file is first turned into unoptimized LLVM IR, which clang gets as it is
and terrace in the `llvm` dialect. All times are of whole processes, so they include starting and reading.
"""

import argparse
import json
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import TERRACE, Command, output, print_head, print_row, print_summary, race

LOWERING = """
    --convert-elementwise-to-linalg --empty-tensor-to-alloc-tensor --one-shot-bufferize=bufferize-function-boundaries
    --convert-bufferization-to-memref --convert-linalg-to-loops --lower-vector-mask --lower-vector-multi-reduction
    --convert-vector-to-scf --expand-strided-metadata --affine-expand-index-ops --lower-affine --scf-forall-to-for
    --convert-scf-to-cf --arith-expand --convert-vector-to-llvm --convert-math-to-llvm --convert-math-to-libm
    --convert-to-llvm --reconcile-unrealized-casts"""
CLANG = ["clang-22", "-w", "-O2", "-march=native"]
# Crates that carry the unchanged sources of Lua 5.4.9 and SQLite 3.55.
CARRIERS = """package = { name = "carriers", edition = "2024" }
lib = { path = "none.rs" }
dependencies = { lua-src = "=551.1.1", libsqlite3-sys = { version = "=0.41.0", default-features = false } }
workspace = {}
"""


def large_programs(folder: Path) -> list[Path]:
    """Has cargo download Lua and SQLite, and gives each as one C file."""
    (folder / "Cargo.toml").write_text(CARRIERS)
    metadata = json.loads(output(["cargo", "metadata", "--format-version=1", "--manifest-path", folder / "Cargo.toml"]))
    crates = {package["name"]: Path(package["manifest_path"]).parent for package in metadata["packages"]}
    lua, sqlite = folder / "Lua 5.4.9.c", folder / "SQLite 3.55.c"
    defines = [f"#define {name}\n" for name in ("LUA_CORE", "LUA_LIB", "ltable_c", "lvm_c")]
    includes = [f'#include "{path}"\n' for path in sorted(crates["lua-src"].glob("lua-5.4.9/*.c"))]
    lua.write_text("".join(defines + includes))
    sqlite.write_text(f'#include "{crates["libsqlite3-sys"]}/sqlite3/sqlite3.c"\n')
    return [lua, sqlite]


def upstream_steps(source: Path, folder: Path) -> tuple[Path, list[Command]]:
    """What terrace is to read, and the commands that do the same work upstream."""
    lowered, llvm_ir = folder / "lowered.mlir", folder / "module.ll"
    compile_ir: Command = [*CLANG, "-c", llvm_ir, "-o", folder / "theirs.o"]
    if source.suffix == ".c":
        output([*CLANG, "-fno-strict-aliasing", "-Xclang", "-disable-llvm-passes", "-S", "-emit-llvm", source, "-o", llvm_ir])
        output(["mlir-translate-22", "--import-llvm", llvm_ir, "-o", lowered])
        return lowered, [compile_ir]
    lower: Command = ["mlir-opt-22", *LOWERING.split(), source, "-o", lowered]
    return source, [lower, ["mlir-translate-22", "--mlir-to-llvmir", lowered, "-o", llvm_ir], compile_ir]


def measure(source: Path, folder: Path, rounds: int, flags: list[str]) -> float | None:
    """Prints a row of the table, and gives the ratio unless upstream cannot compile the file."""
    text, steps = upstream_steps(source, folder)
    if any(subprocess.run(step, capture_output=True, check=False).returncode for step in steps):
        print_row(source.stem, "", "the peer fails")
        return None
    ours, *theirs = race([[TERRACE, "build", text, *flags, "-o", folder / "ours.o"], *steps], rounds)
    print_row(source.stem, f"{ours * 1e3:.0f}", f"{sum(theirs) / ours:.1f}x")
    return sum(theirs) / ours


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="*", help="by default, all in test/programs")
    parser.add_argument("--large", action="store_true", help="measure Lua and SQLite, which cargo downloads")
    parser.add_argument("--rounds", type=int, default=3, help="the best of so many runs counts")
    parser.add_argument("--flags", type=shlex.split, default=[], help="further flags for `terrace build`")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        sources = options.sources + (large_programs(Path(folder)) if options.large else [])
        sources = sources or sorted(Path("test/programs").glob("*.mlir"))
        peer = "clang -O2" if all(source.suffix == ".c" for source in sources) else "MLIR and LLVM"
        print_head("Program", "Time, ms", f"Speed over {peer}")
        results = [measure(source, Path(folder), options.rounds, options.flags) for source in sources]
    ratios = [ratio for ratio in results if ratio is not None]
    if not ratios:
        return 1
    print_summary(ratios, peer)
    return 0


if __name__ == "__main__":
    sys.exit(main())
