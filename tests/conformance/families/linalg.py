"""Linear algebra."""

from itertools import product

import numpy as np
from reference import Cases, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INT32,
    INTEGERS,
    NAN,
    NUMPY_DTYPES,
    Array,
    Seeded,
    edges,
    of,
    small,
)


def multiplied(a: Array, b: Array) -> Array:
    """ml_dtypes has no product of its own, and so gives float32."""
    result = np.asarray(a @ b)
    return result.astype(BFLOAT16) if a.dtype == b.dtype == BFLOAT16 else result


matmul = Op("matmul", multiplied)

LEFT = [
    (),
    (3,),
    (0,),
    (2, 3),
    (1, 3),
    (0, 3),
    (2, 0),
    (2, 2, 3),
    (2, 1, 2, 3),
    (0, 2, 3),
]
RIGHT = [(), (3,), (0,), (3, 2), (3, 1), (3, 0), (0, 2), (2, 3), (2, 3, 2), (3, 3, 2)]


def cases() -> Cases:
    for dtype, a, b in product([FLOAT32, INT32], LEFT, RIGHT):
        yield matmul(small(dtype, *a), small(dtype, *b, seed=1))
    for left, right in product(NUMPY_DTYPES, NUMPY_DTYPES):
        yield matmul(small(left, 2, 3), small(right, 3, seed=1))
    for dtype in DTYPES:
        yield matmul(Seeded(dtype, (3, 2500)), Seeded(dtype, (2500, 2), seed=1))
    for dtype in INTEGERS:
        yield matmul(edges(dtype), edges(dtype))
    for dtype in FLOATS:
        yield matmul(of(dtype, [[NAN, 1], [INF, 1], [INF, -INF]]), of(dtype, [[0, 1], [1, 1]]))
    # Every term is -0.0, and yet the sum is 0.0.
    for m, k, n in product([1, 3], [1, 2, 3], [1, 20]):
        yield matmul(np.zeros((m, k), FLOAT64), np.full((k, n), -1.0))
