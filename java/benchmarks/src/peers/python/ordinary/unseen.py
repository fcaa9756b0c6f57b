"""The twins of Unseen.java."""

import math

from namespaces import Array, Library


def pendulums(xp: Library, start: Array) -> Array:
    angle, speed = start * 3, xp.zeros_like(start)
    for step in range(100):
        speed += (xp.sin(angle) * -9.8 - speed * 0.1 + math.cos(0.02 * step)) * 0.01
        angle = (angle + speed * 0.01 + math.pi) % (2 * math.pi) - math.pi
    return angle


def epidemic(xp: Library, frailty: Array) -> Array:
    days, totals = xp.astype(frailty > 0.995, xp.int64), xp.zeros(40, dtype=xp.int64)
    for day in range(40):
        ill = (days > 0) & (days < 6)
        p = xp.pad(xp.astype(ill, xp.float64), 1)
        near = p[2:, 1:-1] + p[:-2, 1:-1] + p[1:-1, 2:] + p[1:-1, :-2]
        days[ill] += 1
        days[(days == 0) & (near * frailty > 0.35)] = 1
        totals[day] = ill.sum()
    return totals


def poisson(xp: Library, charge: Array) -> Array:
    u, changes = xp.zeros_like(charge), xp.zeros(150)
    for step in range(150):
        inner = (u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2] + charge[1:-1, 1:-1]) / 4
        changes[step] = xp.abs(inner - u[1:-1, 1:-1]).max()
        u[1:-1, 1:-1] = inner
    return changes


def bond_yields(xp: Library, coupons: Array, prices: Array) -> Array:
    years = xp.arange(30.0) + 1
    flows, rates = coupons + (years == 30) * 100.0, xp.ones(3000) * 0.04
    for _ in range(8):
        worth = flows / (rates[:, None] + 1) ** years
        rates += (worth.sum(1) - prices) * (rates + 1) / (worth * years).sum(1)
    return rates


def momentum(xp: Library, returns: Array) -> Array:
    prices = xp.cumprod(returns + 1, 0)
    order, later = xp.argsort(prices[60:-1] / prices[:-61], 1), returns[61:]
    best, worst = (xp.take_along_axis(later, ends, 1) for ends in (order[:, -20:], order[:, :20]))
    return xp.cumprod(best.mean(1) - worst.mean(1) + 1, 0)


def robust_regression(xp: Library, x: Array, noise: Array) -> Array:
    y, slopes = x.sum(1) + noise**5 * 10, xp.zeros(15)
    for _ in range(10):
        errors = xp.abs(y - x @ slopes)
        scale = xp.median(errors) * 2
        weighted = (x * xp.where(errors < scale, 1.0, scale / errors)[:, None]).T
        slopes = xp.linalg.solve(weighted @ x, weighted @ y)
    return slopes


def shuffle_test(xp: Library, sample: Array, draws: Array) -> Array:
    shuffled = sample[xp.argsort(draws, 1)]
    return xp.quantile(xp.abs(shuffled[:, :150].mean(1) - shuffled[:, 150:].mean(1)), 0.95)


def chi_squared(xp: Library, first: Array, second: Array) -> Array:
    seen = xp.astype(xp.bincount(first * 25 + second).reshape(40, 25), xp.float64)
    expected = xp.outer(seen.sum(1), seen.sum(0)) / seen.sum()
    return ((seen - expected) ** 2 / expected).sum()


def threshold(xp: Library, photo: Array) -> Array:
    grey = xp.astype(xp.astype(photo, xp.float64).mean(2), xp.int64)
    shares = xp.astype(xp.bincount(grey.ravel(), minlength=256), xp.float64) / (480 * 640)
    below, means = xp.cumsum(shares, 0), xp.cumsum(shares * xp.arange(256), 0)
    between = (means[-1] * below - means) ** 2 / (below * (1 - below) + 1e-9)
    return xp.astype(grey > between.argmax(), xp.uint8) * 255


def hue(xp: Library, photo: Array) -> Array:
    rgb = xp.astype(photo, xp.float32) / 255
    r, g, b, most = rgb[..., 0], rgb[..., 1], rgb[..., 2], xp.amax(rgb, 2)
    span = most - xp.amin(rgb, 2) + 1e-6
    others = xp.where(most == g, (b - r) / span + 2, (r - g) / span + 4)
    sixths = xp.where(most == r, (g - b) / span, others)
    return xp.stack([sixths / 6, span / (most + 0.01), most], 2)


def seam(xp: Library, picture: Array) -> Array:
    cost = xp.abs(xp.diff(picture, 1, 0)[:, 1:]) + xp.abs(xp.diff(picture, 1, 1)[1:])
    for row in range(298):
        above = cost[row]
        cost[row + 1, 1:-1] += xp.minimum(xp.minimum(above[:-2], above[1:-1]), above[2:])
    return cost[-1]


def autocorrelation(xp: Library, series: Array) -> Array:
    centred = series - series.mean()
    sums = [(centred[lag:] * centred[:-lag]).mean() for lag in range(1, 201)]
    return xp.stack(sums) / xp.var(centred)


def triangles(xp: Library, draws: Array) -> Array:
    upper = xp.triu(xp.astype(draws > 0.9, xp.float64), 1)
    links = upper + upper.T
    degree = links.sum(1)
    return (links @ links * links).sum(1) / xp.at_least(degree * (degree - 1), 1)


def naive_bayes(xp: Library, x: Array, labels: Array) -> Array:
    scores = []
    for label in range(6):
        own = x[labels == label]
        spread = xp.var(own, 0)
        terms = (x - own.mean(0)) ** 2 / spread + xp.log(spread)
        scores.append(terms.sum(1) * -0.5 + math.log(len(own)))
    return xp.stack(scores, 1).argmax(1)


def matrix_factors(xp: Library, table: Array) -> Array:
    w, h = xp.copy(table[:, :12]), xp.copy(table[:12])
    for _ in range(30):
        h *= (w.T @ table) / (w.T @ w @ h + 1e-9)
        w *= (table @ h.T) / (w @ (h @ h.T) + 1e-9)
    return xp.linalg.norm(table - w @ h)
