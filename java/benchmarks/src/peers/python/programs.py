"""The operations that are whole programs, in the Python peers, as Operation.java defines them.

A program takes the operands and the path of its model. It returns the library's version, and what
is timed: a function for each way that might be the library's fastest. TenurePrograms.java is
Tenure's counterpart.
"""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Run = Callable[[], Any]
Prepared = tuple[str, list[Run]]

COMPARED_STEPS = 5


def threads() -> int:
    return int(os.environ["BENCH_THREADS"])


def integers(operand: Array) -> Array:
    """Makes an operand into positions, labels or tokens."""
    return np.asarray(np.abs(operand) * 4096, np.int64)


def load_pytorch() -> Any:
    import torch

    torch.set_num_threads(threads())
    return torch


def to_tensor(array: Array) -> Any:
    # A copy, so that the operands come from PyTorch's own allocator.
    return load_pytorch().from_numpy(array).clone()


def load_transformers() -> Any:
    os.environ["HF_HUB_OFFLINE"] = "1"  # Models.java has fetched all that is needed.
    import transformers

    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    return transformers


def chain(a: Any, b: Any) -> Any:
    return a.mul(b).add(a).relu().mul(0.5).sub(b).abs().add(1).sqrt()


def compiled_chain(operands: list[Array], _: Path) -> Prepared:
    torch = load_pytorch()
    a, b = map(to_tensor, operands)
    compiled = torch.compile(chain, fullgraph=True, dynamic=False)
    return torch.__version__, [lambda: compiled(a, b)]


def long_program(operands: list[Array], _: Path) -> Prepared:
    a, b, c = operands
    factors = (c / 4).tolist()

    def run() -> Array:
        x = a
        for factor in factors:
            x = np.abs(x * factor + b) - a
        return x

    return np.__version__, [run]


def recurrent(operands: list[Array], cells: list[Callable[[Any, Any, Any, Any], Any]]) -> Prepared:
    """Times an eager loop over each cell, which takes an input, a state and their two weights."""
    torch = load_pytorch()
    a, b, c = operands
    inputs, weights = to_tensor(a), [to_tensor(matrix.T.copy() / 32) for matrix in (b, c)]

    def loop(cell: Callable[..., Any]) -> Run:
        def run() -> Any:
            with torch.inference_mode():
                state, states = torch.zeros(a.shape[1], len(c)), []
                for x in inputs.unbind():
                    state = cell(x, state, *weights)
                    states.append(state)
                return torch.stack(states)

        return run

    return torch.__version__, [loop(cell) for cell in cells]


def rnn(operands: list[Array], _: Path) -> Prepared:
    torch = load_pytorch()
    linear = torch.nn.functional.linear

    def cell(x: Any, state: Any, of_input: Any, of_state: Any) -> Any:
        return linear(x, of_input).add_(linear(state, of_state)).tanh_()

    return recurrent(operands, [torch.rnn_tanh_cell, cell])


def gru(operands: list[Array], _: Path) -> Prepared:
    # This is what nn.GRUCell calls: all of a step, for one call from Python.
    return recurrent(operands, [load_pytorch().gru_cell])


def set_row(operands: list[Array], _: Path) -> Prepared:
    a, b, c = operands
    table, row, position = to_tensor(a), to_tensor(b[None]), to_tensor(integers(c) % len(a))
    return load_pytorch().__version__, [
        lambda: table.index_copy_(0, position, row).index_select(0, position)
    ]


def adamw_step(operands: list[Array], _: Path) -> Prepared:
    torch = load_pytorch()
    nn = torch.nn.functional
    a, b, *matrices = operands
    batch, labels = to_tensor(a), to_tensor(integers(b) % matrices[-1].shape[1])

    def trainer(**implementation: bool) -> Run:
        weights = [to_tensor(m.T.copy() / (2 * len(m) ** 0.5)).requires_grad_() for m in matrices]
        biases = [torch.zeros(len(w), requires_grad=True) for w in weights]
        optimizer = torch.optim.AdamW(weights + biases, lr=1e-3, **implementation)

        def step() -> Any:
            x = batch
            for i, (weight, bias) in enumerate(zip(weights, biases, strict=True)):
                x = nn.linear(x.relu_() if i else x, weight, bias)
            loss = nn.cross_entropy(x, labels)
            optimizer.zero_grad()
            loss.backward()
            optimizer.step()
            return loss

        compared = [step().item() for _ in range(COMPARED_STEPS)]
        optimizer.param_groups[0]["lr"] = 1e-8  # TenurePrograms.java says why.

        def run() -> list[float]:
            step()
            return compared

        return run

    return torch.__version__, [trainer(fused=True), trainer(foreach=True)]


def pytorch_embed(operands: list[Array], folder: Path) -> Prepared:
    torch = load_pytorch()
    model = load_transformers().BertModel.from_pretrained(
        folder, attn_implementation="sdpa", add_pooling_layer=False
    )
    tokens = to_tensor(integers(operands[0]))
    mask = torch.ones_like(tokens)

    def run() -> Any:
        with torch.inference_mode():
            states = model(input_ids=tokens, attention_mask=mask).last_hidden_state
            return torch.nn.functional.normalize((states * mask.unsqueeze(-1)).sum(1))

    return torch.__version__, [run]


def onnx_embed(operands: list[Array], file: Path) -> Prepared:
    os.environ["ORT_DISABLE_TELEMETRY"] = "1"
    import onnxruntime

    onnxruntime.disable_telemetry_events()
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = threads()
    session = onnxruntime.InferenceSession(file, options, providers=["CPUExecutionProvider"])
    tokens = integers(operands[0])
    mask = np.ones_like(tokens)
    inputs = {"input_ids": tokens, "attention_mask": mask, "token_type_ids": np.zeros_like(tokens)}
    weights = mask[..., None].astype(np.float32)

    def run() -> Any:
        sums = (session.run(None, inputs)[0] * weights).sum(1)
        return sums / np.linalg.norm(sums, axis=1, keepdims=True)

    return onnxruntime.__version__, [run]


def generate(operands: list[Array], folder: Path) -> Prepared:
    torch = load_pytorch()
    model = load_transformers().GPT2LMHeadModel.from_pretrained(folder, attn_implementation="sdpa")
    prompt, count = to_tensor(integers(operands[0])[None]), operands[1].size

    def run() -> list[int]:
        # A bare loop, which spares PyTorch the bookkeeping of model.generate.
        unread, cache, tokens = prompt, None, []
        with torch.inference_mode():
            for _ in range(count):
                output = model(unread, cache=cache, use_cache=True, logits_to_keep=1)
                unread, cache = output.logits.argmax(-1), output.cache
                tokens.append(unread.item())
        return tokens

    return torch.__version__, [run]


# By the names in Library.java and Operation.java.
PROGRAMS: dict[tuple[str, str], Callable[[list[Array], Path], Prepared]] = {
    ("INDUCTOR", "CHAIN"): compiled_chain,
    ("NUMPY", "LONG_PROGRAM"): long_program,
    ("NUMPY", "FIRST_CALL"): long_program,
    ("PYTORCH", "RNN"): rnn,
    ("PYTORCH", "GRU"): gru,
    ("PYTORCH", "SET_ROW"): set_row,
    ("PYTORCH", "ADAMW_STEP"): adamw_step,
    ("PYTORCH", "EMBED"): pytorch_embed,
    ("ONNX", "EMBED"): onnx_embed,
    ("PYTORCH", "GENERATE"): generate,
}
