"""Operations of neural networks, against PyTorch."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from reference import Cases, Failure, Op
from samples import (
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    NAN,
    SHAPES,
    Array,
    edges,
    of,
    small,
)

from families.maths import hard_arguments


def in_float64(function: Callable[..., Any]) -> Callable[..., Array]:
    """PyTorch's values at its best precision, in the dtype that NumPy gives `exp`."""

    def reference(x: Array, *args: Any) -> Array:
        exact = function(torch.from_numpy(x.astype(FLOAT64)), *args)
        return np.asarray(exact.numpy()).astype(np.exp(x).dtype)

    return reference


def rectified(x: Array) -> Array:
    if x.dtype not in FLOATS:
        return np.asarray(np.maximum(x, np.zeros_like(x)))
    return in_float64(torch.relu)(x)


sigmoid, relu = Op("sigmoid", in_float64(torch.sigmoid)), Op("relu", rectified)
softmax = Op("softmax", in_float64(lambda x, axis=-1: torch.softmax(x, axis)))


def cases() -> Cases:
    for op in (sigmoid, relu):
        yield from (op(edges(dtype)) for dtype in DTYPES)
        yield from (op(small(FLOAT32, *shape)) for shape in SHAPES)
    for x in map(hard_arguments, FLOATS):
        # PyTorch gives 0 once exp(-x) overflows, where the answer is still exp(x).
        yield sigmoid(x[x > -700])
    yield sigmoid(of(FLOAT64, -720)).instead(np.asarray(np.exp(-720.0)))

    for dtype in DTYPES:
        yield softmax(small(dtype, 2, 5)).within(4)
    for dtype in FLOATS:
        rows = [
            [1000, 1001, 1002],
            [-1000, -1001, 0],
            [-INF, 0, 1],
            [-INF] * 3,
            [INF, 0, 1],
        ]
        yield softmax(of(dtype, [*rows, [0, NAN, 1]])).within(4)
        yield from (
            softmax(small(dtype, 2, 3, 4), axis).within(4) for axis in (0, 1, -3)
        )
    yield from (softmax(small(FLOAT32, *shape), 0).within(4) for shape in SHAPES)
    yield softmax(small(FLOAT32, 2, 0))
    yield softmax(small(FLOAT32, 2), 1).instead(Failure("Shape"))
