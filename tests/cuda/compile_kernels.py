"""Compiles every source that the emulator has seen with the real NVRTC, and tabulates the costs.

Run it under environment.sh's `emulated`, after the tests. It fails on an error, on a warning, and
on a kernel in kernels/ that no test has reached.
"""

import ctypes
import os
import re
import sys
from collections import defaultdict
from concurrent.futures import ProcessPoolExecutor
from functools import cache
from pathlib import Path

from cuda_calls import OPTIONS, Failure, run_nvrtc

KERNELS = Path(__file__).resolve().parents[2] / "kernels"
ARCHITECTURES = (75, 90)
KERNEL_NAME = re.compile(r'extern "C" __global__ void (?:__launch_bounds__\(.*?\) )?(\w+)\(')
STATISTICS = {
    "registers": re.compile(r"Used (\d+) registers"),
    "spill": re.compile(r"(\d+) bytes spill stores"),
    "stack": re.compile(r"(\d+) bytes (?:stack frame|cumulative stack size)"),
}


@cache
def real_nvrtc() -> ctypes.CDLL:
    folder = Path(os.environ["TENURE_REAL_NVRTC"])
    for builtins in folder.glob("libnvrtc-builtins.so.*"):
        ctypes.CDLL(str(builtins))
    return ctypes.CDLL(str(folder / "libnvrtc.so.13"))


def log_path(source: Path, architecture: int) -> Path:
    """Where this script and the pass-through NVRTC keep the log of a successful compilation."""
    major, minor = ctypes.c_int(), ctypes.c_int()
    real_nvrtc().nvrtcVersion(ctypes.byref(major), ctypes.byref(minor))
    return source.with_suffix(f".nvrtc-{major.value}.{minor.value}.sm_{architecture}.log")


def compile_source(job: tuple[Path, int]) -> str | None:
    """Writes the log, or returns the errors."""
    source, architecture = job
    options = [
        f"--gpu-architecture=sm_{architecture}",
        *OPTIONS,
        "--ptxas-options=-v",
    ]
    try:
        _, log = run_nvrtc(real_nvrtc(), source.read_text(), options)
    except Failure as failure:
        return f"{source}, for sm_{architecture}:\n{failure}"
    temporary = source.with_suffix(f".{os.getpid()}.tmp")
    temporary.write_text(log)
    temporary.replace(log_path(source, architecture))
    return None


def print_table(variants: dict[str, list[Path]], logs: dict[tuple[Path, int], str]) -> None:
    width = max(map(len, ["kernel", *variants]))
    titles = "".join(f"{f'sm_{architecture}':>22}{'':11}" for architecture in ARCHITECTURES)
    print(f"{'':{width + 10}}{titles}".rstrip())
    headings = "".join(f"{heading:>11}" for heading in STATISTICS) * len(ARCHITECTURES)
    print(f"{'kernel':{width}}{'variants':>10}{headings}")
    for name, sources in sorted(variants.items()):
        row = f"{name:{width}}{len(sources):10}"
        for architecture in ARCHITECTURES:
            text = "".join(logs.get((source, architecture), "") for source in sources)
            for pattern in STATISTICS.values():
                row += f"{max(map(int, pattern.findall(text)), default=0):11}"
        print(row)
    print("Each figure is the most of any variant. Spill and stack are in bytes.")


def main() -> None:
    sources = sorted(Path(os.environ["TENURE_EMULATOR_SOURCES"]).glob("*.cu"))
    if not sources:
        sys.exit("No source has been recorded. Run the tests under the emulator first.")
    jobs = [(source, architecture) for source in sources for architecture in ARCHITECTURES]
    missing = [job for job in jobs if not log_path(*job).exists()]
    print(f"{len(sources)} sources, {len(missing)} compilations still to do", flush=True)
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        problems = [error for error in pool.map(compile_source, missing) if error]

    logs = {job: log_path(*job).read_text() for job in jobs if log_path(*job).exists()}
    for (source, architecture), log in logs.items():
        if re.search(r"\bwarning\b", log):
            problems.append(f"{source}, for sm_{architecture}:\n{log}")

    variants: dict[str, list[Path]] = defaultdict(list)
    for source in sources:
        variants[KERNEL_NAME.findall(source.read_text())[-1]].append(source)
    print_table(variants, logs)

    # One mistake in a shared header shows in every source.
    for problem in problems[:5]:
        print(problem, file=sys.stderr)
    if problems:
        print(f"{len(problems)} compilations gave errors or warnings.", file=sys.stderr)
    unreached = [
        f"{name} ({header.name})"
        for header in sorted(KERNELS.glob("*.cuh"))
        for name in re.findall(r"^\s*// Kernel: (\w+)", header.read_text(), re.MULTILINE)
        if name not in variants
    ]
    if unreached:
        print(f"No test reached these kernels: {', '.join(unreached)}", file=sys.stderr)
    sys.exit(bool(problems or unreached))


if __name__ == "__main__":
    main()
