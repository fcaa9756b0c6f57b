"""The layers, activations, losses and resamplings of PyTorch's functional interface."""

from itertools import product
from typing import Any

import torch.nn.functional as nn
from pytorch import torch_op
from reference import Cases, Failure, Op
from samples import FLOAT16, FLOAT32, FLOAT64, INT8, INT64, NAN, UINT8, Array, counting, noise, of


def like(name: str, invalid: Any = "Shape") -> Op:
    return torch_op(name, getattr(nn, name), invalid)


def wide(*shape: int, seed: int = 0) -> Array:
    return noise(FLOAT64, *shape, seed=seed)


def elementwise() -> Cases:
    extremes = of(FLOAT64, [NAN, -800, -30, -3, 0, 3, 19, 21, 800])
    for name in ("leaky_relu", "elu", "softplus", "logsigmoid", "hardsigmoid", "hardswish"):
        yield from (
            like(name)(noise(dtype, 8) * 2).rounded() for dtype in (FLOAT16, FLOAT32, FLOAT64)
        )
        yield like(name)(extremes).near(1e-16).within(4)
    yield from (like(name)(wide(6), 0.3).rounded() for name in ("leaky_relu", "elu", "softplus"))
    yield like("softplus")(wide(6), 2.0, 1.0).rounded()
    yield from (like("glu")(wide(4, 3), axis).rounded() for axis in (0, 1))


def layers() -> Cases:
    linear = like("linear")
    yield from (
        linear(wide(*shape), wide(2, 3), bias).rounded()
        for shape in [(3,), (2, 4, 3), (2,)]
        for bias in (None, wide(2))
    )
    one_hot, labels = like("one_hot", "Index"), of(INT64, [[0, 2], [1, 2]])
    yield from (
        one_hot(labels),
        one_hot(labels, 4),
        one_hot(labels, 2),
        one_hot(-labels, 3),
        one_hot(labels[:0], 3),
    )
    yield from (
        like("normalize")(*call).rounded()
        for call in [(wide(2, 3),), (noise(FLOAT32, 2, 3), 1.0, 0), (wide(1, 2) * 0,)]
    )
    x, (a, b, c) = wide(3, 4, 2), wide(3, 4, seed=1)
    batch = torch_op(
        "batch_norm", lambda x, mean, *rest: nn.batch_norm(x, mean, *rest, training=mean is None)
    )
    yield from (
        batch(*call).rounded()
        for call in [
            (x, a, abs(b)),
            (x, a, abs(b), b, c),
            (x[..., 0], None, None, a),
            (x, None, None, a, b),
            (x, a[:3], b[:3]),
        ]
    )
    yield from (
        like("group_norm")(*call).rounded()
        for call in [(x, 2), (x, 1, a, b), (x.astype(FLOAT32), 2, None, None, 0.1), (x, 3)]
    )
    instance = torch_op(
        "instance_norm", lambda x, *affine: nn.instance_norm(x, None, None, *affine)
    )
    yield from (instance(wide(2, 4, 3), *affine).rounded() for affine in [(), (a, b)])


def losses() -> Cases:
    x, y = wide(3, 2), (wide(3, 2, seed=1) + 2) / 4
    for reduction in ("mean", "sum", "none"):
        for name in ("mse_loss", "l1_loss", "smooth_l1_loss", "binary_cross_entropy_with_logits"):
            op = torch_op(name, lambda x, y, how, n=name: getattr(nn, n)(x, y, reduction=how))
            yield from (
                op(x.astype(dtype), y.astype(dtype), reduction).rounded()
                for dtype in (FLOAT32, FLOAT64)
            )
        entropy = torch_op(
            "cross_entropy",
            lambda x, y, how, ignored, w, smooth: nn.cross_entropy(
                x, y, w, ignore_index=ignored, reduction=how, label_smoothing=smooth
            ),
        )
        for weight, smoothing in [(abs(wide(3)), 0.0), (None, 0.2), (abs(wide(3)), 0.2)]:
            yield entropy(
                wide(2, 3, 2), of(INT64, [[2, -100], [0, 1]]), reduction, -100, weight, smoothing
            ).rounded()
    yield Op("mse_loss", lambda x, _: x)(x, y[:, :1]).instead(Failure("Shape", "reshape"))
    smooth = torch_op(
        "smooth_l1_loss", lambda x, y, how, beta: nn.smooth_l1_loss(x, y, reduction=how, beta=beta)
    )
    yield from (smooth(x, y, "none", beta).rounded() for beta in (0.0, 0.7))
    binary = torch_op(
        "binary_cross_entropy_with_logits",
        lambda x, y, how, w, p: nn.binary_cross_entropy_with_logits(
            x, y, w, reduction=how, pos_weight=p
        ),
    )
    yield from (binary(x * by, y, "none", y[:, :1], y[0] * 3).rounded() for by in (1, 500))
    kl = torch_op("kl_div", lambda x, y, how, log: nn.kl_div(x, y, reduction=how, log_target=log))
    yield from (
        kl(x, y * (x > 0), how, log).rounded()
        for how in ("batchmean", "sum", "none")
        for log in (False, True)
    )


def windows() -> Cases:
    signals, volumes, bias = wide(2, 4, 7), wide(2, 2, 4, 3, 4), wide(2, seed=2)
    for call in [
        (signals, wide(2, 4, 3)),
        (signals[0], wide(2, 2, 2), bias, 2, 1, 3, 2),
        (signals, wide(2, 4, 8)),
    ]:
        yield like("conv1d")(*call).rounded()
    for call in [
        (volumes, wide(2, 2, 2, 2, 3), bias),
        (volumes[0], wide(2, 1, 2, 1, 2), None, [2, 1, 2], [1, 0, 1], [2, 1, 1], 2),
    ]:
        yield like("conv3d")(*call).rounded()
    for call in [(signals, wide(4, 2, 3), bias), (signals[0], wide(4, 1, 2), bias, 3, 1, 2, 2, 2)]:
        yield like("conv_transpose1d")(*call).rounded()
    images = wide(2, 2, 3, 2)
    for call in [
        (images, wide(2, 2, 2, 3), bias, 2),
        (images[0], wide(2, 1, 3, 2), None, [2, 1], [1, 0], [1, 1], 2, [1, 2]),
        (images, wide(3, 2, 2, 2)),
    ]:
        yield like("conv_transpose2d")(*call).rounded()
    yield from (
        like("unfold")(*call) for call in [(images, 2), (images[0], [2, 1], [2, 1], 1, [1, 2])]
    )
    yield from (like("fold")(wide(2, 8, n), [3, 4], 2, 1, 0, [1, 2]).rounded() for n in (4, 5))
    for rank, x in [(1, signals), (1, signals[0]), (3, volumes)]:
        yield from (
            like(f"max_pool{rank}d")(x, *call) for call in [(2,), (3, 2, 1, 1, True), (2, 1, 0, 2)]
        )
        yield from (
            like(f"avg_pool{rank}d")(x, *call).rounded()
            for call in [(2,), (3, 2, 1, True, True), (3, 2, 1, False, False)]
        )
    for kind, (rank, x) in product(
        ("avg", "max"), [(1, signals), (2, wide(2, 6, 5)), (3, volumes)]
    ):
        sizes = [1, 2, 3, 9 if rank == 1 else [3, 5] if rank == 2 else [2, 3, 1]]
        yield from (like(f"adaptive_{kind}_pool{rank}d")(x, size).rounded() for size in sizes)


def resized(
    x: Any, target: Any, mode: str = "nearest", align: bool = False, antialias: bool = False
) -> Any:
    size, scale = (None, target) if isinstance(target, float) else (target, None)
    return nn.interpolate(x, size, scale, mode, align or None, antialias=antialias)


def resampling() -> Cases:
    x = wide(1, 2, 5, 7)
    ways: list[tuple[Any, ...]] = [("nearest",), ("nearest-exact",), ("area",)]
    ways += product(("bilinear", "bicubic"), (False, True), (False, True))
    for way, target in product(ways, ([3, 2], [8, 7], 1, 0.6, 1.3)):
        op = torch_op("interpolate_by" if isinstance(target, float) else "interpolate", resized)
        yield op(x, target, *way).rounded()
    resize = torch_op("interpolate", resized, "Argument")
    yield from (
        resize(noise(FLOAT32, 2, 1, 6), 14, mode).rounded()
        for mode in ("nearest", "linear", "other")
    )
    yield from (
        resize(wide(1, 1, 2, 3, 2), [3, 2, 4], "trilinear").rounded(),
        resize(x, 3, "nearest", True),
    )
    pixels = counting(UINT8, 1, 1, 4, 4) * 16
    yield from (resize(pixels, 2, "bilinear"), resize(pixels, 6))
    for mode, padding, align in product(
        ("bilinear", "nearest", "bicubic"), ("zeros", "border", "reflection"), (False, True)
    ):
        yield like("grid_sample")(
            wide(2, 2, 3, 4), wide(2, 2, 3, 2, seed=1) * 0.907, mode, padding, align
        ).near(1e-13)
    yield torch_op("grid_sample", lambda x, grid: nn.grid_sample(x, grid, align_corners=False))(
        wide(1, 2, 2, 3, 2), wide(1, 2, 1, 2, 3) / 2
    ).rounded()
    yield from (like("pixel_shuffle")(counting(INT8, 2, 8, 1, 2), n) for n in (2, 3))
    yield from (like("pixel_unshuffle")(counting(INT8, 1, 4, 6), n) for n in (2, 3))


def cases() -> Cases:
    for part in (elementwise, layers, losses, windows, resampling):
        yield from part()
