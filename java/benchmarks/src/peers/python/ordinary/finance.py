"""The twins of Finance.java."""

from namespaces import Array, Library


def black_scholes(xp: Library, spot: Array, years: Array) -> Array:
    def normal_cdf(x: Array) -> Array:
        t = 1 / (xp.abs(x) * 0.33267 + 1)
        series = t * 0.4361836 - t**2 * 0.1201676 + t**3 * 0.937298
        tail = xp.exp(x**2 * -0.5) * 0.3989423 * series
        return xp.where(x > 0, 1 - tail, tail)

    spread = xp.sqrt(years) * 0.2
    d = (xp.log(spot / 100) + years * 0.05) / spread
    return spot * normal_cdf(d) - xp.exp(years * -0.03) * 100 * normal_cdf(d - spread)


def asian_option(xp: Library, strike: Array) -> Array:
    moves = xp.normal((20_000, 52)) * 0.03 + 0.0005
    return xp.at_least((xp.exp(moves.cumsum(1)) * 100).mean(1) - strike, 0).mean()


def binomial_tree(xp: Library, strike: Array) -> Array:
    prices = 1.01 ** xp.arange(-500.0, 501.0, 2.0) * 100
    values = xp.at_least(strike - prices, 0)
    for _ in range(500):
        prices = prices[:-1] * 1.01
        values = xp.maximum(values[1:] * 0.499 + values[:-1] * 0.5, strike - prices)
    return values


def moving_average(xp: Library, returns: Array) -> Array:
    smooth = xp.zeros_like(returns)
    for t in range(1, len(returns)):
        smooth[t] = smooth[t - 1] * 0.94 + returns[t] * 0.06
    return smooth


def least_variance(xp: Library, returns: Array) -> Array:
    centred = returns - returns.mean(0)
    covariance = centred.T @ centred / 999
    weights = xp.linalg.solve(covariance + xp.eye(300) * 1e-5, xp.ones(300))
    return weights / weights.sum()


def rolling_volatility(xp: Library, returns: Array) -> Array:
    logs = xp.diff(xp.log((returns + 1).cumprod(0)), 1, 0)
    sums, squares = logs.cumsum(0), (logs**2).cumsum(0)
    mean = (sums[20:] - sums[:-20]) / 20
    return xp.sqrt(((squares[20:] - squares[:-20]) / 20 - mean**2) * 252)


def expected_shortfall(xp: Library, scenarios: Array, holdings: Array) -> Array:
    losses = -(scenarios @ holdings)
    return (scenarios[losses > xp.quantile(losses, 0.975)] * holdings).mean(0)
