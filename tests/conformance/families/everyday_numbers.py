"""Statistics with gaps, distributions, samples, polynomials and measures of matrices."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    INT32,
    INT64,
    NAN,
    Array,
    counting,
    edges,
    noise,
    of,
    small,
)

from families.everyday_shapes import in_place
from families.reduction import reduction

GAPS = of(FLOAT64, [[1.5, NAN, -2, 4], [NAN] * 4, [0.25, 3, NAN, NAN], [7, 2, 5, 1]])


def helpers() -> Cases:
    for dtype in (FLOAT32, FLOAT64, INT32):
        yield from (
            Op(f.__name__, f)(edges(dtype))
            for f in (np.isposinf, np.isneginf, np.nan_to_num, np.spacing)
        )
        yield from (
            Op(f.__name__, f)(small(dtype, 6) * 45).within(1) for f in (np.deg2rad, np.rad2deg)
        )
    yield Op("nan_to_num", lambda x, *values: np.nan_to_num(x, True, *values))(
        edges(FLOAT16), 1.0, 2.0, 3.0
    )
    same = Op("array_equal", np.array_equal)
    yield from (
        same(GAPS, GAPS),
        same(GAPS, GAPS, True),
        same(GAPS[3], GAPS[3:]),
        same(GAPS[3], GAPS[3].astype(INT8)),
    )


def nanquantile(
    x: Array, q: Any, axes: Any = None, keep: bool = False, method: Any = "linear"
) -> Any:
    return np.nanquantile(x, q, axes, keepdims=keep, method=method)


def statistics() -> Cases:
    for function in (np.nanmin, np.nanmax, np.nanvar, np.nanstd, np.nanmedian, np.ptp):
        op = reduction(function.__name__, function)
        yield from (op(GAPS, *call).rounded() for call in [(), ((1,),), ((0,), True)])
        yield from (
            op(x).rounded()
            for x in (
                GAPS.astype(FLOAT32),
                small(INT8, 5),
                of(FLOAT64, [NAN, -INF, -INF])[: 3 if function in (np.nanmin, np.nanmax) else 1],
                GAPS[:0],
            )
        )
    yield from (
        Op(f.__name__, lambda x, axes, _, ddof, f=f: f(x, axes, ddof=ddof))(
            GAPS, (1,), False, 2.0
        ).rounded()
        for f in (np.nanvar, np.nanstd)
    )
    quantile = Op("nanquantile", nanquantile, invalid="Argument")
    for method in ("linear", "lower", "higher", "nearest", "midpoint"):
        yield quantile(GAPS, of(FLOAT64, [0, 0.3, 1]), (1,), False, method).rounded()
    yield from (
        quantile(GAPS, 0.75).rounded(),
        quantile(GAPS, 1.5),
        quantile(GAPS, 0.1, (0,), True).rounded(),
    )
    average = Op(
        "average", lambda x, w, axes=None, keep=False: np.average(x, axes, w, keepdims=keep)
    )
    x, weights = noise(FLOAT32, 2, 3), of(FLOAT32, [1, 0.5, 2])
    yield from (
        average(*call).rounded()
        for call in [(x, abs(x)), (x, weights, (1,), True), (small(INT8, 3), of(INT8, [1, 2, 3]))]
    )
    yield average(x, weights, (0,))


def histogram(
    x: Array,
    bins: Any = 10,
    low: Any = None,
    high: Any = None,
    weights: Any = None,
    density: bool = False,
) -> Any:
    return np.histogram(x, bins, None if low is None else (low, high), density, weights)


def distributions() -> Cases:
    x, y = noise(FLOAT32, 3, 6), noise(FLOAT64, 6, seed=1)
    cov, corrcoef = (
        Op("cov", lambda x, y=None, rows=True, ddof=1.0: np.cov(x, y, rows, ddof=int(ddof))),
        Op("corrcoef", np.corrcoef),
    )
    for op in (cov, corrcoef):
        yield from (
            op(*call).rounded()
            for call in [(x,), (y,), (x, y), (x.T, None, False), (x[0], y), (small(INT8, 2, 5),)]
        )
        yield from (op(x[None]), op(x, y[:5]))
    yield cov(x, None, True, 0.0).rounded()
    count = Op("histogram", histogram, invalid="Argument")
    tenths = counting(FLOAT64, 11) / 10
    for call in [
        (x,),
        (y, 3),
        (small(INT8, 30), 4),
        (tenths,),
        (tenths, 7, 0.2, 0.9),
        (GAPS, 2, 0.0, 4.0),
        (y[:1], 2),
        (y[:0], 2),
    ]:
        yield count(*call).rounded()
    yield from (count(GAPS), count(y, 0), count(y, 2, 1.0, 0.0), count(y, of(FLOAT64, [1, 0])))
    yield from (
        count(GAPS, of(INT64, [0, 1, 4, 5]), None, None, w, density).rounded()
        for w in (None, noise(FLOAT64, 4, 4))
        for density in (False, True)
    )
    yield count(y, 3, None, None, abs(y), True).rounded()


def samples() -> Cases:
    xp, fp = of(FLOAT64, [-1, 0, 0.5, 2]), of(FLOAT64, [3, 1, INF, -2])
    interp, x = Op("interp", np.interp), of(FLOAT32, [-INF, -3, -1, -0.25, 0, 2, 2.5, NAN])
    yield from (
        interp(x, xp, fp),
        interp(x, xp, fp, 7.0, 8.0),
        interp(x[:-1], xp[:1], fp[:1]),
        interp(x, xp, fp[:2]),
    )
    yield interp(noise(FLOAT64, 2, 5), xp, noise(FLOAT64, 4)).rounded()
    for function, mode, (m, n) in product(
        (np.convolve, np.correlate), ("full", "same", "valid"), [(7, 3), (6, 4), (2, 5), (4, 4)]
    ):
        yield Op(function.__name__, function)(
            noise(FLOAT32, m), noise(FLOAT32, n, seed=1), mode
        ).rounded()
    convolve = Op("convolve", np.convolve)
    yield from (convolve(small(dtype, 6) * 15, small(dtype, 3, seed=1)) for dtype in (INT8, INT64))
    yield from (
        convolve(small(BOOL, 6), small(BOOL, 2, seed=1)),
        convolve(x, x[:0]),
        convolve(GAPS, x),
    )
    yield convolve(of(FLOAT64, [1, 2, NAN, 3, 4, 5]), of(FLOAT64, [1, 1]))
    gradient = Op("gradient", lambda y, spacing=1.0, axis=-1: np.gradient(y, spacing, axis=axis))
    trapezoid = Op(
        "trapezoid",
        lambda y, h=1.0, axis=-1: np.trapezoid(y, **{"x" if np.ndim(h) else "dx": h}, axis=axis),
    )
    for op in (gradient, trapezoid):
        y = noise(FLOAT64, 4, 2)
        yield from (
            op(*call).rounded()
            for call in [
                (y,),
                (y, 0.5, 0),
                (y, xp, 0),
                (small(INT8, 5),),
                (noise(FLOAT32, 5), 2),
                (y[:, :1],),
                (y, xp[:3], 0),
            ]
        )
    polyval = Op("polyval", np.polyval)
    yield from (polyval(noise(FLOAT64, n), noise(FLOAT32, 2, 2)).rounded() for n in (1, 4, 20))
    yield from (polyval(small(INT64, 3), 2), polyval(xp, 0.5))
    polyfit = Op("polyfit", np.polyfit)
    yield from (
        polyfit(noise(FLOAT64, 8), noise(FLOAT64, *shape, seed=1), degree).near(1e-12)
        for shape, degree in [((8,), 0), ((8,), 3), ((8, 2), 1)]
    )
    yield polyfit(xp, xp[:3], 1).instead(Failure("Shape"))


def matrices() -> Cases:
    la, x = np.linalg, counting(INT32, 3, 4)
    yield from (Op("diag", np.diag)(a, k) for a in (x, x[1], x[None]) for k in (0, 1, -2))
    yield from (
        Op("fill_diagonal", in_place(np.fill_diagonal))(a, v)
        for a in (x, x.T)
        for v in (9, -x[:, 0])
    )
    yield from (
        Op("kron", np.kron)(a, b)
        for a, b in product([x[:2, :2], x[1, :2], x[1, 1, ...]], [noise(FLOAT32, 2, 3), x[:0]])
    )
    cross = Op("cross", lambda a, b, axis=-1: la.cross(a, b, axis=axis))
    yield from (cross(x.T, x[::-1, 1]), cross(x, noise(FLOAT64, 3, 1), 0).rounded(), cross(x, x))
    power = Op("matrix_power", la.matrix_power)
    yield from (
        power(a, n).rounded()
        for a in (small(INT64, 3, 3), noise(FLOAT64, 2, 2, 2))
        for n in (0, 1, 6, -1)
    )
    yield power(x, 2)
    rank = Op("matrix_rank", lambda x, rtol=None: la.matrix_rank(x, rtol=rtol))
    yield from (rank(x), rank(noise(FLOAT32, 2, 3, 3)), rank(x, 0.5), rank(x * 0))
    norm = Op(
        "matrix_norm",
        lambda x, order, keep: la.matrix_norm(x, ord=order or "fro", keepdims=keep),
        invalid="Argument",
    )
    for order in (None, 1.0, -1.0, 2.0, -2.0, INF, -INF, 3.0):
        yield from (
            norm(noise(FLOAT32, 2, 3, 2), order, True).rounded(),
            norm(small(INT8, 2, 3), order, False).rounded(),
        )
    yield Op("nuclear_norm", lambda x, keep: la.matrix_norm(x, ord="nuc", keepdims=keep))(
        noise(FLOAT64, 2, 3, 2), True
    ).rounded()


def cases() -> Cases:
    for part in (helpers, statistics, distributions, samples, matrices):
        yield from part()
