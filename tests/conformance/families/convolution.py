"""Convolution and pooling, against PyTorch."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import DTYPES, FLOAT16, FLOAT32, FLOAT64, INF, INT64, NAN, Array, Seeded, of, small
from torch.nn import functional

from families.network import layer


def largest(x: Array, *args: Any, **named: Any) -> Array:
    return layer(functional.max_pool2d)(x.astype(FLOAT64), *args, **named).astype(x.dtype)


conv2d = Op("conv2d", layer(functional.conv2d))
max_pool2d, avg_pool2d = Op("max_pool2d", largest), Op("avg_pool2d", layer(functional.avg_pool2d))
MOST = 2**31 - 1


def seeded(*shape: int) -> Seeded:
    return Seeded(FLOAT32, shape, sum(shape))


def cases() -> Cases:
    yield from convolutions()
    yield from poolings()


def convolutions() -> Cases:
    for dtype in DTYPES:
        yield conv2d(small(dtype, 2, 3, 4), small(dtype, 2, 2, 2, 2), small(dtype, 2))
    x, weight, bias = seeded(2, 2, 5, 6), seeded(2, 2, 2, 3), seeded(2)
    for steps in product([1, 2, [3, 1]], [0, 1, [0, 3]], [1, [3, 2]]):
        yield conv2d(x, weight, bias, *steps)
    yield conv2d(small(FLOAT16, 2, 5, 6), weight, small(FLOAT64, 2))
    for filters, groups in [(11, 1), (8, 2), (4, 4), (8, 4)]:
        grouped = seeded(filters, 4 // groups, 3, 3)
        yield conv2d(seeded(4, 2, 17), grouped, seeded(filters), padding=1, groups=groups)
    yield conv2d(x, seeded(3, 2, 1, 1))
    yield conv2d(x, seeded(3, 2, 5, 6))
    yield conv2d(seeded(0, 2, 5, 6), weight)
    yield conv2d(of(FLOAT32, [[[NAN, 1, 2, INF, -INF, -0.0, 3]]]), of(FLOAT32, [[[[1, 2]]]]))
    ones = np.ones((1, 1, 1, 1), FLOAT32)
    middle = of(FLOAT32, [[[[0, 0, 0], [0, 1, 0], [0, 0, 0]]]])
    yield conv2d(ones, ones, None, 2, 2)
    yield Op("conv2d", lambda *_: middle)(ones, ones, None, MOST, MOST)
    yield Op("conv2d", lambda *_: ones)(ones, middle, None, 1, MOST, MOST)
    for images, filters_shape in [((0, 1, 1), (1, 0, 1, 1)), ((1, 0, 0), (1, 1, 3, 3))]:
        only_bias = np.full((1, 3, 3) if images[1] else (1, 2, 2), 5, FLOAT32)
        padding = 1 if images[1] else 2
        case = conv2d(seeded(*images), seeded(*filters_shape), of(FLOAT32, [5]), 1, padding)
        yield case.instead(only_bias)
    yield conv2d(x, seeded(0, 2, 2, 3)).instead(small(FLOAT32, 2, 0, 4, 4))

    yield from (
        conv2d(seeded(*shape), weight) for shape in [(), (5, 6), (1, 1, 2, 5, 6), (3, 5, 6)]
    )
    yield from (conv2d(x, seeded(*shape)) for shape in [(2, 2, 2), (2, 2, 6, 1), (2, 2, 0, 1)])
    yield conv2d(x, weight, seeded(3))
    yield conv2d(x, seeded(3, 1, 1, 1), groups=2)
    yield conv2d(x, weight, dilation=5)
    for name, value in [("stride", 0), ("padding", -1), ("dilation", [1, 1, 1]), ("groups", 0)]:
        yield conv2d(x, weight, **{name: value}).instead(Failure("Argument", name))


def poolings() -> Cases:
    x = seeded(2, 5, 7)
    for op in (max_pool2d, avg_pool2d):
        yield from (op(small(dtype, 2, 1, 4, 5), 2) for dtype in DTYPES)
        for kernel, stride, padding in product([2, [3, 4]], [1, 2, [2, 3]], [0, 1]):
            yield from (op(x, kernel, stride, padding, ceil_mode=up) for up in (False, True))
        yield from (op(x, kernel) for kernel in (1, [5, 7], 6))
        yield op(x, 6, 2, ceil_mode=True)
        yield op(seeded(1, 2, 70), 2)
        yield op(seeded(0, 2, 4, 4), 2)
        yield op(seeded(0, 4, 4), 2).instead(small(FLOAT32, 0, 2, 2))
        yield op(of(FLOAT32, [[[NAN, 1, 1, NAN, INF, -INF, -INF, -INF, 2, 2]]]), [1, 2])
        for shape in [(), (4, 4), (1, 0, 4), (1, 1, 1, 2, 2)]:
            yield op(seeded(*shape), 1).instead(Failure("Shape"))
        for bad in [(0,), ([],), (2, -1), (2, 1, -1), (3, 1, 2)]:
            yield op(x, *bad).instead(Failure("Argument"))
    for up in (False, True):
        yield from (max_pool2d(x, [2, 3], 2, 1, dilation, up) for dilation in (2, [3, 1]))
        yield from (avg_pool2d(x, [3, 4], stride, [1, 2], up, False) for stride in (1, 3))
    lowest = of(INT64, [[[-(2**63), -(2**63) + 1]]])
    yield max_pool2d(lowest, [1, 3], 1, [0, 1]).instead(lowest[..., [1, 1]])
    yield Op("max_pool2d", lambda x, *_: x)(of(FLOAT32, [[[-3]]]), MOST, 1, MOST // 2)
