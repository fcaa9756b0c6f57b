"""Downloads or exports the models of ./dev bench-onnx, each with inputs of several sizes.

Each has a folder with model.onnx and inputs-N.npz. The first inputs are those that are timed.
"""

import shutil
import subprocess
import sys
import tempfile
import warnings
import zipfile
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import torch
from huggingface_hub import hf_hub_download

Inputs = list[dict[str, Any]]
Maker = Callable[[Path], Inputs]
random = np.random.default_rng(0)
HOME = Path(__file__).parents[5] / ".tools/onnx-models"


def floats(*shape: int) -> Any:
    return random.standard_normal(shape, dtype=np.float32)


def tokens(*names: str) -> Inputs:
    def batch(shape: tuple[int, int]) -> dict[str, Any]:
        mask = np.ones(shape, np.int64)
        mask[1:, -3:] = 0
        known = {"input_ids": random.integers(1000, 20000, shape), "attention_mask": mask}
        return {name: known.get(name, np.zeros(shape, np.int64)) for name in names}

    return [batch(shape) for shape in [(1, 128), (1, 9), (8, 40)]]


def download(repository: str, name: str, file: Path) -> None:
    shutil.copyfile(hf_hub_download(repository, name), file)


def minilm(file: Path, name: str = "model") -> Inputs:
    download("Xenova/all-MiniLM-L6-v2", f"onnx/{name}.onnx", file)
    return tokens("input_ids", "attention_mask", "token_type_ids")


def minilm_half(file: Path) -> Inputs:
    from onnxruntime.transformers.float16 import convert_float_to_float16

    inputs = minilm(file)
    onnx.save(convert_float_to_float16(onnx.load(file), keep_io_types=True), file)
    return inputs


def minilm_4bit(file: Path) -> Inputs:
    from onnxruntime.quantization.matmul_nbits_quantizer import MatMulNBitsQuantizer

    inputs = minilm(file)
    quantizer = MatMulNBitsQuantizer(onnx.load(file), block_size=32, is_symmetric=True)
    quantizer.process()
    onnx.save(quantizer.model.model, file)
    return inputs


def minilm_optimised(file: Path) -> Inputs:
    from onnxruntime.transformers.optimizer import optimize_model

    inputs = minilm(file)
    optimize_model(
        str(file), "bert", num_heads=12, hidden_size=384, opt_level=0
    ).save_model_to_file(str(file))
    return inputs


def piper(file: Path) -> Inputs:
    download("rhasspy/piper-voices", "en/en_US/ljspeech/medium/en_US-ljspeech-medium.onnx", file)
    silent = np.array([0, 1, 0], np.float32)  # The first and the last scale the model's noise.
    return [
        {"input": random.integers(3, 120, (1, n)), "input_lengths": np.array([n]), "scales": silent}
        for n in (60, 11)
    ]


def kokoro(file: Path) -> Inputs:
    download("onnx-community/Kokoro-82M-v1.0-ONNX", "onnx/model_quantized.onnx", file)
    return [
        {
            "input_ids": random.integers(40, 120, (1, n)),
            "style": floats(1, 256) / 10,
            "speed": np.ones(1, np.float32),
        }
        for n in (20, 7)
    ]


def silero(file: Path) -> Inputs:
    with tempfile.TemporaryDirectory() as folder:
        pip = [sys.executable, "-m", "pip", "download", "--quiet", "--no-deps", "--dest", folder]
        subprocess.run([*pip, "silero-vad==6.3.*"], check=True)
        file.write_bytes(
            zipfile.ZipFile(next(Path(folder).iterdir())).read("silero_vad/data/silero_vad.onnx")
        )
    return [
        {
            "input": floats(batch, samples) / 9,
            "state": floats(2, batch, 128) / 9,
            "sr": np.array(rate),
        }
        for batch, samples, rate in [(1, 576, 16000), (3, 576, 16000), (1, 288, 8000)]
    ]


class First(torch.nn.Module):  # type: ignore[misc]
    """Gives only the first of a model's results."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.model = model

    def forward(self, *inputs: Any) -> Any:
        return self.model(*inputs)[0]


def export(model: Any, file: Path, inputs: Inputs, dynamo: bool = False) -> Inputs:
    """The axes that differ among the inputs are left free."""
    sample, names = inputs[-1], list(inputs[0])
    varies = [
        [n for n in range(x.ndim) if len({each[name].shape[n] for each in inputs}) > 1]
        for name, x in sample.items()
    ]
    free: dict[str, Any] = (
        {
            "dynamic_shapes": (
                tuple(dict.fromkeys(axes, torch.export.Dim.DYNAMIC) for axes in varies),
            )
        }
        if dynamo
        else {"dynamic_axes": dict(zip(names, varies, strict=True)), "opset_version": 17}
    )
    arguments = tuple(map(torch.from_numpy, sample.values()))
    torch.onnx.export(
        model.eval(), arguments, file, input_names=names, dynamo=dynamo, verbose=False, **free
    )
    return inputs


def images() -> Inputs:
    return [{"pixels": floats(batch, 3, 224, 224)} for batch in (1, 3)]


def pretrained(kind: str, name: str) -> Any:
    import transformers

    return getattr(transformers, kind).from_pretrained(name, dtype=torch.float32)


def resnet50(file: Path) -> Inputs:
    inputs = [*images(), {"pixels": floats(2, 3, 97, 130)}]
    return export(
        First(pretrained("AutoModelForImageClassification", "microsoft/resnet-50")), file, inputs
    )


def resnet50_qdq(file: Path) -> Inputs:
    from onnxruntime import quantization

    inputs = resnet50(file.with_name("float.onnx"))

    class Samples:
        batches = iter(inputs[:2])

        def get_next(self) -> dict[str, Any] | None:
            return next(self.batches, None)

    quantization.quantize_static(file.with_name("float.onnx"), file, Samples(), per_channel=True)
    file.with_name("float.onnx").unlink()
    return inputs


def mobilenet(file: Path) -> Inputs:
    import transformers

    model = transformers.MobileNetV2ForImageClassification(
        transformers.MobileNetV2Config(num_labels=1000)
    )
    model.train()(torch.from_numpy(floats(8, 3, 64, 64)))  # Gives batch norm its statistics.
    return export(First(model), file, images())


def vit(file: Path) -> Inputs:
    model = pretrained("AutoModelForImageClassification", "google/vit-base-patch16-224")
    return export(First(model), file, images(), dynamo=True)


def distilbert(file: Path) -> Inputs:
    model = pretrained(
        "AutoModelForSequenceClassification",
        "distilbert/distilbert-base-uncased-finetuned-sst-2-english",
    )
    return export(First(model), file, tokens("input_ids", "attention_mask"), dynamo=True)


def whisper(file: Path) -> Inputs:
    inputs = [{"features": floats(batch, 80, 3000)} for batch in (1, 2)]
    return export(First(pretrained("WhisperModel", "openai/whisper-tiny").encoder), file, inputs)


def lstm(file: Path) -> Inputs:
    inputs = [{"x": floats(steps, batch, 64)} for steps, batch in [(100, 1), (30, 16), (7, 1)]]
    return export(First(torch.nn.LSTM(64, 256, num_layers=2, bidirectional=True)), file, inputs)


def perceptron(file: Path) -> Inputs:
    nn = torch.nn
    model = nn.Sequential(
        nn.Linear(30, 64), nn.ReLU(), nn.Linear(64, 32), nn.ReLU(), nn.Linear(32, 4), nn.Softmax(1)
    )
    return export(model, file, [{"x": floats(batch, 30)} for batch in (1, 500)])


def forest(file: Path) -> Inputs:
    import skl2onnx
    from sklearn import datasets, ensemble

    x, y = datasets.make_classification(3000, 30, n_informative=20, n_classes=3, random_state=0)
    x = x.astype(np.float32)
    model = ensemble.GradientBoostingClassifier(
        max_depth=6, subsample=0.3, max_features=8, random_state=0
    ).fit(x, y)
    onnx.save(skl2onnx.to_onnx(model, x[:1], options={"zipmap": False}), file)
    return [{"X": x[:1000]}, {"X": x[:1]}]


MODELS: dict[str, Maker] = {
    "minilm": minilm,
    "minilm-int8": lambda file: minilm(file, "model_quantized"),
    "minilm-half": minilm_half,
    "minilm-4bit": minilm_4bit,
    "minilm-optimised": minilm_optimised,
    "piper": piper,
    "kokoro": kokoro,
    "silero": silero,
    "resnet50": resnet50,
    "resnet50-qdq": resnet50_qdq,
    "mobilenet": mobilenet,
    "vit": vit,
    "distilbert": distilbert,
    "whisper": whisper,
    "lstm": lstm,
    "perceptron": perceptron,
    "forest": forest,
}


def prepare(folder: Path, name: str) -> Path:
    """The folder of one model, which is made if it is not there."""
    home = folder / name
    if not (home / "inputs-0.npz").exists():
        home.mkdir(parents=True, exist_ok=True)
        torch.manual_seed(0)
        with warnings.catch_warnings(action="ignore"):
            batches = MODELS[name](home / "model.onnx")
        for number, inputs in reversed(list(enumerate(batches))):
            np.savez(home / f"inputs-{number}.npz", **inputs)
    return home
