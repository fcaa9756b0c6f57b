"""Stacking, editing, making indices, and the arguments that complete the array API standard."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    FLOAT32,
    FLOAT64,
    INT8,
    INT16,
    INT64,
    NAN,
    UINT8,
    Array,
    counting,
    edges,
    noise,
    of,
    small,
)

X = counting(INT16, 3, 4)


def stacking() -> Cases:
    for shape in [(), (2,), (2, 3), (1, 2, 3)]:
        a, b = counting(INT8, *shape), noise(FLOAT32, *shape)
        yield from (Op(f.__name__, f)(a) for f in (np.atleast_1d, np.atleast_2d, np.atleast_3d))
        yield from (
            Op(f.__name__, f)([a, b]) for f in (np.vstack, np.hstack, np.dstack, np.column_stack)
        )
    yield from (Op("vstack", np.vstack)([X, other]) for other in (X[0], X[:, 0]))
    yield Op("column_stack", np.column_stack)([X, X[:, 0]])
    yield Op("concat_flat", lambda parts: np.concat(parts, axis=None))([X, X[0], X[0, 0, ...]])
    append = Op("append", np.append)
    yield from (append(X, X[:1], 0), append(X, noise(FLOAT32, 2)), append(X, X[0], 0))
    yield append(X, 5).instead(np.append(X, np.int16(5)))
    delete, insert = Op("delete", np.delete), Op("insert", np.insert)
    for positions, axis in product([0, -1, 20, of(INT64, [2, 0, 2]), of(INT64, [])], [None, 1]):
        yield delete(X, positions, axis)
        yield insert(X, positions, 7, axis)
    yield delete(X, of(BOOL, [True, False, True]), 0)
    yield from (
        insert(X, *call)
        for call in [(4, X[:, 0], 1), (1, X[:2], 0), (3, X[0]), (of(INT8, [1]), X[:, :2], 1)]
    )
    yield insert(X, of(INT64, [3, 0, 3]), -X, 0)
    split = Op("array_split", np.array_split, invalid="Argument")
    yield from (split(X, *call) for call in [(2,), (3, 1), (5,), (0,)])
    windows = Op("sliding_window_view", np.lib.stride_tricks.sliding_window_view)
    yield from (windows(X, *call) for call in [(2, 0), (4, 1), ([2, 3],), ([3, 2], [1, 0]), (5, 1)])
    yield windows(noise(FLOAT64, 9), 4)
    yield Op("roll_axes", np.roll)(X, [1, -1], [1, 0])
    yield from (
        Op("expand_dims", np.expand_dims)(X, axes) for axes in ([0, -1], [3, 1], [1, 1], [0, 4])
    )
    cube = counting(INT8, 1, 2, 3, 2)
    yield from (
        Op("moveaxis", np.moveaxis)(cube, *call)
        for call in [([0, 1], [-1, 0]), ([3, 0], [1, 2]), ([0], [1, 2])]
    )


def in_place(function: Any) -> Any:
    def reference(x: Array, *rest: Any) -> Array:
        copy = x.copy()
        function(copy, *rest)
        return copy

    return reference


def by_group(function: Any) -> Any:
    def update(x: Array, indices: Array, values: Any, axis: int = -1) -> None:
        index: list[Array] = list(np.indices(x.shape, sparse=True))
        index[axis] = indices
        function.at(x, tuple(index), values)

    return in_place(update)


def argpartition(x: Array, k: int, axis: int = -1) -> Array:
    """The one answer among NumPy's possible ones in which each side keeps its order."""
    pivot = np.take(np.partition(x, k, axis), [k], axis)
    sides = np.select(
        [(x < pivot) | (np.isnan(pivot) & ~np.isnan(x)), (x == pivot) | np.isnan(pivot)], [0, 1], 2
    )
    return np.argsort(sides, axis, kind="stable")


def indices() -> Cases:
    for x in (small(INT8, 3, 4) > 0, X[0, 1, ...], X[0, 0, ...], X[:0], noise(FLOAT32, 3)):
        yield from (Op(f.__name__, f)(x) for f in (np.flatnonzero, np.argwhere))
    unravel = Op("unravel_index", np.unravel_index, invalid="Index")
    yield from (unravel(X, shape) for shape in ([2, 3, 2], [12], [11]))
    yield unravel(noise(FLOAT32, 2), [2])
    ravel = Op("ravel_multi_index", np.ravel_multi_index, invalid="Index")
    yield from (ravel([X[:, :1], X[0]], shape) for shape in ([9, 5], [9, 3]))
    yield Op("ix", lambda vectors: np.ix_(*vectors))([X[0], of(BOOL, [True, False, True])])
    yield from (Op("indices", np.indices)(shape) for shape in ([2, 3], [2], [0, 2], []))
    yield from (Op("diag_indices", np.diag_indices)(*call) for call in [(3,), (2, 3)])
    for function, call in product(
        (np.triu_indices, np.tril_indices), [(3,), (4, 1, 3), (2, -1, 5), (3, 9), (3, -9), (0,)]
    ):
        yield Op(function.__name__, function)(*call)
    columns = of(INT64, [[0, 2], [1, 1], [-1, 0]])
    yield from (
        Op("put_along_axis", in_place(np.put_along_axis))(X, columns, v, 1) for v in (-1, -X[:, :2])
    )
    groups, values = of(INT8, [2, 0, 2, 2, 3, 3]), of(FLOAT32, [1, -5, 4, 2, NAN, 9])
    for name, extreme in [("scatter_max", np.maximum), ("scatter_min", np.minimum)]:
        op = Op(name, by_group(extreme))
        yield from (op(noise(FLOAT32, 4), groups[:n], values[:n]) for n in (0, 4, 6))
        yield from (
            op(X, columns, small(INT16, 3, 2) + 7),
            op(X, columns[:2, :1], 5, 0),
            op(values[:2], groups, values),
        )
    lexsort = Op("lexsort", np.lexsort)
    yield from (
        lexsort([small(INT8, *s), small(FLOAT32, *s, seed=1) // 4, small(BOOL, *s)])
        for s in [(12,), (2, 6)]
    )
    yield lexsort([X[0], X[:, 0]])
    select = Op("argpartition", argpartition, invalid="Index")
    gaps = of(FLOAT32, [[3, NAN, 1, 2], [NAN, 0, NAN, -1]])
    yield from (select(gaps, k) for k in (0, 2, -1, 4))
    yield select(small(INT8, 7, 3), 3, 0)
    for name in ("setdiff1d", "intersect1d", "union1d"):
        yield from (
            Op(name, getattr(np, name))(small(dtype, 3, 3), small(INT8, 6, seed=1))
            for dtype in (INT16, FLOAT64)
        )


def arguments() -> Cases:
    x = edges(INT8)
    yield from (
        Op("clip_min", lambda x, low: np.clip(x, low, None))(x, low) for low in (0, -999, 0.5)
    )
    yield from (
        Op("clip_max", lambda x, high: np.clip(x, None, high))(x, high)
        for high in (0, 999, x[::-1])
    )
    eye = Op("eye", lambda dtype, *rest: np.eye(*rest, dtype=dtype))
    yield from (eye(INT8, 3, 4, k) for k in (1, -2, 9))
    linspace = Op("linspace", lambda dtype, *rest: np.linspace(*rest, dtype=dtype))
    yield from (linspace(FLOAT64, 1.0, 2.0, n, False) for n in (0, 1, 4))
    logspace = Op("logspace", lambda dtype, *rest: np.logspace(*rest, dtype=dtype))
    yield from (
        logspace(FLOAT32, -2.0, 3.0, 6).within(1),
        logspace(FLOAT64, 0.0, 3.0, 4, False, 2.0).within(2),
    )
    isin = Op("isin", lambda x, members, invert: np.isin(x, members, invert=invert))
    yield from (isin(X, members, invert) for members in (X[1], 5, 2.5) for invert in (False, True))
    for function, flag in product((np.logical_and, np.logical_or, np.logical_xor), (False, True)):
        yield from (
            Op(function.__name__, function)(x, flag),
            Op(function.__name__, function)(flag, x),
        )
    totals = (
        Op("sum", lambda x, dtype: np.sum(x, dtype=dtype)),
        Op("prod", lambda x, dtype: np.prod(x, dtype=dtype)),
    )
    for total, dtype in product(totals, (INT8, FLOAT64, UINT8)):
        yield total(X[1] * 9, dtype=dtype)
    yield Op("cumulative_sum", np.cumulative_sum)(X[1] * 9, dtype=INT8)
    yield Op("cumulative_prod", np.cumulative_prod)(X[1] * 9, dtype=FLOAT32)
    yield Op("trace", np.trace)(X, dtype=FLOAT32)
    diff = Op("diff", np.diff)
    yield from (diff(X, 1, 0, X[0, 1, ...]), diff(X, 2, 1, X[:, :1], X[:, 2:]))
    yield Op("sum", lambda x, dtype: x)(X * 1j, dtype=FLOAT32).instead(Failure("DType"))


def cases() -> Cases:
    for part in (stacking, indices, arguments):
        yield from part()
