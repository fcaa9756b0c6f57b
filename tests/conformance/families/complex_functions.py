"""Elementwise functions of complex numbers, with their branch cuts and special values."""

from itertools import product
from typing import Any

import mpmath
import numpy as np
from reference import Cases, Failure, Op
from samples import (
    COMPLEX,
    COMPLEX64,
    COMPLEX128,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    NAN,
    NUMPY_DTYPES,
    Array,
    DType,
    grid,
    noise,
    of,
    small,
)

ELEMENTARY = ["exp", "log", "sqrt", "sin", "cos", "tan", "sinh", "cosh", "tanh"]
ELEMENTARY += ["asin", "acos", "atan", "asinh", "acosh", "atanh"]


def plane(dtype: DType, parts: list[float]) -> Array:
    """Every number whose two parts are among these, with either sign."""
    signed = [sign * part for part in parts for sign in (1, -1)]
    return of(dtype, [complex(re, im) for re, im in product(signed, signed)])


def elementary() -> Cases:
    for name in ELEMENTARY:
        op = Op(name, getattr(np, name))
        yield op(noise(COMPLEX64, 12)).rounded()
        # Both sides of each cut, and the ends of the range.
        yield op(plane(COMPLEX128, [0.0, 1e-310, 0.5, 1.0, 2.5, 710.0, 1e200])).within(8)
        special = plane(COMPLEX128, [0.0, 2.0, INF, NAN])
        special = special[~np.isfinite(special)]
        # Beside NaN, and for the sine of an infinity, C leaves some signs open.
        turns = special.real if name in ("sin", "cos", "tan") else special.imag
        is_open = np.isnan(special) | (np.isinf(turns) & (not name.startswith(("a", "l", "sq"))))
        yield op(special[~is_open]).within(2)
        yield op(
            special[
                is_open
                & np.isnan(op.reference(special).real)
                & np.isnan(op.reference(special).imag)
            ]
        )
    for name, z in [
        ("exp", [INF, NAN]),
        ("log", [NAN, INF]),
        ("sqrt", [NAN, INF]),
        ("sqrt", [INF, NAN]),
    ]:
        yield Op(name, getattr(np, name))(of(COMPLEX128, [complex(*z)]))
    for name, z in [
        ("cosh", [INF, NAN]),
        ("acosh", [INF, NAN]),
        ("asinh", [NAN, 0]),
        ("atanh", [0, NAN]),
    ]:
        yield Op(name, getattr(np, name))(of(COMPLEX128, [complex(*z)]))
    near_zero = of(COMPLEX128, [1e-12 + 1e-9j, -1e-20 + 3e-20j, 0.3 - 0.4j, -3 + 1j, 2 + 5j])
    for name in ("expm1", "log1p"):
        exact = [complex(getattr(mpmath, name)(mpmath.mpc(z))) for z in near_zero]
        yield Op(name, getattr(np, name))(near_zero).instead(of(COMPLEX128, exact)).within(8)
    for name, dtype in product(["log2", "log10", "reciprocal", "square", "sign", "abs"], COMPLEX):
        yield Op(name, getattr(np, name))(noise(dtype, 2, 5)).rounded()
    yield Op("abs", np.abs)(of(COMPLEX128, [complex(INF, NAN), 3e300 + 4e300j, 0])).within(2)
    yield Op("sign", np.sign)(of(COMPLEX64, [0, 2j, -3]))


def arithmetic() -> Cases:
    binary = {"add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.divide}
    for name, function in (binary | {"pow": np.power}).items():
        op = Op(name, function)
        for dtype in COMPLEX:
            z = noise(dtype, 4)
            yield op(*grid(z, noise(dtype, 3, seed=1))).rounded()
            for other in (noise(FLOAT32, 4, seed=2), noise(dtype, seed=3), 2, -1.5):
                yield from (op(z, other).rounded(), op(other, z).rounded())
        yield op(noise(COMPLEX64, 0, 3), noise(COMPLEX128, 3))
        yield op(noise(COMPLEX64, 2), noise(COMPLEX64, 3))
    for dtype, fellow in product(NUMPY_DTYPES, COMPLEX):
        yield Op("add", np.add)(small(dtype, 2), noise(fellow, 2))
    div = Op("div", np.divide)
    yield div(
        of(COMPLEX128, [1e300 + 1e300j, 1e-300j]), of(COMPLEX128, [2e300 - 1e300j, 1e-300])
    ).within(4)
    yield div(of(COMPLEX64, [1 - 2j, 0]), of(COMPLEX64, [0, 0]))
    yield Op("pow", np.power)(
        of(COMPLEX128, [1j, 0, 0, 0]), of(COMPLEX128, [3, 0, 2, -1])
    ).rounded()
    infinite = of(COMPLEX128, [complex(INF, 1)])
    yield Op("mul", np.multiply)(infinite, 2.0).instead(of(COMPLEX128, [complex(INF, 2)]))
    for name in ("negative", "positive", "conj", "real", "imag"):
        yield from (
            Op(name, getattr(np, name))(noise(dtype, 2, 3)) for dtype in (*COMPLEX, FLOAT32)
        )
    yield from (Op("round", np.round)(noise(COMPLEX128, 5) * 9, n).rounded() for n in (0, 1, -1))
    angle = Op("angle", np.angle)
    yield from (angle(x).within(2) for x in (plane(COMPLEX64, [0.0, 1.5, INF]), noise(FLOAT64, 4)))


def joined(real: Any, imag: Any) -> Array:
    parts = np.stack(np.broadcast_arrays(real, imag), -1)
    dtype = np.result_type(np.result_type(real, imag), np.complex64)
    return parts.astype(np.finfo(dtype).dtype).view(dtype)[..., 0]


def conversions() -> Cases:
    make = Op("complex", joined)
    yield from (
        make(*grid(noise(FLOAT32, 2), small(dtype, 3))) for dtype in (INT8, FLOAT32, FLOAT64)
    )
    yield from (make(0, noise(FLOAT32, 3)), make(1.5, -0.0), make(noise(FLOAT64, 2), INF))
    z, pairs = noise(COMPLEX64, 2, 3), noise(FLOAT64, 3, 2)
    yield Op("view_as_real", lambda z: np.stack([z.real, z.imag], -1))(z)
    yield Op("view_as_real", np.real)(pairs).instead(Failure("DType"))
    view = Op("view_as_complex", lambda x: x.copy().view(COMPLEX128).reshape(x.shape[:-1]))
    yield from (view(x) for x in (pairs, pairs[0], pairs[:0], pairs.T))
    astype = Op("astype", np.astype)
    yield from (astype(small(dtype, 3), COMPLEX64) for dtype in NUMPY_DTYPES)
    yield from (astype(of(COMPLEX128, [0, 0.1j, 2]), to) for to in (COMPLEX64, np.dtype(bool)))
    yield Op("astype", np.zeros_like)(z, FLOAT64).instead(Failure("DType", "real()"))
    for name in ("floor", "max", "sort", "argmax", "sigmoid", "median", "signbit"):
        yield Op(name, np.real)(z).instead(Failure("DType", "not defined for complex64"))
    for name in ("less", "maximum", "remainder", "atan2", "bitwise_and"):
        yield Op(name, np.add)(z.real, z).instead(Failure("DType", "not defined for complex64"))


def logic() -> Cases:
    z = of(COMPLEX128, [0, 1j, 1, 1 + 1j, complex(NAN, 0), complex(0, INF), complex(INF, NAN)])
    for name in ("equal", "not_equal", "logical_and", "logical_or", "logical_xor"):
        op = Op(name, getattr(np, name))
        yield from (op(*grid(z, z)), op(z.real, z))
    yield Op("equal", np.equal)(z, 1)
    for name in ("isnan", "isinf", "isfinite", "logical_not", "nan_to_num"):
        yield Op(name, getattr(np, name))(z)
    yield Op("isclose", np.isclose)(*grid(z[:5], z[:5] + 1e-9j))
    yield from (Op(f.__name__, f)(z[:4].real, z[:4]) for f in (np.allclose, np.array_equal))
    yield from (
        Op("where", np.where)(*call)
        for call in [(z, 1.5, z), (z, z.real, 2), (z.real > 0, z, z[::-1])]
    )


def cases() -> Cases:
    for part in (elementary, arithmetic, conversions, logic):
        yield from part()
