"""Factorizations and solvers."""

from collections.abc import Callable
from itertools import product
from typing import Any

import numpy as np
from reference import Case, Cases, Failure, Op
from samples import (
    BFLOAT16,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    NAN,
    Array,
    DType,
    of,
    small,
)


def op(name: str, reference: Callable[..., Any]) -> Callable[..., Case]:
    """NumPy refuses the 16-bit floats, so they go through float64 as the other dtypes do."""

    def call(*args: Any, **named: Any) -> Case:
        dtype = args[0].dtype
        if dtype not in (FLOAT16, BFLOAT16):
            return Op(name, reference)(*args, **named).near(1e-12).within(1)

        def rounded(*arrays: Array) -> Any:
            answer = reference(*(x.astype(FLOAT64) for x in arrays))
            if not isinstance(answer, list | tuple):
                return np.asarray(answer).astype(dtype)
            return [x.astype(dtype) if x.dtype == FLOAT64 else x for x in answer]

        return Op(name, rounded)(*args).near(1e-12).within(1)

    return call


def signs(columns: Array) -> Array:
    """The row that makes the first greatest element of each column positive."""
    if columns.size == 0:
        return np.ones((*columns.shape[:-2], 1, columns.shape[-1]), columns.dtype)
    sizes = np.abs(columns)
    first = np.argmax(sizes >= sizes.max(-2, keepdims=True) * (1 - 1e-8), -2, keepdims=True)
    return np.asarray(np.sign(np.take_along_axis(columns, first, -2)))


def oriented_svd(x: Array, full_matrices: bool = True) -> list[Array]:
    u, s, vt = np.linalg.svd(x, full_matrices)
    left, right, k = signs(u), signs(vt.mT), s.shape[-1]
    right[..., :k] = left[..., :k]
    return [u * left, s, vt * right.mT]


def oriented_eigh(x: Array, uplo: Any = "L") -> list[Array]:
    values, vectors = np.linalg.eigh(x, uplo)
    return [values, vectors * signs(vectors)]


def listed_qr(x: Array, mode: Any = "reduced") -> list[Array]:
    answer: Any = np.linalg.qr(x, mode)
    return [answer] if mode == "r" else list(answer)


def fitted(x: Array, b: Array, rcond: float | None = None) -> list[Array]:
    """NumPy takes no batch, and leaves the residuals out unless x is tall and of full rank."""
    if x.ndim == 3:
        fits = [fitted(matrix, b, rcond) for matrix in x]
        return [np.stack(parts) for parts in zip(*fits, strict=True)]
    solution, _, rank, values = np.linalg.lstsq(x, b, rcond)
    rest = x.astype(FLOAT64) @ np.linalg.lstsq(x.astype(FLOAT64), b, rcond)[0] - b
    residuals = np.atleast_1d((rest**2).sum(0)).astype(solution.dtype)
    return [solution, residuals, np.asarray(rank, np.int32), values]


solve = op("solve", np.linalg.solve)
inv = op("inv", np.linalg.inv)
det = op("det", np.linalg.det)
slogdet = op("slogdet", np.linalg.slogdet)
cholesky = op("cholesky", np.linalg.cholesky)
qr = op("qr", listed_qr)
svd = op("svd", oriented_svd)
svdvals = op("svdvals", np.linalg.svdvals)
eigh = op("eigh", oriented_eigh)
eigvalsh = op("eigvalsh", lambda x, uplo="L": np.linalg.eigvalsh(x, uplo))
lstsq = op("lstsq", fitted)
pinv = op("pinv", np.linalg.pinv)

SQUARE = [(), (3,), (2, 3), (0, 0), (1, 1), (2, 2), (5, 5), (2, 1, 3, 3), (0, 2, 2), (2, 0, 0)]
OBLONG = [(), (3,), (0, 2), (2, 0), (0, 2, 3), (1, 1), (1, 2), (2, 1), (3, 3), (2, 4, 3), (2, 3, 4)]
# With more than one vector beyond min(m, n), those are any basis of their space.
SLENDER = [(7, 2), (2, 7)]


def general(*shape: int, dtype: DType = FLOAT64) -> Array:
    return small(dtype, *shape, seed=3)


def definite(*shape: int) -> Array:
    """Positive definite by either triangle, though not symmetric."""
    x = general(*shape)
    return np.asarray(x + 40 * np.eye(shape[-2], shape[-1])) if len(shape) > 1 else x


def refused(case: Case, says: str) -> Case:
    return case.instead(Failure("Argument", says))


def shapes() -> Cases:
    for shape in SQUARE:
        yield from (f(general(*shape)) for f in (inv, det, slogdet))
        yield from (cholesky(definite(*shape), upper=upper) for upper in (False, True))
        yield from (f(general(*shape), uplo) for f, uplo in product((eigh, eigvalsh), "LU"))
    for shape in OBLONG + SLENDER:
        x = general(*shape)
        yield from (qr(x, mode) for mode in ("reduced", "complete", "r"))
        yield from (svd(x, False), svdvals(x), pinv(x))
    yield from (svd(general(*shape)) for shape in OBLONG)
    sides = [(), (2,), (3,), (3, 0), (3, 2), (2, 3), (2, 3, 1), (3, 1, 3, 2), (3, 3, 1)]
    for a, b in product([(3,), (3, 3), (3, 2), (2, 3, 3)], sides):
        yield solve(general(*a), small(FLOAT64, *b))
    yield solve(general(0, 0), general(0))
    for a, b in product([(5, 2), (5, 3), (2, 5, 2), (5, 0)], [(5,), (5, 2), (4,), ()]):
        yield lstsq(general(*a), small(FLOAT64, *b))
    yield lstsq(general(0, 2), general(0, 3))


def dtypes() -> Cases:
    for dtype in DTYPES:
        x = of(dtype, [[3, 0], [0, 2]] if dtype.kind == "b" else [[5, 1], [2, 3]])
        yield from (f(x) for f in (inv, det, slogdet, cholesky, qr, svdvals, eigvalsh))
        # NumPy rounds the factors to float32 before it multiplies them.
        yield pinv(x).within(4)
        yield solve(x, of(dtype, [1, 2]))
    for dtype in (FLOAT32, BFLOAT16, INT8):
        x = general(3, 3, dtype=dtype)
        yield from (svd(x), eigh(x), lstsq(general(4, 2, dtype=dtype), small(dtype, 4)))
    for left, right in product((FLOAT32, FLOAT64, INT8), repeat=2):
        yield solve(general(2, 2, dtype=left), small(right, 2))


def deficient() -> Cases:
    singular = of(FLOAT64, [[1, 2], [2, 4]])
    stack = np.stack([np.eye(2), np.eye(2), singular, 0 * singular]).reshape(2, 2, 2, 2)
    for x, matrix in [(singular, "the matrix"), (stack, "matrix (1, 0) of the batch")]:
        yield refused(inv(x), f"{matrix} is singular")
        yield refused(solve(x, general(2)), f"{matrix} is singular")
        yield refused(
            cholesky(x), f"{matrix} is not positive definite: its leading minor of order 2"
        )
        yield from (det(x), slogdet(x), pinv(x), svdvals(x), eigvalsh(x))
    yield refused(cholesky(-np.eye(2)), "order 1")
    yield from (f(np.zeros((3, 3))) for f in (det, slogdet, qr, svdvals, eigvalsh, pinv))
    yield qr(of(FLOAT64, [[0, 1, 2], [0, 3, 4], [0, 5, 7]]))
    low = general(5, 2) @ small(FLOAT64, 2, 4)
    yield from (lstsq(x, small(FLOAT64, len(x), seed=1)) for x in (low, low.T, np.zeros((2, 3))))
    for rcond in (0.0, 0.6, 0.999):
        yield from (lstsq(general(5, 3), small(FLOAT64, 5), rcond), pinv(general(5, 3), rcond))
    yield lstsq(general(5, 3), small(FLOAT64, 5), -1.0)
    # Both elements of each vector are equally large.
    tied = of(FLOAT64, [[2, 1], [1, 2]])
    yield from (eigh(tied), svd(tied))


def extremes() -> Cases:
    for scale in (1e-300, 1e300):
        x = definite(3, 3) * scale
        yield from (f(x) for f in (inv, det, slogdet, cholesky, qr, svd, eigh, pinv))
    yield det(np.diag([1e200, 1e200, -1e-200, 1e-200]))
    yield det(of(FLOAT64, [[-0.0]]))
    for bad in (NAN, INF, -INF):
        x = np.stack([np.eye(2), of(FLOAT64, [[1, 0], [bad, 1]])])
        for name in ("cholesky", "svd", "svdvals", "eigh", "eigvalsh", "pinv"):
            yield refused(Case(name, (x,), {}, None), "matrix (1,) of the batch holds NaN")
        yield refused(Case("lstsq", (x[1], general(2)), {}, None), "the matrix holds NaN")
        # The other triangle is never read.
        yield from (cholesky(x, upper=True), eigvalsh(x, "U"))
        yield from (f(of(FLOAT64, [[bad]])) for f in (inv, det, qr))
    x = of(FLOAT64, [[NAN, 1], [1, 2]])
    yield from (det(x), solve(general(2, 2), x[0]))
    yield inv(x).instead(np.full((2, 2), NAN))
    yield solve(x, general(2)).instead(np.full(2, NAN))
    yield slogdet(x).instead([of(FLOAT64, NAN)] * 2)
    yield refused(qr(x, "economy"), "economy")
    yield refused(eigh(x, "lower"), "lower")
    yield from (refused(pinv(np.eye(2), rcond), "rcond") for rcond in (NAN, -1.0))


def cases() -> Cases:
    for group in (shapes, dtypes, deficient, extremes):
        yield from group()
