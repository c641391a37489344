"""Compares a new level with an old one, in a way that holds however often one looks.

The bounds are Robbins's normal mixture (1970): the chance that a statistic ever crosses one, at
any look, is at most its level.
"""

from dataclasses import dataclass, replace
from math import copysign, hypot, log, sqrt

import numpy as np

from afaudit.stats.families import TINY, Floats
from afaudit.stats.intervals import wilson_interval
from afaudit.stats.usual import NO_GROUP, Codes

# How far days differ, in log odds and in log seconds, until the data says otherwise.
SHARE_DAY_SPREAD, MEAN_DAY_SPREAD, PRIOR_DAYS = 0.15, 0.08, 2
# The test is keenest for effects of about this size, on the same scales.
SHARE_EFFECT, MEAN_EFFECT = 0.8, 0.4
# The margin's bound is tightest at about this many times this many items a side.
ITEMS_PER_UNIT = 75
LEAST_SPREAD = 0.1


@dataclass(frozen=True)
class Sample:
    """Higher values are worse. An item of NO_GROUP is compared with the whole other side."""

    values: Floats
    group: Codes
    day: Codes


@dataclass(frozen=True)
class Level:
    mean: float
    # The number of independent items that would give as exact a mean.
    size: float
    # Of one item.
    variance: float


@dataclass(frozen=True)
class Contrast:
    old: Level
    new: Level
    is_share: bool

    @property
    def change(self) -> float:
        return self.new.mean - self.old.mean

    def is_higher(self, level: float) -> bool:
        """Whether the new level is above the old, beyond chance."""
        z, effect = self._z(), self._effect()
        scale = SHARE_EFFECT if self.is_share else MEAN_EFFECT
        return z > 0 and effect > 0 and z >= boundary((z / effect * scale) ** 2, level)

    def highest_change(self, level: float, old_times: float = 1) -> float:
        """An upper bound on the new level less `old_times` the old."""
        old, new = self.old, self.new
        z = boundary(1 / (1 / old.size + 1 / new.size) / ITEMS_PER_UNIT, level)
        if not self.is_share:
            return self.change + z * self._error()
        # Newcombe's method (1998), which holds even near 0 and 1.
        low, _ = wilson_interval(old.mean * old.size, old.size, z)
        _, high = wilson_interval(new.mean * new.size, new.size, z)
        return (
            new.mean - old_times * old.mean + hypot(high - new.mean, old_times * (old.mean - low))
        )

    def grown(self, old_by: float, new_by: float) -> Contrast:
        """What it would be with so many times the data. Little data is not taken at its word."""
        mean = self.old.mean + self.change * self.new.size / (self.new.size + 100)
        old = replace(self.old, size=self.old.size * old_by)
        new = replace(self.new, mean=mean, size=self.new.size * new_by)
        return Contrast(old, new, self.is_share)

    def _error(self) -> float:
        return sqrt(self.old.variance / self.old.size + self.new.variance / self.new.size)

    def _effect(self) -> float:
        if not self.is_share:
            return self.change
        old, new = (
            log((side.mean * side.size + 0.5) / ((1 - side.mean) * side.size + 0.5))
            for side in (self.old, self.new)
        )
        return new - old

    def _z(self) -> float:
        if not self.is_share:
            return self.change / self._error()
        # The signed root of the likelihood ratio, which suits rare events better than a z-score.
        sides = self.old, self.new
        pooled = sum(side.mean * side.size for side in sides) / sum(side.size for side in sides)
        ratio = sum(
            side.size * share * log(share / usual)
            for side in sides
            for share, usual in ((side.mean, pooled), (1 - side.mean, 1 - pooled))
            if min(share, usual) > TINY
        )
        return copysign(sqrt(2 * abs(ratio)), self.change)


def boundary(information: float, level: float) -> float:
    """The z-score to cross. `information` is in units of what the mixture's own spread holds."""
    return sqrt((1 + 1 / information) * (log(1 + information) - 2 * log(2 * level)))


def contrast(old: Sample, new: Sample, *, is_share: bool) -> Contrast:
    """Both levels at one common mix of groups (Mantel and Haenszel, 1959)."""
    groups = int(max(old.group.max(), new.group.max())) + 1
    counts = [np.bincount(side.group, minlength=groups) for side in (old, new)]
    common = counts[0] * counts[1] / np.maximum(counts[0] + counts[1], 1)
    common[NO_GROUP] = 0
    spreads = [_day_spread(side, is_share=is_share) for side in (old, new)]
    excess, trust = np.sum(spreads, axis=0)
    prior = (SHARE_DAY_SPREAD if is_share else MEAN_DAY_SPREAD) ** 2
    day_variance = max(0, (excess + PRIOR_DAYS * prior) / (trust + PRIOR_DAYS))
    levels = []
    for side, own in zip((old, new), counts, strict=True):
        weights = np.ones(groups)
        if common.any():
            weights[1:] = (common / common.sum() * own[1:].sum() / np.maximum(own, 1))[1:]
        levels.append(_level(side, weights[side.group], day_variance, is_share=is_share))
    return Contrast(levels[0], levels[1], is_share)


def _level(sample: Sample, weights: Floats, day_variance: float, *, is_share: bool) -> Level:
    weights = weights / weights.sum()
    mean = float((weights * sample.values).sum())
    if is_share:
        mean = min(mean, 1)
        variance = information = mean * (1 - mean)
    else:
        variance = max(float((weights * (sample.values - mean) ** 2).sum()), LEAST_SPREAD**2)
        information = 1 / variance
    # However many items one day has, it is still only one day.
    days = np.bincount(sample.day, weights)
    return Level(
        mean, 1 / ((weights**2).sum() + day_variance * information * (days @ days)), variance
    )


def _day_spread(sample: Sample, *, is_share: bool) -> tuple[float, float]:
    """How much more than chance the days differ, summed, and how many days' worth shows it."""
    sizes = np.maximum(np.bincount(sample.group), 1)
    means = (np.bincount(sample.group, sample.values) / sizes)[sample.group]
    # What a day's mix of groups explains is taken out. Having no group may itself be the harm.
    is_grouped = sample.group != NO_GROUP
    residuals = sample.values - sample.values.mean()
    if is_grouped.any():
        residuals -= is_grouped * (means - means[is_grouped].mean())
    variance = max(float(residuals.var()), TINY if is_share else LEAST_SPREAD**2)
    items = np.bincount(sample.day)
    totals, items = np.bincount(sample.day, residuals)[items > 0], items[items > 0]
    information = items * variance if is_share else items / variance
    prior = (SHARE_DAY_SPREAD if is_share else MEAN_DAY_SPREAD) ** 2
    # A day that makes up much of the sample cannot differ much from its mean.
    freedom = 1 - items / items.sum()
    squares = totals**2 / (items * variance * information) / np.maximum(freedom, TINY)
    trust = (prior / (prior + 1 / information)) ** 2 * freedom
    excess = np.minimum(squares, 16 * (prior + 1 / information)) - 1 / information
    return float(excess @ trust), float(trust.sum())
