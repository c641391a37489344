"""95% confidence intervals."""

from math import exp, lgamma, log, sqrt
from statistics import NormalDist

Z = 1.959963984540054


def wilson_interval(successes: float, trials: float, z: float = Z) -> tuple[float, float]:
    """Bound a proportion (Wilson, 1927). This holds even near 0 and 1."""
    centre = (successes + z**2 / 2) / (trials + z**2)
    margin = z * sqrt(successes * (trials - successes) / trials + z**2 / 4) / (trials + z**2)
    return (centre - margin if successes else 0.0, centre + margin if successes < trials else 1.0)


def mean_time_interval(exposure: float, events: int) -> tuple[float, float | None]:
    """Return the chi-square interval for the mean time between events.

    With no event there is only a lower bound, which is then one-sided.
    """
    if events == 0:
        return exposure / -log(0.05), None
    return exposure / _poisson_mean(events, 0.025), exposure / _poisson_mean(events - 1, 0.975)


def _poisson_mean(events: int, chance: float) -> float:
    """Solve P(X <= events) = chance for a Poisson mean. SciPy is too slow to import."""
    if events > 200:  # Wilson and Hilferty (1931), good to five figures from here on.
        shape, z = events + 1, NormalDist().inv_cdf(1 - chance)
        return shape * (1 - 1 / (9 * shape) + z / (3 * sqrt(shape))) ** 3
    low, high = 0.0, 2 * events + 10.0
    for _ in range(50):
        mean = (low + high) / 2
        cdf = sum(exp(k * log(mean) - mean - lgamma(k + 1)) for k in range(events + 1))
        low, high = (mean, high) if cdf > chance else (low, mean)
    return mean
