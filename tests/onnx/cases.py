"""A model with inputs and the outputs that are right, as a folder that Tenure runs."""

import json
import shutil
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import ml_dtypes
import numpy as np
import onnx
import onnxruntime
import safetensors
import safetensors.numpy

Arrays = dict[str, Any]
DTYPES = {
    "BOOL": np.bool_,
    "U8": np.uint8,
    "U16": np.uint16,
    "U32": np.uint32,
    "U64": np.uint64,
    "I8": np.int8,
    "I16": np.int16,
    "I32": np.int32,
    "I64": np.int64,
    "F16": np.float16,
    "BF16": ml_dtypes.bfloat16,
    "F32": np.float32,
    "F64": np.float64,
}
onnxruntime.set_default_logger_severity(4)


def save(file: Path, arrays: Arrays) -> None:
    safetensors.numpy.save_file({name: np.array(x, order="C") for name, x in arrays.items()}, file)


def load(file: Path) -> Arrays:
    return {
        name: np.frombuffer(x["data"], DTYPES[x["dtype"]]).reshape(x["shape"])
        for name, x in safetensors.deserialize(file.read_bytes())  # type: ignore[no-untyped-call]
    }


def in_runtime(model: Path | bytes, batches: Sequence[Arrays]) -> list[Arrays]:
    """What ONNX Runtime gives. It does not optimise, and so does just what each node says."""
    options = onnxruntime.SessionOptions()
    options.log_severity_level = 4
    options.intra_op_num_threads = 1  # With more, it sums a forest's trees in another order.
    options.graph_optimization_level = onnxruntime.GraphOptimizationLevel.ORT_DISABLE_ALL
    session = onnxruntime.InferenceSession(model, options)
    names = [output.name for output in session.get_outputs()]
    return [dict(zip(names, session.run(None, inputs), strict=True)) for inputs in batches]


@dataclass
class Case:
    folder: Path

    def write(
        self,
        model: onnx.ModelProto | Path,
        batches: Sequence[Arrays],
        expected: Sequence[Arrays],
        **tolerance: float,
    ) -> None:
        """The tolerance is `rtol` and `atol`, a `share` of the greatest element, or one of the `norm`.

        Integers must be equal, unless it has `units`.
        """
        self.folder.mkdir(parents=True, exist_ok=True)
        if isinstance(model, Path):
            for file in model.parent.glob(f"{model.name}*"):
                shutil.copy(file, self.folder)
        else:
            onnx.save(model, self.folder / "model.onnx")
        for n, (inputs, outputs) in enumerate(zip(batches, expected, strict=True)):
            save(self.folder / f"inputs-{n}.safetensors", inputs)
            save(self.folder / f"expected-{n}.safetensors", outputs)
        (self.folder / "tolerance.json").write_text(json.dumps(tolerance))

    def clear(self) -> None:
        for pattern in ("outputs-*", "refused.txt", "exported.onnx*"):
            for file in self.folder.glob(pattern):
                file.unlink()

    def batches(self, role: str) -> list[Arrays]:
        return [load(file) for file in sorted(self.folder.glob(f"{role}-*.safetensors"))]

    def refusal(self) -> str | None:
        file = self.folder / "refused.txt"
        return file.read_text() if file.exists() else None

    def fault(self, results: Sequence[Arrays]) -> str | None:
        """How these results differ from those that are right."""
        tolerance = json.loads((self.folder / "tolerance.json").read_text())
        for n, (given, expected) in enumerate(zip(results, self.batches("expected"), strict=True)):
            for name, right in expected.items():
                if problem := difference(given[name], right, tolerance):
                    return f"output '{name}' for inputs {n} {problem}"
        return None


def difference(given: Any, right: Any, tolerance: dict[str, float]) -> str | None:
    if (given.dtype, given.shape) != (right.dtype, right.shape):
        return f"is {given.dtype}{given.shape}, not {right.dtype}{right.shape}"
    if right.dtype.kind in "iub" and "units" not in tolerance:
        wrong = given != right
    elif "norm" in tolerance:
        error = np.linalg.norm(given.astype("f8") - right) / np.linalg.norm(right.astype("f8"))
        return None if error <= tolerance["norm"] else f"is off by {error:.2g} of its norm"
    elif "share" in tolerance:
        share = 0.02 if right.dtype.itemsize == 2 else tolerance["share"]
        greatest = np.abs(right.astype("f8")).max(initial=0.01, where=np.isfinite(right))
        wrong = ~np.isclose(
            given.astype("f8"), right.astype("f8"), 0, share * greatest, equal_nan=True
        )
    else:
        # As ONNX's own runner does, this allows bfloat16 two units in the last place.
        rtol = 2**-6 if right.dtype == ml_dtypes.bfloat16 else tolerance["rtol"]
        wrong = ~np.isclose(
            given.astype("f8"), right.astype("f8"), rtol, tolerance["atol"], equal_nan=True
        )
    if not wrong.any():
        return None
    return (
        f"has {given[wrong][:3]}, not {right[wrong][:3]}, in {wrong.sum()} of {wrong.size} places"
    )
