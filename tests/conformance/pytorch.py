"""PyTorch's functions as references."""

from collections.abc import Callable
from typing import Any

import numpy as np
import torch
from reference import ErrorKind, Op


def torch_op(name: str, function: Callable[..., Any], invalid: ErrorKind = "Shape") -> Op:
    """Arrays become tensors on the way in. PyTorch's own errors count as `invalid`."""

    def tensor(value: Any) -> Any:
        return torch.from_numpy(value.copy()) if isinstance(value, np.ndarray) else value

    def reference(*args: Any, **named: Any) -> Any:
        try:
            result = function(*map(tensor, args), **{k: tensor(v) for k, v in named.items()})
        except (RuntimeError, AssertionError, NotImplementedError) as error:
            raise ValueError from error
        return result.resolve_conj().numpy()

    return Op(name, reference, invalid)
