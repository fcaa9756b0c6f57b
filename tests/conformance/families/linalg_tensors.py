"""Contractions, diagonals and norms."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BFLOAT16,
    BOOL,
    DTYPES,
    FLOAT16,
    FLOAT32,
    FLOAT64,
    INF,
    INT8,
    INT32,
    NAN,
    NUMPY_DTYPES,
    SHAPES,
    UINT8,
    UINT64,
    Array,
    Seeded,
    counting,
    edges,
    of,
    small,
)


def vector_norm(x: Array, axes: Any = None, keep_dims: bool = False, ord: float = 2.0) -> Array:
    """In extended precision, where no power is out of range."""
    wide = x.astype(FLOAT64).astype(np.longdouble)
    axis: Any = None if axes is None else tuple(axes)
    result = np.asarray(np.linalg.vector_norm(wide, axis=axis, keepdims=keep_dims, ord=ord))
    return result.astype(FLOAT64).astype(FLOAT64 if x.dtype.kind in "biu" else x.dtype)


einsum = Op("einsum", lambda subscripts, operands: np.einsum(subscripts, *operands))
tensordot = Op("tensordot", np.tensordot)
tensordot_axes = Op("tensordot_axes", lambda a, b, left, right: np.tensordot(a, b, (left, right)))
vecdot = Op("vecdot", np.vecdot)
outer = Op("outer", np.outer)
matrix_transpose = Op("matrix_transpose", np.matrix_transpose)
diagonal = Op("diagonal", np.diagonal)
trace = Op("trace", np.trace)
norm = Op("norm", vector_norm)

CONTRACTIONS: list[tuple[Any, ...]] = [
    ("", ()),
    (",->", (), ()),
    ("ji", (2, 3)),
    ("aB", (2, 3)),
    ("ij->", (2, 3)),
    ("ii", (3, 3)),
    ("iji->ji", (2, 3, 2)),
    ("iii->i", (2, 2, 2)),
    ("i,i", (3,), (3,)),
    ("i,j", (2,), (3,)),
    (" i j , j k -> k i ", (2, 3), (3, 4)),
    ("ij,jk", (2, 1), (3, 2)),
    ("ij,jk", (2, 0), (0, 2)),
    ("ij,jk", (2, 1), (0, 2)),
    ("ij,jk", (0, 3), (3, 2)),
    ("ij,ij->i", (2, 3), (1, 3)),
    ("ij,kl->ik", (2, 3), (2, 2)),
    ("bhqd,bhkd->bhqk", (2, 2, 3, 2), (2, 2, 2, 2)),
    ("...", (2, 3)),
    ("...->...", ()),
    ("i...", (2, 3, 2)),
    ("i...i->...i", (2, 3, 2)),
    ("...ij,...jk", (2, 1, 2, 3), (3, 3, 2)),
    ("i...,i...->...", (2, 3), (2, 2, 1)),
    ("ij->...ji", (2, 3)),
    ("...i->i", (3,)),
    ("i,i,i->i", (3,), (3,), (3,)),
    ("ab,cd,bc,de", (2, 3), (2, 4), (3, 2), (4, 2)),
    ("bi,oij,bj->bo", (2, 3), (2, 3, 4), (2, 4)),
    # Shapes that do not fit.
    ("ij", (2,)),
    ("i", (2, 2)),
    ("ij...", (2,)),
    ("ii", (2, 3)),
    ("ii", (1, 3)),
    ("i,i", (2,), (3,)),
    ("...,...", (2,), (3,)),
]

MALFORMED = {
    "ij,jk": "for 2 arrays, not 1",
    "i1": "'1' is not a letter",
    "i.j": "dots",
    "...i...": "dots",
    "ij-": "'->'",
    "ij->i->j": "'->'",
    "ij->i,j": "one output",
    "ij->k": "'k' is in the output but in no input",
    "ij->ii": "repeats 'i'",
    "...j->j": "needs '...'",
}


def contractions() -> Cases:
    for (text, *shapes), dtype in product(CONTRACTIONS, [INT32, FLOAT32]):
        operands = [small(dtype, *shape, seed=n) for n, shape in enumerate(shapes)]
        # A zero may have either sign.
        yield einsum(text, operands).near(1e-30)
    for text, says in MALFORMED.items():
        yield einsum(text, [small(INT32, 2, 2)]).instead(Failure("Argument", says))
    yield einsum("", []).instead(Failure("Argument"))
    for dtype in NUMPY_DTYPES:
        yield einsum("ij,jk,k", [small(dtype, 2, 3), small(dtype, 3, 2), small(dtype, 2)])
        yield einsum("ij->j", [small(dtype, 40, 2)])
        yield from (vecdot(small(dtype, 2, 3), small(INT8, 3)), trace(small(dtype, 3, 3)))
    for mixed in [(INT8, UINT8, FLOAT16), (BOOL, INT8, UINT8), (UINT64, INT8, BOOL)]:
        yield einsum("i,i,i", [small(dtype, 3) for dtype in mixed])
    ones = np.ones(300, BFLOAT16)
    yield einsum("i,i", [ones[:3], ones[:3]]).instead(of(BFLOAT16, 3))
    yield einsum("i->", [ones]).instead(of(BFLOAT16, 300))
    yield einsum("ij,j", [of(FLOAT64, [[NAN, 1], [INF, 1], [1, INF]]), of(FLOAT64, [0, 1])])
    yield einsum(",".join("i" * 40), [of(INT32, [1, -1, 2])] * 40)

    pairs = [((), ()), ((3,), (3,)), ((2, 3), (2, 3)), ((2, 3), (3, 2)), ((2, 0), (0, 2))]
    for (a, b), axes in product([*pairs, ((2, 3, 2), (3, 2, 2)), ((2, 1), (3,))], range(3)):
        case = tensordot(small(INT32, *a), small(INT32, *b, seed=1), axes)
        yield case.instead(Failure("Shape")) if isinstance(case.want, Failure) else case
    x, y = small(FLOAT32, 2, 3, 4), small(INT8, 4, 2, 2)
    yield from (tensordot(x, x[0]), tensordot(x, y, -1).instead(Failure("Shape")))
    for left, right in [([2, 0], [0, 1]), ([-3], [-1]), ([1], [0]), ([0], []), ([0, 0], [1, 2])]:
        yield tensordot_axes(x, y, left, right)
    for (a, b), axis in product([*pairs, ((2, 1, 3), (2, 3)), ((1,), (3,))], [-1, 0, 2]):
        yield vecdot(small(INT32, *a), small(INT32, *b, seed=1), axis=axis)
    yield vecdot(Seeded(FLOAT32, (3, 500)), Seeded(FLOAT32, (3, 500), seed=1))
    yield from (outer(small(INT8, *a), small(FLOAT32, *b)) for a, b in product(SHAPES, SHAPES))
    yield outer(edges(FLOAT32), edges(FLOAT32))


def diagonals() -> Cases:
    for shape in [*SHAPES, (3, 3), (0, 2)]:
        yield from (f(counting(INT32, *shape)) for f in (matrix_transpose, diagonal, trace))
    for offset, axes in product([-9, -2, -1, 0, 1, 3, 4], [(0, 1), (-1, 1), (1, 2)]):
        yield from (f(counting(INT32, 2, 3, 4), offset, *axes) for f in (diagonal, trace))
    yield from (diagonal(counting(INT32, 2, 2), 0, *axes) for axes in [(0, -2), (0, 2)])
    for offset in (-(2**63), 2**63 - 1):
        yield diagonal(counting(INT32, 2, 2), offset).instead(of(INT32, []))


def norms() -> Cases:
    orders = [2.0, 1.0, 0.0, INF, -INF, 3.0, 0.5, -1.0]
    for shape, order in product(SHAPES, orders):
        yield norm(small(FLOAT64, *shape), ord=order).within(4)
    for axes, keep, order in product(
        [[0], [-1], [2, 0], [], [3], [1, 1]], [False, True], [2.0, 3.0]
    ):
        yield norm(small(FLOAT32, 2, 3, 2), axes, keep, order).within(4)
    yield from (norm(small(dtype, 2, 3)).within(1) for dtype in DTYPES)
    yield from (norm(of(INT8, [-128, 3]), ord=1.0), norm(of(FLOAT16, [300, 400])))
    for (dtype, big), order in product([(FLOAT32, 1e30), (FLOAT64, 1e300)], orders):
        rows = [[3, -4], [big, -big], [1 / big, 2 / big], [0, -0.0], [0, 2], [INF, 1], [INF, NAN]]
        yield norm(of(dtype, rows), [1], ord=order).within(4)
    yield norm(Seeded(FLOAT32, (100_000,))).within(1)
    yield norm(small(FLOAT32, 2), ord=NAN).instead(Failure("Argument"))


def cases() -> Cases:
    for group in (contractions, diagonals, norms):
        yield from group()
