"""Products and factorizations of complex matrices, and eigenvalues of any square one."""

from itertools import product
from typing import Any

import numpy as np
from reference import Case, Cases, Failure, Op
from samples import COMPLEX, COMPLEX64, COMPLEX128, FLOAT32, FLOAT64, INT32, NAN, Array, noise, of

la = np.linalg


def close(case: Case) -> Case:
    """A factorization loses digits to the condition of its matrix."""
    return case.near(50 * (case.rounded().slack or 0))


def phases(vectors: Array) -> Any:
    """Those of the first greatest element in each column."""
    sizes = abs(vectors)
    first = np.argmax(sizes >= sizes.max(-2, keepdims=True) * (1 - 1e-6), -2, keepdims=True)
    return np.sign(np.take_along_axis(vectors, first, -2))


def eigh(x: Array, uplo: Any = "L") -> Any:
    values, vectors = la.eigh(x, uplo)
    return values, vectors / phases(vectors)


def eig(x: Array) -> Any:
    values, vectors = (part.astype(np.result_type(x, COMPLEX64)) for part in la.eig(x))
    order = np.argsort(values, -1)
    vectors = np.take_along_axis(vectors, order[..., None, :], -1)
    return np.sort(values, -1), vectors / phases(vectors) if x.size else vectors


def svd(x: Array, full: bool) -> Any:
    u, s, vh = la.svd(x, full)
    return u / phases(u), s, vh * phases(u).mT


def qr(x: Array, mode: str = "reduced") -> Any:
    q, r = la.qr(x)
    signs = np.sign(la.diagonal(r))[..., None]
    return [r * signs] if mode == "r" else [q * signs.mT, r * signs]


def lstsq(x: Array, b: Array) -> Any:
    solution, _, rank, values = la.lstsq(x, b)
    residuals = (abs(x @ solution - b) ** 2).sum(0).reshape(-1)
    return solution, residuals, np.asarray(rank, INT32), values


def products() -> Cases:
    matmul = Op("matmul", np.matmul)
    shapes = [
        ((2, 3), (3, 5)),
        ((5, 3), (3, 2)),
        ((3,), (2, 3, 2)),
        ((2, 1, 2, 3), (3,)),
        ((3,), (3,)),
    ]
    kinds = [(COMPLEX64, COMPLEX64), (COMPLEX64, FLOAT64), (FLOAT32, COMPLEX128)]
    for (a, b), (left, right) in product([*shapes, ((2, 0), (0, 3)), ((0, 2), (2, 2))], kinds):
        yield matmul(noise(left, *a), noise(right, *b, seed=1)).rounded()
    z, w = noise(COMPLEX128, 3, 3), noise(COMPLEX64, 3, 3, seed=1)
    for function in (np.tensordot, np.vecdot, np.outer, np.kron, np.cross):
        yield Op(function.__name__, function)(z, w).rounded()
    yield Op("tensordot_axes", lambda a, b, *axes: np.tensordot(a, b, axes))(
        z, w, [0], [1]
    ).rounded()
    yield Op("einsum", lambda text, arrays: np.einsum(text, *arrays))(
        "ij,jk,k->i", [z, w, z[0]]
    ).rounded()
    yield Op("linear", lambda x, weight, bias: x @ weight.T + bias)(z, w, z[0]).rounded()
    yield from (
        Op(f.__name__, f)(z).rounded() for f in (np.trace, la.norm, la.matrix_norm, la.matrix_rank)
    )
    yield Op("nuclear_norm", lambda x: la.matrix_norm(x, ord="nuc"))(z).rounded()
    yield from (close(Op("matrix_power", la.matrix_power)(z, n)) for n in (0, 3, -2))


def factorizations() -> Cases:
    for dtype, shape in product(COMPLEX, [(1, 1), (2, 3, 3)]):
        x = noise(dtype, *shape)
        for function in (la.inv, la.det, la.slogdet, la.eigvalsh, eigh, eig):
            yield close(Op(function.__name__, function)(x))
        yield close(Op("eigh", eigh)(x, "U"))
        yield close(Op("eigvals", lambda x: eig(x)[0])(x))
        cholesky = Op("cholesky", lambda x, upper: la.cholesky(x, upper=upper))
        yield from (
            close(cholesky(x @ x.conj().mT + np.eye(shape[-1], dtype=dtype), upper))
            for upper in (False, True)
        )
        for b in (noise(dtype, shape[-1]), noise(FLOAT64, *shape, seed=1)):
            yield close(Op("solve", la.solve)(x, b))
    yield close(Op("solve", la.solve)(noise(FLOAT64, 3, 3), noise(COMPLEX128, 3)))
    for shape in [(2, 4, 3), (2, 4), (3, 3)]:
        x = noise(COMPLEX128, *shape)
        yield from (close(Op(f.__name__, f)(x)) for f in (la.svdvals, la.pinv, qr))
        yield from (close(Op("qr", qr)(x, "r")), close(Op("svd", svd)(x, shape == (3, 3))))
    yield close(Op("lstsq", lstsq)(noise(COMPLEX128, 5, 3), noise(COMPLEX128, 5, 2, seed=1)))
    empty, flat = noise(COMPLEX64, 0, 0), of(COMPLEX128, [[1, 1j], [1j, -1]])
    yield from (Op(f.__name__, f)(x).rounded() for f in (la.det, la.slogdet) for x in (empty, flat))
    yield Op("inv", la.inv)(flat).instead(Failure("Argument", "singular"))
    yield Op("cholesky", la.cholesky)(flat).instead(Failure("Argument", "order 2"))


def cases() -> Cases:
    yield from products()
    yield from factorizations()
    rotation, stretch = of(FLOAT64, [[0, -1], [1, 0]]), of(FLOAT64, [[2, 1], [0, 3]])
    matrices = [
        rotation,
        stretch,
        stretch * 1e200,
        noise(FLOAT64, 2, 4, 4),
        noise(FLOAT64, 7, 7, seed=2),
    ]
    for x in [*matrices, noise(FLOAT32, 3, 3), noise(FLOAT32, 0, 0)]:
        yield from (close(Op("eig", eig)(x)), close(Op("eigvals", lambda x: eig(x)[0])(x)))
    yield Op("eig", eig)(noise(FLOAT64, 2, 3))
    yield Op("eig", eig, invalid="Argument")(stretch * NAN)
