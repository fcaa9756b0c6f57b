"""Elementwise arithmetic on operands of one dtype."""

import numpy as np
from reference import Cases, Op
from samples import (
    BROADCASTS,
    DTYPES,
    FLOATS,
    INT32,
    INTEGERS,
    SHAPES,
    edges,
    grid,
    of,
    small,
)

add, sub, mul = Op("add", np.add), Op("sub", np.subtract), Op("mul", np.multiply)
div = Op("div", np.divide)
floor_divide, remainder = (
    Op("floor_divide", np.floor_divide),
    Op("remainder", np.remainder),
)
power = Op("pow", np.power, invalid="Argument")
maximum, minimum = Op("maximum", np.maximum), Op("minimum", np.minimum)
negative, absolute = Op("negative", np.negative), Op("abs", np.abs)


def cases() -> Cases:
    for dtype in DTYPES:
        x = edges(dtype)
        yield from (op(*grid(x, x)) for op in (add, sub, mul, div, floor_divide, remainder))
        yield from (op(x) for op in (negative, absolute))
        # NumPy's choice between 0.0 and -0.0 depends on the processor.
        yield from (op(*grid(x, x[x != 0])) for op in (maximum, minimum))
        yield from (op(*grid(x[x != 0], x)) for op in (maximum, minimum))
        yield power(*grid(x, x)).within(1)
        yield from (power(x, exponent).within(1) for exponent in (0, 1, 2, 3, -1, 0.5, 2.0))
    for dtype in INTEGERS:
        yield power(*grid(edges(dtype), of(dtype, [0, 1, 2, 5, 64, 127])))
    for dtype in FLOATS:
        # 1 / 0.1 rounds up to 10, and yet the quotient is 9.
        pair = grid(of(dtype, [1, -1, 6, 0.3]), of(dtype, [0.1, -0.1, 0.2]))
        yield from (op(*pair) for op in (floor_divide, remainder))
    for a, b in BROADCASTS:
        for op in (add, sub, mul, div, floor_divide, remainder, maximum, minimum):
            yield op(small(INT32, *a), small(INT32, *b, seed=1))
    yield from (op(small(INT32, *shape)) for op in (negative, absolute) for shape in SHAPES)
    yield power(small(INT32, 0), -1)
