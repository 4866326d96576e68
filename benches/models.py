"""Four well-known networks in linalg, with random weights.

The small ones hold their weights as constants. The large ones take them as arguments, which keeps their text short.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

from graph import Graph, Shape, Tensor


def parameters(g: Graph, shape: Shape, terms: int) -> Tensor:
    """Weights of a size that keeps a sum of so many terms about as large as each."""
    bound = math.sqrt(3 / terms)
    return g.weight(shape, -bound, bound)


def relu(g: Graph, x: Tensor) -> Tensor:
    return g.apply("arith.maximumf", x, 0)


def sigmoid(g: Graph, x: Tensor) -> Tensor:
    return g.apply("arith.divf", 1, g.apply("arith.addf", g.apply("math.exp", g.apply("arith.negf", x)), 1))


def gelu(g: Graph, x: Tensor) -> Tensor:
    gate = g.apply("arith.addf", g.apply("math.erf", g.apply("arith.divf", x, math.sqrt(2))), 1)
    return g.apply("arith.mulf", g.apply("arith.mulf", x, gate), 0.5)


def row_mean(g: Graph, x: Tensor) -> Tensor:
    return g.apply("arith.divf", g.reduce_rows("arith.addf", x, 0), x.shape[-1])


def softmax(g: Graph, x: Tensor) -> Tensor:
    powers = g.apply("math.exp", g.apply("arith.subf", x, g.reduce_rows("arith.maximumf", x, -math.inf)))
    return g.apply("arith.divf", powers, g.reduce_rows("arith.addf", powers, 0))


def normalize(g: Graph, centred: Tensor, variance: Tensor, shape: Shape) -> Tensor:
    """What batch norm and layer norm share, with a scale and a shift of this shape."""
    unit = g.apply("arith.mulf", centred, g.apply("math.rsqrt", g.apply("arith.addf", variance, 1e-5)))
    return g.apply("arith.addf", g.apply("arith.mulf", unit, g.weight(shape, 0.5, 1.5)), g.weight(shape, -0.1, 0.1))


def batch_norm(g: Graph, x: Tensor) -> Tensor:
    shape = (x.shape[1], 1, 1)
    return normalize(g, g.apply("arith.subf", x, g.weight(shape, -0.1, 0.1)), g.weight(shape, 0.5, 1.5), shape)


def layer_norm(g: Graph, x: Tensor) -> Tensor:
    centred = g.apply("arith.subf", x, row_mean(g, x))
    return normalize(g, centred, row_mean(g, g.apply("arith.mulf", centred, centred)), x.shape[-1:])


def dense(g: Graph, x: Tensor, outputs: int) -> Tensor:
    terms = x.shape[-1]
    return g.apply("arith.addf", g.matmul(x, parameters(g, (terms, outputs), terms)), parameters(g, (outputs,), terms))


def convolve(g: Graph, x: Tensor, channels: int, size: int, stride: int = 1, border: int = 0) -> Tensor:
    filters = parameters(g, (channels, x.shape[1], size, size), x.shape[1] * size * size)
    return g.window("linalg.conv_2d_nchw_fchw", g.pad(x, border, 0), filters, channels, stride, 0)


def max_pool(g: Graph, x: Tensor, size: int, border: int = 0) -> Tensor:
    padded = g.pad(x, border, -math.inf)
    return g.window("linalg.pooling_nchw_max", padded, g.empty((size, size)), x.shape[1], 2, -math.inf)


def lenet(g: Graph) -> Tensor:
    x = g.argument((32, 1, 32, 32))
    for channels in (6, 16):
        biased = g.apply("arith.addf", convolve(g, x, channels, 5), g.weight((channels, 1, 1), -0.1, 0.1))
        x = max_pool(g, relu(g, biased), 2)
    x = g.merge(x, 1)
    for outputs in (120, 84):
        x = relu(g, dense(g, x, outputs))
    return dense(g, x, 10)


def lstm_layer(g: Graph, sequence: Tensor, width: int) -> Tensor:
    steps, features = sequence.shape

    def step(time: str, outputs: Tensor, hidden: Tensor, cell: Tensor) -> list[Tensor]:
        given = dense(g, g.part_of_row(sequence, time, 0, features), 4 * width)
        gates = g.apply("arith.addf", given, dense(g, hidden, 4 * width))
        take, keep, new, show = (g.part_of_row(gates, 0, gate * width, width) for gate in range(4))
        taken = g.apply("arith.mulf", sigmoid(g, take), g.apply("math.tanh", new))
        cell = g.apply("arith.addf", g.apply("arith.mulf", sigmoid(g, keep), cell), taken)
        hidden = g.apply("arith.mulf", sigmoid(g, show), g.apply("math.tanh", cell))
        return [g.with_row(outputs, time, hidden), hidden, cell]

    return g.loop(steps, [g.full(shape, 0) for shape in ((steps, width), (1, width), (1, width))], step)[0]


def lstm(g: Graph) -> Tensor:
    x = g.argument((64, 64))
    for _ in range(2):
        x = lstm_layer(g, x, 128)
    return dense(g, x, 10)


def attention(g: Graph, x: Tensor, heads: int) -> Tensor:
    width = x.shape[1]
    queries, keys, values = (g.split(dense(g, x, width), heads, width // heads) for _ in range(3))
    scores = g.matmul(g.transpose(queries, 1, 0, 2), g.transpose(keys, 1, 2, 0))
    shares = softmax(g, g.apply("arith.divf", scores, math.sqrt(width // heads)))
    mixed = g.matmul(shares, g.transpose(values, 1, 0, 2))
    return dense(g, g.merge(g.transpose(mixed, 1, 0, 2), 1), width)


def encoder(g: Graph) -> Tensor:
    """The layers of MiniLM-L6, without its embeddings and its mask."""
    x = g.argument((128, 384))
    for _ in range(6):
        x = layer_norm(g, g.apply("arith.addf", attention(g, x, 12), x))
        x = layer_norm(g, g.apply("arith.addf", dense(g, gelu(g, dense(g, x, 1536)), 384), x))
    return x


def residual_block(g: Graph, x: Tensor, channels: int) -> Tensor:
    stride = channels // x.shape[1]
    inner = relu(g, batch_norm(g, convolve(g, x, channels, 3, stride, border=1)))
    change = batch_norm(g, convolve(g, inner, channels, 3, border=1))
    shortcut = x if stride == 1 else batch_norm(g, convolve(g, x, channels, 1, stride))
    return relu(g, g.apply("arith.addf", change, shortcut))


def resnet(g: Graph) -> Tensor:
    x = relu(g, batch_norm(g, convolve(g, g.argument((1, 3, 224, 224)), 64, 7, stride=2, border=3)))
    x = max_pool(g, x, 3, border=1)
    for channels in (64, 64, 128, 128, 256, 256, 512, 512):
        x = residual_block(g, x, channels)
    return dense(g, g.merge(row_mean(g, g.merge(x, 2)), 1), 1000)


class Model(NamedTuple):
    title: str
    build: Callable[[Graph], Tensor]
    constant_weights: bool


MODELS = {
    "lenet": Model("LeNet-5, 32 images", lenet, constant_weights=True),
    "lstm": Model("Two-layer LSTM, 64 steps", lstm, constant_weights=True),
    "encoder": Model("Six-layer transformer encoder, 128 tokens", encoder, constant_weights=False),
    "resnet": Model("ResNet-18, one image", resnet, constant_weights=False),
}
