"""The dtypes, and operands that are likely to expose a fault."""

import math
from dataclasses import dataclass
from typing import Any

import ml_dtypes
import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
DType = np.dtype[Any]


def _dtypes(*names: Any) -> list[DType]:
    return [np.dtype(name) for name in names]


BOOL: DType = np.dtype("bool")
INT8, INT16, INT32, INT64 = SIGNED = _dtypes("i1", "i2", "i4", "i8")
UINT8, UINT16, UINT32, UINT64 = UNSIGNED = _dtypes("u1", "u2", "u4", "u8")
FLOAT16, BFLOAT16, FLOAT32, FLOAT64 = FLOATS = _dtypes("f2", ml_dtypes.bfloat16, "f4", "f8")
COMPLEX64, COMPLEX128 = COMPLEX = _dtypes("c8", "c16")
INTEGERS = SIGNED + UNSIGNED
DTYPES = [BOOL, *INTEGERS, *FLOATS]
# ml_dtypes teaches NumPy's ufuncs about bfloat16, but few of its other functions.
NUMPY_DTYPES = [dtype for dtype in DTYPES if dtype != BFLOAT16]

NAN, INF = math.nan, math.inf
SHAPES: list[tuple[int, ...]] = [(), (0,), (1,), (2, 0, 3), (3, 1, 2)]


@dataclass(frozen=True)
class Seeded:
    """An array that is too large to write out, and which the runner computes likewise.

    Its elements are whole numbers from -8 to 7, or from 0 to 15 if unsigned, so sums and
    products of them are exact in any order.
    """

    dtype: DType
    shape: tuple[int, ...]
    seed: int = 0

    def array(self) -> Array:
        counter = np.arange(math.prod(self.shape), dtype=np.uint64) + 1 + (self.seed << 32)
        mixed = counter * np.uint64(0x9E3779B97F4A7C15)
        digit = (((mixed ^ (mixed >> 32)) * np.uint64(0xD6E8FEB86659FD93)) >> 60).astype(np.int64)
        value = digit % 2 if self.dtype == BOOL else digit if self.dtype in UNSIGNED else digit - 8
        return np.asarray(value.astype(self.dtype).reshape(self.shape))


def small(dtype: DType, *shape: int, seed: int = 0) -> Array:
    """Small whole numbers in no order."""
    return Seeded(dtype, shape, seed).array()


def noise(dtype: DType, *shape: int, seed: int = 0) -> Array:
    """Numbers from -2 to 2 with two decimals, which a complex dtype has in both parts."""
    parts = np.random.default_rng(seed).integers(-200, 200, (*shape, 2)) / 100
    values = parts[..., 0] + 1j * parts[..., 1] if dtype in COMPLEX else parts[..., 0]
    return np.asarray(values).astype(dtype)


def counting(dtype: DType, *shape: int) -> Array:
    """0, 1, 2 and so on, which shows where each element went."""
    return np.arange(math.prod(shape)).astype(dtype).reshape(shape)


def of(dtype: DType, values: Any) -> Array:
    return np.array(values, dtype=dtype)


def edges(dtype: DType) -> Array:
    """The values at which arithmetic goes wrong, and a few ordinary ones."""
    if dtype == BOOL:
        return of(dtype, [False, True])
    if dtype in FLOATS:
        # The bit patterns next to those of zero and of infinity.
        bits = of(dtype, [0, INF]).view(f"i{dtype.itemsize}")
        tiny, huge = (bits + of(bits.dtype, [1, -1])).view(dtype)
        return of(dtype, [NAN, -INF, -2.5, -1, -0.0, 0, tiny, 0.1, 1, 3, huge, INF])
    limits = np.iinfo(dtype)
    negative = [limits.min, -7, -1] if dtype in SIGNED else []
    return of(dtype, [*negative, 0, 1, 2, 7, limits.max - 1, limits.max])


def ends(dtype: DType) -> Array:
    """Three values, at least one of which a narrower dtype would spoil."""
    if dtype in FLOATS:
        return of(dtype, [-2.5, 0.1, edges(dtype)[-2]])
    return of(dtype, [edges(dtype)[0], 1, edges(dtype)[-1]])


def grid(a: Array, b: Array) -> tuple[Array, Array]:
    """A column and a row, which broadcast to every pair of elements."""
    return a[:, None], b


# Pairs of shapes that broadcast, then two that do not.
BROADCASTS: list[tuple[tuple[int, ...], tuple[int, ...]]] = [
    ((), ()),
    ((), (3,)),
    ((2, 3), (2, 3)),
    ((2, 1, 3), (4, 1)),
    ((0,), ()),
    ((2, 0), (2, 1)),
    ((2, 3), (2,)),
    ((0,), (2,)),
]


class _Indexer:
    def __getitem__(self, index: Any) -> tuple[Any, ...]:
        return index if isinstance(index, tuple) else (index,)


# `at[1:, ::-1]` is that index as a value.
at = _Indexer()
