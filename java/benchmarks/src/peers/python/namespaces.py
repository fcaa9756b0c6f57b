"""NumPy and PyTorch under one set of names, so that a twin is written once for both.

Most names are the libraries' own. Where they differ, PyTorch gets NumPy's.
"""

from functools import partial
from types import SimpleNamespace
from typing import Any

import numpy as np
from programs import load_pytorch

Array = Any
Library = Any


def _with(module: Any, **extras: Any) -> Library:
    return SimpleNamespace(**(vars(module) | extras))


def numpy_namespace() -> Library:
    generator = np.random.default_rng(1)
    return _with(
        np,
        adopt=lambda array, dtype: array.astype(dtype),
        at_least=np.maximum,
        generator=generator,
        normal=generator.standard_normal,
        uniform=generator.random,
    )


def pytorch_namespace() -> Library:
    torch = load_pytorch()
    torch.set_default_dtype(torch.float64)
    nn = torch.nn.functional
    return _with(
        torch,
        adopt=lambda array, dtype: torch.from_numpy(array).to(getattr(torch, dtype), copy=True),
        astype=torch.Tensor.to,
        at_least=torch.clamp_min,
        copy=torch.clone,
        # PyTorch's own median picks the lower of the middle two.
        median=lambda x, axis=None: torch.quantile(x, 0.5, axis),
        nn=nn,
        normal=torch.randn,
        pad=lambda x, width: nn.pad(x, (width,) * (2 * x.ndim)),
        repeat=torch.repeat_interleave,
        sort=lambda x, axis=-1: torch.sort(x, axis).values,
        std=partial(torch.std, correction=0),
        take_along_axis=torch.take_along_dim,
        uniform=torch.rand,
        var=partial(torch.var, correction=0),
    )
