"""Takes SPIR-V modules through `terrace translate` to text and back, and counts those that come back whole.

Run it from the root of the repository, after `cargo build --release`. It needs SPIRV-Tools. A module is whole if spirv-val
accepts it, its constructs have become regions, and its meaning and names, as spirv_meaning.py sees them, are unchanged.
Modules that spirv-val refuses to begin with are skipped.
"""

import argparse
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from pathlib import Path

from harness import TERRACE, Command, output
from spirv_meaning import Module

VALIDATE = ["spirv-val", "--scalar-block-layout", "-"]
REGIONS = {"OpLoopMerge": b"spirv.mlir.loop", "OpSelectionMerge": b"spirv.mlir.selection"}
SKIPPED, WHOLE = "skipped", "whole"


def attempt(command: Command, given: bytes = b"") -> subprocess.CompletedProcess[bytes]:
    return subprocess.run(command, input=given, capture_output=True, check=False)


def valid_binary(path: Path, optimize: bool) -> bytes | None:
    if path.suffix == ".spv":
        binaries = iter([path.read_bytes()])
    else:
        # Assembly does not say which version it is for.
        binaries = (attempt(["spirv-as", path, "-o", "-", f"--target-env=spv1.{it}"]).stdout for it in (3, 4, 6, 0))
    if optimize:
        binaries = (attempt(["spirv-opt", "-O", "--scalar-block-layout", "-", "-o", "-"], it).stdout for it in binaries)
    return next((binary for binary in binaries if attempt(VALIDATE, binary).returncode == 0), None)


def disassemble(binary: bytes) -> Module:
    return Module(output(["spirv-dis", "--raw-id", "--no-header", "-"], binary).decode(errors="replace"))


def verdict(path: Path, optimize: bool) -> str:
    if not (before := valid_binary(path, optimize)):
        return SKIPPED
    try:
        text = output([TERRACE, "translate", "--deserialize-spirv"], before)
        after = output([TERRACE, "translate", "--serialize-spirv"], text)
        output(VALIDATE, after)
    except subprocess.CalledProcessError as error:
        return f"`{' '.join(error.cmd)}` fails"
    old, new = disassemble(before), disassemble(after)
    if any(text.count(region) < old.constructs(merge) for merge, region in REGIONS.items()):
        return "a construct did not become a region"
    if old.meaning() != new.meaning():
        return "its meaning changed"
    return "it lost names" if old.names() - new.names() else WHOLE


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+", help="where to look for .spv, .spvasm and .asm.* files")
    parser.add_argument("--optimize", action="store_true", help="start from what `spirv-opt -O` makes of each")
    options = parser.parse_args()
    files = sorted(path for folder in options.folders for path in folder.rglob("*") if path.is_file())
    # SPIRV-Cross names its assembly NAME.asm.STAGE.
    paths = [path for path in files if path.suffix in (".spv", ".spvasm") or ".asm" in path.suffixes]
    with ProcessPoolExecutor() as pool:
        verdicts = list(pool.map(partial(verdict, optimize=options.optimize), paths))
    for path, found in zip(paths, verdicts):
        if found not in (SKIPPED, WHOLE):
            print(f"{path}: {found}")
    whole, skipped = verdicts.count(WHOLE), verdicts.count(SKIPPED)
    print(f"{whole} of {len(paths) - skipped} come back whole; {skipped} skipped")
    return int(whole == 0 or whole + skipped < len(paths))


if __name__ == "__main__":
    sys.exit(main())
