"""The twins of Images.java."""

from namespaces import Array, Library


def equalize(xp: Library, photo: Array) -> Array:
    wide = xp.astype(photo, xp.int32)
    grey = (wide[..., 0] * 30 + wide[..., 1] * 59 + wide[..., 2] * 11) // 100
    totals = xp.bincount(grey.ravel()).cumsum(0)
    return xp.astype(totals * 255 // totals[-1], xp.uint8)[grey]


def sobel(xp: Library, grey: Array) -> Array:
    padded = xp.pad(grey, 1)
    across, down = padded[:, 2:] - padded[:, :-2], padded[2:] - padded[:-2]
    x = across[:-2] + across[1:-1] * 2 + across[2:]
    y = down[:, :-2] + down[:, 1:-1] * 2 + down[:, 2:]
    edges = xp.hypot(x, y)
    return edges / edges.max()


def box_blur(xp: Library, photo: Array) -> Array:
    sums = xp.astype(photo, xp.float64).cumsum(0).cumsum(1)
    boxes = sums[9:, 9:] - sums[:-9, 9:] - sums[9:, :-9] + sums[:-9, :-9]
    return xp.astype((boxes / 81).round().clip(0, 255), xp.uint8)


def resize(xp: Library, photo: Array) -> Array:
    y, x = xp.arange(400.0) * 1.49, xp.arange(530.0) * 1.49
    top, left = xp.astype(y, xp.int64), xp.astype(x, xp.int64)
    down, across = (y - top)[:, None, None], (x - left)[:, None]
    rows = photo[top] * (1 - down) + photo[top + 1] * down
    return rows[:, left] * (1 - across) + rows[:, left + 1] * across


def palette(xp: Library, picture: Array, colours: Array) -> Array:
    distances = xp.abs(picture.reshape(-1, 1, 3) - colours).sum(2)
    return colours[distances.argmin(1)].reshape(150, 200, 3)


def morphology(xp: Library, grey: Array) -> Array:
    shape = grey > grey.mean() * 1.9
    for _ in range(6):
        p = xp.pad(shape, 1)
        shape = shape | p[2:, 1:-1] | p[:-2, 1:-1] | p[1:-1, 2:] | p[1:-1, :-2]
    return shape.sum(0)
