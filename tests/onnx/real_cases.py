"""The models of ./dev bench-onnx, with what ONNX Runtime gives for inputs of several sizes."""

from pathlib import Path

import numpy as np
from cases import Case, in_runtime

# A difference in the last bit of a float can change the code that it is rounded to, and so grows.
TOLERANCES = {"minilm-int8": 0.05, "minilm-half": 0.005, "resnet50-qdq": 0.05, "piper": 0.002, "kokoro": 0.1}


def write_models(folder: Path) -> None:
    from onnx_models import HOME, MODELS, prepare

    for name in MODELS:
        home = prepare(HOME, name)
        inputs = [dict(np.load(file)) for file in sorted(home.glob("inputs-*.npz"))]
        outputs = in_runtime(home / "model.onnx", inputs)
        Case(folder / name).write(home / "model.onnx", inputs, outputs, norm=TOLERANCES.get(name, 1e-4))
