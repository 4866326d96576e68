"""Measures `terrace opt` reading, verifying and printing generated files, against mlir-opt.

Run it from the root of the repository, after `cargo build --release`. It needs valgrind, GNU time and mlir-opt-22.
Instructions are counted on one thread, less those of an empty input, so they do not depend on the machine's load.
Times are the best of a few runs on a larger file. Unknown arguments, such as passes, go on to both tools.
"""

import argparse
import random
import re
import subprocess
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import TERRACE, Command, output, print_head, print_row, race

COUNTED_BYTES, TIMED_BYTES, ROUNDS = 1_000_000, 10_000_000, 3
Generator = Callable[[random.Random, int], str]


def arithmetic(rng: random.Random, number: int) -> str:
    """Short lines of scalar ops: the most ops per byte."""
    lines = [f"func.func @f{number}(%arg0: i32, %arg1: i32, %arg2: memref<?xi32>, %arg3: index) {{"]
    values = ["%arg0", "%arg1"]
    for position in range(100):
        left, right = rng.choices(values[-12:], k=2)
        lines.append(f"  %{position} = arith.{rng.choice(['addi', 'subi', 'muli', 'xori'])} {left}, {right} : i32")
        values.append(f"%{position}")
        if position % 10 == 9:
            lines.append(f"  memref.store %{position}, %arg2[%arg3] : memref<?xi32>")
    return "\n".join([*lines, "  return", "}", ""])


def structured(rng: random.Random, number: int) -> str:
    """Loops, slices, linalg and vectors, as a tiled kernel has them."""
    rows, columns = 8 * rng.randint(1, 32), 8 * rng.randint(1, 32)
    whole, tile, buffer = f"tensor<{rows}x{columns}xf32>", f"tensor<8x{columns}xf32>", f"memref<{rows}x{columns}xf32>"
    identity = "affine_map<(d0, d1) -> (d0, d1)>"
    return f"""func.func @f{number}(%arg0: {whole}, %arg1: {whole}, %arg2: {buffer}) -> {whole} {{
  %c0 = arith.constant 0 : index
  %c8 = arith.constant 8 : index
  %end = arith.constant {rows} : index
  %cst = arith.constant {rng.random():.6e} : f32
  %0 = scf.for %arg3 = %c0 to %end step %c8 iter_args(%arg4 = %arg1) -> ({whole}) {{
    %slice = tensor.extract_slice %arg0[%arg3, 0] [8, {columns}] [1, 1] : {whole} to {tile}
    %1 = tensor.empty() : {tile}
    %2 = linalg.fill ins(%cst : f32) outs(%1 : {tile}) -> {tile}
    %3 = linalg.generic {{indexing_maps = [{identity}, {identity}], iterator_types = ["parallel", "parallel"]}} \
ins(%slice : {tile}) outs(%2 : {tile}) {{
    ^bb0(%in: f32, %out: f32):
      %8 = arith.mulf %in, %out : f32
      %9 = math.exp %8 : f32
      linalg.yield %9 : f32
    }} -> {tile}
    %4 = affine.apply affine_map<(d0) -> (d0 floordiv 2 + 1)>(%arg3)
    %5 = vector.transfer_read %3[%c0, %c0], %cst {{in_bounds = [true]}} : {tile}, vector<8xf32>
    %6 = arith.addf %5, %5 : vector<8xf32>
    vector.store %6, %arg2[%4, %c0] : {buffer}, vector<8xf32>
    %inserted = tensor.insert_slice %3 into %arg4[%arg3, 0] [8, {columns}] [1, 1] : {tile} into {whole}
    scf.yield %inserted : {whole}
  }}
  return %0 : {whole}
}}
"""


def low_level(rng: random.Random, number: int) -> str:
    """A loop over an array in the llvm dialect, as a C compiler emits it."""
    return f"""llvm.func @f{number}(%arg0: !llvm.ptr {{llvm.noundef}}, %arg1: i64 {{llvm.noundef}}) -> i32 {{
  %0 = llvm.mlir.constant(0 : i64) : i64
  %1 = llvm.mlir.constant(1 : i64) : i64
  %2 = llvm.mlir.constant({rng.randrange(1000)} : i32) : i32
  %3 = llvm.alloca %1 x i32 {{alignment = 4 : i64}} : (i64) -> !llvm.ptr
  llvm.store %2, %3 {{alignment = 4 : i64}} : i32, !llvm.ptr
  llvm.br ^bb1(%0 : i64)
^bb1(%4: i64):  // 2 preds: ^bb0, ^bb2
  %5 = llvm.icmp "slt" %4, %arg1 : i64
  llvm.cond_br %5, ^bb2, ^bb3
^bb2:  // pred: ^bb1
  %6 = llvm.getelementptr inbounds %arg0[%4] : (!llvm.ptr, i64) -> !llvm.ptr, i32
  %7 = llvm.load %6 {{alignment = 4 : i64}} : !llvm.ptr -> i32
  %8 = llvm.load %3 {{alignment = 4 : i64}} : !llvm.ptr -> i32
  %9 = llvm.add %7, %8 overflow<nsw> : i32
  llvm.store %9, %3 {{alignment = 4 : i64}} : i32, !llvm.ptr
  %10 = llvm.add %4, %1 : i64
  llvm.br ^bb1(%10 : i64)
^bb3:  // pred: ^bb1
  %11 = llvm.load %3 {{alignment = 4 : i64}} : !llvm.ptr -> i32
  llvm.return %11 : i32
}}
"""


def constants(rng: random.Random, number: int) -> str:
    """Tables of decimal floats."""
    elements = ", ".join(f"{rng.uniform(-1, 1):.6e}" for _ in range(1000))
    return f"memref.global constant @g{number} : memref<1000xf32> = dense<[{elements}]>\n"


GENERATORS: dict[str, Generator] = {
    "Scalar `arith` ops": arithmetic,
    "`scf`, `tensor`, `linalg` and `vector`": structured,
    "The `llvm` dialect": low_level,
    "Tables of decimal floats": constants,
}


def write(path: Path, generate: Generator, size: int) -> Path:
    """Writes at least `size` bytes."""
    rng, parts, written = random.Random(1), list[str](), 0
    while written < size:
        parts.append(generate(rng, len(parts)))
        written += len(parts[-1])
    path.write_text("".join(parts))
    return path


def instructions(tool: Command, path: Path, folder: Path) -> int:
    counter = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={folder}/callgrind.out"]
    command: Command = [*counter, *tool, "--mlir-disable-threading", path]
    report = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0])


def peak_mebibytes(command: Command, folder: Path) -> float:
    output(["time", "--format=%M", f"--output={folder}/memory", *command])
    return int((folder / "memory").read_text()) / 1024


def measure(title: str, counted: Path, timed: Path, folder: Path, flags: list[str]) -> None:
    terrace = [TERRACE, "opt", *flags]
    work = instructions(terrace, counted, folder) - instructions(terrace, Path("/dev/null"), folder)
    commands: list[Command] = [[*terrace, timed], ["mlir-opt-22", *flags, timed]]
    ours, theirs = race(commands, ROUNDS)
    memory = [f"{peak_mebibytes(command, folder):.0f}" for command in commands]
    print_row(title, f"{work / counted.stat().st_size:.0f}", f"{theirs / ours:.1f}x", *memory)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="*", help="files of your own, in place of the generated ones")
    options, flags = parser.parse_known_args()
    print_head("Input", "Instructions per byte", "Speed over mlir-opt", "Memory, MiB", "mlir-opt's")
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        for source in options.sources:
            measure(source.name, source, source, folder, flags)
        for title, generate in () if options.sources else GENERATORS.items():
            counted = write(folder / "counted.mlir", generate, COUNTED_BYTES)
            measure(title, counted, write(folder / "timed.mlir", generate, TIMED_BYTES), folder, flags)


if __name__ == "__main__":
    main()
