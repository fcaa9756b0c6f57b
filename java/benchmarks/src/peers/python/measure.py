"""Times workloads in a Python library, on behalf of PythonMeter.java.

Each line of input asks for one round, as arguments between tabs. The answer is a line with the
library's version, the process's peak resident bytes, and the samples in nanoseconds per run. Operands
are read from files, and a new workload's result is written to one, as little-endian float64.
"""

import argparse
import sys
import timeit
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from programs import PROGRAMS, chain, integers, load_pytorch, to_tensor

Array = NDArray[Any]

UNARY = ["abs", "floor", "sqrt", "exp", "expm1", "log", "log2", "log10", "log1p"] + [
    prefix + name + suffix
    for name in ["sin", "cos", "tan"]
    for prefix in ["", "a"]
    for suffix in ["", "h"]
]
BINARY = ["divide", "maximum", "less", "pow", "atan2", "hypot"]
REDUCTIONS = ["sum", "mean", "max", "argmax", "var"]
VIEWS: dict[str, Callable[[Any], Any]] = {
    "WHOLE": lambda array: array,
    "TRANSPOSED": lambda array: array.mT,
    "ALTERNATE": lambda array: array[..., ::2],
}


@dataclass(frozen=True)
class Library:
    """A peer. Its operations are expressions in the operands a, b and c, by Operation.java's names.

    timeit compiles an expression into its loop, so the peer pays for no call but its own. The
    result is dropped, and so freed, on every run.
    """

    version: str
    adopt: Callable[[Array, str], Any]
    names: dict[str, Any]
    operations: dict[str, str]
    save: Callable[[Path, Array], None] = np.save


@cache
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
        adopt=lambda array, dtype: array.astype(dtype),
        names={name: getattr(np, name) for name in UNARY + BINARY}
        | {"np": np, "softmax": softmax, "layer_norm": layer_norm, "top_ten": top_ten},
        operations={name.upper(): f"{name}(a)" for name in UNARY}
        | {name.upper(): f"{name}(a, b)" for name in BINARY}
        | {name.upper(): f"a.{name}()" for name in REDUCTIONS}
        | {
            "ADD": "a + b",
            "SCALE": "a * 3",
            "SOFTMAX": "softmax(a)",
            "MATMUL": "a @ b",
            "WORKSPACE_CYCLE": "softmax(tanh(a @ b + c * c))",
            "SUM_FIRST_AXIS": "a.sum(0)",
            "SUM_LAST_AXIS": "a.sum(-1)",
            "SUM_TO_NUMBER": "float(a.sum())",
            "COPY": "a.copy()",
            "NEAREST": "top_ten(index @ (c / np.linalg.norm(c)))[0]",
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


@cache
def pytorch_library() -> Library:
    torch = load_pytorch()
    inference = torch.inference_mode()
    inference.__enter__()
    return Library(
        version=torch.__version__,
        adopt=lambda array, dtype: (
            to_tensor(array.astype("float32")).bfloat16()
            if dtype == "bfloat16"
            else to_tensor(array.astype(dtype))
        ),
        # The mode lasts as long as its object does.
        names={"inference": inference, "nn": torch.nn.functional, "load": torch.load}
        | {"chain": chain},
        save=lambda file, array: torch.save(torch.from_numpy(array.copy()), file),
        operations={name.upper(): f"a.{name}()" for name in [*UNARY, *REDUCTIONS, "erf", "sigmoid"]}
        | {name.upper(): f"a.{name}(b)" for name in BINARY}
        | {
            "ADD": "a.add(b)",
            "SCALE": "a.mul(3)",
            "GELU": "nn.gelu(a)",
            "MAX": "a.amax()",
            "VAR": "a.var(correction=0)",
            "SOFTMAX": "a.softmax(-1)",
            "MATMUL": "a.matmul(b)",
            "WORKSPACE_CYCLE": "a.matmul(b).add(c.mul(c)).tanh().softmax(-1)",
            "SUM_FIRST_AXIS": "a.sum(0)",
            "SUM_LAST_AXIS": "a.sum(-1)",
            "SUM_TO_NUMBER": "float(a.sum())",
            "COPY": "a.contiguous()",
            "NEAREST": "index.mv(c / c.norm()).topk(10)[0]",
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
    # A slow operation gets fewer samples, by the rule of Schedule.java.
    count = max(count // 6 + 2, min(count, round(count * seconds / once)))
    return [(total - empty_loop) / runs * 1e9 for total in timer.repeat(count, runs)]


def bind(library: Library, operands: list[Array], args: argparse.Namespace) -> dict[str, Any]:
    """Returns the names that an operation's expression uses."""
    names = dict(library.names)
    if args.operation == "NEAREST":
        a, b, c = (operand.astype(args.dtype) for operand in operands)
        index = (a[:, None] + b).reshape(-1, c.size)
        index /= np.sqrt(np.vecdot(index, index))[:, None]
        names["index"] = library.adopt(index, args.dtype)
    for name, operand, (_, _, view) in zip("abc", operands, args.operand, strict=False):
        names[name] = VIEWS[view](library.adopt(operand, args.dtype))
    if args.operation == "GATHER_ROWS":
        names["rows"] = library.adopt(integers(operands[1].astype(args.dtype)), "int64")
    if args.operation == "LOAD":
        names["file"], row = args.result.with_suffix(".npy"), operands[0].astype(args.dtype)
        library.save(names["file"], np.broadcast_to(row, (2**28 // row.size, row.size)))
    return names


def prepare(args: argparse.Namespace) -> tuple[str, list[timeit.Timer]]:
    """Writes a workload's result. Returns the version, and a timer for each way to compute it."""
    operands = [
        np.fromfile(file, "<f8").reshape([int(n) for n in shape.split(",")])
        for file, shape, _ in args.operand
    ]
    if program := PROGRAMS.get((args.library, args.operation)):
        version, variants = program([x.astype(args.dtype) for x in operands], args.model)
        expression, namespaces = "run()", [{"run": run} for run in variants]
    else:
        library = LIBRARIES[args.library]()
        version, expression = library.version, library.operations[args.operation]
        namespaces = [bind(library, operands, args)]
    result = eval(expression, namespaces[0])
    np.asarray(result.double() if hasattr(result, "double") else result, "<f8").tofile(args.result)
    return version, [timeit.Timer(expression, globals=names) for names in namespaces]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ["library", "workload", "operation", "dtype"]:
        parser.add_argument(f"--{name}", required=True)
    for name in ["warm-up-ms", "samples", "sample-ms"]:
        parser.add_argument(f"--{name}", type=int, required=True)
    parser.add_argument("--operand", nargs=3, metavar=("FILE", "SHAPE", "VIEW"), action="append")
    parser.add_argument("--model", type=Path)
    parser.add_argument("--result", type=Path, required=True)

    previous, version = "", ""
    timers: list[timeit.Timer] = []
    for request in sys.stdin:
        args = parser.parse_args(request.rstrip("\n").split("\t"))
        if args.workload != previous:
            timers.clear()
            previous, (version, timers) = args.workload, prepare(args)
        plan = args.warm_up_ms / 1000, args.sample_ms / 1000, args.samples
        samples = min((sample(timer, *plan) for timer in timers), key=min)
        print(version, peak_resident_bytes(), *samples, sep="\t", flush=True)


def peak_resident_bytes() -> int:
    """Returns 0 where the system does not tell. getrusage would count the parent's memory too."""
    status = Path("/proc/self/status")
    lines = status.read_text().splitlines() if status.exists() else []
    return sum(int(line.split()[1]) << 10 for line in lines if line.startswith("VmHWM"))


if __name__ == "__main__":
    main()
