"""The dtype in which two arrays, or an array and a plain number, meet."""

from itertools import product
from typing import Any

import numpy as np
from reference import Case, Cases, Failure, Op
from samples import (
    BFLOAT16,
    BOOL,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INT8,
    NAN,
    NUMPY_DTYPES,
    ends,
    of,
)

from families.arithmetic import add, div, floor_divide, maximum, mul, power, sub
from families.logic import equal, less, where
from families.manipulation import concat

NUMBERS = [True, 3, -1, 300, 2**63 - 1, 0.1, 1e300, NAN]


def computed(op: Op, a: Any, b: Any) -> Case:
    """NumPy rounds a number to the 16 bits of the array beside it. Tenure keeps it in float32."""
    x = a if isinstance(a, np.ndarray) else b
    if x.dtype not in (FLOAT16, BFLOAT16):
        return op(a, b)
    wide = op(*(operand.astype(FLOAT32) if operand is x else operand for operand in (a, b)))
    return op(a, b).instead(wide.want.astype(x.dtype))


def cases() -> Cases:
    for a, b in product(DTYPES, DTYPES):
        yield from (op(ends(a), ends(b)) for op in (add, div, less, equal))
    mask = of(BOOL, [True, False, True])
    for a, b in product(NUMPY_DTYPES, NUMPY_DTYPES):
        yield where(mask, ends(a), ends(b))
    for a, b, c in product(NUMPY_DTYPES[1:3] + NUMPY_DTYPES[5:7] + NUMPY_DTYPES[9:11], repeat=3):
        yield concat([of(a, [1]), of(b, [2]), of(c, [3])])

    for dtype, number in product(DTYPES, NUMBERS):
        x = ends(dtype)
        for op in (sub, div, floor_divide):
            yield from (computed(op, x, number), computed(op, number, x))
        yield from (less(x, number), less(number, x), computed(mul, x, number))
        yield from (op(x, number) for op in (maximum, equal))
    for dtype in NUMPY_DTYPES:
        yield from (where(mask, ends(dtype), 3), where(mask, 0.1, ends(dtype)))
        yield power(2, of(dtype, [0, 1, 7])).within(1)
    # NumPy's `where` alone wraps a number that does not fit.
    yield where(mask, ends(INT8), 300).instead(Failure("Argument", "300"))
    yield from (where(mask, a, b) for a, b in [(1, 0), (1, 0.5), (True, False)])

    # An array of rank 0 is not weak.
    yield add(ends(FLOAT32), of(FLOAT64, 0.1))
