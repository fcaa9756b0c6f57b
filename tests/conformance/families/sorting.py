"""Sorting, top-k and searching."""

from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT64,
    NAN,
    SHAPES,
    UINT8,
    Array,
    edges,
    of,
    small,
)


def comparable(x: Array) -> Array:
    """ml_dtypes does not sort NaN last."""
    return x.astype(FLOAT32) if x.dtype == BFLOAT16 else x


def jumbled(x: Array) -> Array:
    """Each element twice, in no order."""
    return np.random.default_rng(0).permutation(np.tile(x, 2))


def positions(x: Array, axis: int = -1, descending: bool = False) -> Array:
    np.lib.array_utils.normalize_axis_index(axis, x.ndim)
    x = comparable(x)
    reverse = -x if x.dtype in FLOATS else ~x
    return np.argsort(reverse if descending else x, axis, stable=True)


def elements(x: Array, axis: int = -1, descending: bool = False) -> Array:
    return np.take_along_axis(x, positions(x, axis, descending), axis)


def top(x: Array, k: int, axis: int = -1, largest: bool = True) -> Any:
    """PyTorch breaks ties in no set way, so this cuts a stable sort short."""
    order = positions(x, axis)
    if not 0 <= k <= x.shape[axis]:
        raise ValueError
    if largest:
        order = x.shape[axis] - 1 - np.flip(positions(np.flip(x, axis), axis), axis)
    best = np.take(order, np.arange(k), axis)
    return np.take_along_axis(x, best, axis), best


def places(x: Array, values: Any, side: Any = "left", sorter: Array | None = None) -> Any:
    return np.searchsorted(comparable(x), comparable(np.asarray(values)), side, sorter)


SORTS = [Op("sort", elements), Op("argsort", positions)]
topk = Op("topk", top, invalid="Argument")
searchsorted = Op("searchsorted", places)


def cases() -> Cases:
    for flag in (False, True):
        for op in SORTS:
            yield from (op(jumbled(edges(dtype)), -1, flag) for dtype in DTYPES)
            yield from (op(small(FLOAT32, 2, 3, 4), axis, flag) for axis in range(-4, 4))
            yield op(of(FLOAT32, [0.0, -0.0, NAN, -0.0, 0.0, 0.0]), descending=flag)
        for dtype in DTYPES:
            yield from (
                topk(jumbled(edges(dtype)), k, -1, flag) for k in (3, 2 * edges(dtype).size)
            )
        yield from (topk(small(INT8, 3, 2, 4), 2, axis, flag) for axis in range(-4, 4))
    for shape in [*SHAPES, (3, 0)]:
        yield from (op(small(FLOAT32, *shape)) for op in SORTS)
        yield from (topk(small(FLOAT32, *shape), k) for k in (0, 1))
    yield from (topk(small(FLOAT32, 100), k) for k in (5, -1, 101, 2**63 - 1, -(2**63)))
    yield from searches()


def searches() -> Cases:
    steps, loose = of(INT8, [-3, 1, 1, 1, 5]), small(FLOAT32, 6)
    for side in ("left", "right"):
        for dtype in DTYPES:
            yield searchsorted(elements(jumbled(edges(dtype))), edges(dtype), side)
        yield from (searchsorted(steps, value, side) for value in (1, 1.5, 300, -300, NAN))
        yield searchsorted(steps, of(UINT8, [1, 253]), side)
        yield searchsorted(of(FLOAT32, [0.1]), 0.1, side)
        yield searchsorted(loose, small(FLOAT64, 2, 3), side, np.argsort(loose))
    for shape in SHAPES:
        yield searchsorted(steps, small(FLOAT32, *shape))
        yield searchsorted(np.zeros(shape, FLOAT32), steps)
    yield searchsorted(steps, 1, "middle").instead(Failure("Argument", "middle"))
    yield searchsorted(steps, 1, "left", of(INT64, [0, 1]))
    yield searchsorted(steps, 1, "left", np.zeros(5))
    yield searchsorted(steps, 1, "left", np.full(5, 7)).instead(Failure("Index", "index 7"))
