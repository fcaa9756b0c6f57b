"""Conversion from every dtype to every other."""

from itertools import product

import numpy as np
from reference import Cases, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INTEGERS,
    NAN,
    SHAPES,
    UINT32,
    Array,
    DType,
    edges,
    of,
    small,
)

astype = Op("astype", lambda x, dtype: x.astype(dtype))


def cases() -> Cases:
    for source, target in product(DTYPES, DTYPES):
        if source in FLOATS and target in INTEGERS:
            yield astype(of(source, [-0.9, -0.0, 0.5, 1.5, 2.5, 126.5]), target)
            wild = of(
                source,
                [NAN, -INF, -1e30, -3e9, -300, -1.5, 300, 7e4, 3e9, 1e19, 1e30, INF],
            )
            yield astype(wild, target).instead(saturate_then_wrap(wild, target))
        else:
            yield astype(edges(source), target)
    yield from (astype(small(FLOAT32, *shape), FLOAT16) for shape in SHAPES)

    # Ties go to even, and rounding to float32 on the way would make ties of their neighbours.
    ties = [1 + 2**-11, 1 + 3 * 2**-11, 2**-25, 65520]
    yield astype(
        of(FLOAT64, [x * (1 + d) for x in ties for d in (-(2**-40), 0, 2**-40)]),
        FLOAT16,
    )
    yield astype(of(FLOAT32, [1 + 2**-8, 1 + 3 * 2**-8, 3.4e38]), BFLOAT16)
    yield astype(of(FLOAT64, 1 + 2**-8 + 2**-40), BFLOAT16)


def saturate_then_wrap(x: Array, dtype: DType) -> Array:
    """The rule of docs/arrays.md for what NumPy leaves undefined."""
    bits = 64 if dtype.itemsize == 8 or dtype == UINT32 else 32
    low, high = -(2 ** (bits - 1)), max(2 ** (bits - 1) - 1, np.iinfo(dtype).max)
    whole = [0 if np.isnan(v) else int(min(max(v, low), high)) for v in x.astype(float).tolist()]
    return np.array([v % 2**64 for v in whole], np.uint64).astype(dtype)
