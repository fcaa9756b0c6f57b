"""Elementwise functions with floating-point results."""

from collections.abc import Callable

import numpy as np
from reference import Cases, Op
from samples import DTYPES, FLOAT32, FLOAT64, FLOATS, SHAPES, Array, DType, edges, small

# Near zero, near one, and where `exp` overflows or turns subnormal in each dtype.
MAGNITUDES = [
    1e-300,
    1e-40,
    1e-20,
    1e-8,
    1e-4,
    0.01,
    0.3466,
    0.7071,
    0.99999,
    1.00001,
    1.4142,
]
MAGNITUDES += [
    5,
    9.1,
    11.08,
    16.6,
    19.1,
    87.5,
    88.72,
    88.73,
    103.9,
    709.78,
    709.79,
    745.1,
    1e30,
]


def rounded(function: np.ufunc) -> Callable[[Array], Array]:
    """NumPy's dtype, with values in extended precision, so that its own error does not count."""

    def reference(x: Array) -> Array:
        exact = function(x.astype(FLOAT64).astype(np.longdouble))
        return np.asarray(exact).astype(FLOAT64).astype(function(x).dtype)

    return reference


def hard_arguments(dtype: DType) -> Array:
    return np.array(MAGNITUDES + [-x for x in MAGNITUDES]).astype(dtype)


OPS = [Op(f.__name__, rounded(f)) for f in (np.exp, np.log, np.tanh)] + [Op("sqrt", np.sqrt)]


def cases() -> Cases:
    assert np.finfo(np.longdouble).nmant > 52, "this platform has no extended precision"
    for op in OPS:
        yield from (op(edges(dtype)) for dtype in DTYPES)
        yield from (op(hard_arguments(dtype)) for dtype in FLOATS)
        yield from (op(small(FLOAT32, *shape)) for shape in SHAPES)
