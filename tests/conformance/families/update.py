"""Writing to part of an array. These are not catalogue operations; the runner adds them."""

from itertools import product
from typing import Any

from reference import Cases, Failure, Op
from samples import (
    DTYPES,
    FLOAT32,
    INT8,
    INT16,
    NAN,
    NUMPY_DTYPES,
    Array,
    at,
    counting,
    of,
    small,
)

from families.indexing import INDICES


def written(x: Array, index: Any, value: Any) -> Array:
    result = x.copy()
    result[index] = value
    return result


set_ = Op("set", written)
set_from_self = Op("set_from_self", lambda x, index, source: written(x, index, x[source]))


def cases() -> Cases:
    x = counting(INT16, 2, 3, 4)
    for index in INDICES[:-1]:
        yield from (set_(x, index, value) for value in (-1, of(INT16, -1)))
    for index, shape in product(
        [at[...], at[::-1], at[:, ::-1], at[1], at[:, 1:, ::2]],
        [(2, 3, 4), (1, 2, 3, 4), (2, 1, 1, 1), (3, 4), (2, 1, 1), (4,), (2,), (0,)],
    ):
        yield set_(x, index, -counting(INT16, *shape))
    for a, b in product(DTYPES, DTYPES):
        yield set_(
            small(a, 3),
            at[::-2],
            of(b, [1, 0]) if b.kind == "b" else of(b, [100.75, 2]),
        )
    for dtype, number in product(NUMPY_DTYPES, [True, -1, 300, 2.75, -0.5, 1e30]):
        yield set_(small(dtype, 2), at[0], number)
    yield set_(small(INT8, 2), at[0], NAN).instead(Failure("Argument"))
    yield from (set_(small(FLOAT32, *shape), at[...], 0.5) for shape in [(), (0,), (2, 0)])

    overlaps = [
        (at[1:], at[:-1]),
        (at[:-1], at[1:]),
        (at[...], at[::-1]),
        (at[::-1], at[...]),
    ]
    overlaps += [(at[...], at[...]), (at[::2], at[:3]), (at[...], at[2])]
    for shape, (index, source) in product([(6,), (6, 2)], overlaps):
        yield set_from_self(counting(FLOAT32, *shape), index, source)
