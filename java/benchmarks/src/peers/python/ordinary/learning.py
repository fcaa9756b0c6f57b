"""The twins of Learning.java."""

from namespaces import Array, Library


def k_means(xp: Library, points: Array) -> Array:
    centres = xp.copy(points[:10])
    for _ in range(5):
        labels = ((points[:, None] - centres) ** 2).sum(2).argmin(1)
        for k in range(10):
            centres[k] = points[labels == k].mean(0)
    return centres


def logistic_regression(xp: Library, x: Array, y: Array) -> Array:
    w, losses, zero = xp.zeros(30), xp.zeros(40), xp.zeros(())
    for step in range(40):
        z = x @ w
        losses[step] = (xp.logaddexp(zero, z) - y * z).mean()
        w -= x.T @ (1 / (xp.exp(-z) + 1) - y) / 5000
    return losses


def nearest_neighbours(xp: Library, known: Array, labels: Array, asked: Array) -> Array:
    distances = (known**2).sum(1) - asked @ known.T * 2
    votes = labels[distances.argsort(1)[:, :7]]
    return (votes[:, :, None] == xp.arange(5)).sum(1).argmax(1)


def principal_components(xp: Library, x: Array) -> Array:
    scaled = (x - x.mean(0)) / xp.std(x, 0)
    axes = xp.linalg.svd(scaled, full_matrices=False)[2][:10]
    return xp.linalg.norm(scaled - scaled @ axes.T @ axes, axis=1)


def backpropagation(xp: Library, x: Array, labels: Array, start: Array) -> Array:
    first, second = start[:64] * 0.1, start[64:].T * 0.1
    wanted = xp.eye(10, dtype=xp.float32)[labels]
    for step in range(40):
        batch = slice(32 * step, 32 * step + 32)
        hidden = xp.at_least(x[batch] @ first, 0)
        logits = hidden @ second
        odds = xp.exp(logits - xp.amax(logits, 1, keepdims=True))
        error = odds / odds.sum(1, keepdims=True) - wanted[batch]
        back = error @ second.T * (hidden > 0)
        second -= hidden.T @ error * 0.003
        first -= x[batch].T @ back * 0.003
    return first


def hidden_markov(xp: Library, moves: Array, evidence: Array) -> Array:
    score, pointers = evidence[0], []
    for t in range(1, 500):
        options = score[:, None] + moves
        pointers.append(options.argmax(0))
        score = xp.amax(options, 0) + evidence[t]
    return xp.stack(pointers)


def gaussian_mixture(xp: Library, x: Array) -> Array:
    means, spreads = x[:4], xp.tile(xp.eye(5), (4, 1, 1))
    for _ in range(4):
        gaps = x[:, None] - means
        squares = xp.einsum("nki,kij,nkj->nk", gaps, xp.linalg.inv(spreads), gaps)
        odds = xp.exp((squares + xp.log(xp.linalg.det(spreads))) * -0.5)
        shares = odds / odds.sum(1, keepdims=True)
        counts = shares.sum(0)
        means = shares.T @ x / counts[:, None]
        spreads = xp.einsum("nk,nki,nkj->kij", shares, gaps, gaps) / counts[:, None, None]
    return means
