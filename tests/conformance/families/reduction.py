"""Reductions over any set of axes."""

from collections.abc import Callable
from typing import Any

import numpy as np
from reference import Cases, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOATS,
    INF,
    INT8,
    INTEGERS,
    NAN,
    Array,
    Seeded,
    counting,
    edges,
    of,
    small,
)

Axes = tuple[int, ...] | None


def reduction(name: str, function: Callable[..., Any]) -> Op:
    def reference(x: Array, axes: Axes = None, keep_dims: bool = False) -> Any:
        if x.dtype in (FLOAT16, BFLOAT16):
            return function(x.astype(FLOAT32), axes, keepdims=keep_dims).astype(x.dtype)
        return function(x, axes, keepdims=keep_dims)

    return Op(name, reference)


def search(name: str, function: Callable[..., Any]) -> Op:
    """NumPy searches one axis, so several are first merged into one."""

    def reference(x: Array, axes: Axes = None, keep_dims: bool = False) -> Any:
        shape = np.sum(x, axes, keepdims=keep_dims).shape
        chosen = range(x.ndim) if axes is None else sorted(axis % x.ndim for axis in axes)
        rows = np.moveaxis(x, chosen, range(-len(chosen), 0))
        length = int(np.prod([x.shape[axis] for axis in chosen]))
        return function(rows.reshape(*shape, length), -1)

    return Op(name, reference)


SUMS = total, mean = [reduction("sum", np.sum), reduction("mean", np.mean)]
SEARCHES = [search("argmax", np.argmax), search("argmin", np.argmin)]
OPS = [*SUMS, reduction("max", np.max), reduction("min", np.min), *SEARCHES]


def cases() -> Cases:
    for op in OPS:
        for dtype in DTYPES:
            yield from (op(small(dtype, 3, 5), axes) for axes in (None, (0,), (1,)))
        for axes in [
            (),
            (-1,),
            (-3,),
            (1,),
            (0, 2),
            (2, 0),
            (1, 2),
            (0, 1, 2),
            (3,),
            (-4,),
            (0, -3),
        ]:
            yield from (op(small(FLOAT32, 2, 3, 4), axes, keep) for keep in (False, True))
        for shape in [(), (0,), (1,), (0, 3), (3, 0), (0, 0), (1, 1)]:
            yield from (op(small(FLOAT32, *shape), axes) for axes in (None, (), (0,), (-1,)))
        for dtype in FLOATS:
            rows = [
                [NAN, 1, 2],
                [1, NAN, NAN],
                [INF, 1, NAN],
                [INF, -INF, INF],
                [-INF] * 3,
            ]
            yield from (op(of(dtype, [*rows, [-0.0] * 3]), axes) for axes in (None, (), (1,)))
        for dtype in (INT8, FLOAT16, BFLOAT16, FLOAT32):
            yield op(Seeded(dtype, (70_001,)))
            yield op(Seeded(dtype, (2100, 3)), (0,))
        if op is not mean:
            yield from (op(edges(dtype)) for dtype in INTEGERS)
    for op in SEARCHES:
        yield from (op(of(FLOAT32, zeros)) for zeros in ([0.0, -0.0], [-0.0, 0.0]))
    # Sums in 16 bits would stall, or overflow on the way.
    for op in SUMS:
        yield from (op(counting(dtype, 300, 2), (0,)) for dtype in (FLOAT16, BFLOAT16))
        yield op(of(FLOAT16, [60000, 60000, -60000]))
