"""Comparisons, boolean logic and selection."""

import numpy as np
from reference import Cases, Op
from samples import (
    BOOL,
    BROADCASTS,
    DTYPES,
    FLOAT32,
    INT64,
    UINT64,
    edges,
    grid,
    of,
    small,
)

COMPARISONS = equal, not_equal, less, less_equal, greater, greater_equal = [
    Op(f.__name__, f)
    for f in (
        np.equal,
        np.not_equal,
        np.less,
        np.less_equal,
        np.greater,
        np.greater_equal,
    )
]
CONNECTIVES = [Op(f.__name__, f) for f in (np.logical_and, np.logical_or, np.logical_xor)]
logical_not, where = Op("logical_not", np.logical_not), Op("where", np.where)


def cases() -> Cases:
    for dtype in DTYPES:
        x = edges(dtype)
        yield from (op(*grid(x, x)) for op in COMPARISONS)
        yield from (op(*grid(x, edges(BOOL))) for op in CONNECTIVES)
        yield logical_not(x)
        yield where(x, x, x[::-1])
    # No dtype holds both, and float64 cannot tell these apart.
    signed, unsigned = (
        of(INT64, [-1, 2**63 - 2, 2**63 - 1]),
        of(UINT64, [2**63 - 1, 2**63, 2**64 - 1]),
    )
    for op in COMPARISONS:
        yield from (op(*grid(signed, unsigned)), op(*grid(unsigned, signed)))
    for a, b in BROADCASTS:
        x, y = small(FLOAT32, *a), small(FLOAT32, *b, seed=1)
        yield from (op(x, y) for op in COMPARISONS + CONNECTIVES)
        yield from (where(small(BOOL, *a), y, 0), where(small(BOOL, 2, 1, 1, 1), x, y))
