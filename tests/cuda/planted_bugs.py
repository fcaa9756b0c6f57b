"""Proves that the emulator passes correct programs, and names the mistake in each wrong one.

Run it under environment.sh's `emulated`. Errors stick, so each case gets a process of its own.
"""

import ctypes
import math
import os
import resource
import signal
import struct
import sys
import tempfile
import traceback
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_size_t, c_void_p
from functools import partial
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from cuda_calls import PRELUDE, Arguments, Failure, Gpu, compile_image, create, driver, floats_at

N = 500
Program = Callable[[Gpu], object]


class Case(NamedTuple):
    name: str
    program: Program
    expected: str | None  # Part of what it prints as it fails, or None if it is correct.
    settings: dict[str, str]


CASES: list[Case] = []


def case(expected: str | None, **settings: str) -> Callable[[Program], None]:
    return lambda program: CASES.append(Case(program.__name__, program, expected, settings))


def run_kernel(body: str, gpu: Gpu) -> c_void_p:
    """Runs two blocks, with n = N, x = 0, 1, ..., N - 1, and room for as many in y."""
    y = gpu.allocate(4 * N)
    gpu.launch(gpu.kernel(body), Arguments(gpu.upload(range(N)), y, N))
    gpu.wait()
    return y


COPY = "if (i < n) y[i] = x[i];"
TILE = "__shared__ float tile[256], next[256]; float* p = tile; next[t] = 0; "
COUNTER = "auto count = (unsigned long long*)x; "
FOURS = "auto same = [](Four v) { return v; }; auto pass = [=](Four v) { return same(v); }; "
BODY_LINE = PRELUDE.count("\n") + 1

KERNEL_BUGS = [
    (f"out-of-bounds read in block 1, thread 244, at line {BODY_LINE}", "if (x[i] < 0) *y = 0;"),
    ("out-of-bounds read", "if (i < n) y[i] = x[i - 1];"),
    ("out-of-bounds read", FOURS + "if (pass(((Four*)x)[i]).lanes[0] < 0) *y = 0;"),
    ("out-of-bounds write", FOURS + "((Four*)y)[i] = pass({});"),
    ("out-of-bounds write", "y[i] = 0;"),
    ("out-of-bounds write", TILE + "p[t + 1] = 0;"),
    ("out-of-bounds read", TILE + "__syncthreads(); if (i == 0) y[0] = p[-1];"),
    ("out-of-bounds array index", "float a[4] = {}; if (a[t]) *y = 0;"),
    ("misaligned access", "if (i == 0) *y = *(float*)((char*)x + 2);"),
    ("misaligned access", "if (i == 0) *(Four*)y = *(Four*)(x + 2);"),
    ("misaligned access", "if (i == 0) *(Eight*)(y + 4) = *(Eight*)x;"),
    ("misaligned access", TILE + "if (i == 0) *(Four*)(p + 1) = *(Four*)x;"),
    ("uninitialised read", "if (i < n) y[i] += 1;"),
    ("uninitialised read", "if (i == 0) *(Four*)x = *(Four*)y;"),
    ("uninitialised read", "if (i == 0) { *(char*)y = 0; *x = *y; }"),
    ("uninitialised read in block 1", TILE + "if (i < 256) p[t] = 0; if (p[t]) *y = 0;"),
    ("race within a block", "if (i < 2) *y = t;"),
    ("race within a block", "if (i < 2) x[i] = x[i + 1];"),
    ("race within a block", TILE + "p[t] = t; if (t && p[t - 1] < 0) *y = 0;"),
    ("race within a block", "if (*x + i == 255) *x = 1;"),
    ("race within a block", COUNTER + "atomicAdd(count, 1ull); if (t == 255) *y = *count;"),
    ("race between blocks", "if (t == 0) *y = i;"),
    ("race between blocks", "bool last = *x + i == 256; __syncthreads(); if (last) *x = 1;"),
    ("divergent barrier", "if (t < 128) __syncthreads();"),
    ("divergent barrier", "if (t < 128) __syncthreads();\nelse __syncthreads();"),
    ("bad shuffle mask", "__shfl_xor_sync(0xffff, t, 1);"),
    ("bad shuffle mask", "if (t < 16) __shfl_xor_sync(0xffff, t, 16);"),
    ("bad shuffle mask", "if (t < 16) __shfl_xor_sync(~0u, t, 1); __syncthreads();"),
    ("signed overflow", "if (i == 0) *y = n * n * n * n;"),
    ("shift out of range", "if (i == 32) *y = 1u << t;"),
    ("float-to-integer cast out of range", "if (i == 0) *y = (int)(x[3] * 1e9f);"),
    ("integer division by zero", "if (i == 0) *y = n / t;"),
    ("missing return", "auto f = [&]() -> int { if (t) return 1; }; f();"),
]
CASES += [Case(body, partial(run_kernel, body), kind, {}) for kind, body in KERNEL_BUGS]


@case(None)
def block_sums_by_shuffles_and_shared_memory(gpu: Gpu) -> None:
    body = """
      __shared__ alignas(16) float sums[8];
      float v = i < n ? x[i] : 0;
      for (int bit = 16; bit; bit /= 2) v += __shfl_xor_sync(~0u, v, bit);
      if (t % 32 == 0) sums[t / 32] = v;
      __syncthreads();
      if (t) return;
      Four a = *(Four*)sums, b = *(Four*)(sums + 4);
      y[blockIdx.x] = 0;
      for (int k = 0; k < 4; k++) y[blockIdx.x] += a.lanes[k] + b.lanes[k];"""
    assert gpu.download(run_kernel(body, gpu), 2) == [sum(range(256)), sum(range(256, N))]


@case(None)
def scan_within_warps(gpu: Gpu) -> None:
    body = """
      long long v = 1ll << 40;
      for (int by = 1; by < 32; by *= 2) {
        long long below = __shfl_up_sync(~0u, v, by);
        if (t % 32 >= by) v += below;
      }
      double last = __shfl_sync(~0u, (double)v, 31);
      if (i < n) y[i] = v / last;"""
    assert gpu.download(run_kernel(body, gpu), N) == [(i % 32 + 1) / 32 for i in range(N)]


@case(None)
def atomics_and_neighbouring_bytes_are_no_race(gpu: Gpu) -> None:
    body = "auto p = (unsigned long long*)x; atomicAdd(p, 1ull); atomicMin(p + 1, i + 7ull);"
    x, y = gpu.upload([0, 99], "Q"), gpu.allocate(512)
    gpu.launch(gpu.kernel(body + "((unsigned char*)y)[i] = t;"), Arguments(x, y))
    assert gpu.download(x, 2, "Q") == [512, 7]
    assert gpu.download(y, 512, "B") == 2 * list(range(256))


@case(None)
def halves_round_to_nearest_even(gpu: Gpu) -> None:
    halves = struct.unpack("31744e", struct.pack("31744H", *range(31744)))
    values = [*halves, *((a + b) / -2 for a, b in pairwise(halves))]
    expected = [struct.unpack("e", struct.pack("e", value))[0] for value in values]
    x = gpu.upload([*values, 65520])
    kernel = gpu.kernel("if (i < n) x[i] = half_to_float(float_to_half(x[i]));")
    gpu.launch(kernel, Arguments(x, None, len(values) + 1), blocks=256)
    assert gpu.download(x, len(values) + 1) == [*expected, math.inf]


@case(None)
def a_hot_kernel_is_still_right_once_optimised(gpu: Gpu) -> None:
    kernel = gpu.kernel("for (int k = 0; k < n; k++) x[i] += sqrt(1.0f);")
    x = gpu.upload([0] * 512)
    for _ in range(5):
        gpu.launch(kernel, Arguments(x, None, 10_000))
        gpu.wait()
    assert gpu.download(x, 512) == [50_000] * 512


@case(None)
def work_runs_only_as_far_as_a_wait_needs(gpu: Gpu) -> None:
    x, event = gpu.upload([7]), create("cuEventCreate", 2)
    first, second = gpu.pin(bytes(4)), gpu.pin(bytes(4))
    gpu.copy_out(first, x, 4)
    driver("cuEventRecord", event, gpu.stream)
    gpu.copy_out(second, x, 4)
    assert floats_at(first, 1) == [0]
    driver("cuEventSynchronize", event)
    assert floats_at(first, 1) + floats_at(second, 1) == [7, 0]


@case(None)
def threads_share_the_devices(_: Gpu) -> None:
    def copy(ordinal: int) -> list[float]:
        gpu = Gpu(ordinal)
        return gpu.download(run_kernel(COPY, gpu), N)

    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(copy, [0, 0, 1, 1])) == [list(range(N))] * 4


@case(None, TENURE_EMULATOR_MEMORY="1000")
def running_out_of_memory_is_recoverable(gpu: Gpu) -> None:
    x = gpu.allocate(600)
    try:
        gpu.allocate(600)
    except Failure as failure:
        assert str(failure) == "CUDA_ERROR_OUT_OF_MEMORY"
        driver("cuMemFree_v2", x)
    gpu.allocate(1000)


@case(None, TENURE_EMULATOR_DRIVER="12040")
def nvrtc_12_serves_an_older_driver(gpu: Gpu) -> None:
    gpu.kernel(COPY, major=12)


@case(None)
def products_are_column_major(gpu: Gpu) -> None:
    # [1 2 3; 4 5 6] [7 8; 9 10; 11 12] = [58 64; 139 154]. A's columns are padded with a 0.
    for code in "fd":
        a = gpu.upload([1, 4, 0, 2, 5, 0, 3, 6], code)
        b = gpu.upload([7, 9, 11, 8, 10, 12], code)
        c = gpu.allocate(64)
        gpu.multiply((0, 0), (2, 2, 3), [(a, 3, 0), (b, 3, 0), (c, 2, 4)], batches=2, code=code)
        assert gpu.download(c, 8, code) == [58, 139, 64, 154] * 2
        # Twice the transpose of that, less what was there.
        gpu.multiply((1, 1), (2, 2, 3), [(b, 3, 0), (a, 3, 0), (c, 2, 0)], (2, -1), code=code)
        assert gpu.download(c, 4, code) == [58, -11, 214, 154]


def wrong_product(leading: int, stride: int, beta: float, gpu: Gpu) -> None:
    a = gpu.upload([1, 2, 3, 4])
    matrices = [(a, leading, 0), (a, 2, 0), (gpu.allocate(32), 2, stride)]
    gpu.multiply((0, 0), (2, 2, 2), matrices, (1, beta), batches=2)
    gpu.wait()


for kind, leading, stride, beta in [
    ("leading dimension too small", 1, 4, 0),
    ("out-of-bounds read", 3, 4, 0),
    ("out-of-bounds write", 2, 5, 0),
    ("race between blocks", 2, 3, 0),
    ("uninitialised read", 2, 4, 1),
]:
    product = partial(wrong_product, leading, stride, beta)
    CASES.append(Case(f"product: {kind}", product, f"Batched: {kind}", {}))


@case("kernel planted: use after free")
def free_under_queued_work(gpu: Gpu) -> None:
    x, y = gpu.upload([1]), gpu.allocate(4)
    gpu.launch(gpu.kernel(COPY), Arguments(x, y, 1))
    driver("cuMemFree_v2", y)
    gpu.allocate(4)
    gpu.wait()


@case("pinned memory changed")
def staging_reused_too_early(gpu: Gpu) -> None:
    host = gpu.pin(b"abcd")
    gpu.copy_in(gpu.allocate(4), host, 4)
    ctypes.memset(host, 0, 4)
    gpu.wait()


@case("pinned memory freed")
def staging_freed_too_early(gpu: Gpu) -> None:
    host = gpu.pin(b"abcd")
    gpu.copy_in(gpu.allocate(4), host, 4)
    driver("cuMemFreeHost", host)
    gpu.wait()


@case("another device's memory")
def kernel_reads_another_device(gpu: Gpu) -> None:
    x, other = gpu.upload([1]), Gpu(1)
    other.launch(other.kernel(COPY), Arguments(x, other.allocate(4), 1))
    other.wait()


@case("not the current device's function")
def function_of_another_device(gpu: Gpu) -> None:
    kernel = gpu.kernel(COPY)
    Gpu(1).launch(kernel, Arguments())


@case("not the current device's stream")
def stream_of_another_device(gpu: Gpu) -> None:
    Gpu(1)
    gpu.wait()


@case("not the current device's event")
def event_of_another_device(gpu: Gpu) -> None:
    event = create("cuEventCreate", 0)
    driver("cuEventRecord", event, Gpu(1).stream)


@case("no current context")
def no_context(gpu: Gpu) -> None:
    create("cuCtxPopCurrent_v2")
    gpu.allocate(4)


@case("not a live allocation")
def double_free(gpu: Gpu) -> None:
    x = gpu.allocate(4)
    driver("cuMemFree_v2", x)
    driver("cuMemFree_v2", x)


@case("CUDA_ERROR_LAUNCH_FAILED", TENURE_EMULATOR_FAIL_KERNEL="planted")
def errors_stick(gpu: Gpu) -> None:
    try:
        run_kernel(COPY, gpu)
    except Failure:
        gpu.allocate(4)


HAS_KEYS = "ospke" in Path("/proc/cpuinfo").read_text()


@case("SIGSEGV", **({} if HAS_KEYS else {"TENURE_EMULATOR_MPROTECT": "1"}))
def host_reads_device_memory(gpu: Gpu) -> None:
    floats_at(run_kernel(COPY, gpu), 1)


@case("SIGSEGV", TENURE_EMULATOR_MPROTECT="1")
def host_reads_device_memory_without_protection_keys(gpu: Gpu) -> None:
    floats_at(run_kernel(COPY, gpu), 1)


@case("compiler newer than the driver", TENURE_EMULATOR_DRIVER="12040")
def nvrtc_13_with_an_older_driver(gpu: Gpu) -> None:
    gpu.kernel(COPY)


HOST_BUGS: dict[str, Program] = {
    "not pinned memory": lambda gpu: gpu.copy_in(gpu.allocate(4), b"abcd", 4),
    "cuMemcpyDtoHAsync_v2: out-of-bounds read": lambda gpu: gpu.download(gpu.upload([1]), 2),
    "cuMemcpyDtoHAsync_v2: uninitialised read": lambda gpu: gpu.download(gpu.allocate(4), 1),
    "cuMemsetD8Async: out-of-bounds write": lambda gpu: driver(
        "cuMemsetD8Async", gpu.allocate(4), 0, c_size_t(5), gpu.stream
    ),
    "empty allocation": lambda gpu: gpu.allocate(0),
    "empty launch": lambda gpu: gpu.launch(gpu.kernel(COPY), Arguments(), blocks=0),
    "oversized launch": lambda gpu: gpu.launch(gpu.kernel(COPY), Arguments(), threads=257),
    "another architecture": lambda _: create("cuModuleLoadData", compile_image(PRELUDE + "}", 75)),
    "not an image": lambda _: create("cuModuleLoadData", compile_image(PRELUDE + "}", 90)[:-9]),
}
CASES += [Case(kind, program, kind, {}) for kind, program in HOST_BUGS.items()]


def outcome(planted: Case) -> tuple[bool, str]:
    """Runs a case in a child process, and returns whether it succeeded and what it printed."""
    with tempfile.TemporaryFile("w+") as output:
        child = os.fork()
        if child == 0:
            os.dup2(output.fileno(), sys.stderr.fileno())
            os.environ.update(planted.settings)
            try:
                planted.program(Gpu())
            except Exception:  # noqa: BLE001 (the child must not return to the parent's loop)
                # The frames would quote source, in which the expected words might stand.
                traceback.print_exc(limit=0)
                os._exit(1)
            os._exit(0)
        status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
        output.seek(0)
        return status == 0, output.read() + (signal.Signals(-status).name if status < 0 else "")


def main() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    # These kernels are not the library's, so compile_kernels.py must not see them.
    os.environ["TENURE_EMULATOR_SOURCES"] = ""
    folder = Path(os.environ["TENURE_CUDA_PATH"].split(":")[0]).parent
    os.environ["TENURE_CUDA_PATH"] += f":{folder / 'nvrtc12'}"
    wrong = 0
    for planted in CASES:
        succeeded, output = outcome(planted)
        if planted.expected is None:
            as_expected = succeeded and not output
        else:
            as_expected = not succeeded and planted.expected in output
        if not as_expected:
            wrong += 1
            print(f"{planted.name}\n  expected: {planted.expected}\n  got: {output or 'success'}")
    bugs = sum(planted.expected is not None for planted in CASES)
    print(f"{bugs} planted bugs and {len(CASES) - bugs} correct programs: {wrong} misjudged")
    sys.exit(wrong > 0)


if __name__ == "__main__":
    main()
