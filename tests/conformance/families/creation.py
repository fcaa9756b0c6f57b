"""Making arrays from nothing. Where NumPy's default is float64, ours is float32."""

from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INT8,
    INT32,
    INT64,
    NAN,
    SHAPES,
    UINT8,
    Array,
    DType,
    small,
)


def default(*numbers: Any) -> DType:
    dtype = np.result_type(*numbers)
    return FLOAT32 if dtype == FLOAT64 else dtype


def filled(shape: Any, value: Any, dtype: DType | None = None) -> Array:
    return np.full(shape, value, dtype or default(value))


def counted(stop: Any, start: Any = 0, step: Any = 1, dtype: DType | None = None) -> Array:
    """Counts in 64 bits. NumPy counts in the result's dtype, where the step's error piles up."""
    return np.asarray(np.arange(start, stop, step).astype(dtype or default(start, stop, step)))


zeros = Op("zeros", lambda shape, dtype=FLOAT32: np.zeros(shape, dtype))
ones = Op("ones", lambda shape, dtype=FLOAT32: np.ones(shape, dtype))
full, full_like = Op("full", filled), Op("full_like", np.full_like)
zeros_like, ones_like = Op("zeros_like", np.zeros_like), Op("ones_like", np.ones_like)
arange = Op("arange", counted, invalid="Argument")
linspace = Op(
    "linspace",
    lambda start, stop, count, dtype=FLOAT32: np.linspace(start, stop, count).astype(dtype),
)
eye = Op("eye", lambda rows, columns=None, dtype=FLOAT32: np.eye(rows, columns, dtype=dtype))


def cases() -> Cases:
    for shape in [*SHAPES, (2, -1), (2**40, 2**40)]:
        yield from (op(shape=shape) for op in (zeros, ones))
        yield from (full(shape=shape, value=value) for value in (True, -7, 0.1, -0.0, NAN))
    for dtype in DTYPES:
        yield from (op(dtype=dtype, shape=(2,)) for op in (zeros, ones))
        yield full(dtype=dtype, shape=(2,), value=2.75)
        yield eye(dtype=dtype, rows=2, columns=3)
        yield arange(dtype=dtype, stop=2)
    for x in [small(dtype, 2) for dtype in DTYPES] + [small(INT8, *shape) for shape in SHAPES]:
        yield from (zeros_like(x), ones_like(x), full_like(x, 2.75))
    yield full(dtype=UINT8, shape=(2,), value=-1)
    yield full(dtype=UINT8, shape=(2,), value=300.0).instead(Failure("Argument", "300"))

    for rows, columns in [
        (0, None),
        (1, None),
        (3, None),
        (3, 2),
        (0, 2),
        (2, 0),
        (-1, None),
    ]:
        yield eye(rows=rows, columns=columns)

    yield from (arange(stop=stop) for stop in (0, -1, 5, 2.5, NAN, INF))
    for start, stop, step in [
        (2, 9, 3),
        (9, 2, -3),
        (2, 9, -1),
        (0, 5, 0),
        (2**62, 2**62 + 2, 1),
    ]:
        yield arange(start=start, stop=stop, step=step)
    for ramp in [
        (0, 1, 0.1),
        (1, 2, 0.1),
        (1, 1.3, 0.1),
        (5, -1.0, -0.7),
        (-0.0, 2, 1),
        (0, 1, INF),
    ]:
        named = dict(zip(("start", "stop", "step"), ramp, strict=True))
        yield from (arange(dtype=dtype, **named) for dtype in (None, FLOAT64))
    yield arange(dtype=INT32, start=0, stop=3, step=0.5)
    yield arange(dtype=BOOL, stop=3)
    yield arange(dtype=INT8, stop=200).instead(Failure("Argument", "199"))

    for dtype in FLOATS:
        yield from (linspace(dtype=dtype, start=-1.0, stop=0.3, count=n) for n in (0, 1, 2, 7, -1))
    yield linspace(start=2.0, stop=2.0, count=3)
    yield linspace(dtype=INT64, start=0.0, stop=4.0, count=3).instead(Failure("DType"))
