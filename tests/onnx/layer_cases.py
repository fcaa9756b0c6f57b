"""Layers with constant weights and random settings. The planner packs and fuses those, unlike the node tests'."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from building import Model, codes, floats, random

ROUNDS = 60


def pick(*choices: Any) -> Any:
    return choices[random.integers(len(choices))]


def activated(m: Model, x: str) -> str:
    forms: list[Callable[[], str]] = [
        lambda: x,
        lambda: m("Relu", x),
        lambda: m("Clip", x, -0.5, 0.7),
        lambda: m("LeakyRelu", x, alpha=0.2),
        lambda: m("HardSwish", x),
        lambda: m("Mul", x, m("Sigmoid", x)),
        lambda: m("Mul", m("Mul", x, m("Add", m("Erf", m("Div", x, 2**0.5)), 1.0)), 0.5),
    ]
    return str(pick(*forms)())


def settings(rank: int) -> tuple[int, int, list[int], dict[str, Any]]:
    """The channels, the filters, the kernel and the attributes of a convolution."""
    group, each, filters = pick(
        (1, 3, 16),
        (1, 20, 70),
        (1, 64, 5),
        (2, 9, 17),
        (24, 1, 1),
        (35, 1, 1),
        (4, 1, 3),
        (1, 32, 48),
    )
    kernel = pick([3] * rank, [1] * rank, random.integers(1, 6, rank).tolist())
    attributes = {
        "group": group,
        "strides": pick([1] * rank, [1] * rank, random.integers(1, 4, rank).tolist()),
        "dilations": pick([1] * rank, [1] * rank, random.integers(1, 3, rank).tolist()),
        "pads": pick([size // 2 for size in kernel] * 2, random.integers(0, 3, 2 * rank).tolist()),
    }
    return group * each, group * filters, kernel, attributes


def image(channels: int, rank: int) -> list[int]:
    return [pick(1, 1, 3), channels, *random.integers(9, [90, 40, 12][rank - 1], rank).tolist()]


def convolutions(m: Model) -> str:
    rank = pick(1, 2, 2, 2, 3)
    channels, filters, kernel, attributes = settings(rank)
    weight = floats(filters, channels // attributes["group"], *kernel, scale=0.2)
    y = m(
        "Conv",
        m.input(floats(*image(channels, rank))),
        weight,
        pick(None, floats(filters)),
        **attributes,
    )
    if pick(False, True):
        y = m(
            "BatchNormalization",
            y,
            *(floats(filters) for _ in range(3)),
            abs(floats(filters)) + 0.1,
        )
    y = activated(m, y)
    branch = m(
        "Conv",
        y,
        floats(filters, filters, *[3] * rank, scale=0.05),
        floats(filters),
        pads=[1] * 2 * rank,
    )
    y = activated(m, m("Add", *pick((y, branch), (branch, y))))
    window = {"kernel_shape": [3] * rank, "strides": [2] * rank, "pads": [1] * 2 * rank}
    ends: list[Callable[[], str]] = [
        lambda: y,
        lambda: m(pick("MaxPool", "AveragePool"), y, **window),
        lambda: m("Mul", y, m("Sigmoid", m("GlobalAveragePool", y))),
        lambda: m("Conv", m("Concat", y, branch, axis=1), floats(8, 2 * filters, *[1] * rank)),
        lambda: m(
            "Resize",
            y,
            None,
            np.array([1, 1] + [2] * rank, np.float32),
            mode=pick("nearest", "linear"),
        ),
    ]
    return str(pick(*ends)())


def transposed(m: Model) -> str:
    rank = pick(1, 2)
    channels, filters, kernel, attributes = settings(rank)
    weight = floats(channels, filters // attributes["group"], *kernel, scale=0.2)
    return activated(
        m,
        m(
            "ConvTranspose",
            m.input(floats(*image(channels, rank))),
            weight,
            floats(filters),
            **attributes,
        ),
    )


def products(m: Model) -> str:
    depth, width = pick(5, 64, 300, 1100), pick(1, 7, 48, 130)
    x = m.input(floats(*pick((), (1,), (5,), (2, 37), (150,)), depth))
    y = activated(m, m("Add", m("MatMul", x, floats(depth, width, scale=0.1)), floats(width)))
    y = m("Add", m("MatMul", y, floats(width, depth, scale=0.1)), x)
    centred = m("Sub", y, m("ReduceMean", y, [-1]))
    spread = m("Sqrt", m("Add", m("ReduceMean", m("Pow", centred, 2.0), [-1]), 1e-5))
    return m("Add", m("Mul", m("Div", centred, spread), floats(depth)), floats(depth))


def attention(m: Model) -> str:
    batch, heads, queries, keys, features = (
        pick(1, 2),
        pick(1, 3),
        pick(1, 9, 70),
        pick(4, 50, 300),
        pick(8, 24, 64),
    )
    query, key, value = (
        m.input(floats(batch, count, heads, features)) for count in (queries, keys, keys)
    )
    scores = m(
        "MatMul", m("Transpose", query, perm=[0, 2, 1, 3]), m("Transpose", key, perm=[0, 2, 3, 1])
    )
    scores = pick(scores, m("Div", scores, 3.0), m("Mul", scores, 0.2))
    mask = floats(*pick((batch, 1, 1, keys), (queries, keys), (heads, queries, keys)))
    scores = pick(scores, m("Add", scores, m.input(np.where(mask > 1, np.float32(-1e4), mask))))
    return m("MatMul", m("Softmax", scores), m("Transpose", value, perm=[0, 2, 1, 3]))


def quantized(m: Model) -> str:
    dtype, rank = pick(np.uint8, np.int8), pick(0, 1, 2, 2)

    def rounded(x: str, scale: float) -> str:
        zero = dtype(pick(0, 17, 100))
        return m("DequantizeLinear", m("QuantizeLinear", x, scale, zero), scale, zero)

    channels, filters, kernel, attributes = settings(rank or 1)
    scales = pick(0.001, abs(floats(filters)) / 1000 + 1e-4)
    if rank:
        weight = m(
            "DequantizeLinear",
            codes(np.int8, filters, channels // attributes["group"], *kernel),
            scales,
            axis=0,
        )
        bias = m(
            "DequantizeLinear",
            codes(np.uint8, filters).astype(np.int32),
            np.float32(scales) * np.float32(0.03),
            axis=0,
        )
        y = m(
            "Conv",
            rounded(m.input(floats(*image(channels, rank))), 0.03),
            weight,
            bias,
            **attributes,
        )
    else:
        x = m.input(floats(pick(1, 40), channels))
        y = m(
            "MatMul",
            pick(x, rounded(x, 0.03)),
            m("DequantizeLinear", codes(np.int8, channels, filters), scales),
        )
    y = rounded(pick(y, m("Relu", y)), 0.005)
    return str(pick(y, rounded(m("Add", y, rounded(m("Abs", y), 0.007)), 0.011)))


def integers(m: Model) -> str:
    rank, dtype = pick(0, 1, 2), pick(np.uint8, np.int8)
    channels, filters, kernel, attributes = settings(rank or 1)
    x, scale, zero = m.several(
        3,
        "DynamicQuantizeLinear",
        m.input(floats(*image(channels, rank) if rank else (33, channels))),
    )
    if rank:
        weight = codes(np.uint8, filters, channels // attributes["group"], *kernel)
        sums = m(
            "Add",
            m("ConvInteger", x, weight, zero, np.uint8(120), **attributes),
            codes(np.uint8, filters, *[1] * rank).astype(np.int32),
        )
    else:
        sums = m(
            "MatMulInteger",
            x,
            codes(dtype, channels, filters),
            zero,
            codes(dtype, *pick((), (filters,))),
        )
    return activated(m, m("Mul", m("Cast", sums, to=1), m("Mul", scale, 0.002)))


def recurrent(m: Model) -> str:
    (kind, gates), inputs, hidden = (
        pick(("LSTM", 4), ("GRU", 3), ("RNN", 1)),
        pick(3, 40),
        pick(5, 32, 100),
    )
    direction, batch, steps = (
        pick("forward", "reverse", "bidirectional"),
        pick(1, 1, 4),
        pick(1, 3, 20),
    )
    ways, more = (
        1 + (direction == "bidirectional"),
        {"linear_before_reset": pick(0, 1)} if kind == "GRU" else {},
    )
    weights = [floats(ways, gates * hidden, *size, scale=0.1) for size in ([inputs], [hidden])]
    lengths = pick(None, None, m.input(random.integers(1, steps + 1, batch).astype(np.int32)))
    operands = [
        m.input(floats(steps, batch, inputs)),
        *weights,
        floats(ways, 2 * gates * hidden),
        lengths,
        m.input(floats(ways, batch, hidden)),
    ]
    each, last = m.several(2, kind, *operands, direction=direction, hidden_size=hidden, **more)
    return m("Add", each, last)


def write_layers(folder: Path) -> None:
    for make in (convolutions, transposed, products, attention, quantized, integers, recurrent):
        for number in range(ROUNDS * (3 if make is convolutions else 1)):
            model = Model()
            model.write(
                folder / f"{make.__name__}-{number}",
                make(model),
                norm=0.02 if make is quantized else 2e-5,
            )
