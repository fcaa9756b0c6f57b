"""The twins of Statistics.java."""

from namespaces import Array, Library


def bootstrap(xp: Library, sample: Array, picks: Array) -> Array:
    resampled = sample[picks]
    return xp.sort(resampled.mean(1) / xp.std(resampled, 1))[12::475]


def group_means(xp: Library, keys: Array, values: Array) -> Array:
    kept = ~xp.isin(keys, xp.arange(0, 5000, 50))
    _, groups = xp.unique(keys[kept], return_inverse=True)
    return xp.bincount(groups, values[kept]) / xp.bincount(groups)


def rank_correlation(xp: Library, table: Array) -> Array:
    ranks = xp.astype(table.argsort(0).argsort(0), xp.float64)
    scores = (ranks - ranks.mean(0)) / xp.std(ranks, 0)
    return scores.T @ scores / 3000


def histogram(xp: Library, sample: Array) -> Array:
    edges = xp.linspace(float(sample.min()), float(sample.max()), 65)
    bins = (xp.searchsorted(edges, sample, side="right") - 1).clip(0, 63)
    return xp.bincount(bins).cumsum(0) / len(sample)


def kernel_density(xp: Library, sample: Array) -> Array:
    width = xp.std(sample) * 0.2
    z = (xp.linspace(-1, 1, 300)[:, None] - sample) / width
    return xp.exp(z**2 * -0.5).mean(1) / (width * 2.5066)


def outliers(xp: Library, table: Array) -> Array:
    distance = xp.abs(table - xp.median(table, 0))
    cleaned = xp.copy(table)
    cleaned[distance > xp.median(distance, 0) * 1.8] = xp.nan
    return xp.where(xp.isnan(cleaned), xp.nanmean(cleaned, 0), cleaned)


def metropolis(xp: Library, steps: Array, draws: Array) -> Array:
    chain = xp.zeros_like(steps)
    for i in range(1, 5000):
        now = chain[i - 1]
        after = now + steps[i]
        chain[i] = after if draws[i] < 1 + (now * now - after * after) / 2 else now
    return chain
