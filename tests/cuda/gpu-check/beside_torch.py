"""Times in PyTorch what rust/cuda/examples/speed.rs has timed, and tabulates both against a copy.

It takes the side of the operands, and reads that program's output. Without PyTorch, or without a
GPU that it can use, its column stays empty.
"""

import statistics
import sys
import time
from collections.abc import Callable
from typing import Any

ROUNDS, CALLS = 9, 5

# How many operands each reads or writes in full.
PASSES: dict[str, float] = {
    "copy": 2,
    "fused": 3,
    "sum": 1,
    "sum-rows": 1,
    "sum-columns": 1,
    "softmax": 2,
}
PASSES |= {"quantised": 34 / 32 / 4, "cache": 1}

# The operations of the others, over the cube of the side.
OPERATIONS = {"matmul": 2, "matmul-half": 2, "attention": 1 / 8}


def time_torch(side: int) -> dict[str, float]:
    try:
        import torch
    except ImportError:
        return {}
    if not torch.cuda.is_available():
        return {}

    def seconds(work: Callable[[], object]) -> float:
        times = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            for _ in range(CALLS):
                work()
            torch.cuda.synchronize()
            times.append((time.perf_counter() - start) / CALLS)
        return statistics.median(times)

    def chain(x: Any, y: Any) -> Any:
        return torch.tanh(x * 0.5 + y) * x

    x, y = torch.randn(2, side, side, device="cuda")
    compiled = torch.compile(chain)
    half, text = x.half(), x.view(1, side // 64, side, 64)[:, :, : side // 4].contiguous()
    attention = torch.nn.functional.scaled_dot_product_attention
    with torch.inference_mode():
        return {
            "copy": seconds(x.clone),
            "fused": seconds(lambda: compiled(x, y)),
            "sum": seconds(x.sum),
            "sum-rows": seconds(lambda: x.sum(1)),
            "sum-columns": seconds(lambda: x.sum(0)),
            "softmax": seconds(lambda: x.softmax(-1)),
            "matmul": seconds(lambda: x @ y),
            "matmul-half": seconds(lambda: half @ half),
            "attention": seconds(lambda: attention(text, text, text, is_causal=True)),
        }


def main() -> None:
    side = int(sys.argv[1])
    ours = {name: float(seconds) for name, seconds in map(str.split, sys.stdin)}
    theirs = time_torch(side)
    print(f"float32, {side} by {side}. The targets are 85% of copy, and 0.95x PyTorch for matmul.")
    print(f"{'work':12}{'ms':>10}{'rate':>16}{'of copy':>10}{'x PyTorch':>11}")
    for name, seconds in ours.items():
        if name in PASSES:
            rate = f"{PASSES[name] * 4 * side**2 / seconds / 1e9:.0f} GB/s"
            share = f"{PASSES[name] / seconds / (PASSES['copy'] / ours['copy']):.0%}"
        else:
            rate, share = f"{OPERATIONS[name] * side**3 / seconds / 1e12:.1f} TFLOP/s", ""
        ratio = f"{theirs[name] / seconds:.2f}" if name in theirs else ""
        print(f"{name:12}{seconds * 1e3:10.3f}{rate:>16}{share:>10}{ratio:>11}")


if __name__ == "__main__":
    main()
