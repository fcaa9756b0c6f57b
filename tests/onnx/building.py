"""Small models that are made node by node, with what ONNX Runtime gives for them."""

from pathlib import Path
from typing import Any

import numpy as np
from cases import Arrays, Case, in_runtime
from onnx import helper, numpy_helper

random = np.random.default_rng(0)


def floats(*shape: int, scale: float = 1) -> Any:
    return np.asarray(random.standard_normal(shape) * scale, np.float32)


def codes(dtype: Any, *shape: int) -> Any:
    """Signed codes have seven bits, since ONNX Runtime's sums of more saturate on AVX2."""
    return random.integers(*((-64, 64) if dtype == np.int8 else (0, 256)), shape).astype(dtype)


class Model:
    def __init__(self, opset: int = 21) -> None:
        self.opset = opset
        self.nodes: list[Any] = []
        self.weights: list[Any] = []
        self.inputs: Arrays = {}

    def input(self, value: Any) -> str:
        self.inputs[name := f"x{len(self.inputs)}"] = np.asarray(value)
        return name

    def name(self, operand: Any) -> str:
        """A string names a value, None is left out, and anything else is a weight."""
        if operand is None or isinstance(operand, str):
            return operand or ""
        value = np.float32(operand) if type(operand) is float else operand
        self.weights.append(numpy_helper.from_array(np.asarray(value), f"w{len(self.weights)}"))
        return str(self.weights[-1].name)

    def several(self, count: int, kind: str, *operands: Any, **attributes: Any) -> list[str]:
        domain, _, kind = kind.replace("ms.", "com.microsoft.").rpartition(".")
        outputs = [f"v{len(self.nodes)}_{n}" for n in range(count)]
        self.nodes.append(
            helper.make_node(kind, map(self.name, operands), outputs, domain=domain, **attributes)
        )
        return outputs

    def __call__(self, kind: str, *operands: Any, **attributes: Any) -> str:
        return self.several(1, kind, *operands, **attributes)[0]

    def write(self, folder: Path, *outputs: str, **tolerance: float) -> None:
        def described(arrays: Arrays) -> list[Any]:
            code = helper.np_dtype_to_tensor_dtype
            return [
                helper.make_tensor_value_info(name, code(x.dtype), [None] * x.ndim)
                for name, x in arrays.items()
            ]

        untyped = [helper.make_empty_tensor_value_info(name) for name in outputs]
        graph = helper.make_graph(self.nodes, "case", described(self.inputs), untyped, self.weights)
        opsets = [helper.make_opsetid("", self.opset), helper.make_opsetid("com.microsoft", 1)]
        model = helper.make_model(graph, opset_imports=opsets, ir_version=10)
        expected = in_runtime(model.SerializeToString(), [self.inputs])
        del model.graph.output[:]
        model.graph.output.extend(described(expected[0]))
        Case(folder).write(model, [self.inputs], expected, **tolerance or {"norm": 2e-5})
