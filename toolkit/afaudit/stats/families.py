"""The three kinds of signal: a share, a count and a mean. Each is an exponential family.

An item, or a sum of items, has a `weight`, and `observed` and `expected` totals. An effect is a
change on the natural scale: in log odds, in log rate, or in the mean.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
TINY = 1e-9


@dataclass(frozen=True)
class Family(ABC):
    # How far days usually differ, as an effect, until the data says otherwise.
    day_spread: float
    # The log-likelihood ratio that a shift must show: so much, and so much more for the log of how
    # many stretches of its size fit in four months. Both are set by simulation.
    evidence: float
    evidence_per_look: float

    @abstractmethod
    def gain(
        self, observed: Floats, expected: Floats, weight: Floats, by: Floats | float
    ) -> Floats:
        """The log of how much likelier the observation is with the effect `by` than without."""

    @abstractmethod
    def moved(self, expected: Floats, weight: Floats, by: Floats) -> Floats:
        """What is expected with the effect `by`."""

    @abstractmethod
    def information(self, expected: Floats, weight: Floats) -> Floats:
        """One over the variance of an effect that is estimated from these items."""

    @abstractmethod
    def effect(
        self, observed: Floats, expected: Floats, weight: Floats, prior: Floats | float
    ) -> Floats:
        """The likeliest effect, after adding `prior` information that there is none."""

    def tamed(self, observed: Floats, expected: Floats, weight: Floats) -> Floats:
        """The observations, with no single one large enough to make a shift."""
        return observed

    def surprise(self, observed: Floats, expected: Floats, weight: Floats) -> Floats:
        """How far each observation is from what was expected, in standard deviations."""
        effect = self.effect(observed, expected, weight, 0.01)
        return np.sign(effect) * np.sqrt(2 * abs(self.gain(observed, expected, weight, effect)))


class Share(Family):
    """The weight is the number of trials."""

    def gain(
        self, observed: Floats, expected: Floats, weight: Floats, by: Floats | float
    ) -> Floats:
        return np.asarray(
            observed * by - weight * np.log1p(_share(expected, weight) * np.expm1(by))
        )

    def moved(self, expected: Floats, weight: Floats, by: Floats) -> Floats:
        return np.asarray(expected * np.exp(by) / (1 + _share(expected, weight) * np.expm1(by)))

    def information(self, expected: Floats, weight: Floats) -> Floats:
        return np.asarray(expected * (1 - _share(expected, weight)))

    def effect(
        self, observed: Floats, expected: Floats, weight: Floats, prior: Floats | float
    ) -> Floats:
        share = _share(expected, weight)
        events, others = observed + prior / (1 - share), weight - observed + prior / share
        return np.log(events / others * (1 - share) / share)


class Count(Family):
    """The weight is the length of time."""

    def gain(
        self, observed: Floats, expected: Floats, weight: Floats, by: Floats | float
    ) -> Floats:
        return observed * by - expected * np.expm1(by)

    def moved(self, expected: Floats, weight: Floats, by: Floats) -> Floats:
        return expected * np.exp(by)

    def information(self, expected: Floats, weight: Floats) -> Floats:
        return expected

    def effect(
        self, observed: Floats, expected: Floats, weight: Floats, prior: Floats | float
    ) -> Floats:
        return np.log((observed + prior) / (expected + prior))


class Mean(Family):
    """The weight is one over the variance, and the totals are values times their weights."""

    def gain(
        self, observed: Floats, expected: Floats, weight: Floats, by: Floats | float
    ) -> Floats:
        return (observed - expected) * by - weight * np.square(by) / 2

    def moved(self, expected: Floats, weight: Floats, by: Floats) -> Floats:
        return expected + weight * by

    def information(self, expected: Floats, weight: Floats) -> Floats:
        return weight

    def effect(
        self, observed: Floats, expected: Floats, weight: Floats, prior: Floats | float
    ) -> Floats:
        return (observed - expected) / (weight + prior)

    def tamed(self, observed: Floats, expected: Floats, weight: Floats) -> Floats:
        # Two and a half standard deviations, but always room for a log value to more than double.
        most = np.maximum(2.5 * np.sqrt(weight), 0.9 * weight)
        return np.clip(observed, expected - most, expected + most)


def _share(total: Floats, weight: Floats) -> Floats:
    return np.clip(total / (weight + TINY), TINY, 1 - TINY)


SHARE, COUNT, MEAN = Share(0.2, 3.2, 1.2), Count(0.2, 4.0, 1.2), Mean(0.1, 3.3, 0.85)
