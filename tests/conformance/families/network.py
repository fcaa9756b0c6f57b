"""Operations of neural networks, against PyTorch."""

from collections.abc import Callable
from functools import reduce
from typing import Any

import mpmath
import numpy as np
import torch
from reference import Case, Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    FLOATS,
    INF,
    INT8,
    INT32,
    INT64,
    INTEGERS,
    NAN,
    SHAPES,
    Array,
    DType,
    Seeded,
    edges,
    of,
    small,
)
from torch.nn import functional

from families.maths import hard_arguments


def layer(function: Callable[..., Any], operands: int = 3) -> Callable[..., Array]:
    """As `in_float64`, where the arrays among the first `operands` decide the dtype together."""

    def tensor(x: Any) -> Any:
        return torch.from_numpy(x.astype(FLOAT64)) if isinstance(x, np.ndarray) else x

    def reference(*args: Any, **named: Any) -> Array:
        dtypes = [x.dtype for x in args[:operands] if isinstance(x, np.ndarray)]
        try:
            exact = function(*map(tensor, args[:operands]), *args[operands:], **named)
        except RuntimeError as error:
            raise ValueError from error
        dtype = np.exp(np.zeros((), reduce(np.promote_types, dtypes))).dtype
        return np.asarray(exact.numpy()).astype(dtype)

    return reference


def rounded(case: Case) -> Case:
    """Allows the rounding error of a sum whose terms may cancel."""
    if isinstance(case.want, Failure):
        return case
    return case.within(1).near(1e-14 if case.want.dtype == FLOAT64 else 2e-6)


def fractions(dtype: DType, *shape: int, seed: int = 0) -> Array:
    return np.asarray(small(FLOAT64, *shape, seed=seed) / 4).astype(dtype)


def by_formula(formula: Callable[[Any], Any]) -> Callable[[Array], Array]:
    """For an activation that tends to -0.0 and to x, where PyTorch's tail loses its digits."""

    def one(x: float) -> float:
        if not 0 < abs(x) < 1000:
            return -0.0 if x < 0 else x
        with mpmath.workdps(40):
            return float(np.copysign(float(x * formula(mpmath.mpf(x))), x))

    def reference(x: Array) -> Array:
        return np.asarray(
            np.vectorize(one, otypes=[FLOAT64])(x.astype(FLOAT64)).astype(np.exp(x).dtype)
        )

    return reference


def attend(
    q: Any, k: Any, v: Any, mask: Array | None = None, causal: bool = False, scale: Any = None
) -> Any:
    given = None
    if mask is not None:
        if mask.dtype in INTEGERS:
            raise TypeError
        added = np.where(mask, 0, -INF) if mask.dtype == BOOL else mask.astype(FLOAT64)
        if causal:
            added, causal = added + np.triu(np.full((q.shape[-2], k.shape[-2]), -INF), 1), False
        given = torch.from_numpy(np.atleast_2d(added))
    return functional.scaled_dot_product_attention(q, k, v, given, is_causal=causal, scale=scale)


def entropy(logits: Any, labels: Array, reduction: str = "mean", ignore_index: int = -100) -> Any:
    if labels.dtype not in INTEGERS:
        raise TypeError
    target = torch.from_numpy(labels.astype(INT64))
    return functional.cross_entropy(logits, target, reduction=reduction, ignore_index=ignore_index)


def standardized(x: Any, weight: Any = None, bias: Any = None, eps: float = 1e-5) -> Any:
    return functional.layer_norm(x, x.shape[-1:], weight, bias, eps)


def rms_scaled(x: Any, weight: Any = None, bias: Any = None, eps: float | None = None) -> Any:
    scaled = functional.rms_norm(x, x.shape[-1:], weight, eps)
    return scaled if bias is None else scaled + bias


def in_float64(function: Callable[..., Any]) -> Callable[..., Array]:
    """PyTorch's values at its best precision, in the dtype that NumPy gives `exp`."""

    def reference(x: Array, *args: Any) -> Array:
        exact = function(torch.from_numpy(x.astype(FLOAT64)), *args)
        return np.asarray(exact.numpy()).astype(np.exp(x).dtype)

    return reference


def rectified(x: Array) -> Array:
    if x.dtype not in FLOATS:
        return np.asarray(np.maximum(x, np.zeros_like(x)))
    return in_float64(torch.relu)(x)


sigmoid, relu = Op("sigmoid", in_float64(torch.sigmoid)), Op("relu", rectified)
softmax = Op("softmax", in_float64(lambda x, axis=-1: torch.softmax(x, axis)))
log_softmax = Op("log_softmax", in_float64(lambda x, axis=-1: torch.log_softmax(x, axis)))
erf, silu = Op("erf", in_float64(torch.erf)), Op("silu", in_float64(functional.silu))
gelu = Op("gelu", layer(lambda x, how="none": functional.gelu(x, approximate=how)), "Argument")
layer_norm, rms_norm = Op("layer_norm", layer(standardized)), Op("rms_norm", layer(rms_scaled))
attention = Op("scaled_dot_product_attention", layer(attend))
cross_entropy = Op("cross_entropy", layer(entropy, operands=1))


def cases() -> Cases:
    yield from activations()
    yield from softmaxes()
    yield from map(rounded, [*log_softmaxes(), *normalizations(), *attentions(), *losses()])


def activations() -> Cases:
    for op in (sigmoid, relu):
        yield from (op(edges(dtype)) for dtype in DTYPES)
        yield from (op(small(FLOAT32, *shape)) for shape in SHAPES)
    for x in map(hard_arguments, FLOATS):
        # PyTorch gives 0 once exp(-x) overflows, where the answer is still exp(x).
        yield sigmoid(x[x > -700])
    yield sigmoid(of(FLOAT64, -720)).instead(np.asarray(np.exp(-720.0)))

    exact_silu = Op("silu", by_formula(lambda x: 1 / (1 + mpmath.exp(-x))))
    for op in (erf, exact_silu, Op("gelu", by_formula(mpmath.ncdf))):
        yield from (op(edges(dtype)) for dtype in DTYPES)
        yield from (op(hard_arguments(dtype)) for dtype in FLOATS)
        yield op(of(FLOAT64, [-38.4, -38, -37.6, -37.1, -30.3, -13.2]))
    for x in [fractions(FLOAT32, *shape) for shape in SHAPES] + [fractions(FLOAT64, 40)]:
        yield from map(rounded, (erf(x), silu(x), gelu(x), gelu(x, "tanh")))
    for dtype in FLOATS:
        yield rounded(gelu(small(dtype, 20), "tanh"))
        limits = of(dtype, [NAN, -0.0, -0.0, -0.0, 0, 1000, INF])
        yield gelu(of(dtype, [NAN, -INF, -1000, -0.0, 0, 1000, INF]), "tanh").instead(limits)
    yield gelu(small(FLOAT32, 2), "fast")


def softmaxes() -> Cases:
    for dtype in DTYPES:
        yield softmax(small(dtype, 2, 5)).within(4)
    for dtype in FLOATS:
        rows = [[1000, 1001, 1002], [-1000, -1001, 0], [-INF, 0, 1], [-INF] * 3, [INF, 0, 1]]
        yield softmax(of(dtype, [*rows, [0, NAN, 1]])).within(4)
        yield from (softmax(small(dtype, 2, 3, 4), axis).within(4) for axis in (0, 1, -3))
    yield from (softmax(small(FLOAT32, *shape), 0).within(4) for shape in SHAPES)
    yield softmax(small(FLOAT32, 2, 0))
    yield softmax(small(FLOAT32, 2), 1).instead(Failure("Shape"))


def log_softmaxes() -> Cases:
    yield from (log_softmax(small(dtype, 2, 5)) for dtype in DTYPES)
    rows = [[1000, 1001, 1002], [-1000, -1001, 0], [-INF, 0, 1], [-INF] * 3, [INF, 0, 1]]
    yield from (log_softmax(of(dtype, row)) for dtype in FLOATS for row in [*rows, [0, NAN, 1]])
    yield from (log_softmax(small(FLOAT32, 2, 3, 4), axis) for axis in (0, 1, -3))
    yield from (log_softmax(small(FLOAT32, *shape), 0) for shape in SHAPES)
    yield log_softmax(of(FLOAT32, [1e30, 1e30]))
    yield log_softmax(small(FLOAT32, 2), 1).instead(Failure("Shape"))


def normalizations() -> Cases:
    x, weight, bias = small(FLOAT32, 2, 3, 5), fractions(FLOAT32, 5), fractions(FLOAT32, 5, seed=1)
    for op in (layer_norm, rms_norm):
        yield from (op(small(dtype, 2, 5)) for dtype in DTYPES)
        yield from (op(x, w, b) for w in (None, weight) for b in (None, bias))
        yield from (op(x, weight, bias, eps) for eps in (0.0, 2.0))
        yield from (op(small(FLOAT32, *shape)) for shape in [*SHAPES[1:], (2, 0), (2, 70)])
        yield op(x.astype(FLOAT16), weight, bias.astype(FLOAT64))
        yield op(of(FLOAT32, [[NAN, 1], [INF, 1], [0, 0], [3, 3]]))
        yield op(of(FLOAT16, [60000, -60000, 30000]))
        yield op(x, weight[:4]).instead(Failure("Shape", "weight"))
        yield op(x, weight, x).instead(Failure("Shape", "bias"))
        yield op(of(FLOAT32, 1)).instead(Failure("Shape"))
        yield from (op(x, eps=eps).instead(Failure("Argument")) for eps in (-1.0, NAN))
    yield layer_norm(small(FLOAT32, 2, 37) + 3_000_000)
    tiny = x / 10_000
    yield rms_norm(tiny).instead(rms_norm(tiny, eps=2.0**-23).want)
    yield rms_norm(tiny.astype(FLOAT64) / 10_000)


def attentions() -> Cases:
    def operands(dtype: DType, *shapes: tuple[int, ...]) -> list[Array]:
        return [fractions(dtype, *shape, seed=n) for n, shape in enumerate(shapes)]

    shapes = (2, 3, 4), (2, 5, 4), (2, 5, 2)
    for dtype in [*FLOATS, INT8, INT32]:
        yield from (attention(*operands(dtype, *shapes), causal=flag) for flag in (False, True))
    q, k, v = operands(FLOAT32, *shapes)
    yield attention(q.astype(FLOAT16), k, v.astype(FLOAT64))
    yield from (attention(q, k, v, scale=scale) for scale in (0.0, -0.5, 1024.0))
    yield attention(k, q, q, causal=True)
    for shape in [(), (5,), (3, 1), (3, 5), (2, 1, 5), (2, 3, 5)]:
        keep = small(BOOL, *shape, seed=3)
        added = np.where(keep, fractions(FLOAT32, *shape), -INF)
        for mask in (keep, added.astype(FLOAT32), added.astype(FLOAT16)):
            yield from (attention(q, k, v, mask, causal) for causal in (False, True))
    yield attention(q, k, v, of(FLOAT32, [[0], [NAN], [INF]]))
    spoiled, keep = k.copy(), of(BOOL, [1, 0, 1, 1, 1])
    spoiled[:, 1] = NAN
    yield attention(q, spoiled, v, keep).instead(attention(q, k, v, keep).want)
    for others in [
        ((3, 4), (5, 4), (5, 2)),
        ((2, 2, 3, 4), (2, 1, 5, 4), (5, 1)),
        ((1, 1), (1, 1), (1, 1)),
        ((0, 3, 4), (0, 5, 4), (0, 5, 2)),
        ((0, 4), (5, 4), (5, 2)),
        ((3, 4), (0, 4), (0, 2)),
        ((3, 4), (5, 4), (5, 0)),
        ((3, 0), (5, 0), (5, 2)),
        ((4,), (5, 4), (5, 2)),
        ((3, 4), (5, 3), (5, 2)),
        ((3, 4), (5, 4), (4, 2)),
        ((2, 3, 4), (3, 5, 4), (5, 2)),
    ]:
        yield attention(*operands(FLOAT32, *others))
    large = [Seeded(FLOAT32, (rows, 2), seed) for seed, rows in enumerate((140, 1100, 1100))]
    yield attention(*large, Seeded(BOOL, (140, 1100)), scale=0.125)
    yield attention(*large, causal=True, scale=0.125)
    yield attention(q, k, v, small(BOOL, 4)).instead(Failure("Shape", "mask"))
    yield attention(q, k, v, small(INT32, 5))


def losses() -> Cases:
    logits, labels = small(FLOAT32, 3, 4), of(INT64, [3, 0, 1])
    yield from (cross_entropy(small(dtype, 3, 4), labels) for dtype in DTYPES)
    yield from (cross_entropy(logits, labels.astype(dtype)) for dtype in DTYPES)
    for reduction in ("mean", "sum", "none"):
        yield cross_entropy(logits, labels, reduction)
        yield cross_entropy(logits[0], of(INT8, 2), reduction)
        yield cross_entropy(logits[:0], labels[:0], reduction)
        yield cross_entropy(small(FLOAT64, 2, 4, 3), of(INT32, [[0, 1, 2], [3, 3, 0]]), reduction)
        yield cross_entropy(logits, of(INT64, [1, -100, 2]), reduction)
        yield cross_entropy(logits, of(INT64, [1, 1, 1]), reduction, 1)
    for row in ([1e30, -1e30], [-1e30, -1e30], [0, -INF], [-INF, 0], [INF, 0], [NAN, 0]):
        yield cross_entropy(of(FLOAT32, [row]), of(INT64, [1]))
    for label in (4, -1, -(2**63)):
        bad = of(INT64, [0, label, 1])
        yield cross_entropy(logits, bad).instead(Failure("Index", f"label {label} "))
    yield cross_entropy(logits[:, :0], labels).instead(Failure("Index"))
    yield cross_entropy(logits, labels[:2])
    yield cross_entropy(of(FLOAT32, 1), of(INT64, 0)).instead(Failure("Shape"))
    yield cross_entropy(logits, labels, "average").instead(Failure("Argument", "average"))
