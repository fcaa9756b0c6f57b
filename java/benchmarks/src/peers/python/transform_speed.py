"""./dev bench-transforms: transforms and an operator beside their peers, as a Markdown table.

Usage: transform_speed.py [NAME...]
"""

import math
import os
import sys
from pathlib import Path

from commands import run

THREADS = os.environ.get("BENCH_THREADS", str(len(os.sched_getaffinity(0))))
ROUNDS, SECONDS = int(os.environ.get("BENCH_ROUNDS", "3")), 2
JAVA: list[object] = [
    "java",
    "-cp",
    os.environ["BENCH_TENURE"],
    "dev.tenure.benchmarks.TransformSpeed",
]
PYTHON: list[object] = [sys.executable, Path(__file__).with_name("transform_peers.py")]

# What each workload is, what it stands beside, and the command that runs that.
WORKLOADS = {
    "examples": (
        "Per-example gradients of a convolutional network",
        "`torch.func`",
        [*PYTHON, "examples"],
    ),
    "rosenbrock": ("Hessian of Rosenbrock's function", "`jax.jit`", [*PYTHON, "rosenbrock"]),
    "perceptron": ("Hessian of a perceptron", "`jax.jit`", [*PYTHON, "perceptron"]),
    "lorenz": ("10,000 Lorenz systems", "`jax.jit`", [*PYTHON, "lorenz"]),
    "linear": ("10,000 linear systems of 4 variables", "`jax.jit`", [*PYTHON, "linear"]),
    "recomputed": ("A transformer's gradient under `recompute`", "no `recompute`", [*JAVA, "kept"]),
    "operator": ("Dynamic time warping as an operator", "`float[]`", [*JAVA, "plain"]),
}


def figures(command: list[object]) -> list[float]:
    return [float(x) for x in run(*command, SECONDS, BENCH_THREADS=THREADS).split("\0")[0].split()]


def main() -> None:
    print("| Work | Tenure, ms | Beside | Its ms | Ratio |\n|---|--:|---|--:|--:|")
    for name in sys.argv[1:] or WORKLOADS:
        title, peer, command = WORKLOADS[name]
        rounds = [(figures([*JAVA, name]), figures(command)) for _ in range(ROUNDS)]
        (ours, our_sum, our_peak), (theirs, their_sum, their_peak) = map(
            min, zip(*rounds, strict=True)
        )
        if not math.isclose(our_sum, their_sum, rel_tol=1e-3):
            sys.exit(
                f"{name}: the squares of the results sum to {our_sum}, and to {their_sum} in the peer"
            )
        if their_peak:
            title += f", in {our_peak / 2**20:.0f} MiB against {their_peak / 2**20:.0f}"
        print(
            f"| {title} | {ours * 1e3:.3g} | {peer} | {theirs * 1e3:.3g} | {theirs / ours:.2f}× |",
            flush=True,
        )


if __name__ == "__main__":
    main()
