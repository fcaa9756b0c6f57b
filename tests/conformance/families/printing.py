"""Arrays as text. `print` is not a catalogue operation; the runner adds it."""

from itertools import product

from reference import Cases, Op
from samples import (
    BFLOAT16,
    BOOL,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    INT64,
    NAN,
    NUMPY_DTYPES,
    SHAPES,
    Seeded,
    counting,
    edges,
    of,
    small,
)

show = Op("print", repr)

FRACTIONS = [
    [0.1, 0.25],
    [1 / 3, 100],
    [-0.0, 0],
    [NAN, 1.5],
    [-INF, 1],
    [NAN, INF],
    [0.1 + 0.2],
]
# Either side of each switch to scientific notation.
FRACTIONS += [
    [1e-4],
    [9e-5],
    [1, 1000],
    [1, 1001],
    [999],
    [1000],
    [999999],
    [1e6],
    [99999999],
    [1e8],
]
FRACTIONS += [
    [1e-5, 1 / 3],
    [1.5e-7, NAN, -2],
    [1e-100, 1],
    [1e100, 0],
    [123456.789],
    [0.999999999],
]
FRACTIONS += [[2.0**-n] for n in (6, 9, 13, 14, 24, 44)] + [
    [65504],
    [0.001, 0.5],
    [1e-5, 1.2345],
]


def cases() -> Cases:
    for dtype in NUMPY_DTYPES:
        yield show(edges(dtype))
        yield from (show(small(dtype, *shape)) for shape in SHAPES)
    for dtype, values in product([FLOAT16, FLOAT32, FLOAT64], FRACTIONS):
        yield from (show(of(dtype, values)), show(of(dtype, values[0])))
    for dtype, length in product([INT8, INT64, FLOAT32], range(12, 25)):
        yield show(counting(dtype, length))
    for dtype, shape in product([FLOAT16, FLOAT32, FLOAT64], [(20,), (2, 9), (2, 1, 2, 7)]):
        yield from (show(small(dtype, *shape) / by) for by in (7, 700, 70000, 0.003))
    for dtype, shape in product([BOOL, INT64, FLOAT32], [(1001,), (40, 40), (2, 600), (7, 6, 30)]):
        yield show(Seeded(dtype, shape))
    yield from (show(of(FLOAT32, 2.0**n)) for n in (-96, 87, 90))
    yield show(Seeded(INT8, (1000,)))
    yield show(of(BFLOAT16, [0.1, 2])).instead("array([0.1, 2. ], dtype=bfloat16)")
