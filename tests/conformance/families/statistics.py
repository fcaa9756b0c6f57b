"""Products, truth, spread, sums that skip NaN, running totals and differences."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
import torch
from reference import Cases, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    NAN,
    NUMPY_DTYPES,
    Array,
    Seeded,
    edges,
    of,
    small,
)

from families.reduction import Axes, reduction


def logsumexp(x: Array, axes: Axes, keepdims: bool) -> Any:
    shape = np.sum(x, axes, keepdims=keepdims).shape
    chosen = range(x.ndim) if axes is None else [axis % x.ndim for axis in axes]
    rows = np.moveaxis(x, chosen, range(-len(chosen), 0)).astype(FLOAT64)
    rows = rows.reshape(*shape, int(np.prod([x.shape[axis] for axis in chosen])))
    return torch.logsumexp(torch.tensor(rows), -1).numpy().astype(np.exp(x).dtype)


def running(function: Callable[..., Any]) -> Callable[..., Any]:
    def reference(x: Array, axis: int | None = None, include_initial: bool = False) -> Any:
        wide = x.astype(FLOAT64) if x.dtype in (FLOAT16, BFLOAT16, FLOAT32) else x
        line, axis = (wide.ravel(), 0) if axis is None else (wide, axis)
        totals = function(line, axis=axis, include_initial=include_initial)
        return totals if wide is x else totals.astype(x.dtype)

    return reference


def truth(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x, axes=None, keep_dims=False: function(x != 0, axes, keepdims=keep_dims)


EXACT = [reduction("nansum", np.nansum), reduction("nanmean", np.nanmean)]
EXACT += [Op(f.__name__, truth(f)) for f in (np.all, np.any, np.count_nonzero)]
ROUNDED = [
    reduction("variance", np.var),
    reduction("std", np.std),
    reduction("prod", np.prod),
]
ROUNDED += [reduction("logsumexp", logsumexp)]


def cases() -> Cases:
    special = [
        [NAN, 1, 2],
        [NAN] * 3,
        [INF, 1, -INF],
        [-INF] * 3,
        [1000, 1001, 999],
        [0, 0, -0.0],
    ]
    for op, ulps in [*product(EXACT, [0]), *product(ROUNDED, [3])]:
        calls: list[tuple[Any, ...]] = [(small(dtype, 2, 4), (1,)) for dtype in DTYPES]
        calls += product([small(FLOAT64, 2, 3, 2)], [None, (), (-1,), (0, 2), (3,)], [False, True])
        calls += [(small(FLOAT32, *shape),) for shape in [(), (0,)]]
        calls += [(small(FLOAT32, 0, 3), (axis,)) for axis in (0, 1)]
        calls += [(of(FLOAT32, special), (1,))]
        yield from (op(*call).within(ulps) for call in calls)
    for name, function in [("variance", np.var), ("std", np.std)]:
        spread = Op(name, lambda x, axes, keep, ddof, f=function: f(x, axes, ddof=ddof))
        for correction in (1.0, 0.5, 3.0, 4.0):
            yield spread(of(FLOAT64, [1e9 + 1, 1e9 + 2, 1e9 + 6]), None, False, correction).within(
                2
            )
    yield ROUNDED[2](edges(INT8)[4:].repeat(5))

    sums = Op("cumulative_sum", running(np.cumulative_sum))
    for op in (sums, Op("cumulative_prod", running(np.cumulative_prod))):
        yield from (op(edges(dtype)[::-1]) for dtype in DTYPES)
        for axis, initial in product([None, 0, 1, -1, 3], [False, True]):
            yield from (op(small(FLOAT32, *s), axis, initial) for s in [(2, 3, 2), (0, 2), (2, 0)])
        yield op(small(FLOAT32))
    yield sums(Seeded(FLOAT16, (600, 2)), 0)

    diff = Op("diff", np.diff, invalid="Argument")
    yield from (diff(edges(dtype)) for dtype in NUMPY_DTYPES)
    yield from (diff(small(INT8, 3, 4), *call) for call in product([0, 1, 2, 9], [0, -1]))
    yield from (diff(small(INT8, 3, 4), *call) for call in [(-1, 0), (1, 2)])
