"""Fourier transforms, windows and spectrograms."""

from itertools import product
from typing import Any

import numpy as np
import torch
from pytorch import torch_op
from reference import Cases, Failure, Op
from samples import COMPLEX64, COMPLEX128, FLOAT16, FLOAT32, FLOAT64, INT16, counting, noise, small

NORMS = ["backward", "ortho", "forward"]


def lines() -> Cases:
    for name in ("fft", "ifft", "rfft", "irfft", "hfft", "ihfft"):
        op = Op(name, getattr(np.fft, name), invalid="Argument")
        narrow, wide = (FLOAT32, FLOAT64) if name in ("rfft", "ihfft") else (COMPLEX64, COMPLEX128)
        yield from (op(noise(wide, n)).rounded() for n in (0, 1, 2, 7, 12))
        yield from (
            op(x).rounded() for x in (noise(narrow, 37), noise(FLOAT32, 2, 4), small(INT16, 5))
        )
        for (n, axis), norm in zip([(None, 0), (3, 1), (6, -1)], NORMS, strict=True):
            yield op(noise(wide, 3, 4, 2), n, axis, norm).rounded()
        x = noise(wide, 3)
        yield from (
            op(x, 0),
            op(x, None, 1).instead(Failure("Shape")),
            op(x, None, 0, "none"),
            op(noise(wide, 0, 3)),
            op(x[:1], 4).rounded(),
        )
    yield Op("fft", np.fft.fft)(noise(FLOAT16, 4)).rounded()
    yield Op("rfft", np.fft.rfft)(noise(COMPLEX64, 4))


def planes() -> Cases:
    for stem, suffix in product(("fft", "ifft", "rfft", "irfft"), "n2"):
        op = Op(stem + suffix, getattr(np.fft, stem + suffix))
        narrow, wide = (FLOAT32, FLOAT64) if stem == "rfft" else (COMPLEX64, COMPLEX128)
        yield op(noise(narrow, 2, 3, 4)).rounded()
        yield op(noise(wide, 3, 2, 4), [2, 5], [2, 0], "ortho").rounded()
        if suffix == "n":
            yield op(noise(wide, 3, 18), None, [0], "forward").rounded()
    yield Op("fftn", lambda x, sizes: np.fft.fftn(x, sizes, [1]))(
        noise(FLOAT64, 2, 3), [4]
    ).rounded()
    yield Op("fftn", np.fft.fftn)(noise(FLOAT64, 2, 3), [4], [0, 1])
    for function, n in product((np.fft.fftfreq, np.fft.rfftfreq), (1, 6, 7)):
        yield Op(function.__name__, lambda _, n, spacing, f=function: f(n, spacing))(None, n, 0.1)
    yield Op("fftfreq", lambda _, n: np.zeros(n))(None, 0).instead(Failure("Argument"))
    for function in (np.fft.fftshift, np.fft.ifftshift):
        op = Op(function.__name__, function)
        yield from (op(counting(INT16, 3, 4), axes) for axes in (None, [0]))
        yield op(noise(COMPLEX64, 5))


def stft(x: Any, n: int, hop: Any = None, window: Any = None, *rest: Any) -> Any:
    length = None if window is None else len(window)
    window = torch.ones(n, dtype=x.real.dtype) if window is None else window.to(x.real.dtype)
    return torch.stft(x, n, hop, length, window, *rest, return_complex=True)


def istft(
    x: Any, n: int, hop: int, window: Any, center: bool, normalized: bool, length: Any = None
) -> Any:
    return torch.istft(x, n, hop, len(window), window, center, normalized, length=length)


def spectra() -> Cases:
    for name, n in product(("hanning", "hamming", "blackman", "bartlett"), (0, 1, 6, 7)):
        window = getattr(np, name)
        yield Op(name, lambda _, n, f=window: f(n))(None, n).rounded()
    yield Op("hanning", lambda *_: np.hanning(7)[:-1].astype(FLOAT32))(FLOAT32, 6, True).rounded()
    yield from (
        Op("kaiser", lambda _, n, beta: np.kaiser(n, beta))(None, 7, beta).rounded()
        for beta in (0.0, 14.0)
    )

    forward, back, hann = (
        torch_op("stft", stft),
        torch_op("istft", istft, "Argument"),
        np.hanning(9)[:-1],
    )
    x = noise(FLOAT64, 2, 21)
    yield from (forward(x, 8).rounded(), forward(x[0].astype(FLOAT32), 8, 3, hann).rounded())
    yield forward(x, 7, 5, hann[1:5], False, "reflect", True).rounded()
    yield forward(noise(COMPLEX128, 9), 4, 2, None, True, "constant").rounded()
    yield forward(x, 32, 2, None, False)
    spectrum = noise(COMPLEX128, 2, 5, 4)
    yield from (back(spectrum, 8, 2, hann, True, True, n).rounded() for n in (None, 4, 9))
    yield back(spectrum, 9, 3, hann + 1, True, False).rounded()
    yield back(spectrum, 8, 2, hann, False, False)


def cases() -> Cases:
    for part in (lines, planes, spectra):
        yield from part()
