"""Making, moving, reducing and printing complex arrays."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import COMPLEX, COMPLEX64, COMPLEX128, FLOAT32, INF, INT64, NAN, Array, at, noise, of

from families.reduction import reduction

Z, W = noise(COMPLEX64, 3, 4), noise(COMPLEX128, 4, seed=1)


def making() -> Cases:
    for name in ("zeros", "ones"):
        yield Op(name, lambda dtype, shape, name=name: getattr(np, name)(shape, dtype))(
            COMPLEX64, [2, 1]
        )
        yield Op(f"{name}_like", getattr(np, f"{name}_like"))(W)
    yield Op("full", lambda dtype, shape, value: np.full(shape, value, dtype))(COMPLEX128, [2], 1.5)
    yield Op("full_like", np.full_like)(Z, 3)
    yield Op("eye", lambda dtype, n: np.eye(n, dtype=dtype))(COMPLEX64, 2)
    yield Op("linspace", lambda dtype, *given: np.linspace(*given, dtype=dtype))(
        COMPLEX64, 0.0, 1.0, 5
    )
    yield Op("shape_of", lambda x: np.array(x.shape))(Z)
    yield Op("dim_of", np.size)(Z, 1)


def written(x: Array, index: Any, values: Any) -> Array:
    copy = x.copy()
    copy[index] = values
    return copy


def added(x: Array, index: Any, values: Any) -> Array:
    copy = x.astype(np.result_type(x, values))
    np.add.at(copy, index, values)
    return copy


def moving() -> Cases:
    calls: dict[str, list[Any]] = {
        "reshape": [[2, 6]],
        "broadcast_to": [[2, 3, 4]],
        "expand_dims": [1],
        "moveaxis": [0, 1],
        "swapaxes": [0, 1],
        "tile": [[2, 1]],
        "repeat": [of(INT64, [2, 0, 1]), 0],
        "roll": [1, 1],
        "split": [2, 1],
        "array_split": [2],
        "take": [of(INT64, [2, -1]), 1],
        "take_along_axis": [of(INT64, [[1], [0], [3]]), 1],
        "delete": [1, 0],
        "insert": [1, W, 0],
        "append": [W],
        "pad": [[1], "reflect"],
    }
    plain = (
        "transpose squeeze copy flip unstack tril triu nonzero flatnonzero argwhere diag diagonal"
    )
    calls |= {
        name: []
        for name in [*plain.split(), "matrix_transpose", "atleast_1d", "atleast_2d", "atleast_3d"]
    }
    yield from (Op(name, getattr(np, name))(Z, *rest) for name, rest in calls.items())
    yield from (Op(name, np.asarray)(Z) for name in ("to", "stop_gradient"))
    yield from (Op("flatten", np.ravel)(Z), Op("pad", np.pad)(W, [2]), Op("diag", np.diag)(W))
    yield Op("roll_axes", np.roll)(Z, [1, 2], [0, 1])
    yield Op("sliding_window_view", np.lib.stride_tricks.sliding_window_view)(W, 2)
    for name in ("concat", "stack", "vstack", "hstack", "column_stack", "dstack"):
        yield Op(name, getattr(np, name))([W, noise(FLOAT32, 4), Z[0]])
    yield Op("concat_flat", lambda parts: np.concat(parts, axis=None))([Z, W])
    for function in (np.meshgrid, np.broadcast_arrays):
        yield Op(function.__name__, lambda parts, f=function: f(*parts))([W, Z[:1, 0]])
    rows = of(INT64, [2, 0, 2])
    for index in (at[1, 2], at[::-1, 1:], at[rows], at[rows, rows], at[Z.real > 0], at[:, rows]):
        yield Op("get", lambda x, index: x[index])(Z, index)
        for values in (1.5, W[:1].reshape(()), of(FLOAT32, 2)):
            yield Op("set", written)(Z, index, values)
        yield Op("add_at", added)(Z.real, index, W[:1].reshape(())).rounded()
    yield Op("set_at", written)(Z, at[1], W)
    yield Op("set", lambda x, *_: x)(Z.real, at[1], W).instead(Failure("DType", "real()"))
    yield Op("scatter_add", added)(W, rows, W[:3]).rounded()
    yield Op("put_along_axis", written)(W, rows[:2], W[:2])
    yield Op("fill_diagonal", lambda x, values: written(x, np.diag_indices(3), values))(Z, W[:3])
    pixels = noise(COMPLEX64, 4, 1, 1)
    yield Op("pixel_shuffle", lambda x, _: x.reshape(1, 2, 2))(pixels, 2)
    yield Op("pixel_unshuffle", lambda x, _: x.reshape(4, 1, 1))(pixels.reshape(1, 2, 2), 2)


def reducing() -> Cases:
    named = {"variance": np.var} | {
        name: getattr(np, name)
        for name in ("sum", "mean", "prod", "std", "nansum", "nanmean", "all", "any")
    }
    for (name, function), dtype in product(named.items(), COMPLEX):
        op = reduction(name, function)
        yield from (op(noise(dtype, 3, 5), axes).rounded() for axes in (None, (0,), (1,)))
    yield from (reduction(f.__name__, f)(noise(COMPLEX64, 0, 2), (0,)) for f in (np.sum, np.prod))
    gaps = of(COMPLEX128, [1j, complex(NAN, 1), 0, complex(2, NAN), 3])
    yield from (
        Op(f.__name__, f)(gaps).rounded() for f in (np.nansum, np.nanmean, np.count_nonzero)
    )
    for function in (np.cumulative_sum, np.cumulative_prod):
        op = Op(function.__name__, lambda x, axis, f=function: f(x, axis=axis))
        yield from (op(noise(COMPLEX128, 2, 7), axis).rounded() for axis in (0, 1))
    yield Op("diff", np.diff)(Z)
    yield Op("average", lambda x, w: np.average(x, weights=w))(
        W, of(FLOAT32, [1, 2, 3, 4])
    ).rounded()
    yield from (
        Op(f.__name__, f)(Z.astype(COMPLEX128)).rounded()
        for f in (np.cov, np.corrcoef, np.trapezoid)
    )
    yield Op("gradient", np.gradient)(W).rounded()
    yield Op("polyval", np.polyval)(W, Z).rounded()
    for function, pair in product((np.convolve, np.correlate), [(W, Z[0, :2]), (Z[0, :2], W)]):
        yield Op(function.__name__, function)(*pair, "same").rounded()
    repeats = of(COMPLEX64, [[1 + 2j, 1 - 1j, -1], [1 + 2j, -1, 3j]])
    yield from (Op("unique_values", np.unique)(x) for x in (repeats, repeats[:0]))
    yield from (
        Op(f.__name__, f)(repeats) for f in (np.unique_counts, np.unique_inverse, np.unique_all)
    )


def cases() -> Cases:
    for part in (making, moving, reducing):
        yield from part()
    odd = of(COMPLEX128, [complex(NAN, -INF), 0.5, complex(-0.0, NAN)])
    for x in (Z, W, W[0, ...], W[:0], W * 1e9, odd, of(COMPLEX64, [1, 2.25j, -10 - 3j])):
        yield Op("print", repr)(x)
