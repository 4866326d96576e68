"""Measures `terrace translate` reading and writing large generated SPIR-V shaders, against mlir-translate.

Run it from the root of the repository, after `cargo build --release`.

Reading is from a binary to text, and writing from text to a binary. Both tools write the text that mlir-translate-22
printed. Each time is the best of a few runs, less that of an empty shader. `--growth` also says how much longer terrace
takes on a shader ten times the size, so 10 is linear.
"""

import argparse
import random
import struct
import subprocess
import tempfile
from collections.abc import Callable
from enum import IntEnum
from pathlib import Path

from harness import TERRACE, print_head, print_row, wall_seconds

INSTRUCTIONS, ROUNDS = 100_000, 3
STORAGE_BUFFER, FUNCTION = 12, 7


class Op(IntEnum):
    NAME = 5
    EXT_INST_IMPORT = 11
    EXT_INST = 12
    MEMORY_MODEL = 14
    ENTRY_POINT = 15
    EXECUTION_MODE = 16
    CAPABILITY = 17
    TYPE_VOID = 19
    TYPE_BOOL = 20
    TYPE_INT = 21
    TYPE_FLOAT = 22
    TYPE_VECTOR = 23
    TYPE_RUNTIME_ARRAY = 29
    TYPE_STRUCT = 30
    TYPE_POINTER = 32
    TYPE_FUNCTION = 33
    CONSTANT = 43
    FUNCTION = 54
    FUNCTION_END = 56
    FUNCTION_CALL = 57
    VARIABLE = 59
    LOAD = 61
    STORE = 62
    ACCESS_CHAIN = 65
    DECORATE = 71
    MEMBER_DECORATE = 72
    VECTOR_SHUFFLE = 79
    COMPOSITE_CONSTRUCT = 80
    COMPOSITE_EXTRACT = 81
    I_ADD = 128
    F_ADD = 129
    I_SUB = 130
    F_SUB = 131
    I_MUL = 132
    F_MUL = 133
    VECTOR_TIMES_SCALAR = 142
    U_LESS_THAN = 176
    BITWISE_XOR = 198
    PHI = 245
    LOOP_MERGE = 246
    SELECTION_MERGE = 247
    LABEL = 248
    BRANCH = 249
    BRANCH_CONDITIONAL = 250
    RETURN = 253


def string(text: str) -> tuple[int, ...]:
    words = len(text) // 4 + 1
    return struct.unpack(f"<{words}I", text.encode().ljust(4 * words, b"\0"))


class Shader:
    """A compute shader over one buffer of vectors, within the part of SPIR-V that MLIR reads."""

    def __init__(self) -> None:
        self.rng, self.bound, self.label = random.Random(1), 1, 0
        self.code: list[tuple[int, ...]] = []
        glsl, self.main, array, block, buffer = (self.fresh() for _ in range(5))
        self.glsl, self.buffer = glsl, buffer
        self.emit(Op.CAPABILITY, 1)
        self.emit(Op.EXT_INST_IMPORT, glsl, *string("GLSL.std.450"))
        self.emit(Op.MEMORY_MODEL, 0, 1)
        self.emit(Op.ENTRY_POINT, 5, self.main, *string("main"))
        self.emit(Op.EXECUTION_MODE, self.main, 17, 1, 1, 1)
        self.emit(Op.NAME, self.main, *string("main"))
        self.emit(Op.NAME, buffer, *string("data"))
        for decoration in ((array, 6, 16), (block, 2), (buffer, 34, 0), (buffer, 33, 0)):
            self.emit(Op.DECORATE, *decoration)
        self.emit(Op.MEMBER_DECORATE, block, 0, 35, 0)
        self.void, self.boolean = self.type(Op.TYPE_VOID), self.type(Op.TYPE_BOOL)
        self.integer, self.scalar = self.type(Op.TYPE_INT, 32, 0), self.type(Op.TYPE_FLOAT, 32)
        self.vector = self.type(Op.TYPE_VECTOR, self.scalar, 4)
        self.signature = self.type(Op.TYPE_FUNCTION, self.void)
        self.emit(Op.TYPE_RUNTIME_ARRAY, array, self.vector)
        self.emit(Op.TYPE_STRUCT, block, array)
        self.element = self.type(Op.TYPE_POINTER, STORAGE_BUFFER, self.vector)
        self.local = {ty: self.type(Op.TYPE_POINTER, FUNCTION, ty) for ty in (self.integer, self.vector)}
        self.numbers = [self.value(Op.CONSTANT, self.integer, number) for number in range(16)]
        self.emit(Op.VARIABLE, self.type(Op.TYPE_POINTER, STORAGE_BUFFER, block), buffer, STORAGE_BUFFER)
        self.variables: dict[int, list[int]] = {}

    def fresh(self) -> int:
        self.bound += 1
        return self.bound - 1

    def emit(self, op: Op, *operands: int) -> None:
        self.code.append(((len(operands) + 1) << 16 | op, *operands))

    def type(self, op: Op, *operands: int) -> int:
        self.emit(op, result := self.fresh(), *operands)
        return result

    def value(self, op: Op, ty: int, *operands: int) -> int:
        self.emit(op, ty, result := self.fresh(), *operands)
        return result

    def start(self, label: int) -> None:
        self.emit(Op.LABEL, label)
        self.label = label

    def function(self, name: int, body: Callable[[], object], size: int) -> None:
        """Defines a function that repeats `body` for at least `size` instructions."""
        end = len(self.code) + size
        self.emit(Op.FUNCTION, self.void, name, 0, self.signature)
        self.start(self.fresh())
        for ty, pointer in self.local.items():
            self.variables[ty] = [self.value(Op.VARIABLE, pointer, FUNCTION) for _ in range(4)]
        while len(self.code) < end:
            body()
        self.emit(Op.RETURN)
        self.emit(Op.FUNCTION_END)

    def load(self, ty: int) -> int:
        return self.value(Op.LOAD, ty, self.rng.choice(self.variables[ty]))

    def store(self, ty: int, value: int) -> None:
        self.emit(Op.STORE, self.rng.choice(self.variables[ty]), value)

    def mix(self, value: int) -> int:
        op = self.rng.choice([Op.I_ADD, Op.I_SUB, Op.I_MUL, Op.BITWISE_XOR])
        return self.value(op, self.integer, value, self.rng.choice(self.numbers))

    def statement(self) -> None:
        """What a front end makes of a line or two of vector arithmetic."""
        vector, scalar, choose = self.vector, self.scalar, self.rng.choice
        address = self.value(Op.ACCESS_CHAIN, self.element, self.buffer, self.numbers[0], self.load(self.integer))
        a = self.value(Op.LOAD, vector, address)
        b = self.value(choose([Op.F_ADD, Op.F_SUB, Op.F_MUL]), vector, a, self.load(vector))
        x = self.value(Op.COMPOSITE_EXTRACT, scalar, b, self.rng.randrange(4))
        y = self.value(Op.EXT_INST, scalar, self.glsl, choose([13, 14, 27, 31]), x)
        op, operands = choose(
            [
                (Op.VECTOR_TIMES_SCALAR, [b, y]),
                (Op.COMPOSITE_CONSTRUCT, [x, y, y, x]),
                (Op.VECTOR_SHUFFLE, [a, b, *self.rng.choices(range(8), k=4)]),
            ]
        )
        c = self.value(op, vector, *operands)
        self.emit(Op.STORE, choose([address, *self.variables[vector]]), c)
        self.store(self.integer, self.mix(self.load(self.integer)))

    def construct(self, value: int, depth: int, with_phis: bool) -> int:
        """A nest of selections and loops that computes an integer from another, through phis or a variable."""
        if depth == 0:
            return self.mix(value)

        def arm(label: int, given: int, after: int) -> tuple[int, int]:
            self.start(label)
            result = self.construct(given if with_phis else self.load(self.integer), depth - 1, with_phis)
            if not with_phis:
                self.store(self.integer, result)
            self.emit(Op.BRANCH, after)
            return result, self.label

        first, second, merge = self.fresh(), self.fresh(), self.fresh()
        if self.rng.random() < 0.6:
            condition = self.value(Op.U_LESS_THAN, self.boolean, value, self.numbers[9])
            self.emit(Op.SELECTION_MERGE, merge, 0)
            self.emit(Op.BRANCH_CONDITIONAL, condition, first, second)
            incoming = [*arm(first, value, merge), *arm(second, value, merge)]
            self.start(merge)
            return self.value(Op.PHI, self.integer, *incoming) if with_phis else self.load(self.integer)
        header, stepped, before = self.fresh(), self.fresh(), self.label
        self.emit(Op.BRANCH, header)
        self.start(header)
        value = (
            self.value(Op.PHI, self.integer, value, before, stepped, second) if with_phis else self.load(self.integer)
        )
        condition = self.value(Op.U_LESS_THAN, self.boolean, value, self.numbers[15])
        self.emit(Op.LOOP_MERGE, merge, second, 0)
        self.emit(Op.BRANCH_CONDITIONAL, condition, first, merge)
        arm(first, value, second)
        self.start(second)
        self.emit(Op.I_ADD, self.integer, stepped, value, self.numbers[1])
        self.store(self.integer, stepped)
        self.emit(Op.BRANCH, header)
        self.start(merge)
        return self.load(self.integer)

    def nest(self, with_phis: bool) -> None:
        self.store(self.integer, self.construct(self.load(self.integer), self.rng.randint(1, 3), with_phis))

    def binary(self) -> bytes:
        words = [0x07230203, 0x10300, 0, self.bound, 0, *(word for line in self.code for word in line)]
        return struct.pack(f"<{len(words)}I", *words)


def straight(shader: Shader, size: int) -> None:
    """One block."""
    shader.function(shader.main, shader.statement, size)


def branches(shader: Shader, size: int) -> None:
    """Selections and loops over variables, as a front end emits them."""
    shader.function(shader.main, lambda: shader.nest(with_phis=False), size)


def phis(shader: Shader, size: int) -> None:
    """Selections and loops with phis, as an optimizer leaves them."""
    shader.function(shader.main, lambda: shader.nest(with_phis=True), size)


def functions(shader: Shader, size: int) -> None:
    """Many functions of about 100 instructions, each of which calls the one before."""

    def body() -> None:
        shader.statement()
        shader.nest(with_phis=False)
        shader.statement()
        for callee in defined[-1:]:
            shader.value(Op.FUNCTION_CALL, shader.void, callee)

    defined: list[int] = []
    while len(shader.code) < size:
        shader.function(name := shader.fresh(), body, 75)
        defined.append(name)
    shader.function(shader.main, body, 75)


Kind = Callable[[Shader, int], None]
KINDS: dict[Kind, str] = {
    straight: "One block",
    branches: "Selections and loops over variables",
    phis: "Selections and loops with phis",
    functions: "Functions of about 100 instructions",
}


def generate(path: Path, kind: Kind, size: int) -> Path:
    shader = Shader()
    kind(shader, size)
    path.write_bytes(shader.binary())
    return path


def seconds(tool: list[str], path: Path) -> float:
    """How long `tool` takes to translate `path` into the other form."""
    command = [*tool, "--deserialize-spirv" if path.suffix == ".spv" else "--serialize-spirv", str(path)]
    # A slow run is long enough to be steady.
    first = wall_seconds(command)
    return first if first > 1 else min(first, *(wall_seconds(command) for _ in range(ROUNDS - 1)))


def both_forms(tool: list[str], binary: Path) -> list[Path]:
    text = binary.with_suffix(".mlir")
    subprocess.run([*tool, "--deserialize-spirv", str(binary), "-o", str(text)], check=True)
    return [binary, text]


def measure(folder: Path, kinds: list[Kind], growth: bool) -> None:
    terrace, upstream = [TERRACE, "translate"], ["mlir-translate-22", "--no-implicit-module"]
    empty = both_forms(upstream, generate(folder / "empty.spv", straight, 0))
    idle = [(seconds(terrace, path), seconds(upstream, path)) for path in empty]
    columns = ["Speed over mlir-translate", *["Growth"] * growth]
    print_head("Shader", "Reading, ms", *columns, "Writing, ms", *columns)
    for kind in kinds:
        small = both_forms(upstream, generate(folder / f"{kind.__name__}.spv", kind, INSTRUCTIONS))
        if growth:
            large = both_forms(terrace, generate(folder / f"{kind.__name__}-large.spv", kind, 10 * INSTRUCTIONS))
        cells = []
        for form, (our_idle, their_idle) in enumerate(idle):
            ours, theirs = seconds(terrace, small[form]) - our_idle, seconds(upstream, small[form]) - their_idle
            cells += [f"{ours * 1e3:.0f}", f"{theirs / ours:.1f}x"]
            if growth:
                cells.append(f"{(seconds(terrace, large[form]) - our_idle) / ours:.1f}")
        print_row(KINDS[kind], *cells)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", choices=[kind.__name__ for kind in KINDS], help="measure one kind of shader")
    parser.add_argument("--growth", action="store_true", help="also time shaders of ten times the size")
    parser.add_argument("--keep", type=Path, metavar="FOLDER", help="leave the shaders in this folder")
    arguments = parser.parse_args()
    kinds = [kind for kind in KINDS if arguments.only in (None, kind.__name__)]
    with tempfile.TemporaryDirectory() as folder:
        measure(arguments.keep or Path(folder), kinds, arguments.growth)


if __name__ == "__main__":
    main()
