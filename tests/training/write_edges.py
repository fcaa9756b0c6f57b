"""Writes the gradients at edge points that GradientEdgesTest expects. The file is committed.

Each is PyTorch's in float64, at the input as its dtype holds it. NaN stands for no expectation.
Needs torch and safetensors: python tests/training/write_edges.py
"""

from collections.abc import Callable
from math import inf, nan
from pathlib import Path

import safetensors.torch
import torch
import torch.nn.functional as F
from torch import Tensor, linalg

Function = Callable[[Tensor], Tensor]

# The square of each of these is out of range, but in float64, where PyTorch's would be too.
LARGE = {torch.float16: 1e3, torch.bfloat16: 1e25, torch.float32: 1e25, torch.float64: 1e70}


def inputs(dtype: torch.dtype) -> dict[str, Tensor]:
    large, limits = LARGE[dtype], torch.finfo(dtype)
    small = 1 / large

    def of(values: object) -> Tensor:
        return torch.tensor(values, dtype=torch.float64).to(dtype)

    def signed(*values: float) -> Tensor:
        return of([*values, *(-value for value in values)])

    sides = signed(0, small, 0.5, 1, 3, large, inf)
    rows = [
        [0, 0, 0, 0],
        [3, 3, 3, 3],
        [2, -1, 2, -1],
        [2, 0, 3, -5],
        [0, 4, 0, 1],
        [large, -2 * large, 3 * large, large / 2],
        [small, -2 * small, 3 * small, small / 2],
        [small, large, large, small],
        [1000, 1004, 992, 1016],
        [1, -inf, 2, 0.5],
        [1, inf, 2, 0.5],
    ]
    regular = torch.tensor([[4, 1, 0.5], [1, 3, -1], [0.5, -1, 2]], dtype=torch.float64)
    full = [regular * scale**0.5 for scale in (1, large, small)]
    full += [torch.eye(3), torch.diag(of([2, 2, 5]))]
    return {
        "numbers": signed(0, limits.tiny, small, 0.5, 1 - limits.eps, 1, 3, 12, 40, large, inf),
        "pairs": torch.cartesian_prod(sides, sides),
        "rows": of(rows),
        "matrices": torch.stack([matrix.to(dtype) for matrix in full]),
    }


def of_pairs(f: Callable[[Tensor, Tensor], Tensor]) -> Function:
    return lambda x: f(x[:, 0], x[:, 1])


def norm(order: float) -> Function:
    return lambda x: linalg.vector_norm(x, order, -1)


def from_lower(x: Tensor) -> Tensor:
    """PyTorch would spread the gradient over both triangles."""
    return x.tril() + x.tril(-1).mT


PLAIN = (
    "abs acos asin asinh atan atanh ceil cos cosh erf exp floor log log10 log1p log2 negative"
    " reciprocal relu round sigmoid sign sin sinh sqrt square tan tanh trunc"
)
BINARY = "add sub mul div pow maximum minimum atan2 hypot logaddexp copysign"

FUNCTIONS: dict[str, dict[str, Function]] = {
    "numbers": {name: getattr(torch, name) for name in PLAIN.split()}
    | {
        # PyTorch adds 1 to the result, and so loses a small slope.
        "expm1": lambda x: x.exp() - 1,
        # PyTorch gives a slope below -1, where there is no value.
        "acosh": lambda x: (x * torch.where(x < 0, nan, 1)).acosh(),
        "silu": F.silu,
        "gelu": F.gelu,
        "geluTanh": lambda x: F.gelu(x, approximate="tanh"),
        "cube": lambda x: x**3,
        "powerOfZero": lambda x: x**0,
        "twoToThe": lambda x: 2**x,
        "clip": lambda x: x.maximum(torch.tensor(-1.0)).minimum(torch.tensor(3.0)),
        "remainder": lambda x: x % 2,
    },
    "pairs": {name: of_pairs(getattr(torch, name)) for name in BINARY.split()},
    "rows": {
        "sum": lambda x: x.sum(-1),
        "mean": lambda x: x.mean(-1),
        "prod": lambda x: x.prod(-1),
        "max": lambda x: x.amax(-1),
        "min": lambda x: x.amin(-1),
        "variance": lambda x: (x - x.mean(-1, keepdim=True)).square().mean(-1),
        "std": lambda x: x.std(-1, correction=0),
        # Unshifted, PyTorch gives each of two large and equal elements the whole slope.
        "logsumexp": lambda x: (x - x.amax(-1, keepdim=True).detach()).logsumexp(-1),
        "cumulativeSum": lambda x: x.cumsum(-1),
        "cumulativeProd": lambda x: x.cumprod(-1),
        "sort": lambda x: x.sort(stable=True).values,
        "median": lambda x: x.sort(stable=True).values[:, 1:3].mean(-1),
        "quantile": lambda x: x.sort(stable=True).values[:, :2] @ x.new_tensor([0.25, 0.75]),
        "norm": norm(2),
        "norm1": norm(1),
        "norm3": norm(3),
        "normInfinity": norm(inf),
        "softmax": lambda x: x.softmax(-1),
        "logSoftmax": lambda x: x.log_softmax(-1),
        "crossEntropy": lambda x: -x.log_softmax(-1)[:, 0],
        "layerNorm": lambda x: F.layer_norm(x, (4,)),
        "rmsNorm": lambda x: F.rms_norm(x, (4,), eps=1e-5),
        "maxPool2d": lambda x: F.max_pool2d(x.reshape(-1, 2, 2), 2, 1, 1),
        "avgPool2d": lambda x: F.avg_pool2d(x.reshape(-1, 2, 2), 2, 1, 1),
        "vecdot": lambda x: linalg.vecdot(x, x),
    },
    "matrices": {
        "det": linalg.det,
        "slogdet": lambda x: linalg.slogdet(x).logabsdet,
        "inv": linalg.inv,
        "pinv": linalg.pinv,
        "solve": lambda x: linalg.solve(x, x.new_ones(3, 1)),
        "cholesky": lambda x: linalg.cholesky(from_lower(x)),
        "qr": lambda x: linalg.qr(x).R.abs(),
        # Equal values have a gradient only together.
        "eigvalsh": lambda x: linalg.eigvalsh(from_lower(x)).sum(-1),
        "svdvals": lambda x: linalg.svdvals(x).sum(-1),
    },
}


def gradient(f: Function, x: Tensor) -> Tensor:
    """That of the results, weighted 1, 2, 3, 1, 2 and so on."""
    wide = x.double().clone().requires_grad_()
    y = f(wide).flatten()
    return torch.autograd.grad(y, wide, (torch.arange(len(y)) % 3 + 1).double())[0].to(x.dtype)


def main() -> None:
    arrays = {}
    for dtype in LARGE:
        prefix = str(dtype).removeprefix("torch.").upper()
        for family, x in inputs(dtype).items():
            arrays[f"{prefix}/{family}"] = x
            for name, f in FUNCTIONS[family].items():
                arrays[f"{prefix}/{family}/{name}"] = gradient(f, x).contiguous()
    safetensors.torch.save_file(
        arrays, Path(__file__).with_name("edges.safetensors"), {"torch": torch.__version__}
    )


if __name__ == "__main__":
    main()
