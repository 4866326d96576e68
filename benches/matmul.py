"""Times matrix products that terrace compiles from linalg, against OpenBLAS through numpy.

Run it from the root of the repository, after `cargo build --release`. Arguments go on to `terrace run`.
Both sides use one thread, or as many as the variable THREADS says.
"""

import json
import os
import statistics
import sys
import tempfile
import time
from dataclasses import dataclass
from pathlib import Path
from typing import Any

os.environ["OPENBLAS_NUM_THREADS"] = os.environ.get("THREADS", "1")  # numpy reads this when it loads.
import numpy
from harness import TERRACE, output, print_head, print_row

ROUNDS, CALLS = 3, 20


@dataclass(frozen=True)
class Product:
    """An m-by-k matrix times a k-by-n one."""

    m: int
    k: int
    n: int
    bits: int = 32
    dynamic: bool = False
    transposed: bool = False

    def __str__(self) -> str:
        notes = ", dynamic sizes" * self.dynamic + ", B transposed" * self.transposed
        return f"f{self.bits} {self.m}x{self.k}x{self.n}{notes}"

    def source(self) -> str:
        """A function that allocates, clears and computes the product."""

        def tensor(rows: int, columns: int) -> str:
            return f"tensor<?x?xf{self.bits}>" if self.dynamic else f"tensor<{rows}x{columns}xf{self.bits}>"

        a, c = tensor(self.m, self.k), tensor(self.m, self.n)
        b = tensor(self.n, self.k) if self.transposed else tensor(self.k, self.n)
        results = ("m, k", "n, k" if self.transposed else "k, n", "m, n")
        maps = ", ".join(f"affine_map<(m, n, k) -> ({dims})>" for dims in results)
        return f"""
            func.func @main(%a: {a}, %b: {b}) -> {c} {{
              %rows = arith.constant 0 : index
              %columns = arith.constant {0 if self.transposed else 1} : index
              %m = tensor.dim %a, %rows : {a}
              %n = tensor.dim %b, %columns : {b}
              %zero = arith.constant 0.0 : f{self.bits}
              %empty = tensor.empty({"%m, %n" if self.dynamic else ""}) : {c}
              %zeros = linalg.fill ins(%zero : f{self.bits}) outs(%empty : {c}) -> {c}
              %c = linalg.matmul indexing_maps = [{maps}] ins(%a, %b : {a}, {b}) outs(%zeros : {c}) -> {c}
              return %c : {c}
            }}"""


PRODUCTS = [
    Product(1024, 1024, 1024),
    Product(96, 96, 96),
    Product(128, 384, 1536),
    Product(1001, 517, 333),
    Product(512, 512, 512, bits=64),
    Product(700, 900, 500, dynamic=True),
    Product(512, 768, 768, transposed=True),
]


def openblas_ms(a: Any, b: Any, out: Any) -> float:
    start = time.perf_counter()
    numpy.matmul(a, b, out=out)
    return (time.perf_counter() - start) * 1e3


def measure(product: Product, folder: Path) -> float:
    """Prints a row of the table, and gives the ratio."""
    random, dtype = numpy.random.default_rng(0), f"float{product.bits}"
    a = random.uniform(-1, 1, (product.m, product.k)).astype(dtype)
    b = random.uniform(-1, 1, (product.k, product.n)).astype(dtype)
    stored = numpy.ascontiguousarray(b.T) if product.transposed else b
    b, expected = stored.T if product.transposed else stored, a @ b
    (folder / "product.mlir").write_text(product.source())
    numpy.save(folder / "a.npy", a)
    numpy.save(folder / "b.npy", stored)
    files = [f"--input={folder}/a.npy", f"--input={folder}/b.npy", f"--output={folder}/c.npy"]
    command = [TERRACE, "run", f"{folder}/product.mlir", *files, f"--bench={CALLS}", "--json", *sys.argv[1:]]
    command.append(f"--threads={os.environ['OPENBLAS_NUM_THREADS']}")

    ours = theirs = compile_ms = float("inf")
    for _ in range(ROUNDS):  # Taking turns spreads the machine's noise over both.
        times = json.loads(output(command))
        ours, compile_ms = min(ours, times["run_ms"]), min(compile_ms, times["compile_ms"])
        numpy.testing.assert_allclose(numpy.load(folder / "c.npy"), expected, rtol=1e-4, atol=1e-3)
        theirs = min(theirs, *(openblas_ms(a, b, expected) for _ in range(CALLS)))
        time.sleep(0.2)  # The threads of OpenBLAS spin for a while after their work.
    work = 2e-6 * product.m * product.k * product.n
    print_row(str(product), f"{work / ours:.0f}", f"{theirs / ours:.2f}x", f"{compile_ms:.0f}")
    return theirs / ours


def main() -> None:
    print_head("Product", "GFLOP/s", "Speed over OpenBLAS", "Compile time, ms")
    with tempfile.TemporaryDirectory() as folder:
        ratios = [measure(product, Path(folder)) for product in PRODUCTS]
    print_row("Geometric mean", "", f"{statistics.geometric_mean(ratios):.2f}x", "")


if __name__ == "__main__":
    main()
