"""The twins of Graphs.java."""

from namespaces import Array, Library


def page_rank(xp: Library, source: Array, target: Array) -> Array:
    degree, rank = xp.at_least(xp.bincount(source, minlength=20_000), 1), xp.ones(20_000)
    for _ in range(20):
        rank = xp.bincount(target, (rank / degree)[source], 20_000) * 0.85 + 0.15
    return rank


def shortest_paths(xp: Library, d: Array) -> Array:
    for k in range(150):
        d = xp.minimum(d, d[:, k, None] + d[k])
    return d


def breadth_first(xp: Library, source: Array, target: Array) -> Array:
    depth = -xp.ones(20_000, dtype=xp.int64)
    depth[:3] = 0
    for level in range(10):
        reached = target[depth[source] == level]
        depth[reached[depth[reached] < 0]] = level + 1
    return depth


def spectral_cut(xp: Library, points: Array) -> Array:
    weights = xp.exp(xp.linalg.norm(points[:, None] - points, axis=2) * -4)
    return xp.abs(xp.linalg.eigh(xp.eye(300) * weights.sum(1) - weights)[1][:, 1])
