"""NumPy and PyTorch under one set of names, so that a twin is written once for both.

Most names are the libraries' own. Where they differ, PyTorch gets NumPy's. In NumPy's place, SciPy
does the Fourier transforms and pandas reads tables, since they are faster.
"""

import os
from functools import partial
from tempfile import NamedTemporaryFile
from types import SimpleNamespace
from typing import Any

import numpy as np
import pandas as pd
import scipy.fft
from programs import load_pytorch

Array = Any
Library = Any


def _with(module: Any, **extras: Any) -> Library:
    return SimpleNamespace(**(vars(module) | extras))


_FILES: dict[tuple[int, ...], Any] = {}


def _saved(table: Array) -> str:
    """The CSV file that TableRows.java writes, once for each shape."""
    if table.shape not in _FILES:
        file = _FILES[table.shape] = NamedTemporaryFile()  # noqa: SIM115 - it lasts until the exit
        names = [f"c{n}" for n in range(table.shape[1])]
        frame = pd.DataFrame((table * 1000).round(4), columns=names)
        frame.astype({"c0": "int64"}).to_csv(file.name, index=False)
    return str(_FILES[table.shape].name)


def numpy_namespace() -> Library:
    generator = np.random.default_rng(1)
    workers = int(os.environ["OMP_NUM_THREADS"])
    transforms = [name for name in scipy.fft.__all__ if name.rstrip("2n").endswith("fft")]
    threaded = {name: partial(getattr(scipy.fft, name), workers=workers) for name in transforms}
    return _with(
        np,
        adopt=lambda array, dtype: array.astype(dtype),
        at_least=np.maximum,
        fft=_with(scipy.fft, **threaded),
        generator=generator,
        normal=generator.standard_normal,
        read_csv=pd.read_csv,
        saved=_saved,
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
