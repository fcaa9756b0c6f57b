"""The twins of Signals.java."""

from namespaces import Array, Library


def fir_filter(xp: Library, signal: Array, taps: Array) -> Array:
    out = xp.zeros(48_000 - 32, dtype=xp.float32)
    for k in range(32):
        out += signal[k : k - 32] * taps[k]
    return out


def spectrogram(xp: Library, signal: Array) -> Array:
    n = xp.arange(256.0)
    frames = signal[xp.arange(0, 63_700, 100)[:, None] + xp.arange(256)]
    windowed = frames * (0.5 - xp.cos(n * (2 * xp.pi / 256)) * 0.5)
    angles = xp.outer(n, n[:129]) * (2 * xp.pi / 256)
    return xp.log10((windowed @ xp.cos(angles)) ** 2 + (windowed @ xp.sin(angles)) ** 2 + 1e-3)


def peaks(xp: Library, signal: Array) -> Array:
    smooth = (signal[2:] + signal[1:-1] + signal[:-2]) / 3
    middle = smooth[1:-1]
    is_peak = (middle > smooth[2:]) & (middle > smooth[:-2]) & (middle > 0.1)
    return xp.bincount(xp.diff(xp.where(is_peak)[0]))


def kalman(xp: Library, readings: Array) -> Array:
    identity = xp.eye(4)
    motion, seen = identity + xp.triu(xp.roll(identity, 2, 1)) * 0.1, identity[:2]
    x, p = xp.zeros(4), identity
    for t in range(200):
        guess, doubt = motion @ x, motion @ p @ motion.T + identity * 0.01
        gain = doubt @ seen.T @ xp.linalg.inv(seen @ doubt @ seen.T + xp.eye(2))
        x = guess + gain @ (readings[t] - seen @ guess)
        p = (identity - gain @ seen) @ doubt
    return x


def time_warping(xp: Library, first: Array, second: Array) -> Array:
    cost = xp.abs(first[:, None] - second)
    for i in range(1, 60):
        for j in range(1, 70):
            cost[i, j] += min(cost[i - 1, j], cost[i, j - 1])
    return cost
