"""The twins of Simulation.java."""

from namespaces import Array, Library


def heat(xp: Library, start: Array) -> Array:
    u = xp.copy(start)
    for _ in range(50):
        centre = u[1:-1, 1:-1]
        around = u[2:, 1:-1] + u[:-2, 1:-1] + u[1:-1, 2:] + u[1:-1, :-2]
        u[1:-1, 1:-1] = centre + (around - centre * 4) * 0.2
    return u


def n_body(xp: Library, start: Array, mass: Array) -> Array:
    position, velocity = xp.copy(start), xp.zeros_like(start)
    for _ in range(5):
        gap = position[None, :, :] - position[:, None, :]
        pull = ((gap**2).sum(2) + 0.01) ** -1.5 * mass
        velocity += (gap * pull[:, :, None]).sum(1) * 0.001
        position += velocity * 0.001
    return position


def life(xp: Library, start: Array) -> Array:
    board = xp.astype(start, xp.int32)
    for _ in range(20):
        columns = board + xp.roll(board, 1, 0) + xp.roll(board, -1, 0)
        near = columns + xp.roll(columns, 1, 1) + xp.roll(columns, -1, 1) - board
        board = xp.astype((near == 3) | ((board == 1) & (near == 2)), xp.int32)
    return board


def mandelbrot(xp: Library, real: Array, imaginary: Array) -> Array:
    x, y, count = xp.zeros_like(real), xp.zeros_like(real), xp.zeros_like(real)
    for step in range(20):
        alive = x * x + y * y < 4
        p, q = x[alive], y[alive]
        x[alive] = p * p - q * q + real[alive]
        y[alive] = p * 2 * q + imaginary[alive]
        count[alive] = step
    return count


def lorenz(xp: Library, state: Array) -> Array:
    def slope(state: Array) -> Array:
        x, y, z = state[0], state[1], state[2]
        return xp.stack([(y - x) * 10, x * (28 - z) - y, x * y - z * (8 / 3)])

    for _ in range(100):
        k1 = slope(state)
        k2 = slope(state + k1 * 0.005)
        k3 = slope(state + k2 * 0.005)
        k4 = slope(state + k3 * 0.01)
        state = state + (k1 + k2 * 2 + k3 * 2 + k4) * (0.01 / 6)
    return state


def wave(xp: Library, u: Array) -> Array:
    before = u
    for _ in range(500):
        after = u * 2 - before
        after[1:-1] += xp.diff(u, 2) * 0.25
        after[0] = after[-1] = 0
        before, u = u, after
    return u


def random_walks(xp: Library, barrier: Array) -> Array:
    beyond = xp.abs(xp.normal((4000, 250)).cumsum(1)) > barrier
    return xp.astype(beyond, xp.uint8).argmax(1)[beyond.any(1)].mean(dtype=xp.float64)


def ising(xp: Library, start: Array, draws: Array) -> Array:
    spins, sites = xp.sign(start), xp.arange(128)
    colour = (sites[:, None] + sites) % 2
    for step in range(20):
        field = (
            xp.roll(spins, 1, 0)
            + xp.roll(spins, -1, 0)
            + xp.roll(spins, 1, 1)
            + xp.roll(spins, -1, 1)
        )
        accepted = draws[step] < xp.exp(spins * -0.8 * field)
        spins = xp.where(accepted & (colour == step % 2), -spins, spins)
    return spins
