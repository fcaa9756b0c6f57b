"""Trains small models in PyTorch, and writes what ModelsTest expects. The file is committed.

Needs torch and safetensors: python tests/training/write_steps.py
"""

from collections.abc import Callable
from functools import partial
from pathlib import Path

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor

Tensors = dict[str, Tensor]

STEPS = 6
RATE_DECAY = 0.8


def mlp(p: Tensors, x: Tensor) -> Tensor:
    return F.relu(x @ p["w1"] + p["b1"]) @ p["w2"] + p["b2"]


def convnet(p: Tensors, x: Tensor) -> Tensor:
    x = F.max_pool2d(F.relu(F.conv2d(x, p["k1"], p["b1"], padding=1)), 2)
    x = F.avg_pool2d(torch.tanh(F.conv2d(x, p["k2"], p["b2"], padding=1)), 2)
    return x.flatten(1) @ p["w"]


def transformer(p: Tensors, tokens: Tensor) -> Tensor:
    """One causal block with two heads, whose output weights are its embedding."""
    x = F.embedding(tokens, p["embedding"]) + p["position"]
    qkv = F.layer_norm(x, (8,), p["gain1"], p["bias1"]) @ p["qkv"]
    q, k, v = qkv.reshape(3, 5, 3, 2, 4).permute(2, 0, 3, 1, 4)
    heads = F.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + heads.transpose(1, 2).reshape(3, 5, 8) @ p["out"]
    x = x + F.gelu(F.layer_norm(x, (8,), p["gain2"], p["bias2"]) @ p["up"]) @ p["down"]
    return (x @ p["embedding"].T).reshape(15, -1)


def normal(*shape: int) -> Tensor:
    """Draws values that float32 holds exactly, so that both precisions start from one point."""
    return (torch.randn(shape) / 2).double()


def train(
    model: Callable[[Tensors, Tensor], Tensor],
    shapes: dict[str, tuple[int, ...]],
    x: Tensor,
    labels: Tensor,
    make_optimizer: Callable[[list[Tensor]], torch.optim.Optimizer],
    max_norm: float | None = None,
    for_biases: Callable[[list[Tensor]], torch.optim.Optimizer] | None = None,
) -> Tensors:
    parameters = {name: normal(*shape).requires_grad_() for name, shape in shapes.items()}
    record = {"x": x, "labels": labels}
    record |= {f"initial/{name}": p.detach().clone() for name, p in parameters.items()}
    apart = {name for name in parameters if for_biases and name.startswith("b")}
    optimizers = [make_optimizer([p for name, p in parameters.items() if name not in apart])]
    if for_biases:
        optimizers.append(for_biases([parameters[name] for name in apart]))
    losses, norms = [], []
    for step in range(STEPS):
        for optimizer in optimizers:
            optimizer.zero_grad()
        loss = F.cross_entropy(model(parameters, x), labels)
        loss.backward()
        losses.append(loss.detach())
        if step == 0:
            record |= {f"gradient/{name}": p.grad.clone() for name, p in parameters.items()}
        if max_norm is not None:
            norms.append(torch.nn.utils.clip_grad_norm_(parameters.values(), max_norm))
        for optimizer in optimizers:
            optimizer.step()
            optimizer.param_groups[0]["lr"] *= RATE_DECAY
    if max_norm is not None and not min(norms) < max_norm < max(norms):
        raise ValueError(f"{max_norm} must clip some of these norms, but not all: {norms}")
    record |= {f"final/{name}": p.detach() for name, p in parameters.items()}
    return record | {"losses": torch.stack(losses)}


def schedules() -> Tensors:
    """The first 20 rates of each, from a rate of 1."""
    s = torch.optim.lr_scheduler
    makers: dict[str, Callable[[torch.optim.Optimizer], torch.optim.lr_scheduler.LRScheduler]] = {
        "linear": lambda o: s.LinearLR(o, 0.25, 0.75, 12),
        "cosine": lambda o: s.CosineAnnealingLR(o, 20, 0.1),
        "step": lambda o: s.StepLR(o, 3, 0.5),
        "milestones": lambda o: s.MultiStepLR(o, [4, 11], 0.1),
        "oneCycle": lambda o: s.OneCycleLR(o, 1, total_steps=20, cycle_momentum=False),
        "restarts": lambda o: s.CosineAnnealingWarmRestarts(o, 7),
        "warmup": lambda o: s.SequentialLR(
            o, [s.LinearLR(o, 0.2, 1, 4), s.CosineAnnealingLR(o, 15)], [5]
        ),
        "inverseSqrt": lambda o: s.LambdaLR(o, lambda n: 2 * min((n + 1) ** -0.5, (n + 1) / 8)),
    }
    rates: dict[str, list[float]] = {name: [] for name in makers}
    for name, make in makers.items():
        optimizer = torch.optim.SGD([torch.zeros(1)], lr=1)
        schedule = make(optimizer)
        for _ in range(20):
            rates[name].append(optimizer.param_groups[0]["lr"])
            optimizer.step()
            schedule.step()
    return {name: torch.tensor(found, dtype=torch.float64) for name, found in rates.items()}


def main() -> None:
    torch.manual_seed(0)
    layers: dict[str, tuple[int, ...]] = {"w1": (6, 8), "b1": (8,), "w2": (8, 3), "b2": (3,)}
    rows, classes = normal(10, 6), torch.randint(3, (10,))
    adamw, sgd = torch.optim.AdamW, torch.optim.SGD
    runs = {
        "adamw": train(
            mlp,
            layers,
            rows,
            classes,
            partial(adamw, lr=0.05, betas=(0.8, 0.95), eps=1e-3, weight_decay=0.1),
            max_norm=0.3,
        ),
        "momentum": train(
            mlp, layers, rows, classes, partial(sgd, lr=0.1, momentum=0.9, weight_decay=0.05)
        ),
        "convnet": train(
            convnet,
            {"k1": (3, 2, 3, 3), "b1": (3,), "k2": (4, 3, 3, 3), "b2": (4,), "w": (16, 3)},
            normal(4, 2, 8, 8),
            torch.randint(3, (4,)),
            partial(sgd, lr=0.1),
        ),
        "transformer": train(
            transformer,
            {"embedding": (7, 8), "position": (5, 8), "qkv": (8, 24), "out": (8, 8)}
            | {"up": (8, 16), "down": (16, 8)}
            | {name: (8,) for name in ("gain1", "bias1", "gain2", "bias2")},
            torch.randint(7, (3, 5)),
            torch.randint(7, (15,)),
            partial(adamw, lr=0.01),
        ),
        "groups": train(
            mlp,
            layers,
            rows,
            classes,
            partial(torch.optim.Adam, lr=0.05, weight_decay=0.1),
            max_norm=0.5,
            for_biases=partial(sgd, lr=0.2, momentum=0.9, nesterov=True),
        ),
        "schedules": schedules(),
    }
    safetensors.torch.save_file(
        {f"{run}/{key}": x.clone() for run, record in runs.items() for key, x in record.items()},
        Path(__file__).with_name("reference.safetensors"),
        metadata={"torch": torch.__version__},
    )


if __name__ == "__main__":
    main()
