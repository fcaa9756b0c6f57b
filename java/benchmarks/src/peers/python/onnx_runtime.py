"""ONNX Runtime's side of ./dev bench-onnx. It takes and prints what OnnxSpeed.java does."""

import os
import re
import statistics
import sys
import time
from pathlib import Path

import numpy as np
import onnxruntime


def main(model: str, inputs_file: str, seconds: float) -> None:
    inputs = dict(np.load(inputs_file))
    options = (
        onnxruntime.SessionOptions()
    )  # By default it optimises all that it can, and its threads spin.
    options.intra_op_num_threads = int(os.environ["BENCH_THREADS"])
    options.log_severity_level = 3
    start = time.perf_counter()
    session = onnxruntime.InferenceSession(model, options)
    session.run(None, inputs)
    first = time.perf_counter() - start
    peak = 1024 * int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0])

    def median(duration: float) -> float:
        times, end = list[float](), time.perf_counter() + duration
        while (start := time.perf_counter()) < end or not times:
            session.run(None, inputs)
            times.append(time.perf_counter() - start)
        return statistics.median(times)

    median(seconds / 2)
    print(first, peak, median(seconds))


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], float(sys.argv[3]))
