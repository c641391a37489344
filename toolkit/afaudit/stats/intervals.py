"""95% confidence intervals."""

from math import log, sqrt

Z = 1.959963984540054


def wilson_interval(successes: int, trials: int) -> tuple[float, float]:
    """For a proportion (Wilson, 1927). Unlike the normal interval, it holds near 0 and 1."""
    centre = (successes + Z**2 / 2) / (trials + Z**2)
    reach = Z * sqrt(successes * (trials - successes) / trials + Z**2 / 4) / (trials + Z**2)
    return (centre - reach if successes else 0.0, centre + reach if successes < trials else 1.0)


def mean_time_interval(exposure: float, events: int) -> tuple[float, float | None]:
    """For the mean time between events at a constant rate: the chi-square interval.

    With no event there is only a lower bound, which is then one-sided.
    """
    if events == 0:
        return exposure / -log(0.05), None
    from scipy.special import gammaincinv

    return (
        exposure / float(gammaincinv(events + 1, 0.975)),
        exposure / float(gammaincinv(events, 0.025)),
    )
