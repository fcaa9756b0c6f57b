"""The peers' side of ./dev bench-transforms. It takes and prints what TransformSpeed.java does."""

import math
import os
import statistics
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

SYSTEMS, TURNS, STEP = 10_000, 100, 0.002

Work = Callable[[], Iterable[Any]]


def wave(height: float, *shape: int) -> NDArray[np.float32]:
    counts = np.arange(math.prod(shape), dtype=np.float64)
    return np.asarray(np.sin(counts**2 * 0.001 + counts) * height, np.float32).reshape(shape)


def in_pytorch() -> Work:
    import torch
    import torch.nn.functional as F

    torch.set_num_threads(int(os.environ["BENCH_THREADS"]))

    def loss(w: list[torch.Tensor], image: torch.Tensor, label: torch.Tensor) -> torch.Tensor:
        x = F.max_pool2d(F.relu(F.conv2d(image[None], w[0], w[1], padding=1)), 2)
        x = F.max_pool2d(F.relu(F.conv2d(x, w[2], w[3], padding=1)), 2)
        return F.cross_entropy(F.linear(x.flatten(1), w[4], w[5]), label[None])

    filters = [wave(0.3, 16, 1, 3, 3), wave(0.1, 16), wave(0.1, 32, 16, 3, 3), wave(0.1, 32)]
    weights = [torch.from_numpy(w) for w in [*filters, wave(0.03, 10, 32 * 7 * 7), wave(0.1, 10)]]
    images, labels = torch.from_numpy(wave(1, 64, 1, 28, 28)), torch.arange(64) % 10
    gradients = torch.func.vmap(torch.func.grad(loss), in_dims=(None, 0, 0))
    return lambda: gradients(weights, images, labels)


def in_jax(name: str) -> Work:
    import jax
    import jax.numpy as jnp
    from jax import Array

    first, second = jnp.asarray(wave(0.1, 100, 256)), jnp.asarray(wave(0.1, 256, 256))

    def rosenbrock(x: Array) -> Array:
        return jnp.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)

    def perceptron(x: Array) -> Array:
        return jnp.sum(jnp.tanh(jnp.tanh(x @ first) @ second) ** 2)

    def lorenz(state: Array, rho: Array) -> Array:
        x, y, z = state
        return jnp.stack([(y - x) * 10, x * (rho - z) - y, x * y - z * (8 / 3)])

    def solver(slope: Callable[[Array, Array], Array]) -> Callable[..., Array]:
        def solve(start: Array, p: Array) -> Array:
            def turn(y: Array, _: None) -> tuple[Array, None]:
                a = slope(y, p)
                b = slope(y + a * (STEP / 2), p)
                c = slope(y + b * (STEP / 2), p)
                d = slope(y + c * STEP, p)
                return y + (a + b * 2 + c * 2 + d) * (STEP / 6), None

            return jax.lax.scan(turn, start, length=TURNS)[0]

        mapped: Callable[..., Array] = jax.vmap(solve)
        return mapped

    f, inputs = {
        "rosenbrock": (jax.hessian(rosenbrock), [wave(1, 100)]),
        "perceptron": (jax.hessian(perceptron), [wave(1, 100)]),
        "lorenz": (solver(lorenz), [wave(5, SYSTEMS, 3), wave(1, SYSTEMS) + 28]),
        "linear": (solver(lambda y, a: a @ y), [wave(1, SYSTEMS, 4), wave(1, SYSTEMS, 4, 4)]),
    }[name]
    compiled, arguments = jax.jit(f), [jnp.asarray(x) for x in inputs]
    return lambda: [compiled(*arguments).block_until_ready()]


def median(work: Work, seconds: float) -> float:
    times, end = list[float](), time.perf_counter() + seconds
    while (start := time.perf_counter()) < end or not times:
        work()
        times.append(time.perf_counter() - start)
    return statistics.median(times)


def main(name: str, seconds: float) -> None:
    work = in_pytorch() if name == "examples" else in_jax(name)
    squares = sum(float(np.square(np.asarray(y, np.float64)).sum()) for y in work())
    median(work, seconds / 2)
    print(median(work, seconds), squares, 0)


if __name__ == "__main__":
    main(sys.argv[1], float(sys.argv[2]))
