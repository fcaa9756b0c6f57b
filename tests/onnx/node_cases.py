"""ONNX's own tests of each operator, as they are and converted to older opsets."""

import re
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import onnx
import onnx.version_converter
from cases import DTYPES, Arrays, Case, in_runtime
from onnx.backend.test.loader import load_model_tests

CODES = {onnx.helper.np_dtype_to_tensor_dtype(np.dtype(dtype)) for dtype in DTYPES.values()}
# Functions that are written out, and what ONNX Runtime or the checker gets wrong.
NOT_OLDER = "_expanded|scatter.*_mean|_mvn"
OLDER_OPSETS = (7, 9, 10, 11, 12, 13, 17)


def needs_numpys_stream(test: Any) -> bool:
    """Whether what it expects came from NumPy's random numbers."""
    is_dropout = test.name.startswith("test_training_dropout") and "zero_ratio" not in test.name
    return is_dropout or test.name.startswith("test_bernoulli")


def plain_tests() -> Iterator[tuple[Any, list[Arrays], list[Arrays]]]:
    """Those whose inputs and outputs are tensors of Tenure's dtypes."""

    def named(infos: Any, values: Any) -> Arrays:
        arrays = [
            onnx.numpy_helper.to_array(x) if isinstance(x, onnx.TensorProto) else x for x in values
        ]
        return {info.name: np.asarray(x) for info, x in zip(infos, arrays, strict=False)}

    with warnings.catch_warnings(action="ignore"):
        tests: list[Any] = load_model_tests(kind="node")
    for test in tests:
        graph = test.model.graph
        is_plain = all(x.type.tensor_type.elem_type in CODES for x in [*graph.input, *graph.output])
        if is_plain and not needs_numpys_stream(test):
            inputs = [named(graph.input, data[0]) for data in test.data_sets]
            yield test, inputs, [named(graph.output, data[1]) for data in test.data_sets]


def write_nodes(folder: Path) -> None:
    for test, inputs, outputs in plain_tests():
        Case(folder / test.name).write(test.model, inputs, outputs, rtol=test.rtol, atol=test.atol)


def write_older(folder: Path) -> None:
    """Each test whose nodes are valid in an older opset, where an operator may mean something else.

    So ONNX Runtime says what is right.
    """
    for test, inputs, _ in plain_tests():
        if re.search(NOT_OLDER, test.name) or any(x.domain for x in test.model.opset_import):
            continue
        seen = set()
        for opset in OLDER_OPSETS:
            try:
                versions = tuple(
                    onnx.defs.get_schema(x.op_type, opset).since_version
                    for x in test.model.graph.node
                )
                if versions in seen:
                    continue
                model = older(test.model, opset)
                outputs = in_runtime(model.SerializeToString(), inputs)
            except Exception:  # noqa: BLE001, S112
                # The opset, the converter or the runtime lacks what the test uses.
                continue
            seen.add(versions)
            Case(folder / f"{test.name}_opset{opset}").write(model, inputs, outputs, share=1e-4)


def older(model: onnx.ModelProto, opset: int) -> onnx.ModelProto:
    relabelled = onnx.ModelProto()
    relabelled.CopyFrom(model)
    relabelled.opset_import[0].version, relabelled.ir_version = opset, 8
    try:
        onnx.checker.check_model(relabelled, full_check=True)
        return relabelled
    except (onnx.checker.ValidationError, onnx.shape_inference.InferenceError):
        converted = onnx.version_converter.convert_version(model, opset)
        converted.ir_version = 8
        return converted
