"""Just enough of the driver, NVRTC and cuBLAS, through ctypes, for the scripts beside this one."""

import ctypes
import os
from array import array
from collections.abc import Sequence
from ctypes import byref, c_char_p, c_double, c_float, c_longlong, c_size_t, c_void_p
from functools import cache
from pathlib import Path

OPTIONS = ["--std=c++17", "--fmad=false", "--device-as-default-execution-space", "--no-cache"]

PRELUDE = """
struct Arguments { float* x; float* y; int n; };
struct alignas(16) Four { float lanes[4]; };
struct alignas(32) Eight { float lanes[8]; };
#ifdef __CUDA_ARCH__
float half_to_float(unsigned short bits) { return 0; }
unsigned short float_to_half(float x) { return 0; }
#endif
extern "C" __global__ void __launch_bounds__(256) planted(const Arguments arguments) {
  float* x = arguments.x;
  float* y = arguments.y;
  int n = arguments.n, t = threadIdx.x, i = blockIdx.x * blockDim.x + t;
"""


class Failure(Exception):
    """A call returned an error. The message is the error's name."""


class Arguments(ctypes.Structure):
    _fields_ = [("x", c_void_p), ("y", c_void_p), ("n", ctypes.c_int)]


@cache
def library(name: str) -> ctypes.CDLL:
    paths = [Path(folder, name) for folder in os.environ["TENURE_CUDA_PATH"].split(":")]
    return ctypes.CDLL(next((str(path) for path in paths if path.exists()), name))


def driver(function: str, *arguments: object) -> None:
    cuda = library("libcuda.so.1")
    if status := getattr(cuda, function)(*arguments):
        name = c_char_p()
        cuda.cuGetErrorName(status, byref(name))
        raise Failure((name.value or b"").decode())


def create(function: str, *arguments: object) -> c_void_p:
    """Calls a function of the driver whose first parameter receives a handle or an address."""
    result = c_void_p()
    driver(function, byref(result), *arguments)
    return result


def cublas(function: str, *arguments: object) -> None:
    if status := getattr(library("libcublas.so.13"), function)(*arguments):
        raise Failure(f"cuBLAS status {status}")


def run_nvrtc(nvrtc: ctypes.CDLL, source: str, options: list[str]) -> tuple[bytes, str]:
    """Returns the cubin and the log."""
    program = c_void_p()

    def fetch(part: str) -> bytes:
        size = c_size_t()
        getattr(nvrtc, f"nvrtcGet{part}Size")(program, byref(size))
        output = ctypes.create_string_buffer(size.value)
        getattr(nvrtc, f"nvrtcGet{part}")(program, output)
        return output.raw

    nvrtc.nvrtcCreateProgram(byref(program), source.encode(), b"kernel.cu", 0, None, None)
    encoded = (c_char_p * len(options))(*(option.encode() for option in options))
    status = nvrtc.nvrtcCompileProgram(program, len(options), encoded)
    cubin, log = fetch("CUBIN"), fetch("ProgramLog").rstrip(b"\0").decode()
    nvrtc.nvrtcDestroyProgram(byref(program))
    if status:
        raise Failure(log or f"NVRTC status {status}")
    return cubin, log


def compile_image(source: str, architecture: int, major: int = 13) -> bytes:
    options = [f"--gpu-architecture=sm_{architecture}", *OPTIONS]
    return run_nvrtc(library(f"libnvrtc.so.{major}"), source, options)[0]


def floats_at(host: c_void_p, count: int) -> list[float]:
    return array("f", ctypes.string_at(host, 4 * count)).tolist()


class Gpu:
    """A device with a stream. Making one makes its context current."""

    def __init__(self, ordinal: int = 0) -> None:
        driver("cuInit", 0)
        driver("cuCtxPushCurrent_v2", create("cuDevicePrimaryCtxRetain", ordinal))
        self.architecture = [90, 75][ordinal]
        self.stream = create("cuStreamCreate", 1)

    def allocate(self, size: int) -> c_void_p:
        return create("cuMemAlloc_v2", c_size_t(size))

    def pin(self, content: bytes) -> c_void_p:
        host = create("cuMemHostAlloc", c_size_t(len(content)), 0)
        ctypes.memmove(host, content, len(content))
        return host

    def copy_in(self, address: c_void_p, host: object, size: int) -> None:
        driver("cuMemcpyHtoDAsync_v2", address, host, c_size_t(size), self.stream)

    def copy_out(self, host: c_void_p, address: c_void_p, size: int) -> None:
        driver("cuMemcpyDtoHAsync_v2", host, address, c_size_t(size), self.stream)

    def wait(self) -> None:
        driver("cuStreamSynchronize", self.stream)

    def upload(self, values: Sequence[float], code: str = "f") -> c_void_p:
        content = array(code, values).tobytes()
        address = self.allocate(len(content))
        self.copy_in(address, self.pin(content), len(content))
        return address

    def download(self, address: c_void_p, count: int, code: str = "f") -> list[float]:
        size = count * array(code).itemsize
        host = self.pin(bytes(size))
        self.copy_out(host, address, size)
        self.wait()
        return list(array(code, ctypes.string_at(host, size)))

    def kernel(self, body: str, major: int = 13) -> c_void_p:
        image = compile_image(f"{PRELUDE}{body}\n}}\n", self.architecture, major)
        return create("cuModuleGetFunction", create("cuModuleLoadData", image), b"planted")

    def launch(
        self, kernel: c_void_p, arguments: Arguments, blocks: int = 2, threads: int = 256
    ) -> None:
        parameters = (c_void_p * 1)(ctypes.addressof(arguments))
        shape = (blocks, 1, 1, threads, 1, 1)
        driver("cuLaunchKernel", kernel, *shape, 0, self.stream, parameters, None)

    def multiply(
        self,
        transposes: tuple[int, int],
        sizes: tuple[int, int, int],
        matrices: Sequence[tuple[c_void_p, int, int]],
        scales: tuple[float, float] = (1, 0),
        batches: int = 1,
        code: str = "f",
    ) -> None:
        """Takes m, n and k; the address, leading dimension and stride of A, B, C; alpha, beta."""
        handle = c_void_p()
        cublas("cublasCreate_v2", byref(handle))
        cublas("cublasSetStream_v2", handle, self.stream)
        alpha, beta = (byref(c_float(x) if code == "f" else c_double(x)) for x in scales)
        a, b, c = ((start, leading, c_longlong(stride)) for start, leading, stride in matrices)
        function = f"cublas{'S' if code == 'f' else 'D'}gemmStridedBatched"
        cublas(function, handle, *transposes, *sizes, alpha, *a, *b, beta, *c, batches)
