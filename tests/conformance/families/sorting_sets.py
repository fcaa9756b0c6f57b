"""Distinct elements, membership and counts."""

from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    INT32,
    INT64,
    INTEGERS,
    NAN,
    SHAPES,
    UINT8,
    UINT64,
    Array,
    Seeded,
    edges,
    of,
    small,
)

from families.sorting import comparable, jumbled


def unique(name: str, *parts: int) -> Op:
    """Only `unique_all` sorts, and sorts stably, so the others are taken from it."""

    def reference(x: Array) -> Any:
        values, *rest = np.unique_all(comparable(x))
        values = values.astype(x.dtype)
        return [values, *(rest[part] for part in parts)] if parts else values

    return Op(name, reference)


UNIQUES = [
    unique("unique_values"),
    unique("unique_counts", 2),
    unique("unique_inverse", 1),
    unique("unique_all", 0, 1, 2),
]
isin = Op("isin", lambda x, members: np.isin(comparable(x), comparable(members)))
bincount = Op("bincount", np.bincount)


def cases() -> Cases:
    for op in UNIQUES:
        yield from (op(jumbled(edges(dtype))) for dtype in DTYPES)
        yield from (op(small(FLOAT32, *shape)) for shape in SHAPES)
        yield from (op(of(FLOAT32, zeros)) for zeros in ([0.0, -0.0], [-0.0, 0.0]))
    yield UNIQUES[1](Seeded(INT32, (200, 100)))

    for dtype in DTYPES:
        yield from (isin(edges(dtype), edges(dtype)[start::2]) for start in (0, 1))
    for shape in SHAPES:
        yield isin(small(FLOAT32, *shape), small(INT8, 4))
        yield isin(small(INT8, 4), small(FLOAT32, *shape))
    yield isin(of(INT8, [-1, 1, 2]), of(UINT8, [255, 1]))
    yield isin(of(INT32, [1, 2]), of(FLOAT16, [1.5, 2]))
    signed, unsigned = of(INT64, [-1, 2**62, 2**62 + 1]), of(UINT64, [2**64 - 1, 2**62 + 1])
    yield from (isin(signed, unsigned), isin(unsigned, signed))

    bins = of(INT64, [3, 0, 3, 1, 0])
    yield from (bincount(bins.astype(dtype)) for dtype in [BOOL, *INTEGERS, FLOAT32])
    yield from (bincount(small(UINT8, *shape)) for shape in SHAPES)
    yield from (bincount(bins, small(dtype, 5)) for dtype in (BOOL, INT8, FLOAT16, FLOAT64))
    yield from (bincount(bins, small(FLOAT32, *shape)) for shape in [(), (4,), (5, 1)])
    yield bincount(bins, of(FLOAT32, [INF, NAN, -INF, -0.0, 1]), 6)
    yield from (bincount(x, minlength=n) for x in (bins, bins[:0]) for n in (2, 7))
    yield bincount(bins[:0], np.zeros(0), 2).instead(np.zeros(2))
    yield bincount(Seeded(UINT8, (70_001,)))
    yield bincount(bins, minlength=-1).instead(Failure("Argument", "-1"))
    yield bincount(of(INT8, [1, -4])).instead(Failure("Argument", "-4"))
    yield bincount(bins, minlength=2**63 - 1)
    yield from (bincount(of(dtype, [2**62])) for dtype in (INT64, UINT64))
    yield bincount(of(UINT64, [2**64 - 1])).instead(Failure("Shape", "too many"))
