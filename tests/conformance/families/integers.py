"""Integer products, blocks of codes and tree ensembles, against their formulas."""

from typing import Any

import numpy as np
from reference import Case, Cases, Failure, Op
from samples import FLOAT32, FLOAT64, INT8, INT32, INT64, NAN, UINT8, Array, DType, noise


def codes(dtype: DType, *shape: int) -> Array:
    return np.random.default_rng(len(shape)).integers(0, 256, shape).astype(dtype)


def centred(x: Array, zero: Array | None) -> Array:
    return np.asarray(x.astype(INT64) - (0 if zero is None else zero))


def product(x: Array, other: Array, zero_point: Any = None, other_zero_point: Any = None) -> Array:
    return np.asarray(centred(x, zero_point) @ centred(other, other_zero_point)).astype(INT32)


def convolved(
    x: Array,
    weight: Array,
    zero_point: Any = None,
    weight_zero_point: Any = None,
    stride: int = 1,
    padding: int = 0,
) -> Array:
    zeros = None if weight_zero_point is None else weight_zero_point.reshape(-1, 1, 1, 1)
    padded = np.pad(centred(x, zero_point), [(0, 0)] * 2 + [(padding, padding)] * 2)
    windows = np.lib.stride_tricks.sliding_window_view(padded, weight.shape[2:], (2, 3))
    sums = np.einsum("ncyxij,fcij->nfyx", windows[:, :, ::stride, ::stride], centred(weight, zeros))
    return np.asarray(sums).astype(INT32)


def by_blocks(
    x: Array, codes: Array, scales: Array, zero_points: Any = None, bits: int = 4
) -> Array:
    each = (codes[..., None] >> np.arange(0, 8, bits) & (1 << bits) - 1).reshape(
        *codes.shape[:2], -1
    )
    zeros = 1 << bits - 1 if zero_points is None else zero_points[..., None]
    weight = ((each - zeros) * scales[..., None].astype(FLOAT64)).reshape(len(codes), -1)
    return np.asarray(x @ weight[:, : x.shape[-1]].T).astype(x.dtype)


def descend(
    x: Array,
    nodes: Array,
    thresholds: Array,
    leaves: Array,
    trees: Array,
    outputs: int,
    aggregate: str = "sum",
) -> Array:
    def leaf(row: Array, at: int) -> Any:
        while at >= 0:
            value = row[nodes[at, 0]]
            at = nodes[at, 3 if np.isnan(value) else 2 if value > thresholds[at] else 1]
        return leaves[-1 - at, 0]

    join = getattr(np, aggregate)
    rows = [
        [join([leaf(row, start) for start, own in trees if own == n]) for n in range(outputs)]
        for row in x
    ]
    return np.array(rows, x.dtype)


def products() -> Cases:
    matmul, conv = Op("matmul_integer", product), Op("conv2d_integer", convolved)
    for left, right in [(UINT8, INT8), (INT8, UINT8), (UINT8, UINT8), (INT8, INT8)]:
        x, other = codes(left, 7, 13), codes(right, 13, 19)
        yield matmul(x, other)
        yield matmul(x, other, codes(left), codes(right, 19))
        images, weight = codes(left, 2, 3, 5, 6), codes(right, 5, 3, 3, 2)
        yield conv(images, weight, codes(left), codes(right), 2, 1)
        yield conv(images, weight, codes(left), codes(right, 5))
    yield matmul(codes(UINT8, 2, 3, 4), codes(INT8, 2, 4, 2), codes(UINT8, 3, 1))
    yield conv(codes(UINT8, 1, 2, 4, 4), codes(INT8, 1, 2, 2, 2))
    yield Case(
        "matmul_integer", (codes(INT32, 2, 2), codes(INT8, 2, 2)), {}, Failure("DType", "int8")
    )


def blocks() -> Cases:
    linear = Op("block_linear", by_blocks)
    for bits in (2, 4, 8):
        weights, scales = codes(UINT8, 18, 3, 2 * bits), noise(FLOAT32, 18, 3)
        yield linear(noise(FLOAT32, 5, 48), weights, scales, bits=bits).near(3e-6)
        yield linear(noise(FLOAT32, 41), weights, scales, scales * 2, bits).near(3e-6)
    yield linear(noise(FLOAT64, 2, 8), codes(UINT8, 3, 2, 2), noise(FLOAT64, 3, 2)).near(1e-14)
    yield Case(
        "block_linear", (noise(FLOAT32, 5), weights, scales), {}, Failure("Shape", "do not suit")
    )


def forests() -> Cases:
    ensemble = Op("tree_ensemble", descend)
    nodes = np.array([[0, 1, -1, 1], [1, -2, -3, -3], [2, -4, -1, -4]], INT32)
    trees = np.array([[0, 0], [2, 1], [1, 0], [-2, 1]], INT32)
    for dtype in (FLOAT32, FLOAT64):
        x = np.array([0, 0, 0, 1, 1, 1, 0.25, -1, 3, NAN, NAN, NAN], dtype).reshape(4, 3)
        tables = (
            nodes,
            np.array([0.5, -0.5, 2], dtype),
            np.array([1, 2, 4, 8], dtype).reshape(4, 1),
            trees,
        )
        yield from (ensemble(x, *tables, 2, aggregate) for aggregate in ("sum", "min", "max"))
    yield Case("tree_ensemble", (x, *tables, 2, "mode"), {}, Failure("Argument", "aggregate"))


def cases() -> Cases:
    yield from products()
    yield from blocks()
    yield from forests()
