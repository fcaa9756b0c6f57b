"""Trigonometry, logarithms, rounding, bits, and tests on single elements."""

from collections.abc import Callable
from typing import Any

import numpy as np
from reference import Cases, Op
from samples import (
    BFLOAT16,
    BOOL,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INT8,
    INT16,
    INT64,
    INTEGERS,
    NUMPY_DTYPES,
    UINT8,
    UINT64,
    Array,
    edges,
    grid,
    of,
    small,
)

from families.maths import hard_arguments, rounded

NAMES = ["expm1", "log1p", "log2", "log10", "sin", "cos", "tan", "asin", "acos", "atan"]
NAMES += ["sinh", "cosh", "asinh", "acosh", "atanh"]
EXACT = ["positive", "sign", "square", "floor", "ceil", "trunc"]
EXACT += ["isnan", "isinf", "isfinite", "signbit", "bitwise_invert"]
BITS = [
    "bitwise_and",
    "bitwise_or",
    "bitwise_xor",
    "bitwise_left_shift",
    "bitwise_right_shift",
]


def rounded_pair(function: np.ufunc) -> Callable[[Array, Array], Array]:
    def reference(a: Array, b: Array) -> Array:
        exact = function(*(x.astype(FLOAT64).astype(np.longdouble) for x in (a, b)))
        return np.asarray(exact).astype(FLOAT64).astype(function(a, b).dtype)

    return reference


def in_float32(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda *args: function(*(x.astype(FLOAT32) if is_half(x) else x for x in args))


def is_half(x: Any) -> bool:
    return isinstance(x, np.ndarray) and x.dtype in (FLOAT16, BFLOAT16)


def cases() -> Cases:
    for op in (Op(name, rounded(getattr(np, name))) for name in NAMES):
        yield from (op(edges(dtype)) for dtype in (BOOL, INT8, INT16, UINT64, *FLOATS))
        yield from (op(hard_arguments(dtype)) for dtype in (FLOAT32, FLOAT64))
        yield from (op(small(FLOAT32, *shape)) for shape in [(), (2, 0)])
    for op in (Op(name, getattr(np, name)) for name in EXACT):
        yield from (op(edges(dtype)) for dtype in NUMPY_DTYPES)
        yield from (op(small(INT8, *shape)) for shape in [(), (2, 0)])
    yield from (Op("reciprocal", lambda x: 1 / x)(edges(dtype)) for dtype in NUMPY_DTYPES)

    round_ = Op("round", np.round)
    for dtype in (FLOAT32, FLOAT64):
        x = of(dtype, [-2.5, -0.5, 0.5, 1.5, 2.5, 0.125, 1234.567, -0.004, 1250])
        yield from (round_(x, decimals) for decimals in (0, 2, -2))
        yield round_(edges(dtype))
    yield from (round_(of(INT16, [-15, 25, 149]), decimals) for decimals in (0, 1, -1))
    yield round_(edges(BOOL)).instead(edges(BOOL))

    pairs = [(dtype, dtype) for dtype in (INT8, *FLOATS)] + [
        (INT8, UINT8),
        (INT64, FLOAT16),
    ]
    for a, b in pairs:
        operands = grid(edges(a), edges(b))
        yield from (Op(f, rounded_pair(getattr(np, f)))(*operands) for f in ("atan2", "hypot"))
        yield Op("logaddexp", rounded_pair(np.logaddexp))(*operands).within(4)
        yield Op("copysign", np.copysign)(*operands)
        # Between zeros of unlike sign, NumPy's answer depends on the dtype.
        yield Op("nextafter", np.nextafter)(operands[0], operands[1][operands[1] != 0])

    for op in (Op(name, getattr(np, name)) for name in BITS):
        for dtype in (BOOL, *INTEGERS, FLOAT32):
            yield op(*grid(edges(dtype), edges(dtype)))
        yield from (op(edges(INT8), other) for other in (3, 8, 300, of(UINT8, 9), of(UINT64, 1)))

    clip = Op("clip", lambda x, low, high: np.clip(x, low, high))
    for dtype in (INT8, UINT8, UINT64, FLOAT16, FLOAT32):
        for low, high in [
            (1, 2),
            (2, 1),
            (-300, 300),
            (0.5, 1.5),
            (of(INT16, [[-3], [2]]), 7),
        ]:
            yield clip(edges(dtype), low, high)

    def isclose(a: Array, b: Array, *settings: Any) -> Any:
        return in_float32(np.isclose)(a, b, *settings)

    close, all_close = (
        Op("isclose", isclose),
        Op("allclose", lambda *a: np.all(isclose(*a))),
    )
    for dtype in DTYPES:
        yield close(*grid(edges(dtype), edges(dtype)))
    for settings in [(), (0.1,), (0.0, 0.5), (1e-5, 1e-8, True)]:
        yield close(*grid(edges(FLOAT64), edges(FLOAT64) * 1.05), *settings)
        yield all_close(edges(FLOAT64), edges(FLOAT64), *settings)
    yield all_close(of(FLOAT32, [1, 1.000001]), 1)
    yield all_close(small(FLOAT32, 0), 1)
    yield all_close(small(FLOAT32, 2), small(FLOAT32, 3))
