"""Writes a function of linalg ops on `f32` tensors the way exporters do: an op for each step, and nothing fused."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass

import numpy
from numpy.typing import NDArray

Shape = tuple[int, ...]
Array = NDArray[numpy.float32]


def listed(items: Iterable[object]) -> str:
    return ", ".join(map(str, items))


def tensor_type(shape: Shape) -> str:
    return f"tensor<{''.join(f'{size}x' for size in shape)}f32>"


@dataclass(frozen=True)
class Tensor:
    name: str
    shape: Shape

    @property
    def type(self) -> str:
        return tensor_type(self.shape)


def typed(*tensors: Tensor) -> str:
    return f"{listed(it.name for it in tensors)} : {listed(it.type for it in tensors)}"


class Graph:
    """A function under construction, with seeded random values for its arguments and weights."""

    def __init__(self, constant_weights: bool) -> None:
        self.constant_weights = constant_weights
        self.random = numpy.random.default_rng(0)
        self.arguments: dict[Tensor, Array] = {}
        self.lines: list[str] = []
        self.names = 0

    def fresh(self) -> str:
        self.names += 1
        return f"%v{self.names}"

    def emit(self, op: str, shape: Shape = ()) -> Tensor:
        result = Tensor(self.fresh(), shape)
        self.lines.append(f"{result.name} = {op}")
        return result

    def source(self, result: Tensor) -> str:
        head = f"func.func @main({listed(map(typed, self.arguments))}) -> {result.type} {{"
        return "\n".join([head, *self.lines, f"return {typed(result)}", "}", ""])

    def argument(self, shape: Shape, low: float = -1, high: float = 1) -> Tensor:
        tensor = Tensor(self.fresh(), shape)
        self.arguments[tensor] = self.random.uniform(low, high, shape).astype(numpy.float32)
        return tensor

    def weight(self, shape: Shape, low: float, high: float) -> Tensor:
        if not self.constant_weights:
            return self.argument(shape, low, high)
        data = self.random.uniform(low, high, shape).astype("<f4").tobytes().hex()
        return self.emit(f'arith.constant dense<"0x{data}"> : {tensor_type(shape)}', shape)

    def scalar(self, value: float) -> str:
        return self.emit(f"arith.constant 0x{int(numpy.float32(value).view(numpy.uint32)):08X} : f32").name

    def empty(self, shape: Shape) -> Tensor:
        return self.emit(f"tensor.empty() : {tensor_type(shape)}", shape)

    def full(self, shape: Shape, value: float) -> Tensor:
        empty = self.empty(shape)
        return self.emit(f"linalg.fill ins({self.scalar(value)} : f32) outs({typed(empty)}) -> {empty.type}", shape)

    def structured(self, op: str, inputs: Sequence[Tensor], init: Tensor, body: str = "") -> Tensor:
        return self.emit(f"{op} ins({typed(*inputs)}) outs({typed(init)}) {body} -> {init.type}", init.shape)

    def generic(self, op: str, inputs: Sequence[Tensor], init: Tensor) -> Tensor:
        """Applies a scalar op to `%x0`, `%x1` and so on, and `%out`. Shapes broadcast as in numpy, that of `init` too."""
        loops = numpy.broadcast_shapes(*(it.shape for it in inputs))
        dims = [f"d{loop}" for loop in range(len(loops))]

        def subscripts(shape: Shape) -> list[str]:
            first = len(loops) - len(shape)
            return [dims[loop] if size == loops[loop] else "0" for loop, size in enumerate(shape, first)]

        maps = listed(f"affine_map<({listed(dims)}) -> ({listed(subscripts(it.shape))})>" for it in (*inputs, init))
        kinds = listed('"reduction"' if it == "0" else '"parallel"' for it in subscripts(init.shape))
        elements = "".join(f"%x{position}: f32, " for position in range(len(inputs)))
        body = f"{{\n^bb0({elements}%out: f32):\n  %y = {op} : f32\n  linalg.yield %y : f32\n}}"
        head = f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{kinds}]}}"
        return self.structured(head, inputs, init, body)

    def apply(self, op: str, *operands: Tensor | float) -> Tensor:
        """An element-wise op, such as `arith.addf`."""
        inputs = [it for it in operands if isinstance(it, Tensor)]
        names = [f"%x{inputs.index(it)}" if isinstance(it, Tensor) else self.scalar(it) for it in operands]
        init = self.empty(numpy.broadcast_shapes(*(it.shape for it in inputs)))
        return self.generic(f"{op} {listed(names)}", inputs, init)

    def reduce_rows(self, op: str, x: Tensor, start: float) -> Tensor:
        """Reduces the last dimension to the size 1."""
        return self.generic(f"{op} %x0, %out", [x], self.full((*x.shape[:-1], 1), start))

    def matmul(self, a: Tensor, b: Tensor) -> Tensor:
        op = "linalg.matmul" if len(a.shape) == 2 else "linalg.batch_matmul"
        return self.structured(op, [a, b], self.full((*a.shape[:-1], b.shape[-1]), 0))

    def window(self, op: str, x: Tensor, window: Tensor, channels: int, stride: int, start: float) -> Tensor:
        """A convolution or a pooling of NCHW images."""
        sizes = ((size - extent) // stride + 1 for size, extent in zip(x.shape[2:], window.shape[-2:]))
        steps = f"{{dilations = dense<1> : vector<2xi64>, strides = dense<{stride}> : vector<2xi64>}}"
        return self.structured(f"{op} {steps}", [x, window], self.full((x.shape[0], channels, *sizes), start))

    def pad(self, x: Tensor, border: int, value: float) -> Tensor:
        """Puts a border around NCHW images."""
        if border == 0:
            return x
        shape, sides = (*x.shape[:2], *(size + 2 * border for size in x.shape[2:])), [0, 0, border, border]
        body = f"{{\n^bb0(%n: index, %c: index, %h: index, %w: index):\n  tensor.yield {self.scalar(value)} : f32\n}}"
        return self.emit(f"tensor.pad {x.name} low{sides} high{sides} {body} : {x.type} to {tensor_type(shape)}", shape)

    def transpose(self, x: Tensor, *order: int) -> Tensor:
        init = self.empty(tuple(x.shape[dim] for dim in order))
        return self.emit(f"linalg.transpose ins({typed(x)}) outs({typed(init)}) permutation = {[*order]}", init.shape)

    def merge(self, x: Tensor, first: int) -> Tensor:
        """Makes one dimension of those from `first` on."""
        shape = (*x.shape[:first], math.prod(x.shape[first:]))
        groups = [*([dim] for dim in range(first)), [*range(first, len(x.shape))]]
        return self.emit(f"tensor.collapse_shape {x.name} {groups} : {x.type} into {tensor_type(shape)}", shape)

    def split(self, x: Tensor, *sizes: int) -> Tensor:
        """Makes several dimensions of the last."""
        shape, last = (*x.shape[:-1], *sizes), len(x.shape) - 1
        groups = [*([dim] for dim in range(last)), [*range(last, len(shape))]]
        types = f"{x.type} into {tensor_type(shape)}"
        return self.emit(f"tensor.expand_shape {x.name} {groups} output_shape {[*shape]} : {types}", shape)

    def part_of_row(self, x: Tensor, row: int | str, start: int, length: int) -> Tensor:
        types = f"{x.type} to {tensor_type((1, length))}"
        return self.emit(f"tensor.extract_slice {x.name}[{row}, {start}] [1, {length}] [1, 1] : {types}", (1, length))

    def with_row(self, x: Tensor, row: str, new: Tensor) -> Tensor:
        place = f"{x.name}[{row}, 0] [1, {x.shape[1]}] [1, 1]"
        return self.emit(f"tensor.insert_slice {new.name} into {place} : {new.type} into {x.type}", x.shape)

    def loop(self, trips: int, state: list[Tensor], step: Callable[..., list[Tensor]]) -> list[Tensor]:
        """An `scf.for`. `step` takes the counter and the state, and gives the next state."""
        zero, end, one = (self.emit(f"arith.constant {number} : index").name for number in (0, trips, 1))
        inside, results = ([Tensor(self.fresh(), it.shape) for it in state] for _ in range(2))
        counter, carried = self.fresh(), listed(f"{new.name} = {old.name}" for new, old in zip(inside, state))
        head = f"scf.for {counter} = {zero} to {end} step {one} iter_args({carried})"
        self.lines.append(f"{listed(it.name for it in results)} = {head} -> ({listed(it.type for it in state)}) {{")
        following = step(counter, *inside)
        self.lines.append(f"scf.yield {typed(*following)}\n}}")
        return results
