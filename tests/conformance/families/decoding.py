"""Quantised weights against the gguf package, and rotary embeddings and attention against formulas."""

from typing import Any

import gguf
import numpy as np
from reference import Case, Cases, Failure, Op
from samples import (
    BFLOAT16,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INT8,
    INT32,
    INT64,
    NAN,
    UINT8,
    Array,
    DType,
    Seeded,
    noise,
    of,
    small,
)

# Where each format has its float16 scales.
SCALES = {"Q8_0": [0], "Q4_0": [0], "Q4_1": [0, 2], "Q5_0": [0], "Q5_1": [0, 2]}
SCALES |= {"Q4_K": [0, 2], "Q5_K": [0, 2], "Q6_K": [208]}


def random_blocks(name: str, rows: int, blocks: int) -> Array:
    """Random bytes, but for scales that are finite."""
    _, size = gguf.GGML_QUANT_SIZES[gguf.GGMLQuantizationType[name]]
    rng = np.random.default_rng(rows)
    data = rng.integers(0, 256, (rows, blocks, size), dtype=np.uint8)
    for at in SCALES[name]:
        data[..., at : at + 2] = rng.normal(0, 0.01, (rows, blocks, 1)).astype(FLOAT16).view(UINT8)
    return data.reshape(rows, -1)


def widened(blocks: Array, name: str) -> Array:
    return np.asarray(gguf.quants.dequantize(blocks, gguf.GGMLQuantizationType[name]))


def product(x: Array, blocks: Array, name: str, bias: Array | None = None) -> Array:
    exact = x.astype(FLOAT64) @ widened(blocks, name).astype(FLOAT64).T
    return np.asarray(exact + (0 if bias is None else bias)).astype(np.exp(x.flat[:0]).dtype)


def whole_bytes(dtype: DType, *shape: int) -> Array:
    """Inputs that rounding to 8 bits leaves as they are, since each 32 include 127."""
    x = small(INT32, *shape) * 15
    x[..., ::32] = 127
    return np.asarray(x.astype(dtype))


def quantised() -> Cases:
    dequantize, linear = Op("dequantize", widened), Op("quantized_linear", product)
    for name in SCALES:
        count = 1 if name.endswith("K") else 3
        yield dequantize(random_blocks(name, 2, count), name)
        blocks = random_blocks(name, 17, count)
        width = widened(blocks, name).shape[1]
        yield linear(whole_bytes(FLOAT32, 5, width), blocks, name).near(3e-6)
    blocks = random_blocks("Q4_0", 3, 2)
    yield dequantize(blocks.reshape(3, 2, 18), "Q4_0")
    yield dequantize(blocks, "Q5_0").instead(Failure("Shape", "multiple of 22"))
    yield dequantize(blocks.view(INT8), "Q4_0").instead(Failure("DType", "uint8"))
    for dtype in [*FLOATS, INT32]:
        yield linear(whole_bytes(dtype, 64), blocks, "Q4_0").rounded()
    yield linear(whole_bytes(FLOAT32, 2, 2, 64), blocks, "Q4_0", noise(FLOAT32, 3)).rounded()
    yield linear(noise(FLOAT32, 3, 64), blocks, "Q4_0").near(0.02)
    yield linear(noise(FLOAT64, 3, 64), blocks, "Q4_0").rounded()
    yield linear(noise(FLOAT32, 0, 64), blocks, "Q4_0")
    yield linear(noise(FLOAT32, 2, 32), blocks, "Q4_0")

    # Weights that a format holds exactly have only one encoding. Property tests do the rest.
    quantize = Op(
        "quantize",
        lambda x, name: gguf.quants.quantize(x.astype(FLOAT32), gguf.GGMLQuantizationType[name]),
    )
    steps = np.tile(np.arange(-8, 8), (3, 4)) / 4
    yield from (quantize(steps.astype(dtype), "Q4_0") for dtype in FLOATS)
    yield quantize(steps, "Q4_1")
    for spoiler in (NAN, INF, 1e6):
        yield Case("quantize", (steps + spoiler, "Q8_0"), {}, Failure("Argument", "65504"))
    yield Case("quantize", (steps, "Q4_K"), {}, Failure("Shape", "multiple of 256"))
    yield Case("quantize", (steps, "Q3_K"), {}, Failure("Argument", "Q6_K"))


def rotated(
    x: Array,
    positions: Array,
    frequencies: Array | None = None,
    interleaved: bool = False,
    base: float = 1e4,
) -> Array:
    """Each pair is a complex number, and is multiplied by one of magnitude 1."""
    n = x.shape[-1] // 2 if frequencies is None else len(frequencies)
    speeds = base ** (-np.arange(n) / n) if frequencies is None else frequencies.astype(FLOAT64)
    sides = [slice(0, 2 * n, 2), slice(1, 2 * n, 2)] if interleaved else [slice(n), slice(n, 2 * n)]
    out = x.astype(FLOAT64)
    angles = np.broadcast_to(positions, x.shape[:-1])[..., None] * speeds
    turned = (out[..., sides[0]] + 1j * out[..., sides[1]]) * np.exp(1j * angles)
    out[..., sides[0]], out[..., sides[1]] = turned.real, turned.imag
    return np.asarray(out.astype(np.exp(x.flat[:0]).dtype))


def rotations() -> Cases:
    rotary, positions = Op("rotary", rotated), of(INT64, [0, 1, 7])
    for interleaved in (False, True):
        for dtype in [*FLOATS, INT32]:
            yield rotary(noise(dtype, 2, 3, 8), positions, interleaved=interleaved).rounded()
        x = noise(FLOAT32, 3, 2, 7)
        yield rotary(x, positions[:, None], of(FLOAT32, [1, 0.25]), interleaved).rounded()
        yield rotary(x[..., :2], of(FLOAT64, 2.5), interleaved=interleaved, base=100.0).rounded()
    yield rotary(noise(FLOAT32, 0, 4), of(INT64, 1))
    yield rotary(noise(FLOAT32, 2, 4), positions)
    yield Case("rotary", (noise(FLOAT32, 3, 5), positions), {}, Failure("Shape", "whole pairs"))
    yield Case(
        "rotary", (noise(FLOAT32, 3, 2), positions, positions), {}, Failure("Shape", "up to 1")
    )


def attended(
    query: Array,
    key: Array,
    value: Array,
    offset: Array | None = None,
    window: int = 0,
    scale: float | None = None,
) -> Array:
    dtype = key.dtype if query.dtype == key.dtype == value.dtype else FLOAT32
    (heads, queries, features), (groups, keys, _) = query.shape[-3:], key.shape[-3:]
    q, k, v = (x.astype(FLOAT64) for x in (query, key, value))
    k, v = (np.repeat(x, heads // groups, -3) for x in (k, v))
    first = np.asarray(keys - queries if offset is None else offset)[..., None, None, None]
    gaps = first + np.arange(queries)[:, None] - np.arange(keys)
    scores = q @ k.swapaxes(-1, -2) * (features**-0.5 if scale is None else scale)
    scores = np.where((gaps >= 0) & (gaps < (window or INF)), scores, -INF)
    weights = np.exp(scores - scores.max(-1, keepdims=True, initial=-1e300))
    return np.asarray(weights @ v / np.maximum(weights.sum(-1, keepdims=True), 1e-300)).astype(
        dtype
    )


def attentions() -> Cases:
    def operands(dtype: DType, *shapes: tuple[int, ...]) -> list[Any]:
        return [noise(dtype, *shape, seed=n) for n, shape in enumerate(shapes)]

    attention = Op("causal_attention", attended)
    for queries in (1, 3, 9):
        shapes = (2, 4, queries, 3), (2, 2, 11, 3), (2, 2, 11, 2)
        yield from (attention(*operands(dtype, *shapes)).rounded() for dtype in FLOATS)
        for dtype in (FLOAT32, FLOAT64):
            q, k, v = operands(dtype, *shapes)
            yield attention(q, k, v, of(INT32, [0, 2]), 2, -0.5).rounded()
            yield attention(q[0], k, v[:1], of(INT64, -2)).rounded()
            yield attention(q, k, v, of(INT64, [10, 40]), 4).rounded()
        q, k, v = operands(FLOAT32, *shapes)
        yield attention(q, k.astype(FLOAT16), v.astype(BFLOAT16)).rounded()
        # The spare room of a cache may hold anything.
        clean = attention(q, k, v, of(INT64, 0)).want
        k[..., queries:, :], v[..., queries:, :] = NAN, INF
        yield attention(q, k, v, of(INT64, 0)).instead(clean).rounded()
    # Nor does a later token reach an earlier one.
    clean = attention(q, k[..., :9, :], v[..., :9, :]).want
    v[..., 8, :] = clean[..., 8, :] = NAN
    yield attention(q, k[..., :9, :], v[..., :9, :]).instead(clean).rounded()
    for queries, window in ((1, 0), (2, 300), (20, 0), (20, 70)):
        sizes = [(FLOAT32, (3, queries, 40)), (FLOAT16, (1, 400, 40)), (FLOAT16, (1, 400, 5))]
        large = [Seeded(dtype, shape, seed) for seed, (dtype, shape) in enumerate(sizes)]
        yield attention(*large, window=window, scale=1 / 64).rounded()
    for others in [((2, 0, 3), (1, 4, 3), (1, 4, 2)), ((2, 1, 3), (1, 0, 3), (1, 0, 2))]:
        yield attention(*operands(FLOAT32, *others))
    q, k, v = operands(FLOAT32, (3, 1, 2), (2, 4, 2), (2, 4, 2))
    yield Case("causal_attention", (q, k, v), {}, Failure("Shape", "3 heads cannot be divided"))
    yield Case("causal_attention", (k, k, v, of(FLOAT32, 0)), {}, Failure("DType", "offset"))
    yield Case("causal_attention", (k, k, v), {"window": -1}, Failure("Argument", "window"))


def cases() -> Cases:
    yield from quantised()
    yield from rotations()
    yield from attentions()
