"""Medians and quantiles."""

from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INT8,
    INT64,
    NAN,
    Array,
    Seeded,
    edges,
    of,
    small,
)

from families.reduction import Axes, reduction

PICKS = ["lower", "higher", "nearest"]
METHODS = ["linear", "midpoint", *PICKS]


def reference(
    x: Array, q: Any, axes: Axes = None, keep_dims: bool = False, method: Any = "linear"
) -> Any:
    if x.dtype in (FLOAT16, BFLOAT16):
        wide = reference(x.astype(FLOAT32), q, axes, keep_dims, method)
        return wide.astype(x.dtype) if wide.dtype == FLOAT32 else wide
    if x.dtype not in FLOATS and method not in PICKS:
        x = x.astype(FLOAT64)

    def by(name: Any) -> Any:
        return np.quantile(x, q, axes, keepdims=keep_dims, method=name)

    answer = by(method)
    if x.dtype not in FLOATS or np.isfinite(x).all():
        return answer
    # NumPy subtracts the neighbours, which beside an infinity can give NaN for a plain answer.
    low, high = by("lower"), by("higher")
    return np.where(np.isnan(answer), np.where(low == high, low, low + high), answer)


median = reduction("median", np.median)
quantile = Op("quantile", reference)


def cases() -> Cases:
    fractions = of(FLOAT64, [0, 0.1, 0.3, 0.5, 0.7, 0.99, 1])
    for dtype in DTYPES:
        yield from (median(small(dtype, 3, 4), axes) for axes in (None, (0,)))
        yield median(edges(dtype))
        for method in ("linear", "nearest"):
            yield from (quantile(small(dtype, 6), q, method=method) for q in (0.3, fractions))
    cube = small(FLOAT32, 2, 3, 4)
    for axes in [None, (), (-1,), (1,), (2, 0), (0, 1, 2), (3,), (0, -3)]:
        for keep in (False, True):
            yield median(cube, axes, keep)
            yield from (quantile(cube, q, axes, keep) for q in (0.25, of(FLOAT64, [[0.5], [0.9]])))
    for dtype in FLOATS:
        rows = of(dtype, [[NAN, 1, 2], [INF, 1, 2], [INF, -INF, INF], [-0.0] * 3, [3, 1, 2]])
        yield from (median(rows, axes) for axes in (None, (0,), (1,)))
        yield from (quantile(rows, 0.25, (1,), method=method) for method in METHODS)
    for method in METHODS:
        yield from (quantile(small(FLOAT64, n), fractions, method=method) for n in (1, 5, 6))
        yield quantile(edges(INT64), 0.99, method=method)
    yield from (median(small(FLOAT32, *shape)) for shape in [(), (0,), (1,)])
    yield from (median(small(FLOAT32, 0, 3), axes) for axes in [(0,), (1,)])
    yield median(Seeded(FLOAT32, (3, 20_000)), (1,))
    yield median(of(FLOAT16, [60000, 60000]))
    yield quantile(small(FLOAT32), 0.5)
    yield quantile(small(FLOAT32, 0, 3), 0.5, (1,))
    yield quantile(cube, fractions[:0])
    yield quantile(cube, of(FLOAT32, [0.25, 0.5]))
    yield from (quantile(of(INT8, [-128, 127]), q) for q in (0, 0.5, 1))
    yield quantile(small(FLOAT32, 0), 0.5).instead(Failure("Shape", "no elements"))
    for q in (-0.1, 50, NAN, of(FLOAT32, [0.5, INF])):
        yield quantile(cube, q).instead(Failure("Argument", "from 0 to 1"))
    yield quantile(cube, 0.5, method="cubic").instead(Failure("Argument", "cubic"))
