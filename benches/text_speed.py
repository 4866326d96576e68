#!/usr/bin/env python3
"""Measures `terrace opt` reading, verifying and printing generated files, against mlir-opt.

Usage: benches/text_speed.py [TERRACE]      (default: target/release/terrace)

Needs valgrind. mlir-opt-22 is compared if it is installed. Instructions are counted on one thread, less those of an
empty input, so they do not depend on the machine's load. Times are the best of a few runs on a larger file.
"""

import random
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

from harness import TERRACE, wall_seconds

COUNTED_BYTES, TIMED_BYTES, ROUNDS = 1_000_000, 10_000_000, 2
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


def write(path: Path, generate: Generator, size: int) -> int:
    """Writes at least `size` bytes, and says how many."""
    rng, parts, written = random.Random(1), list[str](), 0
    while written < size:
        parts.append(generate(rng, len(parts)))
        written += len(parts[-1])
    return path.write_text("".join(parts))


def instructions(tool: list[str], path: Path) -> int:
    counter = ["valgrind", "--tool=callgrind", f"--callgrind-out-file={path.with_suffix('.out')}"]
    command = [*counter, *tool, "--mlir-disable-threading", str(path)]
    report = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True, check=True).stderr
    return int(re.findall(r"Collected : (\d+)", report)[0])


def main() -> None:
    terrace = [sys.argv[1] if len(sys.argv) > 1 else TERRACE, "opt"]
    upstream = shutil.which("mlir-opt-22")
    print(f"{'input':12}{'instructions/byte':>18}{'MB/s':>8}{'times mlir-opt':>16}")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "input.mlir"
        path.write_text("")
        idle = instructions(terrace, path)
        for generate in (arithmetic, structured, low_level, constants):
            size = write(path, generate, COUNTED_BYTES)
            per_byte = (instructions(terrace, path) - idle) / size
            size = write(path, generate, TIMED_BYTES)
            ours = min(wall_seconds([*terrace, path]) for _ in range(ROUNDS))
            ratio = f"{min(wall_seconds([upstream, path]) for _ in range(ROUNDS)) / ours:.1f}" if upstream else "-"
            print(f"{generate.__name__:12}{per_byte:18.1f}{size / ours / 1e6:8.0f}{ratio:>16}", flush=True)


if __name__ == "__main__":
    main()
