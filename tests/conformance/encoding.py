"""A case as one line of JSON. decode.rs in rust/conformance reads it.

An array is a string such as "int8(2,2) 1 2 3 4", or "float32(5000) seed 7" for a Seeded one.
A complex element is its two parts. A float is a string too, since JSON has no NaN.
A slice is [start, stop, step].
"""

import json
from typing import Any

import numpy as np
from reference import Case, Failure
from samples import BFLOAT16, COMPLEX, FLOATS, Seeded


def line(case: Case) -> str:
    fields: dict[str, Any] = {"op": case.op, "args": encode(case.args)}
    fields["named"] = {name: encode(value) for name, value in case.named.items()}
    if isinstance(case.want, Failure):
        fields |= {"error": case.want.kind, "says": case.want.says}
    else:
        fields |= {"want": encode(case.want), "ulps": case.ulps, "near": case.slack}
    return json.dumps({k: v for k, v in fields.items() if v}, separators=(",", ":")) + "\n"


def encode(value: Any) -> Any:
    match value:
        case np.ndarray():
            return " ".join([header(value), *map(element, value.flat)])
        case Seeded():
            return f"{header(value)} seed {value.seed}"
        case np.dtype():
            return value.name
        case float():
            return repr(value)
        case slice():
            return [value.start, value.stop, 1 if value.step is None else value.step]
        case list() | tuple():
            return [encode(item) for item in value]
        case _:
            return "..." if value is Ellipsis else value


def header(array: Any) -> str:
    return f"{array.dtype.name}({','.join(map(str, array.shape))})"


def element(x: Any) -> str:
    """Digits enough to identify the element within its dtype."""
    if x.dtype in COMPLEX:
        return f"{element(x.real)} {element(x.imag)}"
    if x.dtype not in FLOATS:
        return str(int(x))
    return f"{float(x):.4g}" if x.dtype == BFLOAT16 else str(x).removesuffix(".0")
