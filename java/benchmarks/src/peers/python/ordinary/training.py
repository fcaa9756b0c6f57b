"""The twins of Training.java, for PyTorch. Each prepares a step, and returns it."""

import math
from collections.abc import Callable

from namespaces import Array, Library

Step = Callable[[], Array]
Layer = Callable[..., Array]


def gradient(xp: Library, layer: Layer, *inputs: Array) -> Step:
    leaves = [x.clone().requires_grad_() for x in inputs]
    return lambda: xp.autograd.grad(layer(*leaves).square().sum(), leaves)[0]


def learn_convolution(xp: Library, images: Array, filters: Array) -> Step:
    return gradient(xp, lambda x, w: xp.nn.conv2d(x, w, padding=1), images, filters)


def learn_pooling(xp: Library, images: Array) -> Step:
    return gradient(xp, lambda x: xp.nn.max_pool2d(x, 3, 2, 1), images)


def learn_attention(xp: Library, *inputs: Array) -> Step:
    return gradient(xp, lambda *x: xp.nn.scaled_dot_product_attention(*x, is_causal=True), *inputs)


def learn_resnet(xp: Library, images: Array, labels: Array, noise: Array) -> Step:
    parameters: list[Array] = []

    def parameter(value: Array) -> Array:
        parameters.append(value.float().requires_grad_())
        return parameters[-1]

    def weight(*sizes: int) -> Array:
        return parameter(noise[: math.prod(sizes)].reshape(sizes) / math.prod(sizes[1:]) ** 0.5)

    def normalized_convolution(inputs: int, outputs: int, side: int, stride: int) -> Layer:
        filters = weight(outputs, inputs, side, side)
        scale, shift = parameter(xp.ones(outputs)), parameter(xp.zeros(outputs))
        return lambda x: xp.nn.batch_norm(
            xp.nn.conv2d(x, filters, None, stride, side // 2), None, None, scale, shift, True
        )

    def block(inputs: int, outputs: int) -> Layer:
        first = normalized_convolution(inputs, outputs, 3, outputs // inputs)
        second = normalized_convolution(outputs, outputs, 3, 1)
        shortcut = normalized_convolution(inputs, outputs, 1, 2) if inputs < outputs else None
        return lambda x: second(first(x).relu_()).add_(shortcut(x) if shortcut else x).relu_()

    stem, widths = normalized_convolution(3, 64, 7, 2), [64, 64, 128, 128, 256, 256, 512, 512]
    blocks = [block(*pair) for pair in zip([64, *widths], widths, strict=False)]
    head = weight(1000, 512)
    optimizer = xp.optim.SGD(parameters, lr=1e-10, fused=True)

    def step() -> Array:
        x = xp.nn.max_pool2d(stem(images).relu_(), 3, 2, 1)
        for layer in blocks:
            x = layer(x)
        loss = xp.nn.cross_entropy(x.mean((2, 3)) @ head.T, labels)
        optimizer.zero_grad()
        loss.backward()
        optimizer.step()
        return loss

    return step
