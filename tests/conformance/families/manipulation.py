"""Changing shapes, and joining arrays."""

import numpy as np
from reference import Cases, Failure, Op
from samples import DTYPES, FLOAT32, INT16, SHAPES, counting, edges

reshape, transpose = Op("reshape", np.reshape), Op("transpose", np.transpose)
broadcast_to, expand_dims = (
    Op("broadcast_to", np.broadcast_to),
    Op("expand_dims", np.expand_dims),
)
squeeze, copy = Op("squeeze", np.squeeze), Op("copy", np.copy)
# The runner supplies the device that it is testing.
to = Op("to", np.copy)
concat, stack = Op("concat", np.concat), Op("stack", np.stack)
shape_of = Op("shape_of", lambda x: np.array(np.shape(x), np.int64))
dim_of = Op("dim_of", lambda x, axis: np.array(np.size(x, axis), np.int64))


def cases() -> Cases:
    x = counting(INT16, 2, 3, 4)
    for shape in [
        (24,),
        (-1,),
        (4, 6),
        (6, -1),
        (2, 3, 2, 2),
        (1, 2, 1, 12),
        (5, -1),
        (-1, -1),
        (),
    ]:
        yield reshape(x, shape)
    yield from (shape_of(counting(FLOAT32, 2, 3)), dim_of(counting(FLOAT32, 2, 3), 1))
    yield reshape(x, (-2, 12)).instead(Failure("Shape"))
    for axes in [(0, 1, 2), (1, 0, 2), (-1, 0, 1), (0, 1), (0, 0, 1), (0, 1, 3)]:
        yield transpose(x, axes)

    for part in (counting(INT16, *shape) for shape in SHAPES):
        yield from (op(part) for op in (transpose, squeeze, copy, shape_of))
        yield from (dim_of(part, axis) for axis in (0, -1, 2))
        yield from (reshape(part, shape) for shape in [(), (-1,), (1, 1), (0, 5), (0, -1), (3, -1)])
        yield from (expand_dims(part, axis) for axis in (0, 1, -1, -2, 4))
        yield from (squeeze(part, axes) for axes in [(), (0,), (-2,)])
        for shape in [(), (0,), (-1,), (2, 3), (2, 3, 4, 2), (2, 2, 0, 3)]:
            yield broadcast_to(part, shape)
        for join in (concat, stack):
            yield from (join([part]), join([part, part, part]))
            yield from (join([part, np.asarray(part + 10)], axis=axis) for axis in (1, -1, 4))

    for join in (concat, stack):
        yield join([]).instead(Failure("Argument"))
        yield from (join([x, other], axis=1) for other in (x[:, :1], x[:, :0], x[:1], x[0]))
        yield join([x, x.astype(FLOAT32)], axis=-1)
    for dtype in DTYPES:
        yield from (
            copy(edges(dtype)),
            to(edges(dtype)),
            stack([edges(dtype), edges(dtype)[::-1]], axis=1),
        )

    yield Op("stop_gradient", lambda x: x)(x)
