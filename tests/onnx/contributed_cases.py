"""The operators of com.microsoft, for which ONNX has no tests."""

from collections.abc import Iterator
from itertools import product
from pathlib import Path
from typing import Any

import numpy as np
from building import Model, codes, floats, random

# An operator, how many outputs it gives, its operands, and its attributes. The first operand is an input.
Use = tuple[str, int, list[Any], dict[str, Any]]
BATCH, STEPS, HEADS, SIZE = 2, 5, 4, 16
WIDTH = HEADS * SIZE


def states(width: int = WIDTH, steps: int = STEPS) -> Any:
    return floats(BATCH, steps, width)


def fused() -> Iterator[Use]:
    vector = floats(WIDTH)
    for kind, operands in [
        ("Gelu", []),
        ("BiasGelu", [vector]),
        ("FastGelu", []),
        ("FastGelu", [vector]),
        ("QuickGelu", []),
    ]:
        yield kind, 1, [states(), *operands], {}
    yield (
        "SkipLayerNormalization",
        1,
        [states(), states(), vector, floats(WIDTH), floats(WIDTH)],
        {},
    )
    yield "SkipSimplifiedLayerNormalization", 1, [states(), states(), vector], {"epsilon": 1e-3}
    ids = random.integers(0, 2, (3, BATCH, STEPS)).astype(np.int32)
    tables = [floats(rows, WIDTH) for rows in (9, 8, 2)]
    yield (
        "EmbedLayerNormalization",
        2,
        [ids[0], ids[1], *tables, vector, vector, -np.sort(-ids[2])],
        {},
    )
    for a, b in product((0, 1), repeat=2):
        yield (
            "FusedMatMul",
            1,
            [floats(3, 6, 6), floats(3, 6, 6)],
            {"transA": a, "transB": b, "alpha": 0.3},
        )
    yield "FusedMatMul", 1, [floats(4, 3, 6), floats(6, 3, 5)], {"transBatchA": 1, "transBatchB": 1}
    yield (
        "FusedGemm",
        1,
        [floats(3, 6), floats(6, 5), floats(5)],
        {"activation": "LeakyRelu", "activation_alpha": 0.3},
    )
    yield (
        "FusedConv",
        1,
        [floats(1, 4, 6, 6), floats(8, 4, 3, 3), floats(8)],
        {"activation": "Clip", "activation_params": [0.0, 2.0]},
    )


def attention() -> Iterator[Use]:
    heads, lengths = {"num_heads": HEADS}, np.array([STEPS, STEPS - 2], np.int32)
    padding = (np.arange(STEPS) < lengths[:, None]).astype(np.int32)
    projection = [floats(WIDTH, 3 * WIDTH, scale=0.1), floats(3 * WIDTH)]
    for mask, causal in product((None, lengths, padding), (0, 1)):
        yield "Attention", 1, [states(), *projection, mask], heads | {"unidirectional": causal}
    yield (
        "Attention",
        2,
        [states(), *projection, None, floats(2, BATCH, HEADS, 3, SIZE)],
        heads | {"unidirectional": 1},
    )
    yield "Attention", 1, [states(), *projection, None, None, floats(1, HEADS, STEPS, STEPS)], heads
    bytes_ = [
        codes(np.uint8, BATCH, STEPS, WIDTH),
        codes(np.int8, WIDTH, 3 * WIDTH),
        floats(3 * WIDTH),
    ]
    yield "QAttention", 1, [*bytes_, 0.01, 0.003, lengths, np.uint8(128), np.int8(0)], heads
    past = [floats(BATCH, HEADS, 3, SIZE) for _ in range(2)]
    yield (
        "MultiHeadAttention",
        1,
        [states(), states(steps=7), states(steps=7), floats(3 * WIDTH)],
        heads,
    )
    yield (
        "MultiHeadAttention",
        1,
        [states(), states(), states(), None, padding],
        heads | {"scale": 0.1},
    )
    yield (
        "MultiHeadAttention",
        3,
        [states(), states(), states(), None, None, None, *past],
        heads | {"unidirectional": 1},
    )
    angles = floats(20, SIZE // 2)
    tables = [np.cos(angles), np.sin(angles)]
    for interleaved, positions in product(
        (0, 1), (np.array([3], np.int64), random.integers(0, 20, (BATCH, STEPS)))
    ):
        yield "RotaryEmbedding", 1, [states(), positions, *tables], {"interleaved": interleaved}
    settings: list[dict[str, Any]] = [
        {},
        {"do_rotary": 1},
        {"local_window_size": 3},
        {"softcap": 2.0},
    ]
    for (steps, before), more in product(((STEPS, 0), (1, 6)), settings):
        past = [floats(BATCH, 2, before, SIZE) for _ in range(2)]
        counts = [np.array([steps + before - 1] * BATCH, np.int32), np.int32(steps + before)]
        operands = [
            states(steps=steps),
            states(2 * SIZE, steps),
            states(2 * SIZE, steps),
            *past,
            *counts,
        ]
        yield (
            "GroupQueryAttention",
            3,
            operands + tables * ("do_rotary" in more),
            heads | {"kv_num_heads": 2} | more,
        )


def blocks() -> Iterator[Use]:
    for bits, block, depth, has_zeros, steps in product(
        (4, 8), (16, 32, 128), (128, 200), (False, True), (1, 40)
    ):
        count = -(-depth // block)
        zeros = codes(np.uint8, 37, -(-count * bits // 8)) if has_zeros else None
        operands = [
            states(depth, steps),
            codes(np.uint8, 37, count, block * bits // 8),
            floats(37, count),
            zeros,
            None,
            floats(37),
        ]
        yield "MatMulNBits", 1, operands, {"K": depth, "N": 37, "bits": bits, "block_size": block}
    for bits in (4, 8):
        operands = [codes(np.uint8, 9, 8 * bits), random.integers(0, 9, (2, 3)), floats(9, 2)]
        yield "GatherBlockQuantized", 1, operands, {"bits": bits, "block_size": 32}


def quantized() -> Iterator[Use]:
    def operand(*shape: int, scale: float = 0.02) -> list[Any]:
        return [codes(np.uint8, *shape), scale, np.uint8(110)]

    weight, scales, result = codes(np.int8, WIDTH, 24), abs(floats(24)) / 100, [0.05, np.uint8(120)]
    yield (
        "DynamicQuantizeMatMul",
        1,
        [states(), weight, scales, np.zeros(24, np.int8), floats(24)],
        {},
    )
    yield (
        "MatMulIntegerToFloat",
        1,
        [codes(np.uint8, 7, WIDTH), weight, 0.1, scales, np.uint8(3), None, floats(24)],
        {},
    )
    yield (
        "QGemm",
        1,
        [*operand(7, WIDTH), weight, 0.003, np.int8(0), np.arange(24, dtype=np.int32), *result],
        {},
    )
    for kind in ("QLinearAdd", "QLinearMul"):
        yield kind, 1, [*operand(3, 7), *operand(7, scale=0.013), *result], {}
    yield "QLinearSigmoid", 1, [*operand(50), 0.004, np.uint8(0)], {}
    yield "QLinearLeakyRelu", 1, [*operand(50), *result], {"alpha": 0.3}
    yield "QLinearSoftmax", 1, [*operand(4, 9), 1 / 256, np.uint8(0)], {"opset": 13}
    yield "QLinearGlobalAveragePool", 1, [*operand(2, 3, 4, 4), *result], {}
    yield "QLinearAveragePool", 1, [*operand(2, 3, 6, 6), *result], {"kernel_shape": [3, 3]}
    yield (
        "QLinearConcat",
        1,
        [np.float32(0.05), np.uint8(120), *operand(2, 3), *operand(2, 4, scale=0.03)],
        {"axis": 1},
    )
    weights = [codes(np.int8, 1, size, 32) for size in (6, 8)]
    yield (
        "DynamicQuantizeLSTM",
        3,
        [
            floats(4, 2, 6),
            *weights,
            floats(1, 64),
            *[None] * 4,
            *[np.array([0.01], np.float32), np.array([0], np.int8)] * 2,
        ],
        {"hidden_size": 8},
    )


def write_contributed(folder: Path) -> None:
    for number, (kind, count, operands, attributes) in enumerate(
        [*fused(), *attention(), *blocks(), *quantized()]
    ):
        model = Model()
        outputs = model.several(
            count, f"ms.{kind}", model.input(operands[0]), *operands[1:], **attributes
        )
        units = {"units": 1} if kind.startswith(("QLinear", "QGemm")) else {}
        model.write(
            folder / f"{kind}-{number}",
            *outputs,
            norm=0.01 if units or "LSTM" in kind else 2e-5,
            **units,
        )
