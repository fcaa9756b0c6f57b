"""Times one workload in a Python library, on behalf of PythonMeter.java.

Reads the operands from files and writes the result to one, as little-endian float64. Prints the
library's version, then one line for each sample, in nanoseconds per run.
"""

import argparse
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from programs import PROGRAMS, chain, integers, load_pytorch, to_tensor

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
    save: Callable[[Path, Array], None] = np.save


def numpy_library() -> Library:
    def softmax(x: Array) -> Array:
        # NumPy has none. This is the usual formula, with a single large allocation.
        y: Array = x - x.max(axis=-1, keepdims=True)
        np.exp(y, out=y)
        y /= y.sum(axis=-1, keepdims=True)
        return y

    def layer_norm(x: Array, weight: Array, bias: Array) -> Array:
        y: Array = x - x.mean(axis=-1, keepdims=True)
        y /= np.sqrt(np.vecdot(y, y)[..., None] / x.shape[-1] + 1e-5)
        y *= weight
        y += bias
        return y

    def top_ten(x: Array) -> tuple[Array, Array]:
        positions = np.argpartition(x, -10)[..., -10:]
        order = np.argsort(-np.take_along_axis(x, positions, -1))
        positions = np.take_along_axis(positions, order, -1)
        return np.take_along_axis(x, positions, -1), positions

    return Library(
        version=np.__version__,
        adopt=lambda array: array,
        names={"exp": np.exp, "tanh": np.tanh, "softmax": softmax}
        | {"np": np, "layer_norm": layer_norm, "top_ten": top_ten},
        operations={
            "ADD": "a + b",
            "EXP": "exp(a)",
            "TANH": "tanh(a)",
            "SOFTMAX": "softmax(a)",
            "SUM": "a.sum()",
            "MATMUL": "a @ b",
            "WORKSPACE_CYCLE": "softmax(tanh(a @ b + c * c))",
            "SUM_FIRST_AXIS": "a.sum(0)",
            "SUM_LAST_AXIS": "a.sum(-1)",
            "SUM_TO_NUMBER": "float(a.sum())",
            "TRANSPOSED_COPY": "a.T.copy()",
            "GATHER_ROWS": "a.take(rows, 0)",
            "CAST_TO_FLOAT64": "a.astype(np.float64)",
            "TOP_TEN": "top_ten(a)[0]",
            "SORT": "np.sort(a)",
            "LAYER_NORM": "layer_norm(a, b, c)",
            "ATTENTION": "softmax(a @ b.mT * a.shape[-1] ** -0.5) @ c",
            "LOAD": "np.load(file)[-1]",
            "CHAIN": "np.sqrt(np.abs(np.maximum(a * b + a, 0) * 0.5 - b) + 1)",
            "CONSTANT_MATMUL": "a @ b",
        },
    )


def pytorch_library() -> Library:
    torch = load_pytorch()
    inference = torch.inference_mode()
    inference.__enter__()
    return Library(
        version=torch.__version__,
        adopt=to_tensor,
        # The mode lasts as long as its object does.
        names={"inference": inference, "nn": torch.nn.functional, "load": torch.load}
        | {"chain": chain},
        save=lambda file, array: torch.save(torch.from_numpy(array.copy()), file),
        operations={
            "ADD": "a.add(b)",
            "EXP": "a.exp()",
            "TANH": "a.tanh()",
            "SOFTMAX": "a.softmax(-1)",
            "SUM": "a.sum()",
            "MATMUL": "a.matmul(b)",
            "WORKSPACE_CYCLE": "a.matmul(b).add(c.mul(c)).tanh().softmax(-1)",
            "SUM_FIRST_AXIS": "a.sum(0)",
            "SUM_LAST_AXIS": "a.sum(-1)",
            "SUM_TO_NUMBER": "float(a.sum())",
            "TRANSPOSED_COPY": "a.t().contiguous()",
            "GATHER_ROWS": "a.index_select(0, rows)",
            "CAST_TO_FLOAT64": "a.double()",
            "TOP_TEN": "a.topk(10)[0]",
            "SORT": "a.sort()[0]",
            "LAYER_NORM": "nn.layer_norm(a, b.shape, b, c)",
            "ATTENTION": "nn.scaled_dot_product_attention(a, b, c)",
            "CONV2D": "nn.conv2d(a, b, padding=1)",
            "LOAD": "load(file)[-1]",
            "CHAIN": "chain(a, b)",
            "CONSTANT_MATMUL": "a.matmul(b)",
        },
    )


LIBRARIES = {"NUMPY": numpy_library, "PYTORCH": pytorch_library}


def sample(timer: timeit.Timer, warm_up: float, seconds: float, count: int) -> list[float]:
    """Returns count timings of about so many seconds each, in nanoseconds per run."""
    runs = 1
    while (elapsed := timer.timeit(runs)) < warm_up / 2:
        runs *= 2
    once = elapsed / runs
    runs = max(1, round(seconds / once))
    empty_loop = min(timeit.repeat(number=runs, repeat=3))
    # A slow operation gets fewer samples, as it does in JvmMeter.java.
    count = max(5, min(count, round(count * seconds / once)))
    return [(total - empty_loop) / runs * 1e9 for total in timer.repeat(count, runs)]


def bind(library: Library, operation: str, operands: list[Array], file: Path) -> dict[str, Any]:
    """Returns the names that an operation's expression uses."""
    names = library.names | dict(zip("abc", map(library.adopt, operands), strict=False))
    if operation == "GATHER_ROWS":
        names["rows"] = library.adopt(integers(operands[1]))
    if operation == "LOAD":
        names["file"], row = file, operands[0]
        library.save(file, np.broadcast_to(row, (2**28 // row.size, row.size)))
    return names


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--library", required=True)
    parser.add_argument("--operation", required=True)
    parser.add_argument("--dtype", required=True)
    parser.add_argument("--operand", nargs=2, metavar=("FILE", "SHAPE"), action="append")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--result", type=Path, required=True)
    parser.add_argument("--samples", type=int, required=True)
    parser.add_argument("--sample-ms", type=int, required=True)
    args = parser.parse_args()

    operands = [
        np.fromfile(file, "<f8").astype(args.dtype).reshape([int(n) for n in shape.split(",")])
        for file, shape in args.operand
    ]
    if program := PROGRAMS.get((args.library, args.operation)):
        version, variants = program(operands, args.model)
        expression, namespaces = "run()", [{"run": run} for run in variants]
    else:
        library = LIBRARIES[args.library]()
        version, expression = library.version, library.operations[args.operation]
        namespaces = [bind(library, args.operation, operands, args.result.with_suffix(".npy"))]
    del operands

    def measure(names: dict[str, Any]) -> tuple[list[float], Array]:
        result = np.asarray(eval(expression, names)).astype("<f8")
        timer = timeit.Timer(expression, globals=names)
        return sample(timer, warm_up=0.3, seconds=args.sample_ms / 1000, count=args.samples), result

    samples, result = min(map(measure, namespaces), key=lambda measured: min(measured[0]))
    result.tofile(args.result)
    print(version, *samples, sep="\n")


if __name__ == "__main__":
    main()
