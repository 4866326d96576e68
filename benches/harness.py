"""What the benchmarks share: the binary under test, running and timing commands, importing C, and tables."""

import os
import statistics
import subprocess
import time
from collections.abc import Sequence
from pathlib import Path

Command = Sequence[str | Path]

TERRACE = str(Path(os.environ.get("TERRACE", "target/release/terrace")).resolve())


def output(command: Command, text: bytes = b"") -> bytes:
    """What `command` prints when it reads `text`. It must succeed."""
    return subprocess.run(command, input=text, stdout=subprocess.PIPE, check=True).stdout


def wall_seconds(command: Command) -> float:
    """How long one run of `command` takes. What it prints is dropped."""
    start = time.perf_counter()
    subprocess.run(command, stdout=subprocess.DEVNULL, check=True)
    return time.perf_counter() - start


def race(commands: Sequence[Command], rounds: int) -> list[float]:
    """The best time of each command. They take turns, which spreads the machine's noise over all."""
    times = [[wall_seconds(command) for command in commands] for _ in range(rounds)]
    return [min(column) for column in zip(*times)]


def import_c(clang: Command, optimized: bool = False) -> bytes:
    """The `llvm` dialect for what the command `clang` compiles, by default before any of LLVM's passes."""
    passes = [] if optimized else ["-Xclang", "-disable-llvm-passes"]
    return output(["mlir-translate-22", "--import-llvm"], output([*clang, *passes, "-S", "-emit-llvm", "-o", "-"]))


def print_row(*cells: str) -> None:
    """Prints a row of a Markdown table, as docs/performance.md has them."""
    print("|" + "".join(f" {cell} |" if cell else " |" for cell in cells), flush=True)


def print_head(*cells: str) -> None:
    print_row(*cells)
    print("|" + "---|" * len(cells))


def print_summary(ratios: Sequence[float], peer: str) -> None:
    """Prints a table that stands for a long list of programs."""
    print()
    print_head("Programs", f"Speed over {peer}")
    print_row(f"Geometric mean of {len(ratios)}", f"{statistics.geometric_mean(ratios):.2f}x")
    print_row("Worst", f"{min(ratios):.2f}x")
    print_row("Best", f"{max(ratios):.2f}x")
