"""./dev bench-onnx: ONNX models in Tenure beside ONNX Runtime, printed as a Markdown table.

Usage: onnx_speed.py [NAME[:INPUTS]...], where INPUTS is the number of other inputs than the first.
"""

import os
import statistics
import sys
from pathlib import Path

from commands import run
from onnx_models import HOME, MODELS, prepare

THREADS = os.environ.get("BENCH_THREADS", str(len(os.sched_getaffinity(0))))
ROUNDS, SECONDS = int(os.environ.get("BENCH_ROUNDS", "3")), 1
SIDES: list[list[object]] = [
    ["java", "-cp", os.environ["BENCH_TENURE"], "dev.tenure.benchmarks.OnnxSpeed"],
    [sys.executable, Path(__file__).with_name("onnx_runtime.py")],
]


def measure(choice: str) -> list[list[float]]:
    """Each side's least figures over the rounds, in which the two take turns."""
    name, _, number = choice.partition(":")
    home = prepare(HOME, name)
    files = [home / "model.onnx", home / f"inputs-{number or 0}.npz"]

    def figures(side: list[object]) -> list[float]:
        return [
            float(word)
            for word in run(*side, *files, SECONDS, BENCH_THREADS=THREADS).split("\0")[0].split()
        ]

    rounds = [[figures(side) for side in SIDES] for _ in range(ROUNDS)]
    return [
        [min(values) for values in zip(*side, strict=True)] for side in zip(*rounds, strict=True)
    ]


def main() -> None:
    print("| Model | Tenure, ms | ONNX Runtime, ms | Ratio | First answer, ms | Peak memory, MB |")
    print("|---|--:|--:|--:|--:|--:|")
    ratios = []
    for choice in sys.argv[1:] or MODELS:
        (first, peak, ours), (their_first, their_peak, theirs) = measure(choice)
        ratios.append(theirs / ours)
        print(
            f"| {choice} | {ours * 1e3:.3g} | {theirs * 1e3:.3g} | {ratios[-1]:.2f}×"
            f" | {first * 1e3:.0f} against {their_first * 1e3:.0f} | {peak / 1e6:.0f} against {their_peak / 1e6:.0f} |",
            flush=True,
        )
    print(
        f"\nThe geometric mean is {statistics.geometric_mean(ratios):.2f}×, on {THREADS} threads."
    )


if __name__ == "__main__":
    main()
