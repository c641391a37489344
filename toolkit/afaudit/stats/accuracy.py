"""Accuracy from a stratified sample of labels, with bounds that hold close to 100%.

With one stratum and equal weights the bounds are Clopper and Pearson's. Otherwise each bound
allows for one more label of the unfavourable kind in the place where it would weigh most, as in
Fay and Feuer (1997), and takes the beta distribution with the same mean and variance.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import hypot

lazy import numpy as np
lazy from scipy.special import betaincinv

# The chance of a wrong pass, and of a wrong breach, over all rounds of labelling together.
ERROR_RATE = 0.05
MOST_LABELS = 5000


@dataclass(frozen=True)
class Stratum:
    """A stratum's size, and the sampling weight of each labelled response."""

    size: float
    right: tuple[float, ...] = ()
    wrong: tuple[float, ...] = ()


@dataclass(frozen=True)
class Estimate:
    value: float
    low: float
    high: float


def error_share(round_: int) -> float:
    """Return this round's alpha. Over all rounds they sum to ERROR_RATE."""
    return ERROR_RATE / (round_ * (round_ + 1))


def estimate(strata: Sequence[Stratum], round_: int) -> Estimate | None:
    """Estimate accuracy. An unlabelled stratum may be all wrong or all right."""
    labelled = [stratum for stratum in strata if stratum.right or stratum.wrong]
    if not labelled:
        return None
    known = sum(stratum.size for stratum in labelled) / sum(stratum.size for stratum in strata)
    found = _estimate(labelled, error_share(round_))
    return Estimate(found.value, found.low * known, min(1, found.high * known + (1 - known)))


def _estimate(strata: Sequence[Stratum], alpha: float) -> Estimate:
    value = _moments(strata)[0]
    if all(len(stratum.right) + len(stratum.wrong) >= stratum.size - 1e-6 for stratum in strata):
        return Estimate(value, value, value)
    lows, highs = [value], [value]
    for place, stratum in enumerate(strata):
        others = [*strata[:place], *strata[place + 1 :]]
        heaviest = max(stratum.right + stratum.wrong)
        worse = replace(stratum, wrong=(*stratum.wrong, heaviest))
        better = replace(stratum, right=(*stratum.right, heaviest))
        lows.append(_quantile([*others, worse], alpha))
        highs.append(_quantile([*others, better], 1 - alpha))
    return Estimate(value, min(lows), max(highs))


def allow_for_sampled_sessions(found: Estimate, sessions: int, round_: int) -> Estimate:
    """Widen the bounds where the responses are themselves those of a sample of sessions.

    A session's responses may all be alike, so each session counts as one.
    """
    right, wrong, alpha = found.value * sessions, (1 - found.value) * sessions, error_share(round_)
    low = float(betaincinv(right, wrong + 1, alpha)) if right else 0
    high = float(betaincinv(right + 1, wrong, 1 - alpha)) if wrong else 1
    below = hypot(found.value - found.low, found.value - low)
    above = hypot(found.high - found.value, high - found.value)
    return Estimate(found.value, max(found.value - below, 0), min(found.value + above, 1))


def labels_to_settle(accuracy: float, target: float, round_: int) -> int | None:
    """Return the size of simple random sample that would give a verdict.

    None if the accuracy is too near the target for MOST_LABELS to tell.
    """
    labels = np.arange(1, MOST_LABELS + 1)
    wrong = labels * (1 - accuracy)
    if accuracy >= target:
        settles = betaincinv(labels - wrong, wrong + 1, error_share(round_)) >= target
    else:
        settles = betaincinv(labels - wrong + 1, wrong, 1 - error_share(round_)) < target
    return int(labels[settles][0]) if settles.any() else None


def _moments(strata: Sequence[Stratum]) -> tuple[float, float]:
    total = sum(stratum.size for stratum in strata)
    mean = variance = 0.0
    for stratum in strata:
        weight = sum(stratum.right) + sum(stratum.wrong)
        rate = sum(stratum.right) / weight
        right, wrong = (sum(w * w for w in weights) for weights in (stratum.right, stratum.wrong))
        spread = ((1 - rate) ** 2 * right + rate**2 * wrong) / (weight**2 + right + wrong)
        mean += stratum.size * rate
        variance += stratum.size**2 * spread
    return mean / total, variance / total**2


def _quantile(strata: Sequence[Stratum], share: float) -> float:

    mean, variance = _moments(strata)
    if variance == 0:
        return mean
    labels = mean * (1 - mean) / variance - 1
    return float(betaincinv(mean * labels, (1 - mean) * labels, share))
