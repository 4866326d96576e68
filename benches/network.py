"""Times a network in linalg under terrace and under IREE, and how long each takes to compile it.

Run it from the root of the repository, after `cargo build --release` and
`pip install iree-base-compiler iree-base-runtime`. The fastest call counts on both sides.
"""

import argparse
import json
import tempfile
import time
from pathlib import Path

from harness import TERRACE, output

CALLS = 20
MILLISECONDS = {"ns": 1e-6, "us": 1e-3, "ms": 1.0, "s": 1e3}


def terrace_ms(model: Path, entry: str, inputs: list[Path], threads: int) -> tuple[float, float]:
    """The time to compile, and that of a call."""
    flags = [f"--input={path}" for path in inputs] + [f"--threads={threads}", f"--bench={CALLS}", "--json"]
    times = json.loads(output([TERRACE, "run", str(model), "-e", entry, *flags]).splitlines()[-1])
    return times["compile_ms"], times["run_ms"]


def iree_ms(model: Path, entry: str, inputs: list[Path], threads: int) -> tuple[float, float]:
    with tempfile.TemporaryDirectory() as folder:
        target = ["--iree-hal-target-device=local", "--iree-hal-local-target-device-backends=llvm-cpu"]
        tuning = ["--iree-llvmcpu-target-cpu=host", "--iree-opt-data-tiling", "--iree-global-opt-use-im2col-for-convs"]
        start = time.perf_counter()
        output(["iree-compile", str(model), *target, *tuning, "-o", f"{folder}/model.vmfb"])
        compiling = (time.perf_counter() - start) * 1e3
        device = ["--device=local-task", f"--task_topology_group_count={threads}"]
        call = [f"--module={folder}/model.vmfb", f"--function={entry}", *(f"--input=@{path}" for path in inputs)]
        repeat = ["--benchmark_min_time=1x", f"--benchmark_repetitions={CALLS}", "--benchmark_format=json"]
        report = output(["iree-benchmark-module", *(device if threads > 1 else ["--device=local-sync"]), *call, *repeat])
    runs = [run for run in json.loads(report)["benchmarks"] if run["run_type"] == "iteration"]
    return compiling, min(run["real_time"] * MILLISECONDS[run["time_unit"]] for run in runs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path)
    parser.add_argument("inputs", type=Path, nargs="*", help="a .npy file for each argument")
    parser.add_argument("--entry", default="main")
    parser.add_argument("--threads", type=int, default=1)
    args = parser.parse_args()
    ours, theirs = (side(args.model, args.entry, args.inputs, args.threads) for side in (terrace_ms, iree_ms))
    for what, mine, other in zip(("compile", "run"), ours, theirs):
        print(f"{what:8}{mine:10.2f} ms   IREE {other:10.2f} ms   {other / mine:.2f}x")


if __name__ == "__main__":
    main()
