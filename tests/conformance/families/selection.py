"""Indexing by integer arrays and masks: reading, writing and adding."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT32,
    INT8,
    INT16,
    INT64,
    UINT8,
    Array,
    at,
    counting,
    edges,
    of,
)

from families.indexing import get
from families.update import set_, set_from_self


def added(x: Array, index: Any, values: Any) -> Array:
    result = x.astype(np.result_type(x, values))
    np.add.at(result, index, values)
    return result


def scattered(x: Array, indices: Array, values: Any, axis: int = -1) -> Array:
    index: list[Any] = list(np.indices(x.shape, sparse=True))
    index[axis] = indices
    return added(x, tuple(index), values)


def cases() -> Cases:
    x = counting(INT16, 2, 3, 4)
    i, j, none = of(INT64, [1, 0, -1]), of(UINT8, [[0], [1]]), of(INT64, [])
    mask, yes, no = of(BOOL, [1, 0, 1]), of(BOOL, True), of(BOOL, False)
    indices = [
        at[i],
        at[:, i],
        at[..., j],
        at[i, i],
        at[j, i],
        at[:, j, i],
        at[i, :, i],
        at[none],
    ]
    indices += [
        at[1, i],
        at[1, :, i],
        at[:, 1, i],
        at[i, None, i],
        at[None, i, ::-1],
        at[:, none],
    ]
    indices += [
        at[:, i, ..., i],
        at[of(INT64, 1), 1:],
        at[:, :0, i],
        at[i, i, i, i],
        at[j, i, none],
    ]
    indices += [
        at[x > 5],
        at[x[:, :, 0] > 5],
        at[:, mask],
        at[::-1, mask, j],
        at[x < 0],
        at[mask],
    ]
    indices += [
        at[yes],
        at[no],
        at[:, yes, i],
        at[..., x[0] % 5 == 0],
        at[:, i + 2],
        at[i, 3],
    ]
    indices += [at[..., ..., i]]
    # An empty axis of a mask matches any size.
    indices += [at[np.zeros(shape, BOOL)] for shape in [(0,), (0, 3), (2, 0), (0, 2), (0, 0, 0)]]
    indices += [at[:, of(BOOL, [])]]
    add_at = Op("add_at", added)
    for index in indices:
        yield from (get(x, index), set_(x, index, -1), add_at(x, index, 100))
        selected = get(x, index).want
        if not isinstance(selected, Failure):
            yield set_(x, index, -counting(INT8, *selected.shape))
    yield get(x, at[of(FLOAT32, [0])]).instead(Failure("DType"))
    yield from (set_(x, at[:, i], counting(INT8, *s)) for s in [(4,), (3, 1), (1, 1, 3, 4), (5,)])
    yield set_from_self(counting(FLOAT32, 3), at[of(INT64, [2, 0, 1])], at[:])
    for dtype in DTYPES:
        yield from (
            get(edges(dtype), at[i, ...]),
            add_at(edges(dtype), at[i * 0], edges(dtype)[1:2]),
        )
    yield add_at(x, at[0, 1:], 0.5)

    take = Op("take_along_axis", np.take_along_axis)
    scatter = Op("scatter_add", scattered)
    for axis, shape in product([0, 1, -1], [(2, 3, 4), (1, 1, 1), (2, 5, 4), (2, 3, 0)]):
        positions = counting(INT64, *shape) * 7 % 4 - 2
        yield from (
            take(x, positions, axis),
            scatter(x, positions, positions + 3, axis),
        )
    yield from (take(x, positions, 0) for positions in (i, of(INT64, [[[2]]])))

    nonzero = Op("nonzero", np.nonzero)
    yield from (nonzero(edges(dtype)) for dtype in DTYPES)
    yield from (nonzero(array) for array in (x % 5, x * 0, counting(INT8, 2, 0), of(INT8, 1)))
