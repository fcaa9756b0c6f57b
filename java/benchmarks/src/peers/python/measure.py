"""Times one workload in NumPy or PyTorch, on behalf of PythonMeter.java.

Reads the operands from files and writes the result to one, as little-endian float64. Prints the
library's version, then one line for each sample, in nanoseconds per run.
"""

import argparse
import os
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]


@dataclass(frozen=True)
class Library:
    """A peer. Its operations are expressions in the operands a, b and c, by Operation.java's names.

    timeit compiles an expression into its loop, so the peer pays for no call but its own. The
    result is dropped, and so freed, on every run.
    """

    version: str
    adopt: Callable[[Array], Any]
    names: dict[str, Any]
    operations: dict[str, str]


def numpy_library() -> Library:
    def softmax(x: Array) -> Array:
        # NumPy has none. This is the usual formula, with a single large allocation.
        y: Array = x - x.max(axis=-1, keepdims=True)
        np.exp(y, out=y)
        y /= y.sum(axis=-1, keepdims=True)
        return y

    return Library(
        version=np.__version__,
        adopt=lambda array: array,
        names={"exp": np.exp, "tanh": np.tanh, "softmax": softmax},
        operations={
            "ADD": "a + b",
            "EXP": "exp(a)",
            "TANH": "tanh(a)",
            "SOFTMAX": "softmax(a)",
            "SUM": "a.sum()",
            "MATMUL": "a @ b",
            "WORKSPACE_CYCLE": "softmax(tanh(a @ b + c * c))",
        },
    )


def pytorch_library() -> Library:
    import torch

    def adopt(array: Array) -> Any:
        # From this size malloc maps fresh pages every time, and huge ones are several times
        # faster. Below it, their alignment can defeat malloc's reuse. NumPy asks for them itself.
        if array.nbytes >= 32 << 20:
            os.environ.setdefault("THP_MEM_ALLOC_ENABLE", "1")
        # A copy, so that the operands come from PyTorch's own allocator.
        return torch.from_numpy(array).clone()

    torch.set_num_threads(int(os.environ["BENCH_THREADS"]))
    inference = torch.inference_mode()
    inference.__enter__()
    return Library(
        version=torch.__version__,
        adopt=adopt,
        names={"inference": inference},  # The mode lasts as long as this object does.
        operations={
            "ADD": "a.add(b)",
            "EXP": "a.exp()",
            "TANH": "a.tanh()",
            "SOFTMAX": "a.softmax(-1)",
            "SUM": "a.sum()",
            "MATMUL": "a.matmul(b)",
            "WORKSPACE_CYCLE": "a.matmul(b).add(c.mul(c)).tanh().softmax(-1)",
        },
    )


LIBRARIES = {"NUMPY": numpy_library, "PYTORCH": pytorch_library}


def sample(timer: timeit.Timer, warm_up: float, seconds: float, count: int) -> list[float]:
    """Returns count timings of about so many seconds each, in nanoseconds per run."""
    runs = 1
    while (elapsed := timer.timeit(runs)) < warm_up / 2:
        runs *= 2
    runs = max(1, round(runs * seconds / elapsed))
    empty_loop = min(timeit.repeat(number=runs, repeat=3))
    return [(total - empty_loop) / runs * 1e9 for total in timer.repeat(count, runs)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", choices=LIBRARIES, required=True)
    parser.add_argument("--operation", required=True)
    parser.add_argument("--dtype", required=True)
    parser.add_argument("--operand", nargs=2, metavar=("FILE", "SHAPE"), action="append")
    parser.add_argument("--result", type=Path, required=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--sample-ms", type=int, required=True)
    args = parser.parse_args()

    library = LIBRARIES[args.library]()
    names = dict(library.names)
    for name, (file, shape) in zip("abc", args.operand, strict=False):
        values = np.fromfile(file, "<f8").reshape([int(extent) for extent in shape.split(",")])
        names[name] = library.adopt(values.astype(args.dtype))
    expression = library.operations[args.operation]

    np.asarray(eval(expression, names)).astype("<f8").tofile(args.result)
    timer = timeit.Timer(expression, globals=names)
    samples = sample(timer, warm_up=0.3, seconds=args.sample_ms / 1000, count=args.samples)
    print(library.version, *samples, sep="\n")


if __name__ == "__main__":
    main()
