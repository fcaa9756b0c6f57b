"""The dtype in which two arrays, or an array and a plain number, meet."""

from itertools import product

from reference import Cases, Failure
from samples import BOOL, DTYPES, FLOAT32, FLOAT64, INT8, NAN, NUMPY_DTYPES, ends, of

from families.arithmetic import add, div, floor_divide, maximum, mul, power, sub
from families.logic import equal, less, where
from families.manipulation import concat

NUMBERS = [True, 3, -1, 300, 2**63 - 1, 0.1, 1e300, NAN]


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
        for op in (sub, div, floor_divide, less):
            yield from (op(x, number), op(number, x))
        yield from (op(x, number) for op in (mul, maximum, equal))
    for dtype in NUMPY_DTYPES:
        yield from (where(mask, ends(dtype), 3), where(mask, 0.1, ends(dtype)))
        yield power(2, of(dtype, [0, 1, 7])).within(1)
    # NumPy's `where` alone wraps a number that does not fit.
    yield where(mask, ends(INT8), 300).instead(Failure("Argument", "300"))
    yield from (where(mask, a, b) for a, b in [(1, 0), (1, 0.5), (True, False)])

    # An array of rank 0 is not weak.
    yield add(ends(FLOAT32), of(FLOAT64, 0.1))
