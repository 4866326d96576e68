"""Times networks in linalg under terrace and under IREE, and how long each takes to compile them.

Run it from the root of the repository, after `cargo build --release` and
`pip install numpy iree-base-compiler iree-base-runtime`. Without a file, it takes the networks of models.py.
The fastest call counts on both sides, and their first results must agree.
"""

import argparse
import json
import statistics
import tempfile
from pathlib import Path
from typing import NamedTuple

import numpy
from graph import Graph
from harness import TERRACE, output, print_head, print_row, wall_seconds
from models import MODELS

CALLS, THREADS = 20, {1: "One thread", 2: "Two threads"}
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3}
IREE_TARGET = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
# The fastest single set that was found for such networks with IREE 3.14.
IREE_TUNING = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-data-tiling", "--iree-global-opt-use-im2col-for-convs"]


class Network(NamedTuple):
    title: str
    source: Path
    entry: str
    inputs: list[Path]


class Times(NamedTuple):
    """In milliseconds, ours and IREE's."""

    ours: float
    theirs: float


def generate(name: str, folder: Path) -> Network:
    model, source = MODELS[name], folder / f"{name}.mlir"
    graph = Graph(model.constant_weights)
    source.write_text(graph.source(model.build(graph)))
    inputs = [folder / f"{name}.{position:03}.npy" for position in range(len(graph.arguments))]
    for path, array in zip(inputs, graph.arguments.values()):
        numpy.save(path, array)
    return Network(model.title, source, "main", inputs)


def terrace_ms(network: Network, threads: int, result: Path) -> tuple[float, float]:
    """The time to compile, and that of a call."""
    files = [*(f"--input={path}" for path in network.inputs), f"--output={result}"]
    flags = [f"--threads={threads}", f"--bench={CALLS}", "--json"]
    times = json.loads(output([TERRACE, "run", network.source, "-e", network.entry, *files, *flags]).splitlines()[-1])
    return times["compile_ms"], times["run_ms"]


def iree_ms(call: list[str], threads: int) -> float:
    device = ["--device=local-task", f"--task_topology_group_count={threads}"] if threads > 1 else ["--device=local-sync"]
    repeat = ["--benchmark_min_time=1x", f"--benchmark_repetitions={CALLS}", "--benchmark_format=json"]
    report = json.loads(output(["iree-benchmark-module", *device, "--device_allocator=caching", *call, *repeat]))
    runs = [run for run in report["benchmarks"] if run["run_type"] == "iteration"]
    return min(float(run["real_time"]) * MILLISECONDS[run["time_unit"]] for run in runs)


def measure(network: Network, folder: Path, rounds: int) -> list[Times]:
    """The times of a call for each number of threads, and last those of compiling."""
    module, ours, theirs = folder / "module.vmfb", folder / "ours.npy", folder / "theirs.npy"
    iree_compiling = 1e3 * wall_seconds(["iree-compile", network.source, *IREE_TARGET, *IREE_TUNING, "-o", module])
    call = [f"--module={module}", f"--function={network.entry}", *(f"--input=@{path}" for path in network.inputs)]
    output(["iree-run-module", "--device=local-sync", *call, f"--output=@{theirs}"])
    expected, calls, compiling = numpy.load(theirs), list[Times](), list[float]()
    for threads in THREADS:
        # Taking turns spreads the machine's noise over both.
        turns = [(*terrace_ms(network, threads, ours), iree_ms(call, threads)) for _ in range(rounds)]
        to_compile, mine, other = map(min, zip(*turns))
        calls.append(Times(mine, other))
        compiling.append(to_compile)
        tolerance = 1e-4 * numpy.abs(expected).max()
        numpy.testing.assert_allclose(numpy.load(ours), expected, atol=tolerance, equal_nan=False, err_msg=network.title)
    return [*calls, Times(max(compiling), iree_compiling)]


def print_table(columns: list[str], rows: dict[str, list[Times]]) -> None:
    print_head("Network", *(cell for column in columns for cell in (f"{column}, ms", "Speed over IREE")))
    for title, row in rows.items():
        cells = [(f"{ours:.3g}" if ours < 100 else f"{ours:.0f}", f"{theirs / ours:.2f}x") for ours, theirs in row]
        print_row(title, *(cell for pair in cells for cell in pair))
    means = [statistics.geometric_mean(theirs / ours for ours, theirs in column) for column in zip(*rows.values())]
    print_row("Geometric mean", *(cell for mean in means for cell in ("", f"{mean:.2f}x")))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, nargs="?", help="a .mlir file of your own")
    parser.add_argument("inputs", type=Path, nargs="*", help="a .npy file for each of its arguments")
    parser.add_argument("--entry", default="main", help="the function of that file to call")
    parser.add_argument("--only", choices=MODELS, help="measure one of the generated networks")
    parser.add_argument("--rounds", type=int, default=3, help=f"how often each side makes its {CALLS} calls")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the networks and their inputs in this folder")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder = options.keep or Path(temporary)
        folder.mkdir(parents=True, exist_ok=True)
        if options.model:
            networks = [Network(options.model.stem, options.model, options.entry, options.inputs)]
        else:
            networks = [generate(name, folder) for name in MODELS if options.only in (None, name)]
        rows = {network.title: measure(network, Path(temporary), options.rounds) for network in networks}
    print_table([*THREADS.values()], {title: row[:-1] for title, row in rows.items()})
    print()
    print_table(["Compile time"], {title: row[-1:] for title, row in rows.items()})


if __name__ == "__main__":
    main()
