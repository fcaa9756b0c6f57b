"""The models of ./dev bench-onnx, with what ONNX Runtime gives for inputs of several sizes."""

from pathlib import Path

import numpy as np
import onnx
from cases import Arrays, Case, in_runtime

# A difference in the last bit of a float can change the code that it is rounded to, and so grows.
# ONNX Runtime differs as much from itself, with and without its optimisations.
TOLERANCES = {"minilm-int8": 0.15, "minilm-half": 0.005, "resnet50-qdq": 0.05, "piper": 0.002}


def write_kokoro(case: Case, file: Path, batches: list[Arrays]) -> None:
    """It takes the phases of bins that hold only rounding errors, so no two runtimes give the same wave.

    So it is cut there: the spectrum is a further input, and the pitch that leads to it a further output.
    A change of one part in a million in its style still moves the wave by 6% in ONNX Runtime.
    """
    model = onnx.load(file)
    (transform,) = (node for node in model.graph.node if node.op_type == "STFT")
    (phase,) = (
        node for node in model.graph.node if node.op_type == "CumSum" and "sin_gen" in node.name
    )
    pitch, spectrum = (
        onnx.helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, [None] * rank)
        for name, rank in [(phase.input[0], 3), (transform.output[0], 4)]
    )
    model.graph.output.extend([pitch, spectrum])
    outputs = in_runtime(model.SerializeToString(), batches)
    model.graph.node.remove(transform)
    model.graph.input.append(model.graph.output.pop())
    inputs = [
        given | {spectrum.name: made.pop(spectrum.name)}
        for given, made in zip(batches, outputs, strict=True)
    ]
    case.write(model, inputs, outputs, norm=0.25)


def write_models(folder: Path) -> None:
    from onnx_models import HOME, MODELS, prepare

    for name in MODELS:
        case, file = Case(folder / name), prepare(HOME, name) / "model.onnx"
        inputs = [dict(np.load(each)) for each in sorted(file.parent.glob("inputs-*.npz"))]
        if name == "kokoro":
            write_kokoro(case, file, inputs)
        else:
            case.write(file, inputs, in_runtime(file, inputs), norm=TOLERANCES.get(name, 1e-4))
