"""Rearranging, splitting, repeating and padding."""

from itertools import product
from typing import Any

import numpy as np
from reference import Cases, Failure, Op
from samples import (
    BOOL,
    DTYPES,
    FLOAT32,
    INT8,
    INT16,
    INT64,
    Array,
    counting,
    edges,
    of,
)


def padded(x: Array, widths: list[int], mode: Any = "constant", value: float = 0) -> Any:
    pairs = np.reshape(widths, (-1, 2)) if len(widths) > 2 else widths
    return np.pad(x, pairs, mode, **({"constant_values": value} if mode == "constant" else {}))


def cases() -> Cases:
    x, empty, lone = counting(INT16, 2, 3, 2), counting(INT16, 0, 2), counting(INT16)
    yield from (Op("flatten", np.ravel)(array) for array in (x, empty, lone))
    for axes in product([0, 1, -1], [0, 2, 3]):
        yield from (Op(f.__name__, f)(x, *axes) for f in (np.moveaxis, np.swapaxes))
    flip = Op("flip", np.flip)
    yield from (flip(x, chosen) for chosen in [None, (), (1,), (0, -1), (0, 0), (3,)])
    yield from (flip(array) for array in (empty, lone))

    together = Op("broadcast_arrays", lambda arrays: np.broadcast_arrays(*arrays))
    yield from (together([x, other]) for other in (counting(BOOL, 3, 1), lone, counting(INT8, 3)))
    yield from (Op("split", np.split)(x, *call) for call in [(1,), (2,), (3, 1), (2, 1)])
    yield Op("split", np.split)(x, 1, 3).instead(Failure("Shape"))
    yield from (Op("unstack", lambda x, i: np.unstack(x, axis=i))(x, i) for i in (0, -2, 3))
    grid = Op(
        "meshgrid",
        lambda xs, order: np.meshgrid(*xs, indexing=order),
        invalid="Argument",
    )
    lines = [counting(INT16, 2), counting(FLOAT32, 3), counting(BOOL, 1)]
    yield from (grid(lines[:n], order) for n in (1, 2, 3) for order in ("xy", "ij", "yx"))

    tile, repeat, roll = (
        Op("tile", np.tile),
        Op("repeat", np.repeat),
        Op("roll", np.roll),
    )
    for array in (counting(INT16, 2, 2), empty, lone):
        yield from (tile(array, n) for n in [(), (2,), (2, 1), (2, 1, 3), (0, 2), (-1,)])
        yield from (repeat(array, n) for n in (0, 2))
        yield from (roll(array, n) for n in (0, 1, -5))
    for axis in (0, 1, -1, 3):
        yield from (repeat(x, n, axis) for n in (2, of(INT8, [2]), of(INT64, [2, 0, 1])))
        yield from (roll(x, n, axis) for n in (1, -4, 2**63 - 1))
    yield repeat(x, -1).instead(Failure("Argument"))
    yield repeat(x, 1.5).instead(Failure("DType"))

    pad = Op("pad", padded, invalid="Argument")
    for mode in ("constant", "edge", "reflect", "symmetric", "wrap"):
        yield from (pad(counting(INT16, 2, 3), n, mode) for n in ([1], [0, 2], [1, 0, 0, 2], [-1]))
        yield from (pad(counting(INT16, n) + 1, [7, 8], mode) for n in (0, 1, 3))
    yield from (pad(edges(dtype), [1], "constant", 1) for dtype in DTYPES)
    yield pad(x, [1], "mirror")
    yield pad(x, [1, 2, 3, 4]).instead(Failure("Shape"))

    for op in (Op("tril", np.tril), Op("triu", np.triu)):
        yield from (op(x + 1, k) for k in (0, 1, -1, 9, -9))
        yield from (op(edges(dtype)[:2].repeat(2).reshape(2, 2)) for dtype in DTYPES)
        yield op(empty)
        yield op(counting(INT16, 3)).instead(Failure("Shape"))
