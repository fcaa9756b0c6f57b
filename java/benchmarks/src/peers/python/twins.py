"""Times twins in NumPy or PyTorch, on behalf of PythonTwinMeter.java.

A request is a line of fields between tabs: the statements, the schedule, and then each input's file,
dtype and shape. The answer has the library's version, the samples in nanoseconds per run, and a
digest of the result: its size, and then some of its elements.
"""

import gc
import importlib
import pkgutil
import sys
import timeit
from contextlib import nullcontext
from functools import lru_cache
from typing import Any

import numpy as np
import ordinary
from measure import sample
from namespaces import Array, Library, numpy_namespace, pytorch_namespace

DIGEST = 1000


def programs() -> dict[str, Any]:
    names: dict[str, Any] = {}
    for module in pkgutil.iter_modules(ordinary.__path__):
        names |= vars(importlib.import_module(f"ordinary.{module.name}"))
    return names


def digest(result: Any) -> list[float]:
    if hasattr(result, "detach"):
        result = result.detach().resolve_conj()
        result = result if result.is_complex() else result.double()
    if np.iscomplexobj(result := np.asarray(result)):
        result = np.stack([result.real, result.imag], -1)
    flat = np.asarray(result, np.float64).ravel()
    return [flat.size, *flat[:: flat.size // DIGEST + 1]]


def serve(xp: Library) -> None:
    @lru_cache(maxsize=16)
    def load(file: str, dtype: str, shape: str) -> Array:
        values = np.fromfile(file, "<c16" if dtype.startswith("complex") else "<f8")
        return xp.adopt(values.reshape([*map(int, shape.split())]), dtype)

    known = programs() | {"xp": xp}
    for request in sys.stdin:
        source, schedule, *inputs = request.rstrip("\n").split("\t")
        names = known | {name: load(*x.split(",")) for name, x in zip("abc", inputs, strict=False)}
        *writes, expression = source.split(";")
        if writes:
            names["a"] = xp.copy(names["a"])
        # A twin that learns has a set-up of its own, and needs PyTorch's gradients.
        if learns := expression.startswith("learn_"):
            names["step"], source = eval(expression, names), "step()"
        with xp.inference_mode() if hasattr(xp, "inference_mode") and not learns else nullcontext():
            exec(";".join(writes), names)  # noqa: S102 - the benchmarks wrote them
            result = digest(eval(source.split(";")[-1].strip(), names))
            warm_up, seconds, count = map(float, schedule.split())
            samples = sample(timeit.Timer(source, globals=names), warm_up, seconds, int(count))
        print(
            xp.__version__,
            *(" ".join(map(str, x)) for x in [samples, result]),
            sep="\t",
            flush=True,
        )


if __name__ == "__main__":
    namespace = numpy_namespace() if sys.argv[1] == "NUMPY" else pytorch_namespace()
    gc.freeze()
    serve(namespace)
