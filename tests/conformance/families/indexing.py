"""Selecting parts of an array."""

from itertools import product

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT32,
    INT16,
    INT64,
    INTEGERS,
    UINT64,
    at,
    counting,
    edges,
    of,
)

get, take = (
    Op("get", lambda x, index: x[index], invalid="Argument"),
    Op("take", np.take),
)

LEAST, MOST = -(2**63), 2**63 - 1
INDICES = [
    at[()],
    at[...],
    at[1],
    at[-1, -3],
    at[1, 2, 3],
    at[:, 1],
    at[..., ::-1],
    at[None],
]
INDICES += [
    at[1:, ::-1, None],
    at[::-1, ..., 1::2],
    at[0, None, ..., None, -1],
    at[:, 2:1],
]
INDICES += [at[2], at[:, -4], at[LEAST], at[0, 0, 0, 0], at[..., 0, ...], at[::0]]


def cases() -> Cases:
    x = counting(INT16, 2, 3, 4)
    yield from (get(x, index) for index in INDICES)
    bounds = [None, LEAST, -6, -2, 0, 3, 5, MOST]
    for start, stop, step in product(bounds, bounds, [1, 2, -1, -3]):
        yield get(counting(INT16, 5), at[start:stop:step])
    yield from (get(counting(INT16, 3, 2), at[::step]) for step in (LEAST, MOST))
    for shape, index in product([(), (0,), (2, 0)], [at[...], at[None], at[0], at[::-1], at[1:]]):
        yield get(counting(INT16, *shape), index)

    for axis, positions in product(
        [None, 0, 1, -1, 3], [1, [], [1, -2, 1], [[0], [-1]], [24], [-25]]
    ):
        yield take(x, of(INT64, positions), axis)
    yield from (take(edges(dtype), of(INT64, [-1, 0, 1])) for dtype in DTYPES)
    yield from (take(x, of(dtype, [2, 0]), 1) for dtype in INTEGERS)
    for shape, positions in product([(0,), (0, 3), (3, 0)], [[], [0]]):
        yield from (take(counting(INT16, *shape), of(INT64, positions), axis) for axis in (None, 0))
    yield take(of(INT16, 7), of(INT64, [0, -1]))
    yield take(of(INT16, 7), of(INT64, [0]), 0).instead(Failure("Shape"))
    yield take(x, of(FLOAT32, [1]))
    yield take(x, of(BOOL, [True])).instead(Failure("DType"))
    yield take(x, of(UINT64, [2**64 - 1])).instead(Failure("Index", str(2**64 - 1)))
